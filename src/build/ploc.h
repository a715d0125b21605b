// Parallel locally-ordered clustering: each cluster picks the neighbour, within a radius, whose
// union with it has the least area, and mutual choices merge. After Benthin et al., "PLOC++", 2022,
// and "H-PLOC", 2024.
//
// The hierarchical schedule, in the back ends, merges inside the linear builder's climb, a warp's
// worth at a time. The schedule of rounds, below, serves radii beyond that.
#ifndef BOXWOOD_BUILD_PLOC_H
#define BOXWOOD_BUILD_PLOC_H

#include "build/lbvh.h"

enum {
    // A range of the linear tree hands on at most this many clusters, so two fill a warp.
    PLOC_KEPT = 16,
    PLOC_FEW = 1024, // clusters that a narrow team finishes
    // Input such as nested boxes merges one pair a round. After this many, neighbours just pair up.
    PLOC_FREE_ROUNDS = 256,
};

typedef struct ploc_cluster {
    bxw_binary_child child;
    // Its lowest place, or BXW_NONE. A merge takes the right cluster's as its node, so nodes need
    // no counter.
    uint32_t name;
} ploc_cluster;

typedef struct ploc_list {
    bxw_binary_child *children;
    uint32_t *names;
} ploc_list;

BXW_SHARED ploc_list ploc_list_take(bxw_arena *arena, uint32_t count) {
    ploc_list list;
    list.children = ARENA_TAKE(arena, bxw_binary_child, count);
    list.names = ARENA_TAKE(arena, uint32_t, count);
    return list;
}

BXW_SHARED void ploc_store(ploc_list list, uint32_t index, ploc_cluster cluster) {
    list.children[index] = cluster.child;
    list.names[index] = cluster.name;
}

BXW_SHARED ploc_cluster ploc_load(ploc_list list, uint32_t index) {
    ploc_cluster cluster;
    load_fresh(&cluster.child, &list.children[index], sizeof cluster.child);
    cluster.name = BXW_DEVICE_OR_HOST(__ldcg(&list.names[index]), list.names[index]);
    return cluster;
}

// How the cluster at `left` bids for the one `gap` places on; that one bids the same, less 1. The
// least bid wins. Ties go to the nearer, and then to a pair that starts at an even place, so that
// identical boxes all pair off in one round.
BXW_SHARED uint32_t ploc_bid_of(float cost, uint32_t left, uint32_t gap) {
    return (bxw_float_bits(cost) & 0x7fffff00U) | (gap - 1) << 2 | (left & 1U) << 1 | 1U;
}

BXW_SHARED uint32_t ploc_bid(const bxw_build_job *job, bxw_box a, bxw_box b, uint32_t left,
                             uint32_t gap) {
    return ploc_bid_of(binary_box_area(job, bxw_box_union(a, b)), left, gap);
}

BXW_SHARED uint32_t ploc_choice(uint32_t bid, uint32_t index) {
    const uint32_t gap = (bid >> 2 & 63U) + 1;
    return bid & 1U ? index + gap : index - gap;
}

// The choice of one of at least two clusters.
BXW_SHARED uint32_t ploc_choose(const bxw_build_job *job, const bxw_binary_child *children,
                                uint32_t count, uint32_t index) {
    const uint32_t radius = job->plan.radius;
    const bxw_box own = bxw_binary_box(children[index]);
    uint32_t least = BXW_NONE;
    for (uint32_t gap = 1; gap <= bxw_umin(radius, count - 1 - index); gap++) {
        least =
            bxw_umin(least, ploc_bid(job, own, bxw_binary_box(children[index + gap]), index, gap));
    }
    for (uint32_t gap = 1; gap <= bxw_umin(radius, index); gap++) {
        least = bxw_umin(
            least, ploc_bid(job, own, bxw_binary_box(children[index - gap]), index - gap, gap) - 1);
    }
    return ploc_choice(least, index);
}

BXW_SHARED ploc_cluster ploc_merge(const bxw_build_job *job, ploc_cluster left,
                                   ploc_cluster right) {
    binary_put(job, 2 * right.name, left.child);
    binary_put(job, (2 * right.name) + 1, right.child);
    left.child = binary_join(job, left.child, right.child, right.name);
    return left;
}

// ---- The hierarchical schedule's climb

typedef struct ploc_climb_state {
    ploc_list kept; // a merged range's clusters, from its first place
    uint32_t *ends; // for each seat, the far end of the range that took it
} ploc_climb_state;

BXW_SHARED ploc_climb_state ploc_climb_divide(bxw_arena *arena, uint32_t count) {
    ploc_climb_state state;
    state.kept = ploc_list_take(arena, count);
    state.ends = ARENA_TAKE(arena, uint32_t, 2 * (size_t)count);
    return state;
}

// A node of the linear tree. The root of a small mesh has an empty second half.
typedef struct ploc_range {
    uint32_t first, middle, end;
} ploc_range;

// Whether the node that parts before `place` is too large to hand on unmerged. Climbs start at the
// ranges between such places, which saves the meetings of the lowest levels.
BXW_SHARED bool ploc_is_border(const bxw_build_job *job, uint32_t place) {
    const int32_t level = lbvh_level(job, place);
    uint32_t first = place - 1;
    uint32_t end = place + 1;
    while (level >= 0 && end - first <= PLOC_KEPT && lbvh_level(job, first) > level) {
        first--;
    }
    while (level >= 0 && end - first <= PLOC_KEPT && lbvh_level(job, end) > level) {
        end++;
    }
    return level < 0 || end - first > PLOC_KEPT;
}

BXW_SHARED bool ploc_is_root(const bxw_build_job *job, ploc_range range) {
    return range.end - range.first == job->count;
}

// Turns a finished range into its parent, if its sibling is finished too.
BXW_SHARED bool ploc_meet(const bxw_build_job *job, const ploc_climb_state *state,
                          ploc_range *range) {
    const uint32_t seat = lbvh_seat_of(job, range->first, range->end);
    state->ends[seat] = seat % 2 ? range->end : range->first;
    if (!atomic_meet(&job->joints[seat / 2])) {
        return false;
    }
    const uint32_t other =
        BXW_DEVICE_OR_HOST(__ldcg(&state->ends[seat ^ 1U]), state->ends[seat ^ 1U]);
    range->first = seat % 2 ? other : range->first;
    range->middle = seat / 2;
    range->end = seat % 2 ? range->end : other;
    return true;
}

// The cluster that `slot`, one of twice PLOC_KEPT, gets from the two halves of a range.
BXW_SHARED ploc_cluster ploc_fetch(const bxw_build_job *job, const ploc_climb_state *state,
                                   ploc_range range, uint32_t slot) {
    const uint32_t first = slot < PLOC_KEPT ? range.first : range.middle;
    const uint32_t end = slot < PLOC_KEPT ? range.middle : range.end;
    const uint32_t place = first + (slot % PLOC_KEPT);
    ploc_cluster cluster = {bxw_binary_make(bxw_box_empty(), 0, 0), BXW_NONE};
    if (end - first > PLOC_KEPT) {
        cluster = ploc_load(state->kept, place);
    } else if (place < end) {
        cluster.child = binary_leaf_at(job, place);
        cluster.name = place;
    }
    return cluster;
}

// Leaves what is in one of the first PLOC_KEPT slots of a merged range to its parent.
BXW_SHARED void ploc_hand_on(const bxw_build_job *job, const ploc_climb_state *state,
                             ploc_range range, uint32_t slot, ploc_cluster cluster) {
    if (!ploc_is_root(job, range)) {
        ploc_store(state->kept, range.first + slot, cluster);
    } else if (slot == 0) {
        binary_put(job, 0, cluster.child);
    }
}

// ---- The schedule of rounds

typedef struct ploc_round_state {
    ploc_list from, to;
    uint32_t *choices, *places;
    uint32_t count, round;
} ploc_round_state;

BXW_SHARED ploc_round_state ploc_round_divide(bxw_arena *arena, uint32_t count) {
    ploc_round_state state;
    state.from = ploc_list_take(arena, count);
    state.to = ploc_list_take(arena, count);
    state.choices = ARENA_TAKE(arena, uint32_t, count);
    state.places = ARENA_TAKE(arena, uint32_t, count);
    state.count = count;
    state.round = 0;
    return state;
}

BXW_SHARED void ploc_leaf_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    const ploc_cluster leaf = {binary_leaf_at(job, place), place};
    ploc_store(((const ploc_round_state *)shared)->from, place, leaf);
}

BXW_SHARED void ploc_choose_step(const bxw_build_job *job, const void *shared, uint32_t index) {
    const ploc_round_state *state = (const ploc_round_state *)shared;
    const uint32_t partner = (index ^ 1U) < state->count ? index ^ 1U : index - 1;
    state->choices[index] = state->round < PLOC_FREE_ROUNDS
                                ? ploc_choose(job, state->from.children, state->count, index)
                                : partner;
}

// The left one of a mutual pair takes in the right one.
BXW_SHARED bool ploc_survives(const ploc_round_state *state, uint32_t index) {
    const uint32_t choice = state->choices[index];
    return choice > index || state->choices[choice] != index;
}

BXW_SHARED void ploc_mark_step(const bxw_build_job *job, const void *shared, uint32_t index) {
    (void)job;
    const ploc_round_state *state = (const ploc_round_state *)shared;
    state->places[index] = ploc_survives(state, index);
}

BXW_SHARED void ploc_merge_step(const bxw_build_job *job, const void *shared, uint32_t index) {
    const ploc_round_state *state = (const ploc_round_state *)shared;
    if (ploc_survives(state, index)) {
        ploc_cluster cluster = ploc_load(state->from, index);
        if (state->choices[state->choices[index]] == index) {
            cluster = ploc_merge(job, cluster, ploc_load(state->from, state->choices[index]));
        }
        ploc_store(state->to, state->places[index], cluster);
    }
}

TEAM_FUNCTION void ploc_rounds_until(const bxw_team *team, ploc_round_state *state,
                                     uint32_t count) {
    for (; state->count > count; state->round++) {
        TEAM_DO(team, ploc_choose_step, state, state->count);
        TEAM_DO(team, ploc_mark_step, state, state->count);
        const uint32_t survivors = team_scan(team, state->places, state->count);
        TEAM_DO(team, ploc_merge_step, state, state->count);
        const ploc_list spare = state->from;
        state->from = state->to;
        state->to = spare;
        state->count = survivors;
    }
}

TEAM_FUNCTION void ploc_rounds_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    bxw_arena arena = {job->stage, 0};
    ploc_round_state state = ploc_round_divide(&arena, job->count);
    TEAM_DO(team, ploc_leaf_step, &state, job->count);
    ploc_rounds_until(team, &state, PLOC_FEW);
    bxw_team few;
    if (team_narrow(team, &few)) {
        ploc_rounds_until(&few, &state, 1);
    }
    if (team_leads(team)) {
        binary_begin(job);
        if (job->count) {
            binary_put(job, 0, state.from.children[0]);
        }
    }
}

#endif
