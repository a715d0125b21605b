// Builds a tree again in its own memory.
#include <inttypes.h>

#include "api/geometry.h"
#include "api/solid.h"

struct bxw_workspace {
    bxw_context *context;
    bxw_block handle, scratch;
};

static bxw_workspace *make_workspace(bxw_call *call, bxw_tree *tree) {
    bxw_workspace draft = {.context = call->context};
    bxw_site fullest = bxw_tree_roomy_site(tree);
    fullest.count = fullest.face_capacity;
    if (!bxw_allocate(call, &draft.handle, BXW_MEMORY_HOST, sizeof draft) ||
        !bxw_allocate(call, &draft.scratch, BXW_MEMORY_DEVICE,
                      bxw_scratch_bytes(call->context, &tree->store->plan, &fullest)) ||
        !bxw_tree_make_room(call, tree)) {
        bxw_release(call->context, draft.scratch);
        bxw_release(call->context, draft.handle);
        return NULL;
    }
    bxw_context_retain(call->context);
    bxw_workspace *workspace = draft.handle.pointer;
    *workspace = draft;
    return workspace;
}

bxw_status bxw_workspace_create(bxw_context *context, bxw_tree *tree, bxw_workspace **workspace,
                                bxw_error *error) {
    bxw_call call;
    const bool ready = bxw_tree_call_begin(&call, context, tree, error) &&
                       bxw_require(&call, (const void *)workspace, "workspace") &&
                       bxw_check_not_scene(&call, tree, "bxw_scene_update");
    if (workspace) {
        *workspace = ready ? make_workspace(&call, tree) : NULL;
    }
    return bxw_call_end(&call);
}

void bxw_workspace_destroy(bxw_workspace *workspace) {
    if (workspace) {
        const bxw_block blocks[] = {workspace->scratch, workspace->handle};
        bxw_release_with_context(workspace->context, blocks, BXW_LENGTH(blocks));
    }
}

static bool check_room(bxw_call *call, const char *name, int64_t count, int64_t capacity) {
    return count <= capacity ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "%s_count is %" PRId64 ", but the tree's %s_capacity is %" PRId64, name, count,
                    name, capacity);
}

static char *find_scratch(bxw_call *call, const bxw_workspace *workspace, size_t bytes) {
    if (!workspace) {
        return bxw_scratch(call, BXW_MEMORY_DEVICE, bytes);
    }
    const bool serves = bxw_check_device(call, workspace->context, "workspace") &&
                        (bytes <= workspace->scratch.bytes ||
                         bxw_fail(call, BXW_ERROR_ARGUMENT,
                                  "the workspace has %zu bytes, but this rebuild needs %zu",
                                  workspace->scratch.bytes, bytes));
    return serves ? workspace->scratch.pointer : NULL;
}

static bool check_like_build(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometry,
                             uint32_t index) {
    const uint32_t tag = bxw_tree_part(tree, index).tag;
    return bxw_geometry_check_type(call, tree, geometry) &&
           (tag == bxw_tag_make(index, geometry->flags, geometry->shape) ||
            bxw_fail(call, BXW_ERROR_ARGUMENT, "shape and flags must be those of the build"));
}

static bool check(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometries,
                  int64_t count) {
    bool valid =
        bxw_check_not_scene(call, tree, "bxw_scene_update") &&
        bxw_geometries_check_count(call, tree, geometries, count, "bxw_tree_rebuild_joined") &&
        bxw_geometries_check(call, &tree->store->plan, geometries, count);
    for (uint32_t k = 0; k < count && valid; k++) {
        valid = check_like_build(call, tree, &geometries[k], k) ||
                (count > 1 && bxw_blame(call, "geometry", k));
    }
    if (!valid) {
        return false;
    }
    // Without capacities in the options, the room is what the build's own quads and radii took.
    const bxw_totals totals = bxw_geometry_totals(geometries, count, NULL);
    const bxw_store *store = tree->store;
    const bxw_site roomy = bxw_tree_roomy_site(tree);
    return (!store->face_capacity ||
            check_room(call, "face", totals.faces, store->face_capacity)) &&
           (!store->vertex_capacity ||
            check_room(call, "vertex", totals.vertices, store->vertex_capacity)) &&
           check_room(call, "face", totals.primitives, roomy.face_capacity) &&
           check_room(call, "vertex", totals.rows, roomy.vertex_capacity);
}

static bool rebuild(bxw_call *call, bxw_tree *tree, const bxw_geometry *geometries, int64_t count,
                    const bxw_workspace *workspace) {
    const bxw_plan *plan = &tree->store->plan;
    bxw_site site = bxw_tree_roomy_site(tree);
    site.count = (uint32_t)bxw_geometry_totals(geometries, count, NULL).primitives;
    site.scratch = find_scratch(call, workspace, bxw_scratch_bytes(call->context, plan, &site));
    bool foreign = false;
    for (int64_t k = 0; k < count; k++) {
        foreign |= bxw_geometry_is_foreign(call->context, &geometries[k]);
    }
    if (!site.scratch || (!site.gathered && !bxw_geometry_open(call, geometries, &site.mesh)) ||
        !bxw_tree_make_room(call, tree) ||
        (site.gathered && !bxw_geometries_gather(call, tree, geometries, false))) {
        return false;
    }
    site.data = tree->site->data;
    site.nodes = tree->site->nodes;
    site.mesh = site.gathered ? tree->site->mesh : site.mesh;
    *tree->site = site;
    tree->timed = false;
    const bxw_backend *backend = call->context->backend;
    void *view = (void *)bxw_tree_view_of(tree).data;
    return bxw_run_build(call, plan, &site, NULL, NULL) &&
           (view == site.data || backend->copy(call, view, site.data, sizeof(bxw_tree_data))) &&
           bxw_solid_refresh(call, tree) && (!foreign || backend->wait(call));
}

bxw_status bxw_tree_rebuild_joined(bxw_context *context, bxw_tree *tree,
                                   const bxw_geometry *geometries, int64_t count,
                                   bxw_workspace *workspace, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) && check(&call, tree, geometries, count)) {
        rebuild(&call, tree, geometries, count, workspace);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_rebuild(bxw_context *context, bxw_tree *tree, const bxw_geometry *geometry,
                            bxw_workspace *workspace, bxw_error *error) {
    return bxw_tree_rebuild_joined(context, tree, geometry, 1, workspace, error);
}
