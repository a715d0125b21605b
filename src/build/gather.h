// Copies one geometry of any shape into a tree's own arrays, in the one form that builders read
// (see bxw_mesh).
#ifndef BOXWOOD_BUILD_GATHER_H
#define BOXWOOD_BUILD_GATHER_H

#include "build/records.h"

BXW_SHARED uint32_t gather_corner_count(bxw_shape shape) {
    if (bxw_shape_is_flat(shape) || shape == BXW_SHAPE_TETRAHEDRA) {
        return shape == BXW_SHAPE_TRIANGLES ? 3 : 4;
    }
    return shape == BXW_SHAPE_SPHERES || shape == BXW_SHAPE_POINTS ? 1 : 2;
}

// The vertices that each face adds after the geometry's own.
BXW_SHARED uint32_t gather_added_rows(bxw_shape shape) {
    return shape == BXW_SHAPE_TETRAHEDRA ? (uint32_t)BXW_TETRAHEDRON_ROWS
                                         : bxw_shape_has_radius(shape);
}

BXW_SHARED void gather_vertex_step(const bxw_build_job *job, const void *unused, uint32_t vertex) {
    (void)unused;
    keep_vertex(job, job->input.part.first_row + vertex, &job->input.vertices, vertex);
}

BXW_SHARED uint32_t gather_added_row(const bxw_part *part, uint32_t face) {
    return part->first_row + part->vertex_count +
           (face * gather_added_rows(bxw_tag_shape(part->tag)));
}

// The radius is read as a vertex whose three columns are one.
BXW_SHARED void gather_radius_step(const bxw_build_job *job, const void *unused, uint32_t face) {
    (void)unused;
    bxw_array radii = job->input.radii;
    radii.column_stride = 0;
    keep_vertex(job, gather_added_row(&job->input.part, face), &radii, face);
}

BXW_SHARED void gather_tetrahedron(const bxw_build_job *job, uint32_t face,
                                   const uint32_t rows[4]) {
    const uint32_t lower = gather_added_row(&job->input.part, face);
    uint32_t *indices = job->kept_indices + (3 * ((size_t)job->input.part.first + face));
    indices[0] = lower;
    indices[1] = lower + 1;
    indices[2] = rows[0];
    BXW_UNROLL
    for (int corner = 1; corner < 4; corner++) {
        memcpy(bxw_array_element(&job->mesh.vertices, lower + 2, corner - 1), &rows[corner],
               sizeof *rows);
    }
}

// A tetrahedron with a vertex out of range gets a box of NaNs.
BXW_SHARED void gather_box_step(const bxw_build_job *job, const void *unused, uint32_t face) {
    (void)unused;
    const uint32_t primitive = job->input.part.first + face;
    const uint32_t *indices = job->kept_indices + (3 * (size_t)primitive);
    if (indices[0] == BXW_NONE) {
        return;
    }
    bxw_vec64 box[2] = {{INFINITY, INFINITY, INFINITY}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    bool active = true;
    for (int corner = 0; corner < 4; corner++) {
        const uint32_t row = bxw_tetrahedron_vertex(&job->mesh, indices[0], indices[2], corner);
        const bxw_vec64 vertex = bxw_array_vec64(&job->mesh.vertices, row);
        box[0] = bxw_least64(box[0], vertex);
        box[1] = bxw_greatest64(box[1], vertex);
        active &= bxw_in_range64(vertex);
        if (!job->refits) {
            report_vertex(job, primitive, row);
        }
    }
    const bxw_array corners = bxw_array_packed(box, BXW_FLOAT64, 3);
    for (uint32_t side = 0; side < 2; side++) {
        box[side] = active ? box[side] : bxw_vec_make64(NAN, NAN, NAN);
        keep_vertex(job, indices[side], &corners, side);
    }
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
        indices[2] = bxw_shape_has_radius(shape) ? gather_added_row(part, face) : indices[2];
        job->tags[first + half] = part->tag;
    }
    if (valid && shape == BXW_SHAPE_TETRAHEDRA) {
        gather_tetrahedron(job, face, rows);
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

// Follows that of a geometry of tetrahedra.
TEAM_FUNCTION void gather_boxes_stage(const bxw_team *team) {
    TEAM_EACH(team, gather_box_step, NULL, team->job->input.part.face_count);
}

#endif
