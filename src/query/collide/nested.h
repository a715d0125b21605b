// Whether a connected part of one mesh is inside the other, in the poses where the surfaces do not
// meet. Such a part is wholly inside a closed mesh or wholly outside, so one vertex decides.
#ifndef BOXWOOD_QUERY_COLLIDE_NESTED_H
#define BOXWOOD_QUERY_COLLIDE_NESTED_H

#include "query/collide/clearance.h"
#include "query/solid/winding.h"

// Parts come in the order of the leaves, so this many in a row lie close together, and a GPU's warp
// walks an open mesh's clusters once for them all. The count of items is a multiple of it.
enum { NESTED_GROUP = 32 };

typedef struct bxw_nested_job {
    bxw_clearance_job search;
    uint32_t *wanted;            // not 0 if some pose is undecided
    uint32_t side;               // whose parts are tried
    const uint32_t *parts;       // their count, and then the record of each one's lowest face
    const bxw_tree_data *holder; // the other, on the device
    uint32_t item_count;         // that share the work, which only the device knows the size of
} bxw_nested_job;

BXW_SHARED bool nested_is_open(const pose_state *state) {
    return state->rank && !atomic_peek(&state->nested);
}

BXW_SHARED void nested_gate_step(const bxw_nested_job *job, uint32_t pose) {
    if (nested_is_open(&job->search.states[pose]) && !atomic_peek(job->wanted)) {
        atomic_add(job->wanted, 1);
    }
}

// In the frame of the holder.
BXW_SHARED bxw_vec nested_vertex(const bxw_nested_job *job, uint32_t index, uint32_t part) {
    const operand *sides = job->search.sides;
    const bxw_pose pose = clearance_pose(&job->search, index);
    const bxw_vec64 vertex = operand_primitive(&sides[job->side], job->parts[1 + part]).corners.a;
    const bxw_vec64 point =
        job->side ? bxw_apply64(bxw_invert64(pose.matrix), bxw_subtract64(vertex, pose.translation))
                  : pose_move(&pose, vertex);
    return bxw_narrow(bxw_subtract64(point, operand_origin(&sides[job->side ^ 1U])));
}

// Every pose has its first parts tried before any has its next, since one that is inside ends it.
BXW_SHARED void nested_step(const bxw_nested_job *job, uint32_t item) {
    const uint32_t poses = job->search.pose_count;
    const uint32_t parts = job->parts[0];
    const bool together = parts >= NESTED_GROUP / 2;
    const uint32_t width = together ? NESTED_GROUP : 1;
    const uint64_t groups = (uint64_t)poses * ((parts + width - 1) / width);
    for (uint64_t group = item / width; group < groups; group += job->item_count / width) {
        const uint32_t index = (uint32_t)(group % poses);
        const uint32_t part = ((uint32_t)(group / poses) * width) + (item % width);
        pose_state *state = &job->search.states[index];
        const bxw_vec point = part < parts && nested_is_open(state)
                                  ? nested_vertex(job, index, part)
                                  : bxw_vec_make(NAN, NAN, NAN);
        if (winding_holds(job->holder, point, together)) {
            atomic_add(&state->nested, 1);
        }
    }
}

#endif
