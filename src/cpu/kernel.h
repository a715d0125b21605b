// For the files of cpu/kernels/, which are compiled once for each instruction set, BXW_CPU_LEVEL.
#ifndef BOXWOOD_CPU_KERNEL_H
#define BOXWOOD_CPU_KERNEL_H

#include "cpu/cpu.h"

// Items in one task, where an item is a traversal.
enum { QUERY_GRAIN = 256 };

// For tasks that gain from length: they are longer, up to `most`, where each thread has plenty.
static inline uint32_t long_grain(const bxw_pool *pool, uint32_t count, uint32_t most) {
    const uint32_t length = 1 + (count / QUERY_GRAIN / 32 / (uint32_t)pool->thread_count);
    return bxw_umin(length * QUERY_GRAIN, most);
}

#define CPU_JOIN(level, name) bxw_##level##_##name
#define CPU_EXPAND(level, name) CPU_JOIN(level, name)
#define CPU_NAME(name) CPU_EXPAND(BXW_CPU_LEVEL, name)

// Starts the definition of a kernel.
#define CPU_KERNEL(name) void CPU_NAME(name)(bxw_pool * pool, const void *argument, uint32_t count)

#define CPU_DECLARE(name) CPU_KERNEL(name);
BXW_KERNELS(CPU_DECLARE)

// Starts the definition of what runs a stage of a build.
#define CPU_STAGE void CPU_NAME(stage)(bxw_pool * pool, bxw_stage stage, const bxw_build_job *job)
CPU_STAGE;

// Defines name_range, a task that runs name_step.
#define CPU_RANGE(name)                                                                            \
    static void name##_range(const void *job, uint32_t first, uint32_t end) {                      \
        for (uint32_t item = first; item < end; item++) {                                          \
            name##_step(job, item);                                                                \
        }                                                                                          \
    }

// Defines a kernel that runs name_step, `grain` items a task.
#define CPU_EACH(name, grain)                                                                      \
    CPU_RANGE(name)                                                                                \
    CPU_KERNEL(name) {                                                                             \
        bxw_pool_run(pool, name##_range, argument, count, grain);                                  \
    }

#endif
