// Winding numbers and signs on the GPU.
#include "cuda/gpu.cuh"
#include "query/solid/signs.h"

namespace {

enum : uint32_t { SIGN_THREADS = 128, SIGN_BLOCKS = 8 }; // blocks on each multiprocessor

template <bxw_layout layout>
__global__ void __launch_bounds__(SIGN_THREADS, SIGN_BLOCKS)
    sign_kernel(const __grid_constant__ bxw_sign_job job) {
    signs_in_mesh(layout, &job, grid_thread());
}

#define SIGN_KERNEL(layout) sign_kernel<layout>

} // namespace

CUDA_KERNEL(sign_bare) {
    const bxw_sign_job *job = static_cast<const bxw_sign_job *>(argument);
    return launch(call, BXW_FOR_LAYOUT(job->points.batch.tree.layout, SIGN_KERNEL), *job,
                  blocks_for(count, SIGN_THREADS), SIGN_THREADS);
}

CUDA_EACH(sign_reach, bxw_sign_job)
CUDA_EACH(sign_stand_off, bxw_sign_job)
CUDA_EACH(sign_leader, bxw_sign_job)
CUDA_EACH(sign_anywhere, bxw_sign_job)
CUDA_EACH(sign_side, bxw_sign_job)
