// One cell of the results: a workload on a scene.
#ifndef BENCH_CELL_H
#define BENCH_CELL_H

#include "workload.h"

typedef struct cell {
    const workload *work;
    const scene *input;
    bxw_context *context;
    bxw_tree *tree;           // of the last timed run
    bxw_workspace *workspace; // for timed rebuilds
    array answers;            // from that tree
    double ms;
} cell;

// Times the workload, and leaves the answers in host memory.
cell cell_run(const workload *work, const scene *input, bxw_context *context);
// The same for a workload that times only its queries, on a tree that stays the caller's.
cell cell_run_on(const workload *work, const scene *input, bxw_context *context, bxw_tree *tree);
// Times nothing, and gives the answers to compare with. One that is never written equals no poison.
cell cell_answers(const workload *work, const scene *input, bxw_context *context, bxw_tree *tree);
void cell_destroy(cell *result);

#endif
