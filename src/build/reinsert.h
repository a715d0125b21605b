// Improves a binary tree by moving subtrees to where they add the least area. After Meister and
// Bittner, "Parallel Reinsertion for Bounding Volume Hierarchy Optimization", 2018.
//
// A move takes a child together with its parent node: the sibling steps up into the parent's seat,
// and the parent goes above the target, which becomes the new sibling.
#ifndef BOXWOOD_BUILD_REINSERT_H
#define BOXWOOD_BUILD_REINSERT_H

#include "build/binary.h"

enum { REINSERT_MAX_STEPS = 1024 }; // of one search

typedef struct reinsert_move {
    uint32_t target;   // a seat, or BXW_NONE
    uint32_t ancestor; // the lowest node above both the child and the target
    float gain;
    uint32_t old_seat; // of the parent
} reinsert_move;

typedef struct reinsert_state {
    reinsert_move *moves;      // for each node, of the child that is trying
    unsigned long long *locks; // for each seat: the least claim wins
    uint8_t *leaving;          // likewise: its child holds all four locks
    uint32_t pass;
} reinsert_state;

BXW_SHARED reinsert_state reinsert_divide(bxw_arena *arena, uint32_t count) {
    reinsert_state state;
    state.moves = ARENA_TAKE(arena, reinsert_move, count);
    state.locks = ARENA_TAKE(arena, unsigned long long, 2 * (size_t)count);
    state.leaving = ARENA_TAKE(arena, uint8_t, 2 * (size_t)count);
    state.pass = 0;
    return state;
}

// What the CPU's schedule adds.
typedef struct reinsert_lists {
    uint32_t *moving;
    uint8_t *restless; // for each seat: whether its child should search
    uint8_t *pending;  // for each node: climbs that have yet to come
} reinsert_lists;

BXW_SHARED reinsert_lists reinsert_divide_lists(bxw_arena *arena, uint32_t count) {
    reinsert_lists lists;
    lists.moving = ARENA_TAKE(arena, uint32_t, count);
    lists.restless = ARENA_TAKE(arena, uint8_t, 2 * (size_t)count);
    lists.pending = ARENA_TAKE(arena, uint8_t, count);
    return lists;
}

typedef struct reinsert_search {
    bxw_box box; // of the child that moves
    float area;
    uint32_t steps;
    reinsert_move best;
} reinsert_search;

// A gain that rounding could explain is none.
BXW_SHARED reinsert_search reinsert_search_make(const bxw_build_job *job, uint32_t seat,
                                                float parent_area) {
    const bxw_binary_child child = *binary_seat(job, seat);
    const reinsert_search search = {bxw_binary_box(child),
                                    binary_area(job, child),
                                    0,
                                    {BXW_NONE, 0, parent_area * 0x1p-10F, job->seats[seat / 2]}};
    return search;
}

BXW_SHARED unsigned long long reinsert_claim(reinsert_move move, uint32_t seat) {
    return (unsigned long long)~bxw_float_bits(move.gain) << 32 | seat;
}

// The four seats that a move changes or relies on.
BXW_SHARED uint32_t reinsert_locked_seat(reinsert_move move, uint32_t seat, uint32_t which) {
    const uint32_t far_seat = which == 2 ? move.old_seat : move.target;
    return which < 2 ? seat ^ which : far_seat;
}

BXW_SHARED void reinsert_unlock_step(const bxw_build_job *job, const void *shared, uint32_t seat) {
    (void)job;
    ((const reinsert_state *)shared)->locks[seat] = ~0ULL;
}

// A changing half of the children try in each pass, which also ends ties between two moves.
BXW_SHARED uint32_t reinsert_trying_seat(const reinsert_state *state, uint32_t node) {
    return (2 * node) + ((state->pass + (node * 0x9e3779b9U >> (31 - (state->pass / 2 % 8)))) & 1U);
}

BXW_SHARED bool reinsert_is_large(const bxw_build_job *job, uint32_t node, uint32_t least) {
    const bxw_binary_child *children = job->binary[node].children;
    return node && children[0].count + children[1].count >= least;
}

BXW_SHARED void reinsert_propose(const reinsert_state *state, uint32_t seat, reinsert_move move) {
    move.target = move.target == (seat ^ 1U) ? BXW_NONE : move.target;
    state->moves[seat / 2] = move;
    for (uint32_t which = 0; which < 4 && move.target != BXW_NONE; which++) {
        atomic_lower64(&state->locks[reinsert_locked_seat(move, seat, which)],
                       reinsert_claim(move, seat));
    }
}

BXW_SHARED void reinsert_win_step(const bxw_build_job *job, const void *shared, uint32_t node) {
    (void)job;
    const reinsert_state *state = (const reinsert_state *)shared;
    const uint32_t seat = reinsert_trying_seat(state, node);
    const reinsert_move move = state->moves[node];
    bool wins = move.target != BXW_NONE;
    for (uint32_t which = 0; which < 4 && wins; which++) {
        wins = state->locks[reinsert_locked_seat(move, seat, which)] == reinsert_claim(move, seat);
    }
    state->leaving[seat] = wins;
    state->leaving[seat ^ 1U] = false;
}

// Two subtrees that moved into each other would drop out of the tree, so none may move into one
// that is leaving.
BXW_SHARED void reinsert_check_step(const bxw_build_job *job, const void *shared, uint32_t node) {
    const reinsert_state *state = (const reinsert_state *)shared;
    reinsert_move *move = &state->moves[node];
    bool safe = state->leaving[reinsert_trying_seat(state, node)];
    for (uint32_t way = move->target; safe; way = job->seats[way / 2]) {
        safe = !state->leaving[way];
        if (way / 2 == move->ancestor) {
            break;
        }
    }
    move->target = safe ? move->target : BXW_NONE;
}

BXW_SHARED void reinsert_apply_step(const bxw_build_job *job, const void *shared, uint32_t node) {
    const reinsert_state *state = (const reinsert_state *)shared;
    const uint32_t seat = reinsert_trying_seat(state, node);
    const reinsert_move move = state->moves[node];
    if (move.target != BXW_NONE) {
        const bxw_binary_child parent = *binary_seat(job, move.old_seat);
        binary_put(job, move.old_seat, *binary_seat(job, seat ^ 1U));
        binary_put(job, seat ^ 1U, *binary_seat(job, move.target));
        binary_put(job, move.target, parent);
    }
}

#endif
