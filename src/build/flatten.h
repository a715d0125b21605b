// Turns any binary tree back into an order and its joints, so that every subtree's faces follow
// each other, as the leaves of the binary layout need.
#ifndef BOXWOOD_BUILD_FLATTEN_H
#define BOXWOOD_BUILD_FLATTEN_H

#include "build/binary.h"

typedef struct flatten_state {
    uint32_t *items, *joints;
} flatten_state;

BXW_SHARED flatten_state flatten_divide(bxw_arena *arena, uint32_t count) {
    flatten_state state;
    state.items = ARENA_TAKE(arena, uint32_t, count);
    state.joints = ARENA_TAKE(arena, uint32_t, count);
    return state;
}

// A leaf's new place is the number of faces to its left. It parts from the leaf before it at the
// lowest ancestor that it is on the right of.
BXW_SHARED void flatten_place_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    const flatten_state *state = (const flatten_state *)shared;
    uint32_t before = 0;
    uint32_t depth = 0;
    uint32_t parting = 0;
    for (uint32_t seat = job->seats[job->count + place]; seat; seat = job->seats[seat / 2]) {
        if (++depth == BXW_BINARY_MAX_DEPTH) {
            flag_clear(job, 0);
            return;
        }
        if (seat % 2) {
            parting = before ? parting : depth;
            before += binary_seat(job, seat - 1)->count;
        }
    }
    state->items[before] = job->items[place];
    state->joints[before] = (depth - parting) << 1;
}

BXW_SHARED void flatten_adopt_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    const flatten_state *state = (const flatten_state *)shared;
    job->items[place] = state->items[place];
    job->joints[place] = state->joints[place];
}

// A tree beyond the depth limit is dropped for the one of the order that it started from.
TEAM_FUNCTION void flatten_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    bxw_arena arena = {job->stage, 0};
    const flatten_state state = flatten_divide(&arena, job->count);
    TEAM_DO(team, flag_reset_step, NULL, 1);
    TEAM_DO(team, flatten_place_step, &state, job->count);
    TEAM_EACH(team, flatten_adopt_step, &state, job->flags[0] ? job->count : 0);
}

#endif
