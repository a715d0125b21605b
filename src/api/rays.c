// The batch queries of rays and of sensors.
#include "query/rays.h"

#include "api/batch.h"
#include "api/pattern.h"
#include "boxwood/search.h"
#include "query/search/hits.h"

static bool search(bxw_call *call, const bxw_query *query) {
    bxw_ray_job *job = (bxw_ray_job *)query->batch;
    if (job->pattern) {
        job->sensors = bxw_scratch(call, BXW_MEMORY_DEVICE,
                                   job->batch.count / job->pattern_size * sizeof(bxw_sensor));
    }
    return BXW_RUN(call, rays, job, job->batch.count);
}

static void begin(bxw_query *query, const bxw_tree *tree, bxw_ray_job *job) {
    *job = (bxw_ray_job){.batch.miss = INFINITY, .t_max.constant = INFINITY};
    *query = (bxw_query){.tree = tree,
                         .rows_each = 1,
                         .keeps_order = true,
                         .obstacles = BXW_TRAIT_SOLIDS | BXW_TRAIT_ONE_SIDED,
                         .batch = &job->batch,
                         .search = search};
}

enum { HIT_OUTPUTS = 8 }; // `steps` is the last

static void describe_hits(const bxw_query *query, const bxw_hits *hits,
                          bxw_item_binding outputs[HIT_OUTPUTS]) {
    bxw_ray_job *job = (bxw_ray_job *)query->batch;
    const bxw_item_binding all[HIT_OUTPUTS] = {
        {"t", &hits->t, 1, BXW_KIND_REAL, &job->batch.measure},
        {"face", &hits->face, 1, BXW_KIND_ID, &job->batch.face},
        {"uv", &hits->uv, 2, BXW_KIND_REAL, &job->batch.uv},
        {"normal", &hits->normal, 3, BXW_KIND_REAL, &job->batch.normal},
        {"front", &hits->front, 1, BXW_KIND_FLAG, &job->front},
        {"geometry", &hits->geometry, 1, BXW_KIND_ID, &job->batch.geometry},
        {"instance", &hits->instance, bxw_query_levels(query), BXW_KIND_ID, &job->batch.instance},
        {"steps", &hits->steps, 1, BXW_KIND_ID, &job->steps},
    };
    memcpy(outputs, all, sizeof all);
}

static void bind_hits(bxw_query *query, const bxw_hits *hits, bxw_role role) {
    bxw_item_binding outputs[HIT_OUTPUTS];
    describe_hits(query, hits, outputs);
    bxw_query_bind_outputs(query, outputs, HIT_OUTPUTS, role);
    query->wants_detail = hits->front.data != NULL;
}

static void bind_rays(bxw_query *query, const bxw_rays *rays) {
    bxw_ray_job *job = (bxw_ray_job *)query->batch;
    const bxw_binding bindings[] = {
        {"origins", rays->origins, 3, BXW_KIND_REAL, BXW_ROLE_REQUIRED, &job->origins},
        {"directions", rays->directions, 3, BXW_KIND_REAL, BXW_ROLE_REQUIRED, &job->directions},
        {"t_min", rays->t_min, 1, BXW_KIND_REAL, BXW_ROLE_OPTIONAL, &job->t_min},
        {"t_max", rays->t_max, 1, BXW_KIND_REAL, BXW_ROLE_OPTIONAL, &job->t_max},
        {"ignore", rays->ignore, 1, BXW_KIND_INDEX, BXW_ROLE_OPTIONAL, &job->ignore},
        {"ignore_geometry", rays->ignore_geometry, 1, BXW_KIND_INDEX, BXW_ROLE_OPTIONAL,
         &job->ignore_geometry},
        {"ignore_instance", rays->ignore_instance, bxw_query_levels(query), BXW_KIND_INDEX,
         BXW_ROLE_OPTIONAL, &job->ignore_instance},
    };
    bxw_query_bind(query, bindings, BXW_LENGTH(bindings));
    bxw_query_bind_selections(query, &rays->selections);
    query->count = rays->count;
    query->precise_input =
        rays->origins.type == BXW_FLOAT64 || rays->directions.type == BXW_FLOAT64;
    query->obstacles |= rays->ignore.data ? BXW_TRAIT_QUADS : 0;
}

static void cast(bxw_call *call, const bxw_tree *tree, const bxw_rays *rays, const bxw_hits *hits,
                 bxw_view occluded) {
    bxw_ray_job job;
    bxw_query query;
    begin(&query, tree, &job);
    bind_hits(&query, hits, BXW_ROLE_OUTPUT);
    bind_rays(&query, rays);
    bxw_query_bind(
        &query,
        &(bxw_binding){"occluded", occluded, 1, BXW_KIND_FLAG, BXW_ROLE_OUTPUT, &job.occluded}, 1);
    bxw_query_run(call, &query);
}

static void cast_all(bxw_call *call, const bxw_tree *tree, const bxw_rays *rays,
                     const bxw_list *list, const bxw_hits *hits) {
    bxw_ray_job job;
    bxw_query query;
    bxw_item_binding outputs[HIT_OUTPUTS];
    begin(&query, tree, &job);
    bind_rays(&query, rays);
    describe_hits(&query, hits, outputs);
    bxw_query_list(call, &query,
                   (bxw_listing){.list = list,
                                 .words = hits_words(bxw_query_is_precise(&query), tree->nesting),
                                 .outputs = outputs,
                                 .output_count = HIT_OUTPUTS - 1,
                                 .list_job = &job.list,
                                 .search = BXW_KERNEL_hits,
                                 .finish = BXW_KERNEL_hits_finish});
}

bxw_status bxw_tree_all_hits(bxw_context *context, const bxw_tree *tree, const bxw_rays *rays,
                             const bxw_list *list, const bxw_hits *hits, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, rays, "rays") &&
        (!hits || !hits->steps.data ||
         bxw_fail(&call, BXW_ERROR_ARGUMENT, "steps is not an output of all hits"))) {
        cast_all(&call, tree, rays, list, hits ? hits : &(bxw_hits){0});
    }
    return bxw_call_end(&call);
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

static bool check_range(bxw_call *call, const bxw_sensors *sensors) {
    return (sensors->min_range >= 0 &&
            (sensors->max_range == 0 || sensors->max_range >= sensors->min_range)) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "min_range is %g and max_range %g; neither may be negative, nor the first "
                    "above the second",
                    sensors->min_range, sensors->max_range);
}

static void sense(bxw_call *call, const bxw_tree *tree, const bxw_sensors *sensors,
                  const bxw_hits *hits) {
    bxw_ray_job job;
    bxw_query query;
    begin(&query, tree, &job);
    bind_hits(&query, hits, sensors->active.data ? BXW_ROLE_UPDATE : BXW_ROLE_OUTPUT);
    bxw_binding bindings[BXW_POSE_BINDINGS + 1];
    bindings[BXW_POSE_BINDINGS] =
        (bxw_binding){"active", sensors->active, 1, BXW_KIND_INDEX, BXW_ROLE_OPTIONAL, &job.active};
    if (!bxw_poses_bind(call, &sensors->poses, sensors->count, &job.poses, bindings)) {
        return;
    }
    bxw_query_bind(&query, bindings, BXW_LENGTH(bindings));
    bxw_query_bind_selections(&query, &sensors->selections);
    job.pattern = sensors->pattern->rays.pointer;
    job.pattern_size = sensors->pattern->size;
    job.t_min.constant = sensors->min_range;
    job.t_max.constant = sensors->max_range != 0 ? sensors->max_range : INFINITY;
    job.batch.miss = sensors->has_miss_value ? sensors->miss_value : INFINITY;
    query.count = sensors->count;
    query.rows_each = job.pattern_size;
    query.precise_input = bxw_poses_are_precise(&sensors->poses);
    query.needs_scene = true;
    bxw_query_run(call, &query);
}

bxw_status bxw_tree_sense(bxw_context *context, const bxw_tree *tree, const bxw_sensors *sensors,
                          const bxw_hits *hits, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        bxw_require(&call, sensors, "sensors") && bxw_require(&call, hits, "hits") &&
        bxw_require(&call, sensors->pattern, "pattern") &&
        bxw_check_device(&call, sensors->pattern->context, "pattern") &&
        check_range(&call, sensors)) {
        sense(&call, tree, sensors, hits);
    }
    return bxw_call_end(&call);
}
