// Makes the clusters of a shell, a level at a time from the faces up.
#ifndef BOXWOOD_QUERY_SOLID_CLUSTERS_H
#define BOXWOOD_QUERY_SOLID_CLUSTERS_H

#include "query/solid/shell.h"

#define CLUSTER_PER_SPHERE 0.0795774715F // 1 / (4 pi)

// A face or a cluster below, as a ball with an area.
typedef struct cluster_part {
    bxw_vec centre;
    float radius; // 0 if it has no area
    float area;   // in its own unit
    bxw_triangle corners;
} cluster_part;

BXW_SHARED float cluster_length(bxw_vec a) {
    const float shrink = bxw_normaliser(bxw_magnitude(a));
    return bxw_length(bxw_scale(a, shrink)) / shrink;
}

// Its length is the area over 4 pi, in lengths times `factor`.
BXW_SHARED bxw_vec cluster_normal(bxw_triangle triangle, float factor) {
    return bxw_scale(bxw_cross(bxw_scale(bxw_subtract(triangle.b, triangle.a), factor),
                               bxw_scale(bxw_subtract(triangle.c, triangle.a), factor)),
                     CLUSTER_PER_SPHERE / 2);
}

BXW_SHARED float cluster_reach(bxw_triangle triangle, bxw_vec from) {
    return bxw_max3(cluster_length(bxw_subtract(triangle.a, from)),
                    cluster_length(bxw_subtract(triangle.b, from)),
                    cluster_length(bxw_subtract(triangle.c, from)));
}

// `index` is a place in the order of the faces, or of all clusters.
BXW_SHARED cluster_part cluster_part_at(const bxw_shell_job *job, uint32_t index) {
    cluster_part part = {{0, 0, 0}, 0, 0, {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}};
    if (job->level) {
        const shell_cluster *child = &job->fresh.clusters[index];
        part.centre = child->centre;
        part.area = child->area;
        part.radius = 1 / child->inverse_radius;
    } else if (shell_triangle(job->data->layout, job->data, job->fresh.first_record + index,
                              &part.corners)) {
        part.centre = bxw_triangle_point(part.corners, 1.0F / 3, 1.0F / 3);
        part.radius = bxw_max(cluster_reach(part.corners, part.centre), FLT_MIN);
        part.area = bxw_length(cluster_normal(part.corners, 1 / part.radius));
    }
    part.radius = part.area > 0 ? part.radius : 0;
    return part;
}

// The centre of the parts' area. False if they have none.
BXW_SHARED bool cluster_centre(const bxw_shell_job *job, bxw_link parts, bxw_vec *centre) {
    float unit = 0;
    float total = 0;
    *centre = bxw_vec_make(0, 0, 0);
    for (uint32_t k = 0; k < parts.count; k++) {
        const cluster_part part = cluster_part_at(job, parts.first + k);
        if (part.radius > 0) {
            const float larger = bxw_max(unit, part.radius);
            const float area = part.area * (part.radius / larger) * (part.radius / larger);
            total = fmaf(total, (unit / larger) * (unit / larger), area);
            unit = larger;
            *centre = bxw_add_scaled(*centre, bxw_subtract(part.centre, *centre), area / total);
        }
    }
    return unit > 0;
}

BXW_SHARED bxw_vec cluster_offset(const shell_cluster *cluster, bxw_vec position) {
    return bxw_scale(bxw_subtract(position, cluster->centre), cluster->inverse_radius);
}

// The midpoints of a triangle's edges sum any quadratic over it exactly.
BXW_SHARED void cluster_add_face(shell_cluster *cluster, bxw_triangle face) {
    const bxw_vec normal = cluster_normal(face, cluster->inverse_radius);
    const moments third = moments_of_point(bxw_scale(normal, 1.0F / 3));
    const bxw_vec corners[3] = {cluster_offset(cluster, face.a), cluster_offset(cluster, face.b),
                                cluster_offset(cluster, face.c)};
    const float area = bxw_length(normal);
    float inertia = 0;
    float reach = 0;
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        const bxw_vec shift = bxw_scale(bxw_add(corners[k], corners[(k + 1) % 3]), 0.5F);
        moments_add(&cluster->terms, &third, shift, 1);
        inertia = fmaf(area / 3, bxw_dot(shift, shift), inertia);
        reach = bxw_max(bxw_length(corners[k]), reach);
        cluster->box = bxw_box_extend(cluster->box, corners[k]);
    }
    cluster->area += area;
    cluster->inertia += inertia;
    cluster->spread += inertia * reach;
}

BXW_SHARED void cluster_add_child(shell_cluster *cluster, const shell_cluster *child) {
    const float unit = cluster->inverse_radius / child->inverse_radius;
    const bxw_vec shift = cluster_offset(cluster, child->centre);
    moments_add(&cluster->terms, &child->terms, shift, unit);
    const float area = child->area * unit * unit;
    const float inertia =
        fmaf(area, bxw_dot(shift, shift), child->inertia * unit * unit * unit * unit);
    const float mean = bxw_length(shift) + (unit * cbrtf(child->spread / child->area));
    cluster->box =
        bxw_box_union(cluster->box, bxw_box_make(bxw_add_scaled(shift, child->box.lower, unit),
                                                 bxw_add_scaled(shift, child->box.upper, unit)));
    cluster->area += area;
    cluster->inertia += inertia;
    cluster->spread +=
        bxw_min(area * mean * mean * mean, inertia * bxw_min(1, bxw_length(shift) + unit));
}

// From `from` to the furthest point of a part, or more.
BXW_SHARED float cluster_part_reach(const bxw_shell_job *job, uint32_t index, cluster_part part,
                                    bxw_vec from) {
    if (!job->level) {
        return cluster_reach(part.corners, from);
    }
    const bxw_box box = job->fresh.clusters[index].box;
    const bxw_vec shift = bxw_subtract(part.centre, from);
    const bxw_vec corner =
        bxw_greatest(bxw_absolute(bxw_add_scaled(shift, box.lower, part.radius)),
                     bxw_absolute(bxw_add_scaled(shift, box.upper, part.radius)));
    return bxw_min(cluster_length(shift) + part.radius, cluster_length(corner));
}

BXW_SHARED void cluster_step(const bxw_shell_job *job, uint32_t index) {
    if (!shell_has_clusters(job->shell)) {
        return;
    }
    const uint32_t *firsts = job->fresh.level_firsts + job->level;
    const uint32_t bits = job->level ? CLUSTER_CHILD_BITS : CLUSTER_FACE_BITS;
    const uint32_t first = (job->level ? firsts[-1] : 0) + (index << bits);
    const bxw_link parts = {
        first, bxw_umin(1U << bits, (job->level ? firsts[0] : job->fresh.face_count) - first)};
    shell_cluster cluster = {
        {0, 0, 0}, 0, bxw_box_empty(), 0, 0, 0, moments_of_point(bxw_vec_make(0, 0, 0))};
    if (cluster_centre(job, parts, &cluster.centre)) {
        float radius = FLT_MIN;
        for (uint32_t k = first; k < first + parts.count; k++) {
            const cluster_part part = cluster_part_at(job, k);
            radius = part.radius > 0
                         ? bxw_max(cluster_part_reach(job, k, part, cluster.centre), radius)
                         : radius;
        }
        cluster.inverse_radius = 1 / radius;
        for (uint32_t k = first; k < first + parts.count; k++) {
            const cluster_part part = cluster_part_at(job, k);
            if (part.radius > 0 && job->level) {
                cluster_add_child(&cluster, &job->fresh.clusters[k]);
            } else if (part.radius > 0) {
                cluster_add_face(&cluster, part.corners);
            }
        }
        moments_make_harmonic(&cluster.terms);
    }
    job->fresh.clusters[*firsts + index] = cluster;
}

#endif
