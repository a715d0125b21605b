// Vertices, edges and triangles that are within a margin, or may come to be as they move.
#ifndef BOXWOOD_QUERY_COLLIDE_CLOTH_H
#define BOXWOOD_QUERY_COLLIDE_CLOTH_H

#include "query/collide/gap.h"
#include "query/collide/operand.h"
#include "query/list.h"

// An item is four vertices and a face.
enum { CLOTH_WORDS = 5 };

// What a cloth query adds to an operand.
typedef struct cloth_side {
    bxw_array ends;
    const uint8_t *owned; // see bxw_corner_job
} cloth_side;

// A triangle on its way; or an edge or a vertex, which repeats its last corner. A vertex whose end
// is not valid is BXW_NONE, and stays.
typedef struct cloth_element {
    uint32_t a, b, c;
    bxw_triangle64 start, end;
} cloth_element;

BXW_SHARED void cloth_read_end(const cloth_side *of, uint32_t *vertex, bxw_vec64 *end) {
    const bxw_vec64 given = bxw_array_vec64(&of->ends, *vertex);
    *end = bxw_in_range64(given) ? given : *end;
    *vertex = bxw_in_range64(given) ? *vertex : BXW_NONE;
}

// The record must be active.
BXW_SHARED cloth_element cloth_face(const operand *mesh, const cloth_side *of, uint32_t index) {
    const bxw_record record = operand_record(mesh, index);
    const bxw_triangle64 start = operand_primitive(mesh, index).corners;
    cloth_element face = {record.corners[0].vertex, record.corners[1].vertex,
                          record.corners[2].vertex, start, start};
    if (of->ends.data) {
        cloth_read_end(of, &face.a, &face.end.a);
        cloth_read_end(of, &face.b, &face.end.b);
        cloth_read_end(of, &face.c, &face.end.c);
    }
    return face;
}

BXW_SHARED cloth_element element_turn(cloth_element e) {
    const cloth_element turned = {e.b, e.c, e.a, turn_corners(e.start), turn_corners(e.end)};
    return turned;
}

// The edge ab, or the vertex a.
BXW_SHARED cloth_element element_part(cloth_element face, bool edge) {
    const bxw_vec64 start = edge ? face.start.b : face.start.a;
    const bxw_vec64 end = edge ? face.end.b : face.end.a;
    const uint32_t last = edge ? face.b : face.a;
    const cloth_element part = {face.a, last, last, triangle_make(face.start.a, start, start),
                                triangle_make(face.end.a, end, end)};
    return part;
}

BXW_SHARED box64 element_box(cloth_element e) {
    return box64_union(box64_of(e.start), box64_of(e.end));
}

// Around the edges or vertices of a face that have a bit in `owned`, which must not be 0.
BXW_SHARED box64 element_owned_box(cloth_element face, bool edges, uint32_t owned) {
    box64 box = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    for (; owned; owned >>= 1, face = element_turn(face)) {
        box = owned & 1U ? box64_union(box, element_box(element_part(face, edges))) : box;
    }
    return box;
}

BXW_SHARED bool element_has(cloth_element e, uint32_t vertex) {
    return e.a == vertex || e.b == vertex || e.c == vertex;
}

// How far `s` is ahead of `t` on each axis. Rounding never lifts it above a margin that it is
// within.
BXW_SHARED bxw_vec64 lead_of(bxw_triangle64 s, bxw_triangle64 t) {
    return bxw_subtract64(box64_of(s).lower, box64_of(t).upper);
}

// Each difference of two points is linear in time, so a lead at both ends holds all the way.
BXW_SHARED bool stays_ahead(cloth_element s, cloth_element t, bool moves, double margin) {
    const bxw_vec64 lead = lead_of(s.start, t.start);
    return !at_most64(moves ? bxw_least64(lead, lead_of(s.end, t.end)) : lead,
                      bxw_vec_make64(margin, margin, margin));
}

// From its lower index, so that its distances do not depend on which face has it.
BXW_SHARED bxw_triangle64 edge_in_order(cloth_element edge) {
    const bxw_triangle64 t = edge.start;
    return edge.a < edge.b ? t : triangle_make(t.b, t.a, t.a);
}

typedef struct cloth_rule {
    double margin;
    bool moves, one_mesh;
} cloth_rule;

BXW_SHARED bool cloth_is_near(cloth_rule rule, bool edges, cloth_element s, cloth_element t) {
    if (element_has(s, BXW_NONE) || element_has(t, BXW_NONE) ||
        (rule.one_mesh && (element_has(t, s.a) || element_has(t, s.b))) ||
        (edges && (s.a == s.b || t.a == t.b)) || stays_ahead(s, t, rule.moves, rule.margin) ||
        stays_ahead(t, s, rule.moves, rule.margin)) {
        return false;
    }
    if (rule.moves) {
        return true;
    }
    const bxw_triangle64 p = edge_in_order(s);
    const bxw_triangle64 q = edge_in_order(t);
    return (edges ? edge_gap(p.a, p.b, q.a, q.b).distance
                  : bxw_point_triangle64(s.start.a, t.start).measure) <= rule.margin;
}

// Lists the pairs between what belongs to two faces, of which `t` is `face`. For vertices, it is
// one whole.
BXW_SHARED void cloth_list(list_sink *sink, cloth_rule rule, bool edges, cloth_element s,
                           uint32_t s_owned, cloth_element t, uint32_t t_owned, uint32_t face) {
    for (; s_owned; s_owned >>= 1, s = element_turn(s)) {
        const cloth_element own = element_part(s, edges);
        cloth_element turned = t;
        for (uint32_t left = s_owned & 1U ? t_owned : 0; left;
             left >>= 1, turned = element_turn(turned)) {
            const cloth_element other = edges ? element_part(turned, true) : t;
            if (left & 1U && cloth_is_near(rule, edges, own, other)) {
                const list_item two_edges = {{bxw_umin(own.a, own.b), bxw_umax(own.a, own.b),
                                              bxw_umin(other.a, other.b),
                                              bxw_umax(other.a, other.b), face}};
                const list_item with_face = {{own.a, t.a, t.b, t.c, face}};
                const list_item item = edges ? two_edges : with_face;
                list_put(sink, &item);
            }
        }
    }
}

#endif
