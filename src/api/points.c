// The batch query of closest points.
#include "query/points.h"

#include "api/batch.h"

// Fewer points than this, or fewer faces, gain less from an ordering than it costs.
enum { ORDER_MIN_POINTS = 1 << 15, ORDER_MIN_FACES = 1 << 8 };

static bool search(bxw_call *call, const bxw_query *query) {
    bxw_point_job job = *(const bxw_point_job *)query->batch;
    if (job.batch.count >= ORDER_MIN_POINTS &&
        (query->tree->scene || query->tree->site->count >= ORDER_MIN_FACES)) {
        job.order =
            bxw_order_points(call, job.positions, job.batch.count, job.batch.tree.mesh.origin);
    }
    return call->status == BXW_OK && call->context->backend->points(call, &job);
}

static void find_closest(bxw_call *call, const bxw_tree *tree, const bxw_points *points,
                         const bxw_closest *closest) {
    bxw_point_job job = {.batch.miss = INFINITY, .max_distance.constant = INFINITY};
    bxw_query query = {.tree = tree,
                       .count = points->count,
                       .rows_each = 1,
                       .precise_input = points->positions.type == BXW_FLOAT64,
                       .wants_detail = closest->point.data != NULL,
                       .obstacles = BXW_TRAIT_SOLIDS,
                       .batch = &job.batch,
                       .search = search};
    const bxw_binding bindings[] = {
        {"positions", points->positions, 3, BXW_KIND_REAL, BXW_ROLE_REQUIRED, &job.positions},
        {"max_distance", points->max_distance, 1, BXW_KIND_REAL, BXW_ROLE_OPTIONAL,
         &job.max_distance},
        {"distance", closest->distance, 1, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.measure},
        {"face", closest->face, 1, BXW_KIND_ID, BXW_ROLE_OUTPUT, &job.batch.face},
        {"point", closest->point, 3, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.point},
        {"uv", closest->uv, 2, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.uv},
        {"normal", closest->normal, 3, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.normal},
        {"geometry", closest->geometry, 1, BXW_KIND_ID, BXW_ROLE_OUTPUT, &job.batch.geometry},
        {"instance", closest->instance, bxw_query_levels(&query), BXW_KIND_ID, BXW_ROLE_OUTPUT,
         &job.batch.instance},
    };
    bxw_query_bind(&query, bindings, BXW_LENGTH(bindings));
    bxw_query_bind_selections(&query, &points->selections);
    // A fault in one world must not stop the others, so only one that all share fails the call.
    uint32_t uneven = BXW_NONE;
    if (bxw_query_run(call, &query) && job.batch.tree.uneven &&
        bxw_query_waits(call->context, &query) &&
        bxw_copy_now(call, &uneven, &job.batch.tree.uneven[1], sizeof uneven)) {
        bxw_check_even(call, uneven);
    }
}

bxw_status bxw_tree_closest_point(bxw_context *context, const bxw_tree *tree,
                                  const bxw_points *points, const bxw_closest *closest,
                                  bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, points, "points") &&
        bxw_require(&call, closest, "closest")) {
        find_closest(&call, tree, points, closest);
    }
    return bxw_call_end(&call);
}
