// The plain point-triangle distance for a peer that brings none: it tests the Voronoi regions in
// turn (Ericson, Real-Time Collision Detection, 2005).
#ifndef BENCH_PEERS_POINT_TRIANGLE_H
#define BENCH_PEERS_POINT_TRIANGLE_H

#include <math.h>

typedef struct vector {
    float x, y, z;
} vector;

static inline vector minus_scaled(vector a, float scale, vector b) {
    return (vector){a.x - scale * b.x, a.y - scale * b.y, a.z - scale * b.z};
}

static inline vector minus(vector a, vector b) {
    return minus_scaled(a, 1, b);
}

static inline float dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector offset_from_triangle(vector p, vector a, vector b, vector c) {
    vector ab = minus(b, a), ac = minus(c, a);
    vector ap = minus(p, a), bp = minus(p, b), cp = minus(p, c);
    // How far p lies past each corner along each of the two edges.
    float a_ab = dot(ap, ab), a_ac = dot(ap, ac);
    if (a_ab <= 0 && a_ac <= 0) {
        return ap;
    }
    float b_ab = dot(bp, ab), b_ac = dot(bp, ac);
    if (b_ab >= 0 && b_ac <= b_ab) {
        return bp;
    }
    float c_ab = dot(cp, ab), c_ac = dot(cp, ac);
    if (c_ac >= 0 && c_ab <= c_ac) {
        return cp;
    }
    float weight_c = a_ab * b_ac - b_ab * a_ac;
    if (weight_c <= 0 && a_ab >= 0 && b_ab <= 0) {
        return minus_scaled(ap, a_ab / (a_ab - b_ab), ab);
    }
    float weight_b = c_ab * a_ac - a_ab * c_ac;
    if (weight_b <= 0 && a_ac >= 0 && c_ac <= 0) {
        return minus_scaled(ap, a_ac / (a_ac - c_ac), ac);
    }
    float weight_a = b_ab * c_ac - c_ab * b_ac;
    float past_b = b_ac - b_ab, before_c = c_ab - c_ac;
    if (weight_a <= 0 && past_b >= 0 && before_c >= 0) {
        return minus_scaled(bp, past_b / (past_b + before_c), minus(c, b));
    }
    float scale = 1 / (weight_a + weight_b + weight_c);
    return minus_scaled(minus_scaled(ap, weight_b * scale, ab), weight_c * scale, ac);
}

// May be NaN for a triangle without area.
static inline float point_triangle_distance(vector p, vector a, vector b, vector c) {
    vector offset = offset_from_triangle(p, a, b, c);
    return sqrtf(dot(offset, offset));
}

#endif
