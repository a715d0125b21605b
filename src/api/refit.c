// Moves a tree's vertices, and measures what that has done to it.
#include <inttypes.h>

#include "api/geometry.h"
#include "api/scene.h"
#include "api/solid.h"
#include "build/mean.h"

bool bxw_refit_nodes(bxw_call *call, const bxw_build_job *job) {
    const bxw_backend *backend = call->context->backend;
    if (job->plan.layout == BXW_LAYOUT_COMPACT) {
        return backend->stage(call, BXW_STAGE_refit_compact, job);
    }
    const bool binary = job->plan.layout == BXW_LAYOUT_BINARY;
    return backend->stage(call, binary ? BXW_STAGE_first_area : BXW_STAGE_move, job) &&
           backend->stage(call, binary ? BXW_STAGE_refit_binary : BXW_STAGE_refit_wide, job);
}

static bool check_one(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometry,
                      uint32_t vertex_count) {
    if (geometry->vertices.data && geometry->vertex_count != vertex_count) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "a refit needs the %" PRIu32 " vertices of the build, not %" PRId64,
                        vertex_count, geometry->vertex_count);
    }
    return bxw_geometry_check(call, &tree->store->plan, geometry, true) &&
           bxw_geometry_check_type(call, tree, geometry);
}

static bool check(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometries,
                  int64_t count) {
    bool valid = bxw_geometries_check_count(call, tree, geometries, count, "bxw_tree_refit_joined");
    for (int64_t k = 0; k < count && valid; k++) {
        const bxw_geometry geometry = bxw_geometry_moved(tree, geometries, k);
        valid =
            check_one(call, tree, &geometry,
                      tree->parts ? tree->parts[k].vertex_count : tree->site->mesh.vertex_count) ||
            (count > 1 && bxw_blame(call, "geometry", k));
    }
    return valid;
}

// Points the job at the new vertices of a plain tree.
static bool open_plain(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometry,
                       bxw_build_job *job) {
    const bxw_array indices = job->mesh.indices;
    if (!bxw_geometry_open(call, geometry, &job->mesh)) {
        return false;
    }
    job->mesh.indices = indices;
    job->kept_indices = NULL;
    if (job->plan.borrow) {
        tree->site->mesh = job->mesh;
    }
    return !job->kept_vertices || call->context->backend->stage(call, BXW_STAGE_keep, job);
}

static bool refit(bxw_call *call, bxw_tree *tree, const bxw_geometry *geometries, int64_t count) {
    const bxw_backend *backend = call->context->backend;
    if (!bxw_check_not_scene(call, tree, "bxw_scene_update") ||
        !check(call, tree, geometries, count)) {
        return false;
    }
    if (!tree->site->gathered && !geometries->vertices.data) {
        return true;
    }
    bxw_build_job job = bxw_tree_job(tree);
    job.refits = true;
    const bxw_geometry first = count ? bxw_geometry_moved(tree, geometries, 0) : (bxw_geometry){0};
    const bool going = tree->site->gathered ? bxw_geometries_gather(call, tree, geometries, true)
                                            : open_plain(call, tree, &first, &job);
    return going && (!job.mesh.origin || backend->stage(call, BXW_STAGE_origin, &job)) &&
           bxw_refit_nodes(call, &job) && bxw_solid_refresh(call, tree) &&
           (!bxw_call_has_scratch(call) || backend->wait(call));
}

bxw_status bxw_tree_refit(bxw_context *context, bxw_tree *tree, bxw_view vertices,
                          int64_t vertex_count, bxw_error *error) {
    bxw_call call;
    const bxw_geometry geometry = {.vertices = vertices, .vertex_count = vertex_count};
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        ((!vertex_count && !tree->site->mesh.vertex_count) ||
         bxw_require(&call, vertices.data, "vertices"))) {
        refit(&call, tree, &geometry, 1);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_refit_joined(bxw_context *context, bxw_tree *tree,
                                 const bxw_geometry *geometries, int64_t count, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error)) {
        refit(&call, tree, geometries, count);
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
        *factor = 1;
        for (uint32_t k = 0; tree->scene && k < tree->scene->world_tree_count && !call.status;
             k++) {
            double own = 1;
            measure(&call, tree->scene->worlds[k], &own);
            *factor = k && *factor > own ? *factor : own;
            bxw_call_rewind(&call, 0);
        }
        if (!tree->scene) {
            measure(&call, tree, factor);
        }
    }
    return bxw_call_end(&call);
}
