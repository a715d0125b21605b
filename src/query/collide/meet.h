// Whether two closed triangles have a point in common, exactly. A triangle without area is the
// segment or the point that it covers.
#ifndef BOXWOOD_QUERY_COLLIDE_MEET_H
#define BOXWOOD_QUERY_COLLIDE_MEET_H

#include "query/collide/orient.h"

typedef struct box64 {
    bxw_vec64 lower, upper;
} box64;

BXW_SHARED bxw_triangle64 triangle_make(bxw_vec64 a, bxw_vec64 b, bxw_vec64 c) {
    const bxw_triangle64 triangle = {a, b, c};
    return triangle;
}

// Turns the corners, so that a loop can treat each edge as ab.
BXW_SHARED bxw_triangle64 turn_corners(bxw_triangle64 t) {
    return triangle_make(t.b, t.c, t.a);
}

BXW_SHARED bxw_triangle64 turn_triangle_axes(bxw_triangle64 t) {
    return triangle_make(turn_axes(t.a), turn_axes(t.b), turn_axes(t.c));
}

BXW_SHARED box64 box64_of(bxw_triangle64 t) {
    const box64 box = {bxw_least64(bxw_least64(t.a, t.b), t.c),
                       bxw_greatest64(bxw_greatest64(t.a, t.b), t.c)};
    return box;
}

BXW_SHARED box64 box64_union(box64 a, box64 b) {
    const box64 both = {bxw_least64(a.lower, b.lower), bxw_greatest64(a.upper, b.upper)};
    return both;
}

BXW_SHARED box64 box64_enlarge(box64 box, double margin) {
    const bxw_vec64 step = {margin, margin, margin};
    const box64 larger = {bxw_subtract64(box.lower, step), bxw_add64(box.upper, step)};
    return larger;
}

BXW_SHARED bool at_most64(bxw_vec64 a, bxw_vec64 b) {
    return a.x <= b.x && a.y <= b.y && a.z <= b.z;
}

BXW_SHARED bool box64_touches(box64 a, box64 b) {
    return at_most64(a.lower, b.upper) && at_most64(b.lower, a.upper);
}

BXW_SHARED bool same_point(bxw_vec64 a, bxw_vec64 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

OUT_OF_LINE bool has_area(bxw_triangle64 t) {
    KEEP_ROLLED
    for (int axis = 0; axis < 3; axis++, t = turn_triangle_axes(t)) {
        if (orient_flat(t.a, t.b, t.c)) {
            return true;
        }
    }
    return false;
}

// Whether, seen along x, all of `other` is strictly outside an edge of `t`, which turns by `turn`.
OUT_OF_LINE bool edge_parts(bxw_triangle64 t, int turn, bxw_triangle64 other) {
    KEEP_ROLLED
    for (int edge = 0; edge < 3; edge++, t = turn_corners(t)) {
        const int side = orient_flat(t.a, t.b, other.a);
        if (side && side != turn && orient_flat(t.a, t.b, other.b) == side &&
            orient_flat(t.a, t.b, other.c) == side) {
            return true;
        }
    }
    return false;
}

// For triangles in one plane. They meet if they do when seen along each axis, since one of those
// views keeps the plane's points apart; any view in which one of them has area is such a view.
OUT_OF_LINE bool coplanar_meet(bxw_triangle64 s, bxw_triangle64 t) {
    if (!box64_touches(box64_of(s), box64_of(t))) {
        return false;
    }
    KEEP_ROLLED
    for (int axis = 0; axis < 3; axis++, s = turn_triangle_axes(s), t = turn_triangle_axes(t)) {
        const int s_turn = orient_flat(s.a, s.b, s.c);
        const int t_turn = orient_flat(t.a, t.b, t.c);
        if (edge_parts(t, t_turn, s) || edge_parts(s, s_turn, t)) {
            return false;
        }
        if (s_turn || t_turn) {
            break;
        }
    }
    return true;
}

// Whether the line through p and q passes no two edges on opposite hands. For a triangle without
// area, that means that all lie in one plane.
BXW_SHARED bool line_threads(bxw_vec64 p, bxw_vec64 q, bxw_triangle64 t) {
    unsigned hands = 0;
    KEEP_ROLLED
    for (int edge = 0; edge < 3 && (hands & 5U) != 5U; edge++, t = turn_corners(t)) {
        hands |= 1U << (orient(p, q, t.a, t.b) + 1);
    }
    return (hands & 5U) != 5U;
}

// The sides are those of the triangle's plane that p and q are on.
OUT_OF_LINE bool segment_meets(bxw_vec64 p, bxw_vec64 q, int p_side, int q_side, bxw_triangle64 t) {
    if (p_side != q_side) {
        return line_threads(p, q, t);
    }
    return !p_side && (has_area(t) || line_threads(p, q, t)) &&
           coplanar_meet(triangle_make(p, q, q), t);
}

// Of a triangle's corners, to another's plane.
typedef struct corner_sides {
    int a, b, c;
} corner_sides;

BXW_SHARED corner_sides sides_of(bxw_triangle64 s, bxw_triangle64 t) {
    const face_plane through = plane_through(t.a, t.b, t.c);
    const corner_sides found = {plane_side(&through, s.a), plane_side(&through, s.b),
                                plane_side(&through, s.c)};
    return found;
}

BXW_SHARED bool sides_agree(corner_sides of) {
    return of.a && of.a == of.b && of.a == of.c;
}

BXW_SHARED bool edges_meet(bxw_triangle64 s, corner_sides of, bxw_triangle64 t) {
    return segment_meets(s.a, s.b, of.a, of.b, t) || segment_meets(s.b, s.c, of.b, of.c, t) ||
           segment_meets(s.c, s.a, of.c, of.a, t);
}

// If two triangles meet, then an edge of one meets the other.
OUT_OF_LINE bool triangles_meet(bxw_triangle64 s, bxw_triangle64 t) {
    const corner_sides of_s = sides_of(s, t);
    if (sides_agree(of_s)) {
        return false;
    }
    if (!(of_s.a | of_s.b | of_s.c) && has_area(t)) {
        return coplanar_meet(s, t);
    }
    const corner_sides of_t = sides_of(t, s);
    return !sides_agree(of_t) && (edges_meet(s, of_s, t) || edges_meet(t, of_t, s));
}

// ---- Two faces of one mesh

// Whether a ray from s.a can leave `s` at a point of `t`. It leaves by the opposite edge or, if
// s.a is on that edge, by one of its ends.
OUT_OF_LINE bool rim_meets(bxw_triangle64 s, int b_side, int c_side, bxw_triangle64 t) {
    const box64 corner = {s.a, s.a};
    if (!box64_touches(corner, box64_of(triangle_make(s.b, s.c, s.c))) || has_area(s)) {
        return segment_meets(s.b, s.c, b_side, c_side, t);
    }
    return (!same_point(s.a, s.b) && segment_meets(s.b, s.b, b_side, b_side, t)) ||
           (!same_point(s.a, s.c) && segment_meets(s.c, s.c, c_side, c_side, t));
}

// For triangles that share their corner a, and no other position.
BXW_SHARED bool meet_beyond_corner(bxw_triangle64 s, bxw_triangle64 t) {
    const face_plane of_t = plane_through(t.a, t.b, t.c);
    const int s_b = plane_side(&of_t, s.b);
    const int s_c = plane_side(&of_t, s.c);
    if (s_b * s_c > 0) {
        return false;
    }
    const face_plane of_s = plane_through(s.a, s.b, s.c);
    const int t_b = plane_side(&of_s, t.b);
    const int t_c = plane_side(&of_s, t.c);
    return t_b * t_c <= 0 && (rim_meets(s, s_b, s_c, t) || rim_meets(t, t_b, t_c, s));
}

// For the triangle `s` and the one of s.a, s.b and `tip`, in one plane: whether they are on the
// same side of that edge or, if neither has area, run on past the same end of it.
OUT_OF_LINE bool folds_onto(bxw_triangle64 s, bxw_vec64 tip) {
    bool overruns = false;
    KEEP_ROLLED
    for (int axis = 0; axis < 3; axis++, s = turn_triangle_axes(s), tip = turn_axes(tip)) {
        const int own = orient_flat(s.a, s.b, s.c);
        const int other = orient_flat(s.a, s.b, tip);
        if (own || other) {
            return own == other;
        }
        overruns |= bxw_min64(s.c.x, tip.x) > bxw_max64(s.a.x, s.b.x) ||
                    bxw_max64(s.c.x, tip.x) < bxw_min64(s.a.x, s.b.x);
    }
    return overruns;
}

BXW_SHARED bool is_corner(bxw_vec64 point, bxw_triangle64 t) {
    return same_point(point, t.a) || same_point(point, t.b) || same_point(point, t.c);
}

BXW_SHARED bool share_corner(bxw_triangle64 s, bxw_triangle64 t) {
    return is_corner(s.a, t) || is_corner(s.b, t) || is_corner(s.c, t);
}

// Turns the corners until a is one of `other`'s, which one of them must be.
BXW_SHARED bxw_triangle64 shared_first(bxw_triangle64 t, bxw_triangle64 other) {
    t = is_corner(t.a, other) ? t : turn_corners(t);
    return is_corner(t.a, other) ? t : turn_corners(t);
}

// Whether they have more in common than a shared corner, or the edge between two of those.
OUT_OF_LINE bool neighbours_meet(bxw_triangle64 s, bxw_triangle64 t) {
    if (!share_corner(s, t)) {
        return triangles_meet(s, t);
    }
    s = shared_first(s, t);
    const bool shares_b = is_corner(s.b, t) && !same_point(s.b, s.a);
    const bool shares_c = is_corner(s.c, t) && !same_point(s.c, s.a) && !same_point(s.c, s.b);
    if (!shares_b && !shares_c) {
        return meet_beyond_corner(s, shared_first(t, s));
    }
    if (shares_b && shares_c) {
        return has_area(s);
    }
    s = shares_b ? s : triangle_make(s.a, s.c, s.b);
    const bxw_triangle64 edge = triangle_make(s.a, s.b, s.b);
    t = is_corner(t.a, edge) ? turn_corners(t) : t;
    const bxw_vec64 tip = is_corner(t.a, edge) ? t.b : t.a;
    return !orient(s.a, s.b, s.c, tip) && folds_onto(s, tip);
}

#endif
