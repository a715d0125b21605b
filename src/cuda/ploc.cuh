// The hierarchical PLOC schedule on the GPU: lanes climb on their own, and whenever one finishes a
// range, the whole warp merges that range's clusters, one a lane. Nothing waits for anything.
#ifndef BOXWOOD_CUDA_PLOC_CUH
#define BOXWOOD_CUDA_PLOC_CUH

#include "build/ploc.h"

// Moves the clusters that have a name to the lowest lanes, and returns how many there are.
TEAM_FUNCTION uint32_t ploc_compact(ploc_cluster *cluster) {
    __shared__ uint8_t sources[EACH_THREADS];
    uint8_t *own = &sources[threadIdx.x - warp_lane()];
    const uint32_t alive = __ballot_sync(ALL_LANES, cluster->name != BXW_NONE);
    if (cluster->name != BXW_NONE) {
        own[bxw_count_bits(alive & bxw_bits_below(warp_lane()))] =
            static_cast<uint8_t>(warp_lane());
    }
    __syncwarp();
    const uint32_t count = bxw_count_bits(alive);
    const uint32_t source = warp_lane() < count ? own[warp_lane()] : 0;
    __syncwarp();
    cluster->child = warp_get(cluster->child, source);
    cluster->name = warp_get(cluster->name, source);
    cluster->name = warp_lane() < count ? cluster->name : BXW_NONE;
    return count;
}

// As ploc_choose, but a pair's bid is worked out once and handed to its right-hand lane.
TEAM_FUNCTION uint32_t ploc_warp_choose(const bxw_build_job *job, bxw_box box, uint32_t count) {
    const uint32_t lane = warp_lane();
    uint32_t least = BXW_NONE;
    for (uint32_t gap = 1; gap <= job->plan.radius; gap++) {
        const uint32_t bid = ploc_bid(job, box, warp_get(box, lane + gap), lane, gap);
        const uint32_t from_left = __shfl_up_sync(ALL_LANES, bid, gap) - 1;
        least = bxw_umin(least, lane + gap < count ? bid : BXW_NONE);
        least = bxw_umin(least, lane >= gap ? from_left : BXW_NONE);
    }
    return ploc_choice(least, lane) % WARP;
}

TEAM_FUNCTION void ploc_reduce(const bxw_build_job *job, const ploc_climb_state *state,
                               ploc_range range) {
    const uint32_t lane = warp_lane();
    const uint32_t goal = ploc_is_root(job, range) ? 1 : PLOC_KEPT;
    ploc_cluster cluster = ploc_fetch(job, state, range, lane);
    for (uint32_t count; (count = ploc_compact(&cluster)) > goal;) {
        const uint32_t choice = ploc_warp_choose(job, bxw_binary_box(cluster.child), count);
        const bool mutual = warp_get(choice, choice) == lane && lane < count;
        const ploc_cluster partner = {warp_get(cluster.child, choice),
                                      warp_get(cluster.name, choice)};
        if (mutual && lane < choice) {
            cluster = ploc_merge(job, cluster, partner);
        }
        cluster.name = mutual && lane > choice ? BXW_NONE : cluster.name;
    }
    if (lane < PLOC_KEPT) {
        ploc_hand_on(job, state, range, lane, cluster);
    }
}

TEAM_FUNCTION void ploc_warp(const bxw_build_job *job, const ploc_climb_state *state,
                             uint32_t first) {
    // A range that starts among this warp's places ends within PLOC_KEPT of them.
    const uint32_t place = first + warp_lane();
    const uint64_t near_borders = __ballot_sync(ALL_LANES, ploc_is_border(job, place));
    const uint64_t far_borders =
        __ballot_sync(ALL_LANES, warp_lane() < PLOC_KEPT && ploc_is_border(job, place + WARP));
    const uint64_t borders = (near_borders | far_borders << WARP) >> warp_lane();
    bool climbing = borders & 1U && place < job->count;
    const uint32_t end =
        climbing ? place + 1 + bxw_lowest_bit(static_cast<uint32_t>(borders >> 1)) : 0;
    ploc_range range = {place, end, end};
    while (__any_sync(ALL_LANES, climbing)) {
        climbing = climbing && (ploc_is_root(job, range) || ploc_meet(job, state, &range));
        // The warp's barriers carry what the lanes wrote, and what a meeting made visible, between
        // them and the one lane whose fences publish it.
        __syncwarp();
        for (uint32_t ready = __ballot_sync(ALL_LANES, climbing); ready; ready &= ready - 1) {
            ploc_reduce(job, state, warp_get(range, bxw_lowest_bit(ready)));
        }
        __syncwarp();
        climbing = climbing && !ploc_is_root(job, range);
    }
}

TEAM_FUNCTION void ploc_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    if (team_leads(team)) {
        binary_begin(job);
    }
    bxw_arena arena = {job->stage, 0};
    const ploc_climb_state state = ploc_climb_divide(&arena, job->count);
    for (uint32_t first = team_thread(team) - warp_lane(); first < job->count;
         first += team_size(team)) {
        ploc_warp(job, &state, first);
    }
}

#endif
