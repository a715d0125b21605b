// Failure, memory and the clock. A benchmark cannot go on after an error, so errors end it.
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <boxwood/boxwood.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

__attribute__((format(printf, 1, 2), noreturn)) void die(const char *format, ...);

// Dies with the error's message unless the status is BXW_OK.
void require(bxw_status status, const bxw_error *error);

// Returns zeroed host memory, for free().
void *allocate(size_t bytes);

void wait_until_idle(bxw_context *context);

// A number from 0 up to 1 that depends on `draw` alone, so that inputs repeat in any order.
double random_share(uint64_t draw);

// Calls `step` for each index from 0 up to `count`, on that many threads.
void in_parallel(int thread_count, int64_t count, void (*step)(const void *state, int64_t index),
                 const void *state);

double now_ms(void);

enum { MOST_RUNS = 9 };

// Shortens every later median to at most this many runs, from 1 to MOST_RUNS.
void limit_runs(int count);

typedef void (*timed_step)(void *state);

double time_once(timed_step prepare, timed_step run, void *state);

// The median time of `run`: of 9 runs after one warm-up, or of fewer where a run exceeds 30 ms.
// `prepare` precedes each run and is not timed.
double median_ms(timed_step prepare, timed_step run, void *state);

#endif
