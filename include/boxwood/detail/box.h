// Axis-aligned boxes.
#ifndef BOXWOOD_DETAIL_BOX_H
#define BOXWOOD_DETAIL_BOX_H

#include "boxwood/detail/geometry.h"

typedef struct bxw_box {
    bxw_vec lower, upper;
} bxw_box;

BXW_SHARED bxw_box bxw_box_make(bxw_vec lower, bxw_vec upper) {
    const bxw_box box = {lower, upper};
    return box;
}

BXW_SHARED bxw_box bxw_box_empty(void) {
    const bxw_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return box;
}

BXW_SHARED bool bxw_box_is_empty(bxw_box box) {
    return box.lower.x > box.upper.x;
}

// NaNs in `other` are passed over.
BXW_SHARED bxw_box bxw_box_union(bxw_box box, bxw_box other) {
    const bxw_box both = {{bxw_min(other.lower.x, box.lower.x), bxw_min(other.lower.y, box.lower.y),
                           bxw_min(other.lower.z, box.lower.z)},
                          {bxw_max(other.upper.x, box.upper.x), bxw_max(other.upper.y, box.upper.y),
                           bxw_max(other.upper.z, box.upper.z)}};
    return both;
}

BXW_SHARED bxw_box bxw_box_extend(bxw_box box, bxw_vec point) {
    return bxw_box_union(box, bxw_box_make(point, point));
}

// Empty for a triangle of NaNs.
BXW_SHARED bxw_box bxw_triangle_box(bxw_triangle triangle) {
    const bxw_box box = bxw_box_extend(bxw_box_empty(), triangle.a);
    return bxw_box_extend(bxw_box_extend(box, triangle.b), triangle.c);
}

BXW_SHARED bxw_vec bxw_box_size(bxw_box box) {
    return bxw_subtract(box.upper, box.lower);
}

// NaN for an empty box.
BXW_SHARED bxw_vec bxw_box_centre(bxw_box box) {
    return bxw_vec_make(0.5F * (box.lower.x + box.upper.x), 0.5F * (box.lower.y + box.upper.y),
                        0.5F * (box.lower.z + box.upper.z));
}

// The half area once scaled by `factor`, which can keep it within the range of floats.
BXW_SHARED float bxw_box_scaled_area(bxw_box box, float factor) {
    const bxw_vec size = bxw_scale(bxw_box_size(box), factor);
    return bxw_box_is_empty(box) ? 0 : fmaf(size.x, size.y + size.z, size.y * size.z);
}

#endif
