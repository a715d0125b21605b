// Spheres, capsules, points and boxes, included once for each precision (see geometry.h).

// Any face. A sphere or a point is a capsule whose ends are one.
typedef struct {
    bxw_shape shape;
    BXW_R(triangle) corners; // of a capsule its ends, and of a box its lower and upper corner
    BXW_REAL radius;
} BXW_R(primitive);

// Where a line enters and leaves a convex solid. It misses unless enter <= exit.
typedef struct {
    BXW_REAL enter, exit;
} BXW_R(span);

// Where |offset + s * direction| is at most `radius`. The discriminant comes from the point of
// nearest approach, so it does not cancel when the offset is large.
BXW_SHARED BXW_R(span) BXW_R(round_span)(BXW_R(vec) offset, BXW_R(vec) direction, BXW_REAL radius) {
    const BXW_REAL rate = BXW_R(dot)(direction, direction);
    const BXW_REAL middle = -BXW_R(dot)(offset, direction) / rate;
    const BXW_R(vec) gap = BXW_R(add_scaled)(offset, direction, middle);
    const BXW_REAL half =
        BXW_MATH(sqrt)(BXW_MATH(fma)(radius, radius, -BXW_R(dot)(gap, gap)) / rate);
    const BXW_R(span) span = {middle - half, middle + half};
    return span;
}

// NaNs in `other` are passed over.
BXW_SHARED BXW_R(span) BXW_R(span_union)(BXW_R(span) span, BXW_R(span) other) {
    const BXW_R(span)
        both = {BXW_R(min)(other.enter, span.enter), BXW_R(max)(other.exit, span.exit)};
    return both;
}

// `offset` is from the first end to the line's origin, and `axis` to the other end.
BXW_SHARED BXW_R(span)
    BXW_R(capsule_span)(BXW_R(vec) offset, BXW_R(vec) direction, BXW_R(vec) axis, BXW_REAL radius) {
    // Start the line beside the capsule, and work at unit size.
    const BXW_REAL start = -BXW_R(dot)(offset, direction) / BXW_R(dot)(direction, direction);
    const BXW_REAL shrink = BXW_R(normaliser)(BXW_R(max)(BXW_R(magnitude)(axis), radius));
    offset = BXW_R(scale)(BXW_R(add_scaled)(offset, direction, start), shrink);
    axis = BXW_R(scale)(axis, shrink);
    radius *= shrink;
    const BXW_REAL length_squared = BXW_R(dot)(axis, axis);
    BXW_R(span) span = {INFINITY, -(BXW_REAL)INFINITY};
    span = BXW_R(span_union)(span, BXW_R(round_span)(offset, direction, radius));
    if (length_squared > 0) {
        span = BXW_R(span_union)(
            span, BXW_R(round_span)(BXW_R(subtract)(offset, axis), direction, radius));
        const BXW_R(span) tube =
            BXW_R(round_span)(BXW_R(cross)(offset, axis), BXW_R(cross)(direction, axis),
                              radius * BXW_MATH(sqrt)(length_squared));
        // The ends' spheres cover the tube's rims, so only its wall adds anything.
        for (int side = 0; side < 2; side++) {
            const BXW_REAL depth = side ? tube.exit : tube.enter;
            const BXW_REAL along = BXW_R(dot)(BXW_R(add_scaled)(offset, direction, depth), axis);
            const BXW_R(span) wall = {depth, depth};
            span = along >= 0 && along <= length_squared ? BXW_R(span_union)(span, wall) : span;
        }
    }
    const BXW_REAL grow = BXW_R(normaliser)(shrink);
    const BXW_R(span)
        moved = {BXW_MATH(fma)(span.enter, grow, start), BXW_MATH(fma)(span.exit, grow, start)};
    return moved;
}

// The corners are from the line's origin.
BXW_SHARED BXW_R(span) BXW_R(box_span)(BXW_R(vec) lower, BXW_R(vec) upper, BXW_R(vec) direction) {
    BXW_R(span) span = {-(BXW_REAL)INFINITY, INFINITY};
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const BXW_REAL below = BXW_R(component)(lower, axis);
        const BXW_REAL above = BXW_R(component)(upper, axis);
        const BXW_REAL rate = BXW_R(component)(direction, axis);
        if (rate != 0) {
            span.enter = BXW_R(max)((rate > 0 ? below : above) / rate, span.enter);
            span.exit = BXW_R(min)((rate > 0 ? above : below) / rate, span.exit);
        }
        span.exit = below <= above && (rate != 0 || (below <= 0 && above >= 0))
                        ? span.exit
                        : -(BXW_REAL)INFINITY;
    }
    return span;
}

// In t. Nothing without a radius is hit.
BXW_SHARED BXW_R(span)
    BXW_R(ray_solid)(BXW_R(vec) origin, BXW_R(vec) direction, BXW_R(primitive) solid) {
    const BXW_REAL t_per_step = BXW_R(normaliser)(BXW_R(magnitude)(direction));
    const BXW_R(vec) step = BXW_R(scale)(direction, t_per_step);
    const BXW_R(vec) a = solid.corners.a;
    const BXW_R(vec) b = solid.corners.b;
    BXW_R(span) span = {INFINITY, -(BXW_REAL)INFINITY};
    if (bxw_shape_is_box(solid.shape)) {
        span = BXW_R(box_span)(BXW_R(subtract)(a, origin), BXW_R(subtract)(b, origin), step);
    } else if (solid.radius > 0) {
        span = BXW_R(capsule_span)(BXW_R(subtract)(origin, a), step, BXW_R(subtract)(b, a),
                                   solid.radius);
    }
    span.enter *= t_per_step;
    span.exit *= t_per_step;
    return span;
}

// The nearest place on a capsule's axis: `u` of the way along it, at `measure` from the point.
// `outward` is the unit vector from there to the point, or any across the axis if they are one.
BXW_SHARED BXW_R(contact)
    BXW_R(point_axis)(BXW_R(vec) offset, BXW_R(vec) axis, BXW_R(vec) * outward) {
    const BXW_REAL shrink =
        BXW_R(normaliser)(BXW_R(max)(BXW_R(magnitude)(offset), BXW_R(magnitude)(axis)));
    offset = BXW_R(scale)(offset, shrink);
    axis = BXW_R(scale)(axis, shrink);
    BXW_R(contact) contact = BXW_R(point_edge)(offset, axis);
    const BXW_R(vec) across =
        axis.y != 0 || axis.z != 0 ? BXW_R(vec_make)(0, axis.z, -axis.y) : BXW_R(vec_make)(0, 0, 1);
    *outward = BXW_R(normalise)(contact.measure > 0 ? BXW_R(add_scaled)(offset, axis, -contact.u)
                                                    : across);
    contact.measure = BXW_MATH(sqrt)(contact.measure) * BXW_R(normaliser)(shrink);
    return contact;
}

// One of a box's twelve triangles, facing outwards.
BXW_SHARED BXW_R(triangle) BXW_R(box_triangle)(BXW_R(vec) lower, BXW_R(vec) upper, int index) {
    const int axis = index / 4;
    const BXW_R(vec) low = BXW_R(axis_last)(lower, axis);
    const BXW_R(vec) high = BXW_R(axis_last)(upper, axis);
    const bool top = (index & 2) != 0;
    const BXW_REAL z = top ? high.z : low.z;
    const BXW_R(vec) from = index & 1 ? high : low;
    const BXW_R(vec) to = index & 1 ? low : high;
    const BXW_R(vec) b = BXW_R(axis_last)(BXW_R(vec_make)(to.x, from.y, z), axis);
    const BXW_R(vec) c = BXW_R(axis_last)(BXW_R(vec_make)(from.x, to.y, z), axis);
    // Exchanging two axes mirrors the winding.
    const bool keeps = top == (axis == 2);
    const BXW_R(triangle) triangle = {BXW_R(axis_last)(BXW_R(vec_make)(from.x, from.y, z), axis),
                                      keeps ? b : c, keeps ? c : b};
    return triangle;
}

// The outward normal of the side at which a ray enters a box, or leaves it.
BXW_SHARED BXW_R(vec)
    BXW_R(box_normal)(BXW_R(vec) lower, BXW_R(vec) upper, BXW_R(vec) direction, bool entering) {
    BXW_R(vec) normal = {0, 0, 0};
    BXW_REAL latest = -(BXW_REAL)INFINITY;
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const BXW_REAL rate =
            entering ? BXW_R(component)(direction, axis) : -BXW_R(component)(direction, axis);
        const BXW_REAL t = BXW_R(component)(rate > 0 ? lower : upper, axis) / rate;
        if (rate != 0 && t >= latest) {
            latest = t;
            normal = BXW_R(axis_last)(BXW_R(vec_make)(0, 0, BXW_MATH(copysign)((BXW_REAL)1, -rate)),
                                      axis);
        }
    }
    return normal;
}
