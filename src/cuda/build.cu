// Runs the stages of builds and refits as kernels.
#include "build/stages.h"
#include "cuda/lbvh.cuh"
#include "cuda/ploc.cuh"

namespace {

// A stage that waits runs as one block on each multiprocessor. Any other gets a thread an item.
constexpr uint32_t threads_of(bool waits) {
    return waits ? TEAM_THREADS : EACH_THREADS;
}

// Small blocks keep several meshes on a multiprocessor at once, but the sort needs a full one.
constexpr uint32_t threads_for_one_of_many(bxw_stage stage) {
    return threads_of(stage == BXW_STAGE_order);
}

#define DEFINE_KERNEL(name, threads, waits)                                                        \
    __global__ void __launch_bounds__(threads_of(waits))                                           \
        name##_kernel(const __grid_constant__ bxw_build_job job) {                                 \
        const bxw_team team = {&job, blockIdx.x, gridDim.x};                                       \
        name##_stage(&team);                                                                       \
    }

TEAM_FUNCTION const bxw_build_job *job_of_block(const bxw_build_job *jobs) {
    __shared__ bxw_build_job job;
    if (threadIdx.x < sizeof job / sizeof(uint32_t)) {
        reinterpret_cast<uint32_t *>(&job)[threadIdx.x] =
            reinterpret_cast<const uint32_t *>(&jobs[blockIdx.x])[threadIdx.x];
    }
    __syncthreads();
    return &job;
}

#define DEFINE_MANY_KERNEL(name, threads, waits)                                                   \
    __global__ void __launch_bounds__(threads_for_one_of_many(BXW_STAGE_##name),                   \
                                      TEAM_THREADS / threads_for_one_of_many(BXW_STAGE_##name))    \
        name##_many_kernel(const bxw_build_job *jobs) {                                            \
        const bxw_team team = {job_of_block(jobs), 0, 1};                                          \
        name##_stage(&team);                                                                       \
    }

BXW_BUILD_STAGES(DEFINE_KERNEL)
BXW_REFIT_STAGES(DEFINE_KERNEL)
BXW_BUILD_STAGES(DEFINE_MANY_KERNEL)

struct stage_kernel {
    void (*kernel)(bxw_build_job);
    uint32_t threads_an_item;
    bool waits;
};

#define LIST_KERNEL(name, threads, waits) {name##_kernel, threads, waits},
#define LIST_MANY_KERNEL(name, threads, waits) name##_many_kernel,

} // namespace

bool bxw_cuda_stage(bxw_call *call, bxw_stage stage, const bxw_build_job *job) {
    static const stage_kernel kernels[] = {BXW_BUILD_STAGES(LIST_KERNEL)
                                               BXW_REFIT_STAGES(LIST_KERNEL)};
    const stage_kernel chosen = kernels[stage];
    const uint32_t threads = threads_of(chosen.waits);
    const uint32_t blocks =
        blocks_for(static_cast<uint64_t>(job->count) * chosen.threads_an_item, threads);
    const uint32_t limit = chosen.waits ? gpu_of(call->context)->multiprocessor_count : blocks;
    return launch(call, chosen.kernel, *job, bxw_umin(blocks, limit), threads, chosen.waits);
}

bool bxw_cuda_stage_many(bxw_call *call, bxw_stage stage, const bxw_build_job *jobs,
                         uint32_t count) {
    static void (*const kernels[])(const bxw_build_job *) = {BXW_BUILD_STAGES(LIST_MANY_KERNEL)};
    return launch(call, kernels[stage], jobs, count, threads_for_one_of_many(stage));
}
