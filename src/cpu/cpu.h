// The CPU back end.
#ifndef BOXWOOD_CPU_CPU_H
#define BOXWOOD_CPU_CPU_H

#include "backend.h"
#include "cpu/pool.h"

// cpu/kernels/, as compiled for one instruction set.
typedef struct bxw_cpu_queries {
    const char *name;
    void (*kernels[BXW_KERNEL_COUNT])(bxw_pool *pool, const void *job, uint32_t count);
    void (*stage)(bxw_pool *pool, bxw_stage stage, const bxw_build_job *job);
    // Those of device.h.
    bxw_answer (*raycast)(bxw_tree_view view, const bxw_ray *ray, bxw_hooks hooks);
    bool (*occluded)(bxw_tree_view view, const bxw_ray *ray, bxw_hooks hooks);
    bxw_answer (*closest_point)(bxw_tree_view view, const bxw_point *point, bxw_hooks hooks);
    void (*overlap)(bxw_tree_view view, const bxw_region *region, bxw_visitor *visit, void *user);
} bxw_cpu_queries;

extern const bxw_cpu_queries bxw_cpu_baseline, bxw_cpu_avx2, bxw_cpu_avx512;

typedef struct bxw_cpu {
    bxw_pool pool;
    bxw_crew crew;
    const bxw_cpu_queries *queries;
} bxw_cpu;

// Items in one task of a build: enough to hide the cost of handing it out.
enum { BXW_CPU_GRAIN = 4096 };

bool bxw_cpu_stage(bxw_call *call, bxw_stage stage, const bxw_build_job *job);
bool bxw_cpu_build_many(bxw_call *call, const bxw_many_job *many);

#endif
