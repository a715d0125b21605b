// Where a ray can safely start off a hit.
#ifndef BOXWOOD_DETAIL_LEAVING_H
#define BOXWOOD_DETAIL_LEAVING_H

#include "boxwood/detail/answer.h"

// A triangle at about unit size. Edge k is opposite corner k.
typedef struct bxw_outline {
    bxw_vec edges[3];
    float lengths[3];
    float twice_area;
} bxw_outline;

// Moves a place straight away from its nearest edge, until it is `margin` from it or as near to
// another. Returns how far it then is from the edges.
BXW_SHARED float bxw_inset_across(const bxw_outline *outline, float weights[3], float margin) {
    float gaps[3];
    int nearest = 0;
    for (int k = 0; k < 3; k++) {
        gaps[k] = weights[k] * outline->twice_area / outline->lengths[k];
        nearest = gaps[k] < gaps[nearest] ? k : nearest;
    }
    float step = bxw_max(margin - gaps[nearest], 0);
    float rates[3];
    for (int k = 0; k < 3; k++) {
        rates[k] = bxw_dot(outline->edges[nearest], outline->edges[k]) / outline->lengths[nearest];
        const float closing = 1 - (rates[k] / outline->lengths[k]);
        if (k != nearest && closing > 0) {
            step = bxw_min(step, (gaps[k] - gaps[nearest]) / closing);
        }
    }
    for (int k = 0; k < 3; k++) {
        weights[k] = fmaf(step / outline->twice_area, rates[k], weights[k]);
    }
    return gaps[nearest] + step;
}

// Moves a place that is `gap` from two edges out of their corner, towards the incentre. In a thin
// triangle that is a long way for little gain, so it goes a few margins at most, and stays unless
// that doubles the gap.
BXW_SHARED void bxw_inset_along(const bxw_outline *outline, float weights[3], float gap,
                                float margin) {
    const float perimeter = outline->lengths[0] + outline->lengths[1] + outline->lengths[2];
    const float room = (outline->twice_area / perimeter) - gap;
    const float du = (outline->lengths[1] / perimeter) - weights[1];
    const float dv = (outline->lengths[2] / perimeter) - weights[2];
    const float way =
        bxw_length(bxw_add_scaled(bxw_scale(outline->edges[2], du), outline->edges[1], -dv));
    const float wanted = bxw_saturate((margin - gap) / room);
    const float pull = bxw_min(wanted, 8 * margin / way);
    if (room > 0 && (pull == wanted || pull * room >= gap)) {
        weights[1] = fmaf(pull, du, weights[1]);
        weights[2] = fmaf(pull, dv, weights[2]);
    }
}

// A place on a triangle, moved until it is `margin` from every edge, where the triangle has room.
BXW_SHARED bxw_vec bxw_inset_point(bxw_triangle triangle, float u, float v, float margin) {
    const bxw_vec sides[3] = {bxw_subtract(triangle.c, triangle.b),
                              bxw_subtract(triangle.a, triangle.c),
                              bxw_subtract(triangle.b, triangle.a)};
    const float shrink = bxw_normaliser(bxw_magnitude3(sides[0], sides[1], sides[2]));
    bxw_outline outline;
    for (int k = 0; k < 3; k++) {
        outline.edges[k] = bxw_scale(sides[k], shrink);
        outline.lengths[k] = bxw_length(outline.edges[k]);
    }
    outline.twice_area = bxw_length(bxw_cross(outline.edges[1], outline.edges[2]));
    float weights[3] = {1 - u - v, u, v};
    if (outline.twice_area > 0 && outline.lengths[0] > 0) {
        const float gap = bxw_inset_across(&outline, weights, margin * shrink);
        bxw_inset_along(&outline, weights, gap, margin * shrink);
    }
    return bxw_triangle_point(triangle, weights[1], weights[2]);
}

// The triangle of a box that a hit is on, and the place on it.
BXW_SHARED bxw_triangle bxw_box_side(bxw_primitive box, bxw_vec point, bxw_vec normal,
                                     bxw_contact *contact) {
    const int y_or_z = normal.y != 0 ? 1 : 2;
    const int axis = normal.x != 0 ? 0 : y_or_z;
    const int first = (4 * axis) + (bxw_component(normal, axis) > 0 ? 2 : 0);
    bxw_triangle side = box.corners;
    for (int index = first; index < first + 2; index++) {
        const bxw_triangle half = bxw_box_triangle(box.corners.a, box.corners.b, index);
        const bxw_contact own = bxw_point_triangle(point, half);
        if (index == first || own.measure < contact->measure) {
            *contact = own;
            side = half;
        }
    }
    return side;
}

// A solid under a hit, as a triangle and a place on it. Both come from the solid and not from the
// ray, whose roundings grow with its length. The triangle of any but a box is one point.
BXW_SHARED bxw_triangle bxw_solid_patch(bxw_primitive solid, bxw_placement at,
                                        const bxw_answer *hit, bxw_contact *contact) {
    bxw_vec point = bxw_add_scaled(at.position, at.direction, hit->measure);
    if (solid.shape == BXW_SHAPE_BOXES) {
        const bxw_vec normal =
            bxw_box_normal(bxw_subtract(solid.corners.a, at.position),
                           bxw_subtract(solid.corners.b, at.position), at.direction, hit->front);
        return bxw_box_side(solid, point, normal, contact);
    }
    at = bxw_unplaced(point, at.direction);
    point = solid.shape == BXW_SHAPE_PROCEDURAL ? point : bxw_nearest_on_capsule(&at, solid).point;
    const bxw_triangle patch = {point, point, point};
    return patch;
}

// See bxw_ray_leaving. The result is in the frame of the tree's search.
BXW_SHARED bxw_vec bxw_leaving_position(const bxw_tree_data *tree, const bxw_ray *ray,
                                        const bxw_answer *hit, bxw_vec direction) {
    if (!hit->found) {
        return bxw_vec_make(NAN, NAN, NAN);
    }
    const bxw_trail *trail = &hit->trail;
    const bxw_vec origin = bxw_tree_position(tree, ray->anchor, ray->origin);
    const bxw_primitive face = bxw_trail_primitive(trail);
    const bxw_contact on_face = {0, hit->u, hit->v};
    bxw_contact contact = bxw_face_contact(trail, on_face);
    bxw_triangle corners = face.corners;
    // The lengths, in the scene's axes, that roundings on the way to this face are relative to.
    bxw_vec lengths = bxw_add(bxw_absolute(corners.a), bxw_absolute(corners.b));
    if (bxw_shape_is_flat(face.shape)) {
        lengths = bxw_greatest(bxw_greatest(bxw_absolute(corners.a), bxw_absolute(corners.b)),
                               bxw_absolute(corners.c));
    } else {
        lengths = bxw_add(lengths, bxw_vec_make(face.radius, face.radius, face.radius));
        corners = bxw_solid_patch(face, bxw_trail_placement(tree, trail, origin, ray->direction),
                                  hit, &contact);
    }
    for (uint32_t depth = trail->depth; depth; depth--) {
        const bxw_instance *instance = &tree->instances[trail->path[0]];
        for (uint32_t level = 1; level < depth; level++) {
            instance = &instance->gate.tree->instances[trail->path[level]];
        }
        const bxw_matrix forward = bxw_narrow_matrix(instance->matrix);
        const bxw_matrix growth = bxw_matrix_absolute(forward);
        const bxw_vec shift = instance->gate.translation;
        corners.a = bxw_add(bxw_apply(forward, corners.a), shift);
        corners.b = bxw_add(bxw_apply(forward, corners.b), shift);
        corners.c = bxw_add(bxw_apply(forward, corners.c), shift);
        lengths = bxw_add(bxw_apply(growth, bxw_apply(bxw_matrix_absolute(instance->gate.inverse),
                                                      bxw_apply(growth, lengths))),
                          bxw_absolute(shift));
    }
    if (face.shape == BXW_SHAPE_PROCEDURAL) {
        // Only the ray says where such a hit is.
        lengths = bxw_add_scaled(lengths, bxw_absolute(ray->direction), hit->measure);
    }
    const float margin = bxw_magnitude(lengths) * 0x1p-19F;

    const bxw_vec point = bxw_inset_point(corners, contact.u, contact.v, 16 * margin);
    // A procedural face has no normal that the library knows, so the ray steps along itself.
    const bxw_vec away =
        face.shape == BXW_SHAPE_PROCEDURAL ? bxw_normalise(direction) : hit->normal;
    return bxw_add_scaled(point, away, copysignf(margin, bxw_dot(away, bxw_tame(direction))));
}

#endif
