// Whether a face of any shape, in any instance, has a point in common with a box. All is in double.
#ifndef BOXWOOD_QUERY_SEARCH_MEETS_BOX_H
#define BOXWOOD_QUERY_SEARCH_MEETS_BOX_H

#include "boxwood/detail/geometry.h"

typedef struct box64 {
    bxw_vec64 lower, upper;
} box64;

BXW_SHARED bool box64_is_empty(box64 box) {
    return !(box.lower.x <= box.upper.x && box.lower.y <= box.upper.y &&
             box.lower.z <= box.upper.z);
}

BXW_SHARED box64 box64_intersection(box64 box, bxw_vec64 lower, bxw_vec64 upper) {
    const box64 both = {bxw_greatest64(box.lower, lower), bxw_least64(box.upper, upper)};
    return both;
}

// Whether the axis parts a triangle from the box of half size `half` around zero.
BXW_SHARED bool axis_parts(bxw_vec64 axis, bxw_triangle64 triangle, bxw_vec64 half) {
    const double a = bxw_dot64(axis, triangle.a);
    const double b = bxw_dot64(axis, triangle.b);
    const double c = bxw_dot64(axis, triangle.c);
    const double reach = bxw_dot64(bxw_absolute64(axis), half);
    return bxw_min64(bxw_min64(a, b), c) > reach || bxw_max364(a, b, c) < -reach;
}

// By separating axes, after Akenine-Moller, "Fast 3D Triangle-Box Overlap Testing", 2001. The box
// is first cut down to the triangle's, so that its size cannot swamp the triangle's digits.
BXW_SHARED bool triangle_meets_box(bxw_triangle64 t, box64 box) {
    box = box64_intersection(box, bxw_least64(bxw_least64(t.a, t.b), t.c),
                             bxw_greatest64(bxw_greatest64(t.a, t.b), t.c));
    if (box64_is_empty(box)) {
        return false;
    }
    const bxw_vec64 half = bxw_scale64(bxw_subtract64(box.upper, box.lower), 0.5);
    bxw_triangle64 around = {bxw_subtract64(bxw_subtract64(t.a, box.lower), half),
                             bxw_subtract64(bxw_subtract64(t.b, box.lower), half),
                             bxw_subtract64(bxw_subtract64(t.c, box.lower), half)};
    for (int k = 0; k < 3; k++) {
        // Rounding in the axes must not part a vertex that is in the box.
        if (!box64_is_empty(box64_intersection(box, t.a, t.a))) {
            return true;
        }
        const bxw_triangle64 turned = {t.b, t.c, t.a};
        t = turned;
    }
    const bxw_vec64 normal = bxw_cross64(bxw_subtract64(t.b, t.a), bxw_subtract64(t.c, t.a));
    bool parted = axis_parts(normal, around, half);
    for (int k = 0; k < 3 && !parted; k++) {
        const bxw_vec64 edge = bxw_subtract64(around.b, around.a);
        parted = axis_parts(bxw_vec_make64(0, edge.z, -edge.y), around, half) ||
                 axis_parts(bxw_vec_make64(-edge.z, 0, edge.x), around, half) ||
                 axis_parts(bxw_vec_make64(edge.y, -edge.x, 0), around, half);
        const bxw_triangle64 turned = {around.b, around.c, around.a};
        around = turned;
    }
    return !parted;
}

// From the nearest place in the box to the point.
BXW_SHARED bxw_vec64 box_excess(bxw_vec64 point, box64 box) {
    return bxw_subtract64(point, bxw_least64(bxw_greatest64(point, box.lower), box.upper));
}

// The distance to the box is convex along the axis, so its slope says which half has the least.
BXW_SHARED bool capsule_meets_box(bxw_vec64 a, bxw_vec64 b, double radius, box64 box) {
    const bxw_vec64 axis = bxw_subtract64(b, a);
    const bool has_length = bxw_magnitude64(axis) > 0;
    const bxw_span64 span =
        bxw_box_span64(bxw_subtract64(box.lower, a), bxw_subtract64(box.upper, a), axis);
    bool meets = bxw_max64(span.enter, 0) <= bxw_min64(span.exit, 1) ||
                 bxw_length64(box_excess(a, box)) <= radius ||
                 bxw_length64(box_excess(b, box)) <= radius;
    double along = 0.5;
    for (int step = 2; !meets && has_length && radius > 0 && step <= DBL_MANT_DIG; step++) {
        const bxw_vec64 excess = box_excess(bxw_add_scaled64(a, axis, along), box);
        meets = bxw_length64(excess) <= radius;
        along -= copysign(1.0 / (double)(1ULL << step), bxw_dot64(excess, axis));
    }
    return meets;
}

// `at` is of any point, and if the mesh has moved the box is relative to that point.
BXW_SHARED bool face_meets_box(const bxw_placement64 *at, bxw_primitive64 face, box64 box) {
    const bxw_vec64 a = face.corners.a;
    const bxw_vec64 b = face.corners.b;
    const bool is_box = bxw_shape_is_box(face.shape);
    if (is_box && !at->moved) {
        return !box64_is_empty(box64_intersection(box, a, b));
    }
    if (!is_box && !bxw_shape_is_flat(face.shape)) {
        return capsule_meets_box(bxw_placed_offset64(at, a), bxw_placed_offset64(at, b),
                                 face.radius / at->stretch, box);
    }
    bool meets = false;
    for (int index = 0; index < (is_box ? 12 : 1) && !meets; index++) {
        const bxw_triangle64 own = is_box ? bxw_box_triangle64(a, b, index) : face.corners;
        const bxw_triangle64 placed = {bxw_placed_offset64(at, own.a),
                                       bxw_placed_offset64(at, own.b),
                                       bxw_placed_offset64(at, own.c)};
        meets = triangle_meets_box(placed, box);
    }
    if (meets || !is_box) {
        return meets;
    }
    // With no side in it, the box is wholly inside the solid or outside.
    const bxw_vec64 corner = bxw_add64(at->position, bxw_apply64(at->inverse, box.lower));
    const box64 solid = {a, b};
    return bxw_in_range64(corner) && !box64_is_empty(box64_intersection(solid, corner, corner));
}

#endif
