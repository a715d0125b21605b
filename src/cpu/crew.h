// The library's own threads. They start on first need, and again in a forked child.
#ifndef BOXWOOD_CPU_CREW_H
#define BOXWOOD_CPU_CREW_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum { BXW_MAX_THREADS = 256, BXW_CACHE_LINE = 64 };

// A word that threads wait on, in a cache line of its own.
typedef struct bxw_signal {
    char apart[BXW_CACHE_LINE];
    uint32_t word, sleepers;
} bxw_signal;

typedef struct bxw_crew {
    int thread_count; // with the caller's; all else starts as zeros
    int worker_count, named_count;
    int64_t home;   // the process that the workers live in
    int64_t holder; // the process in which a caller is using them
    pthread_t workers[BXW_MAX_THREADS];

    bxw_signal turn; // counts the runs
    bxw_signal gate; // counts the workers in the run, and has a bit for whether more may join
    void (*part)(void *job, int index);
    void *job;
    int part_count;
    bool closing;
} bxw_crew;

// The `run` of a bxw_scheduler, but for parts that each go on until no work is left: it skips those
// whose threads come late, or are at work for another caller.
void bxw_crew_run(void *user, void (*part)(void *job, int index), void *job, int count);
void bxw_crew_close(bxw_crew *crew);

#endif
