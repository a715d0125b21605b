// The batch queries of closest points, signs and winding numbers.
#include "api/points.h"

#include "api/solid.h"

static bxw_sign_job ordered_job(bxw_call *call, const bxw_query *query) {
    bxw_sign_job job = *(const bxw_sign_job *)query->batch;
    bxw_point_job *points = &job.points;
    points->order = bxw_query_order(call, query->tree, points->positions, points->batch.count);
    return job;
}

static bool wind(bxw_call *call, const bxw_sign_job *job) {
    const bxw_batch *batch = &job->points.batch;
    return bxw_run(call, batch->bare ? BXW_KERNEL_sign_bare : BXW_KERNEL_sign_anywhere, job,
                   batch->count);
}

// For a float64 job whose closest points are found.
static bxw_array stand_ins(bxw_call *call, bxw_sign_job job) {
    const uint32_t count = job.points.batch.count;
    job.stand_ins = bxw_scratch(call, BXW_MEMORY_DEVICE, count * sizeof(bxw_vec64));
    BXW_RUN(call, sign_stand_off, &job, count);
    return bxw_array_packed(job.stand_ins, BXW_FLOAT64, 3);
}

// The same job, with the closest points of those points alone that are on the surface in float32.
static bxw_sign_job find_touching(bxw_call *call, bxw_sign_job job) {
    bxw_batch *batch = &job.points.batch;
    const size_t bytes = batch->count * sizeof(double);
    batch->measure = bxw_array_packed(bxw_scratch(call, BXW_MEMORY_DEVICE, bytes), BXW_FLOAT64, 1);
    job.points.max_distance =
        bxw_array_packed(bxw_scratch(call, BXW_MEMORY_DEVICE, bytes), BXW_FLOAT64, 1);
    batch->winners = bxw_scratch(call, BXW_MEMORY_DEVICE,
                                 sizeof(uint32_t) * batch->count * batch_winner_words(batch));
    batch->detailed = true;
    BXW_RUN(call, sign_reach, &job, batch->count);
    BXW_RUN(call, points, &job.points, batch->count);
    return job;
}

bool bxw_points_measure(bxw_call *call, bxw_sign_job *job, bxw_sign sign) {
    const bxw_batch *batch = &job->points.batch;
    const bool found = BXW_RUN(call, points, &job->points, batch->count);
    if (!found || sign == BXW_SIGN_NONE) {
        return found;
    }
    if (batch->precise) {
        job->points.positions = stand_ins(call, *job);
    }
    if (sign == BXW_SIGN_SIDE) {
        return BXW_RUN(call, sign_side, job, batch->count);
    }
    const uint32_t groups =
        batch->bare && job->points.order ? (batch->count + SIGN_GROUP - 1) / SIGN_GROUP : 0;
    job->leaders = bxw_scratch(call, BXW_MEMORY_DEVICE, groups);
    return BXW_RUN(call, sign_leader, job, groups) && wind(call, job);
}

static bool search_distances(bxw_call *call, const bxw_query *query) {
    bxw_sign_job job = ordered_job(call, query);
    return bxw_points_measure(call, &job, ((const bxw_point_query *)query)->sign);
}

static bool search_windings(bxw_call *call, const bxw_query *query) {
    bxw_sign_job job = ordered_job(call, query);
    if (job.points.batch.precise) {
        job.points.positions = stand_ins(call, find_touching(call, job));
    }
    return wind(call, &job);
}

bool bxw_points_begin(bxw_call *call, bxw_point_query *work, const bxw_tree *tree, bxw_sign sign,
                      const bxw_closest *closest, const bxw_selections *selections) {
    bxw_point_job *job = &work->job.points;
    *work =
        (bxw_point_query){.query = {.tree = tree,
                                    .rows_each = 1,
                                    .wants_detail = closest->point.data || sign == BXW_SIGN_SIDE,
                                    .obstacles = BXW_TRAIT_SOLIDS,
                                    .batch = &job->batch,
                                    .search = search_distances},
                          .job.points = {.batch.miss = INFINITY, .max_distance.constant = INFINITY},
                          .sign = closest->distance.data ? sign : BXW_SIGN_NONE};
    const bxw_binding bindings[] = {
        {"distance", closest->distance, 1, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job->batch.measure},
        {"face", closest->face, 1, BXW_KIND_ID, BXW_ROLE_OUTPUT, &job->batch.face},
        {"point", closest->point, 3, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job->point},
        {"uv", closest->uv, 2, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job->batch.uv},
        {"normal", closest->normal, 3, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job->batch.normal},
        {"geometry", closest->geometry, 1, BXW_KIND_ID, BXW_ROLE_OUTPUT, &job->batch.geometry},
        {"instance", closest->instance, bxw_query_levels(&work->query), BXW_KIND_ID,
         BXW_ROLE_OUTPUT, &job->batch.instance},
    };
    bxw_query_bind(&work->query, bindings, BXW_LENGTH(bindings));
    bxw_query_bind_selections(&work->query, selections);
    return ((unsigned)sign <= BXW_SIGN_NONE ||
            bxw_fail(call, BXW_ERROR_ARGUMENT, "sign %d is not one of: winding, side, none",
                     (int)sign)) &&
           (work->sign != BXW_SIGN_WINDING || bxw_solid_prepare(call, tree));
}

void bxw_points_run(bxw_call *call, bxw_point_query *work) {
    // A fault in one world must not stop the others, so only one that all share fails the call.
    const bxw_tree_data *tree = &work->job.points.batch.tree;
    uint32_t uneven = BXW_NONE;
    if (bxw_query_run(call, &work->query) && tree->uneven &&
        bxw_query_waits(call->context, &work->query) &&
        bxw_copy_now(call, &uneven, &tree->uneven[1], sizeof uneven)) {
        bxw_check_even(call, uneven);
    }
}

static void bind_points(bxw_point_query *work, const bxw_points *points) {
    bxw_point_job *job = &work->job.points;
    const bxw_binding bindings[] = {
        {"positions", points->positions, 3, BXW_KIND_REAL, BXW_ROLE_REQUIRED, &job->positions},
        {"max_distance", points->max_distance, 1, BXW_KIND_REAL, BXW_ROLE_OPTIONAL,
         &job->max_distance},
    };
    bxw_query_bind(&work->query, bindings, BXW_LENGTH(bindings));
    work->query.count = points->count;
    work->query.precise_input = points->positions.type == BXW_FLOAT64;
}

bxw_status bxw_tree_signed_distance(bxw_context *context, const bxw_tree *tree,
                                    const bxw_points *points, bxw_sign sign,
                                    const bxw_closest *closest, bxw_error *error) {
    bxw_call call;
    bxw_point_query work;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, points, "points") &&
        bxw_require(&call, closest, "closest") &&
        bxw_points_begin(&call, &work, tree, sign, closest, &points->selections)) {
        bind_points(&work, points);
        bxw_points_run(&call, &work);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_closest_point(bxw_context *context, const bxw_tree *tree,
                                  const bxw_points *points, const bxw_closest *closest,
                                  bxw_error *error) {
    return bxw_tree_signed_distance(context, tree, points, BXW_SIGN_NONE, closest, error);
}

static bxw_status find_windings(bxw_context *context, const bxw_tree *tree,
                                const bxw_points *points, bxw_view number, bxw_view inside,
                                bxw_error *error) {
    bxw_call call;
    bxw_point_query work;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, points, "points") &&
        (!points->max_distance.data ||
         bxw_fail(&call, BXW_ERROR_ARGUMENT, "max_distance is for distances alone")) &&
        bxw_points_begin(&call, &work, tree, BXW_SIGN_NONE, &(bxw_closest){0},
                         &points->selections) &&
        bxw_solid_prepare(&call, tree)) {
        const bxw_binding bindings[] = {
            {"winding", number, 1, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &work.job.number},
            {"inside", inside, 1, BXW_KIND_FLAG, BXW_ROLE_OUTPUT, &work.job.inside},
        };
        bxw_query_bind(&work.query, bindings, BXW_LENGTH(bindings));
        bind_points(&work, points);
        work.query.search = search_windings;
        bxw_query_run(&call, &work.query);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_winding_number(bxw_context *context, const bxw_tree *tree,
                                   const bxw_points *points, bxw_view winding, bxw_error *error) {
    return find_windings(context, tree, points, winding, (bxw_view){0}, error);
}

bxw_status bxw_tree_contains(bxw_context *context, const bxw_tree *tree, const bxw_points *points,
                             bxw_view inside, bxw_error *error) {
    return find_windings(context, tree, points, (bxw_view){0}, inside, error);
}
