// Reinsertion's schedule: a thread searches for each node, and each pass fits the whole tree.
#ifndef BOXWOOD_CUDA_REINSERT_CUH
#define BOXWOOD_CUDA_REINSERT_CUH

#include "build/reinsert.h"

enum {
    REINSERT_PASSES = 12,
    // Smaller subtrees are left as they are: they are most of the nodes, and gain the least.
    REINSERT_MIN_FACES = 8,
    REINSERT_STACK = 48,
};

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
    const uint32_t parent_seat = job->seats[seat / 2];
    float gain = binary_area(job, *binary_seat(job, parent_seat));
    reinsert_search search = reinsert_search_make(job, seat, gain);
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

BXW_SHARED void reinsert_search_step(const bxw_build_job *job, const void *shared, uint32_t node) {
    const reinsert_state *state = (const reinsert_state *)shared;
    const uint32_t seat = reinsert_trying_seat(state, node);
    reinsert_move move = {BXW_NONE, 0, 0, 0};
    if (reinsert_is_large(job, node, REINSERT_MIN_FACES)) {
        move = reinsert_find(job, seat);
    }
    reinsert_propose(state, seat, move);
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
        TEAM_DO(team, reinsert_win_step, &state, count);
        TEAM_DO(team, reinsert_check_step, &state, count);
        TEAM_DO(team, reinsert_apply_step, &state, count);
        TEAM_EACH(team, reinsert_fit_step, NULL, count);
    }
}

#endif
