// Copies one geometry of any shape into a tree's own arrays, in the one form that builders read
// (see bxw_mesh).
#ifndef BOXWOOD_BUILD_GATHER_H
#define BOXWOOD_BUILD_GATHER_H

#include "build/records.h"

BXW_SHARED uint32_t gather_corner_count(bxw_shape shape) {
    if (bxw_shape_is_flat(shape)) {
        return shape == BXW_SHAPE_QUADS ? 4 : 3;
    }
    return shape == BXW_SHAPE_SPHERES || shape == BXW_SHAPE_POINTS ? 1 : 2;
}

BXW_SHARED void gather_vertex_step(const bxw_build_job *job, const void *unused, uint32_t vertex) {
    (void)unused;
    keep_vertex(job, job->input.part.first_row + vertex, &job->input.vertices, vertex);
}

BXW_SHARED uint32_t gather_radius_row(const bxw_part *part, uint32_t face) {
    return part->first_row + part->vertex_count + face;
}

// The radius is read as a vertex whose three columns are one.
BXW_SHARED void gather_radius_step(const bxw_build_job *job, const void *unused, uint32_t face) {
    (void)unused;
    bxw_array radii = job->input.radii;
    radii.column_stride = 0;
    keep_vertex(job, gather_radius_row(&job->input.part, face), &radii, face);
}

BXW_SHARED void gather_face_step(const bxw_build_job *job, const void *unused, uint32_t face) {
    (void)unused;
    const bxw_part *part = &job->input.part;
    const bxw_shape shape = bxw_tag_shape(part->tag);
    const uint32_t corner_count = gather_corner_count(shape);
    const uint32_t first = part->first + (face * bxw_tag_halves(part->tag));
    uint32_t rows[4];
    bool valid = true;
    BXW_UNROLL
    for (uint32_t k = 0; k < 4; k++) {
        const uint32_t corner = bxw_umin(k, corner_count - 1);
        const uint64_t index =
            job->input.indices.data
                ? (uint64_t)bxw_array_integer(&job->input.indices, face, (int)corner)
                : ((uint64_t)face * corner_count) + corner;
        if (valid && index >= part->vertex_count) {
            report_index(job, first, index);
            valid = false;
        }
        rows[k] = part->first_row + (uint32_t)index;
    }
    for (uint32_t half = 0; half < bxw_tag_halves(part->tag); half++) {
        uint32_t *indices = job->kept_indices + (3 * ((size_t)first + half));
        const uint32_t own = half ? rows[2] : rows[0];
        indices[0] = valid ? own : BXW_NONE;
        indices[1] = half ? rows[3] : rows[1];
        indices[2] = half ? rows[1] : rows[3];
        indices[2] = bxw_shape_has_radius(shape) ? gather_radius_row(part, face) : indices[2];
        job->tags[first + half] = part->tag;
    }
}

// Comes before the first geometry of a build.
TEAM_FUNCTION void gather_begin_stage(const bxw_team *team) {
    if (team_leads(team)) {
        report_begin(team->job);
    }
}

// A refit copies only the vertices and radii that it is given.
TEAM_FUNCTION void gather_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    const bxw_part *part = &job->input.part;
    if (team_leads(team) && !job->refits) {
        job->firsts[bxw_tag_geometry(part->tag)] = part->first;
        job->firsts[bxw_tag_geometry(part->tag) + 1] =
            part->first + (part->face_count * bxw_tag_halves(part->tag));
    }
    TEAM_EACH(team, gather_vertex_step, NULL, job->input.vertices.data ? part->vertex_count : 0);
    TEAM_EACH(team, gather_radius_step, NULL, job->input.radii.data ? part->face_count : 0);
    TEAM_EACH(team, gather_face_step, NULL, job->refits ? 0 : part->face_count);
}

#endif
