// Ear clipping (Meisters, "Polygons have ears", 1975), in the axis plane nearest to the polygon's.
#include "triangulate.h"

#include <math.h>

typedef struct ring_corner {
    double x, y;
    uint32_t vertex;
    bool clipped;
    struct ring_corner *previous, *next;
    struct ring_corner *next_reflex; // lists the corners that were not convex at the start
} ring_corner;

// Positive for a left turn.
static double turn(const ring_corner *a, const ring_corner *b, const ring_corner *c) {
    return ((b->x - a->x) * (c->y - a->y)) - ((b->y - a->y) * (c->x - a->x));
}

static double turn_at(const ring_corner *corner) {
    return turn(corner->previous, corner, corner->next);
}

static bool coincide(const ring_corner *a, const ring_corner *b) {
    return a->x == b->x && a->y == b->y;
}

// Links the corners in a ring that runs counter-clockwise.
static void project(const double *vertices, const uint32_t *corners, uint32_t count,
                    ring_corner *ring) {
    // Offsets from the first corner keep the digits of a polygon far from the origin.
    const double *first = vertices + (3 * (size_t)corners[0]);
    double normal[3] = {0};
    for (uint32_t i = 2; i < count; i++) {
        const double *a = vertices + (3 * (size_t)corners[i - 1]);
        const double *b = vertices + (3 * (size_t)corners[i]);
        for (int axis = 0; axis < 3; axis++) {
            int u = (axis + 1) % 3;
            int v = (axis + 2) % 3;
            normal[axis] +=
                ((a[u] - first[u]) * (b[v] - first[v])) - ((a[v] - first[v]) * (b[u] - first[u]));
        }
    }
    int axis = fabs(normal[1]) > fabs(normal[0]) ? 1 : 0;
    axis = fabs(normal[2]) > fabs(normal[axis]) ? 2 : axis;
    int u = (axis + (normal[axis] < 0 ? 2 : 1)) % 3;
    int v = 3 - axis - u;
    for (uint32_t i = 0; i < count; i++) {
        const double *position = vertices + (3 * (size_t)corners[i]);
        ring[i] = (ring_corner){
            .x = position[u],
            .y = position[v],
            .vertex = corners[i],
            .previous = &ring[i ? i - 1 : count - 1],
            .next = &ring[i + 1 < count ? i + 1 : 0],
        };
    }
}

// If any of the outline enters the triangle at `b`, a corner that is not convex does.
static bool is_ear(const ring_corner *b, const ring_corner *reflex) {
    const ring_corner *a = b->previous;
    const ring_corner *c = b->next;
    if (turn_at(b) <= 0) {
        return turn_at(b) == 0;
    }
    for (const ring_corner *p = reflex; p; p = p->next_reflex) {
        // The cut that joins a hole to the outline visits its ends twice.
        if (!p->clipped && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 &&
            !coincide(p, a) && !coincide(p, b) && !coincide(p, c)) {
            return false;
        }
    }
    return true;
}

bool triangulate(const double *vertices, const uint32_t *corners, uint32_t corner_count,
                 uint32_t *triangles, byte_buffer *scratch) {
    if (!buffer_reserve(scratch, corner_count * sizeof(ring_corner))) {
        return false;
    }
    ring_corner *ring = scratch->data;
    project(vertices, corners, corner_count, ring);
    ring_corner *reflex = NULL;
    for (uint32_t i = 0; i < corner_count; i++) {
        if (turn_at(&ring[i]) <= 0) {
            ring[i].next_reflex = reflex;
            reflex = &ring[i];
        }
    }
    // An outline that crosses itself can run out of ears. What is left of it becomes a fan.
    bool stuck = false;
    uint32_t refusals = 0;
    ring_corner *corner = &ring[1];
    for (uint32_t remaining = corner_count; remaining >= 3; corner = corner->next) {
        if (remaining > 3 && !stuck && !is_ear(corner, reflex)) {
            stuck = ++refusals == remaining;
            continue;
        }
        *triangles++ = corner->previous->vertex;
        *triangles++ = corner->vertex;
        *triangles++ = corner->next->vertex;
        corner->previous->next = corner->next;
        corner->next->previous = corner->previous;
        corner->clipped = true;
        refusals = 0;
        remaining--;
    }
    return true;
}
