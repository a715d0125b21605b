// Runs loops on many threads: those of a small crew that survives fork, or the caller's
// scheduler's.
#ifndef BOXWOOD_CPU_POOL_H
#define BOXWOOD_CPU_POOL_H

#include "boxwood/boxwood.h"
#include "cpu/crew.h"

typedef void bxw_task(const void *job, uint32_t first, uint32_t end);

// A caller may use a copy of its own.
typedef struct bxw_pool {
    int thread_count; // with the caller's
    bxw_scheduler scheduler;
    struct bxw_call *call; // optional: once it fails or is stopped, loops skip what is left
} bxw_pool;

// Sets up `crew` too, which the pool uses unless the options have a scheduler.
void bxw_pool_open(bxw_pool *pool, bxw_crew *crew, const bxw_context_options *options);

// Calls `task` on the ranges of `grain` indices that make up [0, count), in any order, and returns
// when all are done.
void bxw_pool_run(bxw_pool *pool, bxw_task *task, const void *job, uint32_t count, uint32_t grain);

#endif
