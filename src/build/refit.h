// New boxes for each layout, from the leaves up.
#ifndef BOXWOOD_BUILD_REFIT_H
#define BOXWOOD_BUILD_REFIT_H

#include "build/area.h"

// Gives a record its new positions, and returns its box.
BXW_SHARED bxw_box refit_move(const bxw_build_job *job, uint32_t index) {
    bxw_record record = job->records[index];
    faces_move(&record, &job->mesh);
    job->records[index] = record;
    return bxw_record_box(&record);
}

BXW_SHARED void refit_move_step(const bxw_build_job *job, const void *unused, uint32_t record) {
    (void)unused;
    area_before_move(job, record);
    refit_move(job, record);
}

TEAM_FUNCTION void move_stage(const bxw_team *team) {
    TEAM_EACH(team, refit_move_step, NULL, team->job->count);
}

BXW_SHARED void refit_binary_step(const bxw_build_job *job, const void *unused, uint32_t record) {
    (void)unused;
    binary_fit(job, record, refit_move(job, record), true);
}

TEAM_FUNCTION void refit_binary_stage(const bxw_team *team) {
    TEAM_EACH(team, refit_binary_step, NULL, team->job->count);
}

BXW_SHARED bxw_box refit_slot_box(const bxw_build_job *job, bxw_wide_links links, uint32_t slot) {
    const bxw_link link = bxw_wide_link(links, slot);
    bxw_box box =
        links.present & 8U << (4 * slot) ? wide_node_box(job, link.first) : bxw_box_empty();
    BXW_UNROLL
    for (uint32_t k = 0; k < BXW_WIDE_LEAF_SIZE; k++) {
        if (k < link.count) {
            bxw_record record;
            bxw_load(&record, &job->records[link.first + k], sizeof record);
            box = bxw_box_union(box, bxw_record_box(&record));
        }
    }
    return box;
}

// An octet's step. An idle octet is given BXW_NONE.
BXW_SHARED void refit_wide_step(const bxw_build_job *job, const void *shared, uint32_t turn) {
    const uint32_t index = ((const wide_level *)shared)->first + turn;
    const bxw_wide_links nothing = {0, 0, 0, 0};
    const bxw_wide_links links = turn != BXW_NONE ? *wide_links(job, index) : nothing;
    bxw_box boxes[OCTET_SIZE];
    uint32_t slots[OCTET_SIZE];
    OCTET_EACH(l) {
        slots[l] = octet_lane(l);
        boxes[l] = refit_slot_box(job, links, slots[l]);
    }
    const bxw_box all = octet_union(boxes);
    if (turn != BXW_NONE) {
        wide_store_boxes(job, index, slots, boxes, all);
    }
}

// Does the levels above `level`, up to the one at index `last`.
TEAM_FUNCTION void refit_wide_levels(const bxw_team *team, wide_level *level, uint32_t last) {
    while (level->index > last) {
        level->count = team->job->header->level_sizes[--level->index];
        level->first -= level->count;
        TEAM_EACH_OCTET(team, refit_wide_step, level, level->count);
        team_wait(team);
    }
}

// Follows move_stage.
TEAM_FUNCTION void refit_wide_stage(const bxw_team *team) {
    first_area_stage(team);
    wide_level level = {0, 0, 0, false};
    for (const uint32_t *sizes = team->job->header->level_sizes; sizes[level.index];
         level.index++) {
        level.first += sizes[level.index];
    }
    refit_wide_levels(team, &level, WIDE_TOP_LEVELS);
    bxw_team few;
    if (team_narrow(team, &few)) {
        refit_wide_levels(&few, &level, 0);
    }
}

BXW_SHARED void refit_compact_step(const bxw_build_job *job, const void *shared, uint32_t turn) {
    const uint32_t index = ((const layered_state *)shared)->first + turn;
    layered_fit(layered_nodes(job), index, layered_nodes(job)[index].link);
}

TEAM_FUNCTION void refit_compact_stage(const bxw_team *team) {
    first_area_stage(team);
    layered_state state;
    state.is_new = false;
    layered_fit_leaves(team, &state);
    for (const uint32_t *size = team->job->header->level_sizes; *size; size++) {
        state.first -= *size;
        TEAM_DO(team, refit_compact_step, &state, *size);
    }
    state.first = 0;
    TEAM_EACH(team, refit_compact_step, &state, 1);
}

#endif
