// Morton ordering on the GPU: bounds, keys and sort in one kernel, whose grid is the team.
#include "build/order.h"

#include "cuda/sort.cuh"

namespace {

struct order_team {
    const bxw_order_job *job;
};

#define TEAM_FUNCTION __device__ __forceinline__

TEAM_FUNCTION bool team_leads() {
    return grid_thread() == 0;
}

TEAM_FUNCTION void team_wait() {
    grid_wait();
}

#define TEAM_EACH(step, team, round, count)                                                        \
    do {                                                                                           \
        for (uint32_t index = grid_thread(); index < (count); index += gridDim.x * TEAM_THREADS) { \
            step((team)->job, round, index);                                                       \
        }                                                                                          \
        grid_wait();                                                                               \
    } while (0)

TEAM_FUNCTION bxw_box warp_union(bxw_box box) {
    BXW_UNROLL
    for (int step = 1; step < static_cast<int>(WARP); step *= 2) {
        float values[6];
        memcpy(values, &box, sizeof box);
        BXW_UNROLL
        for (float &value : values) {
            value = __shfl_xor_sync(ALL_LANES, value, step);
        }
        box = bxw_box_union(box,
                            {{values[0], values[1], values[2]}, {values[3], values[4], values[5]}});
    }
    return box;
}

// Every thread gets the result. Two calls need a barrier between them.
TEAM_FUNCTION bxw_box block_union(bxw_box box) {
    __shared__ bxw_box boxes[TEAM_THREADS / WARP];
    box = warp_union(box);
    if (warp_lane() == 0) {
        boxes[threadIdx.x / WARP] = box;
    }
    __syncthreads();
    return warp_union(boxes[warp_lane()]);
}

TEAM_FUNCTION bxw_box team_centre_bounds(const order_team *team) {
    const bxw_order_job *job = team->job;
    bxw_box bounds = bxw_box_empty();
    for (uint32_t item = grid_thread(); item < job->count; item += gridDim.x * TEAM_THREADS) {
        bounds = bxw_box_extend(bounds, order_centre_step(job, item));
    }
    bounds = block_union(bounds);
    bxw_box *block_bounds = static_cast<bxw_box *>(job->team);
    if (threadIdx.x == 0) {
        block_bounds[blockIdx.x] = bounds;
    }
    grid_wait();
    return block_union(threadIdx.x < gridDim.x ? block_bounds[threadIdx.x] : bxw_box_empty());
}

TEAM_FUNCTION void team_sort(const order_team *team, uint32_t *keys, uint32_t *spare_keys) {
    const bxw_order_job *job = team->job;
    sort_pairs({keys, job->items, spare_keys, job->spare_items, static_cast<uint32_t *>(job->team),
                0, 0, 0},
               job->count);
}

#include "build/order_rounds.inc"

__global__ void __launch_bounds__(TEAM_THREADS)
    order_kernel(const __grid_constant__ bxw_order_job job) {
    order_team team = {&job};
    order_rounds(&team);
}

} // namespace

size_t bxw_cuda_order_team_bytes(const bxw_context *context) {
    return sizeof(uint32_t) * SORT_DIGITS * gpu_of(context)->multiprocessor_count;
}

bool bxw_cuda_order(bxw_call *call, const bxw_order_job *job) {
    return launch_team(call, order_kernel, *job, job->count);
}
