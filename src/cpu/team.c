#include "build/team.h"

#include "cpu/cpu.h"

typedef struct loop_run {
    const bxw_build_job *job;
    const void *state;
    bxw_loop loop;
    bxw_atomic_box *bounds;
} loop_run;

// Steps differ in weight a thousandfold, so a short loop may be a heavy one, and is shared out too.
// A small mesh is left to one thread, which is done before another would wake.
static uint32_t grain(const bxw_team *team, uint32_t count) {
    const uint32_t share = (count / (8 * (uint32_t)team->pool->thread_count)) + 8;
    return team->job->count < BXW_CPU_GRAIN ? BXW_CPU_GRAIN : bxw_umin(share, BXW_CPU_GRAIN);
}

static bxw_loop loop_of(const bxw_team *team, bxw_loop plain) {
    const bxw_loop *loop = team->loops;
    while ((loop->step || loop->box_step) &&
           (loop->step != plain.step || loop->box_step != plain.box_step)) {
        loop++;
    }
    return loop->step || loop->box_step ? *loop : plain;
}

static void each_task(const void *argument, uint32_t first, uint32_t end) {
    const loop_run run = *(const loop_run *)argument;
    if (run.loop.range) {
        run.loop.range(run.job, run.state, first, end);
        return;
    }
    for (uint32_t index = first; index < end; index++) {
        run.loop.step(run.job, run.state, index);
    }
}

void bxw_team_each(const bxw_team *team, bxw_step *step, const void *state, uint32_t count) {
    const loop_run run = {team->job, state, loop_of(team, (bxw_loop){.step = step}), NULL};
    bxw_pool_run(team->pool, each_task, &run, count, grain(team, count));
}

static void bounds_task(const void *argument, uint32_t first, uint32_t end) {
    const loop_run run = *(const loop_run *)argument;
    bxw_box bounds = bxw_box_empty();
    if (run.loop.box_range) {
        bounds = run.loop.box_range(run.job, run.state, first, end);
    } else {
        for (uint32_t index = first; index < end; index++) {
            bounds = bxw_box_union(bounds, run.loop.box_step(run.job, run.state, index));
        }
    }
    shared_box_merge(run.bounds, bounds, NULL, 0);
}

static bxw_box run_bounds(const bxw_team *team, bxw_loop loop, const void *state, uint32_t count) {
    bxw_atomic_box bounds = bxw_atomic_box_make(bxw_box_empty());
    const loop_run run = {team->job, state, loop, &bounds};
    bxw_pool_run(team->pool, bounds_task, &run, count, grain(team, count));
    return bxw_atomic_box_read(bounds);
}

bxw_box bxw_team_bounds(const bxw_team *team, bxw_box_step *step, const void *state,
                        uint32_t count) {
    return run_bounds(team, loop_of(team, (bxw_loop){.box_step = step}), state, count);
}

bxw_box bxw_team_bound_ranges(const bxw_team *team, bxw_box_range *range, const void *state,
                              uint32_t count) {
    return run_bounds(team, (bxw_loop){.box_range = range}, state, count);
}

uint32_t bxw_team_share(const bxw_team *team, uint32_t count) {
    return bxw_umax(divide_up(count, (uint32_t)team->pool->thread_count), BXW_CPU_GRAIN);
}

typedef struct scan_pass {
    uint32_t *values, *sums;
    uint32_t share;
} scan_pass;

uint32_t bxw_scan_from(uint32_t sum, uint32_t *values, uint32_t count) {
    for (uint32_t index = 0; index < count; index++) {
        sum += values[index];
        values[index] = sum - values[index];
    }
    return sum;
}

static void sum_share(const void *argument, uint32_t first, uint32_t end) {
    const scan_pass *pass = argument;
    uint32_t sum = 0;
    for (uint32_t index = first; index < end; index++) {
        sum += pass->values[index];
    }
    pass->sums[first / pass->share] = sum;
}

static void scan_share(const void *argument, uint32_t first, uint32_t end) {
    const scan_pass *pass = argument;
    bxw_scan_from(pass->sums[first / pass->share], pass->values + first, end - first);
}

uint32_t bxw_team_scan(const bxw_team *team, uint32_t *values, uint32_t count) {
    scan_pass pass = {NULL, team->job->team, bxw_team_share(team, count)};
    pass.values = values;
    bxw_pool_run(team->pool, sum_share, &pass, count, pass.share);
    const uint32_t total = bxw_scan_from(0, pass.sums, divide_up(count, pass.share));
    bxw_pool_run(team->pool, scan_share, &pass, count, pass.share);
    return total;
}
