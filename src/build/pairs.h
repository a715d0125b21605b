// Pairs triangles that share an edge and lie within 31 faces of each other. The order, and the SAH
// builder, then work on references: a pair, or a face alone. That is about half as many items.
// Afterwards each pair becomes two places under one node, so no later stage knows of pairs.
#ifndef BOXWOOD_BUILD_PAIRS_H
#define BOXWOOD_BUILD_PAIRS_H

#include "build/ploc.h"

enum {
    PAIR_REACH = 31,
    PAIR_ROUNDS = 2,
    PAIR_LEVEL = BXW_BINARY_MAX_DEPTH - 2, // below every joint of an order
};

BXW_SHARED uint32_t pairs_item_count(const bxw_build_job *job) {
    return job->count - (job->references ? job->header->pair_count : 0);
}

BXW_SHARED uint32_t pairs_first_face(const bxw_build_job *job, uint32_t item) {
    return job->references ? job->references[item] : item;
}

BXW_SHARED bxw_box pairs_item_box(const bxw_build_job *job, uint32_t item) {
    const uint32_t face = pairs_first_face(job, item);
    const bxw_box box = faces_box(&job->mesh, face);
    return job->references && job->partners[face]
               ? bxw_box_union(box, faces_box(&job->mesh, face + job->partners[face]))
               : box;
}

typedef struct pairs_state {
    // A hash of each corner's position, so that unwelded meshes pair too. A collision costs speed
    // alone. All three are 0 for a face that cannot pair.
    uint32_t *corners;
    uint32_t *neighbours; // two words a face, behind it and ahead: a bit for each distance
    uint32_t *places;     // first each face's choice
} pairs_state;

BXW_SHARED pairs_state pairs_divide(bxw_arena *arena, uint32_t count) {
    pairs_state state;
    state.corners = ARENA_TAKE(arena, uint32_t, 3 * (size_t)count);
    state.neighbours = ARENA_TAKE(arena, uint32_t, 2 * (size_t)count);
    state.places = ARENA_TAKE(arena, uint32_t, count);
    return state;
}

BXW_SHARED uint32_t pairs_mix(uint32_t hash, float value) {
    hash = (hash ^ bxw_float_bits(value + 0.0F)) * 0x9e3779b1U;
    return (hash ^ hash >> 15) * 0x85ebca77U;
}

// `last_x`, of the face's third corner, is NaN if the face is inactive or no triangle.
BXW_SHARED uint32_t pairs_hash(bxw_vec corner, float last_x) {
    const uint32_t hash = pairs_mix(pairs_mix(pairs_mix(1, corner.x), corner.y), corner.z);
    return isnan(last_x) ? 0 : hash | 1U;
}

// How `face` bids for the one `gap` faces on: the less their boxes grow by the union, the lower.
BXW_SHARED uint32_t pairs_bid(bxw_box own, bxw_box theirs, uint32_t face, uint32_t gap) {
    const bxw_box both = bxw_box_union(own, theirs);
    const float shrink = bxw_normaliser(bxw_magnitude(bxw_box_size(both)));
    const float growth = bxw_box_scaled_area(both, shrink) /
                         (bxw_box_scaled_area(own, shrink) + bxw_box_scaled_area(theirs, shrink));
    return ploc_bid_of(growth, face, gap);
}

BXW_SHARED uint32_t pairs_share_edge(const uint32_t own[3], const uint32_t other[3]) {
    uint32_t shared = 0;
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        shared += (own[k] == other[0]) | (own[k] == other[1]) | (own[k] == other[2]);
    }
    return shared >= 2;
}

// The order of the references is set aside in `corners` and `neighbours`.
BXW_SHARED void unpair_save_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    const pairs_state *state = (const pairs_state *)shared;
    const uint32_t face = job->references[job->items[place]];
    state->corners[place] = face;
    state->neighbours[place] = place ? job->joints[place] : 0;
    state->places[place] = job->partners[face] ? 2 : 1;
}

BXW_SHARED void unpair_spread_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    const pairs_state *state = (const pairs_state *)shared;
    const uint32_t face = state->corners[place];
    const uint32_t target = state->places[place];
    job->items[target] = face;
    job->joints[target] = state->neighbours[place];
    if (job->partners[face]) {
        job->items[target + 1] = face + job->partners[face];
        job->joints[target + 1] = PAIR_LEVEL << 1;
    }
}

TEAM_FUNCTION void unpair_stage(const bxw_team *team) {
    const uint32_t count = pairs_item_count(team->job);
    bxw_arena arena = {team->job->stage, 0};
    const pairs_state state = pairs_divide(&arena, team->job->count);
    TEAM_DO(team, unpair_save_step, &state, count);
    team_scan(team, state.places, count);
    TEAM_EACH(team, unpair_spread_step, &state, count);
}

#endif
