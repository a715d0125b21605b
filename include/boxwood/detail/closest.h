// The closest point of any tree: scenes, every shape and hooks, in one thread.
//
// Inside an instance, faces are measured in the scene's units. Boxes are culled in the mesh's own,
// against the bound times the most that the way there can lengthen it.
#ifndef BOXWOOD_DETAIL_CLOSEST_H
#define BOXWOOD_DETAIL_CLOSEST_H

#include "boxwood/detail/scene_walk.h"

// The slack that covers measuring in the scene's units, in the mesh handed out.
BXW_SHARED float bxw_closest_slack(const bxw_scene_walk *scene) {
    return BXW_SOLID_SLACK * scene->frames[scene->trail.depth].anisotropy;
}

BXW_SHARED bxw_placement bxw_closest_placement(const bxw_scene_walk *scene) {
    return bxw_trail_placement(scene->frames[0].tree, &scene->trail, scene->frames[0].position,
                               bxw_vec_make(0, 0, 0));
}

BXW_SHARED void bxw_closest_start(bxw_scene_walk *scene, bxw_trail *best, const bxw_tree_data *tree,
                                  bxw_vec position, float max_distance, bxw_selection selection) {
    *best = bxw_no_trail();
    best->measure = fabsf(max_distance);
    bxw_scene_start(scene, tree, position, bxw_vec_make(0, 0, 0), selection,
                    bxw_nearest_is_valid(position, max_distance) &&
                        bxw_first_uneven(tree, selection.world) == BXW_NONE);
}

// Steps on to the next mesh, if there is one.
BXW_SHARED bool bxw_closest_advance(bxw_scene_walk *scene, float bound) {
    while (scene->size) {
        if (bxw_scene_step(BXW_PROBE_POINT, scene, 0, bound)) {
            return true;
        }
    }
    return false;
}

BXW_SHARED void bxw_closest_try(bxw_meshes meshes, bxw_scene_walk *scene, const bxw_placement *at,
                                bxw_hooks hooks, bxw_winner *winner, uint32_t index) {
    const bxw_tree_data *mesh = scene->trail.mesh;
    const bxw_layout layout = meshes == BXW_ANY_MESH ? mesh->layout : BXW_LAYOUT_WIDE8;
    const bxw_record record = bxw_tree_record(layout, mesh, index);
    bxw_primitive face = bxw_record_primitive(&record);
    face.shape = meshes == BXW_ANY_MESH ? face.shape : BXW_SHAPE_TRIANGLES;
    if (bxw_shape_is_flat(face.shape) &&
        !bxw_nearest_screen(face.corners, at->position, winner->measure * at->stretch,
                            bxw_closest_slack(scene))) {
        return;
    }
    bxw_contact contact = {NAN, 0, 0};
    if (face.shape == BXW_SHAPE_PROCEDURAL && hooks.measure &&
        !bxw_box_is_empty(bxw_record_box(&record))) {
        const bxw_candidate candidate = bxw_scene_candidate(scene, index, &record, at->direction);
        contact.measure = hooks.measure(hooks.user, &candidate) / at->stretch;
    } else {
        contact = bxw_nearest_on(at, face).contact;
    }
    if (!(contact.measure <= bxw_min(winner->measure, FLT_MAX))) {
        return;
    }
    if (hooks.accept) {
        bxw_candidate candidate = bxw_scene_candidate(scene, index, &record, at->direction);
        if (!bxw_scene_accepts(scene, hooks, &candidate,
                               bxw_tree_tag(mesh, bxw_tree_face(layout, mesh, index)), contact)) {
            return;
        }
    }
    bxw_winner_offer(layout, winner, mesh, contact.measure, index);
}

BXW_SHARED bxw_winner bxw_closest_in_mesh(bxw_meshes meshes, bxw_scene_walk *scene, bxw_hooks hooks,
                                          float bound, const bxw_trail *hint) {
    const bxw_tree_data *mesh = scene->trail.mesh;
    const bxw_placement at = bxw_closest_placement(scene);
    const bxw_start start = bxw_scene_mesh_start(meshes, scene);
    bxw_winner winner = {bound, BXW_NONE};
    bxw_nearest_walk walk = {start.node, 0, start.faces};
    bxw_stack stack;
#define BXW_CLOSEST_GUESS(layout) bxw_nearest_guess(layout, mesh, start.node, at.position)
#define BXW_CLOSEST_VISIT(layout)                                                                  \
    bxw_nearest_step(layout, &walk, &stack, mesh, at.position, winner.measure *at.stretch,         \
                     bxw_closest_slack(scene))
    // Any face of this mesh is a fair first try, also one that was found in another instance.
    const bool hinted = hint && hint->record != BXW_NONE && hint->mesh == mesh;
    const uint32_t guess = start.node != BXW_NONE && !(bound < INFINITY)
                               ? BXW_FOR_MESH(meshes, mesh, BXW_CLOSEST_GUESS)
                               : BXW_NONE;
    for (int turn = !hinted; turn < 2; turn++) {
        const uint32_t record = turn ? guess : hint->record;
        if (record != BXW_NONE) {
            bxw_closest_try(meshes, scene, &at, hooks, &winner, record);
        }
    }
    while (walk.faces.pending || walk.node != BXW_NONE) {
        if (!walk.faces.pending) {
            BXW_FOR_MESH(meshes, mesh, BXW_CLOSEST_VISIT);
        }
        while (walk.faces.pending) {
            bxw_closest_try(meshes, scene, &at, hooks, &winner, bxw_faces_take(&walk.faces));
        }
    }
    return winner;
}

// `position` is in the frame of the tree's search. `hint` is a neighbour's answer, or NULL.
BXW_SHARED bxw_trail bxw_closest_search(bxw_meshes meshes, const bxw_tree_data *tree,
                                        bxw_vec position, float max_distance,
                                        bxw_selection selection, bxw_hooks hooks,
                                        const bxw_trail *hint) {
    bxw_scene_walk scene;
    bxw_trail best;
    bxw_closest_start(&scene, &best, tree, position, max_distance, selection);
    while (bxw_closest_advance(&scene, best.measure)) {
        bxw_scene_offer(&scene, &best,
                        bxw_closest_in_mesh(meshes, &scene, hooks, best.measure, hint));
    }
    return best;
}

#endif
