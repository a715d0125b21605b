// The build and refit steps, as kernels.
#include "build/collapse.h"
#include "build/lbvh.h"
#include "cuda/gpu.cuh"

namespace {

constexpr uint32_t LBVH_THREADS = 256;

// Most siblings lie within one block's places, and meet in shared memory. Only those left over meet
// through device memory, which takes a fence and a round trip for each level.
__global__ void __launch_bounds__(LBVH_THREADS)
    lbvh_kernel(const __grid_constant__ bxw_binary_job job) {
    __shared__ bxw_binary_child seats[2 * LBVH_THREADS];
    __shared__ uint32_t arrivals[LBVH_THREADS];
    arrivals[threadIdx.x] = 0;
    if (grid_thread() == 0) {
        lbvh_begin(&job);
    }
    __syncthreads();

    const bool has_leaf = grid_thread() < job.count;
    lbvh_cluster cluster = {};
    uint32_t seat = BXW_NONE; // in the block
    if (has_leaf) {
        cluster = lbvh_leaf(&job, grid_thread());
        while ((seat = cluster.seat - (2 * LBVH_THREADS * blockIdx.x)) < 2 * LBVH_THREADS) {
            seats[seat] = cluster.child;
            __threadfence_block();
            if (atomicAdd(&arrivals[seat / 2], 1U) == 0) {
                break;
            }
            __threadfence_block();
            lbvh_join(&job, &cluster, seats[seat ^ 1U]);
        }
    }
    __syncthreads();
    if (has_leaf && (seat >= 2 * LBVH_THREADS || arrivals[seat / 2] == 1)) {
        lbvh_climb(&job, &cluster);
    }
}

constexpr uint32_t TEAM_OCTETS = TEAM_THREADS / BXW_WIDE_SLOTS;
// The top levels fit in one block, which does them without waiting for the grid.
constexpr uint32_t TOP_LEVELS = 3;

// Calls step(node) in an octet for each node of a level; an octet with none gets BXW_NONE. Warps
// take their turns across the blocks, so that a small level spreads over all multiprocessors.
template <typename Step>
__device__ __forceinline__ void each_node(uint32_t level, uint32_t first, uint32_t count,
                                          Step step) {
    constexpr uint32_t WARP_OCTETS = WARP / BXW_WIDE_SLOTS;
    const uint32_t blocks = level < TOP_LEVELS ? 1 : gridDim.x;
    const uint32_t warp = (threadIdx.x / WARP * blocks) + blockIdx.x;
    for (uint32_t turn = warp * WARP_OCTETS; turn < count; turn += blocks * TEAM_OCTETS) {
        const uint32_t node = turn + (warp_lane() / BXW_WIDE_SLOTS);
        step(node < count ? first + node : BXW_NONE);
    }
}

__global__ void __launch_bounds__(TEAM_THREADS)
    collapse_kernel(const __grid_constant__ bxw_collapse_job job) {
    const uint32_t *sizes = job.mesh.header->level_sizes;
    if (grid_thread() == 0) {
        collapse_begin(&job);
    }
    uint32_t first = 0;
    for (uint32_t level = blockIdx.x ? TOP_LEVELS : 0;; level++) {
        if (level < TOP_LEVELS) {
            __syncthreads();
        } else {
            grid_wait();
        }
        if (level == TOP_LEVELS) {
            first = sizes[0] + sizes[1] + sizes[2];
        }
        const uint32_t count = __ldcg(&sizes[level]);
        if (!count && level >= TOP_LEVELS) {
            return;
        }
        each_node(level, first, count,
                  [&](uint32_t node) { collapse_step(&job, level, first + count, node); });
        first += count;
    }
}

__global__ void __launch_bounds__(TEAM_THREADS)
    refit_wide_kernel(const __grid_constant__ bxw_wide_refit_job job) {
    const uint32_t *sizes = job.mesh.header->level_sizes;
    uint32_t level = 0;
    uint32_t first = 0;
    while (sizes[level]) {
        first += sizes[level++];
    }
    while (level--) {
        first -= sizes[level];
        if (level < TOP_LEVELS && blockIdx.x) {
            return;
        }
        each_node(level, first, sizes[level], [&](uint32_t node) { wide_refit_step(&job, node); });
        if (level < TOP_LEVELS) {
            __syncthreads();
        } else {
            grid_wait();
        }
    }
}

} // namespace

bool bxw_cuda_lbvh(bxw_call *call, const bxw_binary_job *job) {
    return launch(call, lbvh_kernel, *job, blocks_for(job->count, LBVH_THREADS), LBVH_THREADS);
}

bool bxw_cuda_collapse(bxw_call *call, const bxw_collapse_job *job) {
    return launch_team(call, collapse_kernel, *job, 2 * job->count) &&
           launch_each<bxw_collapse_job, collapse_record_step>(call, job, job->count);
}

bool bxw_cuda_refit_binary(bxw_call *call, const bxw_binary_job *job) {
    return launch_each<bxw_binary_job, binary_refit_step>(call, job, job->count);
}

bool bxw_cuda_refit_wide(bxw_call *call, const bxw_wide_refit_job *job) {
    return launch_each<bxw_wide_refit_job, wide_move_step>(call, job, job->count) &&
           launch_team(call, refit_wide_kernel, *job, job->count);
}

bool bxw_cuda_keep_vertices(bxw_call *call, const bxw_keep_job *job) {
    return launch_each<bxw_keep_job, mesh_keep_step>(call, job, job->mesh.vertex_count);
}
