// The terms of a winding number, for one point.
#ifndef BOXWOOD_QUERY_SOLID_ANGLES_H
#define BOXWOOD_QUERY_SOLID_ANGLES_H

#include "boxwood/detail/crossing.h"
#include "query/solid/shell.h"

// The sine and the cosine of half a triangle's solid angle, times one factor. After Van Oosterom
// and Strackee, "The Solid Angle of a Plane Triangle", 1983.
#define ANGLE_SINE(dot, cross) dot(a, cross(b, c))
#define ANGLE_COSINE(dot)                                                                          \
    ((a_length * ((b_length * c_length) + dot(b, c))) + (b_length * dot(c, a)) +                   \
     (c_length * dot(a, b)))

BXW_SHARED bxw_vec bxw_constant_vec(bxw_vec a) {
    return a;
}

#define BXW_REAL float
#define BXW_R(name) bxw_##name
#define BXW_MATH(name) name##f
#include "query/solid/terms.inc"
#undef BXW_REAL
#undef BXW_R
#undef BXW_MATH

// `seen` is from bxw_triangle_seen.
BXW_SHARED float angle_of_triangle64(bxw_triangle seen) {
    const bxw_vec64 a = bxw_widen(seen.a);
    const bxw_vec64 b = bxw_widen(seen.b);
    const bxw_vec64 c = bxw_widen(seen.c);
    const double a_length = bxw_length64(a);
    const double b_length = bxw_length64(b);
    const double c_length = bxw_length64(c);
    return bxw_turns((float)ANGLE_SINE(bxw_dot64, bxw_cross64), (float)ANGLE_COSINE(bxw_dot64));
}

BXW_SHARED float angle_of_triangle(bxw_triangle triangle, bxw_vec point) {
    const bxw_triangle seen = bxw_triangle_seen(triangle, point);
    bool cancels = false;
    const float angle = bxw_triangle_turns(seen, &cancels);
    return cancels ? angle_of_triangle64(seen) : angle;
}

BXW_SHARED float angle_of_edge(bxw_vec from, bxw_vec to) {
    return bxw_edge_turns(from, to, (float)bxw_edge_side(from.x, from.y, to.x, to.y));
}

#endif
