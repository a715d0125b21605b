// The closest point of a triangle, included once for each precision (see geometry.h).
// The distance is good to a few roundings of the distance to the furthest vertex, for any shape.

// The measure is the squared distance from `offset` to the segment from zero to `edge`.
BXW_SHARED BXW_R(contact) BXW_R(point_edge)(BXW_R(vec) offset, BXW_R(vec) edge) {
    const BXW_REAL along = BXW_R(saturate)(BXW_R(dot)(offset, edge) / BXW_R(dot)(edge, edge));
    const BXW_R(vec) gap = BXW_R(add_scaled)(offset, edge, -along);
    const BXW_R(contact) contact = {BXW_R(dot)(gap, gap), along, 0};
    return contact;
}

// The measure is the distance, or NaN for a triangle of NaNs.
BXW_SHARED BXW_R(contact) BXW_R(point_triangle)(BXW_R(vec) point, BXW_R(triangle) triangle) {
    BXW_R(vec) from_a = BXW_R(subtract)(point, triangle.a);
    BXW_R(vec) ab = BXW_R(subtract)(triangle.b, triangle.a);
    BXW_R(vec) ac = BXW_R(subtract)(triangle.c, triangle.a);
    // The terms below have degree four, so work at unit size.
    const BXW_REAL shrink = BXW_R(normaliser)(BXW_R(magnitude3)(from_a, ab, ac));
    from_a = BXW_R(scale)(from_a, shrink);
    ab = BXW_R(scale)(ab, shrink);
    ac = BXW_R(scale)(ac, shrink);

    // Taking u from what v leaves makes their errors cancel on a thin triangle.
    const BXW_R(vec) normal = BXW_R(cross)(ab, ac);
    const BXW_REAL normal_squared = BXW_R(dot)(normal, normal);
    const BXW_REAL v = BXW_R(dot)(from_a, BXW_R(cross)(normal, ab)) / normal_squared;
    const BXW_REAL u = BXW_R(dot)(BXW_R(add_scaled)(from_a, ac, -v), ab) / BXW_R(dot)(ab, ab);
    BXW_R(contact) best = {0, u, v};
    if (normal_squared > 0x1p-100F && u > 0 && v > 0 && u + v < 1) {
        best.measure = BXW_MATH(fabs)(BXW_R(dot)(normal, from_a)) / BXW_MATH(sqrt)(normal_squared);
    } else {
        // Each vertex starts one edge, so a point on a vertex is at distance zero exactly.
        const BXW_R(contact) on_bc =
            BXW_R(point_edge)(BXW_R(scale)(BXW_R(subtract)(point, triangle.b), shrink),
                              BXW_R(scale)(BXW_R(subtract)(triangle.c, triangle.b), shrink));
        const BXW_R(contact) on_ca = BXW_R(point_edge)(
            BXW_R(scale)(BXW_R(subtract)(point, triangle.c), shrink), BXW_R(scale)(ac, -1));
        best = BXW_R(point_edge)(from_a, ab);
        if (on_bc.measure < best.measure) {
            best.measure = on_bc.measure;
            best.u = 1 - on_bc.u;
            best.v = on_bc.u;
        }
        if (on_ca.measure < best.measure) {
            best.measure = on_ca.measure;
            best.u = 0;
            best.v = 1 - on_ca.u;
        }
        best.measure = BXW_MATH(sqrt)(best.measure);
    }
    best.measure *= BXW_R(normaliser)(shrink);
    return best;
}
