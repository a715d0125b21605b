// The closest point of a triangle, included once for each precision (see geometry.h).
// The distance is good to a few roundings of the distance to the furthest vertex, for any shape.

// The measure is the squared distance from `offset` to the segment from zero to `edge`.
BXW_SHARED BXW_R(contact) BXW_R(point_edge)(BXW_R(vec) offset, BXW_R(vec) edge) {
    const BXW_REAL along = BXW_R(saturate)(BXW_R(dot)(offset, edge) / BXW_R(dot)(edge, edge));
    const BXW_R(vec) gap = BXW_R(add_scaled)(offset, edge, -along);
    const BXW_R(contact) contact = {BXW_R(dot)(gap, gap), along, BXW_R(constant)(0)};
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
    const BXW_R(mask) inside = (normal_squared > 0x1p-100F) & (u > 0) & (v > 0) & (u + v < 1);
    BXW_R(contact) best = {BXW_R(constant)(0), u, v};
    if (BXW_R(likely_any)(inside)) {
        best.measure = BXW_MATH(fabs)(BXW_R(dot)(normal, from_a)) / BXW_MATH(sqrt)(normal_squared);
    }
    if (BXW_R(likely_any)(BXW_R(negation)(inside))) {
        // Each vertex starts one edge, so a point on a vertex is at distance zero exactly.
        const BXW_R(contact) along_bc =
            BXW_R(point_edge)(BXW_R(scale)(BXW_R(subtract)(point, triangle.b), shrink),
                              BXW_R(scale)(BXW_R(subtract)(triangle.c, triangle.b), shrink));
        const BXW_R(contact) along_ca =
            BXW_R(point_edge)(BXW_R(scale)(BXW_R(subtract)(point, triangle.c), shrink),
                              BXW_R(scale)(ac, BXW_R(constant)(-1)));
        const BXW_R(contact) on_bc = {along_bc.measure, 1 - along_bc.u, along_bc.u};
        const BXW_R(contact) on_ca = {along_ca.measure, BXW_R(constant)(0), 1 - along_ca.u};
        BXW_R(contact) on_edge = BXW_R(point_edge)(from_a, ab);
        on_edge = BXW_R(choose_contact)(on_bc.measure < on_edge.measure, on_bc, on_edge);
        on_edge = BXW_R(choose_contact)(on_ca.measure < on_edge.measure, on_ca, on_edge);
        on_edge.measure = BXW_MATH(sqrt)(on_edge.measure);
        best = BXW_R(choose_contact)(inside, best, on_edge);
    }
    best.measure *= BXW_R(normaliser)(shrink);
    return best;
}
