// The binary tree that builders make, and its refit.
#ifndef BOXWOOD_BUILD_BINARY_H
#define BOXWOOD_BUILD_BINARY_H

#include "build/mesh.h"

// A "seat" is a child's place: twice its parent node, plus 0 or 1. The root has seat 0.
typedef struct bxw_binary_job {
    uint32_t count;
    bxw_mesh mesh;
    const uint32_t *faces;
    bxw_binary_node *nodes;
    uint32_t *joints; // where the two children of each node meet (see bxw_order_job)
    // NULL if the tree is only made to be collapsed.
    bxw_record *records;
    uint32_t *seats; // the parent links: of each node, then of each record
} bxw_binary_job;

BXW_SHARED bxw_binary_child *binary_seat(const bxw_binary_job *job, uint32_t seat) {
    return &job->nodes[seat / 2].children[seat % 2];
}

// The parent of `child`, which is in `seat`, and its sibling.
BXW_SHARED bxw_binary_child binary_join(bxw_binary_child child, bxw_binary_child sibling,
                                        uint32_t seat) {
    return bxw_binary_make(bxw_box_union(bxw_binary_box(child), bxw_binary_box(sibling)), seat / 2,
                           child.count + sibling.count);
}

// The first of two siblings to come gets false and stops; the second gets the first.
BXW_SHARED bool binary_meet(const bxw_binary_job *job, uint32_t seat, bxw_binary_child *sibling) {
    if (!seat || !atomic_meet(&job->joints[seat / 2])) {
        return false;
    }
    load_fresh(sibling, binary_seat(job, seat ^ 1U), sizeof *sibling);
    return true;
}

BXW_SHARED void binary_refit_step(const bxw_binary_job *job, uint32_t record) {
    const bxw_box box = mesh_move_record(&job->mesh, &job->records[record]);
    bxw_binary_child child = bxw_binary_make(box, BXW_LEAF | record, 1);
    uint32_t seat = job->seats[job->count + record];
    for (;;) {
        *binary_seat(job, seat) = child;
        bxw_binary_child sibling;
        if (!binary_meet(job, seat, &sibling)) {
            return;
        }
        child = binary_join(child, sibling, seat);
        seat = job->seats[seat / 2];
    }
}

#endif
