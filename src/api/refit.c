// Moves a tree's vertices, and measures what that has done to it.
#include <inttypes.h>

#include "api/tree.h"
#include "build/mean.h"

static bool refit_nodes(bxw_call *call, const bxw_build_job *job) {
    const bxw_backend *backend = call->context->backend;
    if (job->plan.layout == BXW_LAYOUT_COMPACT) {
        return backend->stage(call, BXW_STAGE_refit_compact, job);
    }
    const bool binary = job->plan.layout == BXW_LAYOUT_BINARY;
    return backend->stage(call, binary ? BXW_STAGE_first_area : BXW_STAGE_move, job) &&
           backend->stage(call, binary ? BXW_STAGE_refit_binary : BXW_STAGE_refit_wide, job);
}

static bool refit(bxw_call *call, bxw_tree *tree, const bxw_geometry *geometry) {
    const bxw_backend *backend = call->context->backend;
    bxw_build_job job = bxw_tree_job(tree);
    const bxw_array indices = job.mesh.indices;
    if (geometry->vertex_count != job.mesh.vertex_count) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "a refit needs the %" PRIu32 " vertices of the build, not %" PRId64,
                        job.mesh.vertex_count, geometry->vertex_count);
    }
    if (!bxw_geometry_check(call, &job.plan, geometry) ||
        !bxw_geometry_check_type(call, tree, geometry) ||
        !bxw_geometry_open(call, geometry, &job.mesh)) {
        return false;
    }
    job.mesh.indices = indices;
    job.refits = true;
    job.kept_indices = NULL;
    if (job.plan.borrow) {
        tree->site->mesh = job.mesh;
    }
    return (!job.mesh.origin || backend->stage(call, BXW_STAGE_origin, &job)) &&
           refit_nodes(call, &job) &&
           (!job.kept_vertices || backend->stage(call, BXW_STAGE_keep, &job)) &&
           (!bxw_geometry_is_foreign(call->context, geometry) || backend->wait(call));
}

bxw_status bxw_tree_refit(bxw_context *context, bxw_tree *tree, bxw_view vertices,
                          int64_t vertex_count, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error)) {
        refit(&call, tree, &(bxw_geometry){.vertices = vertices, .vertex_count = vertex_count});
    }
    return bxw_call_end(&call);
}

static void measure(bxw_call *call, const bxw_tree *tree, double *factor) {
    bxw_build_job job = bxw_tree_job(tree);
    bxw_header header;
    bxw_sizes present;
    job.stage = bxw_scratch(call, BXW_MEMORY_DEVICE, sizeof present);
    if (job.stage && call->context->backend->stage(call, BXW_STAGE_area, &job) &&
        bxw_copy_now(call, &present, job.stage, sizeof present) &&
        bxw_copy_now(call, &header, job.header, sizeof header)) {
        const bxw_sizes built = header.built_sizes;
        *factor = exp2(2 * (mean_growth(built.nodes, present.nodes) -
                            mean_growth(built.faces, present.faces)));
    }
}

bxw_status bxw_tree_degradation(bxw_context *context, const bxw_tree *tree, double *factor,
                                bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, factor, "factor")) {
        measure(&call, tree, factor);
    }
    return bxw_call_end(&call);
}
