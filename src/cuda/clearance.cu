// An answer for each pose, on the GPU.
#include "cuda/gpu.cuh"
#include "query/collide/nested.h"

namespace {

enum : uint32_t {
    ROUND_THREADS = 64,
    ROUND_BLOCKS = 8, // on each multiprocessor
    // Few tasks split early, to fill the device. Once it is full, only the longest do.
    LEAST_BUDGET = 32,
    FULL_BUDGET = 256,
};

// Tasks have little in common, so they spread over all the warps before any gets a second.
__global__ void __launch_bounds__(ROUND_THREADS, ROUND_BLOCKS)
    round_kernel(const __grid_constant__ bxw_clearance_job job) {
    const uint32_t threads = gridDim.x * ROUND_THREADS;
    const uint32_t count = clearance_task_count(&job);
    const uint32_t budget =
        LEAST_BUDGET + static_cast<uint32_t>(static_cast<uint64_t>(count) * FULL_BUDGET / threads);
    for (uint32_t task = (warp_lane() * (threads / WARP)) + (grid_thread() / WARP); task < count;
         task += threads) {
        clearance_run(&job, task, budget);
    }
}

} // namespace

CUDA_KERNEL(clearance) {
    const uint32_t resident = gpu_of(call->context)->multiprocessor_count * ROUND_BLOCKS;
    const uint32_t blocks = bxw_umin(blocks_for(count, ROUND_THREADS / WARP), resident);
    return launch(call, round_kernel, *static_cast<const bxw_clearance_job *>(argument), blocks,
                  ROUND_THREADS);
}

CUDA_EACH(clearance_begin, bxw_clearance_job)
CUDA_EACH(clearance_finish, bxw_clearance_job)
CUDA_EACH(nested_gate, bxw_nested_job)
CUDA_EACH(nested, bxw_nested_job)
