// The area of a tree's inner nodes over its root's, which is what refits make worse.
#ifndef BOXWOOD_BUILD_AREA_H
#define BOXWOOD_BUILD_AREA_H

#include "build/binary.h"
#include "build/layered.h"
#include "build/wide.h"

// The sum is an integer, so that it does not depend on the order of the threads.
#define AREA_UNIT 0x1p30F

enum { AREA_CHUNK = 8 };

typedef struct area_state {
    unsigned long long *sum;
    uint32_t first, count;
    float shrink, root;
} area_state;

BXW_SHARED bxw_box area_box(const bxw_build_job *job, uint32_t node) {
    if (job->plan.layout != BXW_LAYOUT_BINARY) {
        return wide_node_box(job, node);
    }
    const bxw_binary_child *children = job->binary[node].children;
    return bxw_box_union(bxw_binary_box(children[0]), bxw_binary_box(children[1]));
}

BXW_SHARED float area_of(const bxw_build_job *job, const area_state *state, uint32_t node) {
    return job->plan.layout == BXW_LAYOUT_COMPACT
               ? layered_area(&job->header->grid, layered_nodes(job)[node])
               : bxw_box_scaled_area(area_box(job, node), state->shrink);
}

BXW_SHARED void area_step(const bxw_build_job *job, const void *shared, uint32_t chunk) {
    const area_state *state = (const area_state *)shared;
    float sum = 0;
    for (uint32_t node = chunk * AREA_CHUNK;
         node < bxw_umin((chunk + 1) * AREA_CHUNK, state->count); node++) {
        sum += bxw_saturate(area_of(job, state, state->first + node) / state->root);
    }
    atomic_add64(state->sum, (unsigned long long)(sum * AREA_UNIT));
}

// The root counts as 1 even if it has no area, so the sum is never 0.
TEAM_FUNCTION void area_measure(const bxw_team *team, unsigned long long *sum) {
    const bxw_build_job *job = team->job;
    const bxw_layout layout = job->plan.layout;
    area_state state = {sum, 1, layout == BXW_LAYOUT_BINARY ? job->count : 0, 1, 0};
    for (const uint32_t *size = job->header->level_sizes; layout != BXW_LAYOUT_BINARY && *size;
         size++) {
        state.count += *size;
    }
    if (layout == BXW_LAYOUT_COMPACT) {
        state.first = layered_first_leaf(&job->plan, job->count) - state.count;
    } else {
        state.count -= state.count != 0;
        state.shrink = bxw_normaliser(bxw_magnitude(bxw_box_size(area_box(job, 0))));
    }
    state.root = area_of(job, &state, 0);
    team_wait(team);
    if (team_leads(team)) {
        *sum = (unsigned long long)AREA_UNIT;
    }
    team_wait(team);
    TEAM_DO(team, area_step, &state, divide_up(state.count, AREA_CHUNK));
}

// A tree is measured by its first refit, so one that is never refitted pays nothing.
TEAM_FUNCTION void first_area_stage(const bxw_team *team) {
    if (!team->job->header->built_area) {
        area_measure(team, &team->job->header->built_area);
    }
}

// Leaves the present sum in the stage's scratch.
TEAM_FUNCTION void area_stage(const bxw_team *team) {
    area_measure(team, (unsigned long long *)team->job->stage);
}

#endif
