// Where a line crosses a triangle, for counting.
//
// The line is taken to pass an infinitely small step (e, e * e) beside its true place, in the plane
// that it is projected on. It then meets no edge or vertex, so a crossing there belongs to exactly
// one triangle, and a graze to none or two.
#ifndef BOXWOOD_DETAIL_CROSSING_H
#define BOXWOOD_DETAIL_CROSSING_H

#include "boxwood/detail/geometry.h"

// The side of the edge from one projected vertex to another on which the line passes: 1 or -1, and
// the opposite for the reversed edge. It is 0 only if the two coincide.
BXW_SHARED int bxw_edge_side(float from_x, float from_y, float to_x, float to_y) {
    const float rough = bxw_determinant(from_x, to_y, from_y, to_x);
    if (fabsf(rough) >= 0x1p-100F && fabsf(rough) <= FLT_MAX) {
        return rough > 0 ? 1 : -1;
    }
    // Products of floats are exact in double.
    double side = ((double)from_x * to_y) - ((double)from_y * to_x);
    side = side != 0 ? side : (double)from_y - to_y;
    side = side != 0 ? side : (double)to_x - from_x;
    return (side > 0) - (side < 0);
}

// 1 if the line crosses a projected triangle that runs anticlockwise, -1 if one that runs
// clockwise, and otherwise 0. bxw_ray_triangle hits every triangle that is crossed.
BXW_SHARED int bxw_shadow_crossing(bxw_shadow shadow) {
    const int side = bxw_edge_side(shadow.x.x, shadow.y.x, shadow.x.y, shadow.y.y);
    return side == bxw_edge_side(shadow.x.y, shadow.y.y, shadow.x.z, shadow.y.z) &&
                   side == bxw_edge_side(shadow.x.z, shadow.y.z, shadow.x.x, shadow.y.x)
               ? side
               : 0;
}

#endif
