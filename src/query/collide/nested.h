// Whether a connected part of one mesh is inside the other, in the poses where the surfaces do not
// meet. Such a part is wholly inside a closed mesh or wholly outside, so one vertex decides.
#ifndef BOXWOOD_QUERY_COLLIDE_NESTED_H
#define BOXWOOD_QUERY_COLLIDE_NESTED_H

#include "query/collide/clearance.h"
#include "query/solid/winding.h"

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

BXW_SHARED void nested_step(const bxw_nested_job *job, uint32_t item) {
    const bxw_clearance_job *search = &job->search;
    const uint64_t total = (uint64_t)search->pose_count * job->parts[0];
    for (uint64_t turn = item; turn < total; turn += job->item_count) {
        const uint32_t index = (uint32_t)(turn % search->pose_count);
        pose_state *state = &search->states[index];
        if (!nested_is_open(state)) {
            continue;
        }
        const bxw_pose pose = clearance_pose(search, index);
        const bxw_vec64 vertex = operand_primitive(&search->sides[job->side],
                                                   job->parts[1 + (turn / search->pose_count)])
                                     .corners.a;
        const bxw_vec64 point = job->side ? bxw_apply64(bxw_invert64(pose.matrix),
                                                        bxw_subtract64(vertex, pose.translation))
                                          : pose_move(&pose, vertex);
        const bxw_vec64 origin = operand_origin(&search->sides[job->side ^ 1U]);
        if (winding_holds(job->holder, bxw_narrow(bxw_subtract64(point, origin)))) {
            atomic_add(&state->nested, 1);
        }
    }
}

#endif
