// What distant faces add to the winding number is smooth within a box of points. So it is summed at
// 3 x 3 x 3 Chebyshev nodes alone, and is a quadratic along each axis between them.
//
// That errs by at most the cube of the box's *spread* times a sixth of the greatest third
// derivative. The bounds on those follow from |d^k (1 / r)| <= k! / r^(k + 1), in any k directions.
#ifndef BOXWOOD_CPU_LANES_WINDING_FAR_FIELD_H
#define BOXWOOD_CPU_LANES_WINDING_FAR_FIELD_H

#include "cpu/lanes/winding/rough_sums.h"

enum { FIELD_NODES = 27, FIELD_VECTORS = (FIELD_NODES + LANES - 1) / LANES };

#define FIELD_NODE 0.8660254F // the outer nodes' place, from -1 to 1
#define FIELD_GAIN (5.0F / 3) // the most that one axis magnifies an error at its nodes

// All zeros is the field of no faces.
typedef struct far_field {
    lanes values[FIELD_VECTORS];
    bxw_vec centre, inverse_step;
    float error;
} far_field;

BXW_SHARED lanes field_between(lanes before, lanes middle, lanes after, lanes place) {
    const lanes bend = ((before + after) * 0.5F) - middle;
    return lanes_fma(lanes_fma(bend, place, (after - before) * 0.5F), place, middle);
}

BXW_SHARED lanes field_at(const far_field *field, lanes_vec point) {
    const lanes_vec offset = lanes_subtract(point, lanes_constant_vec(field->centre));
    const float *values = (const float *)field->values;
    lanes rows[9];
    BXW_UNROLL
    for (size_t k = 0; k < 9; k++, values += 3) {
        rows[k] = field_between(lanes_constant(values[0]), lanes_constant(values[1]),
                                lanes_constant(values[2]), offset.x * field->inverse_step.x);
    }
    BXW_UNROLL
    for (size_t k = 0; k < 3; k++) {
        rows[k] = field_between(rows[3 * k], rows[(3 * k) + 1], rows[(3 * k) + 2],
                                offset.y * field->inverse_step.y);
    }
    return field_between(rows[0], rows[1], rows[2], offset.z * field->inverse_step.z);
}

// Begins a field for a box: makes its nodes a group, with sums of 0. Returns its spread.
static float field_open(far_field *field, side_group *nodes, bxw_box box) {
    const bxw_vec centre = bxw_box_centre(box);
    bxw_vec half = bxw_scale(bxw_subtract(box.upper, box.lower), 0.5F + 0x1p-12F);
    // In a thinner box, rounding would move the nodes too far.
    const float least = bxw_max(bxw_magnitude(half), 0x1p-100F);
    half = bxw_greatest(
        half,
        bxw_scale(bxw_greatest(bxw_absolute(centre), bxw_vec_make(least, least, least)), 0x1p-10F));
    const bxw_vec step = bxw_scale(half, FIELD_NODE);
    field->centre = centre;
    field->inverse_step = bxw_vec_make(1 / step.x, 1 / step.y, 1 / step.z);
    nodes->box = bxw_box_make(bxw_subtract(centre, half), bxw_add(centre, half));
    nodes->vectors = FIELD_VECTORS;
    for (int k = 0; k < FIELD_VECTORS; k++) {
        const lane_ints node = (lanes_index() + (k * LANES)) % FIELD_NODES;
        const lanes_vec place = {__builtin_convertvector((node % 3) - 1, lanes),
                                 __builtin_convertvector((node / 3 % 3) - 1, lanes),
                                 __builtin_convertvector((node / 9) - 1, lanes)};
        nodes->points[k] =
            lanes_add_product(lanes_constant_vec(centre), place, lanes_constant_vec(step));
        nodes->sums[k] = (lanes_winding){0};
    }
    // The axes may be taken in any order, and each magnifies the errors of those after it.
    const float longest = bxw_magnitude(half);
    const bxw_vec share = bxw_scale(half, 1 / longest);
    const bxw_vec cubes = {share.x * share.x * share.x, share.y * share.y * share.y,
                           share.z * share.z * share.z};
    const float last = bxw_min(bxw_min(cubes.x, cubes.y), cubes.z);
    const float second = cubes.x + cubes.y + cubes.z - 1 - last;
    return longest * cbrtf((1 + (FIELD_GAIN * (second + (FIELD_GAIN * last)))) / 4);
}

// Ends it, with the sums at the nodes and the field of a box around it, which it holds exactly.
// `error` is what the sums may be off by beyond their own errors.
static void field_close(far_field *field, const side_group *nodes, const far_field *outer,
                        float error) {
    lanes worst = lanes_constant(0);
    for (int k = 0; k < FIELD_VECTORS; k++) {
        field->values[k] = nodes->sums[k].number + field_at(outer, nodes->points[k]);
        worst = lanes_max(nodes->sums[k].error, worst);
    }
    field->error =
        outer->error + error + (lanes_greatest_lane(worst) * FIELD_GAIN * FIELD_GAIN * FIELD_GAIN);
}

// The error in a field of the terms of a cluster in each lane. By Hobson's theorem, those of degree
// n are their own polynomial in the derivatives of 1 / r, over (2n - 1)!!. `near` is the radius
// over the box's distance from the centre, and `spread` is in radii.
BXW_SHARED lanes field_error_of_clusters(const void *const clusters[LANES], lanes near,
                                         lanes spread) {
    enum { SECOND = 3, THIRD = 9, TERMS = sizeof(moments) / sizeof(float) };
    // The word before the terms makes them a whole number of fours.
    lanes words[1 + TERMS];
    BXW_UNROLL
    for (size_t k = 0; k <= TERMS; k += 4) {
        lanes_gather(clusters, offsetof(shell_cluster, inertia) + (k * sizeof(float)), words + k);
    }
    const lanes *terms = words + 1;
    lanes sizes[2] = {0};
    BXW_UNROLL
    for (int k = SECOND; k < TERMS; k++) {
        sizes[k >= THIRD] += lanes_fabs(terms[k]);
    }
    const lanes first = lanes_length(lanes_vec_make(terms[0], terms[1], terms[2]));
    const lanes share = spread * near;
    return share * share * share * near * near *
           ((4 * first) + (near * ((20.0F / 3 * sizes[0]) + (8 * near * sizes[1]))));
}

// The same for a face in each lane, by its area or, through Biot and Savart's law, by its edges.
BXW_SHARED lanes field_error_of_faces(lanes_triangle face, bxw_box box, float spread) {
    const lanes_vec zero = {0};
    const lanes unit = lanes_constant(1 / spread);
    const lanes_vec centre = lanes_constant_vec(bxw_box_centre(box));
    const bxw_vec half = bxw_scale(bxw_subtract(box.upper, box.lower), 0.5F / spread);
    const lanes_vec a = lanes_scale(lanes_subtract(face.a, centre), unit);
    const lanes_vec b = lanes_scale(lanes_subtract(face.b, centre), unit);
    const lanes_vec c = lanes_scale(lanes_subtract(face.c, centre), unit);
    const lanes_vec beyond =
        lanes_greatest(lanes_least(lanes_least(a, b), c),
                       lanes_subtract(zero, lanes_greatest(lanes_greatest(a, b), c)));
    const lanes_vec gap = lanes_greatest(lanes_subtract(beyond, lanes_constant_vec(half)), zero);
    const lanes_vec ab = lanes_subtract(b, a);
    const lanes_vec ac = lanes_subtract(c, a);
    const lanes around = lanes_length(ab) + lanes_length(ac) + lanes_length(lanes_subtract(c, b));
    const lanes distance =
        lanes_max(lanes_point_triangle(zero, (lanes_triangle){a, b, c}).measure - bxw_length(half),
                  lanes_length(gap)) -
        (around * 0x1p-16F);
    const lanes near = 1 / distance;
    // Three endless lines give 3 pi / 2. One of the three directions is square to the others, which
    // leaves 0.69 of the bound.
    const lanes by_edges = 0.69F * lanes_min(around * near, lanes_constant(4.72F));
    const lanes by_area = 2 * lanes_length(lanes_cross(ab, ac)) * near * near;
    const lanes error = lanes_min(by_area, by_edges) * near * near * near * CLUSTER_PER_SPHERE;
    return lanes_select(distance > 1, error, lanes_constant(INFINITY));
}

#endif
