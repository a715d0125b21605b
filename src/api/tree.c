// A tree's handle: its device, its arrays, its faults and its end.
#include "api/tree.h"

#include <inttypes.h>

#include "api/views.h"
#include "build/site.h"

static const char *device_name(bxw_device device) {
    return device.kind == BXW_DEVICE_CPU ? "cpu" : "cuda";
}

bool bxw_check_device(bxw_call *call, const bxw_context *home, const char *name) {
    const bxw_device there = home->options.device;
    const bxw_device here = call->context->options.device;
    return (there.kind == here.kind && there.index == here.index) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "the %s is on device %s:%d, but the context is on %s:%d", name,
                    device_name(there), there.index, device_name(here), here.index);
}

bool bxw_tree_call_begin(bxw_call *call, bxw_context *context, const bxw_tree *tree,
                         bxw_error *error) {
    return bxw_call_begin(call, context, error) && bxw_require(call, tree, "tree") &&
           bxw_check_device(call, tree->store->context, "tree");
}

bxw_build_job bxw_tree_job(const bxw_tree *tree) {
    bxw_build_job job = {.plan = tree->store->plan};
    site_divide_tree(tree->site, &job);
    if (!job.plan.borrow) {
        const bxw_type real = tree->site->precise ? BXW_FLOAT64 : BXW_FLOAT32;
        job.mesh.vertices = bxw_packed_array(job.kept_vertices, real, 3);
        job.mesh.indices = bxw_packed_array(job.kept_indices, BXW_UINT32, 3);
    }
    return job;
}

bxw_tree_view bxw_tree_view_of(const bxw_tree *tree) {
    const bxw_build_job job = bxw_tree_job(tree);
    return (bxw_tree_view){job.nodes, job.records, job.faces, &job.header->grid, job.mesh};
}

size_t bxw_tree_node_capacity(const bxw_tree *tree) {
    return tree->site->nodes ? tree->store->node_capacity
                             : site_node_limit(&tree->store->plan, tree->site->face_capacity);
}

bool bxw_tree_move_nodes(bxw_call *call, bxw_tree *tree, size_t capacity) {
    bxw_store *store = tree->store;
    const size_t node_bytes = site_node_bytes(store->plan.layout);
    const size_t kept = capacity < store->node_capacity ? capacity : store->node_capacity;
    // The tree's own context frees the block, so it must allocate it, on its own stream.
    bxw_context *caller = call->context;
    bxw_block block;
    call->context = store->context;
    const bool allocated = bxw_allocate(call, &block, BXW_MEMORY_DEVICE, capacity * node_bytes) &&
                           (caller == store->context || caller->backend->wait(call));
    call->context = caller;
    if (!allocated || !bxw_copy_now(call, block.pointer, store->nodes.pointer, kept * node_bytes)) {
        bxw_release(store->context, block);
        return false;
    }
    bxw_release(store->context, store->nodes);
    store->nodes = block;
    store->node_capacity = capacity;
    tree->site->nodes = block.pointer;
    return true;
}

bool bxw_check_report(bxw_call *call, const bxw_tree *tree, const bxw_report *report) {
    if (~report->index_high) {
        const int64_t index = (int64_t)(report->index_high << 32 | (uint32_t)report->index_low);
        return bxw_fail(call, BXW_ERROR_GEOMETRY,
                        "face %llu uses vertex %" PRId64 ", but the mesh has %" PRIu32 " vertices",
                        report->index_high >> 32, index, tree->site->mesh.vertex_count);
    }
    if (~report->too_large) {
        return bxw_fail(call, BXW_ERROR_GEOMETRY,
                        "face %llu uses vertex %" PRIu32
                        ", which is beyond the coordinate limit of %g",
                        report->too_large >> 32, (uint32_t)report->too_large, BXW_MAX_COORDINATE);
    }
    return true;
}

bxw_status bxw_tree_check(bxw_context *context, const bxw_tree *tree, bxw_error *error) {
    bxw_call call;
    bxw_report report;
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        bxw_copy_now(&call, &report, tree->site->report, sizeof report)) {
        bxw_check_report(&call, tree, &report);
    }
    return bxw_call_end(&call);
}

void bxw_tree_destroy(bxw_tree *tree) {
    if (tree && __atomic_sub_fetch(&tree->store->references, 1, __ATOMIC_ACQ_REL) == 0) {
        const bxw_block blocks[] = {tree->store->nodes, tree->store->data, tree->store->handles};
        bxw_release_with_context(tree->store->context, blocks, BXW_LENGTH(blocks));
    }
}
