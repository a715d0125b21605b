// A tree's handle: its device, its faults and its end.
#include "api/tree.h"

#include <inttypes.h>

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
           bxw_check_device(call, tree->context, "tree");
}

bxw_tree_view bxw_tree_view_of(const bxw_tree *tree) {
    const bxw_build_job *job = tree->job;
    return (bxw_tree_view){job->nodes, job->records, job->faces, &job->header->grid, job->mesh};
}

bool bxw_check_report(bxw_call *call, const bxw_tree *tree, const bxw_report *report) {
    if (~report->index_high) {
        const int64_t index = (int64_t)(report->index_high << 32 | (uint32_t)report->index_low);
        return bxw_fail(call, BXW_ERROR_GEOMETRY,
                        "face %llu uses vertex %" PRId64 ", but the mesh has %" PRIu32 " vertices",
                        report->index_high >> 32, index, tree->job->mesh.vertex_count);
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
        bxw_copy_now(&call, &report, tree->job->report, sizeof report)) {
        bxw_check_report(&call, tree, &report);
    }
    return bxw_call_end(&call);
}

// Only a tree that was built alone has nodes of its own.
void bxw_tree_destroy(bxw_tree *tree) {
    if (tree && __atomic_sub_fetch(&tree->store->references, 1, __ATOMIC_ACQ_REL) == 0) {
        const bxw_block blocks[] = {tree->node_block, tree->store->data, tree->store->handles};
        bxw_release_with_context(tree->context, blocks, BXW_LENGTH(blocks));
    }
}
