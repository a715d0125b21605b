// The linear builder's schedule on the GPU.
#ifndef BOXWOOD_CUDA_LBVH_CUH
#define BOXWOOD_CUDA_LBVH_CUH

#include "build/lbvh.h"

// Most siblings lie within one block's places, and meet in shared memory. Only those left over meet
// through device memory, which takes a fence and a round trip for each level.
TEAM_FUNCTION void lbvh_tile(const bxw_build_job *job, uint32_t first, bool as_layout) {
    __shared__ bxw_binary_child seats[2 * EACH_THREADS];
    __shared__ uint32_t arrivals[EACH_THREADS];
    __syncthreads();
    arrivals[threadIdx.x] = 0;
    __syncthreads();

    const bool has_leaf = first + threadIdx.x < job->count;
    lbvh_cluster cluster = {};
    if (has_leaf) {
        cluster = lbvh_leaf(job, first + threadIdx.x, as_layout);
    }
    uint32_t seat = 0; // in the tile
    for (bool climbs = has_leaf;;) {
        seat = cluster.seat - (2 * first);
        climbs = climbs && seat < 2 * EACH_THREADS;
        if (climbs) {
            seats[seat] = cluster.child;
            climbs = atomicAdd(&arrivals[seat / 2], 1U) != 0;
        }
        if (!__syncthreads_or(climbs)) {
            break;
        }
        if (climbs) {
            lbvh_join(job, &cluster, seats[seat ^ 1U], as_layout);
        }
    }
    if (has_leaf && (seat >= 2 * EACH_THREADS || arrivals[seat / 2] == 1)) {
        lbvh_climb(job, &cluster, as_layout);
    }
}

TEAM_FUNCTION void lbvh_tiles(const bxw_team *team, bool as_layout) {
    if (team_leads(team)) {
        binary_begin(team->job);
    }
    for (uint32_t first = team->block * EACH_THREADS; first < team->job->count;
         first += team_size(team)) {
        lbvh_tile(team->job, first, as_layout);
    }
}

TEAM_FUNCTION void lbvh_stage(const bxw_team *team) {
    lbvh_tiles(team, false);
}

TEAM_FUNCTION void lbvh_layout_stage(const bxw_team *team) {
    lbvh_tiles(team, true);
}

#endif
