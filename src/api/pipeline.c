// Which stages a plan takes, and in what order.
#include "api/tree.h"
#include "build/site.h"
#include "system.h"

static uint32_t stage_if(bxw_stage stage, bool wanted) {
    return (uint32_t)wanted << stage;
}

// A bit for each stage of a phase.
static uint32_t stages_of(const bxw_plan *plan, bool framed, bxw_phase phase) {
    const bool ploc = plan->builder == BXW_BUILDER_PLOC;
    const bool binary = plan->layout == BXW_LAYOUT_BINARY;
    const bool compact = plan->layout == BXW_LAYOUT_COMPACT;
    const bool wide = bxw_layout_is_wide(plan->layout);
    // Without these, the order and its joints say all, and one pass makes the binary layout.
    const bool restructures = ploc || plan->improve;
    const uint32_t stages[] = {
        [BXW_PHASE_ORDER] = stage_if(BXW_STAGE_origin, framed) |
                            stage_if(BXW_STAGE_pair, plan->pairs) | stage_if(BXW_STAGE_order, true),
        [BXW_PHASE_HIERARCHY] = stage_if(BXW_STAGE_sah, plan->builder == BXW_BUILDER_SAH) |
                                stage_if(BXW_STAGE_unpair, plan->pairs) |
                                stage_if(BXW_STAGE_lbvh, !ploc && (wide || plan->improve)) |
                                stage_if(BXW_STAGE_ploc, ploc && plan->radius <= PLOC_KEPT) |
                                stage_if(BXW_STAGE_ploc_rounds, ploc && plan->radius > PLOC_KEPT) |
                                stage_if(BXW_STAGE_layered, compact) |
                                stage_if(BXW_STAGE_lbvh_layout, binary && !restructures),
        [BXW_PHASE_IMPROVE] = stage_if(BXW_STAGE_reinsert, plan->improve) |
                              stage_if(BXW_STAGE_budget, plan->improve && wide),
        [BXW_PHASE_LAYOUT] = stage_if(BXW_STAGE_flatten, binary && restructures) |
                             stage_if(BXW_STAGE_lbvh_layout, binary && restructures) |
                             stage_if(BXW_STAGE_collapse, wide) |
                             stage_if(BXW_STAGE_records, wide) |
                             stage_if(BXW_STAGE_keep, !plan->borrow && (framed || compact)),
    };
    return stages[phase];
}

// Queues stages for the job if there is one, and otherwise for the many.
static bool queue(bxw_call *call, const bxw_build_job *job, bxw_many_job many) {
    const bxw_backend *backend = call->context->backend;
    bool going = job || !many.stages || backend->build_many(call, &many);
    for (; job && many.stages && going; many.stages &= many.stages - 1) {
        going = bxw_call_goes_on(call) &&
                backend->stage(call, (bxw_stage)bxw_lowest_bit(many.stages), job);
    }
    return going;
}

static bool run(bxw_call *call, const bxw_build_job *job, bxw_many_job many, bool framed,
                uint32_t left_out, double *phase_ms) {
    const bxw_backend *backend = call->context->backend;
    bool going = !phase_ms || backend->wait(call);
    for (bxw_phase phase = 0; phase < BXW_PHASE_COUNT && going; phase++) {
        many.stages |= stages_of(&many.plan, framed, phase) & ~left_out;
        if (phase_ms && many.stages) {
            const double start = bxw_now_ms();
            going = queue(call, job, many) && backend->wait(call);
            phase_ms[phase] += bxw_now_ms() - start;
            many.stages = 0;
        }
    }
    return going && queue(call, job, many);
}

size_t bxw_scratch_bytes(const bxw_context *context, const bxw_plan *plan, const bxw_site *site) {
    bxw_build_job job = {.plan = *plan};
    return site_divide_scratch(site, context->backend->team_parts(context, site->count), &job);
}

bool bxw_run_build(bxw_call *call, const bxw_plan *plan, const bxw_site *site, const double *origin,
                   double *phase_ms) {
    bxw_build_job job = {0};
    site_build_job(plan, site, call->context->backend->team_parts(call->context, site->count),
                   &job);
    const uint32_t left_out =
        stage_if(BXW_STAGE_keep, job.tags) | stage_if(BXW_STAGE_origin, origin);
    return (!origin || bxw_copy_now(call, &job.header->origin, origin, sizeof(bxw_vec64))) &&
           run(call, &job, (bxw_many_job){.plan = *plan}, site->framed, left_out, phase_ms);
}

bool bxw_run_builds(bxw_call *call, bxw_many_job many, bool framed, double *phase_ms) {
    return run(call, NULL, many, framed, 0, phase_ms);
}

const uint32_t *bxw_order_points(bxw_call *call, bxw_array points, uint32_t count,
                                 const bxw_vec64 *origin) {
    const bxw_context *context = call->context;
    bxw_build_job job = {.count = count, .mesh.origin = origin, .points = points};
    bxw_site site = {.count = count};
    site.scratch =
        bxw_scratch(call, BXW_MEMORY_DEVICE, bxw_scratch_bytes(context, &job.plan, &site));
    site_divide_scratch(&site, context->backend->team_parts(context, count), &job);
    return site.scratch && context->backend->stage(call, BXW_STAGE_order, &job) ? job.items : NULL;
}
