// Which stages a plan takes, and in what order.
#include <time.h>

#include "api/tree.h"
#include "build/ploc.h"

static double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return ((double)time.tv_sec * 1e3) + ((double)time.tv_nsec / 1e6);
}

bool bxw_run_build(bxw_call *call, const bxw_build_job *job, const bxw_build_job *many,
                   uint32_t count, double *phase_ms) {
    const bxw_plan *plan = &job->plan;
    const bool ploc = plan->builder == BXW_BUILDER_PLOC;
    const bool binary = plan->layout == BXW_LAYOUT_BINARY;
    const bool wide = bxw_layout_is_wide(plan->layout);
    // Without these, the order and its joints say all, and one pass makes the binary layout.
    const bool restructures = ploc || plan->improve;
    const bool keeps = !plan->borrow && (job->mesh.origin || plan->layout == BXW_LAYOUT_COMPACT);
    const struct {
        bxw_stage stage;
        bxw_phase phase;
        bool wanted;
    } steps[] = {
        {BXW_STAGE_origin, BXW_PHASE_ORDER, job->mesh.origin},
        {BXW_STAGE_order, BXW_PHASE_ORDER, true},
        {BXW_STAGE_sah, BXW_PHASE_HIERARCHY, plan->builder == BXW_BUILDER_SAH},
        {BXW_STAGE_lbvh, BXW_PHASE_HIERARCHY, !ploc && (wide || plan->improve)},
        {BXW_STAGE_ploc, BXW_PHASE_HIERARCHY, ploc && plan->radius <= PLOC_KEPT},
        {BXW_STAGE_ploc_rounds, BXW_PHASE_HIERARCHY, ploc && plan->radius > PLOC_KEPT},
        {BXW_STAGE_layered, BXW_PHASE_HIERARCHY, !binary && !wide},
        {BXW_STAGE_reinsert, BXW_PHASE_IMPROVE, plan->improve},
        {BXW_STAGE_budget, BXW_PHASE_IMPROVE, plan->improve && wide},
        {BXW_STAGE_flatten, BXW_PHASE_LAYOUT, binary && restructures},
        {BXW_STAGE_lbvh_layout, restructures ? BXW_PHASE_LAYOUT : BXW_PHASE_HIERARCHY, binary},
        {BXW_STAGE_collapse, BXW_PHASE_LAYOUT, wide},
        {BXW_STAGE_records, BXW_PHASE_LAYOUT, wide},
        {BXW_STAGE_keep, BXW_PHASE_LAYOUT, keeps},
    };
    const bxw_backend *backend = call->context->backend;
    bool going = !phase_ms || backend->wait(call);
    for (size_t k = 0; k < BXW_LENGTH(steps) && going; k++) {
        if (!steps[k].wanted) {
            continue;
        }
        const double start = phase_ms ? now_ms() : 0;
        going = many ? backend->stage_many(call, steps[k].stage, many, count)
                     : backend->stage(call, steps[k].stage, job);
        if (going && phase_ms) {
            going = backend->wait(call);
            phase_ms[steps[k].phase] += now_ms() - start;
        }
    }
    return going;
}

const uint32_t *bxw_order_points(bxw_call *call, bxw_array points, uint32_t count,
                                 const bxw_vec64 *origin) {
    bxw_build_job job = {.count = count, .mesh.origin = origin, .points = points};
    for (bxw_arena arena = {0}; bxw_arena_pass(call, &arena, NULL, BXW_MEMORY_DEVICE);) {
        bxw_divide_scratch(call->context, NULL, count, &job, &arena);
    }
    return call->status == BXW_OK && call->context->backend->stage(call, BXW_STAGE_order, &job)
               ? job.items
               : NULL;
}
