#include "support.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LONG_RUN_MS = 30, VERY_LONG_RUN_MS = 1000 };

static int run_limit = MOST_RUNS;

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("boxwood_bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void require(bxw_status status, const bxw_error *error) {
    if (status != BXW_OK) {
        die("%s", error->message);
    }
}

void *allocate(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) {
        die("cannot allocate %zu bytes", bytes);
    }
    return memory;
}

void wait_until_idle(bxw_context *context) {
    bxw_error error;
    require(bxw_context_wait(context, &error), &error);
}

// SplitMix64 (Steele, Lea and Flood, 2014).
double random_share(uint64_t draw) {
    uint64_t bits = (draw + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return 0x1p-53 * (double)((bits ^ bits >> 31) >> 11);
}

typedef struct worker {
    pthread_t thread;
    void (*step)(const void *state, int64_t index);
    const void *state;
    int64_t first, end;
} worker;

static void *take_steps(void *state) {
    const worker *self = state;
    for (int64_t index = self->first; index < self->end; index++) {
        self->step(self->state, index);
    }
    return NULL;
}

void in_parallel(int thread_count, int64_t count, void (*step)(const void *state, int64_t index),
                 const void *state) {
    worker *workers = allocate((size_t)thread_count * sizeof *workers);
    for (int i = 0; i < thread_count; i++) {
        workers[i] = (worker){.step = step,
                              .state = state,
                              .first = count * i / thread_count,
                              .end = count * (i + 1) / thread_count};
        if (pthread_create(&workers[i].thread, NULL, take_steps, &workers[i]) != 0) {
            die("cannot start a thread");
        }
    }
    for (int i = 0; i < thread_count; i++) {
        pthread_join(workers[i].thread, NULL);
    }
    free(workers);
}

double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

double time_once(timed_step prepare, timed_step run, void *state) {
    prepare(state);
    double start = now_ms();
    run(state);
    return now_ms() - start;
}

void limit_runs(int count) {
    run_limit = count;
}

static int runs_wanted(double fastest_ms) {
    if (fastest_ms > VERY_LONG_RUN_MS) {
        return 1;
    }
    return fastest_ms > LONG_RUN_MS ? 3 : MOST_RUNS;
}

double median_ms(timed_step prepare, timed_step run, void *state) {
    time_once(prepare, run, state);
    double sorted[MOST_RUNS];
    int count = 0;
    do {
        double ms = time_once(prepare, run, state);
        int slot = count++;
        for (; slot > 0 && sorted[slot - 1] > ms; slot--) {
            sorted[slot] = sorted[slot - 1];
        }
        sorted[slot] = ms;
    } while (count < run_limit && count < runs_wanted(sorted[0]));
    return sorted[count / 2];
}
