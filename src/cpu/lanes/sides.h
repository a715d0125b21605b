// Rough winding numbers of an open mesh for a group of points, which are enough for most signs.
//
// The clusters are chosen once for the group's box, with a cluster in each lane. What is left for
// the points is arithmetic without a branch. Each sum comes with a bound on its error.
#ifndef BOXWOOD_CPU_LANES_SIDES_H
#define BOXWOOD_CPU_LANES_SIDES_H

#include "cpu/lanes/lanes.h"
#include "query/solid/clusters.h"
#include "query/solid/winding.h"

#define BXW_REAL lanes
#define BXW_R(name) lanes_##name
#define BXW_MATH(name) lanes_##name
#include "query/solid/terms.inc"

enum {
    SIDE_POINTS = 32,
    SIDE_VECTORS = SIDE_POINTS / LANES,
    CLUSTER_CHILDREN = 1 << CLUSTER_CHILD_BITS,
    // A group that needs more is too wide to gain from sharing them.
    MOST_OPENED = 2048,
    MOST_TAKEN = 4096,
};

// Clusters that together hold every face once.
typedef struct cluster_cut {
    uint32_t taken_count, opened_count;
    uint32_t taken[MOST_TAKEN + LANES];   // places among all clusters
    float remainders[MOST_TAKEN + LANES]; // their errors, over the fifth power of radius / distance
    uint32_t opened[MOST_OPENED + LANES]; // places in level 0, whose faces count one by one
} cluster_cut;

// As in take_cluster, for the worst point of a box. Returns the lanes that are good enough, and in
// `solid` those with any area.
BXW_SHARED uint32_t judge_clusters(const void *const clusters[LANES], bxw_box box, float tolerance,
                                   lanes *remainders, uint32_t *solid) {
    const lanes zero = lanes_constant(0);
    lanes ball[4];
    lanes sizes[4];
    lanes_gather(clusters, offsetof(shell_cluster, centre), ball);
    lanes_gather(clusters, offsetof(shell_cluster, spread), sizes);
    const lanes_vec lower = lanes_gather_vec(clusters, offsetof(shell_cluster, box.lower));
    const lanes_vec upper = lanes_gather_vec(clusters, offsetof(shell_cluster, box.upper));
    const lanes_vec centre = {ball[0], ball[1], ball[2]};
    const lanes_vec least =
        lanes_scale(lanes_subtract(centre, lanes_constant_vec(box.upper)), ball[3]);
    const lanes_vec most =
        lanes_scale(lanes_subtract(centre, lanes_constant_vec(box.lower)), ball[3]);
    const lanes_vec way = lanes_least(lanes_greatest(least, (lanes_vec){zero, zero, zero}), most);
    const lanes near = lanes_rough_inverse_sqrt(lanes_dot(way, way));
    const lanes near_squared = near * near;
    const lanes lean = lanes_min(least.x * upper.x, most.x * lower.x) +
                       lanes_min(least.y * upper.y, most.y * lower.y) +
                       lanes_min(least.z * upper.z, most.z * lower.z);
    const lanes gap = lanes_max(lanes_fma(lean, near_squared, zero + 1), 1 - near);
    *remainders = sizes[0] * lanes_fma(gap, zero + 3, zero + 1) / (gap * gap);
    *solid = lanes_bits(ball[3] != 0);
    return lanes_bits((gap > 0x1p-6F) &
                      (*remainders * near_squared * near_squared * near <= tolerance));
}

// Goes down a level at a time. False if the cut would be too large.
static bool cut_clusters(cluster_cut *cut, const bxw_shell *shell, bxw_box box, float tolerance) {
    uint32_t parents[MOST_OPENED + LANES];
    uint32_t taken = 0;
    uint32_t opened = 1;
    cut->opened[0] = 0;
    for (uint32_t level = shell->level_count; level--;) {
        const uint32_t first = shell->level_firsts[level];
        const uint32_t count = shell->level_firsts[level + 1] - first;
        const uint32_t children = opened * CLUSTER_CHILDREN;
        memcpy(parents, cut->opened, opened * sizeof *parents);
        lanes_put(parents + opened, lanes_of_int(count));
        opened = 0;
        for (size_t next = 0; next < children; next += LANES) {
            lane_ints places = {0};
            EACH_LANE(lane) {
                places[lane] =
                    (int32_t)parents[(next / CLUSTER_CHILDREN) + (lane / CLUSTER_CHILDREN)];
            }
            places = (places * CLUSTER_CHILDREN) + (lanes_index() & (CLUSTER_CHILDREN - 1));
            const lane_ints real = places < (int32_t)count;
            const lane_ints among_all = (places & real) + (int32_t)first;
            const void *clusters[LANES];
            EACH_LANE(lane) {
                clusters[lane] = &shell->clusters[(uint32_t)among_all[lane]];
            }
            lanes remainders;
            uint32_t wanted = 0;
            const uint32_t fits = judge_clusters(clusters, box, tolerance, &remainders, &wanted);
            wanted &= lanes_bits(real);
            lanes_put_some(cut->remainders + taken, (lane_ints)remainders, wanted & fits);
            taken += lanes_put_some(cut->taken + taken, among_all, wanted & fits);
            opened += lanes_put_some(cut->opened + opened, places, wanted & ~fits);
            if (taken > MOST_TAKEN || opened > MOST_OPENED) {
                return false;
            }
        }
    }
    cut->taken_count = taken;
    cut->opened_count = opened;
    return true;
}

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

static void sum_taken(side_group *restrict group, const cluster_cut *cut, const bxw_shell *shell) {
    for (uint32_t k = 0; k < group->vectors; k++) {
        lanes_winding sum = {0};
        for (uint32_t index = 0; index < cut->taken_count; index++) {
            const shell_cluster *cluster = &shell->clusters[cut->taken[index]];
            const lanes_vec way =
                way_to(cluster->centre, cluster->inverse_radius, group->points[k]);
            const lanes near = lanes_rough_inverse_sqrt(lanes_dot(way, way));
            const lanes near_squared = near * near;
            const lanes term = lanes_moments_at(&cluster->terms, lanes_scale(way, near_squared));
            sum.number = lanes_fma(term, near, sum.number);
            sum.error =
                lanes_fma(near_squared * near_squared, near * cut->remainders[index], sum.error);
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
BXW_SHARED dipoles dipoles_of(const bxw_triangle faces[LANES]) {
    const void *rows[LANES];
    EACH_LANE(lane) {
        rows[lane] = &faces[lane];
    }
    const lanes_vec first = lanes_gather_vec(rows, offsetof(bxw_triangle, a));
    const lanes_vec ab = lanes_subtract(lanes_gather_vec(rows, offsetof(bxw_triangle, b)), first);
    const lanes_vec ac = lanes_subtract(lanes_gather_vec(rows, offsetof(bxw_triangle, c)), first);
    const lanes_vec a = lanes_scale(lanes_add(ab, ac), lanes_constant(-1.0F / 3));
    const lanes_vec b = lanes_add(a, ab);
    const lanes_vec c = lanes_add(a, ac);
    const lanes inverse =
        lanes_rough_inverse_sqrt(lanes_max3(lanes_dot(a, a), lanes_dot(b, b), lanes_dot(c, c)));
    const lanes squares = (lanes_dot(a, a) + lanes_dot(b, b) + lanes_dot(c, c)) * inverse * inverse;
    const lanes_vec normal =
        lanes_cross(lanes_scale(ab, inverse * (CLUSTER_PER_SPHERE / 2)), lanes_scale(ac, inverse));
    return (dipoles){lanes_subtract(first, a), normal, inverse,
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
    const uint32_t fits = lanes_bits((gap > 0x1p-6F) & (error <= group->tolerance / 4));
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

static void sum_opened(side_group *restrict group, const cluster_cut *cut,
                       const bxw_tree_data *mesh) {
    enum { RUN = 1 << CLUSTER_FACE_BITS, BATCH = 64 };
    const bxw_shell *shell = mesh->shell;
    bxw_triangle faces[BATCH + 1];
    memset(faces, 0, sizeof faces);
    for (uint32_t index = 0; index < cut->opened_count;) {
        uint32_t count = 0;
        for (; index < cut->opened_count && count <= BATCH - RUN; index++) {
            const uint32_t first = cut->opened[index] * RUN;
            for (uint32_t place = first; place < bxw_umin(first + RUN, shell->face_count);
                 place++) {
                count +=
                    shell_triangle(mesh->layout, mesh, shell->first_record + place, &faces[count]);
            }
        }
        uint32_t kept = 0;
        for (uint32_t first = 0; first < count; first += LANES) {
            const uint32_t wanted = bxw_bits_below(bxw_umin(count - first, LANES));
            EACH_BIT(lane, sum_dipoles(group, dipoles_of(faces + first), wanted)) {
                faces[kept++] = faces[first + lane];
            }
        }
        for (uint32_t first = 0; first < kept; first += RUN) {
            for (uint32_t k = 0; k < group->vectors; k++) {
                sum_faces(faces + first, bxw_umin(kept - first, RUN), group->points[k],
                          &group->sums[k]);
            }
        }
    }
}

// False if the box is too wide. A sum that overflows is not finite.
BXW_SHARED bool sum_roughly(side_group *group, const bxw_tree_data *mesh) {
    cluster_cut cut;
    if (!cut_clusters(&cut, mesh->shell, group->box, group->tolerance)) {
        return false;
    }
    sum_taken(group, &cut, mesh->shell);
    sum_opened(group, &cut, mesh);
    return true;
}

#endif
