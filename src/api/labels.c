// The caller's numbers that a tree keeps.
#include "api/tree.h"
#include "boxwood/saved.h"

bool bxw_keep_labels(bxw_call *call, bxw_tree *tree, const uint32_t *labels, uint32_t count) {
    bxw_block block;
    if (!bxw_tree_allocate(call, tree, &block, BXW_MEMORY_HOST, count * sizeof *labels)) {
        bxw_release(tree->store->context, block);
        return false;
    }
    if (count) {
        memcpy(block.pointer, labels, count * sizeof *labels);
    }
    bxw_release(tree->store->context, tree->labels);
    tree->labels = block;
    tree->label_count = count;
    return true;
}

bxw_status bxw_tree_set_labels(bxw_context *context, bxw_tree *tree, const uint32_t *labels,
                               int64_t count, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        bxw_check_count(&call, "count", count, BXW_MAX_FACES) &&
        (!count || bxw_require(&call, labels, "labels"))) {
        bxw_keep_labels(&call, tree, labels, (uint32_t)count);
    }
    return bxw_call_end(&call);
}

const uint32_t *bxw_tree_labels(const bxw_tree *tree, int64_t *count) {
    if (count) {
        *count = tree ? tree->label_count : 0;
    }
    return tree ? tree->labels.pointer : NULL;
}
