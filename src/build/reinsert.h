// Improves a binary tree by moving subtrees to where they add the least area. After Meister and
// Bittner, "Parallel Reinsertion for Bounding Volume Hierarchy Optimization", 2018.
//
// A move takes a child together with its parent node: the sibling steps up into the parent's seat,
// and the parent goes above the target, which becomes the new sibling.
#ifndef BOXWOOD_BUILD_REINSERT_H
#define BOXWOOD_BUILD_REINSERT_H

#include "build/binary.h"

enum {
    REINSERT_PASSES = 12,
    // Smaller subtrees are left as they are: they are most of the nodes, and gain the least.
    REINSERT_MIN_FACES = 8,
    REINSERT_MAX_STEPS = 1024, // of one search
    REINSERT_STACK = 48,
};

typedef struct reinsert_move {
    uint32_t target;   // a seat, or BXW_NONE
    uint32_t ancestor; // the lowest node above both the child and the target
    float gain;
    uint32_t old_seat; // of the parent
} reinsert_move;

typedef struct reinsert_state {
    reinsert_move *moves;      // for each seat
    unsigned long long *locks; // likewise: the least claim wins
    uint8_t *leaving;          // likewise: its child holds all four locks
    uint32_t pass;
} reinsert_state;

BXW_SHARED reinsert_state reinsert_divide(bxw_arena *arena, uint32_t count) {
    reinsert_state state;
    state.moves = ARENA_TAKE(arena, reinsert_move, 2 * (size_t)count);
    state.locks = ARENA_TAKE(arena, unsigned long long, 2 * (size_t)count);
    state.leaving = ARENA_TAKE(arena, uint8_t, 2 * (size_t)count);
    state.pass = 0;
    return state;
}

typedef struct reinsert_search {
    bxw_box box; // of the child that moves
    float area;
    uint32_t steps;
    reinsert_move best;
} reinsert_search;

// Searches the subtree in `seat`. `gain` is the area saved on the way to it.
BXW_SHARED void reinsert_descend(const bxw_build_job *job, reinsert_search *search, uint32_t seat,
                                 float gain) {
    const uint32_t ancestor = seat / 2;
    uint32_t seats[REINSERT_STACK];
    float gains[REINSERT_STACK];
    seats[0] = seat;
    gains[0] = gain;
    for (uint32_t size = 1; size && search->steps < REINSERT_MAX_STEPS;) {
        size--;
        if (!(gains[size] - search->area > search->best.gain)) {
            continue;
        }
        search->steps++;
        const bxw_binary_child target = *binary_seat(job, seats[size]);
        const float here =
            gains[size] - binary_box_area(job, bxw_box_union(search->box, bxw_binary_box(target)));
        if (here > search->best.gain) {
            search->best.target = seats[size];
            search->best.ancestor = ancestor;
            search->best.gain = here;
        }
        if (!(target.link & BXW_LEAF) && size + 2 <= REINSERT_STACK) {
            for (uint32_t side = 0; side < 2; side++) {
                seats[size] = (2 * (target.link & BXW_LINK_INDEX)) + side;
                gains[size++] = here + binary_area(job, target);
            }
        }
    }
}

BXW_SHARED reinsert_move reinsert_find(const bxw_build_job *job, uint32_t seat) {
    const bxw_binary_child child = *binary_seat(job, seat);
    const uint32_t parent_seat = job->seats[seat / 2];
    float gain = binary_area(job, *binary_seat(job, parent_seat));
    // A gain that rounding could explain is none.
    reinsert_search search = {bxw_binary_box(child),
                              binary_area(job, child),
                              0,
                              {BXW_NONE, 0, gain * 0x1p-10F, parent_seat}};
    bxw_box rest = bxw_box_empty(); // of the ancestor, without the child
    for (uint32_t way = seat; way && search.steps++ < REINSERT_MAX_STEPS;
         way = job->seats[way / 2]) {
        if (way != seat && way != parent_seat) {
            gain += binary_area(job, *binary_seat(job, way)) - binary_box_area(job, rest);
        }
        reinsert_descend(job, &search, way ^ 1U, gain);
        rest = bxw_box_union(rest, bxw_binary_box(*binary_seat(job, way ^ 1U)));
    }
    return search.best;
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
BXW_SHARED void reinsert_search_step(const bxw_build_job *job, const void *shared, uint32_t node) {
    const reinsert_state *state = (const reinsert_state *)shared;
    const uint32_t seat =
        (2 * node) + ((state->pass + (node * 0x9e3779b9U >> (31 - (state->pass / 2 % 8)))) & 1U);
    reinsert_move move = {BXW_NONE, 0, 0, 0};
    state->moves[seat ^ 1U] = move;
    if (node &&
        binary_seat(job, seat)->count + binary_seat(job, seat ^ 1U)->count >= REINSERT_MIN_FACES) {
        move = reinsert_find(job, seat);
    }
    move.target = move.target == (seat ^ 1U) ? BXW_NONE : move.target;
    state->moves[seat] = move;
    for (uint32_t which = 0; which < 4 && move.target != BXW_NONE; which++) {
        atomic_lower64(&state->locks[reinsert_locked_seat(move, seat, which)],
                       reinsert_claim(move, seat));
    }
}

BXW_SHARED void reinsert_win_step(const bxw_build_job *job, const void *shared, uint32_t seat) {
    (void)job;
    const reinsert_state *state = (const reinsert_state *)shared;
    const reinsert_move move = state->moves[seat];
    bool wins = move.target != BXW_NONE;
    for (uint32_t which = 0; which < 4 && wins; which++) {
        wins = state->locks[reinsert_locked_seat(move, seat, which)] == reinsert_claim(move, seat);
    }
    state->leaving[seat] = wins;
}

// Two subtrees that moved into each other would drop out of the tree, so none may move into one
// that is leaving.
BXW_SHARED void reinsert_check_step(const bxw_build_job *job, const void *shared, uint32_t seat) {
    const reinsert_state *state = (const reinsert_state *)shared;
    reinsert_move *move = &state->moves[seat];
    bool safe = state->leaving[seat];
    for (uint32_t way = move->target; safe; way = job->seats[way / 2]) {
        safe = !state->leaving[way];
        if (way / 2 == move->ancestor) {
            break;
        }
    }
    move->target = safe ? move->target : BXW_NONE;
}

BXW_SHARED void reinsert_apply_step(const bxw_build_job *job, const void *shared, uint32_t seat) {
    const reinsert_move move = ((const reinsert_state *)shared)->moves[seat];
    if (move.target != BXW_NONE) {
        const bxw_binary_child parent = *binary_seat(job, move.old_seat);
        binary_put(job, move.old_seat, *binary_seat(job, seat ^ 1U));
        binary_put(job, seat ^ 1U, *binary_seat(job, move.target));
        binary_put(job, move.target, parent);
    }
}

BXW_SHARED void reinsert_fit_step(const bxw_build_job *job, const void *unused, uint32_t place) {
    (void)unused;
    binary_fit(job, place, bxw_binary_box(*binary_seat(job, job->seats[job->count + place])),
               false);
}

TEAM_FUNCTION void reinsert_stage(const bxw_team *team) {
    const uint32_t count = team->job->count;
    bxw_arena arena = {team->job->stage, 0};
    for (reinsert_state state = reinsert_divide(&arena, count); state.pass < REINSERT_PASSES;
         state.pass++) {
        TEAM_DO(team, reinsert_unlock_step, &state, 2 * count);
        TEAM_DO(team, reinsert_search_step, &state, count);
        TEAM_DO(team, reinsert_win_step, &state, 2 * count);
        TEAM_DO(team, reinsert_check_step, &state, 2 * count);
        TEAM_DO(team, reinsert_apply_step, &state, 2 * count);
        TEAM_EACH(team, reinsert_fit_step, NULL, count);
    }
}

#endif
