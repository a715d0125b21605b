// Vectors and triangles, included once for each precision (see geometry.h).

typedef struct {
    BXW_REAL x, y, z;
} BXW_R(vec);

typedef struct {
    BXW_R(vec) a, b, c;
} BXW_R(triangle);

// A place on a triangle, a + u * (b - a) + v * (c - a), and the t or distance that it lies at.
typedef struct {
    BXW_REAL measure, u, v;
} BXW_R(contact);

BXW_SHARED BXW_R(vec) BXW_R(vec_make)(BXW_REAL x, BXW_REAL y, BXW_REAL z) {
    const BXW_R(vec) vector = {x, y, z};
    return vector;
}

BXW_SHARED BXW_REAL BXW_R(component)(BXW_R(vec) a, BXW_R(integer) axis) {
    const BXW_REAL y_or_z = BXW_R(select)(axis == 1, a.y, a.z);
    return BXW_R(select)(axis == 0, a.x, y_or_z);
}

BXW_SHARED BXW_R(vec) BXW_R(add)(BXW_R(vec) a, BXW_R(vec) b) {
    return BXW_R(vec_make)(a.x + b.x, a.y + b.y, a.z + b.z);
}

BXW_SHARED BXW_R(vec) BXW_R(least)(BXW_R(vec) a, BXW_R(vec) b) {
    return BXW_R(vec_make)(BXW_R(min)(a.x, b.x), BXW_R(min)(a.y, b.y), BXW_R(min)(a.z, b.z));
}

BXW_SHARED BXW_R(vec) BXW_R(greatest)(BXW_R(vec) a, BXW_R(vec) b) {
    return BXW_R(vec_make)(BXW_R(max)(a.x, b.x), BXW_R(max)(a.y, b.y), BXW_R(max)(a.z, b.z));
}

BXW_SHARED BXW_R(vec) BXW_R(absolute)(BXW_R(vec) a) {
    return BXW_R(vec_make)(BXW_MATH(fabs)(a.x), BXW_MATH(fabs)(a.y), BXW_MATH(fabs)(a.z));
}

BXW_SHARED BXW_R(vec) BXW_R(subtract)(BXW_R(vec) a, BXW_R(vec) b) {
    return BXW_R(vec_make)(a.x - b.x, a.y - b.y, a.z - b.z);
}

BXW_SHARED BXW_R(vec) BXW_R(scale)(BXW_R(vec) a, BXW_REAL factor) {
    return BXW_R(vec_make)(a.x * factor, a.y * factor, a.z * factor);
}

// a + b * factor
BXW_SHARED BXW_R(vec) BXW_R(add_scaled)(BXW_R(vec) a, BXW_R(vec) b, BXW_REAL factor) {
    return BXW_R(vec_make)(BXW_MATH(fma)(b.x, factor, a.x), BXW_MATH(fma)(b.y, factor, a.y),
                           BXW_MATH(fma)(b.z, factor, a.z));
}

// sum + a * b, by components.
BXW_SHARED BXW_R(vec) BXW_R(add_product)(BXW_R(vec) sum, BXW_R(vec) a, BXW_R(vec) b) {
    return BXW_R(vec_make)(BXW_MATH(fma)(a.x, b.x, sum.x), BXW_MATH(fma)(a.y, b.y, sum.y),
                           BXW_MATH(fma)(a.z, b.z, sum.z));
}

BXW_SHARED BXW_REAL BXW_R(dot)(BXW_R(vec) a, BXW_R(vec) b) {
    return BXW_MATH(fma)(a.x, b.x, BXW_MATH(fma)(a.y, b.y, a.z * b.z));
}

// a * b - c * d by Kahan's method: within two roundings of the result however much cancels, so the
// sign is exact. Underflow can turn the sign to zero, but never reverse it.
BXW_SHARED BXW_REAL BXW_R(determinant)(BXW_REAL a, BXW_REAL b, BXW_REAL c, BXW_REAL d) {
    const BXW_REAL rounded = c * d;
    return BXW_MATH(fma)(a, b, -rounded) + BXW_MATH(fma)(-c, d, rounded);
}

BXW_SHARED BXW_R(vec) BXW_R(cross)(BXW_R(vec) a, BXW_R(vec) b) {
    return BXW_R(vec_make)(BXW_R(determinant)(a.y, b.z, a.z, b.y),
                           BXW_R(determinant)(a.z, b.x, a.x, b.z),
                           BXW_R(determinant)(a.x, b.y, a.y, b.x));
}

BXW_SHARED BXW_REAL BXW_R(max3)(BXW_REAL a, BXW_REAL b, BXW_REAL c) {
    return BXW_R(max)(BXW_R(max)(a, b), c);
}

// The largest absolute component.
BXW_SHARED BXW_REAL BXW_R(magnitude)(BXW_R(vec) a) {
    return BXW_R(max3)(BXW_MATH(fabs)(a.x), BXW_MATH(fabs)(a.y), BXW_MATH(fabs)(a.z));
}

BXW_SHARED BXW_REAL BXW_R(magnitude3)(BXW_R(vec) a, BXW_R(vec) b, BXW_R(vec) c) {
    return BXW_R(max3)(BXW_R(magnitude)(a), BXW_R(magnitude)(b), BXW_R(magnitude)(c));
}

// Scaled by a power of two, so that its products neither overflow nor vanish.
BXW_SHARED BXW_R(vec) BXW_R(tame)(BXW_R(vec) a) {
    return BXW_R(scale)(a, BXW_R(normaliser)(BXW_R(magnitude)(a)));
}

// Whether no component is NaN or beyond the largest coordinate.
BXW_SHARED BXW_R(mask) BXW_R(in_range)(BXW_R(vec) a) {
    const BXW_REAL limit = BXW_R(constant)((BXW_R(number))BXW_MAX_COORDINATE);
    a = BXW_R(absolute)(a);
    return (a.x <= limit) & (a.y <= limit) & (a.z <= limit);
}

BXW_SHARED BXW_R(vec) BXW_R(choose)(BXW_R(mask) mask, BXW_R(vec) a, BXW_R(vec) b) {
    return BXW_R(vec_make)(BXW_R(select)(mask, a.x, b.x), BXW_R(select)(mask, a.y, b.y),
                           BXW_R(select)(mask, a.z, b.z));
}

BXW_SHARED BXW_R(contact)
    BXW_R(choose_contact)(BXW_R(mask) mask, BXW_R(contact) a, BXW_R(contact) b) {
    const BXW_R(contact) contact = {BXW_R(select)(mask, a.measure, b.measure),
                                    BXW_R(select)(mask, a.u, b.u), BXW_R(select)(mask, a.v, b.v)};
    return contact;
}

// Clamps to [0, 1]; NaN gives 0.
BXW_SHARED BXW_REAL BXW_R(saturate)(BXW_REAL value) {
    return BXW_R(min)(BXW_R(max)(value, BXW_R(constant)(0)), BXW_R(constant)(1));
}

BXW_SHARED BXW_R(vec) BXW_R(triangle_point)(BXW_R(triangle) triangle, BXW_REAL u, BXW_REAL v) {
    const BXW_R(vec) ab = BXW_R(subtract)(triangle.b, triangle.a);
    const BXW_R(vec) ac = BXW_R(subtract)(triangle.c, triangle.a);
    return BXW_R(add_scaled)(BXW_R(add_scaled)(triangle.a, ab, u), ac, v);
}

BXW_SHARED BXW_REAL BXW_R(length)(BXW_R(vec) a) {
    return BXW_MATH(sqrt)(BXW_R(dot)(a, a));
}

// At unit length, or zero.
BXW_SHARED BXW_R(vec) BXW_R(normalise)(BXW_R(vec) a) {
    a = BXW_R(tame)(a);
    const BXW_REAL length = BXW_R(length)(a);
    return BXW_R(choose)(length > 0, BXW_R(vec_make)(a.x / length, a.y / length, a.z / length), a);
}

// The unit normal, or zero for a triangle without area.
BXW_SHARED BXW_R(vec) BXW_R(triangle_normal)(BXW_R(triangle) triangle) {
    return BXW_R(normalise)(BXW_R(cross)(BXW_R(tame)(BXW_R(subtract)(triangle.b, triangle.a)),
                                         BXW_R(tame)(BXW_R(subtract)(triangle.c, triangle.a))));
}
