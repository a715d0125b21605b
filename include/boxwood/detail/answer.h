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
                                       const bxw_point *point, const bxw_trail *trail) {
    bxw_answer answer = bxw_answer_begin(tree, trail);
    answer.measure =
        bxw_first_uneven(tree, point->selection.world) != BXW_NONE ? NAN : answer.measure;
    if (bxw_answer_has_surface(&answer)) {
        const bxw_surface surface = bxw_point_surface(tree, trail, position);
        bxw_answer_take(&answer, surface);
        answer.point = bxw_narrow(bxw_add64(bxw_subtract64(bxw_tree_anchor(tree), point->anchor),
                                            bxw_widen(surface.point)));
    }
    return answer;
}

#endif
