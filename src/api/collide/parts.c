#include "api/collide/parts.h"

#include "api/collide/operands.h"
#include "api/scan.h"
#include "api/solid.h"

static const uint32_t *find_parts(bxw_call *call, const bxw_tree *tree, const uint32_t *wanted) {
    bxw_corner_job job = {.mesh = bxw_operand_of(tree), .match = MATCH_POSITION, .wanted = wanted};
    const size_t bytes = job.mesh.count * sizeof(uint32_t);
    uint32_t *parts = bxw_scratch(call, BXW_MEMORY_DEVICE, bytes + sizeof(uint32_t));
    job.parents = bxw_scratch(call, BXW_MEMORY_DEVICE, bytes);
    job.ranks = bxw_scratch(call, BXW_MEMORY_DEVICE, (job.mesh.count + 1) * sizeof(int64_t));
    const bool ranked =
        bxw_clear(call, parts, 0, sizeof(uint32_t)) && bxw_clear(call, job.parents, 0xff, bytes) &&
        bxw_corners_match(call, &job) && BXW_RUN(call, corners_join, &job, job.mesh.count) &&
        BXW_RUN(call, corners_list, &job, job.mesh.count) &&
        bxw_scan(call, bxw_array_packed(job.ranks, BXW_INT64, 1), job.mesh.count, NULL);
    job.parts = parts;
    return ranked && BXW_RUN(call, corners_list, &job, job.mesh.count) ? parts : NULL;
}

// Waits, so that any stream may use them.
static void keep_parts(bxw_call *call, const bxw_tree *tree, bxw_block *kept) {
    const uint32_t *parts = find_parts(call, tree, NULL);
    uint32_t count = 0;
    if (!parts || !bxw_copy_now(call, &count, parts, sizeof count)) {
        return;
    }
    const size_t bytes = ((size_t)count + 1) * sizeof count;
    bxw_block block = {0};
    if (bxw_tree_allocate(call, tree, &block, BXW_MEMORY_DEVICE, bytes) &&
        bxw_copy_now(call, block.pointer, parts, bytes)) {
        *kept = block;
    } else {
        bxw_release(tree->store->context, block);
    }
}

// Finding them takes far longer than a pose does, so a rigid mesh keeps them. One that has changed
// is likely to do so again, and a graph may be replayed after a change.
const uint32_t *bxw_parts_of(bxw_call *call, const bxw_tree *tree, const uint32_t *wanted) {
    bxw_shell_handle *shell = tree->shell;
    if (shell->changed || tree->captured || call->context->backend->is_capturing(call->context)) {
        return find_parts(call, tree, wanted);
    }
    pthread_mutex_lock(&tree->store->lock);
    if (!shell->parts.pointer) {
        keep_parts(call, tree, &shell->parts);
    }
    const uint32_t *parts = shell->parts.pointer;
    pthread_mutex_unlock(&tree->store->lock);
    return parts;
}
