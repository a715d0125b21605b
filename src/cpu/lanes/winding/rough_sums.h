// What clusters and faces add to the winding numbers of a group of points, in arithmetic without a
// branch. Each sum comes with a bound on its error.
#ifndef BOXWOOD_CPU_LANES_WINDING_ROUGH_SUMS_H
#define BOXWOOD_CPU_LANES_WINDING_ROUGH_SUMS_H

#include "cpu/lanes/winding/points.h"
#include "query/solid/clusters.h"

enum { SIDE_POINTS = 64, SIDE_VECTORS = SIDE_POINTS / LANES };

typedef struct side_group {
    lanes_vec points[SIDE_VECTORS];
    lanes_winding sums[SIDE_VECTORS];
    uint32_t vectors;
    bxw_box box;
    float tolerance;
} side_group;

BXW_SHARED lanes_vec way_to(bxw_vec centre, float inverse_radius, lanes_vec point) {
    return lanes_scale(lanes_subtract(lanes_constant_vec(centre), point),
                       lanes_constant(inverse_radius));
}

// `remainders` are the clusters' errors, over the fifth power of radius / distance.
static void sum_taken(side_group *restrict group, const shell_cluster *clusters,
                      const uint32_t *taken, const float *remainders, uint32_t count) {
    for (uint32_t k = 0; k < group->vectors; k++) {
        lanes_winding sum = group->sums[k];
        for (uint32_t index = 0; index < count; index++) {
            const shell_cluster *cluster = &clusters[taken[index]];
            const lanes_vec way =
                way_to(cluster->centre, cluster->inverse_radius, group->points[k]);
            const lanes near = lanes_rough_inverse_sqrt(lanes_dot(way, way));
            const lanes near_squared = near * near;
            const lanes term = lanes_moments_at(&cluster->terms, lanes_scale(way, near_squared));
            sum.number = lanes_fma(term, near, sum.number);
            sum.error = lanes_fma(near_squared * near_squared, near * remainders[index], sum.error);
        }
        group->sums[k] = sum;
    }
}

BXW_SHARED lanes_vec direction_to(bxw_vec vertex, lanes_vec point) {
    const lanes_vec offset = lanes_subtract(lanes_constant_vec(vertex), point);
    return lanes_scale(offset, lanes_rough_inverse_sqrt(lanes_dot(offset, offset)));
}

// The angles of triangle_turns add up as complex numbers multiply, so a few faces share one
// arctangent. `laps` counts how often the product passes half a turn.
BXW_SHARED void sum_faces(const bxw_triangle *faces, uint32_t count, lanes_vec point,
                          lanes_winding *sum) {
    lanes x = lanes_constant(1);
    lanes y = lanes_constant(0);
    lane_ints laps = {0};
    lanes clearance = lanes_constant(1); // from where an angle jumps or is undefined
    for (uint32_t k = 0; k < count; k++) {
        const lanes_vec a = direction_to(faces[k].a, point);
        const lanes_vec b = direction_to(faces[k].b, point);
        const lanes_vec c = direction_to(faces[k].c, point);
        const lanes_vec across = {lanes_fma(b.y, c.z, -(b.z * c.y)),
                                  lanes_fma(b.z, c.x, -(b.x * c.z)),
                                  lanes_fma(b.x, c.y, -(b.y * c.x))};
        const lanes sine = lanes_dot(a, across);
        const lanes cosine = lanes_dot(a, lanes_add(b, c)) + lanes_dot(b, c) + 1;
        clearance = lanes_min(lanes_max(cosine, lanes_fabs(sine)), clearance);
        const lanes next = lanes_fma(y, cosine, x * sine);
        x = lanes_fma(x, cosine, -(y * sine));
        const lane_ints passes =
            ((lane_ints)y ^ (lane_ints)next) & ((lane_ints)sine ^ (lane_ints)next);
        laps += (passes >> 31) & ((lane_ints)y >> 31 | 1);
        y = next;
    }
    sum->number += lanes_turns(y, x) + __builtin_convertvector(laps, lanes);
    // Eight sines and cosines, each off by up to 64 roundings. The arctangent hides a NaN.
    const lane_ints sound = (clearance > 0x1p-15F) & (lanes_fabs(x) + lanes_fabs(y) < INFINITY);
    sum->error += lanes_select(sound, 0x1p-17F / clearance, lanes_constant(INFINITY));
}

// A face in each lane, as a normal at its centroid, where the second term of moments.h vanishes.
// The unit of length is its radius.
typedef struct dipoles {
    lanes_vec centre, normal;
    lanes inverse_radius;
    lanes spread; // the sum of d . d over its area
} dipoles;

// Reads one float past the faces.
BXW_SHARED lanes_triangle triangles_of(const bxw_triangle faces[LANES]) {
    const void *rows[LANES];
    EACH_LANE(lane) {
        rows[lane] = &faces[lane];
    }
    return (lanes_triangle){lanes_gather_vec(rows, offsetof(bxw_triangle, a)),
                            lanes_gather_vec(rows, offsetof(bxw_triangle, b)),
                            lanes_gather_vec(rows, offsetof(bxw_triangle, c))};
}

BXW_SHARED dipoles dipoles_of(lanes_triangle face) {
    const lanes_vec ab = lanes_subtract(face.b, face.a);
    const lanes_vec ac = lanes_subtract(face.c, face.a);
    const lanes_vec a = lanes_scale(lanes_add(ab, ac), lanes_constant(-1.0F / 3));
    const lanes_vec b = lanes_add(a, ab);
    const lanes_vec c = lanes_add(a, ac);
    const lanes inverse =
        lanes_rough_inverse_sqrt(lanes_max3(lanes_dot(a, a), lanes_dot(b, b), lanes_dot(c, c)));
    const lanes squares = (lanes_dot(a, a) + lanes_dot(b, b) + lanes_dot(c, c)) * inverse * inverse;
    const lanes_vec normal =
        lanes_cross(lanes_scale(ab, inverse * (CLUSTER_PER_SPHERE / 2)), lanes_scale(ac, inverse));
    return (dipoles){lanes_subtract(face.a, a), normal, inverse,
                     lanes_length(normal) * squares / 12};
}

// Adds those of the wanted faces that are far enough to count as dipoles, and returns the others.
BXW_SHARED uint32_t sum_dipoles(side_group *restrict group, dipoles faces, uint32_t wanted) {
    const lanes_vec nearest =
        lanes_least(lanes_greatest(faces.centre, lanes_constant_vec(group->box.lower)),
                    lanes_constant_vec(group->box.upper));
    const lanes_vec least =
        lanes_scale(lanes_subtract(faces.centre, nearest), faces.inverse_radius);
    const lanes most = lanes_rough_inverse_sqrt(lanes_dot(least, least));
    const lanes gap = 1 - most;
    // Taylor's remainder. Faces outnumber clusters, so each gets less of the tolerance.
    const lanes remainder = faces.spread * (gap + gap + 1) / (gap * gap);
    const lanes error = remainder * (most * most) * (most * most);
    const uint32_t fits = lanes_bits((gap > 0x1p-6F) & (error <= group->tolerance / 2));
    EACH_BIT(lane, wanted & fits) {
        const lanes_vec normal = lanes_constant_vec(lanes_vec_at(faces.normal, lane));
        for (uint32_t k = 0; k < group->vectors; k++) {
            const lanes_vec way = way_to(lanes_vec_at(faces.centre, lane),
                                         faces.inverse_radius[lane], group->points[k]);
            const lanes near = lanes_rough_inverse_sqrt(lanes_dot(way, way));
            const lanes cubed = near * near * near;
            lanes_winding *sum = &group->sums[k];
            sum->number = lanes_fma(lanes_dot(normal, way), cubed, sum->number);
            sum->error = lanes_fma(cubed, near * remainder[lane], sum->error);
        }
    }
    return wanted & ~fits;
}

#endif
