#include "contact_reference.h"

#include "random.h"
#include "suite.h"

#include <string.h>

__extension__ typedef __int128 wide;

static const vec AXES[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static vec corner_of(triangle t, int k) {
    const vec corners[3] = {t.a, t.b, t.c};
    return corners[k % 3];
}

static vec edge_of(triangle t, int k) {
    return subtract(corner_of(t, k + 1), corner_of(t, k));
}

typedef struct interval {
    double low, high;
} interval;

static interval shadow(triangle t, vec axis) {
    const double a = dot(t.a, axis), b = dot(t.b, axis), c = dot(t.c, axis);
    return (interval){fmin(a, fmin(b, c)), fmax(a, fmax(b, c))};
}

static double shadow_gap(triangle s, triangle t, vec axis) {
    const interval own = shadow(s, axis), other = shadow(t, axis);
    return fmax(own.low - other.high, other.low - own.high);
}

double box_gap(triangle s, triangle t) {
    return fmax(shadow_gap(s, t, AXES[0]),
                fmax(shadow_gap(s, t, AXES[1]), shadow_gap(s, t, AXES[2])));
}

// ---- Exact: each edge is clipped to the slabs that define the other triangle. Doubles hold every
// projection without rounding.

enum { SLAB_COUNT = 16 };

static vec slab_axis(triangle t, int slab) {
    const vec normal = triangle_normal(t);
    if (slab < 4) {
        return slab < 3 ? AXES[slab] : normal;
    }
    return cross(edge_of(t, slab), slab < 7 ? normal : AXES[(slab - 7) / 3]);
}

typedef struct fraction {
    wide above, below; // the second is positive
} fraction;

static bool is_less(fraction a, fraction b) {
    return a.above * b.below < b.above * a.below;
}

// The part of from + x * way, for x from 0 to 1, that is in the triangle.
static bool clip(vec from, vec way, triangle t, fraction ends[2]) {
    ends[0] = (fraction){0, 1};
    ends[1] = (fraction){1, 1};
    for (int slab = 0; slab < SLAB_COUNT; slab++) {
        const vec unsigned_axis = slab_axis(t, slab);
        const vec axis = scale(unsigned_axis, dot(way, unsigned_axis) < 0 ? -1 : 1);
        const interval allowed = shadow(t, axis);
        const wide rate = (wide)dot(way, axis);
        const fraction enter = {(wide)(allowed.low - dot(from, axis)), rate};
        const fraction leave = {(wide)(allowed.high - dot(from, axis)), rate};
        if (!rate && (enter.above > 0 || leave.above < 0)) {
            return false;
        }
        ends[0] = rate && is_less(ends[0], enter) ? enter : ends[0];
        ends[1] = rate && is_less(leave, ends[1]) ? leave : ends[1];
    }
    return !is_less(ends[1], ends[0]);
}

// Whether an edge of `s` has a point in `t` that is not in `spared`, which may be NULL.
static bool an_edge_enters(triangle s, triangle t, const triangle *spared) {
    for (int k = 0; k < 3; k++) {
        fraction inside[2], excused[2];
        if (clip(corner_of(s, k), edge_of(s, k), t, inside) &&
            (!spared || !clip(corner_of(s, k), edge_of(s, k), *spared, excused) ||
             is_less(inside[0], excused[0]) || is_less(excused[1], inside[1]))) {
            return true;
        }
    }
    return false;
}

bool lattice_triangles_meet(triangle s, triangle t, bool one_mesh) {
    if (box_gap(s, t) > 0) {
        return false;
    }
    triangle shared = {0};
    bool shares = false;
    for (int k = 0; k < 9 && one_mesh; k++) {
        const vec corner = corner_of(s, k / 3);
        if (distance(corner, corner_of(t, k)) == 0) {
            shared = shares ? shared : (triangle){corner, corner, corner};
            *(k / 3 == 1 ? &shared.b : &shared.c) = corner;
            shares = true;
        }
    }
    return length(triangle_normal(shared)) > 0 || an_edge_enters(s, t, shares ? &shared : NULL) ||
           an_edge_enters(t, s, shares ? &shared : NULL);
}

// ---- The distance is the widest gap between shadows, on the axis through the nearest points. That
// is among these, whichever corners, edges or faces those points are on.

static double gap_along(triangle s, triangle t, vec axis) {
    return length(axis) > 0 ? shadow_gap(s, t, axis) / length(axis) : 0;
}

double triangle_distance(triangle s, triangle t) {
    const pose centring = pose_at(scale(s.a, -1));
    s = moved_triangle(centring, s);
    t = moved_triangle(centring, t);
    double widest =
        fmax(0, fmax(gap_along(s, t, triangle_normal(s)), gap_along(s, t, triangle_normal(t))));
    for (int k = 0; k < 9; k++) {
        const vec between = subtract(corner_of(s, k / 3), corner_of(t, k));
        const vec own = edge_of(s, k / 3), other = edge_of(t, k);
        const vec axes[] = {between, cross(own, other), cross(own, cross(own, between)),
                            cross(other, cross(other, between))};
        for (int i = 0; i < COUNT_OF(axes); i++) {
            widest = fmax(widest, gap_along(s, t, axes[i]));
        }
    }
    return widest;
}

// ---- Inputs

triangle moved_triangle(pose map, triangle face) {
    return (triangle){map_point(map, face.a), map_point(map, face.b), map_point(map, face.c)};
}

static vec lattice_point(int side) {
    const int x = random_below(side + 1), y = random_below(side + 1);
    return xyz(x, y, random_below(side + 1));
}

mesh lattice_mesh(int face_count, int side, int reach) {
    mesh shape = mesh_with_room(face_count);
    for (int i = 0; i < face_count; i++) {
        const vec base = lattice_point(side - reach);
        const vec a = add(base, lattice_point(reach)), b = add(base, lattice_point(reach));
        const vec c = add(base, lattice_point(reach));
        const vec beyond = subtract(scale(b, 2), a);
        const triangle kinds[] = {{a, a, a}, {a, b, b}, {a, a, b}, {a, b, beyond}, {b, a, beyond}};
        const int kind = random_below(4 * COUNT_OF(kinds));
        add_triangle(&shape, kind < COUNT_OF(kinds) ? kinds[kind] : (triangle){a, b, c});
    }
    return shape;
}

pose lattice_pose(int reach) {
    const int *order = random_order(3);
    pose map;
    for (int k = 0; k < 3; k++) {
        map.rows[k].axis = scale(AXES[order[k]], random_below(2) ? 1 : -1);
        map.rows[k].shift = random_below(reach + 1);
    }
    return map;
}

mesh copied_mesh(const mesh *shape) {
    mesh copy = *shape;
    copy.vertices = memcpy(scratch(shape->vertex_count, sizeof(vec)), shape->vertices,
                           shape->vertex_count * sizeof(vec));
    return copy;
}

mesh triangle_mesh(triangle face) {
    mesh shape = mesh_with_room(1);
    add_triangle(&shape, face);
    return shape;
}
