// The primitive tests in float32 (bxw_dot) and float64 (bxw_dot64), from one text.
//
// They use only correctly rounded operations and explicit fused multiply-adds, so every device
// computes the same bits. No inexact product feeds a plain sum, so a compiler has nothing to fuse.
#ifndef BOXWOOD_DETAIL_GEOMETRY_H
#define BOXWOOD_DETAIL_GEOMETRY_H

#include "boxwood/boxwood.h"
#include "boxwood/detail/scalar.h"

BXW_SHARED bool bxw_shape_is_flat(bxw_shape shape) {
    return shape <= BXW_SHAPE_QUADS;
}

BXW_SHARED bool bxw_shape_is_box(bxw_shape shape) {
    return shape >= BXW_SHAPE_BOXES;
}

BXW_SHARED bool bxw_shape_has_radius(bxw_shape shape) {
    return shape == BXW_SHAPE_SPHERES || shape == BXW_SHAPE_CAPSULES;
}

#define BXW_REAL float
#define BXW_R(name) bxw_##name
#define BXW_MATH(name) name##f
#include "boxwood/detail/condition.inc"
#include "boxwood/detail/vector.inc"

#include "boxwood/detail/matrix.inc"
#include "boxwood/detail/point_triangle.inc"
#include "boxwood/detail/ray_triangle.inc"
#include "boxwood/detail/solids.inc"
#include "boxwood/detail/surface.inc"
#undef BXW_REAL
#undef BXW_R
#undef BXW_MATH

BXW_SHARED double bxw_min64(double a, double b) {
    return a < b ? a : b;
}

BXW_SHARED double bxw_max64(double a, double b) {
    return a > b ? a : b;
}

// Coordinates stay within the range of floats, so a float's exponent is enough.
BXW_SHARED double bxw_normaliser64(double magnitude) {
    return bxw_normaliser((float)magnitude);
}

#define BXW_REAL double
#define BXW_R(name) bxw_##name##64
#define BXW_MATH(name) name
#include "boxwood/detail/condition.inc"
#include "boxwood/detail/vector.inc"

#include "boxwood/detail/matrix.inc"
#include "boxwood/detail/point_triangle.inc"
#include "boxwood/detail/ray_triangle.inc"
#include "boxwood/detail/solids.inc"
#include "boxwood/detail/surface.inc"
#undef BXW_REAL
#undef BXW_R
#undef BXW_MATH

BXW_SHARED bxw_vec64 bxw_widen(bxw_vec a) {
    return bxw_vec_make64(a.x, a.y, a.z);
}

BXW_SHARED bxw_vec bxw_narrow(bxw_vec64 a) {
    return bxw_vec_make((float)a.x, (float)a.y, (float)a.z);
}

BXW_SHARED bxw_matrix bxw_narrow_matrix(bxw_matrix64 m) {
    return bxw_matrix_make(bxw_narrow(m.x), bxw_narrow(m.y), bxw_narrow(m.z));
}

#endif
