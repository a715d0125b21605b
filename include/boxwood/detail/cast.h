// A ray through any tree: scenes, every shape, flags and hooks. Its steps are for a caller to
// schedule, and bxw_cast runs them in one thread.
#ifndef BOXWOOD_DETAIL_CAST_H
#define BOXWOOD_DETAIL_CAST_H

#include "boxwood/detail/scene_walk.h"

// All but the walk in the present mesh, which is apart so that a GPU can keep it in registers.
typedef struct bxw_cast_state {
    bxw_trail best;
    bxw_name ignore;
    bxw_scene_walk scene;
} bxw_cast_state;

// `origin` is the ray's, in the frame of the tree's search.
BXW_SHARED void bxw_cast_start(bxw_cast_state *cast, bxw_ray_walk *walk, const bxw_tree_data *tree,
                               bxw_vec origin, const bxw_ray *ray) {
    bxw_ray_limit(walk, ray->t_min, ray->t_max);
    bxw_ray_stop(walk);
    cast->best.measure = walk->winner.measure;
    cast->best.record = BXW_NONE;
    cast->ignore.face = -1;
    if (ray->ignore.face >= 0) {
        cast->ignore = ray->ignore;
    }
    bxw_scene_start(&cast->scene, tree, origin, ray->direction, ray->selection,
                    bxw_ray_is_valid(origin, ray->direction, ray->t_min, ray->t_max));
}

// Takes in what a finished walk has found.
BXW_SHARED void bxw_cast_settle(bxw_cast_state *cast, bxw_ray_walk *walk, bool any_hit) {
    if (walk->winner.record != BXW_NONE) {
        bxw_scene_offer(&cast->scene, &cast->best, walk->winner);
        walk->winner.record = BXW_NONE;
        cast->scene.size = any_hit ? 0 : cast->scene.size;
    }
}

// The primitive that the ray passes through in the mesh handed out, or BXW_NONE.
BXW_SHARED uint32_t bxw_cast_ignored(const bxw_cast_state *cast) {
    const bxw_scene_walk *scene = &cast->scene;
    bool applies = cast->ignore.face >= 0;
    for (uint32_t level = 0; applies && level < scene->trail.depth; level++) {
        const int32_t id = cast->ignore.instances[level];
        applies = id < 0 ||
                  id == (int32_t)scene->frames[level].tree->instances[scene->trail.path[level]].id;
    }
    return applies ? bxw_face_primitive(scene->trail.mesh, bxw_imax(cast->ignore.geometry, 0),
                                        cast->ignore.face)
                   : BXW_NONE;
}

// One step in the scene, after a settle. Returns whether it has started the walk in a mesh.
BXW_SHARED bool bxw_cast_advance(bxw_meshes meshes, bxw_cast_state *cast, bxw_ray_walk *walk) {
    if (!bxw_scene_step(BXW_PROBE_RAY, &cast->scene, walk->t_min, fabsf(walk->winner.measure))) {
        return false;
    }
    const bxw_frame *frame = &cast->scene.frames[cast->scene.trail.depth];
    bxw_ray_aim(walk, frame->position, frame->direction, bxw_cast_ignored(cast));
    if (bxw_ray_is_valid(frame->position, frame->direction, 0, 0)) {
        bxw_ray_enter(walk, bxw_scene_mesh_start(meshes, &cast->scene));
    }
    return true;
}

BXW_SHARED void bxw_cast_visit_node(bxw_meshes meshes, bxw_ray_walk *walk, bxw_stack *stack,
                                    const bxw_tree_data *mesh) {
#define BXW_CAST_VISIT(layout)                                                                     \
    bxw_ray_visit_node(layout, walk, stack, mesh, meshes == BXW_ANY_MESH ? BXW_SOLID_SLACK : 1)
    BXW_FOR_MESH(meshes, mesh, BXW_CAST_VISIT);
}

// Whether a contact with a record is in the range, and the ray and the flags let it count.
BXW_SHARED bool bxw_cast_admits(const bxw_cast_state *cast, const bxw_ray_walk *walk,
                                uint32_t index, const bxw_record *record, bxw_contact contact,
                                bool leaves_solid) {
    if (!(contact.measure >= walk->t_min && contact.measure <= walk->winner.measure)) {
        return false;
    }
    const bxw_tree_data *mesh = cast->scene.trail.mesh;
    const uint32_t primitive = bxw_tree_face(mesh->layout, mesh, index);
    const uint32_t tag = bxw_tree_tag(mesh, primitive);
    const bxw_placement at =
        bxw_unplaced(walk->line.origin, cast->scene.frames[cast->scene.trail.depth].direction);
    if (walk->ignored_face != BXW_NONE &&
        primitive - walk->ignored_face <
            bxw_tag_halves(bxw_tree_tag(mesh, mesh->firsts ? walk->ignored_face : 0))) {
        return false;
    }
    return !(bxw_tag_flags(tag) & BXW_ONE_SIDED) ||
           (bxw_shape_is_flat(bxw_tag_shape(tag))
                ? bxw_hit_triangle(&at, bxw_record_triangle(record), contact).front
                : !leaves_solid);
}

// Offers such a contact, if the user lets it count too.
BXW_SHARED bool bxw_cast_offer(bxw_cast_state *cast, bxw_ray_walk *walk, bxw_hooks hooks,
                               uint32_t index, const bxw_record *record, bxw_contact contact,
                               bool leaves_solid) {
    if (!bxw_cast_admits(cast, walk, index, record, contact, leaves_solid)) {
        return false;
    }
    const bxw_tree_data *mesh = cast->scene.trail.mesh;
    if (hooks.accept) {
        const uint32_t tag = bxw_tree_tag(mesh, bxw_tree_face(mesh->layout, mesh, index));
        bxw_candidate candidate = bxw_scene_candidate(
            &cast->scene, index, record, cast->scene.frames[cast->scene.trail.depth].direction);
        candidate.t_min = walk->t_min;
        candidate.t_max = walk->winner.measure;
        if (!bxw_scene_accepts(&cast->scene, hooks, &candidate, tag, contact)) {
            return false;
        }
    }
    bxw_winner_offer(mesh->layout, &walk->winner, mesh, contact.measure, index);
    return true;
}

// With `any_hit`, the first face that counts ends the walk.
BXW_SHARED void bxw_cast_test_face(bxw_meshes meshes, bxw_cast_state *cast, bxw_ray_walk *walk,
                                   const bxw_tree_data *mesh, bxw_hooks hooks, bool any_hit) {
    if (meshes == BXW_WIDE8_TRIANGLES) {
        bxw_ray_test_face(BXW_LAYOUT_WIDE8, walk, mesh, any_hit);
        return;
    }
    const uint32_t index = bxw_faces_take(&walk->faces);
    const bxw_record record = bxw_tree_record(mesh->layout, mesh, index);
    const bxw_primitive face = bxw_record_primitive(&record);
    bxw_contact contact = {NAN, 0, 0};
    float exit = NAN;
    if (bxw_shape_is_flat(face.shape)) {
        contact = bxw_ray_triangle(walk->line, face.corners);
    } else {
        const bxw_vec direction = cast->scene.frames[cast->scene.trail.depth].direction;
        const bxw_span span = bxw_ray_solid(walk->line.origin, direction, face);
        if (face.shape == BXW_SHAPE_PROCEDURAL && hooks.measure &&
            !bxw_box_is_empty(bxw_record_box(&record))) {
            bxw_candidate candidate = bxw_scene_candidate(&cast->scene, index, &record, direction);
            candidate.t_min = walk->t_min;
            candidate.t_max = walk->winner.measure;
            contact.measure = hooks.measure(hooks.user, &candidate);
        } else if (span.enter <= span.exit) {
            contact.measure = span.enter;
            exit = span.exit;
        }
    }
    for (int side = 0; side < 2 && !isnan(contact.measure); side++, contact.measure = exit) {
        if (bxw_cast_offer(cast, walk, hooks, index, &record, contact, side != 0)) {
            if (any_hit) {
                bxw_ray_stop(walk);
            }
            return;
        }
    }
}

// `steps` may be NULL.
BXW_SHARED bxw_trail bxw_cast(bxw_meshes meshes, const bxw_tree_data *tree, bxw_vec origin,
                              const bxw_ray *ray, bxw_hooks hooks, bool any_hit, int32_t *steps) {
    bxw_cast_state cast;
    cast.best = bxw_no_trail();
    cast.ignore = bxw_no_name();
    bxw_ray_walk walk;
    bxw_stack stack;
    int32_t count = 0;
    for (bxw_cast_start(&cast, &walk, tree, origin, ray); cast.scene.size;
         bxw_cast_settle(&cast, &walk, any_hit)) {
        count += tree->worlds != NULL;
        if (!bxw_cast_advance(meshes, &cast, &walk)) {
            continue;
        }
        const bxw_tree_data *mesh = cast.scene.trail.mesh;
        while (!bxw_ray_done(&walk)) {
            if (!walk.faces.pending) {
                bxw_cast_visit_node(meshes, &walk, &stack, mesh);
                count++;
            }
            for (; walk.faces.pending; count++) {
                bxw_cast_test_face(meshes, &cast, &walk, mesh, hooks, any_hit);
            }
        }
    }
    if (steps) {
        *steps = count;
    }
    return cast.best;
}

#endif
