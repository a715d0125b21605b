#include "cpu/pool.h"

#include <sched.h>
#include <unistd.h>

int bxw_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void bxw_pool_open(bxw_pool *pool, int thread_count) {
    thread_count = thread_count ? thread_count : bxw_core_count();
    *pool = (bxw_pool){.thread_count = thread_count < BXW_POOL_MAX_THREADS ? thread_count
                                                                           : BXW_POOL_MAX_THREADS};
}

static void run_ranges(bxw_task *task, const void *job, uint64_t count, uint64_t grain,
                       uint64_t *next) {
    for (uint64_t first; (first = __atomic_fetch_add(next, grain, __ATOMIC_RELAXED)) < count;) {
        task(job, (uint32_t)first, (uint32_t)(first + grain < count ? first + grain : count));
    }
}

static void *work(void *argument) {
    bxw_pool *pool = argument;
    pthread_mutex_lock(&pool->mutex);
    while (!pool->closing) {
        if (!pool->vacancies) {
            pthread_cond_wait(&pool->wake, &pool->mutex);
            continue;
        }
        pool->vacancies--;
        pool->running++;
        pthread_mutex_unlock(&pool->mutex);
        run_ranges(pool->task, pool->job, pool->count, pool->grain, &pool->next);
        pthread_mutex_lock(&pool->mutex);
        pool->vacancies = 0;
        if (--pool->running == 0) {
            pthread_cond_signal(&pool->finished);
        }
    }
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

// A forked child has none of its parent's threads, and their locks may be in any state. If the
// system refuses a thread, the others do its share.
static void start_workers(bxw_pool *pool) {
    pool->owner = getpid();
    pool->worker_count = pool->vacancies = pool->running = 0;
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->wake, NULL);
    pthread_cond_init(&pool->finished, NULL);
    while (pool->worker_count + 1 < pool->thread_count &&
           pthread_create(&pool->workers[pool->worker_count], NULL, work, pool) == 0) {
        pool->worker_count++;
    }
}

void bxw_pool_run(bxw_pool *pool, bxw_task *task, const void *job, uint32_t count, uint32_t grain) {
    if (count <= grain || pool->thread_count == 1 ||
        __atomic_exchange_n(&pool->busy, true, __ATOMIC_ACQUIRE)) {
        uint64_t next = 0;
        run_ranges(task, job, count, grain, &next);
        return;
    }
    if (pool->owner != getpid()) {
        start_workers(pool);
    }
    pthread_mutex_lock(&pool->mutex);
    pool->task = task;
    pool->job = job;
    pool->count = count;
    pool->grain = grain;
    pool->next = 0;
    pool->vacancies = pool->worker_count;
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_broadcast(&pool->wake);

    run_ranges(task, job, count, grain, &pool->next);

    pthread_mutex_lock(&pool->mutex);
    pool->vacancies = 0;
    while (pool->running) {
        pthread_cond_wait(&pool->finished, &pool->mutex);
    }
    pthread_mutex_unlock(&pool->mutex);
    __atomic_store_n(&pool->busy, false, __ATOMIC_RELEASE);
}

void bxw_pool_close(bxw_pool *pool) {
    if (pool->owner != getpid()) {
        return;
    }
    pthread_mutex_lock(&pool->mutex);
    pool->closing = true;
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_broadcast(&pool->wake);
    for (int k = 0; k < pool->worker_count; k++) {
        pthread_join(pool->workers[k], NULL);
    }
    pthread_cond_destroy(&pool->finished);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->mutex);
}
