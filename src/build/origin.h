// The frame of a float64 mesh. Its origin is the nearest point to zero of the bounds of the faces'
// centres, so a mesh around zero stays where it is, and a distant one keeps its detail in float32.
#ifndef BOXWOOD_BUILD_ORIGIN_H
#define BOXWOOD_BUILD_ORIGIN_H

#include "build/team.h"

BXW_SHARED bxw_box origin_step(const bxw_build_job *job, const void *unused, uint32_t index) {
    (void)unused;
    bxw_record record;
    if (job->refits && job->records) {
        record = job->records[index];
        bxw_record_move(&record, &job->mesh);
    } else {
        record = bxw_mesh_record(&job->mesh, index);
    }
    return bxw_box_extend(bxw_box_empty(), bxw_box_centre(bxw_record_box(&record)));
}

// Bounds are float32: a second pass finds the digits that the first lost.
TEAM_FUNCTION void origin_stage(const bxw_team *team) {
    bxw_vec64 *origin = &team->job->header->origin;
    if (team_leads(team)) {
        *origin = bxw_vec_make64(0, 0, 0);
    }
    for (int pass = 0; pass < 2 && team->job->mesh.origin; pass++) {
        team_wait(team);
        bxw_box bounds;
        TEAM_BOUNDS(bounds, team, origin_step, NULL, team->job->count);
        if (team_leads(team) && !bxw_box_is_empty(bounds)) {
            const bxw_vec shift = bxw_vec_make(bxw_min(bxw_max(bounds.lower.x, 0), bounds.upper.x),
                                               bxw_min(bxw_max(bounds.lower.y, 0), bounds.upper.y),
                                               bxw_min(bxw_max(bounds.lower.z, 0), bounds.upper.z));
            *origin = bxw_add_scaled64(*origin, bxw_widen(shift), 1);
        }
    }
}

#endif
