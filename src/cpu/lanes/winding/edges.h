// Winding numbers of a mesh with a short boundary, with a point in each lane.
#ifndef BOXWOOD_CPU_LANES_WINDING_EDGES_H
#define BOXWOOD_CPU_LANES_WINDING_EDGES_H

#include "cpu/lanes/winding/points.h"

// As bxw_edge_side.
BXW_SHARED lanes edge_sides(lanes_vec from, lanes_vec to) {
    const lanes rough = lanes_determinant(from.x, to.y, from.y, to.x);
    const lane_ints sure = (lanes_fabs(rough) >= 0x1p-100F) & (lanes_fabs(rough) <= FLT_MAX);
    lanes sides = lanes_copysign(lanes_constant(1), rough);
    EACH_BIT(lane, lanes_bits(~sure)) {
        sides[lane] = (float)bxw_edge_side(from.x[lane], from.y[lane], to.x[lane], to.y[lane]);
    }
    return sides;
}

// As winding_exact_part, for up to a vector of points.
static lanes sum_edges(const bxw_tree_data *mesh, const pending *points, uint32_t count) {
    const lanes_vec position = load_points(points, 0, count).position;
    winding_way ways[LANES];
    lane_ints axis;
    lanes sign;
    EACH_LANE(lane) {
        ways[lane] =
            winding_way_out(bxw_atomic_box_read(mesh->shell->bounds), lanes_vec_at(position, lane));
        axis[lane] = ways[lane].axis;
        sign[lane] = ways[lane].sign;
    }
    lane_ints high = {0};
    lane_ints low = {0};
    for (uint32_t index = 0; index < mesh->shell->edge_count; index++) {
        const shell_edge *edge = &mesh->shell->edges[index];
        lanes_vec from =
            lanes_axis_last(lanes_subtract(lanes_constant_vec(edge->from), position), axis);
        lanes_vec to =
            lanes_axis_last(lanes_subtract(lanes_constant_vec(edge->to), position), axis);
        from.z *= sign;
        to.z *= sign;
        const lane_ints term = __builtin_convertvector(
            WINDING_UNITS * lanes_edge_turns(from, to, edge_sides(from, to)), lane_ints);
        high += term >> 16;
        low += term & 0xffff;
    }
    lanes numbers = {0};
    for (uint32_t lane = 0; lane < count; lane++) {
        numbers[lane] =
            winding_count(mesh->layout, mesh, points[lane].position, ways[lane], false, true) +
            winding_of_units(((int64_t)high[lane] * 0x10000) + low[lane], ways[lane]);
    }
    return numbers;
}

static void finish_by_edges(const bxw_sign_job *job, const pending *points, uint32_t count) {
    for (uint32_t first = 0; first < count; first += LANES) {
        const uint32_t some = bxw_umin(count - first, LANES);
        const lanes numbers = sum_edges(&job->points.batch.tree, points + first, some);
        for (uint32_t lane = 0; lane < some; lane++) {
            signs_store(job, points[first + lane].row, numbers[lane]);
        }
    }
}

// From zero to the segment between two offsets, whose squares must be in range.
BXW_SHARED lanes segment_distance(lanes_vec from, lanes_vec to) {
    const lanes_vec along = lanes_subtract(to, from);
    const lanes share = -lanes_dot(from, along) / (lanes_dot(along, along) + FLT_MIN);
    return lanes_length(lanes_add_scaled(from, along, lanes_saturate(share)));
}

// How far each number keeps its side of a half, along any way that meets no face. By Biot and
// Savart's law its slope is at most the sum of 1 / (4 pi r^2) along the boundary, and within half
// the way to the nearest edge, r keeps half its length.
static lanes steady_reach(const bxw_shell *shell, lanes_vec position, lanes numbers) {
    const bxw_box bounds = bxw_atomic_box_read(shell->bounds);
    const float unit = bxw_normaliser(bxw_magnitude(bxw_box_size(bounds)));
    lanes slope = lanes_constant(0);
    lanes nearest = lanes_constant(1);
    for (const shell_edge *edge = shell->edges; edge < shell->edges + shell->edge_count; edge++) {
        const lanes distance =
            segment_distance(lanes_scale(lanes_subtract(lanes_constant_vec(edge->from), position),
                                         lanes_constant(unit)),
                             lanes_scale(lanes_subtract(lanes_constant_vec(edge->to), position),
                                         lanes_constant(unit)));
        const float length = bxw_length(bxw_scale(bxw_subtract(edge->to, edge->from), unit));
        slope += length / (distance * distance);
        nearest = lanes_min(distance, nearest);
    }
    const lanes room = lanes_fabs(lanes_fabs(numbers) - 0.5F) - CLEAR_OF_HALF;
    // The last term is for the rounding of the distances.
    return (lanes_min(nearest / 2, 3 * room / slope) - 0x1p-16F) / unit;
}

// For points in order whose distances are known. One of each group is summed, and the others that
// must share its sign get that. Returns how many are left, which it moves to the front.
static uint32_t follow_leaders(const bxw_sign_job *job, pending *points, uint32_t count) {
    const bxw_tree_data *mesh = &job->points.batch.tree;
    uint32_t kept = 0;
    for (uint32_t first = 0; first < count; first += LANES * SIGN_GROUP) {
        const uint32_t some = bxw_umin(count - first, LANES * SIGN_GROUP);
        const uint32_t groups = (some + SIGN_GROUP - 1) / SIGN_GROUP;
        pending leaders[LANES];
        for (uint32_t k = 0; k < groups; k++) {
            leaders[k] = points[first + bxw_umin((k * SIGN_GROUP) + (SIGN_GROUP / 2), some - 1)];
        }
        const lanes numbers = sum_edges(mesh, leaders, groups);
        const lanes reach =
            steady_reach(mesh->shell, load_points(leaders, 0, groups).position, numbers);
        for (uint32_t index = 0; index < some; index++) {
            const pending point = points[first + index];
            const uint32_t k = index / SIGN_GROUP;
            const point_query query = {
                point.row, point.position,
                (float)bxw_array_real(&job->points.max_distance, point.row, 0)};
            if (reach[k] > 0 && signs_sees(job, query, leaders[k].position, reach[k])) {
                signs_store(job, point.row, numbers[k]);
            } else {
                points[kept++] = point;
            }
        }
    }
    return kept;
}

#endif
