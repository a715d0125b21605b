// The tree's copy of the mesh.
#ifndef BOXWOOD_BUILD_RECORDS_H
#define BOXWOOD_BUILD_RECORDS_H

#include "build/faces.h"
#include "build/report.h"
#include "build/team.h"

BXW_SHARED void records_step(const bxw_build_job *job, const void *unused, uint32_t record) {
    (void)unused;
    job->records[record] = faces_record(&job->mesh, job->faces[record]);
}

TEAM_FUNCTION void records_stage(const bxw_team *team) {
    TEAM_EACH(team, records_step, NULL, team->job->count);
}

BXW_SHARED void keep_vertex(const bxw_build_job *job, uint32_t target, const bxw_array *vertices,
                            uint32_t row) {
    if (job->precise) {
        ((bxw_vec64 *)job->kept_vertices)[target] = bxw_array_vec64(vertices, row);
    } else {
        ((bxw_vec *)job->kept_vertices)[target] = bxw_array_vec(vertices, row);
    }
}

BXW_SHARED void keep_vertex_step(const bxw_build_job *job, const void *unused, uint32_t vertex) {
    (void)unused;
    keep_vertex(job, vertex, &job->mesh.vertices, vertex);
}

BXW_SHARED void keep_face_step(const bxw_build_job *job, const void *unused, uint32_t face) {
    (void)unused;
    for (int k = 0; k < 3; k++) {
        const uint64_t index = (uint64_t)bxw_mesh_index(&job->mesh, face, k);
        job->kept_indices[(3 * (size_t)face) + k] = index < BXW_NONE ? (uint32_t)index : BXW_NONE;
    }
}

// A compact tree keeps the mesh's arrays in place of records, and a tree with an origin keeps the
// vertices for computing winners in double.
TEAM_FUNCTION void keep_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    TEAM_EACH(team, keep_vertex_step, NULL, job->kept_vertices ? job->mesh.vertex_count : 0);
    TEAM_EACH(team, keep_face_step, NULL, job->kept_indices ? job->count : 0);
}

#endif
