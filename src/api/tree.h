// The tree handle, and the parts of a build.
#ifndef BOXWOOD_API_TREE_H
#define BOXWOOD_API_TREE_H

#include <pthread.h>

#include "api/call.h"

// What the trees of one build call share.
typedef struct bxw_store {
    bxw_context *context; // that built them, and frees them
    uint32_t tree_count, references;
    bxw_plan plan;
    bxw_tree *trees;
    bxw_site *sites;                        // those of the trees that were built side by side first
    uint32_t small_count;                   // of those
    int64_t face_capacity, vertex_capacity; // of the options
    bxw_block handles;                      // this, the trees and their sites
    bxw_block data;
    bxw_block nodes; // of a wide tree that was built alone
    size_t node_capacity;
    // A tree that was loaded without its spare room is owed these capacities, and moves to `grown`.
    uint32_t face_room, vertex_room;
    bxw_block grown;
    const char *outgrown; // its data before that, which still has its view
    double phase_ms[BXW_PHASE_COUNT];
    pthread_mutex_t lock; // for making a shell
    struct bxw_shell_handle *shells;
} bxw_store;

// What a tree may hold, at any nesting.
enum {
    BXW_TRAIT_SOLIDS = 1,
    BXW_TRAIT_QUADS = 2,
    BXW_TRAIT_ONE_SIDED = 4,
    BXW_TRAIT_PROCEDURAL = 8,
    BXW_TRAIT_ROUND = 16, // what an uneven scale would bend
    BXW_TRAIT_NOT_WIDE8 = 32,
};

uint32_t bxw_tag_traits(uint32_t tag);

struct bxw_tree {
    bxw_store *store;
    bxw_site *site;
    bxw_part *parts;         // if it is gathered
    struct bxw_scene *scene; // if it is one
    struct bxw_shell_handle *shell;
    bxw_block labels;
    uint32_t label_count;
    uint8_t traits, nesting;
    bool captured; // a graph changes it, and knows of no shell
    bool timed;    // the store's times are those of its latest build
};

// ---- tree.c

// Begins a call on a tree, which must be on the context's device.
bool bxw_tree_call_begin(bxw_call *call, bxw_context *context, const bxw_tree *tree,
                         bxw_error *error);
bool bxw_check_device(bxw_call *call, const bxw_context *home, const char *name);
bool bxw_check_report(bxw_call *call, const bxw_tree *tree, const bxw_report *report);
// `uneven` is from bxw_first_uneven.
bool bxw_check_even(bxw_call *call, uint32_t uneven);
// `instead` says what a scene takes.
bool bxw_check_not_scene(bxw_call *call, const bxw_tree *tree, const char *instead);
// Keeps it alive until one more bxw_tree_destroy.
bxw_tree *bxw_tree_retain(const bxw_tree *tree);
// A site's arrays, with the mesh that it was last built from.
bxw_build_job bxw_site_job(const bxw_plan *plan, const bxw_site *site);
// The tree's arrays, with the mesh that its queries read.
bxw_build_job bxw_tree_job(const bxw_tree *tree);
bxw_tree_data bxw_tree_data_of(const bxw_tree *tree);
// That of a geometry, also in a plain tree.
bxw_part bxw_tree_part(const bxw_tree *tree, uint32_t index);
size_t bxw_tree_node_capacity(const bxw_tree *tree);
// That of the first face in the order of the leaves.
uint32_t bxw_tree_first_record(const bxw_tree *tree);
// Memory that the tree's own context will free, for the call's stream to use.
bool bxw_tree_allocate(bxw_call *call, const bxw_tree *tree, bxw_block *block, bxw_memory memory,
                       size_t bytes);
// Gives a lone tree's nodes a new block, and copies those that fit.
bool bxw_tree_move_nodes(bxw_call *call, bxw_tree *tree, size_t capacity);

// ---- room.c

// The tree's site, with the capacities that rebuilds may use.
bxw_site bxw_tree_roomy_site(const bxw_tree *tree);
// If it fails, the tree answers as before.
bool bxw_tree_make_room(bxw_call *call, bxw_tree *tree);

// ---- labels.c

bool bxw_keep_labels(bxw_call *call, bxw_tree *tree, const uint32_t *labels, uint32_t count);

// ---- plan.c

// The planned options, with every default filled in.
bool bxw_plan_make(bxw_call *call, const bxw_build_options *options, bxw_plan *plan);

// ---- build.c

typedef struct bxw_request {
    const bxw_geometry *geometries;
    uint32_t tree_count, geometries_each;
    bxw_build_options options;
    bxw_plan plan;
    const struct bxw_hierarchy *hierarchy; // of one saved tree, to take in place of building one
    // A saved tree has an origin if it had one. Any other gets one if it turns out to be far.
    bool saved, far;
    const struct bxw_origin *origin; // of the whole that one tree is part of
    // The faces and vertices of spare room that one tree may take now, less those that it does.
    int64_t *allowance;
} bxw_request;

// Returns the tree that a failure is about, or -1.
int64_t bxw_build_trees(bxw_call *call, const bxw_request *request, bxw_tree **trees);

// ---- refit.c

bool bxw_refit_nodes(bxw_call *call, const bxw_build_job *job);

// ---- pipeline.c. Given `phase_ms`, a build waits for each stage, and adds its time there.

size_t bxw_scratch_bytes(const bxw_context *context, const bxw_plan *plan, const bxw_site *site);
// An `origin`, on the host, takes the place of the mesh's own.
bool bxw_run_build(bxw_call *call, const bxw_plan *plan, const bxw_site *site, const double *origin,
                   double *phase_ms);
// `framed` says whether any of the meshes is.
bool bxw_run_builds(bxw_call *call, bxw_many_job many, bool framed, double *phase_ms);

// Puts the rows of `points` in Morton order, in scratch.
const uint32_t *bxw_order_points(bxw_call *call, bxw_array points, uint32_t count,
                                 const bxw_vec64 *origin);

#endif
