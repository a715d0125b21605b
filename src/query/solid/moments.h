// What a patch of surface adds to the winding number from afar: three terms of a Taylor series.
// After Barill, Dickson, Schmidt, Levin and Jacobson, "Fast Winding Numbers for Soups and Clouds",
// 2018.
//
// With n the normal and d the offset from the patch's centre, they are the polynomials in u
//
//   first = sum of (n . u),   second = -3 sum of (n . u)(d . u),   third = 7.5 sum of (n . u)(d .
//   u)^2
//
// over its area, less the multiples of u . u that make them harmonic. From where the centre is at
// r, the solid angle is their sum at u = r / (r . r), over |r|.
#ifndef BOXWOOD_QUERY_SOLID_MOMENTS_H
#define BOXWOOD_QUERY_SOLID_MOMENTS_H

#include "boxwood/detail/geometry.h"

// Each vector has the coefficients of one monomial and its two cyclic shifts.
typedef struct quadratic {
    bxw_vec xx, xy;
} quadratic;

typedef struct cubic {
    bxw_vec xxx, xxy, xxz;
    float xyz;
} cubic;

typedef struct moments {
    bxw_vec first;
    quadratic second;
    cubic third;
} moments;

BXW_SHARED bxw_vec moments_yzx(bxw_vec a) {
    return bxw_vec_make(a.y, a.z, a.x);
}

BXW_SHARED bxw_vec moments_zxy(bxw_vec a) {
    return bxw_vec_make(a.z, a.x, a.y);
}

// sum + (a . u)(b . u)
BXW_SHARED quadratic quadratic_add_product(quadratic sum, bxw_vec a, bxw_vec b) {
    sum.xx = bxw_add_product(sum.xx, a, b);
    sum.xy = bxw_add_product(bxw_add_product(sum.xy, a, moments_yzx(b)), moments_yzx(a), b);
    return sum;
}

BXW_SHARED quadratic quadratic_add_scaled(quadratic sum, quadratic other, float factor) {
    sum.xx = bxw_add_scaled(sum.xx, other.xx, factor);
    sum.xy = bxw_add_scaled(sum.xy, other.xy, factor);
    return sum;
}

// sum + a(u) (b . u)
BXW_SHARED cubic cubic_add_product(cubic sum, quadratic a, bxw_vec b) {
    sum.xxx = bxw_add_product(sum.xxx, a.xx, b);
    sum.xxy = bxw_add_product(bxw_add_product(sum.xxy, a.xx, moments_yzx(b)), a.xy, b);
    sum.xxz = bxw_add_product(bxw_add_product(sum.xxz, a.xx, moments_zxy(b)), moments_zxy(a.xy), b);
    sum.xyz += bxw_dot(a.xy, moments_zxy(b));
    return sum;
}

BXW_SHARED moments moments_of_point(bxw_vec weighted_normal) {
    const moments point = {
        weighted_normal, {{0, 0, 0}, {0, 0, 0}}, {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0}};
    return point;
}

// Adds a part whose centre is at `shift`, and whose unit of length is `unit`.
BXW_SHARED void moments_add(moments *sum, const moments *part, bxw_vec shift, float unit) {
    const quadratic none = {{0, 0, 0}, {0, 0, 0}};
    const float area = unit * unit;
    const bxw_vec first = bxw_scale(part->first, area);
    const quadratic second = quadratic_add_scaled(none, part->second, area * unit);
    sum->first = bxw_add(sum->first, first);
    sum->second = quadratic_add_product(quadratic_add_scaled(sum->second, second, 1),
                                        bxw_scale(first, -3), shift);
    cubic *third = &sum->third;
    third->xxx = bxw_add_scaled(third->xxx, part->third.xxx, area * area);
    third->xxy = bxw_add_scaled(third->xxy, part->third.xxy, area * area);
    third->xxz = bxw_add_scaled(third->xxz, part->third.xxz, area * area);
    third->xyz = fmaf(part->third.xyz, area * area, third->xyz);
    *third = cubic_add_product(*third,
                               quadratic_add_product(quadratic_add_scaled(none, second, -5),
                                                     bxw_scale(first, 7.5F), shift),
                               shift);
}

BXW_SHARED void moments_make_harmonic(moments *sum) {
    const bxw_vec ones = {1, 1, 1};
    const quadratic square = {ones, {0, 0, 0}};
    sum->second = quadratic_add_scaled(sum->second, square, bxw_dot(sum->second.xx, ones) / -3);
    const bxw_vec half_laplacian = bxw_add_scaled(
        bxw_add(moments_yzx(sum->third.xxz), moments_zxy(sum->third.xxy)), sum->third.xxx, 3);
    sum->third = cubic_add_product(sum->third, square, bxw_scale(half_laplacian, -0.2F));
}

#endif
