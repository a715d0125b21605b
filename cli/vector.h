// Three floats, for positions, directions and colours.
#ifndef CLI_VECTOR_H
#define CLI_VECTOR_H

#include <math.h>

typedef struct vector {
    float x, y, z;
} vector;

static inline vector scale(vector a, float factor) {
    return (vector){a.x * factor, a.y * factor, a.z * factor};
}

// a + factor * b
static inline vector add_scaled(vector a, float factor, vector b) {
    return (vector){a.x + (factor * b.x), a.y + (factor * b.y), a.z + (factor * b.z)};
}

static inline vector mix(vector a, vector b, float share_of_b) {
    return add_scaled(scale(a, 1 - share_of_b), share_of_b, b);
}

static inline float dot(vector a, vector b) {
    return (a.x * b.x) + (a.y * b.y) + (a.z * b.z);
}

static inline vector cross(vector a, vector b) {
    return (vector){(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z),
                    (a.x * b.y) - (a.y * b.x)};
}

static inline vector normalize(vector a) {
    return scale(a, 1 / sqrtf(dot(a, a)));
}

// The point at an angle, in turns, on the ellipse with half-axes `a` and `b`.
static inline vector circle_point(vector a, vector b, float turns) {
    float angle = 2 * (float)M_PI * turns;
    return add_scaled(scale(a, cosf(angle)), sinf(angle), b);
}

#endif
