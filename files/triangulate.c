// Ear clipping (Meisters, "Polygons have ears", 1975), in the axis plane nearest to the polygon's.
#include "triangulate.h"

#include "corners.h"

#include <math.h>

// In a simple polygon one round finds all ears, as a clip changes only its two neighbours. One that
// touches itself may need a few more, and one that crosses itself may have no ears left.
enum { MOST_ROUNDS = 32 };

static double turn_at(const ring_corner *corner) {
    return turn(corner->previous->at, corner->at, corner->next->at);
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
            .at = {position[u], position[v]},
            .vertex = corners[i],
            .previous = &ring[i ? i - 1 : count - 1],
            .next = &ring[i + 1 < count ? i + 1 : 0],
        };
    }
}

// The tree of the corners that may be in the way of an ear. In a polygon that is not convex those
// are all, as a convex corner may turn concave when a cut of no width is clipped beside it.
static const ring_corner *obstacles(ring_corner *ring, uint32_t count, ring_corner **list) {
    bool convex = true;
    uint32_t listed = 0;
    for (ring_corner *corner = ring; corner < ring + count; corner++) {
        convex &= turn_at(corner) > 0;
        if (!isnan(corner->at[0] + corner->at[1])) {
            list[listed++] = corner;
        }
    }
    return convex ? NULL : corner_tree_build(list, listed);
}

// Whether the outline stands still at a corner, or turns straight back.
static bool is_fold(const ring_corner *corner) {
    const double *a = corner->previous->at, *b = corner->at, *c = corner->next->at;
    return turn(a, b, c) == 0 &&
           ((b[0] - a[0]) * (c[0] - b[0])) + ((b[1] - a[1]) * (c[1] - b[1])) <= 0;
}

static bool is_ear(const ring_corner *corner, const ring_corner *tree) {
    if (turn_at(corner) <= 0) {
        return turn_at(corner) == 0;
    }
    const double *const triangle[] = {corner->previous->at, corner->at, corner->next->at};
    return !corner_tree_meets(tree, triangle);
}

typedef struct clipper {
    const ring_corner *tree;
    ring_corner *corner;      // one of those that remain
    ring_corner *last_queued; // the queue is a circle; NULL if it is empty
    uint32_t remaining;
    uint32_t *triangles;
} clipper;

static void queue(clipper *work, ring_corner *corner) {
    if (!corner->next_queued) {
        ring_corner *last = work->last_queued ? work->last_queued : corner;
        corner->next_queued = last->next_queued;
        work->last_queued = last->next_queued = corner;
    }
}

static ring_corner *take_queued(clipper *work) {
    ring_corner *first = work->last_queued->next_queued;
    work->last_queued->next_queued = first->next_queued;
    work->last_queued = first == work->last_queued ? NULL : work->last_queued;
    first->next_queued = NULL;
    return first;
}

static void clip(clipper *work, ring_corner *corner) {
    *work->triangles++ = corner->previous->vertex;
    *work->triangles++ = corner->vertex;
    *work->triangles++ = corner->next->vertex;
    corner->previous->next = corner->next;
    corner->next->previous = corner->previous;
    corner_tree_remove(corner);
    work->corner = corner->next;
    work->remaining--;
}

// Returns whether it clipped any.
static bool clip_round(clipper *work, bool only_folds) {
    const uint32_t before = work->remaining;
    for (ring_corner *corner = work->corner; !corner->next_queued; corner = corner->next) {
        queue(work, corner);
    }
    while (work->last_queued && work->remaining > 3) {
        ring_corner *corner = take_queued(work);
        if (only_folds ? is_fold(corner) : is_ear(corner, work->tree)) {
            clip(work, corner);
            queue(work, corner->previous);
            queue(work, corner->next);
        }
    }
    return work->remaining < before;
}

bool triangulate(const double *vertices, const uint32_t *corners, uint32_t corner_count,
                 uint32_t *triangles, byte_buffer *scratch) {
    if (!buffer_reserve(scratch, corner_count * (sizeof(ring_corner) + sizeof(ring_corner *)))) {
        return false;
    }
    ring_corner *ring = scratch->data;
    project(vertices, corners, corner_count, ring);
    const ring_corner *tree = obstacles(ring, corner_count, (ring_corner **)(ring + corner_count));
    clipper work = {tree, &ring[1], NULL, corner_count, triangles};
    bool going = tree != NULL;
    for (int round = 0; going && round < MOST_ROUNDS && work.remaining > 3; round++) {
        going = clip_round(&work, round == 0) || round == 0;
    }
    // What is left becomes a fan.
    while (work.remaining >= 3) {
        clip(&work, work.corner);
    }
    return true;
}
