// Distance grids. The rows of the query are the grid's planes, so a chunk is a slab.
#include "query/solid/grid.h"

#include "api/points.h"

typedef struct grid_query {
    bxw_point_query points;
    bxw_grid_job cells;
} grid_query;

static bool check(bxw_call *call, const bxw_grid *grid) {
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = grid->shape[axis];
        if (!bxw_check_count(call, "a side of the grid", size, BXW_MAX_GRID_PLANE)) {
            return false;
        }
        const double first = grid->origin[axis];
        const double last = first + ((double)size * grid->spacing[axis]);
        if (!(fabs(first) <= BXW_MAX_COORDINATE && fabs(last) <= BXW_MAX_COORDINATE)) {
            return bxw_fail(
                call, BXW_ERROR_ARGUMENT,
                "on axis %d the grid has origin %g and spacing %g; it must lie within %g "
                "of zero",
                axis, first, grid->spacing[axis], BXW_MAX_COORDINATE);
        }
    }
    return bxw_check_count(call, "shape[1] * shape[2]", grid->shape[1] * grid->shape[2],
                           BXW_MAX_GRID_PLANE) &&
           (grid->band >= 0 ||
            bxw_fail(call, BXW_ERROR_ARGUMENT, "band is %g; it must not be negative", grid->band));
}

static bool search(bxw_call *call, const bxw_query *query) {
    grid_query *work = (grid_query *)query;
    bxw_sign_job job = work->points.job;
    const bxw_batch *batch = &job.points.batch;
    const bxw_type type = batch->precise ? BXW_FLOAT64 : BXW_FLOAT32;
    bxw_grid_job *cells = &work->cells;
    cells->shape[0] = (uint32_t)(batch->count / query->rows_each);
    cells->distance = batch->measure;
    job.points.positions = cells->positions = bxw_array_packed(
        bxw_scratch(call, BXW_MEMORY_DEVICE, 3 * (size_t)bxw_type_bytes(type) * batch->count), type,
        3);
    job.points.order = cells->order =
        bxw_scratch(call, BXW_MEMORY_DEVICE, batch->count * sizeof(uint32_t));
    const bool done = BXW_RUN(call, grid_cell, cells, batch->count) &&
                      bxw_points_measure(call, &job, work->points.sign) &&
                      BXW_RUN(call, grid_clamp, cells, cells->band > 0 ? batch->count : 0);
    cells->first_plane += cells->shape[0];
    return done;
}

static void measure(bxw_call *call, const bxw_tree *tree, const bxw_grid *grid, bxw_view distance) {
    bxw_selections selections = grid->selections;
    selections.masks.row_stride = selections.worlds.row_stride = 0;
    selections.ignore_groups.row_stride = 0;
    grid_query work = {.cells = {.origin = {grid->origin[0], grid->origin[1], grid->origin[2]},
                                 .spacing = {grid->spacing[0], grid->spacing[1], grid->spacing[2]},
                                 .shape = {0, (uint32_t)grid->shape[1], (uint32_t)grid->shape[2]},
                                 .band = grid->band}};
    const int64_t plane = grid->shape[1] * grid->shape[2];
    if (!plane || !grid->shape[0] || !bxw_require(call, distance.data, "distance") ||
        !bxw_points_begin(call, &work.points, tree, grid->sign,
                          &(bxw_closest){.distance = distance}, &selections)) {
        return;
    }
    bxw_query *query = &work.points.query;
    query->count = grid->shape[0];
    query->rows_each = plane;
    query->precise_input = distance.type == BXW_FLOAT64;
    query->search = search;
    // The side of a cell beyond the band still takes its closest point.
    if (grid->band > 0 && grid->sign != BXW_SIGN_SIDE) {
        work.points.job.points.max_distance.constant = grid->band;
    }
    bxw_points_run(call, &work.points);
}

bxw_status bxw_tree_distance_grid(bxw_context *context, const bxw_tree *tree, const bxw_grid *grid,
                                  bxw_view distance, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, grid, "grid") &&
        check(&call, grid)) {
        measure(&call, tree, grid, distance);
    }
    return bxw_call_end(&call);
}
