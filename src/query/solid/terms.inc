// The terms of a winding number: solid angles, in turns of the whole sphere. It is included for
// floats and for the CPU's vectors, as boxwood/detail/geometry.h describes.

// atan2(y, x) as a share of a full turn, to a few roundings, and with the same bits on every
// device.
BXW_SHARED BXW_REAL BXW_R(turns)(BXW_REAL y, BXW_REAL x) {
    const BXW_REAL up = BXW_MATH(fabs)(y);
    const BXW_REAL across = BXW_MATH(fabs)(x);
    const BXW_REAL high = BXW_R(max)(across, up);
    const BXW_REAL ratio =
        BXW_R(select)(high > 0, BXW_R(min)(across, up) / high, BXW_R(constant)(0));
    // A minimax fit of atan(ratio) / ratio.
    const float fit[] = {0.0247340184F,
                         -0.0602030717F,
                         0.0996846929F,
                         -0.140413269F,
                         0.199742138F,
                         -0.333323926F,
                         1};
    BXW_REAL sum = BXW_R(constant)(-0.004822521F);
    BXW_UNROLL
    for (size_t k = 0; k < sizeof fit / sizeof *fit; k++) {
        sum = BXW_MATH(fma)(ratio * ratio, sum, BXW_R(constant)(fit[k]));
    }
    const BXW_REAL least = sum * ratio * 0.159154943F;
    const BXW_REAL acute = BXW_R(select)(up > across, 0.25F - least, least);
    return BXW_MATH(copysign)(BXW_R(select)(x < 0, 0.5F - acute, acute), y);
}

// Of a triangle's vertices, each tamed, from the point. Positive from behind, and NaN for NaNs.
// Beside a long edge the terms cancel, and angle_of_triangle64 must take over.
BXW_SHARED BXW_REAL BXW_R(triangle_turns)(BXW_R(triangle) seen, BXW_R(mask) * cancels) {
    const BXW_R(vec) a = seen.a;
    const BXW_R(vec) b = seen.b;
    const BXW_R(vec) c = seen.c;
    const BXW_REAL a_length = BXW_R(rough_sqrt)(BXW_R(dot)(a, a) + FLT_MIN);
    const BXW_REAL b_length = BXW_R(rough_sqrt)(BXW_R(dot)(b, b) + FLT_MIN);
    const BXW_REAL c_length = BXW_R(rough_sqrt)(BXW_R(dot)(c, c) + FLT_MIN);
    const BXW_REAL sine = ANGLE_SINE(BXW_R(dot), BXW_R(cross));
    const BXW_REAL cosine = ANGLE_COSINE(BXW_R(dot));
    *cancels =
        BXW_MATH(fabs)(sine) + BXW_MATH(fabs)(cosine) < a_length * b_length * c_length * 0x1p-8F;
    return BXW_R(turns)(sine, cosine);
}

BXW_SHARED BXW_R(triangle) BXW_R(triangle_seen)(bxw_triangle triangle, BXW_R(vec) point) {
    const BXW_R(triangle)
        seen = {BXW_R(tame)(BXW_R(subtract)(BXW_R(constant_vec)(triangle.a), point)),
                BXW_R(tame)(BXW_R(subtract)(BXW_R(constant_vec)(triangle.b), point)),
                BXW_R(tame)(BXW_R(subtract)(BXW_R(constant_vec)(triangle.c), point))};
    return seen;
}

// The direction of an offset, projected from the top of the unit sphere onto the plane z = 0, as
// homogeneous coordinates. The top itself goes where the step of crossing.h puts it.
BXW_SHARED BXW_R(vec) BXW_R(from_the_top)(BXW_R(vec) offset) {
    const BXW_REAL zero = BXW_R(constant)(0);
    const BXW_R(vec) a = BXW_R(tame)(offset);
    const BXW_REAL length = BXW_R(length)(a);
    const BXW_R(vec) low = {a.x, a.y, length - a.z};
    if (!BXW_R(likely_any)(a.z > 0)) {
        return low;
    }
    BXW_R(vec) high = BXW_R(tame)(BXW_R(vec_make)(offset.x, offset.y, zero));
    high.z = BXW_R(dot)(high, a) / (length + a.z);
    high = BXW_R(choose)((high.x != 0) | (high.y != 0), high,
                         BXW_R(vec_make)(BXW_R(constant)(-1), zero, zero));
    return BXW_R(choose)(a.z > 0, high, low);
}

// Of the strip that runs from an edge along -z without end. Such strips close an open surface
// without meeting the ray along +z, so its winding number is that ray's crossings plus these terms.
// A term jumps exactly where the crossings do, as both take the side from bxw_edge_side.
BXW_SHARED BXW_REAL BXW_R(edge_turns)(BXW_R(vec) from, BXW_R(vec) to, BXW_REAL side) {
    // In one order for both directions, so that an edge and its reverse cancel to the bit.
    const BXW_R(vec) a = BXW_R(from_the_top)(BXW_R(choose)(side > 0, from, to));
    const BXW_R(vec) b = BXW_R(from_the_top)(BXW_R(choose)(side > 0, to, from));
    return -side *
           BXW_R(turns)(BXW_MATH(fabs)(BXW_R(determinant)(a.x, b.y, a.y, b.x)), BXW_R(dot)(a, b));
}

BXW_SHARED BXW_REAL BXW_R(moments_at)(const moments *patch, BXW_R(vec) u) {
    const BXW_R(vec) yzx = {u.y, u.z, u.x};
    const BXW_R(vec) zxy = {u.z, u.x, u.y};
    BXW_R(vec) over_xx = BXW_R(constant_vec)(patch->second.xx);
    over_xx = BXW_R(add_product)(over_xx, BXW_R(constant_vec)(patch->third.xxx), u);
    over_xx = BXW_R(add_product)(over_xx, BXW_R(constant_vec)(patch->third.xxy), yzx);
    over_xx = BXW_R(add_product)(over_xx, BXW_R(constant_vec)(patch->third.xxz), zxy);
    BXW_R(vec) over_xy = BXW_R(constant_vec)(patch->second.xy);
    over_xy.x = BXW_MATH(fma)(BXW_R(constant)(patch->third.xyz), u.z, over_xy.x);
    const BXW_R(vec) over_x = BXW_R(add_product)(BXW_R(constant_vec)(patch->first), over_xy, yzx);
    return BXW_R(dot)(BXW_R(add_product)(over_x, over_xx, u), u);
}

typedef struct {
    BXW_REAL number, error;
} BXW_R(winding);

// Adds a cluster where it is wanted and can be off by at most `tolerance`, and returns where.
BXW_SHARED BXW_R(mask)
    BXW_R(take_cluster)(BXW_R(winding) * sum, const shell_cluster *cluster, BXW_R(vec) point,
                        BXW_REAL tolerance, BXW_R(mask) wanted) {
    const BXW_REAL one = BXW_R(constant)(1);
    const BXW_R(vec) way =
        BXW_R(scale)(BXW_R(subtract)(BXW_R(constant_vec)(cluster->centre), point),
                     BXW_R(constant)(cluster->inverse_radius));
    const BXW_REAL squared = BXW_R(dot)(way, way);
    const BXW_R(mask) counts = wanted & (squared < FLT_MAX);
    if (!BXW_R(likely_any)(counts) || cluster->inverse_radius == 0) {
        return wanted;
    }
    // Taylor's remainder, where `gap` is the least share of the way to the centre at which the
    // cluster can begin.
    const BXW_REAL near = BXW_DEVICE_OR_HOST(rsqrtf(squared), 1 / BXW_MATH(sqrt)(squared));
    const BXW_REAL near_squared = near * near;
    const BXW_R(vec) lower = BXW_R(constant_vec)(cluster->box.lower);
    const BXW_R(vec) upper = BXW_R(constant_vec)(cluster->box.upper);
    const BXW_R(vec) corner = {BXW_R(select)(way.x > 0, lower.x, upper.x),
                               BXW_R(select)(way.y > 0, lower.y, upper.y),
                               BXW_R(select)(way.z > 0, lower.z, upper.z)};
    const BXW_REAL gap =
        BXW_R(max)(BXW_MATH(fma)(BXW_R(dot)(way, corner), near_squared, one), 1 - near);
    const BXW_REAL error =
        BXW_R(rough_divide)(cluster->spread * near_squared * near_squared * near *
                                BXW_MATH(fma)(gap, BXW_R(constant)(3), one),
                            gap * gap);
    const BXW_R(mask) fits = counts & (gap > 0x1p-6F) & (error <= tolerance);
    if (BXW_R(likely_any)(fits)) {
        const BXW_REAL term = BXW_R(moments_at)(&cluster->terms, BXW_R(scale)(way, near_squared));
        sum->number = BXW_R(select)(fits, BXW_MATH(fma)(term, near, sum->number), sum->number);
        sum->error = BXW_R(select)(fits, sum->error + error, sum->error);
    }
    return fits | (wanted & BXW_R(negation)(counts));
}
