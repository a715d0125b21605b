// The winding numbers of an open mesh, with a point in each lane.
#include "query/solid/signs.h"
#include "cpu/lanes/sides.h"
#include "cpu/lanes/tasks.h"
#include "cpu/prefetch.h"

// Two vectors take one walk, which gives the processor work while it waits for a division.
enum { GROUP_VECTORS = 2, GROUP_POINTS = GROUP_VECTORS * LANES };

// A point whose number is not yet good enough.
typedef struct pending {
    bxw_vec position;
    float tolerance;
    uint32_t row;
} pending;

typedef struct point_lanes {
    lanes_vec position;
    lanes tolerance;
    lanes_winding sum;
    lane_ints done; // as in winding_of_clusters
} point_lanes;

// Lanes past `count` repeat the last point, and are done.
BXW_SHARED point_lanes load_points(const pending *points, uint32_t first, uint32_t count) {
    const void *rows[LANES];
    EACH_LANE(lane) {
        rows[lane] = &points[bxw_umin(first + lane, count - 1)];
    }
    lanes columns[4];
    lanes_gather(rows, 0, columns);
    return (point_lanes){.position = {columns[0], columns[1], columns[2]},
                         .tolerance = columns[3],
                         .done = lanes_index() + (int32_t)first >= (int32_t)count};
}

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

// Beyond this from a half, finish_by_clusters gives the true sign too. So no sign depends on its
// batch.
#define CLEAR_OF_HALF 0.012F

BXW_SHARED void load_group(side_group *group, const pending *points, uint32_t count) {
    group->vectors = (count + LANES - 1) / LANES;
    for (uint32_t k = 0; k < group->vectors; k++) {
        group->points[k] = load_points(points, k * LANES, count).position;
    }
    group->box = bxw_box_empty();
    for (uint32_t index = 0; index < count; index++) {
        group->box = bxw_box_extend(group->box, points[index].position);
    }
}

// Stores the signs that rough sums leave in no doubt. Appends the other points to `rest`, and
// returns its new end.
static pending *settle_group(const bxw_sign_job *job, pending *points, uint32_t count,
                             pending *rest) {
    side_group group = {.tolerance = winding_first_tolerance(WINDING_SIDE)};
    for (int pass = 0; pass < 3 && count; pass++, group.tolerance /= 8) {
        load_group(&group, points, count);
        if (!sum_roughly(&group, &job->points.batch.tree)) {
            break;
        }
        uint32_t kept = 0;
        for (uint32_t index = 0; index < count; index++) {
            const lanes_winding *own = &group.sums[index / LANES];
            const float number = own->number[index % LANES];
            const float room = fabsf(fabsf(number) - 0.5F) - CLEAR_OF_HALF;
            if (room > own->error[index % LANES] && room < INFINITY) {
                signs_store(job, points[index].row, number);
            } else if (room > 0 && own->error[index % LANES] < INFINITY) {
                points[kept++] = points[index];
            } else {
                *rest++ = points[index];
            }
        }
        count = kept;
    }
    memcpy(rest, points, count * sizeof *points);
    return rest + count;
}

static void finish_by_groups(const bxw_sign_job *job, pending *points, uint32_t count) {
    pending rest[QUERY_GRAIN];
    pending *end = rest;
    for (uint32_t first = 0; first < count; first += SIDE_POINTS) {
        end = settle_group(job, points + first, bxw_umin(count - first, SIDE_POINTS), end);
    }
    finish_by_clusters(job, rest, (uint32_t)(end - rest));
}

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
static void finish_by_edges(const bxw_sign_job *job, const pending *points, uint32_t count) {
    const bxw_tree_data *mesh = &job->points.batch.tree;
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
    for (uint32_t lane = 0; lane < count; lane++) {
        signs_store(
            job, points[lane].row,
            winding_count(mesh->layout, mesh, points[lane].position, ways[lane], false, true) +
                winding_of_units(((int64_t)high[lane] * 0x10000) + low[lane], ways[lane]));
    }
}

void CPU_NAME(wind_in_lanes)(const void *argument, uint32_t first, uint32_t end) {
    const bxw_sign_job *job = argument;
    prefetch_rows(&job->points, first, end);
    pending points[QUERY_GRAIN];
    uint32_t count = 0;
    for (uint32_t turn = first; turn < end; turn++) {
        const point_query query = points_query(&job->points, turn);
        if (bxw_in_range(query.position)) {
            points[count++] =
                (pending){query.position, winding_first_tolerance(signs_need(job)), query.row};
        } else {
            signs_store(job, query.row, NAN);
        }
    }
    if (shell_has_clusters(job->points.batch.tree.shell)) {
        // Where points are sparse, a group's box holds too many faces.
        const bxw_batch *batch = &job->points.batch;
        const bool grouped = job->points.order && signs_need(job) == WINDING_SIDE &&
                             batch->count >= batch->face_count / 2;
        (grouped ? finish_by_groups : finish_by_clusters)(job, points, count);
        return;
    }
    for (first = 0; first < count; first += LANES) {
        finish_by_edges(job, points + first, bxw_umin(count - first, LANES));
    }
}
