// The watertight ray-triangle test, included once for each precision (see geometry.h).
// After Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013.
//
// Each vertex is projected along the ray by itself, so neighbours agree on their shared edges, and
// the edge signs are exact. A hit is therefore a true hit on a triangle whose vertices moved by a
// few roundings: nothing leaks, and nothing far from the ray is hit.

// A ray, as the shear that turns it into the z axis.
typedef struct {
    BXW_R(vec) origin;
    BXW_REAL slope_x, slope_y;
    BXW_REAL t_per_depth;
    BXW_R(integer) axis; // where the direction is longest; depth is measured along it
} BXW_R(line);

// Exchanges `axis` with z. It is its own inverse.
BXW_SHARED BXW_R(vec) BXW_R(axis_last)(BXW_R(vec) a, BXW_R(integer) axis) {
    return BXW_R(vec_make)(BXW_R(select)(axis == 0, a.z, a.x), BXW_R(select)(axis == 1, a.z, a.y),
                           BXW_R(component)(a, axis));
}

BXW_SHARED BXW_R(line) BXW_R(line_make)(BXW_R(vec) origin, BXW_R(vec) direction) {
    const BXW_REAL longest = BXW_R(magnitude)(direction);
    // A condition is 1 in a scalar, and -1 in a lane.
    const BXW_R(integer) past_x = (BXW_MATH(fabs)(direction.x) != longest) & 1;
    const BXW_R(integer) axis = past_x + (past_x & (BXW_MATH(fabs)(direction.y) != longest));
    const BXW_R(vec) turned = BXW_R(axis_last)(direction, axis);
    const BXW_R(line) line = {origin, turned.x / turned.z, turned.y / turned.z, 1 / turned.z, axis};
    return line;
}

BXW_SHARED BXW_R(vec) BXW_R(project_vertex)(BXW_R(line) line, BXW_R(vec) vertex) {
    const BXW_R(vec) offset = BXW_R(axis_last)(BXW_R(subtract)(vertex, line.origin), line.axis);
    return BXW_R(vec_make)(BXW_MATH(fma)(-line.slope_x, offset.z, offset.x),
                           BXW_MATH(fma)(-line.slope_y, offset.z, offset.y), offset.z);
}

// The x, y and depth of a projected triangle's three vertices.
typedef struct {
    BXW_R(vec) x, y, depth;
} BXW_R(shadow);

BXW_SHARED BXW_R(shadow) BXW_R(project)(BXW_R(line) line, BXW_R(triangle) triangle) {
    const BXW_R(vec) a = BXW_R(project_vertex)(line, triangle.a);
    const BXW_R(vec) b = BXW_R(project_vertex)(line, triangle.b);
    const BXW_R(vec) c = BXW_R(project_vertex)(line, triangle.c);
    const BXW_R(shadow) shadow = {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}};
    return shadow;
}

BXW_SHARED BXW_R(mask) BXW_R(signs_differ)(BXW_R(vec) a) {
    return ((a.x < 0) | (a.y < 0) | (a.z < 0)) & ((a.x > 0) | (a.y > 0) | (a.z > 0));
}

// Where the line meets the triangle's plane. `weights` is cross(shadow.x, shadow.y): the vertices'
// barycentric weights, times twice the shadow's area.
BXW_SHARED BXW_R(contact)
    BXW_R(plane_contact)(BXW_R(line) line, BXW_R(vec) depth, BXW_R(vec) weights) {
    const BXW_REAL inverse_area = 1 / (weights.x + weights.y + weights.z);
    const BXW_REAL u = weights.y * inverse_area;
    const BXW_REAL v = weights.z * inverse_area;
    // By differences, so that a face square to the axis gets its exact depth.
    const BXW_REAL rise = BXW_MATH(fma)(u, depth.y - depth.x, v * (depth.z - depth.x));
    const BXW_R(contact) contact = {(depth.x + rise) * line.t_per_depth, u, v};
    return contact;
}

// The measure is t, of either sign, or NaN for a miss.
BXW_SHARED BXW_R(contact) BXW_R(ray_triangle)(BXW_R(line) line, BXW_R(triangle) triangle) {
    const BXW_R(contact) miss = {BXW_R(constant)(NAN), BXW_R(constant)(0), BXW_R(constant)(0)};
    const BXW_R(shadow) shadow = BXW_R(project)(line, triangle);
    BXW_R(vec) weights = BXW_R(cross)(shadow.x, shadow.y);
    BXW_R(mask) within = BXW_R(negation)(BXW_R(signs_differ)(weights));
    if (!BXW_R(any)(within)) {
        return miss;
    }
    const BXW_REAL area = BXW_MATH(fabs)(weights.x + weights.y + weights.z);
    const BXW_R(mask) extreme = within & BXW_R(negation)((area >= 0x1p-60F) & (area <= 0x1p120F));
    if (BXW_R(any)(extreme)) {
        // The products may have left the range of floats. Powers of two change no other bit.
        weights = BXW_R(choose)(
            extreme, BXW_R(tame)(BXW_R(cross)(BXW_R(tame)(shadow.x), BXW_R(tame)(shadow.y))),
            weights);
        within &= BXW_R(negation)(BXW_R(signs_differ)(weights));
        if (!BXW_R(any)(within)) {
            return miss;
        }
    }
    return BXW_R(choose_contact)(within, BXW_R(plane_contact)(line, shadow.depth, weights), miss);
}
