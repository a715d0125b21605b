// The exact signs of two determinants: a rounded value if its error bound allows, else a sum of
// doubles without error. After Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast
// Robust Geometric Predicates", 1997.
//
// Coordinates must have been through orient_input, and be within the range of floats.
#ifndef BOXWOOD_QUERY_COLLIDE_ORIENT_H
#define BOXWOOD_QUERY_COLLIDE_ORIENT_H

#include "boxwood/detail/geometry.h"

// As BXW_SHARED, for code that is too large or too rare to copy into each caller.
#ifdef __CUDACC__
#define OUT_OF_LINE static __host__ __device__ __attribute__((noinline, unused))
#else
#define OUT_OF_LINE static __attribute__((noinline, unused))
#endif
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#define KEEP_ROLLED _Pragma("unroll 1")
#else
#define KEEP_ROLLED
#endif

// What is left is a multiple of 2^-302, so no product of three can underflow.
BXW_SHARED bxw_vec64 orient_input(bxw_vec64 a) {
    const double least = 0x1p-250;
    return bxw_vec_make64(fabs(a.x) < least ? 0 : a.x, fabs(a.y) < least ? 0 : a.y,
                          fabs(a.z) < least ? 0 : a.z);
}

// A sum of doubles, none zero, each wholly below the lowest bit of the next. A determinant is at
// most 24 products of three, which are four doubles each.
typedef struct expansion {
    int length;
    double parts[24 * 4];
} expansion;

OUT_OF_LINE void expansion_add(expansion *sum, double value) {
    int length = 0;
    KEEP_ROLLED
    for (int k = 0; k < sum->length; k++) {
        const double part = sum->parts[k];
        const double total = value + part;
        const double taken = total - value;
        const double lost = (value - (total - taken)) + (part - taken);
        sum->parts[length] = lost;
        length += lost != 0;
        value = total;
    }
    sum->parts[length] = value;
    sum->length = length + (value != 0);
}

BXW_SHARED void expansion_add_product(expansion *sum, double a, double b) {
    const double product = a * b;
    const double lost = fma(a, b, -product);
    if (lost != 0) {
        expansion_add(sum, lost);
    }
    if (product != 0) {
        expansion_add(sum, product);
    }
}

OUT_OF_LINE void expansion_add_triple(expansion *sum, double a, double b, double c) {
    const double product = a * b;
    expansion_add_product(sum, fma(a, b, -product), c);
    expansion_add_product(sum, product, c);
}

BXW_SHARED int sign_of(double value) {
    return (value > 0) - (value < 0);
}

BXW_SHARED int expansion_sign(const expansion *sum) {
    return sum->length ? sign_of(sum->parts[sum->length - 1]) : 0;
}

// Turns the axes, so that a loop can treat each as x.
BXW_SHARED bxw_vec64 turn_axes(bxw_vec64 a) {
    return bxw_vec_make64(a.y, a.z, a.x);
}

// Adds `factor` times the x of (b - a) x (c - a).
OUT_OF_LINE void expansion_add_area(expansion *sum, double factor, bxw_vec64 a, bxw_vec64 b,
                                    bxw_vec64 c) {
    KEEP_ROLLED
    for (int k = 0; k < 3; k++) {
        expansion_add_triple(sum, a.y, b.z, factor);
        expansion_add_triple(sum, -a.z, b.y, factor);
        const bxw_vec64 first = a;
        a = b;
        b = c;
        c = first;
    }
}

OUT_OF_LINE int orient_flat_exactly(bxw_vec64 a, bxw_vec64 b, bxw_vec64 c) {
    expansion sum;
    sum.length = 0;
    expansion_add_area(&sum, 1, a, b, c);
    return expansion_sign(&sum);
}

// The sign of the x of (b - a) x (c - a): how the three turn when seen along x.
BXW_SHARED int orient_flat(bxw_vec64 a, bxw_vec64 b, bxw_vec64 c) {
    const double left = (b.y - a.y) * (c.z - a.z);
    const double right = (b.z - a.z) * (c.y - a.y);
    // Each side has been rounded three times.
    return fabs(left - right) >= (fabs(left) + fabs(right)) * 0x1p-51
               ? sign_of(left - right)
               : orient_flat_exactly(a, b, c);
}

// Expands the 4 x 4 determinant of the points and a column of ones along its column of x.
OUT_OF_LINE int orient_exactly(bxw_vec64 a, bxw_vec64 b, bxw_vec64 c, bxw_vec64 d) {
    expansion sum;
    sum.length = 0;
    expansion_add_area(&sum, d.x, a, b, c);
    expansion_add_area(&sum, -c.x, a, b, d);
    expansion_add_area(&sum, b.x, a, c, d);
    expansion_add_area(&sum, -a.x, b, c, d);
    return expansion_sign(&sum);
}

// A triangle's plane, for the sides of several points.
typedef struct face_plane {
    bxw_triangle64 corners;
    bxw_vec64 normal;
    bxw_vec64 bulk; // the normal, had nothing cancelled
} face_plane;

BXW_SHARED face_plane plane_through(bxw_vec64 a, bxw_vec64 b, bxw_vec64 c) {
    const bxw_vec64 u = bxw_subtract64(b, a);
    const bxw_vec64 v = bxw_subtract64(c, a);
    const bxw_vec64 left = {u.y * v.z, u.z * v.x, u.x * v.y};
    const bxw_vec64 right = {u.z * v.y, u.x * v.z, u.y * v.x};
    const face_plane through = {{a, b, c},
                                bxw_subtract64(left, right),
                                bxw_add64(bxw_absolute64(left), bxw_absolute64(right))};
    return through;
}

// The sign of ((b - a) x (c - a)) . (point - a).
BXW_SHARED int plane_side(const face_plane *of, bxw_vec64 point) {
    const bxw_vec64 offset = bxw_subtract64(point, of->corners.a);
    const double volume = bxw_dot64(of->normal, offset);
    // Each term has been rounded at most eight times.
    return fabs(volume) >= bxw_dot64(of->bulk, bxw_absolute64(offset)) * 0x1p-49
               ? sign_of(volume)
               : orient_exactly(of->corners.a, of->corners.b, of->corners.c, point);
}

BXW_SHARED int orient(bxw_vec64 a, bxw_vec64 b, bxw_vec64 c, bxw_vec64 d) {
    const face_plane through = plane_through(a, b, c);
    return plane_side(&through, d);
}

#endif
