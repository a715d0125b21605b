// What a query finds on one face of any shape, in any instance. Included once for each precision
// (see geometry.h).

// A query in the frame of a mesh. The maps are set only if `moved`.
typedef struct {
    BXW_R(vec) position, direction;
    bool moved;
    BXW_R(matrix) forward, inverse; // to the scene's axes, and back
    BXW_REAL stretch;               // the most that `inverse` lengthens a vector
} BXW_R(placement);

typedef struct {
    BXW_R(contact) contact;
    BXW_R(vec) normal; // in the scene's axes
    // Of a distance: the closest point. If the mesh has moved, it is from the query, in those axes.
    BXW_R(vec) point;
    bool front; // of a ray
} BXW_R(surface);

// The inverse transpose keeps a normal on the outside of a mirrored solid.
BXW_SHARED BXW_R(vec) BXW_R(placed_normal)(const BXW_R(placement) * at, BXW_R(vec) normal) {
    return at->moved ? BXW_R(normalise)(BXW_R(apply)(BXW_R(transpose)(at->inverse), normal))
                     : normal;
}

BXW_SHARED BXW_R(vec) BXW_R(placed_offset)(const BXW_R(placement) * at, BXW_R(vec) position) {
    return at->moved ? BXW_R(apply)(at->forward, BXW_R(subtract)(position, at->position))
                     : position;
}

// Completes the hit of a ray on a triangle.
BXW_SHARED BXW_R(surface) BXW_R(hit_triangle)(const BXW_R(placement) * at, BXW_R(triangle) triangle,
                                              BXW_R(contact) contact) {
    const BXW_R(vec) normal = BXW_R(triangle_normal)(triangle);
    const BXW_R(surface) surface = {contact,
                                    BXW_R(placed_normal)(at, normal),
                                    {0, 0, 0},
                                    BXW_R(dot)(normal, BXW_R(tame)(at->direction)) < 0};
    return surface;
}

// Completes the hit that a search found on a solid at `t`.
BXW_SHARED BXW_R(surface) BXW_R(hit_solid)(const BXW_R(placement) * at, BXW_R(primitive) solid,
                                           BXW_REAL t, bool entering) {
    const BXW_R(span) span = BXW_R(ray_solid)(at->position, at->direction, solid);

    BXW_R(surface) surface = {{t, 0, 0}, {0, 0, 0}, {0, 0, 0}, entering};
    if (span.enter <= span.exit) {
        surface.contact.measure = entering ? span.enter : span.exit;
    }
    const BXW_R(vec) a = BXW_R(subtract)(solid.corners.a, at->position);
    if (bxw_shape_is_box(solid.shape)) {
        surface.normal = BXW_R(box_normal)(a, BXW_R(subtract)(solid.corners.b, at->position),
                                           at->direction, entering);
    } else {
        const BXW_R(vec) offset =
            BXW_R(add_scaled)(BXW_R(scale)(a, -1), at->direction, surface.contact.measure);
        surface.contact.u =
            BXW_R(point_axis)(offset, BXW_R(subtract)(solid.corners.b, solid.corners.a),
                              &surface.normal)
                .u;
    }
    surface.normal = BXW_R(placed_normal)(at, surface.normal);
    return surface;
}

BXW_SHARED BXW_R(surface)
    BXW_R(nearest_on_capsule)(const BXW_R(placement) * at, BXW_R(primitive) capsule) {
    const BXW_R(vec) a = BXW_R(placed_offset)(at, capsule.corners.a);
    const BXW_R(vec) axis = BXW_R(subtract)(BXW_R(placed_offset)(at, capsule.corners.b), a);
    const BXW_R(vec) offset = at->moved ? BXW_R(scale)(a, -1) : BXW_R(subtract)(at->position, a);
    const BXW_REAL radius = at->moved ? capsule.radius / at->stretch : capsule.radius;
    BXW_R(surface) surface = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, false};
    surface.contact = BXW_R(point_axis)(offset, axis, &surface.normal);
    surface.contact.measure = BXW_MATH(fabs)(surface.contact.measure - radius);
    surface.point =
        BXW_R(add_scaled)(BXW_R(add_scaled)(a, axis, surface.contact.u), surface.normal, radius);
    return surface;
}

// The closest point of a face's surface, in the scene's units. The measure is NaN if it is
// inactive.
BXW_SHARED BXW_R(surface) BXW_R(nearest_on)(const BXW_R(placement) * at, BXW_R(primitive) face) {
    const bool box = bxw_shape_is_box(face.shape);
    if (!box && !bxw_shape_is_flat(face.shape)) {
        return BXW_R(nearest_on_capsule)(at, face);
    }
    const BXW_R(vec) zero = {0, 0, 0};
    BXW_R(surface) surface = {{NAN, 0, 0}, zero, zero, false};
    for (int index = 0; index < (box ? 12 : 1); index++) {
        const BXW_R(triangle) own =
            box ? BXW_R(box_triangle)(face.corners.a, face.corners.b, index) : face.corners;
        const BXW_R(triangle)
            placed = {BXW_R(placed_offset)(at, own.a), BXW_R(placed_offset)(at, own.b),
                      BXW_R(placed_offset)(at, own.c)};
        const BXW_R(contact) contact =
            BXW_R(point_triangle)(at->moved ? zero : at->position, placed);
        if (!index || contact.measure < surface.contact.measure) {
            surface.contact = contact;
            surface.point = BXW_R(triangle_point)(placed, contact.u, contact.v);
            surface.normal = BXW_R(triangle_normal)(own);
        }
    }
    surface.contact.u = box ? 0 : surface.contact.u;
    surface.contact.v = box ? 0 : surface.contact.v;
    surface.normal = BXW_R(placed_normal)(at, surface.normal);
    return surface;
}
