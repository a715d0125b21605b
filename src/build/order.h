// Puts faces, or query points, in Morton order.
//
// Keys have 32 bits. Where too many items share one, as beside a far outlier or in a dense cluster,
// each run of equal keys is keyed again within its own bounds, and sorted again. The device decides
// how many such rounds it takes, so the host never waits.
#ifndef BOXWOOD_BUILD_ORDER_H
#define BOXWOOD_BUILD_ORDER_H

#include "build/far.h"
#include "build/morton.h"
#include "build/pairs.h"
#include "build/report.h"

enum {
    ORDER_CROWD = 256,  // a run this long calls for another round
    ORDER_MIN_RUN = 16, // which keys every run this long again
    ORDER_ROUNDS = 32,  // at most; enough for the whole range of floats
    ORDER_KEY_BITS = 32,

};

typedef struct order_state {
    bxw_vec *centres;
    uint32_t *keys, *spare_keys, *spare_items;
    bxw_atomic_box *runs;
    uint32_t count, round;
    morton_grid grid; // of the first round
} order_state;

BXW_SHARED void order_divide(order_state *state, bxw_arena *arena, uint32_t count) {
    state->centres = ARENA_TAKE(arena, bxw_vec, count);
    state->keys = ARENA_TAKE(arena, uint32_t, count);
    state->spare_keys = ARENA_TAKE(arena, uint32_t, count);
    state->spare_items = ARENA_TAKE(arena, uint32_t, count);
    state->runs = ARENA_TAKE(arena, bxw_atomic_box, (count / ORDER_MIN_RUN) + 1);
}

// Below this level places part by their position, which keeps any tree within its depth limit.
BXW_SHARED uint32_t order_position_level(const bxw_build_job *job) {
    return job->plan.shallow ? ORDER_KEY_BITS : 3 * ORDER_KEY_BITS;
}

// The joint before `place`, for a split at `level` or, if that is too deep, by position.
BXW_SHARED uint32_t order_joint(const bxw_build_job *job, uint32_t place, uint32_t level) {
    const uint32_t limit = order_position_level(job);
    return (level < limit ? level : limit + 29 - bxw_lowest_bit(place)) << 1;
}

// Stores an item's centre, which is NaN if the item is inactive.
BXW_SHARED bxw_box order_centre_step(const bxw_build_job *job, const void *shared, uint32_t item) {
    bxw_vec centre;
    if (job->points.data) {
        centre = bxw_array_position(&job->points, item, job->mesh.origin);
        centre = bxw_in_range(centre) ? centre : bxw_vec_make(NAN, NAN, NAN);
    } else {
        centre = bxw_box_centre(pairs_item_box(job, item));
    }
    ((const order_state *)shared)->centres[item] = centre;
    return bxw_box_make(centre, centre);
}

BXW_SHARED bool order_active(bxw_vec centre) {
    return fabsf(centre.x) < INFINITY;
}

// Inactive items go last, where they form a subtree that no query enters.
BXW_SHARED uint32_t order_key(bxw_vec centre, uint32_t morton) {
    return order_active(centre) ? bxw_umin(morton, BXW_NONE - 1) : BXW_NONE;
}

BXW_SHARED void order_key_step(const bxw_build_job *job, const void *shared, uint32_t item) {
    const order_state *state = (const order_state *)shared;
    const bxw_vec centre = state->centres[item];
    state->keys[item] = order_key(centre, morton_key(&state->grid, centre));
    job->items[item] = item;
    if (job->report && !order_active(centre)) {
        report_inactive(job, pairs_first_face(job, item));
    }
}

// The level of keys that differ in the bits `change`. Equal ones compare by position, so coincident
// faces still form a shallow tree.
BXW_SHARED uint32_t order_key_level(uint32_t round, uint32_t change) {
    return change ? (round * ORDER_KEY_BITS) + 31 - bxw_highest_bit(change) : BXW_NONE;
}

// Reads the sorted keys: sets the joint before `place`, and looks for a crowd.
BXW_SHARED void order_joint_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    const order_state *state = (const order_state *)shared;
    const uint32_t key = state->keys[place];
    if (job->joints && place &&
        (!state->round || job->joints[place] >> 1 >= order_position_level(job))) {
        job->joints[place] =
            order_joint(job, place, order_key_level(state->round, key ^ state->keys[place - 1]));
    }
    if (place >= ORDER_CROWD && key == state->keys[place - ORDER_CROWD]) {
        const bxw_vec centre = state->centres[job->items[place]];
        const bxw_vec before = state->centres[job->items[place - 1]];
        if (order_active(centre) && bxw_magnitude(bxw_subtract(centre, before)) > 0) {
            flag_clear(job, state->round);
        }
    }
}

// How many of the `room` keys after `key`, in `direction`, equal it.
BXW_SHARED uint32_t order_run_reach(const uint32_t *key, int64_t direction, uint32_t room) {
    uint32_t reach = 0;
    uint32_t leap = 1;
    while (leap <= room && key[direction * leap] == *key) {
        reach = leap;
        leap *= 2;
    }
    for (leap = reach / 2; leap; leap /= 2) {
        if (reach + leap <= room && key[direction * (reach + leap)] == *key) {
            reach += leap;
        }
    }
    return reach;
}

// The places that share a key with `place`.
BXW_SHARED bxw_link order_run(const order_state *state, uint32_t place) {
    const uint32_t before = order_run_reach(state->keys + place, -1, place);
    const uint32_t after = order_run_reach(state->keys + place, 1, state->count - 1 - place);
    const bxw_link run = {place - before, before + 1 + after};
    return run;
}

BXW_SHARED void order_clear_step(const bxw_build_job *job, const void *shared, uint32_t run) {
    (void)job;
    ((const order_state *)shared)->runs[run] = bxw_atomic_box_make(bxw_box_empty());
}

BXW_SHARED void order_run_bounds_step(const bxw_build_job *job, const void *shared,
                                      uint32_t place) {
    const order_state *state = (const order_state *)shared;
    const bxw_link run = order_run(state, place);
    if (run.count >= ORDER_MIN_RUN) {
        shared_box_merge(&state->runs[run.first / ORDER_MIN_RUN],
                         bxw_box_extend(bxw_box_empty(), state->centres[job->items[place]]), NULL,
                         0);
    }
}

// Each place owns an equal share of all keys, and a run takes the largest aligned range that is
// sure to fit in its places' shares. Sorting then moves items within their runs alone.
BXW_SHARED void order_rekey_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    const order_state *state = (const order_state *)shared;
    const uint32_t share_bits = 31 - bxw_highest_bit(state->count);
    const bxw_link run = order_run(state, place);
    uint32_t key = place << share_bits;
    if (run.count >= ORDER_MIN_RUN) {
        const uint32_t bits = bxw_highest_bit(run.count) + share_bits - 1;
        const morton_grid grid =
            morton_grid_make(bxw_atomic_box_read(state->runs[run.first / ORDER_MIN_RUN]));
        key = ((run.first << share_bits) + bxw_bits_below(bits)) & ~bxw_bits_below(bits);
        key |= morton_key(&grid, state->centres[job->items[place]]) >> (32 - bits);
    }
    state->spare_keys[place] = key;
}

// Begins the tree's header, now that the bounds of the centres are known.
BXW_SHARED void order_begin(const bxw_build_job *job, bxw_box bounds) {
    bxw_header *header = job->header;
    header->data = report_tree_data(job);
    // The host copies all of it, so no byte stays unset. Other threads may be reading the rest.
    memset(&header->grid, 0, (size_t)((char *)&header->origin - (char *)&header->grid));
    memset(&header->built_sizes, 0, sizeof header->built_sizes);
    memset(&header->crowded, 0, (size_t)((char *)(header + 1) - (char *)&header->crowded));
    if (!job->references) {
        header->pair_count = 0;
    }
    const float reach = bxw_max(bxw_magnitude(bounds.lower), bxw_magnitude(bounds.upper));
    header->length_factor = bxw_normaliser(reach > 0 && reach < INFINITY ? reach * 0x1p-30F : 1);
    if (!job->mesh.origin) {
        header->origin = bxw_vec_make64(0, 0, 0);
    }
}

// The first stage that reads the faces calls this before it does, and order_settle after.
TEAM_FUNCTION void order_prepare(const bxw_team *team) {
    if (team->job->report && !team->job->tags && team_leads(team)) {
        report_begin(team->job);
    }
}

TEAM_FUNCTION void order_settle(const bxw_team *team, bxw_box centres) {
    TEAM_EACH(team, far_vote_step, NULL, team->job->report ? BXW_VOTERS : 0);
    if (team->job->header && team_leads(team)) {
        order_begin(team->job, centres);
    }
}

TEAM_FUNCTION bxw_box order_key_bounds(const bxw_team *team, const order_state *state) {
    const bxw_build_job *job = team->job;
    order_prepare(team);
    bxw_box bounds;
    TEAM_BOUNDS(bounds, team, order_centre_step, state, state->count);
    order_settle(team, bounds);
    if (job->plan.has_bounds) {
        const bxw_vec64 origin = job->mesh.origin ? *job->mesh.origin : bxw_vec_make64(0, 0, 0);
        bounds.lower = bxw_narrow(bxw_subtract64(job->plan.lower, origin));
        bounds.upper = bxw_narrow(bxw_subtract64(job->plan.upper, origin));
    }
    return bounds;
}

// Widens the bounds until `centre` is a third of the way across. No plane of any level passes near
// there, so a dense cluster stays whole until the cells are about its size.
BXW_SHARED bxw_box order_bounds_around(bxw_box bounds, bxw_vec centre) {
    const bxw_vec below = bxw_subtract(centre, bounds.lower);
    const bxw_vec third = bxw_greatest(below, bxw_scale(bxw_subtract(bounds.upper, centre), 0.5F));
    return bxw_box_make(bxw_subtract(centre, third), bxw_add_scaled(centre, third, 2));
}

// Sorts by the keys, sets the joints, and returns whether a crowd is left.
TEAM_FUNCTION bool order_sort(const bxw_team *team, const order_state *state) {
    uint32_t *const keys[2] = {state->keys, state->spare_keys};
    uint32_t *const items[2] = {team->job->items, state->spare_items};
    team_sort(team, keys, items, state->count);
    TEAM_DO(team, order_joint_step, state, state->count);
    return !team->job->flags[state->round];
}

TEAM_FUNCTION void order_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    order_state state;
    bxw_arena arena = {job->stage, 0};
    state.count = pairs_item_count(job);
    order_divide(&state, &arena, state.count);
    TEAM_EACH(team, flag_reset_step, NULL, ORDER_ROUNDS);
    const bxw_box bounds = order_key_bounds(team, &state);
    state.grid = morton_grid_make(bounds);
    state.round = 0;
    TEAM_DO(team, order_key_step, &state, state.count);
    for (bool may_shift = job->header != NULL;
         order_sort(team, &state) && state.round + 1 < ORDER_ROUNDS; may_shift = false) {
        // A tree's first crowd starts the first round again, around the middle item.
        const bxw_vec middle = state.centres[job->items[state.count / 2]];
        if (may_shift && order_active(middle)) {
            state.grid = morton_grid_make(order_bounds_around(bounds, middle));
            team_wait(team);
            TEAM_DO(team, order_key_step, &state, state.count);
            continue;
        }
        TEAM_DO(team, order_clear_step, &state, (state.count / ORDER_MIN_RUN) + 1);
        TEAM_DO(team, order_run_bounds_step, &state, state.count);
        TEAM_DO(team, order_rekey_step, &state, state.count);
        uint32_t *const rekeyed = state.spare_keys;
        state.spare_keys = state.keys;
        state.keys = rekeyed;
        state.round++;
    }
    if (job->header && team_leads(team)) {
        job->header->crowded = state.round != 0;
    }
}

#endif
