// An answer for each pose, on the CPU.
#include "cpu/kernel.h"
#include "query/collide/nested.h"

// The visits that are worth waking a thread for.
enum { LEAST_BUDGET = 2048 };

typedef struct round_job {
    const bxw_clearance_job *job;
    uint32_t budget;
} round_job;

static void round_range(const void *argument, uint32_t first, uint32_t end) {
    const round_job *round = argument;
    for (uint32_t task = first; task < end; task++) {
        clearance_run(round->job, task, round->budget);
    }
}

// A task is split only if it is longer than a thread's fair share of the round may be.
CPU_KERNEL(clearance) {
    count = clearance_task_count(argument);
    const uint32_t share = bxw_umin(count / (uint32_t)pool->thread_count, 1U << 16);
    const round_job round = {argument,
                             pool->thread_count > 1 ? LEAST_BUDGET * (1 + (share / 8)) : BXW_NONE};
    bxw_pool_run(pool, round_range, &round, count, 1 + (share / 256));
}

CPU_EACH(clearance_begin, BXW_CPU_GRAIN)
CPU_EACH(clearance_finish, QUERY_GRAIN)
CPU_EACH(nested_gate, BXW_CPU_GRAIN)
CPU_EACH(nested, QUERY_GRAIN)
