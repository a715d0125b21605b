// Builds a tree again in its own memory.
#include <inttypes.h>

#include "api/tree.h"
#include "build/site.h"

struct bxw_workspace {
    bxw_context *context;
    bxw_block handle, scratch;
};

static bool make_room(bxw_call *call, bxw_tree *tree) {
    const size_t limit = site_node_limit(&tree->store->plan, tree->site->face_capacity);
    return bxw_tree_node_capacity(tree) >= limit || bxw_tree_move_nodes(call, tree, limit);
}

static bxw_workspace *make_workspace(bxw_call *call, bxw_tree *tree) {
    bxw_workspace draft = {.context = call->context};
    bxw_site fullest = *tree->site;
    fullest.count = fullest.face_capacity;
    if (!bxw_allocate(call, &draft.handle, BXW_MEMORY_HOST, sizeof draft) ||
        !bxw_allocate(call, &draft.scratch, BXW_MEMORY_DEVICE,
                      bxw_scratch_bytes(call->context, &tree->store->plan, &fullest)) ||
        !make_room(call, tree)) {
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
                       bxw_require(&call, (const void *)workspace, "workspace");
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

static bool check_room(bxw_call *call, const char *name, int64_t count, uint32_t capacity) {
    return count <= capacity ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "%s_count is %" PRId64 ", but the tree's %s_capacity is %" PRIu32, name, count,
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

static bool rebuild(bxw_call *call, bxw_tree *tree, const bxw_geometry *geometry,
                    const bxw_workspace *workspace) {
    const bxw_plan *plan = &tree->store->plan;
    bxw_site site = *tree->site;
    if (!bxw_geometry_check(call, plan, geometry) ||
        !bxw_geometry_check_type(call, tree, geometry) ||
        !check_room(call, "face", geometry->face_count, site.face_capacity) ||
        !check_room(call, "vertex", geometry->vertex_count, site.vertex_capacity)) {
        return false;
    }
    site.count = (uint32_t)geometry->face_count;
    site.scratch = find_scratch(call, workspace, bxw_scratch_bytes(call->context, plan, &site));
    if (!site.scratch || !bxw_geometry_open(call, geometry, &site.mesh) || !make_room(call, tree)) {
        return false;
    }
    site.nodes = tree->site->nodes;
    *tree->site = site;
    tree->timed = false;
    return bxw_run_build(call, plan, &site, NULL) &&
           (!bxw_geometry_is_foreign(call->context, geometry) ||
            call->context->backend->wait(call));
}

bxw_status bxw_tree_rebuild(bxw_context *context, bxw_tree *tree, const bxw_geometry *geometry,
                            bxw_workspace *workspace, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        bxw_require(&call, geometry, "geometry")) {
        rebuild(&call, tree, geometry, workspace);
    }
    return bxw_call_end(&call);
}
