// Morton ordering on the CPU: the thread pool as a team, and a radix sort.
#include "build/order.h"

#include "cpu/cpu.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

typedef struct order_team {
    const bxw_order_job *job;
    bxw_pool *pool;
} order_team;

#define TEAM_FUNCTION static

static bool team_leads(void) {
    return true;
}

static void team_wait(void) {}

typedef struct round_job {
    const bxw_order_job *job;
    const order_round *round;
} round_job;

#define ROUND_TASK(step)                                                                           \
    static inline void step##_of(const round_job *both, uint32_t index) {                          \
        step(both->job, both->round, index);                                                       \
    }                                                                                              \
    BXW_CPU_TASK(step##_of)

ROUND_TASK(order_key_step)
ROUND_TASK(order_joint_step)
ROUND_TASK(order_clear_step)
ROUND_TASK(order_run_bounds_step)
ROUND_TASK(order_rekey_step)

#define TEAM_EACH(step, team, round, count)                                                        \
    bxw_pool_run((team)->pool, step##_of_range, &(round_job){(team)->job, round}, count,           \
                 BXW_CPU_GRAIN)

static void centre_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_order_job *job = argument;
    bxw_box bounds = bxw_box_empty();
    for (uint32_t item = first; item < end; item++) {
        bounds = bxw_box_extend(bounds, order_centre_step(job, item));
    }
    order_bounds_merge(job->runs, bounds);
}

static bxw_box team_centre_bounds(const order_team *team) {
    *team->job->runs = order_bounds_make(bxw_box_empty());
    bxw_pool_run(team->pool, centre_range, team->job, team->job->count, BXW_CPU_GRAIN);
    return order_bounds_box(*team->job->runs);
}

// One digit of the sort. The items are cut into a share for each thread.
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

static void team_sort(const order_team *team, uint32_t *keys, uint32_t *spare_keys) {
    const bxw_order_job *job = team->job;
    const uint32_t share = (job->count / (uint32_t)team->pool->thread_count) + BXW_CPU_GRAIN;
    const uint32_t share_count = (job->count + share - 1) / share;
    sort_pass pass = {NULL, job->items, NULL, job->spare_items, 0, share, job->team};
    pass.keys = keys;
    pass.sorted_keys = spare_keys;
    while (pass.shift < ORDER_KEY_BITS) {
        bxw_pool_run(team->pool, count_share, &pass, job->count, share);
        uint32_t place = 0;
        for (uint32_t digit = 0; digit < DIGITS && share_count; digit++) {
            for (uint32_t k = 0; k < share_count; k++) {
                place += pass.places[k][digit];
                pass.places[k][digit] = place - pass.places[k][digit];
            }
        }
        bxw_pool_run(team->pool, scatter_share, &pass, job->count, share);
        pass = (sort_pass){pass.sorted_keys, pass.sorted_items,       pass.keys,
                           pass.items,       pass.shift + DIGIT_BITS, share,
                           pass.places};
    }
}

#include "build/order_rounds.inc"

size_t bxw_cpu_order_team_bytes(const bxw_context *context) {
    return (size_t)bxw_cpu_pool(context)->thread_count * DIGITS * sizeof(uint32_t);
}

bool bxw_cpu_order(bxw_call *call, const bxw_order_job *job) {
    order_rounds(&(order_team){job, bxw_cpu_pool(call->context)});
    return true;
}
