#include "api/snapshot.h"

#include "api/views.h"
#include "build/site.h"

// A failure is left in the call.
static const void *fetch(bxw_call *call, const void *source, size_t bytes) {
    if (!source || call->context->options.device.kind == BXW_DEVICE_CPU) {
        return source;
    }
    void *copy = bxw_scratch(call, BXW_MEMORY_HOST, bytes);
    return copy && bxw_copy_now(call, copy, source, bytes) ? copy : NULL;
}

// Fetches the span that holds the rows, whatever their strides.
static void fetch_rows(bxw_call *call, bxw_array *array, int64_t rows) {
    if (!array->data || !rows) {
        return;
    }
    const int64_t down = (rows - 1) * array->row_stride;
    const int64_t across = 2 * array->column_stride;
    const int64_t before = (down < 0 ? -down : 0) + (across < 0 ? -across : 0);
    const int64_t after = (down > 0 ? down : 0) + (across > 0 ? across : 0);
    const char *span =
        fetch(call, array->data - before, (size_t)(before + after + bxw_type_bytes(array->type)));
    array->data = span ? (char *)span + before : NULL;
}

bool bxw_snapshot_take(bxw_call *call, const bxw_tree *tree, bxw_snapshot *snapshot) {
    const bxw_build_job job = bxw_tree_job(tree);
    const bool compact = job.plan.layout == BXW_LAYOUT_COMPACT;
    snapshot->layout = job.plan.layout;
    snapshot->precise = tree->site->precise;
    snapshot->node_count = bxw_tree_node_capacity(tree);
    snapshot->record_count = compact ? snapshot->node_count : job.count;
    snapshot->view = (bxw_tree_view){
        .nodes = fetch(call, job.nodes, snapshot->node_count * site_node_bytes(job.plan.layout)),
        .records = fetch(call, job.records, job.count * sizeof *job.records),
        .faces = fetch(call, job.faces, job.count * sizeof *job.faces),
        .grid = &snapshot->header.grid,
    };
    if (compact) {
        bxw_mesh *mesh = &snapshot->view.mesh;
        *mesh = job.mesh;
        mesh->origin = mesh->origin ? &snapshot->header.origin : NULL;
        fetch_rows(call, &mesh->vertices, mesh->vertex_count);
        fetch_rows(call, &mesh->indices, job.count);
    }
    return call->status == BXW_OK &&
           bxw_copy_now(call, &snapshot->header, job.header, sizeof *job.header);
}

bool bxw_snapshot_has_node(const bxw_snapshot *snapshot, uint32_t node) {
    const bxw_compact_node *nodes = snapshot->view.nodes;
    return node < snapshot->node_count &&
           (snapshot->layout != BXW_LAYOUT_COMPACT ||
            (nodes[node].link & BXW_LINK_INDEX) + BXW_WIDE_SLOTS <= snapshot->node_count);
}
