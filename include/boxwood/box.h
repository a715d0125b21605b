// Axis-aligned boxes, for host and device code. Boxes are closed: those that touch overlap.
#ifndef BOXWOOD_BOX_H
#define BOXWOOD_BOX_H

#include "boxwood/detail/geometry.h"

typedef struct bxw_box {
    bxw_vec lower, upper;
} bxw_box;

BXW_SHARED bxw_box bxw_box_make(bxw_vec lower, bxw_vec upper) {
    const bxw_box box = {lower, upper};
    return box;
}

// The one form that every function here gives an empty box, and expects of one.
BXW_SHARED bxw_box bxw_box_empty(void) {
    const bxw_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return box;
}

BXW_SHARED bool bxw_box_is_empty(bxw_box box) {
    return box.lower.x > box.upper.x;
}

// False if any component of `a` is above that of `b`, or either is NaN.
BXW_SHARED bool bxw_at_most(bxw_vec a, bxw_vec b) {
    return a.x <= b.x && a.y <= b.y && a.z <= b.z;
}

// Whether it holds a point, and is within BXW_MAX_COORDINATE.
BXW_SHARED bool bxw_box_is_valid(bxw_box box) {
    return bxw_at_most(box.lower, box.upper) && bxw_in_range(box.lower) && bxw_in_range(box.upper);
}

// NaNs in `other` are passed over.
BXW_SHARED bxw_box bxw_box_union(bxw_box box, bxw_box other) {
    return bxw_box_make(bxw_least(other.lower, box.lower), bxw_greatest(other.upper, box.upper));
}

BXW_SHARED bxw_box bxw_box_extend(bxw_box box, bxw_vec point) {
    return bxw_box_union(box, bxw_box_make(point, point));
}

BXW_SHARED bxw_box bxw_box_or_empty(bxw_vec lower, bxw_vec upper) {
    return bxw_at_most(lower, upper) ? bxw_box_make(lower, upper) : bxw_box_empty();
}

// Moves every side out by a finite `margin`, or in if that is negative.
BXW_SHARED bxw_box bxw_box_enlarge(bxw_box box, float margin) {
    const bxw_vec step = bxw_vec_make(margin, margin, margin);
    return bxw_box_or_empty(bxw_subtract(box.lower, step), bxw_add(box.upper, step));
}

BXW_SHARED bxw_box bxw_box_intersection(bxw_box a, bxw_box b) {
    return bxw_box_or_empty(bxw_greatest(a.lower, b.lower), bxw_least(a.upper, b.upper));
}

BXW_SHARED bool bxw_box_overlaps(bxw_box a, bxw_box b) {
    return !bxw_box_is_empty(bxw_box_intersection(a, b));
}

// An empty box is a subset of every box.
BXW_SHARED bool bxw_box_is_subset(bxw_box inner, bxw_box outer) {
    return bxw_at_most(outer.lower, inner.lower) && bxw_at_most(inner.upper, outer.upper);
}

// Empty for a triangle of NaNs.
BXW_SHARED bxw_box bxw_triangle_box(bxw_triangle triangle) {
    const bxw_box box = bxw_box_extend(bxw_box_empty(), triangle.a);
    return bxw_box_extend(bxw_box_extend(box, triangle.b), triangle.c);
}

// Minus infinity for an empty box.
BXW_SHARED bxw_vec bxw_box_size(bxw_box box) {
    return bxw_subtract(box.upper, box.lower);
}

// NaN for an empty box.
BXW_SHARED bxw_vec bxw_box_centre(bxw_box box) {
    return bxw_scale(bxw_add(box.lower, box.upper), 0.5F);
}

// The half area once scaled by `factor`, which can keep it within the range of floats.
BXW_SHARED float bxw_box_scaled_area(bxw_box box, float factor) {
    const bxw_vec size = bxw_scale(bxw_box_size(box), factor);
    return bxw_box_is_empty(box) ? 0 : fmaf(size.x, size.y + size.z, size.y * size.z);
}

BXW_SHARED float bxw_box_half_area(bxw_box box) {
    return bxw_box_scaled_area(box, 1);
}

// The half area of the intersection.
BXW_SHARED float bxw_box_overlap_area(bxw_box a, bxw_box b) {
    return bxw_box_half_area(bxw_box_intersection(a, b));
}

#include "boxwood/detail/box_parallel.h"

#endif
