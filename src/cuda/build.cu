// Runs the stages of builds and refits as kernels.
#include "build/site.h"
#include "cuda/lbvh.cuh"
#include "cuda/pairs.cuh"
#include "cuda/ploc.cuh"
#include "cuda/reinsert.cuh"
#include "cuda/sah.cuh"

namespace {

// A stage that waits runs as one block on each multiprocessor. Any other gets a thread an item.
__host__ __device__ constexpr uint32_t threads_of(bool waits) {
    return waits ? TEAM_THREADS : EACH_THREADS;
}

#define DEFINE_KERNEL(name, threads, waits)                                                        \
    __global__ void __launch_bounds__(threads_of(waits))                                           \
        name##_kernel(const __grid_constant__ bxw_build_job job) {                                 \
        const bxw_team team = {&job, blockIdx.x, gridDim.x, threads_of(waits)};                    \
        name##_stage(&team);                                                                       \
    }

BXW_STAGES(DEFINE_KERNEL)

// A block takes one mesh through all its stages, while its data is in the cache. Small blocks keep
// several meshes on a multiprocessor at once.
__global__ void __launch_bounds__(EACH_THREADS, TEAM_THREADS / EACH_THREADS)
    many_kernel(const __grid_constant__ bxw_many_job many) {
    __shared__ bxw_build_job job;
    for (uint32_t word = threadIdx.x; word < sizeof job / sizeof(uint32_t); word += EACH_THREADS) {
        reinterpret_cast<uint32_t *>(&job)[word] = 0;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        site_build_job(&many.plan, &many.sites[blockIdx.x], 1, &job);
    }
    const bxw_team team = {&job, 0, 1, EACH_THREADS};
#define RUN_STAGE(name, threads, waits)                                                            \
    if (many.stages >> BXW_STAGE_##name & 1U) {                                                    \
        __syncthreads();                                                                           \
        name##_stage(&team);                                                                       \
    }
    BXW_MANY_STAGES(RUN_STAGE)
}

struct stage_kernel {
    void (*kernel)(bxw_build_job);
    uint32_t threads_an_item;
    bool waits;
};

#define LIST_KERNEL(name, threads, waits) {name##_kernel, threads, waits},

} // namespace

bool bxw_cuda_stage(bxw_call *call, bxw_stage stage, const bxw_build_job *job) {
    static const stage_kernel kernels[] = {BXW_STAGES(LIST_KERNEL)};
    const uint32_t items =
        bxw_umax(job->count, stage == BXW_STAGE_keep ? job->mesh.vertex_count / 8 : 0);
    const stage_kernel chosen = kernels[stage];
    const uint32_t threads = threads_of(chosen.waits);
    const uint32_t blocks =
        blocks_for(static_cast<uint64_t>(items) * chosen.threads_an_item, threads);
    const uint32_t limit = chosen.waits ? gpu_of(call->context)->multiprocessor_count : blocks;
    return launch(call, chosen.kernel, *job, bxw_umin(blocks, limit), threads, chosen.waits);
}

bool bxw_cuda_build_many(bxw_call *call, const bxw_many_job *many) {
    return launch(call, many_kernel, *many, many->count, EACH_THREADS);
}
