// Winding numbers by the walk over the clusters, with the bits that a single point gets.
#ifndef BOXWOOD_CPU_LANES_WINDING_WALK_H
#define BOXWOOD_CPU_LANES_WINDING_WALK_H

#include "cpu/lanes/winding/points.h"

// Two vectors take one walk, which gives the processor work while it waits for a division.
enum { GROUP_VECTORS = 2, GROUP_POINTS = GROUP_VECTORS * LANES };

BXW_SHARED void add_triangle(point_lanes *points, bxw_triangle triangle, lane_ints wanted) {
    const lanes_triangle seen = lanes_triangle_seen(triangle, points->position);
    lane_ints cancels;
    lanes angle = lanes_triangle_turns(seen, &cancels);
    EACH_BIT(lane, lanes_bits(cancels & wanted)) {
        angle[lane] = angle_of_triangle64((bxw_triangle){
            lanes_vec_at(seen.a, lane), lanes_vec_at(seen.b, lane), lanes_vec_at(seen.c, lane)});
    }
    points->sum.number = lanes_select(wanted, points->sum.number + angle, points->sum.number);
}

static void add_faces(const bxw_tree_data *mesh, point_lanes *points, uint32_t first,
                      uint32_t end) {
    const lane_ints wanted = points->done == (int32_t)first;
    for (uint32_t place = first; place < end && lanes_any(wanted); place++) {
        bxw_triangle triangle;
        if (shell_triangle(mesh->layout, mesh, mesh->shell->first_record + place, &triangle)) {
            add_triangle(points, triangle, wanted);
        }
    }
    points->done = lanes_select_int(wanted, lanes_of_int(end), points->done);
}

// The walk of winding_of_clusters.
static void sum_clusters(const bxw_tree_data *mesh, point_lanes group[GROUP_VECTORS]) {
    const bxw_shell *shell = mesh->shell;
    for (uint32_t first = 0, level = shell->level_count - 1; first < shell->face_count;) {
        const uint32_t end = first + (1U << cluster_span_bits(level));
        lane_ints open = {0};
        BXW_UNROLL
        for (point_lanes *points = group; points < group + GROUP_VECTORS; points++) {
            const lane_ints wanted = points->done == (int32_t)first;
            const lane_ints taken =
                lanes_take_cluster(&points->sum, shell_cluster_at(shell, level, first),
                                   points->position, points->tolerance, wanted);
            points->done = lanes_select_int(taken, lanes_of_int(end), points->done);
            open |= wanted & ~taken;
        }
        if (lanes_any(open) && level) {
            level--;
            continue;
        }
        for (int k = 0; k < GROUP_VECTORS && lanes_any(open); k++) {
            add_faces(mesh, &group[k], first, bxw_umin(end, shell->face_count));
        }
        first = end;
        level = cluster_level_from(first);
    }
}

// Each pass keeps the points that need a finer one, so the lanes stay full.
static void finish_by_clusters(const bxw_sign_job *job, pending *points, uint32_t count) {
    while (count) {
        uint32_t kept = 0;
        for (uint32_t first = 0; first < count; first += GROUP_POINTS) {
            point_lanes group[GROUP_VECTORS];
            for (uint32_t k = 0; k < GROUP_VECTORS; k++) {
                group[k] = load_points(points, first + (k * LANES), count);
            }
            sum_clusters(&job->points.batch.tree, group);
            for (uint32_t index = 0; index < bxw_umin(count - first, GROUP_POINTS); index++) {
                const lanes_winding *own = &group[index / LANES].sum;
                pending point = points[first + index];
                const bxw_winding sum = {own->number[index % LANES], own->error[index % LANES]};
                point.tolerance = winding_next_tolerance(sum, point.tolerance, signs_need(job));
                if (point.tolerance >= 0) {
                    points[kept++] = point;
                } else {
                    signs_store(job, point.row, sum.number);
                }
            }
        }
        count = kept;
    }
}

#endif
