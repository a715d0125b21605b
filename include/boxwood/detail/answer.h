// Works out, in float32, all that there is to say about the face that a search found.
#ifndef BOXWOOD_DETAIL_ANSWER_H
#define BOXWOOD_DETAIL_ANSWER_H

#include "boxwood/detail/instances.h"

BXW_SHARED bxw_primitive bxw_trail_primitive(const bxw_trail *trail) {
    const bxw_record record = bxw_tree_record(trail->mesh->layout, trail->mesh, trail->record);
    return bxw_record_primitive(&record);
}

// Positions are in the frame of the tree's search.
BXW_SHARED bxw_surface bxw_ray_surface(const bxw_tree_data *tree, const bxw_trail *trail,
                                       bxw_vec origin, bxw_vec direction) {
    const bxw_placement at = bxw_trail_placement(tree, trail, origin, direction);
    const bxw_primitive face = bxw_trail_primitive(trail);
    if (!bxw_shape_is_flat(face.shape)) {
        const bxw_span span = bxw_ray_solid(at.position, at.direction, face);
        return bxw_hit_solid(&at, face, trail->measure, trail->measure == span.enter);
    }
    return bxw_hit_triangle(
        &at, face.corners,
        bxw_ray_triangle(bxw_line_make(at.position, at.direction), face.corners));
}

BXW_SHARED bxw_surface bxw_point_surface(const bxw_tree_data *tree, const bxw_trail *trail,
                                         bxw_vec position) {
    const bxw_placement at = bxw_trail_placement(tree, trail, position, bxw_vec_make(0, 0, 0));
    bxw_surface surface = bxw_nearest_on(&at, bxw_trail_primitive(trail));
    surface.point = at.moved ? bxw_add(position, surface.point) : surface.point;
    return surface;
}

BXW_SHARED bxw_answer bxw_answer_begin(const bxw_tree_data *tree, const bxw_trail *trail) {
    const bool found = trail->record != BXW_NONE;
    const bxw_answer answer = {found,
                               false,
                               found ? trail->measure + 0.0F : INFINITY,
                               bxw_trail_name(tree, trail),
                               0,
                               0,
                               {NAN, NAN, NAN},
                               {0, 0, 0},
                               *trail};
    return answer;
}

BXW_SHARED bool bxw_answer_has_surface(const bxw_answer *answer) {
    return answer->found && bxw_trail_primitive(&answer->trail).shape != BXW_SHAPE_PROCEDURAL;
}

BXW_SHARED void bxw_answer_take(bxw_answer *answer, bxw_surface surface) {
    const bxw_contact contact = bxw_face_contact(&answer->trail, surface.contact);
    answer->front = surface.front;
    // Adding 0 leaves no negative zero, on which devices could differ.
    answer->u = contact.u + 0.0F;
    answer->v = contact.v + 0.0F;
    answer->normal = bxw_add(surface.normal, bxw_vec_make(0, 0, 0));
}

BXW_SHARED bxw_answer bxw_ray_answer(const bxw_tree_data *tree, bxw_vec origin, const bxw_ray *ray,
                                     const bxw_trail *trail) {
    bxw_answer answer = bxw_answer_begin(tree, trail);
    if (answer.found) {
        answer.point = bxw_add_scaled(ray->origin, ray->direction, answer.measure);
    }
    if (bxw_answer_has_surface(&answer)) {
        bxw_answer_take(&answer, bxw_ray_surface(tree, trail, origin, ray->direction));
    }
    return answer;
}

BXW_SHARED bxw_answer bxw_point_answer(const bxw_tree_data *tree, bxw_vec position,
                                       bxw_vec64 anchor, const bxw_trail *trail) {
    bxw_answer answer = bxw_answer_begin(tree, trail);
    answer.measure = tree->uneven ? NAN : answer.measure;
    if (bxw_answer_has_surface(&answer)) {
        const bxw_surface surface = bxw_point_surface(tree, trail, position);
        bxw_answer_take(&answer, surface);
        answer.point = bxw_narrow(
            bxw_add64(bxw_subtract64(bxw_tree_anchor(tree), anchor), bxw_widen(surface.point)));
    }
    return answer;
}

// A place on a triangle, moved towards its centre until it is `margin` from every edge.
BXW_SHARED bxw_vec bxw_inset_point(bxw_triangle triangle, float u, float v, float margin) {
    const bxw_vec ab = bxw_subtract(triangle.b, triangle.a);
    const bxw_vec ac = bxw_subtract(triangle.c, triangle.a);
    const float shrink = bxw_normaliser(bxw_max(bxw_magnitude(ab), bxw_magnitude(ac)));
    const float twice_area = bxw_length(bxw_cross(bxw_scale(ab, shrink), bxw_scale(ac, shrink)));
    const float longest =
        bxw_max3(bxw_length(bxw_scale(ab, shrink)), bxw_length(bxw_scale(ac, shrink)),
                 bxw_length(bxw_scale(bxw_subtract(ac, ab), shrink)));
    // No weight may be less than the margin over the least height.
    const float least = bxw_min(margin * shrink * longest / twice_area, 1.0F / 3);
    const float lowest = bxw_min(bxw_min(u, v), 1 - u - v);
    const float pull = lowest < least ? bxw_saturate((least - lowest) / ((1.0F / 3) - lowest)) : 0;
    return bxw_triangle_point(triangle, fmaf(pull, (1.0F / 3) - u, u),
                              fmaf(pull, (1.0F / 3) - v, v));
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
    const float margin = bxw_magnitude(lengths) * 0x1p-19F;

    const bxw_vec point = bxw_inset_point(corners, contact.u, contact.v, 16 * margin);
    // A procedural face has no normal that the library knows, so the ray steps along itself.
    const bxw_vec away =
        face.shape == BXW_SHAPE_PROCEDURAL ? bxw_normalise(direction) : hit->normal;
    return bxw_add_scaled(point, away, copysignf(margin, bxw_dot(away, bxw_tame(direction))));
}

#endif
