// The faces whose boxes meet a box, in any tree.
#ifndef BOXWOOD_DETAIL_OVERLAP_H
#define BOXWOOD_DETAIL_OVERLAP_H

#include "boxwood/detail/scene_walk.h"

BXW_SHARED void bxw_overlap_step(bxw_layout layout, bxw_nearest_walk *walk, bxw_stack *stack,
                                 const bxw_frame *frame) {
    bxw_children children;
    bxw_children_load(layout, &children, frame->tree, walk->node, frame->position, BXW_SCENE_SLACK);
    const uint32_t slots = bxw_box_children(layout, &children, frame->direction);
    const uint32_t inner = slots & BXW_INNER_BITS;
    const bxw_nearest_visit visit = {
        inner ? bxw_children_link(layout, &children, bxw_lowest_bit(inner) / 4).first : BXW_NONE,
        bxw_children_branch(layout, &children, inner & (inner - 1)),
        bxw_children_faces(layout, &children, slots)};
    bxw_nearest_follow(layout, walk, stack, visit);
}

// Whether no axis of the mesh's frame, or of the scene's, parts a face's box from the query's.
BXW_SHARED bool bxw_overlap_placed(const bxw_scene_walk *scene, const bxw_placement *at,
                                   bxw_box box) {
    if (!bxw_in_range(scene->frames[scene->trail.depth].direction)) {
        return true;
    }
    const bxw_box around =
        bxw_box_make(bxw_subtract(box.lower, at->position), bxw_subtract(box.upper, at->position));
    const bxw_vec centre = bxw_box_centre(around);
    const bxw_frame *outer = &scene->frames[0];
    // The frames' own half size has grown at each level, but it also bounds the roundings on the
    // way.
    const bxw_vec own = bxw_least(
        scene->frames[scene->trail.depth].direction,
        bxw_apply(bxw_matrix_absolute(at->inverse),
                  bxw_add_scaled(outer->direction, bxw_absolute(outer->position), 0x1p-20F)));
    const bxw_vec lengths = bxw_add(bxw_add(bxw_absolute(around.lower), bxw_absolute(around.upper)),
                                    bxw_add(own, bxw_absolute(at->position)));
    const bxw_vec half = bxw_add_scaled(bxw_scale(bxw_box_size(around), 0.5F), lengths, 0x1p-20F);
    return bxw_at_most(bxw_absolute(centre), bxw_add(half, own)) &&
           bxw_at_most(
               bxw_absolute(bxw_apply(at->forward, centre)),
               bxw_add(bxw_apply(bxw_matrix_absolute(at->forward), half), outer->direction));
}

// The part of a box, in the frame of a tree's search, that the search needs.
BXW_SHARED bxw_box bxw_overlap_clip(const bxw_tree_data *tree, bxw_box asked) {
    const bxw_box everything = bxw_box_enlarge(
        bxw_box_make(bxw_vec_make(0, 0, 0), bxw_vec_make(0, 0, 0)), 2 * (float)BXW_MAX_COORDINATE);
    // Instances see the box as a centre and a half size, in which a far side would swamp a near
    // one.
    const bxw_box vicinity =
        tree->worlds ? bxw_box_enlarge(tree->bounds, bxw_magnitude(bxw_box_size(tree->bounds)))
                     : everything;
    return bxw_box_intersection(bxw_box_intersection(asked, vicinity), everything);
}

BXW_SHARED bxw_frame bxw_overlap_frame(const bxw_tree_data *tree, bxw_box box) {
    const bxw_vec centre = bxw_box_centre(box);
    const bxw_vec half =
        bxw_scale(bxw_greatest(bxw_subtract(box.upper, centre), bxw_subtract(centre, box.lower)),
                  1 + 0x1p-22F);
    const bxw_frame frame = {tree, centre, half, 1, 1};
    return frame;
}

// Hands out one face at a time, as `scene.trail` and `record`.
typedef struct bxw_overlap_walk {
    bxw_box box;
    bxw_record record;
    bxw_placement at;
    bxw_nearest_walk mesh;
    bxw_scene_walk scene;
    bxw_stack stack;
} bxw_overlap_walk;

BXW_SHARED void bxw_overlap_start(bxw_overlap_walk *walk, const bxw_tree_data *tree, bxw_box asked,
                                  bxw_selection selection) {
    const bxw_nearest_walk over = {BXW_NONE, 0, {0, 0, 0}};
    walk->mesh = over;
    walk->box = bxw_overlap_clip(tree, asked);
    const bxw_frame frame = bxw_overlap_frame(tree, walk->box);
    walk->at = bxw_unplaced(frame.position, frame.direction);
    walk->scene.trail = bxw_no_trail();
    bxw_scene_start(&walk->scene, tree, frame.position, frame.direction, selection,
                    !bxw_box_is_empty(walk->box));
}

// Whether the walk hands out this record of its present mesh.
BXW_SHARED bool bxw_overlap_reaches(const bxw_overlap_walk *walk, const bxw_record *record) {
    const bxw_box own = bxw_record_box(record);
    return walk->at.moved ? bxw_overlap_placed(&walk->scene, &walk->at, own)
                          : bxw_box_overlaps(own, walk->box);
}

BXW_SHARED bool bxw_overlap_next(bxw_overlap_walk *walk) {
    bxw_scene_walk *scene = &walk->scene;
    bxw_trail *trail = &scene->trail;
    for (;;) {
        if (walk->mesh.faces.pending) {
            trail->record = bxw_faces_take(&walk->mesh.faces);
            walk->record = bxw_tree_record(trail->mesh->layout, trail->mesh, trail->record);
            if (bxw_overlap_reaches(walk, &walk->record)) {
                return true;
            }
        } else if (walk->mesh.node != BXW_NONE) {
#define BXW_OVERLAP_STEP(layout)                                                                   \
    bxw_overlap_step(layout, &walk->mesh, &walk->stack, &scene->frames[trail->depth])
            BXW_FOR_LAYOUT(trail->mesh->layout, BXW_OVERLAP_STEP);
        } else if (!scene->size) {
            return false;
        } else if (bxw_scene_step(BXW_PROBE_BOX, scene, 0, 0)) {
            const bxw_start start = bxw_scene_mesh_start(BXW_ANY_MESH, scene);
            walk->mesh.node = start.node;
            walk->mesh.faces = start.faces;
            walk->at = bxw_trail_placement(scene->frames[0].tree, trail, scene->frames[0].position,
                                           bxw_vec_make(0, 0, 0));
        }
    }
}

BXW_SHARED void bxw_overlap_search(const bxw_tree_data *tree, const bxw_region *region,
                                   bxw_visitor *visit, void *user) {
    bxw_overlap_walk walk;
    bxw_overlap_start(&walk, tree,
                      bxw_box_or_empty(bxw_tree_position(tree, region->anchor, region->box.lower),
                                       bxw_tree_position(tree, region->anchor, region->box.upper)),
                      region->selection);
    for (bool going = true; going && bxw_overlap_next(&walk);) {
        const bxw_name name = bxw_trail_name(tree, &walk.scene.trail);
        going = visit(user, &name);
    }
}

#endif
