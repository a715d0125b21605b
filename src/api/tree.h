// The tree handle, and the parts of a build.
#ifndef BOXWOOD_API_TREE_H
#define BOXWOOD_API_TREE_H

#include "api/call.h"

// The memory of the trees of one build call.
typedef struct bxw_store {
    int64_t references;
    bxw_block handles; // this, the trees and their jobs
    bxw_block data;
} bxw_store;

struct bxw_tree {
    bxw_context *context; // that built it, and frees it
    bxw_store *store;
    // Between builds its mesh is the one that queries read, and its scratch is gone.
    bxw_build_job *job;
    uint32_t face_capacity, vertex_capacity;
    bxw_type vertex_type;
    size_t node_capacity;
    bxw_block node_block;          // empty if the nodes are in the store
    size_t data_bytes, mesh_bytes; // of the store
    uint32_t *refit_team;
    double phase_ms[BXW_PHASE_COUNT];
};

static inline bool bxw_layout_is_wide(bxw_layout layout) {
    return layout == BXW_LAYOUT_WIDE4 || layout == BXW_LAYOUT_WIDE8;
}

// ---- tree.c

// Begins a call on a tree, which must be on the context's device.
bool bxw_tree_call_begin(bxw_call *call, bxw_context *context, const bxw_tree *tree,
                         bxw_error *error);
bool bxw_check_device(bxw_call *call, const bxw_context *home, const char *name);
bool bxw_check_report(bxw_call *call, const bxw_tree *tree, const bxw_report *report);
bxw_tree_view bxw_tree_view_of(const bxw_tree *tree);

// ---- plan.c

// The planned options, with every default filled in.
bool bxw_plan_make(bxw_call *call, const bxw_build_options *options, bxw_plan *plan);

// ---- geometry.c

bool bxw_check_count(bxw_call *call, const char *name, int64_t count, int64_t limit);
bool bxw_geometry_check(bxw_call *call, const bxw_plan *plan, const bxw_geometry *geometry);
// For the vertices of a rebuild or refit.
bool bxw_geometry_check_type(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometry);
bool bxw_geometry_is_foreign(const bxw_context *context, const bxw_geometry *geometry);
// Points the mesh at the arrays. Those that the device cannot read are put in scratch.
bool bxw_geometry_open(bxw_call *call, const bxw_geometry *geometry, bxw_mesh *mesh);
// The same, but they are packed into `staging`, which the caller will copy to `target`.
void bxw_geometry_pack(const bxw_context *context, const bxw_geometry *geometry, bxw_mesh *mesh,
                       bxw_arena *staging, char *target);
// Points the mesh of a tree's job at the tree's own copies, where it has them.
void bxw_geometry_close(const bxw_tree *tree);

// ---- memory.c

size_t bxw_node_bytes(bxw_layout layout);
// The most nodes that the tree can come to need.
size_t bxw_node_limit(const bxw_tree *tree);
// Lays out the tree's arrays, with its nodes unless they have a block of their own.
void bxw_divide_tree(bxw_tree *tree, bxw_arena *arena);
// Lays out what a build of `count` of the tree's faces needs besides.
void bxw_divide_scratch(const bxw_context *context, const bxw_tree *tree, uint32_t count,
                        bxw_build_job *job, bxw_arena *arena);
// Gives the nodes a new block of their own, and copies those that fit.
bool bxw_move_nodes(bxw_call *call, bxw_tree *tree, size_t capacity);

// ---- pipeline.c

// Queues the stages that `job` needs, for it or for the `count` jobs of `many`, in device memory.
// With `phase_ms` it waits for each, and adds its time there.
bool bxw_run_build(bxw_call *call, const bxw_build_job *job, const bxw_build_job *many,
                   uint32_t count, double *phase_ms);

// Puts the rows of `points` in Morton order, in scratch.
const uint32_t *bxw_order_points(bxw_call *call, bxw_array points, uint32_t count,
                                 const bxw_vec64 *origin);

#endif
