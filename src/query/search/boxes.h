// The faces that meet each of a batch of boxes.
#ifndef BOXWOOD_QUERY_SEARCH_BOXES_H
#define BOXWOOD_QUERY_SEARCH_BOXES_H

#include "query/search/meets_box.h"
#include "query/search/waiting.h"

BXW_SHARED box64 boxes_exact(const bxw_search_job *job, uint32_t row) {
    const box64 box = {bxw_array_vec64(&job->positions, row), bxw_array_vec64(&job->upper, row)};
    return box;
}

// In the frame of the search. Rounding keeps order, so boxes that meet in double meet there too.
BXW_SHARED bxw_box boxes_read(const bxw_search_job *job, uint32_t row) {
    const bxw_vec64 *origin = job->batch.tree.mesh.origin;
    return box64_is_empty(boxes_exact(job, row))
               ? bxw_box_empty()
               : bxw_box_make(bxw_array_position(&job->positions, row, origin),
                              bxw_array_position(&job->upper, row, origin));
}

// For an active record of the mesh at the end of a trail.
BXW_SHARED bool boxes_meet(const bxw_search_job *job, uint32_t row, const bxw_trail *trail,
                           const bxw_record *record) {
    const bxw_vec64 anchor =
        trail->depth ? bxw_tree_anchor(job->batch.data) : bxw_vec_make64(0, 0, 0);
    const bxw_placement64 at =
        batch_placement64(job->batch.data, trail, anchor, bxw_vec_make64(0, 0, 0));
    const box64 given = boxes_exact(job, row);
    const box64 box = {bxw_subtract64(given.lower, anchor), bxw_subtract64(given.upper, anchor)};
    return face_meets_box(&at, batch_record64(&trail->mesh->mesh, *record), box);
}

// The second half of a quad is listed only if the first is not.
BXW_SHARED bool boxes_lists(const bxw_search_job *job, uint32_t row, const bxw_overlap_walk *walk,
                            search_half half) {
    const bxw_trail *trail = &walk->scene.trail;
    bxw_record record = walk->record;
    for (int turn = 0;; turn++) {
        const bool meets = (!turn || bxw_overlap_reaches(walk, &record)) &&
                           (job->face_boxes || boxes_meet(job, row, trail, &record));
        if (turn || !meets || half.other != half.first) {
            return turn ? !meets : meets;
        }
        record = bxw_mesh_record(&trail->mesh->mesh, half.first);
    }
}

BXW_SHARED void boxes_step(const bxw_search_job *job, uint32_t turn) {
    const uint32_t row = search_row(job, turn);
    list_sink sink = list_open(&job->list, row, job->list.words);
    if (list_is_wanted(&sink) && (job->face_boxes || !search_is_undefined(job, row, &sink))) {
        bxw_overlap_walk walk;
        bxw_overlap_start(&walk, job->batch.data, boxes_read(job, row),
                          batch_selection(&job->batch, row));
        while (bxw_overlap_next(&walk)) {
            const bxw_trail *trail = &walk.scene.trail;
            const search_half half = search_half_of(trail->mesh, trail->record);
            if (boxes_lists(job, row, &walk, half)) {
                const list_item item = item_make(&job->batch, 0, 0, trail, half.first);
                list_put(&sink, &item);
            }
        }
    }
    list_close(&job->list, row, &sink);
}

// One wide8 mesh without quads, whose faces' boxes say all or are those of triangles. The first is
// a constant.
BXW_SHARED void boxes_search_bare(bool face_boxes, const bxw_search_job *job, uint32_t turn) {
    const bxw_tree_data *tree = &job->batch.tree;
    const uint32_t row = search_row(job, turn);
    const bxw_box box = bxw_overlap_clip(tree, boxes_read(job, row));
    const bxw_frame frame = bxw_overlap_frame(tree, box);
    list_sink sink = list_open(&job->list, row, 1);
    bxw_stack stack;
    bxw_nearest_walk walk = {
        list_is_wanted(&sink) && !bxw_box_is_empty(box) ? 0 : BXW_NONE, 0, {0, 0, 0}};
    uint32_t waiting[SEARCH_WAITING];
    while (search_goes_on(&walk)) {
        const uint32_t count = waiting_gather(face_boxes ? SURE_OF_ALL : SURE_OF_HELD_CORNERS,
                                              &frame, box, &walk, &stack, &sink, waiting);
        for (uint32_t k = 0; k < count; k++) {
            const bxw_record record = bxw_tree_record(BXW_LAYOUT_WIDE8, tree, waiting[k]);
            if (triangle_meets_box(batch_record64(&tree->mesh, record).corners,
                                   boxes_exact(job, row))) {
                search_put_face(&sink, tree, waiting[k]);
            }
        }
    }
    list_close(&job->list, row, &sink);
}

#endif
