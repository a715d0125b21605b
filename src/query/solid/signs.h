// Winding numbers and signs for a batch of points.
#ifndef BOXWOOD_QUERY_SOLID_SIGNS_H
#define BOXWOOD_QUERY_SOLID_SIGNS_H

#include "query/points.h"
#include "query/solid/scene_winding.h"
#include "query/solid/side.h"

// In a closed mesh, a point shares its sign with all that are nearer to it than the surface is. So
// in an ordered batch, one of each group this large casts a ray, and most of the others need none.
enum { SIGN_GROUP = 32 };

typedef struct bxw_sign_job {
    bxw_point_job points;
    bxw_array number, inside; // with neither, the distances that a search left get their signs
    uint8_t *leaders;         // whether each group's is inside; NULL if there are no groups
    bxw_vec64 *stand_ins;     // see sign_stand_off_step
} bxw_sign_job;

BXW_SHARED winding_need signs_need(const bxw_sign_job *job) {
    return job->number.data ? WINDING_NUMBER : WINDING_SIDE;
}

BXW_SHARED void signs_negate(const bxw_batch *batch, uint32_t row) {
    array_set_real(&batch->measure, row, 0, -bxw_array_real(&batch->measure, row, 0));
}

BXW_SHARED void signs_store(const bxw_sign_job *job, uint32_t row, float number) {
    array_set_real(&job->number, row, 0, number);
    array_set_integer(&job->inside, row, 0, winding_is_inside(number));
    if (job->points.batch.measure.data && winding_is_inside(number)) {
        signs_negate(&job->points.batch, row);
    }
}

// Signs are found in float32, which resolves about this distance at a point.
BXW_SHARED double signs_resolution(const bxw_sign_job *job, uint32_t row) {
    return 0x1p-21 * bxw_magnitude64(bxw_subtract64(bxw_array_vec64(&job->points.positions, row),
                                                    bxw_tree_anchor(job->points.batch.data)));
}

// Limits a search to the faces that can matter to sign_stand_off_step.
BXW_SHARED void sign_reach_step(const bxw_sign_job *job, uint32_t row) {
    array_set_real(&job->points.max_distance, row, 0, 16 * signs_resolution(job, row));
}

// A float64 point that is nearer to the surface gets a stand-in, further out on its own side.
BXW_SHARED void sign_stand_off_step(const bxw_sign_job *job, uint32_t row) {
    const bxw_batch *batch = &job->points.batch;
    const double distance = bxw_array_real(&batch->measure, row, 0);
    const double resolution = signs_resolution(job, row);
    bxw_vec64 position = bxw_array_vec64(&job->points.positions, row);
    if (distance > 0 && distance < resolution) {
        const bxw_trail trail = batch_name_winner(batch, row);
        const bxw_vec64 closest = points_surface64(&job->points, row, &trail).point;
        position =
            bxw_add_scaled64(closest, bxw_subtract64(position, closest), resolution / distance);
    }
    job->stand_ins[row] = position;
}

BXW_SHARED bxw_vec signs_leader(const bxw_sign_job *job, uint32_t group) {
    const uint32_t middle = (group * SIGN_GROUP) + (SIGN_GROUP / 2);
    return points_query(&job->points, bxw_umin(middle, job->points.batch.count - 1)).position;
}

BXW_SHARED void sign_leader_step(const bxw_sign_job *job, uint32_t group) {
    const bxw_tree_data *mesh = &job->points.batch.tree;
    const bxw_vec leader = signs_leader(job, group);
    if (!mesh->shell->edge_count && bxw_in_range(leader)) {
        job->leaders[group] =
            winding_is_inside(winding_exact_part(mesh->layout, mesh, leader, false));
    }
}

// Whether a leader is within `reach` of a point, and nearer to it than the surface is.
BXW_SHARED bool signs_sees(const bxw_sign_job *job, point_query query, bxw_vec leader,
                           float reach) {
    const bxw_box bounds = bxw_atomic_box_read(job->points.batch.tree.shell->bounds);
    const float distance = (float)bxw_array_real(&job->points.batch.measure, query.row, 0);
    const float clearance = bxw_min(reach, distance < INFINITY ? distance : query.max_distance);
    const bxw_vec gap = bxw_subtract(leader, query.position);
    // The margin keeps the leader clear of where rounding decides.
    const float margin = bxw_magnitude3(bounds.lower, bounds.upper, query.position) * 0x1p-16F;
    return clearance > margin && bxw_length(bxw_scale(gap, 1 / (clearance - margin))) < 1;
}

BXW_SHARED bool signs_follows(const bxw_sign_job *job, uint32_t turn, point_query query) {
    return job->leaders && !job->points.batch.tree.shell->edge_count &&
           signs_sees(job, query, signs_leader(job, turn / SIGN_GROUP), INFINITY);
}

// For a bare tree; `turn` may be past the end. If one sum over the clusters does not settle the
// point, it stores nothing, and returns the tolerance to go on with. Otherwise it returns -1.
BXW_SHARED float signs_in_mesh(bxw_layout layout, const bxw_sign_job *job, uint32_t turn) {
    const bxw_batch *batch = &job->points.batch;
    const point_query query = points_query(&job->points, bxw_umin(turn, batch->count - 1));
    const bool valid = turn < batch->count && bxw_in_range(query.position);
    float number = NAN;
    float next = -1;
    if (shell_has_clusters(batch->tree.shell)) {
        const float tolerance = winding_first_tolerance(signs_need(job));
        const bxw_winding sum =
            winding_of_clusters(layout, &batch->tree, query.position, tolerance, true, valid);
        number = valid ? sum.number : NAN;
        next = winding_next_tolerance(sum, tolerance, signs_need(job));
    } else if (valid) {
        const uint32_t group = turn / SIGN_GROUP;
        number = signs_follows(job, turn, query)
                     ? (float)job->leaders[group]
                     : winding_exact_part(layout, &batch->tree, query.position, false);
    }
    if (turn < batch->count && next < 0) {
        signs_store(job, query.row, number);
    }
    return next;
}

BXW_SHARED void sign_anywhere_step(const bxw_sign_job *job, uint32_t turn) {
    const bxw_batch *batch = &job->points.batch;
    const point_query query = points_query(&job->points, turn);
    signs_store(job, query.row,
                bxw_in_range(query.position)
                    ? winding_in_tree(batch->data, query.position,
                                      batch_selection(batch, query.row), signs_need(job))
                    : NAN);
}

BXW_SHARED void sign_side_step(const bxw_sign_job *job, uint32_t turn) {
    const bxw_batch *batch = &job->points.batch;
    const point_query query = points_query(&job->points, turn);
    const bxw_trail trail = batch_name_winner(batch, query.row);
    if (trail.record != BXW_NONE && side_is_behind(batch->data, &trail, query.position)) {
        signs_negate(batch, query.row);
    }
}

#endif
