// First hits and occlusion for a batch of rays.
#ifndef BOXWOOD_QUERY_RAYS_H
#define BOXWOOD_QUERY_RAYS_H

#include "boxwood/detail/ray.h"
#include "query/batch.h"

typedef struct bxw_ray_job {
    bxw_batch batch;
    bxw_array origins, directions, t_min, t_max, ignore;
    bxw_array front, steps;
    bxw_array occluded; // if wanted, it is the only output
} bxw_ray_job;

BXW_SHARED void rays_start(const bxw_ray_job *job, uint32_t ray, bxw_ray_walk *walk) {
    const int64_t ignored = job->ignore.data ? bxw_array_integer(&job->ignore, ray, 0) : -1;
    bxw_ray_start(walk, bxw_array_position(&job->origins, ray, job->batch.tree.mesh.origin),
                  bxw_array_vec(&job->directions, ray), (float)bxw_array_real(&job->t_min, ray, 0),
                  (float)bxw_array_real(&job->t_max, ray, 0),
                  (uint64_t)ignored < BXW_NONE ? (uint32_t)ignored : BXW_NONE);
}

BXW_SHARED void rays_store(bxw_layout layout, const bxw_ray_job *job, uint32_t ray,
                           bxw_winner winner, int32_t steps, bool any_hit) {
    if (any_hit) {
        array_set_integer(&job->occluded, ray, winner.record != BXW_NONE);
    } else {
        batch_store_winner(layout, &job->batch, ray, winner);
        array_set_integer(&job->steps, ray, steps);
    }
}

// The hit in double. Near an edge the exact ray may pass outside the face that won in float32. Its
// plane still gives the best t, unless the ray is so nearly parallel to it that the crossing is
// further off than float32 can explain; then the search's own answer stands.
BXW_SHARED batch_detail rays_refine(const bxw_ray_job *job, uint32_t ray, uint32_t record,
                                    bxw_contact found, float tolerance) {
    const bxw_triangle64 triangle = batch_triangle64(&job->batch, record);
    const bxw_line64 line = bxw_line_make64(bxw_array_vec64(&job->origins, ray),
                                            bxw_array_vec64(&job->directions, ray));
    const bxw_shadow64 shadow = bxw_project64(line, triangle);
    const bxw_contact64 crossing =
        bxw_plane_contact64(line, shadow.depth, bxw_cross64(shadow.x, shadow.y));
    batch_detail detail = {{found.measure, found.u, found.v}, bxw_triangle_normal64(triangle)};
    const bxw_contact64 inside =
        bxw_point_triangle64(bxw_triangle_point64(triangle, crossing.u, crossing.v), triangle);
    if (inside.measure <= tolerance) {
        const bool within = crossing.u >= 0 && crossing.v >= 0 && crossing.u + crossing.v <= 1;
        detail.contact = within ? crossing : inside;
        detail.contact.measure = crossing.measure;
    }
    const double t_min = bxw_max64(bxw_array_real(&job->t_min, ray, 0), 0);
    detail.contact.measure =
        bxw_min64(bxw_max64(detail.contact.measure, t_min), bxw_array_real(&job->t_max, ray, 0));
    return detail;
}

BXW_SHARED void rays_finish_step(const bxw_ray_job *job, uint32_t ray) {
    const uint32_t record = job->batch.winners[ray];
    batch_detail detail = batch_miss();
    if (record != BXW_NONE) {
        const bxw_triangle triangle =
            bxw_tree_triangle(job->batch.layout, &job->batch.tree, record);
        const bxw_line line =
            bxw_line_make(bxw_array_position(&job->origins, ray, job->batch.tree.mesh.origin),
                          bxw_array_vec(&job->directions, ray));
        const bxw_contact contact = bxw_ray_triangle(line, triangle);
        if (job->batch.precise) {
            const float size = bxw_max(bxw_magnitude3(triangle.a, triangle.b, triangle.c),
                                       bxw_magnitude(line.origin));
            detail = rays_refine(job, ray, record, contact, size * BXW_PAD_PER_SIZE);
        } else {
            detail = batch_widen(contact, triangle);
        }
    }
    batch_store_detail(&job->batch, ray, detail);
    if (job->front.data) {
        const double facing = bxw_dot64(detail.normal, bxw_array_vec64(&job->directions, ray));
        array_set_integer(&job->front, ray, facing < 0);
    }
}

#endif
