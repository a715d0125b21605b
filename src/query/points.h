// Closest points for a batch of points.
#ifndef BOXWOOD_QUERY_POINTS_H
#define BOXWOOD_QUERY_POINTS_H

#include "boxwood/detail/closest.h"
#include "query/batch.h"

// In a mesh of fewer faces, any points share their walks, so an ordering gains less than it costs.
enum { ORDER_MIN_FACES = 1 << 8 };

typedef struct bxw_point_job {
    bxw_batch batch;
    // The queries in Morton order, or NULL. Neighbours then walk the same nodes, and the answer of
    // one is a good guess for the next.
    const uint32_t *order;
    bxw_array positions, max_distance;
    bxw_array point;
} bxw_point_job;

typedef struct point_query {
    uint32_t row;
    bxw_vec position;
    float max_distance;
} point_query;

BXW_SHARED point_query points_query(const bxw_point_job *job, uint32_t turn) {
    const uint32_t row = job->order ? job->order[turn] : turn;
    const point_query query = {
        row, bxw_array_position(&job->positions, row, job->batch.tree.mesh.origin),
        (float)bxw_array_real(&job->max_distance, row, 0)};
    return query;
}

BXW_SHARED bool points_are_undefined(const bxw_batch *batch, uint32_t row) {
    return batch->tree.uneven &&
           bxw_first_uneven(&batch->tree, batch_selection(batch, row).world) != BXW_NONE;
}

BXW_SHARED void points_store(const bxw_point_job *job, uint32_t row, const bxw_trail *trail) {
    batch_store_trail(&job->batch, row, trail);
    if (points_are_undefined(&job->batch, row)) {
        array_set_real(&job->batch.measure, row, 0, NAN);
    }
}

// One query of a batch that is not bare. `hint` is as for bxw_closest_search.
BXW_SHARED bxw_trail points_search(bxw_meshes meshes, const bxw_point_job *job, uint32_t turn,
                                   const bxw_trail *hint) {
    const point_query query = points_query(job, turn);
    const bxw_trail trail =
        bxw_closest_search(meshes, job->batch.data, query.position, query.max_distance,
                           batch_selection(&job->batch, query.row), bxw_no_hooks(), hint);
    points_store(job, query.row, &trail);
    return trail;
}

BXW_SHARED bxw_surface64 points_surface64(const bxw_point_job *job, uint32_t row,
                                          const bxw_trail *trail) {
    const bxw_vec64 position = bxw_array_vec64(&job->positions, row);
    const bxw_placement64 at =
        batch_placement64(job->batch.data, trail, position, bxw_vec_make64(0, 0, 0));
    bxw_surface64 surface = bxw_nearest_on64(&at, batch_primitive64(trail));
    surface.contact.measure =
        bxw_min64(surface.contact.measure, bxw_array_real(&job->max_distance, row, 0));
    surface.point = at.moved ? bxw_add64(position, surface.point) : surface.point;
    batch_face_contact64(trail, &surface.contact);
    return surface;
}

BXW_SHARED void points_finish_step(const bxw_point_job *job, uint32_t row) {
    const bxw_batch *batch = &job->batch;
    const bxw_trail trail = batch_name_winner(batch, row);
    bxw_surface64 surface = batch_miss(batch);
    surface.contact.measure = points_are_undefined(batch, row) ? NAN : surface.contact.measure;
    if (trail.record != BXW_NONE && batch->detailed) {
        surface = batch->precise
                      ? points_surface64(job, row, &trail)
                      : batch_widen(&trail, bxw_point_surface(batch->data, &trail,
                                                              bxw_array_vec(&job->positions, row)));
    }
    batch_store_surface(batch, row, surface);
    array_set_vec(&job->point, row, surface.point);
}

#endif
