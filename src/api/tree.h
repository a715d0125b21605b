// The tree handle, and the parts of a build.
#ifndef BOXWOOD_API_TREE_H
#define BOXWOOD_API_TREE_H

#include "api/call.h"

// What the trees of one build call share.
typedef struct bxw_store {
    bxw_context *context; // that built them, and frees them
    uint32_t tree_count, references;
    bxw_plan plan;
    bxw_block handles; // this, the trees and their sites
    bxw_block data;
    bxw_block nodes; // of a wide tree that was built alone
    size_t node_capacity;
    double phase_ms[BXW_PHASE_COUNT];
} bxw_store;

struct bxw_tree {
    bxw_store *store;
    bxw_site *site;
    bool timed; // the store's times are those of its latest build
};

// ---- tree.c

// Begins a call on a tree, which must be on the context's device.
bool bxw_tree_call_begin(bxw_call *call, bxw_context *context, const bxw_tree *tree,
                         bxw_error *error);
bool bxw_check_device(bxw_call *call, const bxw_context *home, const char *name);
bool bxw_check_report(bxw_call *call, const bxw_tree *tree, const bxw_report *report);
// The tree's arrays, with the mesh that its queries read.
bxw_build_job bxw_tree_job(const bxw_tree *tree);
bxw_tree_view bxw_tree_view_of(const bxw_tree *tree);
size_t bxw_tree_node_capacity(const bxw_tree *tree);
// Gives a lone tree's nodes a new block, and copies those that fit.
bool bxw_tree_move_nodes(bxw_call *call, bxw_tree *tree, size_t capacity);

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

// ---- pipeline.c. Given `phase_ms`, a build waits for each stage, and adds its time there.

size_t bxw_scratch_bytes(const bxw_context *context, const bxw_plan *plan, const bxw_site *site);
bool bxw_run_build(bxw_call *call, const bxw_plan *plan, const bxw_site *site, double *phase_ms);
// `precise` says whether any of the meshes is.
bool bxw_run_builds(bxw_call *call, bxw_many_job many, bool precise, double *phase_ms);

// Puts the rows of `points` in Morton order, in scratch.
const uint32_t *bxw_order_points(bxw_call *call, bxw_array points, uint32_t count,
                                 const bxw_vec64 *origin);

#endif
