#include "cpu/pool.h"

#include "backend.h"
#include "system.h"

void bxw_pool_open(bxw_pool *pool, bxw_crew *crew, const bxw_context_options *options) {
    const int wanted = options->thread_count ? options->thread_count : bxw_core_count();
    *crew = (bxw_crew){.thread_count = bxw_imin(wanted, BXW_MAX_THREADS)};
    *pool = (bxw_pool){.thread_count = crew->thread_count,
                       .scheduler = options->scheduler.run ? options->scheduler
                                                           : (bxw_scheduler){bxw_crew_run, crew}};
}

// Each thread has a slice of a loop's ranges, and turns to the others' when that is done. So
// threads seldom meet at a counter, and one loop finds in the cache what the last one left there.
typedef struct slice {
    _Alignas(BXW_CACHE_LINE) uint64_t next;
    uint64_t end;
} slice;

typedef struct loop {
    bxw_task *task;
    const void *job;
    uint64_t count, grain;
    bxw_call *call;
    pthread_t caller;
    bool stopped;
    int slice_count;
    slice *slices;
} loop;

static void run_slice(loop *work, slice *ranges, bxw_call *call) {
    while (__atomic_load_n(&ranges->next, __ATOMIC_RELAXED) < ranges->end &&
           !__atomic_load_n(&work->stopped, __ATOMIC_RELAXED)) {
        const uint64_t range = __atomic_fetch_add(&ranges->next, 1, __ATOMIC_RELAXED);
        const uint64_t end = (range + 1) * work->grain;
        if (range < ranges->end) {
            work->task(work->job, (uint32_t)(end - work->grain),
                       (uint32_t)(end < work->count ? end : work->count));
        }
        if (call && !bxw_call_goes_on(call)) {
            __atomic_store_n(&work->stopped, true, __ATOMIC_RELAXED);
        }
    }
}

static void run_part(void *argument, int part) {
    loop *work = argument;
    bxw_call *call = work->call && pthread_equal(pthread_self(), work->caller) ? work->call : NULL;
    for (int k = 0; k < work->slice_count; k++) {
        run_slice(work, &work->slices[(part + k) % work->slice_count], call);
    }
}

void bxw_pool_run(bxw_pool *pool, bxw_task *task, const void *job, uint32_t count, uint32_t grain) {
    if (pool->call && pool->call->status != BXW_OK) {
        return;
    }
    const uint64_t ranges = ((uint64_t)count + grain - 1) / grain;
    const int parts = ranges < (uint64_t)pool->thread_count ? (int)ranges : pool->thread_count;
    slice slices[BXW_MAX_THREADS];
    for (int k = 0; k < parts; k++) {
        slices[k].next = ranges * k / parts;
        slices[k].end = ranges * (k + 1) / parts;
    }
    loop work = {task, job, count, grain, pool->call, pthread_self(), false, parts, slices};
    if (parts > 1) {
        pool->scheduler.run(pool->scheduler.user, run_part, &work, parts);
    } else {
        run_part(&work, 0);
    }
}
