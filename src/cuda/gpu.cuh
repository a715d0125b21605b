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

static __device__ __forceinline__ uint32_t grid_thread() {
    return (blockIdx.x * blockDim.x) + threadIdx.x;
}

static __device__ __forceinline__ uint32_t warp_lane() {
    return threadIdx.x % WARP;
}

static __device__ __forceinline__ uint32_t warp_count(bool condition) {
    return bxw_count_bits(__ballot_sync(ALL_LANES, condition));
}

// Another lane's value, of any whole number of words.
template <typename Value>
static __device__ __forceinline__ Value warp_get(Value value, uint32_t lane) {
    uint32_t words[sizeof value / 4];
    memcpy(words, &value, sizeof value);
    BXW_UNROLL
    for (uint32_t &word : words) {
        word = __shfl_sync(ALL_LANES, word, static_cast<int>(lane));
    }
    memcpy(&value, words, sizeof value);
    return value;
}

static __device__ __forceinline__ int32_t warp_least(int32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(ALL_LANES, value);
#else
    for (uint32_t step = 1; step < WARP; step *= 2) {
        value = bxw_imin(value, warp_get(value, warp_lane() ^ step));
    }
    return value;
#endif
}

// No value is NaN.
static __device__ __forceinline__ float warp_least(float value) {
    // Flipping a negative float's other bits makes its rank signed, and undoes that again.
    const auto flip = [](int32_t rank) { return rank ^ (rank >> 31 & INT32_MAX); };
    return bxw_rank_float(flip(warp_least(flip(bxw_float_rank(value)))));
}

static __device__ __forceinline__ float warp_greatest(float value) {
    return -warp_least(-value);
}

// The sum of the values up to and with this lane's.
template <typename Value> static __device__ __forceinline__ Value warp_running_sum(Value value) {
    BXW_UNROLL
    for (uint32_t step = 1; step < WARP; step *= 2) {
        const Value before = __shfl_up_sync(ALL_LANES, value, step);
        value += warp_lane() >= step ? before : 0;
    }
    return value;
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

bool bxw_cuda_stage(bxw_call *call, bxw_stage stage, const bxw_build_job *job);
bool bxw_cuda_build_many(bxw_call *call, const bxw_many_job *many);

// Starts the definition of a kernel of query/kernels.h.
#define CUDA_KERNEL(name) bool bxw_cuda_##name(bxw_call *call, const void *argument, uint32_t count)

#define CUDA_DECLARE(name) CUDA_KERNEL(name);
BXW_KERNELS(CUDA_DECLARE)

// Defines one that runs name_step, a thread an item.
#define CUDA_EACH(name, Job)                                                                       \
    CUDA_KERNEL(name) {                                                                            \
        return launch_each<Job, name##_step>(call, static_cast<const Job *>(argument), count);     \
    }

#endif
