// A scene after its build: updates and inspection.
#include "api/scene.h"

#include <inttypes.h>

#include "api/solid.h"
#include "api/views.h"
#include "boxwood/detail/instances.h"

bool bxw_scene_place(bxw_call *call, const bxw_tree *tree, const bxw_poses *poses, bxw_view masks) {
    const bxw_backend *backend = call->context->backend;
    bxw_build_job job = tree->scene->job;
    bxw_binding bindings[1 + BXW_POSE_BINDINGS] = {
        {"masks", masks, 1, BXW_KIND_INDEX, BXW_ROLE_OPTIONAL, &job.scene.masks}};
    const size_t count = poses ? BXW_LENGTH(bindings) : 1;
    bool going = !poses || bxw_poses_bind(call, poses, job.count, &job.scene.poses, bindings + 1);
    for (size_t k = 0; k < count && going; k++) {
        going = bxw_binding_check(call, &bindings[k], job.count) &&
                bxw_binding_open(call, &bindings[k], 0, job.count);
    }
    going = going && backend->stage(call, BXW_STAGE_pose, &job) &&
            (!job.mesh.origin || backend->stage(call, BXW_STAGE_origin, &job));
    job.count = tree->scene->entry_count;
    return going && backend->stage(call, BXW_STAGE_place, &job);
}

static bool refit_worlds(bxw_call *call, const bxw_scene *scene) {
    if (!scene->world_tree_count) {
        return true;
    }
    const bxw_backend *backend = call->context->backend;
    const bxw_store *store = scene->worlds[0]->store;
    bool going = true;
    // Two launches, because the second reads the records as constants.
    for (bxw_stage stage = BXW_STAGE_move;
         stage <= BXW_STAGE_refit_wide && store->small_count && going; stage++) {
        going = backend->build_many(call, &(bxw_many_job){store->plan, scene->small_sites,
                                                          store->small_count, 1U << stage});
    }
    for (uint32_t k = store->small_count; k < store->tree_count && going; k++) {
        const bxw_build_job job = bxw_site_job(&store->plan, &store->sites[k]);
        going = bxw_refit_nodes(call, &job);
    }
    return going;
}

static bool update(bxw_call *call, bxw_tree *tree, const bxw_poses *poses, bxw_view masks,
                   int64_t count) {
    if (!tree->scene) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "the tree is not a scene; use bxw_tree_refit");
    }
    if (count != tree->site->count) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "an update needs the %" PRIu32 " instances of the build, not %" PRId64,
                        tree->site->count, count);
    }
    if (poses && bxw_poses_are_precise(poses) && !tree->site->precise) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "the poses are float64, but the scene was built in float32 and would round "
                        "them; build it with float64 poses");
    }
    return bxw_scene_place(call, tree, poses, masks) && refit_worlds(call, tree->scene) &&
           bxw_solid_refresh(call, tree) &&
           (!bxw_call_has_scratch(call) || call->context->backend->wait(call));
}

bxw_status bxw_scene_update(bxw_context *context, bxw_tree *scene, const bxw_poses *poses,
                            bxw_view masks, int64_t count, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, scene, error)) {
        update(&call, scene, poses, masks, count);
    }
    return bxw_call_end(&call);
}

static bool add_world(bxw_call *call, const bxw_tree *world, bxw_tree_info *info) {
    bxw_tree_info own;
    call->status = bxw_tree_describe(call->context, world, &own, call->error);
    if (call->status == BXW_OK) {
        info->node_count += own.node_count;
        info->leaf_count += own.leaf_count;
        info->depth = bxw_imax(info->depth, own.depth);
    }
    return call->status == BXW_OK;
}

bool bxw_scene_describe(bxw_call *call, const bxw_tree *tree, bxw_tree_info *info) {
    const bxw_scene *scene = tree->scene;
    const bxw_store *store = tree->store;
    const size_t bytes = tree->site->count * sizeof(bxw_instance);
    bxw_instance *instances = bxw_scratch(call, BXW_MEMORY_HOST, bytes);
    bxw_header header;
    if (call->status != BXW_OK || !bxw_copy_now(call, instances, scene->data.instances, bytes) ||
        !bxw_copy_now(call, &header, scene->job.header, sizeof header)) {
        return false;
    }
    const bxw_shell_handle *shell = bxw_shell_of(tree);
    *info = (bxw_tree_info){
        .device = store->context->options.device,
        .builder = store->plan.builder,
        .layout = store->plan.layout,
        .instance_count = tree->site->count,
        .world_count = scene->data.world_count,
        .nesting = tree->nesting,
        .bytes = (int64_t)(store->data.bytes + (shell ? shell->data.bytes : 0) +
                           (scene->world_tree_count ? scene->worlds[0]->store->data.bytes : 0)),
    };
    for (uint32_t k = 0; k < tree->site->count; k++) {
        info->inactive_count += !instances[k].active;
    }
    for (int axis = 0; axis < 3; axis++) {
        info->lower[axis] =
            bxw_component64(header.origin, axis) + bxw_component(header.data.bounds.lower, axis);
        info->upper[axis] =
            bxw_component64(header.origin, axis) + bxw_component(header.data.bounds.upper, axis);
    }
    bool valid = true;
    for (uint32_t k = 0; k < scene->world_tree_count && valid; k++) {
        valid = add_world(call, scene->worlds[k], info);
    }
    return valid;
}
