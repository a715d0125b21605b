// The side of a surface that a point is on. After Baerentzen and Aanaes, "Signed Distance
// Computation Using the Angle Weighted Pseudonormal", 2005.
//
// The tree itself finds the faces that meet at the closest point. So there is no adjacency to keep,
// and unwelded vertices and T-junctions need no care.
#ifndef BOXWOOD_QUERY_SOLID_SIDE_H
#define BOXWOOD_QUERY_SOLID_SIDE_H

#include "boxwood/detail/answer.h"
#include "boxwood/detail/overlap.h"
#include "query/solid/winding.h"

// A place on the surface, in the frame of its mesh, and how near a face must come to meet it.
typedef struct side_spot {
    bxw_vec place;
    float reach;
} side_spot;

// The same triangle, from its corner that is nearest to the place.
BXW_SHARED bxw_triangle side_from_nearest(bxw_triangle face, bxw_vec place) {
    const float a = bxw_magnitude(bxw_subtract(face.a, place));
    const float b = bxw_magnitude(bxw_subtract(face.b, place));
    const float c = bxw_magnitude(bxw_subtract(face.c, place));
    const bxw_triangle from_b = {face.b, face.c, face.a};
    const bxw_triangle from_c = {face.c, face.a, face.b};
    if (a <= bxw_min(b, c)) {
        return face;
    }
    return b <= c ? from_b : from_c;
}

BXW_SHARED float side_gap(bxw_vec place, bxw_vec from, bxw_vec to) {
    bxw_vec outward;
    return bxw_point_axis(bxw_subtract(place, from), bxw_subtract(to, from), &outward).measure;
}

// How much of a full turn around the spot a face covers. One that is thinner than the reach has no
// normal worth the name, and covers none.
BXW_SHARED float side_weight(const bxw_placement *at, bxw_triangle face, side_spot spot) {
    if (!(bxw_point_triangle(spot.place, face).measure <= spot.reach) ||
        bxw_min(bxw_min(side_gap(face.a, face.b, face.c), side_gap(face.b, face.c, face.a)),
                side_gap(face.c, face.a, face.b)) <= spot.reach) {
        return 0;
    }
    face = side_from_nearest(face, spot.place);
    if (bxw_magnitude(bxw_subtract(face.a, spot.place)) <= spot.reach) {
        const bxw_vec ab = bxw_tame(bxw_apply(at->forward, bxw_tame(bxw_subtract(face.b, face.a))));
        const bxw_vec ac = bxw_tame(bxw_apply(at->forward, bxw_tame(bxw_subtract(face.c, face.a))));
        return bxw_turns(bxw_length(bxw_cross(ab, ac)), bxw_dot(ab, ac));
    }
    return bxw_min(
               bxw_min(side_gap(spot.place, face.a, face.b), side_gap(spot.place, face.b, face.c)),
               side_gap(spot.place, face.c, face.a)) <= spot.reach
               ? 0.5F
               : 1;
}

// The weighted sum of normal . toward, over the faces at the spot. It is in integers, as they come
// in an order that depends on the tree.
BXW_SHARED int64_t side_votes(const bxw_tree_data *mesh, const bxw_placement *at, side_spot spot,
                              bxw_vec toward) {
    const bxw_frame frame = {mesh, spot.place, {spot.reach, spot.reach, spot.reach}, 1, 1};
    bxw_nearest_walk walk = {0, 0, {0, 0, 0}};
    bxw_stack stack;
    int64_t votes = 0;
    while (walk.node != BXW_NONE) {
#define SIDE_STEP(layout) bxw_overlap_step(layout, &walk, &stack, &frame)
        BXW_FOR_LAYOUT(mesh->layout, SIDE_STEP);
        while (walk.faces.pending) {
            bxw_triangle face;
            const float weight =
                shell_triangle(mesh->layout, mesh, bxw_faces_take(&walk.faces), &face)
                    ? side_weight(at, face, spot)
                    : 0;
            if (weight > 0) {
                votes +=
                    (int64_t)(0x1p40F * weight *
                              bxw_dot(bxw_placed_normal(at, bxw_triangle_normal(face)), toward));
            }
        }
    }
    return votes;
}

// `trail` is the closest face to `position`.
BXW_SHARED bool side_is_behind(const bxw_tree_data *tree, const bxw_trail *trail,
                               bxw_vec position) {
    const bxw_placement at = bxw_trail_placement(tree, trail, position, bxw_vec_make(0, 0, 0));
    bxw_primitive face = bxw_trail_primitive(trail);
    if (!bxw_shape_is_flat(face.shape)) {
        return winding_solid_holds(face, at.position);
    }
    face.shape = BXW_SHAPE_TRIANGLES;
    const bxw_triangle own = face.corners;
    const bxw_surface closest = bxw_nearest_on(&at, face);
    side_spot spot = {bxw_triangle_point(own, closest.contact.u, closest.contact.v),
                      bxw_magnitude3(own.a, own.b, own.c) * 0x1p-21F};
    // Just beside a corner, the faces there would disagree on whether they meet the spot.
    const bxw_vec corner = side_from_nearest(own, spot.place).a;
    spot.place =
        bxw_magnitude(bxw_subtract(corner, spot.place)) <= 8 * spot.reach ? corner : spot.place;
    const bxw_vec toward = bxw_normalise(at.moved ? bxw_scale(closest.point, -1)
                                                  : bxw_subtract(position, closest.point));
    const int64_t votes =
        side_weight(&at, own, spot) < 1 ? side_votes(trail->mesh, &at, spot, toward) : 0;
    return votes ? votes < 0 : bxw_dot(closest.normal, toward) < 0;
}

#endif
