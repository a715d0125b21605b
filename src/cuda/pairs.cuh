// Pairing's schedule: each step takes a thread a face.
#ifndef BOXWOOD_CUDA_PAIRS_CUH
#define BOXWOOD_CUDA_PAIRS_CUH

#include "build/pairs.h"

BXW_SHARED void pairs_hash_step(const bxw_build_job *job, const void *shared, uint32_t face) {
    const bxw_record record = faces_record(&job->mesh, face);
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        ((const pairs_state *)shared)->corners[(3 * (size_t)face) + k] =
            pairs_hash(record.corners[k].position, record.corners[2].position.x);
    }
    job->partners[face] = 0;
}

BXW_SHARED void pairs_neighbour_step(const bxw_build_job *job, const void *shared, uint32_t face) {
    const pairs_state *state = (const pairs_state *)shared;
    const uint32_t *corners = state->corners + (3 * (size_t)face);
    const uint32_t own[3] = {corners[0], corners[1], corners[2]};
    uint32_t behind = 0;
    uint32_t ahead = 0;
    for (uint32_t gap = 1; gap <= bxw_umin(PAIR_REACH, face); gap++) {
        behind |= pairs_share_edge(own, corners - (3 * (size_t)gap)) << gap;
    }
    for (uint32_t gap = 1; gap <= bxw_umin(PAIR_REACH, job->count - 1 - face); gap++) {
        ahead |= pairs_share_edge(own, corners + (3 * (size_t)gap)) << gap;
    }
    state->neighbours[2 * (size_t)face] = own[0] ? behind : 0;
    state->neighbours[(2 * (size_t)face) + 1] = own[0] ? ahead : 0;
}

// Each free face picks the free neighbour whose box is most like its own.
BXW_SHARED void pairs_choose_step(const bxw_build_job *job, const void *shared, uint32_t face) {
    const pairs_state *state = (const pairs_state *)shared;
    const uint32_t *words = state->neighbours + (2 * (size_t)face);
    const bool seeks = !job->partners[face] && words[0] | words[1];
    const bxw_box own = seeks ? faces_box(&job->mesh, face) : bxw_box_empty();
    uint32_t least = BXW_NONE;
    for (uint32_t ahead = 0; ahead < 2 && seeks; ahead++) {
        for (uint32_t gaps = words[ahead]; gaps; gaps &= gaps - 1) {
            const uint32_t gap = bxw_lowest_bit(gaps);
            const uint32_t other = ahead ? face + gap : face - gap;
            if (!job->partners[other]) {
                const bxw_box theirs = faces_box(&job->mesh, other);
                least =
                    bxw_umin(least, pairs_bid(own, theirs, bxw_umin(face, other), gap) - !ahead);
            }
        }
    }
    state->places[face] = least != BXW_NONE ? ploc_choice(least, face) : face;
}

BXW_SHARED void pairs_match_step(const bxw_build_job *job, const void *shared, uint32_t face) {
    const uint32_t *choices = ((const pairs_state *)shared)->places;
    if (choices[face] != face && choices[choices[face]] == face) {
        job->partners[face] = (int8_t)(choices[face] - face);
    }
}

BXW_SHARED void pairs_mark_step(const bxw_build_job *job, const void *shared, uint32_t face) {
    ((const pairs_state *)shared)->places[face] = job->partners[face] >= 0;
}

BXW_SHARED void pairs_list_step(const bxw_build_job *job, const void *shared, uint32_t face) {
    if (job->partners[face] >= 0) {
        job->references[((const pairs_state *)shared)->places[face]] = face;
    }
}

TEAM_FUNCTION void pair_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    bxw_arena arena = {job->stage, 0};
    const pairs_state state = pairs_divide(&arena, job->count);
    TEAM_DO(team, pairs_hash_step, &state, job->count);
    TEAM_DO(team, pairs_neighbour_step, &state, job->count);
    for (int round = 0; round < PAIR_ROUNDS; round++) {
        TEAM_DO(team, pairs_choose_step, &state, job->count);
        TEAM_DO(team, pairs_match_step, &state, job->count);
    }
    TEAM_DO(team, pairs_mark_step, &state, job->count);
    const uint32_t reference_count = team_scan(team, state.places, job->count);
    TEAM_EACH(team, pairs_list_step, &state, job->count);
    if (team_leads(team)) {
        job->header->pair_count = job->count - reference_count;
    }
}

#endif
