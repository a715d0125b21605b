// How large a tree's inner nodes are beside its faces, which is what refits make worse.
#ifndef BOXWOOD_BUILD_AREA_H
#define BOXWOOD_BUILD_AREA_H

#include "build/binary.h"
#include "build/layered.h"
#include "build/wide.h"

typedef struct area_state {
    bxw_sizes *sizes;
    uint32_t first, count;
} area_state;

BXW_SHARED bxw_box area_compact_box(const bxw_build_job *job, uint32_t index) {
    const bxw_compact_node node = layered_nodes(job)[index];
    const bxw_box box = {{0, 0, 0}, layered_size(job->header->grid.cell, node)};
    return bxw_compact_is_empty(node) ? bxw_box_empty() : box;
}

BXW_SHARED bxw_box area_node_box(const bxw_build_job *job, uint32_t node) {
    if (job->plan.layout != BXW_LAYOUT_BINARY) {
        return job->records ? wide_node_box(job, node) : area_compact_box(job, node);
    }
    const bxw_binary_child *children = job->binary[node].children;
    return bxw_box_union(bxw_binary_box(children[0]), bxw_binary_box(children[1]));
}

BXW_SHARED void area_node_step(const bxw_build_job *job, const void *shared, uint32_t sample) {
    const area_state *state = (const area_state *)shared;
    mean_add(&state->sizes->nodes,
             area_node_box(job, state->first + (sample * mean_stride(state->count))));
}

BXW_SHARED void area_face_step(const bxw_build_job *job, const void *shared, uint32_t sample) {
    const uint32_t place = sample * mean_stride(job->count);
    mean_add(&((const area_state *)shared)->sizes->faces,
             job->records ? bxw_record_box(&job->records[place]) : bxw_mesh_box(&job->mesh, place));
}

TEAM_FUNCTION void area_measure(const bxw_team *team, bxw_sizes *sizes, bool with_faces) {
    const bxw_build_job *job = team->job;
    const bxw_layout layout = job->plan.layout;
    area_state state = {sizes, 0, 0};
    for (const uint32_t *size = job->header->level_sizes; layout != BXW_LAYOUT_BINARY && *size;
         size++) {
        state.count += *size;
    }
    if (layout == BXW_LAYOUT_COMPACT) {
        state.first = layered_first_leaf(&job->plan, job->count) - state.count;
    } else if (layout == BXW_LAYOUT_BINARY && job->count) {
        state.first = 1;
        state.count = job->count - 1;
    }
    TEAM_EACH(team, area_face_step, &state,
              with_faces ? divide_up(job->count, mean_stride(job->count)) : 0);
    TEAM_DO(team, area_node_step, &state, divide_up(state.count, mean_stride(state.count)));
}

// A tree is measured by its first refit, so one that is never refitted pays nothing. A wide tree's
// records move before that, and are measured as they do; the build measures a compact tree's faces.
BXW_SHARED void area_before_move(const bxw_build_job *job, uint32_t record) {
    if (!job->header->measured && record % mean_stride(job->count) == 0) {
        mean_add(&job->header->built_sizes.faces, bxw_record_box(&job->records[record]));
    }
}

TEAM_FUNCTION void first_area_stage(const bxw_team *team) {
    bxw_header *header = team->job->header;
    if (!header->measured) {
        area_measure(team, &header->built_sizes, team->job->plan.layout == BXW_LAYOUT_BINARY);
        if (team_leads(team)) {
            header->measured = true;
        }
    }
}

// Leaves the present sizes in the stage's scratch.
TEAM_FUNCTION void area_stage(const bxw_team *team) {
    bxw_sizes *sizes = (bxw_sizes *)team->job->stage;
    if (team_leads(team)) {
        memset(sizes, 0, sizeof *sizes);
    }
    team_wait(team);
    area_measure(team, sizes, true);
}

#endif
