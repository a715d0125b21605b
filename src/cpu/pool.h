// A small thread pool that survives fork.
#ifndef BOXWOOD_CPU_POOL_H
#define BOXWOOD_CPU_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { BXW_POOL_MAX_THREADS = 256 };

typedef void bxw_task(const void *job, uint32_t first, uint32_t end);

typedef struct bxw_pool {
    int thread_count; // with the caller's
    pid_t owner;      // the process that the workers live in; 0 before they start
    bool busy;
    pthread_mutex_t mutex;
    pthread_cond_t wake, finished;
    int worker_count;
    pthread_t workers[BXW_POOL_MAX_THREADS];

    // The loop that is running.
    bxw_task *task;
    const void *job;
    uint64_t count, grain, next;
    int vacancies; // workers that may still join it
    int running;   // workers that are in it
    bool closing;
} bxw_pool;

// The cores that this process may use.
int bxw_core_count(void);

// Threads start on first need.
void bxw_pool_open(bxw_pool *pool, int thread_count);
void bxw_pool_close(bxw_pool *pool);

// Calls `task` on the ranges of `grain` indices that make up [0, count), and returns when all are
// done. A caller that finds the pool at work for another does its loop alone.
void bxw_pool_run(bxw_pool *pool, bxw_task *task, const void *job, uint32_t count, uint32_t grain);

#endif
