// The batch queries.
#include <inttypes.h>

#include "api/tree.h"
#include "api/views.h"
#include "query/points.h"
#include "query/rays.h"

enum {
    // A batch runs in chunks of at most this many queries, which bounds its scratch.
    CHUNK_ROWS = 1 << 24,
    // Fewer points than this, or fewer faces, gain less from an ordering than it costs.
    ORDER_MIN_POINTS = 1 << 15,
    ORDER_MIN_FACES = 1 << 8,
};

typedef struct query {
    const bxw_tree *tree;
    int64_t count;
    const bxw_binding *bindings;
    size_t binding_count;
    bool precise_input;
    bool wants_detail; // beyond the batch's own outputs
    bxw_batch *batch;  // the first member of the job that `search` runs
    bool (*search)(bxw_call *call, const struct query *query);
} query;

static bool check(bxw_call *call, const query *request) {
    if (!bxw_check_count(call, "count", request->count, INT64_MAX)) {
        return false;
    }
    for (size_t k = 0; k < request->binding_count; k++) {
        if (!bxw_binding_check(call, &request->bindings[k], request->count)) {
            return false;
        }
    }
    return true;
}

static bool run_chunk(bxw_call *call, const query *request, int64_t first, int64_t rows) {
    bool on_host = false;
    for (size_t k = 0; k < request->binding_count; k++) {
        on_host |= bxw_view_is_foreign(call->context, request->bindings[k].view);
        if (!bxw_binding_open(call, &request->bindings[k], first, rows)) {
            return false;
        }
    }
    bxw_batch *batch = request->batch;
    batch->count = (uint32_t)rows;
    const bool second_pass = request->wants_detail || batch->uv.data || batch->normal.data ||
                             (batch->precise && batch->measure.data);
    batch->winners =
        bxw_scratch(call, BXW_MEMORY_DEVICE, second_pass ? batch->count * sizeof(uint32_t) : 0);
    if (call->status != BXW_OK || !request->search(call, request)) {
        return false;
    }
    for (size_t k = 0; k < request->binding_count; k++) {
        if (!bxw_binding_close(call, &request->bindings[k], first, rows)) {
            return false;
        }
    }
    bxw_call_rewind(call, 0);
    return !on_host || call->context->backend->wait(call);
}

static void run(bxw_call *call, const query *request) {
    const bxw_tree *tree = request->tree;
    bxw_batch *batch = request->batch;
    batch->layout = tree->store->plan.layout;
    batch->tree = bxw_tree_view_of(tree);
    batch->precise = tree->site->precise || request->precise_input;
    bool going = check(call, request);
    for (int64_t first = 0; going && first < request->count; first += CHUNK_ROWS) {
        const int64_t rest = request->count - first;
        going = run_chunk(call, request, first, rest < CHUNK_ROWS ? rest : CHUNK_ROWS);
    }
}

static bool search_rays(bxw_call *call, const query *request) {
    return call->context->backend->rays(call, (const bxw_ray_job *)request->batch);
}

static void cast(bxw_call *call, const bxw_tree *tree, const bxw_rays *rays, const bxw_hits *hits,
                 bxw_view occluded) {
    bxw_ray_job job = {.t_max.constant = INFINITY};
    const bxw_binding bindings[] = {
        {"origins", rays->origins, 3, BXW_KIND_REAL, BXW_ROLE_REQUIRED, &job.origins},
        {"directions", rays->directions, 3, BXW_KIND_REAL, BXW_ROLE_REQUIRED, &job.directions},
        {"t_min", rays->t_min, 1, BXW_KIND_REAL, BXW_ROLE_OPTIONAL, &job.t_min},
        {"t_max", rays->t_max, 1, BXW_KIND_REAL, BXW_ROLE_OPTIONAL, &job.t_max},
        {"ignore", rays->ignore, 1, BXW_KIND_INDEX, BXW_ROLE_OPTIONAL, &job.ignore},
        {"t", hits->t, 1, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.measure},
        {"face", hits->face, 1, BXW_KIND_ID, BXW_ROLE_OUTPUT, &job.batch.face},
        {"uv", hits->uv, 2, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.uv},
        {"normal", hits->normal, 3, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.normal},
        {"front", hits->front, 1, BXW_KIND_FLAG, BXW_ROLE_OUTPUT, &job.front},
        {"steps", hits->steps, 1, BXW_KIND_ID, BXW_ROLE_OUTPUT, &job.steps},
        {"occluded", occluded, 1, BXW_KIND_FLAG, BXW_ROLE_OUTPUT, &job.occluded},
    };
    run(call, &(query){
                  .tree = tree,
                  .count = rays->count,
                  .bindings = bindings,
                  .binding_count = BXW_LENGTH(bindings),
                  .precise_input =
                      rays->origins.type == BXW_FLOAT64 || rays->directions.type == BXW_FLOAT64,
                  .wants_detail = hits->front.data != NULL,
                  .batch = &job.batch,
                  .search = search_rays,
              });
}

bxw_status bxw_tree_raycast(bxw_context *context, const bxw_tree *tree, const bxw_rays *rays,
                            const bxw_hits *hits, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, rays, "rays") &&
        bxw_require(&call, hits, "hits")) {
        cast(&call, tree, rays, hits, (bxw_view){0});
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_occluded(bxw_context *context, const bxw_tree *tree, const bxw_rays *rays,
                             bxw_view occluded, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, rays, "rays")) {
        cast(&call, tree, rays, &(bxw_hits){0}, occluded);
    }
    return bxw_call_end(&call);
}

static bool search_points(bxw_call *call, const query *request) {
    bxw_point_job job = *(const bxw_point_job *)request->batch;
    if (job.batch.count >= ORDER_MIN_POINTS && request->tree->site->count >= ORDER_MIN_FACES) {
        job.order =
            bxw_order_points(call, job.positions, job.batch.count, job.batch.tree.mesh.origin);
        if (!job.order) {
            return false;
        }
    }
    return call->context->backend->points(call, &job);
}

static void find_closest(bxw_call *call, const bxw_tree *tree, const bxw_points *points,
                         const bxw_closest *closest) {
    bxw_point_job job = {.max_distance.constant = INFINITY};
    const bxw_binding bindings[] = {
        {"positions", points->positions, 3, BXW_KIND_REAL, BXW_ROLE_REQUIRED, &job.positions},
        {"max_distance", points->max_distance, 1, BXW_KIND_REAL, BXW_ROLE_OPTIONAL,
         &job.max_distance},
        {"distance", closest->distance, 1, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.measure},
        {"face", closest->face, 1, BXW_KIND_ID, BXW_ROLE_OUTPUT, &job.batch.face},
        {"point", closest->point, 3, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.point},
        {"uv", closest->uv, 2, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.uv},
        {"normal", closest->normal, 3, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.normal},
    };
    run(call, &(query){
                  .tree = tree,
                  .count = points->count,
                  .bindings = bindings,
                  .binding_count = BXW_LENGTH(bindings),
                  .precise_input = points->positions.type == BXW_FLOAT64,
                  .wants_detail = closest->point.data != NULL,
                  .batch = &job.batch,
                  .search = search_points,
              });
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
