// The CPU as a device.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/cpu.h"
#include "system.h"

// The best instruction set that the processor has, up to the one that BOXWOOD_CPU names.
static const bxw_cpu_queries *choose_queries(bxw_call *call) {
    const char *cap = getenv("BOXWOOD_CPU"); // NOLINT(concurrency-mt-unsafe): only read
    cap = cap && *cap ? cap : "avx512";
    const bool avx512 = strcmp(cap, "avx512") == 0;
    const bool avx2 = avx512 || strcmp(cap, "avx2") == 0;
    if (!avx2 && strcmp(cap, "baseline") != 0) {
        bxw_fail(call, BXW_ERROR_ARGUMENT,
                 "BOXWOOD_CPU is \"%s\", not one of: baseline, avx2, avx512", cap);
        return NULL;
    }
#ifdef __x86_64__
    if (avx2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2")) {
        return avx512 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                       __builtin_cpu_supports("avx512bw")
                   ? &bxw_cpu_avx512
                   : &bxw_cpu_avx2;
    }
#endif
    return &bxw_cpu_baseline;
}

static bool describe(bxw_call *call, int index, bxw_device_info *info) {
    (void)index;
    const bxw_cpu_queries *queries = choose_queries(call);
    if (queries) {
        (void)snprintf(info->name, sizeof info->name, "CPU (%s)", queries->name);
        info->processor_count = bxw_core_count();
        info->memory_bytes = bxw_memory_bytes();
    }
    return queries != NULL;
}

static bool open_context(bxw_call *call) {
    bxw_context_options *options = &call->context->options;
    bxw_cpu *cpu = call->context->state;
    options->device_allocator = options->host_allocator;
    bxw_pool_open(&cpu->pool, &cpu->crew, options);
    cpu->queries = choose_queries(call);
    return cpu->queries != NULL;
}

static void close_context(bxw_context *context) {
    bxw_crew_close(&((bxw_cpu *)context->state)->crew);
}

// Work is done when its function returns, and there is no current device to set.
static bool ready(bxw_call *call) {
    (void)call;
    return true;
}

static void leave(bxw_call *call) {
    (void)call;
}

static bool check_memory(bxw_call *call, const char *name, const void *pointer, bxw_memory memory) {
    (void)pointer;
    return memory == BXW_MEMORY_HOST ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "%s is in device memory, but the context is on the CPU", name);
}

static bool copy(bxw_call *call, void *target, const void *source, size_t bytes) {
    (void)call;
    memcpy(target, source, bytes);
    return true;
}

static uint32_t team_parts(const bxw_context *context, uint32_t count) {
    (void)context; // a workspace serves any number of threads
    return bxw_umin((count / BXW_CPU_GRAIN) + 1, BXW_MAX_THREADS);
}

static bool clear(bxw_call *call, void *target, uint8_t byte, size_t bytes) {
    (void)call;
    memset(target, byte, bytes);
    return true;
}

static bool is_capturing(const bxw_context *context) {
    (void)context;
    return false;
}

static bool run(bxw_call *call, bxw_kernel kernel, const void *job, uint32_t count) {
    bxw_cpu *cpu = call->context->state;
    bxw_pool pool = cpu->pool;
    pool.call = call;
    cpu->queries->kernels[kernel](&pool, job, count);
    return call->status == BXW_OK;
}

const bxw_backend bxw_cpu_backend = {
    .state_bytes = sizeof(bxw_cpu),
    .describe = describe,
    .open = open_context,
    .close = close_context,
    .enter = ready,
    .leave = leave,
    .check_memory = check_memory,
    .copy = copy,
    .clear = clear,
    .wait = ready,
    .wait_device = ready,
    .trim = ready,
    .is_capturing = is_capturing,
    .team_parts = team_parts,
    .stage = bxw_cpu_stage,
    .build_many = bxw_cpu_build_many,
    .run = run,
};
