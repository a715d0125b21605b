// The CPU back end.
#ifndef BOXWOOD_CPU_CPU_H
#define BOXWOOD_CPU_CPU_H

#include "backend.h"
#include "cpu/pool.h"

// query.c, as compiled for one instruction set.
typedef struct bxw_cpu_queries {
    const char *name;
    void (*rays)(bxw_pool *pool, const struct bxw_ray_job *job);
    void (*points)(bxw_pool *pool, const struct bxw_point_job *job);
} bxw_cpu_queries;

extern const bxw_cpu_queries bxw_cpu_baseline, bxw_cpu_avx2, bxw_cpu_avx512;

typedef struct bxw_cpu {
    bxw_pool pool;
    const bxw_cpu_queries *queries;
} bxw_cpu;

static inline bxw_pool *bxw_cpu_pool(const bxw_context *context) {
    return &((bxw_cpu *)context->state)->pool;
}

// Items in one task of a build: enough to hide the cost of handing it out.
enum { BXW_CPU_GRAIN = 4096 };

// Defines the task step_range, which calls step(job, i) for each i of a range.
#define BXW_CPU_TASK(step)                                                                         \
    static void step##_range(const void *job, uint32_t first, uint32_t end) {                      \
        for (uint32_t index = first; index < end; index++) {                                       \
            step(job, index);                                                                      \
        }                                                                                          \
    }

size_t bxw_cpu_order_team_bytes(const bxw_context *context);
bool bxw_cpu_order(bxw_call *call, const struct bxw_order_job *job);
bool bxw_cpu_lbvh(bxw_call *call, const struct bxw_binary_job *job);
bool bxw_cpu_collapse(bxw_call *call, const struct bxw_collapse_job *job);
bool bxw_cpu_refit_binary(bxw_call *call, const struct bxw_binary_job *job);
bool bxw_cpu_refit_wide(bxw_call *call, const struct bxw_wide_refit_job *job);
bool bxw_cpu_keep_vertices(bxw_call *call, const struct bxw_keep_job *job);

#endif
