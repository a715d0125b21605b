// A grid, or one block, as a team (see build/team.h).
#ifndef BOXWOOD_CUDA_TEAM_CUH
#define BOXWOOD_CUDA_TEAM_CUH

#include "build/job.h"
#include "cuda/gpu.cuh"

#define TEAM_FUNCTION static __device__ __forceinline__

constexpr uint32_t TEAM_CHUNK = 8;

struct bxw_team {
    const bxw_build_job *job;
    uint32_t block, block_count;
    uint32_t threads; // of a block, as a constant
};

TEAM_FUNCTION uint32_t team_thread(const bxw_team *team) {
    return (team->block * blockDim.x) + threadIdx.x;
}

TEAM_FUNCTION uint32_t team_size(const bxw_team *team) {
    return team->block_count * blockDim.x;
}

TEAM_FUNCTION bool team_leads(const bxw_team *team) {
    return team_thread(team) == 0;
}

TEAM_FUNCTION void team_wait(const bxw_team *team) {
    if (team->block_count == 1) {
        __syncthreads();
    } else {
        cooperative_groups::this_grid().sync();
    }
}

TEAM_FUNCTION bool team_narrow(const bxw_team *team, bxw_team *few) {
    *few = {team->job, 0, 1, team->threads};
    return team->block == 0;
}

// Where a warp starts in a loop of `count` threads. Warps take their turns across the blocks if the
// loop is short, so that it still spreads over all multiprocessors.
TEAM_FUNCTION uint32_t team_first_turn(const bxw_team *team, uint32_t count) {
    return count < team_size(team) / 2
               ? ((threadIdx.x / WARP * team->block_count) + team->block) * WARP
               : team_thread(team) - warp_lane();
}

#define TEAM_EACH(team, step, state, count)                                                        \
    for (uint32_t each_end = (count), each = team_first_turn(team, each_end) + warp_lane();        \
         each < each_end; each += team_size(team)) {                                               \
        step((team)->job, state, each);                                                            \
    }

#define TEAM_EACH_OCTET(team, step, state, count)                                                  \
    for (uint32_t each_end = (count), turn = team_first_turn(team, 8 * each_end) / 8;              \
         turn < each_end; turn += team_size(team) / 8) {                                           \
        const uint32_t each = turn + (warp_lane() / 8);                                            \
        step((team)->job, state, each < each_end ? each : BXW_NONE);                               \
    }

// The items that this block takes where order matters.
TEAM_FUNCTION bxw_link team_share(const bxw_team *team, uint32_t count) {
    const uint32_t share = (count + team->block_count - 1) / team->block_count;
    const uint32_t first = bxw_umin(team->block * share, count);
    return {first, bxw_umin(share, count - first)};
}

TEAM_FUNCTION bxw_box team_union(const bxw_team *team, bxw_box box) {
    box = bxw_box_block_union(box);
    bxw_box *boxes = reinterpret_cast<bxw_box *>(team->job->team);
    if (threadIdx.x == 0) {
        boxes[team->block] = box;
    }
    team_wait(team);
    return team->block_count == 1
               ? box
               : bxw_box_block_union(threadIdx.x < team->block_count ? boxes[threadIdx.x]
                                                                     : bxw_box_empty());
}

#define TEAM_BOUNDS(bounds, team, step, state, count)                                              \
    do {                                                                                           \
        (bounds) = bxw_box_empty();                                                                \
        for (uint32_t each = team_thread(team); each < (count); each += team_size(team)) {         \
            (bounds) = bxw_box_union(bounds, step((team)->job, state, each));                      \
        }                                                                                          \
        (bounds) = team_union(team, bounds);                                                       \
    } while (0)

// The sum of the values of the threads before this one, and of all.
TEAM_FUNCTION uint32_t block_scan(uint32_t value, uint32_t *total) {
    __shared__ uint32_t sums[WARP];
    const uint32_t in_warp = warp_running_sum(value);
    __syncthreads();
    if (warp_lane() == WARP - 1) {
        sums[threadIdx.x / WARP] = in_warp;
    }
    __syncthreads();
    const uint32_t sum = warp_lane() < blockDim.x / WARP ? sums[warp_lane()] : 0;
    const uint32_t running = warp_running_sum(sum);
    *total = warp_get(running, WARP - 1);
    return warp_get(running - sum, threadIdx.x / WARP) + in_warp - value;
}

TEAM_FUNCTION uint32_t team_scan(const bxw_team *team, uint32_t *values, uint32_t count) {
    const bxw_link share = team_share(team, count);
    uint32_t *own = values + share.first;
    uint32_t before = 0;
    uint32_t total = 0;
    if (team->block_count > 1) {
        uint32_t sum = 0;
        for (uint32_t index = threadIdx.x; index < share.count; index += blockDim.x) {
            sum += own[index];
        }
        block_scan(sum, &sum);
        if (threadIdx.x == 0) {
            team->job->team[team->block] = sum;
        }
        team_wait(team);
        sum = threadIdx.x < team->block_count ? team->job->team[threadIdx.x] : 0;
        block_scan(threadIdx.x < team->block ? sum : 0, &before);
        block_scan(sum, &total);
    }
    for (uint32_t tile = 0; tile < share.count; tile += blockDim.x) {
        const uint32_t index = tile + threadIdx.x;
        uint32_t sum = 0;
        const uint32_t prefix = block_scan(index < share.count ? own[index] : 0, &sum);
        if (index < share.count) {
            own[index] = before + prefix;
        }
        before += sum;
    }
    team_wait(team);
    return team->block_count > 1 ? total : before;
}

#include "cuda/sort.cuh"

#endif
