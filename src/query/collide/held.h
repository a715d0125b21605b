// A box or a face of one tree, "held" in the frame of the other, and bounds below its distance to
// what is there.
//
// A turned box is much smaller than the box around it, and a face smaller still. So besides the
// axes, directions that suit the pair get a turn at parting the two. Any direction gives a true
// bound, so none need be accurate.
#ifndef BOXWOOD_QUERY_COLLIDE_HELD_H
#define BOXWOOD_QUERY_COLLIDE_HELD_H

#include "query/collide/operand.h"

// From one tree's frame into the other's. A point x may be off by pad + growth * |x| on each axis,
// and a distance in the second tree's frame is at most `stretch` times as long in this one.
typedef struct frame_map {
    bxw_matrix matrix;
    bxw_vec shift;
    float growth, pad, stretch;
} frame_map;

// The largest sum of a row's magnitudes.
BXW_SHARED double matrix_norm(bxw_matrix64 m) {
    return bxw_magnitude64(bxw_apply64(bxw_matrix_absolute64(m), bxw_vec_make64(1, 1, 1)));
}

BXW_SHARED bool pose_is_valid(const bxw_pose *pose) {
    const double zero =
        bxw_dot64(bxw_apply64(pose->matrix, bxw_vec_make64(0, 0, 0)), pose->translation);
    return zero == 0;
}

// The roundings of the map, of its use and of the records come to under 16 of float32's. Those of
// moving a vertex in double matter only where origins cancel.
BXW_SHARED void frame_maps_make(const operand sides[2], const bxw_pose *pose, frame_map into[2]) {
    const bxw_vec64 from = operand_origin(&sides[0]);
    const bxw_vec64 to = operand_origin(&sides[1]);
    const bxw_vec64 shift = bxw_subtract64(pose_move(pose, from), to);
    const double norm = matrix_norm(pose->matrix) + FLT_MIN;
    const double reach =
        (norm * bxw_magnitude64(from)) + bxw_magnitude64(to) + bxw_magnitude64(pose->translation);
    const double pad = (bxw_magnitude64(shift) * 0x1p-20) + (reach * 0x1p-48) + BXW_PAD_FLOOR;
    const frame_map forward = {bxw_narrow_matrix(pose->matrix), bxw_narrow(shift),
                               (float)(norm * 0x1p-20), (float)pad, 1};
    into[1] = forward;

    const bxw_matrix64 inverse = bxw_invert64(pose->matrix);
    const double inverse_norm = matrix_norm(inverse) + FLT_MIN;
    // This bounds the greatest singular value, and for a rotation it is 1.
    const double stretch = sqrt(matrix_norm(bxw_compose64(inverse, bxw_transpose64(inverse))));
    const frame_map backward = {
        bxw_narrow_matrix(inverse), bxw_narrow(bxw_scale64(bxw_apply64(inverse, shift), -1)),
        (float)(inverse_norm * 0x1p-20), (float)(inverse_norm * pad) + BXW_PAD_FLOOR,
        (float)(stretch * (1 + 0x1p-20)) + FLT_MIN};
    // Where the inverse cannot be trusted, only the second tree's frame culls.
    const frame_map blind = {bxw_identity(), {0, 0, 0}, 0, INFINITY, 1};
    const bxw_pose undone = {inverse, shift};
    into[0] = pose_is_valid(&undone) && norm * inverse_norm < 0x1p12 && backward.stretch < 0x1p100F
                  ? backward
                  : blind;
}

BXW_SHARED bxw_vec frame_map_point(const frame_map *map, bxw_vec point) {
    return bxw_add(bxw_apply(map->matrix, point), map->shift);
}

// ---- Shapes

typedef struct held_shape {
    bxw_vec centre, half; // of a box around it
    // From the centre to a face's corners, or to the middles of three sides of a box.
    bxw_triangle arms;
    float pad; // what it may be off by on each axis
    bool is_face;
} held_shape;

BXW_SHARED bxw_triangle triangle_from(bxw_triangle t, bxw_vec origin) {
    const bxw_triangle moved = {bxw_subtract(t.a, origin), bxw_subtract(t.b, origin),
                                bxw_subtract(t.c, origin)};
    return moved;
}

// The pad bounds the moved shape, which becomes all of space if it might have overflowed.
BXW_SHARED held_shape held_padded(const frame_map *map, held_shape moved, float magnitude) {
    const float pad = fmaf(magnitude, map->growth, map->pad);
    const held_shape everything = {
        {0, 0, 0}, {INFINITY, INFINITY, INFINITY}, moved.arms, INFINITY, moved.is_face};
    moved.pad = 2 * pad;
    moved.half = bxw_add(moved.half, bxw_vec_make(moved.pad, moved.pad, moved.pad));
    return pad < 0x1p103F ? moved : everything;
}

BXW_SHARED held_shape held_box(const frame_map *map, bxw_box box) {
    const bxw_vec half = bxw_scale(bxw_box_size(box), 0.5F);
    const bxw_matrix axes = bxw_transpose(map->matrix);
    const held_shape moved = {
        frame_map_point(map, bxw_box_centre(box)),
        bxw_apply(bxw_matrix_absolute(map->matrix), half),
        {bxw_scale(axes.x, half.x), bxw_scale(axes.y, half.y), bxw_scale(axes.z, half.z)},
        0,
        false};
    return held_padded(map, moved, bxw_max(bxw_magnitude(box.lower), bxw_magnitude(box.upper)));
}

BXW_SHARED held_shape held_face(const frame_map *map, bxw_triangle face) {
    const bxw_triangle corners = {frame_map_point(map, face.a), frame_map_point(map, face.b),
                                  frame_map_point(map, face.c)};
    const bxw_box box = bxw_triangle_box(corners);
    const bxw_vec centre = bxw_box_centre(box);
    const held_shape moved = {centre, bxw_scale(bxw_box_size(box), 0.5F),
                              triangle_from(corners, centre), 0, true};
    return held_padded(map, moved, bxw_magnitude3(face.a, face.b, face.c));
}

// ---- Directions

// From the point of a triangle that is nearest to `point`.
BXW_SHARED bxw_vec way_from(bxw_triangle t, bxw_vec point) {
    const bxw_contact contact = bxw_point_triangle(point, t);
    return bxw_subtract(point, bxw_triangle_point(t, contact.u, contact.v));
}

BXW_SHARED bxw_vec rough_normal(bxw_triangle t) {
    return bxw_cross(bxw_tame(bxw_subtract(t.b, t.a)), bxw_subtract(t.c, t.a));
}

// The way in which it is thinnest.
BXW_SHARED bxw_vec held_normal(const held_shape *held) {
    const bxw_triangle arms = held->arms;
    const bxw_vec sizes = {bxw_magnitude(arms.a), bxw_magnitude(arms.b), bxw_magnitude(arms.c)};
    const bool a_least = sizes.x <= bxw_min(sizes.y, sizes.z);
    const bxw_triangle side = {
        {0, 0, 0}, a_least ? arms.b : arms.a, a_least || sizes.y <= sizes.z ? arms.c : arms.b};
    return rough_normal(held->is_face ? arms : side);
}

// Where a shape lies along a direction, from its centre. That is a little shorter than 1, so that a
// gap along it is never too long; it is NaN if there was none.
typedef struct held_span {
    bxw_vec way;
    float from, to;
} held_span;

BXW_SHARED held_span span_along(bxw_vec way, bxw_triangle arms, bool is_face, float pad) {
    const bxw_vec at = {bxw_dot(arms.a, way), bxw_dot(arms.b, way), bxw_dot(arms.c, way)};
    const float reach = fabsf(at.x) + fabsf(at.y) + fabsf(at.z);
    const held_span cast = {way, -(is_face ? bxw_max3(-at.x, -at.y, -at.z) : reach) - (2 * pad),
                            (is_face ? bxw_max3(at.x, at.y, at.z) : reach) + (2 * pad)};
    return cast;
}

BXW_SHARED held_span held_span_along(const held_shape *held, bxw_vec direction) {
    const bxw_vec tame = bxw_tame(direction);
    const float shrink = bxw_rough_divide(1 - 0x1p-18F, bxw_rough_sqrt(bxw_dot(tame, tame)));
    return span_along(bxw_scale(tame, shrink), held->arms, held->is_face, held->pad);
}

// These give a bound below a distance, or NaN. Their shapes are relative to the held one's centre,
// and padded for the rounding of a dot product.

BXW_SHARED float gap_to_box(held_span held, bxw_vec middle, bxw_vec half) {
    const float at = bxw_dot(middle, held.way);
    return bxw_max(at - held.to, held.from - at) - bxw_dot(half, bxw_absolute(held.way));
}

BXW_SHARED float gap_to_face(held_span held, bxw_triangle face, float pad) {
    const held_span other = span_along(held.way, face, true, pad);
    return bxw_max(other.from - held.to, held.from - other.to);
}

// A bound below the distance of two faces; `face` is of the tree that the other is held in. The way
// from the larger to the smaller bounds a far pair well, and their normals a near one.
BXW_SHARED float held_face_gap(const held_shape *held, bxw_triangle face) {
    const bxw_triangle other = triangle_from(face, held->centre);
    const bxw_box box = bxw_triangle_box(other);
    const bool larger = bxw_magnitude(bxw_box_size(box)) > 2 * bxw_magnitude(held->half);
    const bxw_triangle own = held->arms;
    const bxw_triangle small = larger ? own : other;
    const bxw_vec between = way_from(
        larger ? other : own, bxw_scale(bxw_add(bxw_add(small.a, small.b), small.c), 1.0F / 3));
    const float pad = bxw_magnitude3(other.a, other.b, other.c) * 0x1p-20F;
    float gap = bxw_max(gap_to_face(held_span_along(held, between), other, pad), 0);
    gap = bxw_max(gap_to_face(held_span_along(held, rough_normal(own)), other, pad), gap);
    return bxw_max(gap_to_face(held_span_along(held, rough_normal(other)), other, pad), gap);
}

#endif
