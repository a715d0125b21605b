// Closest points for a batch of points.
#ifndef BOXWOOD_QUERY_POINTS_H
#define BOXWOOD_QUERY_POINTS_H

#include "boxwood/detail/nearest.h"
#include "query/batch.h"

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

BXW_SHARED void points_finish_step(const bxw_point_job *job, uint32_t query) {
    const uint32_t record = job->batch.winners[query];
    batch_detail detail = batch_miss();
    bxw_vec64 point = {NAN, NAN, NAN};
    if (record != BXW_NONE && job->batch.precise) {
        const bxw_triangle64 triangle = batch_triangle64(&job->batch, record);
        detail.contact = bxw_point_triangle64(bxw_array_vec64(&job->positions, query), triangle);
        detail.contact.measure =
            bxw_min64(detail.contact.measure, bxw_array_real(&job->max_distance, query, 0));
        detail.normal = bxw_triangle_normal64(triangle);
        point = bxw_triangle_point64(triangle, detail.contact.u, detail.contact.v);
    } else if (record != BXW_NONE) {
        const bxw_triangle triangle =
            bxw_tree_triangle(job->batch.layout, &job->batch.tree, record);
        const bxw_contact contact =
            bxw_point_triangle(bxw_array_vec(&job->positions, query), triangle);
        detail = batch_widen(contact, triangle);
        point = bxw_widen(bxw_triangle_point(triangle, contact.u, contact.v));
    }
    batch_store_detail(&job->batch, query, detail);
    array_set_vec(&job->point, query, point);
}

#endif
