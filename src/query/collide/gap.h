// The least distance between two edges or two triangles, in double precision.
#ifndef BOXWOOD_QUERY_COLLIDE_GAP_H
#define BOXWOOD_QUERY_COLLIDE_GAP_H

#include "query/collide/meet.h"

typedef struct shortest_way {
    double distance;
    bxw_vec64 from, to; // on the first and on the second
} shortest_way;

BXW_SHARED shortest_way gap_least(shortest_way best, shortest_way other) {
    return other.distance < best.distance ? other : best;
}

BXW_SHARED shortest_way gap_reversed(shortest_way forward) {
    const shortest_way reversed = {forward.distance, forward.to, forward.from};
    return reversed;
}

// Starts where the lines are nearest, and then clamps to each edge in turn. The start is poor only
// if the lines are nearly parallel, when any start is as good.
BXW_SHARED shortest_way edge_gap(bxw_vec64 p, bxw_vec64 p_end, bxw_vec64 q, bxw_vec64 q_end) {
    const bxw_vec64 u = bxw_subtract64(p_end, p);
    const bxw_vec64 v = bxw_subtract64(q_end, q);
    const bxw_vec64 offset = bxw_subtract64(q, p);
    const bxw_vec64 normal = bxw_cross64(u, v);
    const double start =
        bxw_saturate64(bxw_dot64(bxw_cross64(offset, v), normal) / bxw_dot64(normal, normal));
    const double on_q = bxw_point_edge64(bxw_subtract64(bxw_scale64(u, start), offset), v).u;
    const bxw_contact64 on_p = bxw_point_edge64(bxw_add_scaled64(offset, v, on_q), u);
    const shortest_way found = {sqrt(on_p.measure), bxw_add_scaled64(p, u, on_p.u),
                                bxw_add_scaled64(q, v, on_q)};
    return found;
}

OUT_OF_LINE shortest_way point_gap(bxw_vec64 point, bxw_triangle64 t) {
    const bxw_contact64 contact = bxw_point_triangle64(point, t);
    const shortest_way found = {contact.measure, point,
                                bxw_triangle_point64(t, contact.u, contact.v)};
    return found;
}

// For triangles that do not meet. It is then between two edges, or a corner and a face.
OUT_OF_LINE shortest_way triangle_gap(bxw_triangle64 s, bxw_triangle64 t) {
    shortest_way best = {INFINITY, s.a, t.a};
    KEEP_ROLLED
    for (int k = 0; k < 3; k++, s = turn_corners(s)) {
        best = gap_least(best, point_gap(s.a, t));
        KEEP_ROLLED
        for (int other = 0; other < 3; other++, t = turn_corners(t)) {
            best = gap_least(best, k ? best : gap_reversed(point_gap(t.a, s)));
            best = gap_least(best, edge_gap(s.a, s.b, t.a, t.b));
        }
    }
    return best;
}

// Of the points where the edges of `s` pass the plane of `t`, the one nearest to `t`.
OUT_OF_LINE shortest_way piercing_gap(bxw_triangle64 s, bxw_triangle64 t) {
    const bxw_vec64 normal = bxw_triangle_normal64(t);
    shortest_way best = {INFINITY, s.a, t.a};
    KEEP_ROLLED
    for (int edge = 0; edge < 3; edge++, s = turn_corners(s)) {
        const bxw_vec64 along = bxw_subtract64(s.b, s.a);
        const double share =
            bxw_saturate64(bxw_dot64(bxw_subtract64(t.a, s.a), normal) / bxw_dot64(along, normal));
        best = gap_least(best, point_gap(bxw_add_scaled64(s.a, along, share), t));
    }
    return best;
}

// A point of both, to within rounding, for triangles that meet.
BXW_SHARED bxw_vec64 common_point(bxw_triangle64 s, bxw_triangle64 t) {
    return gap_least(gap_least(piercing_gap(s, t), piercing_gap(t, s)), triangle_gap(s, t)).from;
}

#endif
