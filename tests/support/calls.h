// Calls into the library for meshes and batches. Unless a function returns a status, the call must
// succeed, and every tree that is built, refitted or rebuilt is validated.
#ifndef TESTS_CALLS_H
#define TESTS_CALLS_H

#include "array.h"
#include "batch.h"
#include "suite.h"

#define PLAIN ((format){0})
#define IN_DOUBLE ((format){.real = BXW_FLOAT64, .real_output = BXW_FLOAT64})
// In the memory of the device under test.
#define RESIDENT ((format){.placement = on_gpu() ? ON_DEVICE : ON_HOST})

bxw_context *new_context(const bxw_context_options *options);
bxw_context *cpu_context(int thread_count);
// On the CPU, with a value of BOXWOOD_CPU.
bxw_context *context_capped_at(const char *instruction_set);

// ---- Trees

bxw_view vertices_of(const mesh *shape, format how);
bxw_geometry geometry_of(const mesh *shape, format how);
// Validates a new tree, and destroys it when the test ends.
bxw_tree *adopt(bxw_context *context, bxw_tree *tree);
void assert_sound(const bxw_tree *tree);
bxw_tree *build_on(bxw_context *context, bxw_geometry geometry, const bxw_build_options *options);
bxw_workspace *new_workspace(bxw_context *context, bxw_tree *tree);
// These use the context under test and, unless given options, the tree under test.
bxw_tree *build_with(const mesh *shape, bxw_build_options options);
bxw_tree *build_as(const mesh *shape, format how);
bxw_tree *build(const mesh *shape);
void refit(bxw_tree *tree, const mesh *shape, format how);
void rebuild(bxw_tree *tree, const mesh *shape, format how, bxw_workspace *workspace);
bxw_tree_info describe(const bxw_tree *tree);
double sah_cost_with(const mesh *shape, bxw_build_options options);
void assert_build_fails(bxw_geometry geometry, bxw_build_options options, bxw_status status,
                        const char *words);
// Fails unless the tree has the counts and bounds of a new one, and about its cost.
void assert_like_a_new_tree(const bxw_tree *tree, const mesh *shape);

// ---- Queries

typedef enum output {
    OUTPUT_VALUE,
    OUTPUT_FACE,
    OUTPUT_UV,
    OUTPUT_NORMAL,
    OUTPUT_POINT,
    OUTPUT_FRONT,
    OUTPUT_OCCLUDED,
    OUTPUT_STEPS,
    OUTPUT_GEOMETRY,
    OUTPUT_INSTANCES,
    OUTPUT_COUNT,
} output;

// A batch in the library's terms. An optional input is absent if no query needs it.
typedef struct call {
    query_kind kind;
    bxw_rays rays;
    bxw_points points;
    array outputs[OUTPUT_COUNT];
    int nesting;
} call;

call prepare_call(const batch *queries, format how);
call prepare_outputs(query_kind kind, int rows, format how);
bxw_hits hits_of(const call *prepared);
// Rays get both bxw_tree_raycast and bxw_tree_occluded. Any thread may call this.
bxw_status issue_call(bxw_context *context, const bxw_tree *tree, const call *prepared,
                      bxw_error *error);
// Does not wait.
answer *read_answers(const call *finished);

// Waits only if the library need not: when a call's arrays may all be on the device.
answer *answers_to(bxw_context *context, const bxw_tree *tree, const call *prepared);
answer *ask_as(const bxw_tree *tree, const batch *queries, format how);
answer *ask(const bxw_tree *tree, const batch *queries);
answer ask_one(const bxw_tree *tree, query_kind kind, query asked);
// Asks for the closest point to (1, 1, 3), and casts a ray down from there.
void assert_probes_find(const bxw_tree *tree, int face, double value);

// The answers that every device and tree must repeat: those of one CPU thread on one fixed tree.
bxw_build_options baseline_options(void);
answer *baseline_answers(const mesh *shape, const batch *queries, format how);
// These compare a tree with the baseline on random rays and points. `real` is its vertices' type.
void assert_matches_baseline_in(bxw_type real, bxw_context *context, const bxw_tree *tree,
                                const mesh *shape, int query_count);
void assert_matches_baseline(bxw_context *context, const bxw_tree *tree, const mesh *shape,
                             int query_count);

#endif
