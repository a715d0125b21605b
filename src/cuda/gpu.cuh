// The CUDA back end: its state, and how it launches kernels.
#ifndef BOXWOOD_CUDA_GPU_CUH
#define BOXWOOD_CUDA_GPU_CUH

#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include "backend.h"
#include "boxwood/detail/scalar.h"

struct bxw_gpu {
    uint32_t multiprocessor_count;
    cudaMemPool_t pool; // NULL if the user allocates
};

constexpr uint32_t WARP = 32;
constexpr uint32_t ALL_LANES = 0xffffffffU;
// Kernels whose blocks wait for each other run one block of this size on each multiprocessor, which
// every GPU can hold.
constexpr uint32_t TEAM_THREADS = 1024;

inline bxw_gpu *gpu_of(const bxw_context *context) {
    return static_cast<bxw_gpu *>(context->state);
}

inline cudaStream_t stream_of(const bxw_context *context) {
    return static_cast<cudaStream_t>(context->options.stream);
}

bool bxw_cuda_check(bxw_call *call, cudaError_t result, const char *action);

inline uint32_t blocks_for(uint64_t count, uint32_t threads) {
    return count ? static_cast<uint32_t>((count + threads - 1) / threads) : 1;
}

template <typename Job>
bool launch(bxw_call *call, void (*kernel)(Job), const Job &job, uint32_t blocks, uint32_t threads,
            bool cooperative = false) {
    cudaLaunchAttribute attribute = {};
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
    cudaLaunchConfig_t config = {};
    config.gridDim.x = blocks;
    config.blockDim.x = threads;
    config.gridDim.y = config.gridDim.z = config.blockDim.y = config.blockDim.z = 1;
    config.stream = stream_of(call->context);
    config.attrs = &attribute;
    config.numAttrs = cooperative ? 1 : 0;
    return bxw_cuda_check(call, cudaLaunchKernelEx(&config, kernel, job), "launching a kernel");
}

// Launches a kernel that may call grid_wait, with enough threads for `count` items if they fit.
template <typename Job>
bool launch_team(bxw_call *call, void (*kernel)(Job), const Job &job, uint32_t count) {
    const uint32_t blocks =
        bxw_umin(blocks_for(count, TEAM_THREADS), gpu_of(call->context)->multiprocessor_count);
    return launch(call, kernel, job, blocks, TEAM_THREADS, true);
}

static __device__ __forceinline__ void grid_wait() {
    cooperative_groups::this_grid().sync();
}

static __device__ __forceinline__ uint32_t grid_thread() {
    return (blockIdx.x * blockDim.x) + threadIdx.x;
}

static __device__ __forceinline__ uint32_t warp_lane() {
    return threadIdx.x % WARP;
}

static __device__ __forceinline__ uint32_t warp_count(bool condition) {
    return bxw_count_bits(__ballot_sync(ALL_LANES, condition));
}

constexpr uint32_t EACH_THREADS = 256;

template <typename Job> struct each_job {
    Job job;
    uint32_t count;
};

template <typename Job, void (*step)(const Job *, uint32_t)>
__global__ void __launch_bounds__(EACH_THREADS)
    each_kernel(const __grid_constant__ each_job<Job> each) {
    if (grid_thread() < each.count) {
        step(&each.job, grid_thread());
    }
}

// Runs step(job, i) for every i below count.
template <typename Job, void (*step)(const Job *, uint32_t)>
bool launch_each(bxw_call *call, const Job *job, uint32_t count) {
    return launch(call, each_kernel<Job, step>, each_job<Job>{*job, count},
                  blocks_for(count, EACH_THREADS), EACH_THREADS);
}

size_t bxw_cuda_order_team_bytes(const bxw_context *context);
bool bxw_cuda_order(bxw_call *call, const bxw_order_job *job);
bool bxw_cuda_lbvh(bxw_call *call, const bxw_binary_job *job);
bool bxw_cuda_collapse(bxw_call *call, const bxw_collapse_job *job);
bool bxw_cuda_refit_binary(bxw_call *call, const bxw_binary_job *job);
bool bxw_cuda_refit_wide(bxw_call *call, const bxw_wide_refit_job *job);
bool bxw_cuda_keep_vertices(bxw_call *call, const bxw_keep_job *job);
bool bxw_cuda_rays(bxw_call *call, const bxw_ray_job *job);
bool bxw_cuda_points(bxw_call *call, const bxw_point_job *job);

#endif
