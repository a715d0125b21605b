// What the searches for neighbours, overlaps and tetrahedra share.
#ifndef BOXWOOD_QUERY_SEARCH_JOB_H
#define BOXWOOD_QUERY_SEARCH_JOB_H

#include "query/search/items.h"

// Up to this many nearest points of a wide8 cloud are kept in fast memory, and need no list: on a
// CPU, and on a GPU.
enum { SEARCH_FEW = 64, SEARCH_MANY = 512 };

// Faces that pass a cheap test wait until there are this many, so that a GPU's lanes do the costly
// one at the same time.
enum { SEARCH_WAITING = 16 };

BXW_SHARED bool search_goes_on(const bxw_nearest_walk *walk) {
    return walk->faces.pending || walk->node != BXW_NONE;
}

typedef struct bxw_search_job {
    bxw_batch batch;
    bxw_list_job list;
    uint32_t measure_words; // of an item, whose last word is its face's first primitive
    const uint32_t *order;  // of the rows, or NULL

    bxw_array positions; // or the boxes' lower corners
    bxw_array upper, max_distance;
    double radius;
    bool self;            // a query is the point of its own number
    bool cloud;           // the tree is one geometry of points
    uint32_t point_count; // if so
    bool face_boxes;      // as in bxw_boxes
    bxw_array weights;
} bxw_search_job;

BXW_SHARED uint32_t search_row(const bxw_search_job *job, uint32_t turn) {
    return job->order ? job->order[turn] : turn;
}

// Sets a row of `positions` to the tree's own point.
BXW_SHARED void own_points_step(const bxw_search_job *job, uint32_t row) {
    const bxw_mesh *mesh = &job->batch.tree.mesh;
    const uint32_t vertex = (uint32_t)bxw_mesh_index(mesh, (uint32_t)job->list.first_row + row, 0);
    array_set_vec(&job->positions, row,
                  vertex != BXW_NONE ? bxw_array_vec64(&mesh->vertices, vertex)
                                     : bxw_vec_make64(NAN, NAN, NAN));
}

// A primitive as a part of its face.
typedef struct search_half {
    uint32_t first; // the face's first primitive
    uint32_t other; // the other half of a quad, or BXW_NONE
} search_half;

BXW_SHARED search_half search_half_of(const bxw_tree_data *mesh, uint32_t record) {
    const uint32_t primitive = bxw_tree_face(mesh->layout, mesh, record);
    search_half half = {primitive, BXW_NONE};
    if (bxw_tag_halves(bxw_tree_tag(mesh, primitive)) == 2) {
        const bool second = bxw_is_second_half(mesh, record);
        half.first -= second;
        half.other = half.first + !second;
    }
    return half;
}

// For an overlap with one wide8 mesh, whose items have no distance.
BXW_SHARED void search_put_face(list_sink *sink, const bxw_tree_data *tree, uint32_t record) {
    const list_item item = {{tree->faces[record], 0, 0, 0, 0, 0, 0, 0}};
    list_put(sink, &item);
}

// Gives a query in a world without distances its one item, which is all ones but for a NaN.
BXW_SHARED bool search_is_undefined(const bxw_search_job *job, uint32_t row, list_sink *sink) {
    if (bxw_first_uneven(&job->batch.tree, batch_selection(&job->batch, row).world) == BXW_NONE) {
        return false;
    }
    list_item item = list_no_item();
    item.words[0] = job->measure_words ? INT32_MAX : BXW_NONE;
    list_put(sink, &item);
    return true;
}

BXW_SHARED void found_store(const bxw_batch *batch, uint32_t place, const uint32_t *words,
                            uint32_t measure_words, bxw_name name) {
    array_set_real(&batch->measure, place, 0,
                   words[0] == BXW_NONE ? INFINITY : item_measure(words, measure_words));
    batch_store_name(batch, place, name);
}

// In a cloud, a primitive is its own name.
BXW_SHARED void found_point(const bxw_search_job *job, uint32_t place, const uint32_t *words,
                            uint32_t measure_words) {
    bxw_name name = bxw_no_name();
    name.face = (int32_t)words[measure_words];
    name.geometry = name.face < 0 ? -1 : 0;
    found_store(&job->batch, place, words, measure_words, name);
}

BXW_SHARED void found_step(const bxw_search_job *job, uint32_t place) {
    const bxw_batch *batch = &job->batch;
    if (!list_holds(&job->list, place)) {
        return;
    }
    const uint32_t *words = list_words_at(&job->list, place);
    const uint32_t *path = words + job->measure_words;
    const uint32_t primitive = path[batch->nesting];
    if (job->cloud) {
        found_point(job, place, words, job->measure_words);
        return;
    }
    const bxw_trail trail = item_trail(batch, path, primitive == BXW_NONE ? BXW_NONE : 0);
    found_store(batch, place, words, job->measure_words,
                primitive == BXW_NONE ? bxw_no_name()
                                      : bxw_primitive_name(batch->data, &trail, primitive));
}

#endif
