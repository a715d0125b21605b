// Vectors in double precision.
#ifndef TESTS_VEC_H
#define TESTS_VEC_H

#include <math.h>

typedef struct vec {
    double x, y, z;
} vec;

static inline vec xyz(double x, double y, double z) {
    return (vec){x, y, z};
}
static const vec ZERO = {0, 0, 0};
// Survey coordinates, where float32 has steps of half a unit.
static const vec SITE = {500000.1, 5000000.1, 100};

static inline vec add(vec a, vec b) {
    return xyz(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline vec subtract(vec a, vec b) {
    return xyz(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline vec scale(vec a, double by) {
    return xyz(a.x * by, a.y * by, a.z * by);
}
static inline vec along(vec from, vec direction, double t) {
    return add(from, scale(direction, t));
}
static inline double dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline vec cross(vec a, vec b) {
    return xyz(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline double length(vec a) {
    return sqrt(dot(a, a));
}
static inline double distance(vec a, vec b) {
    return length(subtract(a, b));
}
static inline vec unit(vec a) {
    return scale(a, 1 / length(a));
}
static inline vec absolute(vec a) {
    return xyz(fabs(a.x), fabs(a.y), fabs(a.z));
}
static inline vec lower_of(vec a, vec b) {
    return xyz(fmin(a.x, b.x), fmin(a.y, b.y), fmin(a.z, b.z));
}
static inline vec upper_of(vec a, vec b) {
    return xyz(fmax(a.x, b.x), fmax(a.y, b.y), fmax(a.z, b.z));
}

// Volatile, so that no optimisation can skip the rounding.
static inline double to_float32(double value) {
    const volatile float narrow = (float)value;
    return narrow;
}
static inline vec rounded(vec a) {
    return xyz(to_float32(a.x), to_float32(a.y), to_float32(a.z));
}

typedef struct triangle {
    vec a, b, c;
} triangle;

static inline vec triangle_point(triangle face, double u, double v) {
    return along(along(face.a, subtract(face.b, face.a), u), subtract(face.c, face.a), v);
}
// Its length is twice the area.
static inline vec triangle_normal(triangle face) {
    return cross(subtract(face.b, face.a), subtract(face.c, face.a));
}
// The distance to the furthest vertex.
static inline double triangle_reach(triangle face, vec from) {
    return fmax(distance(from, face.a), fmax(distance(from, face.b), distance(from, face.c)));
}

#endif
