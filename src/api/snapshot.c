#include "api/snapshot.h"

#include "api/views.h"
#include "build/site.h"

// The tree's room for more is neither set nor worth a copy.
static size_t used_nodes(const bxw_build_job *job, const bxw_header *header) {
    if (!bxw_layout_is_wide(job->plan.layout)) {
        return site_node_limit(&job->plan, job->count);
    }
    size_t count = 0;
    for (const uint32_t *size = header->level_sizes; *size; size++) {
        count += *size;
    }
    return count;
}

bool bxw_snapshot_take(bxw_call *call, const bxw_tree *tree, bxw_snapshot *snapshot) {
    const bxw_build_job job = bxw_tree_job(tree);
    if (!bxw_copy_now(call, &snapshot->header, job.header, sizeof *job.header)) {
        return false;
    }
    const bool compact = job.plan.layout == BXW_LAYOUT_COMPACT;
    snapshot->layout = job.plan.layout;
    snapshot->node_count = used_nodes(&job, &snapshot->header);
    snapshot->record_count = compact ? snapshot->node_count : job.count;
    snapshot->view = (bxw_tree_data){
        .nodes = bxw_fetch(call, job.nodes, snapshot->node_count * bxw_node_bytes(job.plan.layout)),
        .records = bxw_fetch(call, job.records, job.count * sizeof *job.records),
        .faces = bxw_fetch(call, job.faces, job.count * sizeof *job.faces),
        .layout = job.plan.layout,
        .grid = &snapshot->header.grid,
    };
    if (compact || job.mesh.origin || job.mesh.tags) {
        bxw_mesh *mesh = &snapshot->view.mesh;
        *mesh = job.mesh;
        mesh->origin = mesh->origin ? &snapshot->header.origin : NULL;
        mesh->tags = bxw_fetch(call, mesh->tags, job.count * sizeof *mesh->tags);
        bxw_array_fetch(call, &mesh->vertices, mesh->vertex_count, 3);
        bxw_array_fetch(call, &mesh->indices, job.count, 3);
    }
    return call->status == BXW_OK;
}

bool bxw_snapshot_has_node(const bxw_snapshot *snapshot, uint32_t node) {
    const bxw_compact_node *nodes = snapshot->view.nodes;
    return node < snapshot->node_count &&
           (snapshot->layout != BXW_LAYOUT_COMPACT ||
            (nodes[node].link & BXW_LINK_INDEX) + BXW_WIDE_SLOTS <= snapshot->node_count);
}
