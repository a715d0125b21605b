// Poses a scene's instances, and gives each entry its box. The trees of the worlds are then built
// or refitted over those boxes like any mesh.
#ifndef BOXWOOD_BUILD_PLACE_H
#define BOXWOOD_BUILD_PLACE_H

#include "boxwood/detail/scene_walk.h"
#include "build/team.h"

// A pose whose condition is worse than this cannot be told from a singular one in float32.
#define PLACE_SINGULAR 0x1p22
#define PLACE_EVEN 1.002F

// The greatest sum of a row's magnitudes.
BXW_SHARED double place_norm(bxw_matrix64 m) {
    return bxw_magnitude64(bxw_apply64(bxw_matrix_absolute64(m), bxw_vec_make64(1, 1, 1)));
}

// At least the most that a map lengthens a vector, and just that for a rotation and a scale.
BXW_SHARED double place_stretch(bxw_matrix64 m) {
    const bxw_matrix64 turned = bxw_transpose64(m);
    return sqrt(
        bxw_min64(place_norm(bxw_compose64(turned, m)), place_norm(bxw_compose64(m, turned))));
}

BXW_SHARED bool place_in_range(bxw_matrix64 m) {
    return bxw_in_range64(m.x) && bxw_in_range64(m.y) && bxw_in_range64(m.z);
}

BXW_SHARED void pose_step(const bxw_build_job *job, const void *unused, uint32_t index) {
    (void)unused;
    bxw_instance *instance = &job->scene.instances[index];
    if (job->scene.poses.matrices.data || job->scene.poses.positions.data) {
        const bxw_pose pose = pose_read(&job->scene.poses, index);
        const bxw_matrix64 inverse = bxw_invert64(pose.matrix);
        const double stretch = place_stretch(inverse);
        // Skeel's condition, which a scale along the mesh's own axes leaves alone.
        const double condition = place_norm(
            bxw_compose64(bxw_matrix_absolute64(pose.matrix), bxw_matrix_absolute64(inverse)));
        instance->gate.inverse = bxw_narrow_matrix(inverse);
        instance->matrix = pose.matrix;
        instance->translation = pose.translation;
        instance->stretch = (float)stretch;
        instance->anisotropy = (float)bxw_min64(stretch * place_stretch(pose.matrix), 0x1p24);
        instance->condition = (float)condition;
        instance->active = place_in_range(pose.matrix) && place_in_range(inverse) &&
                           bxw_in_range64(pose.translation) && condition < PLACE_SINGULAR;
    }
    if (job->scene.masks.data) {
        instance->mask = (uint8_t)bxw_array_integer(&job->scene.masks, index, 0);
    }
    instance->gate.mask = instance->active ? instance->mask : 0;
}

BXW_SHARED void pose_clear_step(const bxw_build_job *job, const void *unused, uint32_t index) {
    (void)unused;
    job->scene.uneven[index] = BXW_NONE;
}

TEAM_FUNCTION void pose_stage(const bxw_team *team) {
    if (team->job->scene.uneven) {
        TEAM_EACH(team, pose_clear_step, NULL, team->job->header->data.world_count + 2);
    }
    TEAM_EACH(team, pose_step, NULL, team->job->count);
}

// Where the zero of its tree's search is, in the caller's frame.
BXW_SHARED bxw_vec64 place_anchor(const bxw_instance *instance) {
    return bxw_add64(instance->translation,
                     bxw_apply64(instance->matrix, bxw_tree_anchor(instance->gate.tree)));
}

BXW_SHARED bxw_vec place_clamp(bxw_vec64 a) {
    const bxw_vec64 limit = {BXW_MAX_COORDINATE, BXW_MAX_COORDINATE, BXW_MAX_COORDINATE};
    return bxw_narrow(bxw_greatest64(bxw_least64(a, limit), bxw_scale64(limit, -1)));
}

// A box of the instance's tree in the scene's frame. The margin covers the roundings that grow with
// the way from the tree's zero, and BXW_SCENE_SLACK those that grow with the way from the query.
BXW_SHARED bxw_box place_box(const bxw_instance *instance, bxw_vec translation, bxw_box box) {
    if (bxw_box_is_empty(box)) {
        return box;
    }
    const bxw_matrix64 growth = bxw_matrix_absolute64(instance->matrix);
    const bxw_vec64 own = bxw_scale64(bxw_add64(bxw_widen(box.lower), bxw_widen(box.upper)), 0.5);
    const bxw_vec64 own_half = bxw_subtract64(bxw_widen(box.upper), own);
    const bxw_vec64 centre = bxw_add64(bxw_apply64(instance->matrix, own), bxw_widen(translation));
    const double reach =
        bxw_magnitude64(bxw_apply64(growth, bxw_add64(bxw_absolute64(own), own_half)));
    const double margin =
        instance->condition > BXW_CONDITION_LIMIT
            ? INFINITY
            : (reach * instance->condition * 0x1p-18) + (bxw_magnitude64(centre) * 0x1p-22);
    const bxw_vec64 half =
        bxw_add64(bxw_apply64(growth, own_half), bxw_vec_make64(margin, margin, margin));
    return bxw_box_make(place_clamp(bxw_subtract64(centre, half)),
                        place_clamp(bxw_add64(centre, half)));
}

BXW_SHARED float place_plane(bxw_layout layout, const bxw_children *children, int axis, int side,
                             uint32_t slot) {
    return bxw_rank_float(bxw_children_plane(layout, children, axis, side, slot, 1));
}

// The boxes one level below the entry are placed one by one, which is tighter under a rotation.
BXW_SHARED bxw_box place_mesh(bxw_layout layout, const bxw_instance *instance, bxw_vec translation,
                              uint32_t entry) {
    const bxw_tree_data *mesh = instance->gate.tree;
    bxw_start start = bxw_entry_start(layout, mesh, entry);
    bxw_box all = bxw_box_empty();
    while (start.faces.pending) {
        const bxw_record record = bxw_tree_record(layout, mesh, bxw_faces_take(&start.faces));
        all = bxw_box_union(all, place_box(instance, translation, bxw_record_box(&record)));
    }
    if (start.node == BXW_NONE) {
        return all;
    }
    bxw_children children;
    bxw_children_load(layout, &children, mesh, start.node, bxw_vec_make(0, 0, 0), 1);
    for (uint32_t slot = 0; slot < bxw_layout_width(layout); slot++) {
        const bxw_box box = {
            {place_plane(layout, &children, 0, 0, slot), place_plane(layout, &children, 1, 0, slot),
             place_plane(layout, &children, 2, 0, slot)},
            {place_plane(layout, &children, 0, 1, slot), place_plane(layout, &children, 1, 1, slot),
             place_plane(layout, &children, 2, 1, slot)}};
        all = children.present & bxw_slot_bits(slot)
                  ? bxw_box_union(all, place_box(instance, translation, box))
                  : all;
    }
    return all;
}

// Stores the entry's box as a triangle of its corners, which is inactive if the box is empty.
BXW_SHARED bxw_box place_step(const bxw_build_job *job, const void *unused, uint32_t index) {
    (void)unused;
    const uint32_t entry = job->scene.entries[index];
    bxw_instance *instance = &job->scene.instances[bxw_entry_instance(entry)];
    const bxw_tree_data *tree = instance->gate.tree;
    const bxw_vec translation =
        bxw_narrow(bxw_subtract64(place_anchor(instance), job->header->origin));
    if (!(entry >> BXW_ENTRY_SLOTS)) {
        instance->gate.translation = translation;
    }
    bxw_box box = bxw_box_empty();
    if (instance->active) {
#define PLACE_MESH(layout) place_mesh(layout, instance, translation, entry)
        box = tree->worlds ? place_box(instance, translation, tree->bounds)
                           : BXW_FOR_LAYOUT(tree->layout, PLACE_MESH);
    }
    if (instance->gate.mask && instance->needs_even &&
        (instance->anisotropy > PLACE_EVEN || (tree->uneven && *tree->uneven != BXW_NONE))) {
        atomic_lower(&job->scene.uneven[0], bxw_entry_instance(entry));
        atomic_lower(&job->scene.uneven[1 + instance->world], bxw_entry_instance(entry));
    }
    const bxw_triangle corners = {box.lower, box.upper, box.upper};
    job->scene.boxes[index] = corners;
    return box;
}

// Here the job's count is that of the entries.
TEAM_FUNCTION void place_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    bxw_box bounds;
    TEAM_BOUNDS(bounds, team, place_step, NULL, job->count);
    if (team_leads(team)) {
        job->header->data.bounds = bounds;
    }
}

#endif
