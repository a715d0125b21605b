// Reinsertion's schedule. Few children move in a pass, so those are listed, and only the nodes
// above them are fitted again. A child that found no better place does not search again until its
// parent has changed.
#ifndef BOXWOOD_CPU_STAGES_REINSERT_H
#define BOXWOOD_CPU_STAGES_REINSERT_H

#include "cpu/stages/reinsert_search.h"

enum {
    REINSERT_BLOCK = 512,
    // More passes and smaller nodes than on a GPU make up for the searches that are skipped.
    REINSERT_PASSES = 16,
    REINSERT_MIN_FACES = 4,
};

typedef struct reinsert_work {
    const bxw_build_job *job;
    reinsert_state state;
    reinsert_lists lists;
    bxw_step *step; // for the listed seats
} reinsert_work;

BXW_SHARED void reinsert_rouse(const reinsert_work *work, uint32_t node) {
    work->lists.restless[2 * (size_t)node] = work->lists.restless[(2 * (size_t)node) + 1] =
        reinsert_is_large(work->job, node, REINSERT_MIN_FACES);
}

static void reinsert_begin_task(const void *argument, uint32_t first, uint32_t end) {
    const reinsert_work *work = argument;
    for (uint32_t node = first; node < end; node++) {
        for (uint32_t seat = 2 * node; seat < 2 * (node + 1); seat++) {
            reinsert_unlock_step(work->job, &work->state, seat);
            work->state.leaving[seat] = false;
        }
        reinsert_rouse(work, node);
        work->lists.pending[node] = 0;
    }
}

// A block of nodes lists its moving seats from its own first place, and ends them with a 0.
static void reinsert_search_task(const void *argument, uint32_t first, uint32_t end) {
    const reinsert_work *work = argument;
    bxw_header header;
    const bxw_build_job job = job_in_registers(work->job, &header);
    uint32_t *moving = work->lists.moving + first;
    uint32_t count = 0;
    for (uint32_t node = first; node < end; node++) {
        moving[count] = reinsert_trying_seat(&work->state, node);
        count += work->lists.restless[moving[count]];
    }
    uint32_t found = 0;
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t seat = moving[k];
        reinsert_propose(&work->state, seat, reinsert_find(&job, seat));
        const bool moves = work->state.moves[seat / 2].target != BXW_NONE;
        work->lists.restless[seat] = moves;
        moving[found] = seat;
        found += moves;
    }
    if (first + found < end) {
        moving[found] = 0;
    }
}

static void reinsert_listed_task(const void *argument, uint32_t first, uint32_t end) {
    const reinsert_work *work = argument;
    for (; first < end && work->lists.moving[first]; first++) {
        work->step(work->job, work, work->lists.moving[first]);
    }
}

static void reinsert_listed_win(const bxw_build_job *job, const void *work, uint32_t seat) {
    reinsert_win_step(job, &((const reinsert_work *)work)->state, seat / 2);
}

static void reinsert_listed_check(const bxw_build_job *job, const void *argument, uint32_t seat) {
    const reinsert_state *state = &((const reinsert_work *)argument)->state;
    for (uint32_t which = 0; which < 4; which++) {
        __atomic_store_n(&state->locks[reinsert_locked_seat(state->moves[seat / 2], seat, which)],
                         ~0ULL, __ATOMIC_RELAXED);
    }
    reinsert_check_step(job, state, seat / 2);
}

static void reinsert_listed_apply(const bxw_build_job *job, const void *argument, uint32_t seat) {
    const reinsert_state *state = &((const reinsert_work *)argument)->state;
    state->leaving[seat] = false;
    reinsert_apply_step(job, state, seat / 2);
}

// The two nodes whose children a move has changed. Node 0, which needs no fitting, if it failed.
BXW_SHARED uint32_t reinsert_changed_node(const reinsert_work *work, uint32_t seat, int which) {
    const reinsert_move move = work->state.moves[seat / 2];
    return move.target != BXW_NONE ? (which ? seat : move.old_seat) / 2 : 0;
}

// Counts at each node the climbs that will come to it.
static void reinsert_listed_mark(const bxw_build_job *job, const void *argument, uint32_t seat) {
    const reinsert_work *work = argument;
    for (int which = 0; which < 2; which++) {
        uint32_t node = reinsert_changed_node(work, seat, which);
        while (node && __atomic_fetch_add(&work->lists.pending[node], 1, __ATOMIC_RELAXED) == 0) {
            node = job->seats[node] / 2;
        }
    }
}

// The last climb to come to a node fits it.
static void reinsert_listed_fit(const bxw_build_job *job, const void *argument, uint32_t seat) {
    const reinsert_work *work = argument;
    for (int which = 0; which < 2; which++) {
        uint32_t node = reinsert_changed_node(work, seat, which);
        while (node && __atomic_sub_fetch(&work->lists.pending[node], 1, __ATOMIC_ACQ_REL) == 0) {
            const bxw_binary_child *children = job->binary[node].children;
            *binary_seat(job, job->seats[node]) = binary_join(job, children[0], children[1], node);
            reinsert_rouse(work, node);
            node = job->seats[node] / 2;
        }
    }
}

static void reinsert_stage(const bxw_team *team) {
    static bxw_step *const steps[] = {reinsert_listed_win, reinsert_listed_check,
                                      reinsert_listed_apply, reinsert_listed_mark,
                                      reinsert_listed_fit};
    const bxw_build_job *job = team->job;
    bxw_arena arena = {job->stage, 0};
    reinsert_work work = {.job = job, .state = reinsert_divide(&arena, job->count)};
    work.lists = reinsert_divide_lists(&arena, job->count);
    bxw_pool_run(team->pool, reinsert_begin_task, &work, job->count, BXW_CPU_GRAIN);
    for (; work.state.pass < REINSERT_PASSES; work.state.pass++) {
        bxw_pool_run(team->pool, reinsert_search_task, &work, job->count, REINSERT_BLOCK);
        for (size_t k = 0; k < sizeof steps / sizeof *steps; k++) {
            work.step = steps[k];
            bxw_pool_run(team->pool, reinsert_listed_task, &work, job->count, REINSERT_BLOCK);
        }
    }
}

#endif
