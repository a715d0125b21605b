#include "build/team.h"

#include "cpu/cpu.h"

typedef struct loop {
    const bxw_build_job *job;
    const void *state;
    bxw_step *step;
    bxw_box_step *box_step;
    bxw_atomic_box *bounds;
} loop;

// Steps differ in weight a thousandfold, so a short loop may be a heavy one, and is shared out too.
// A small mesh is left to one thread, which is done before another would wake.
static uint32_t grain(const bxw_team *team, uint32_t count) {
    const uint32_t share = (count / (8 * (uint32_t)team->pool->thread_count)) + 1;
    return team->job->count < BXW_CPU_GRAIN || count < 32 ? BXW_CPU_GRAIN
                                                          : bxw_umin(share, BXW_CPU_GRAIN);
}

static void each_range(const void *argument, uint32_t first, uint32_t end) {
    const loop work = *(const loop *)argument;
    for (uint32_t index = first; index < end; index++) {
        work.step(work.job, work.state, index);
    }
}

void bxw_team_each(const bxw_team *team, bxw_step *step, const void *state, uint32_t count) {
    const loop work = {team->job, state, step, NULL, NULL};
    bxw_pool_run(team->pool, each_range, &work, count, grain(team, count));
}

static void bounds_range(const void *argument, uint32_t first, uint32_t end) {
    const loop work = *(const loop *)argument;
    bxw_box bounds = bxw_box_empty();
    for (uint32_t index = first; index < end; index++) {
        bounds = bxw_box_union(bounds, work.box_step(work.job, work.state, index));
    }
    shared_box_merge(work.bounds, bounds, NULL, 0);
}

bxw_box bxw_team_bounds(const bxw_team *team, bxw_box_step *step, const void *state,
                        uint32_t count) {
    bxw_atomic_box bounds = bxw_atomic_box_make(bxw_box_empty());
    const loop work = {team->job, state, NULL, step, &bounds};
    bxw_pool_run(team->pool, bounds_range, &work, count, BXW_CPU_GRAIN);
    return bxw_atomic_box_read(bounds);
}

// The scan and the sort cut their items into a share for each thread.
static uint32_t share_of(const bxw_team *team, uint32_t count) {
    return (count / (uint32_t)team->pool->thread_count) + (4 * BXW_CPU_GRAIN);
}

typedef struct scan_pass {
    uint32_t *values, *sums;
    uint32_t share;
} scan_pass;

static uint32_t scan_from(uint32_t sum, uint32_t *values, uint32_t count) {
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
    scan_from(pass->sums[first / pass->share], pass->values + first, end - first);
}

uint32_t bxw_team_scan(const bxw_team *team, uint32_t *values, uint32_t count) {
    scan_pass pass = {NULL, team->job->team, share_of(team, count)};
    pass.values = values;
    bxw_pool_run(team->pool, sum_share, &pass, count, pass.share);
    const uint32_t total = scan_from(0, pass.sums, divide_up(count, pass.share));
    bxw_pool_run(team->pool, scan_share, &pass, count, pass.share);
    return total;
}

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

typedef struct sort_pass {
    uint32_t *keys, *items, *sorted_keys, *sorted_items;
    uint32_t shift, share;
    uint32_t (*places)[DIGITS]; // for each share: first its digit counts, then where they go
} sort_pass;

static void count_share(const void *argument, uint32_t first, uint32_t end) {
    const sort_pass pass = *(const sort_pass *)argument;
    uint32_t *counts = pass.places[first / pass.share];
    memset(counts, 0, sizeof *pass.places);
    for (uint32_t index = first; index < end; index++) {
        counts[pass.keys[index] >> pass.shift & (DIGITS - 1)]++;
    }
}

static void scatter_share(const void *argument, uint32_t first, uint32_t end) {
    const sort_pass pass = *(const sort_pass *)argument;
    uint32_t *places = pass.places[first / pass.share];
    for (uint32_t index = first; index < end; index++) {
        const uint32_t key = pass.keys[index];
        const uint32_t place = places[key >> pass.shift & (DIGITS - 1)]++;
        pass.sorted_keys[place] = key;
        pass.sorted_items[place] = pass.items[index];
    }
}

void bxw_team_sort(const bxw_team *team, uint32_t *const keys[2], uint32_t *const items[2],
                   uint32_t count) {
    const uint32_t share = share_of(team, count);
    uint32_t (*places)[DIGITS] = (uint32_t (*)[DIGITS])team->job->team;
    for (uint32_t shift = 0, from = 0; shift < 32; shift += DIGIT_BITS, from ^= 1U) {
        const sort_pass pass = {keys[from], items[from], keys[!from], items[!from],
                                shift,      share,       places};
        bxw_pool_run(team->pool, count_share, &pass, count, share);
        uint32_t place = 0;
        for (uint32_t digit = 0; digit < DIGITS; digit++) {
            for (uint32_t k = 0; k < divide_up(count, share); k++) {
                place = scan_from(place, &places[k][digit], 1);
            }
        }
        bxw_pool_run(team->pool, scatter_share, &pass, count, share);
    }
}
