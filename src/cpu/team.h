// The thread pool as a team (see build/team.h). The caller runs the program, and each loop in it is
// done when it returns.
#ifndef BOXWOOD_CPU_TEAM_H
#define BOXWOOD_CPU_TEAM_H

#include "build/job.h"
#include "cpu/pool.h"

#define TEAM_FUNCTION static inline

typedef void bxw_step(const bxw_build_job *job, const void *state, uint32_t index);
typedef bxw_box bxw_box_step(const bxw_build_job *job, const void *state, uint32_t index);

typedef void bxw_range(const bxw_build_job *job, const void *state, uint32_t first, uint32_t end);
typedef bxw_box bxw_box_range(const bxw_build_job *job, const void *state, uint32_t first,
                              uint32_t end);

// A step of either kind, and what the CPU runs in place of a call to it for each index.
typedef struct bxw_loop {
    bxw_step *step;
    bxw_range *range;
    bxw_box_step *box_step;
    bxw_box_range *box_range;
} bxw_loop;

typedef struct bxw_team {
    const bxw_build_job *job;
    bxw_pool *pool;
    const bxw_loop *loops; // one without a step ends them
} bxw_team;

void bxw_team_each(const bxw_team *team, bxw_step *step, const void *state, uint32_t count);
bxw_box bxw_team_bounds(const bxw_team *team, bxw_box_step *step, const void *state,
                        uint32_t count);
bxw_box bxw_team_bound_ranges(const bxw_team *team, bxw_box_range *range, const void *state,
                              uint32_t count);
uint32_t bxw_team_scan(const bxw_team *team, uint32_t *values, uint32_t count);
void bxw_team_sort(const bxw_team *team, uint32_t *const keys[2], uint32_t *const items[2],
                   uint32_t count);

// The scan and the sort cut their items into shares of this many, at most one for each thread.
uint32_t bxw_team_share(const bxw_team *team, uint32_t count);
// A scan by one thread, which starts from `sum`.
uint32_t bxw_scan_from(uint32_t sum, uint32_t *values, uint32_t count);

#define TEAM_EACH bxw_team_each
#define TEAM_EACH_OCTET bxw_team_each
#define TEAM_BOUNDS(bounds, team, step, state, count)                                              \
    ((bounds) = bxw_team_bounds(team, step, state, count))
#define team_scan bxw_team_scan
#define team_sort bxw_team_sort

TEAM_FUNCTION bool team_leads(const bxw_team *team) {
    (void)team;
    return true;
}

TEAM_FUNCTION void team_wait(const bxw_team *team) {
    (void)team;
}

TEAM_FUNCTION bool team_narrow(const bxw_team *team, bxw_team *few) {
    *few = *team;
    return true;
}

#endif
