// A stage is written once, as a program that a team of threads runs: the CPU's pool, a GPU's grid,
// or one block. Every thread takes the same path through it. The back end provides:
//
//   team_leads(team)                      true for one thread
//   team_wait(team)                       until all have come, and their writes can be seen
//   TEAM_EACH(team, step, state, count)   step(job, state, i) for each i below count; no wait
//   TEAM_EACH_OCTET(team, step, state, count)  the same, by octets (see octet.h)
//   TEAM_BOUNDS(bounds, team, step, state, count)  the union of the boxes that the step returns
//   team_scan(team, values, count)        turns each into the sum before it; returns the total
//   team_sort(team, keys, items, count)   stable; each is two arrays, and the first gets the result
//   team_narrow(team, &few)               true for those in `few`, who wait for each other faster
//
// TEAM_BOUNDS, team_scan and team_sort need a wait before them; the last two end with one.
#ifndef BOXWOOD_BUILD_TEAM_H
#define BOXWOOD_BUILD_TEAM_H

#include "build/atomic.h"

#ifdef __CUDACC__
#include "cuda/team.cuh"
#else
#include "cpu/team.h"
#endif

#define TEAM_DO(team, step, state, count)                                                          \
    do {                                                                                           \
        TEAM_EACH(team, step, state, count);                                                       \
        team_wait(team);                                                                           \
    } while (0)

// Flags start set, and any thread may clear one.
BXW_SHARED void flag_reset_step(const bxw_build_job *job, const void *unused, uint32_t flag) {
    (void)unused;
    job->flags[flag] = 1;
}

BXW_SHARED void flag_clear(const bxw_build_job *job, uint32_t flag) {
    if (atomic_peek(&job->flags[flag])) {
        atomic_lower(&job->flags[flag], 0);
    }
}

BXW_SHARED uint32_t divide_up(uint32_t count, uint32_t size) {
    return (count + size - 1) / size;
}

#endif
