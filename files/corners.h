// The corners of a flat polygon, and a k-d tree that finds whether a triangle holds one of them.
#ifndef FILES_CORNERS_H
#define FILES_CORNERS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ring_corner {
    double at[2];
    uint32_t vertex;
    struct ring_corner *previous, *next;
    struct ring_corner *next_queued; // NULL unless it is queued

    // As a node of the tree.
    bool listed;
    uint32_t listed_count; // of itself and those below
    double bounds[2][2];   // likewise: the lower and the upper corner
    struct ring_corner *parent, *children[2];
} ring_corner;

// Positive for a left turn.
static inline double turn(const double a[2], const double b[2], const double c[2]) {
    return ((b[0] - a[0]) * (c[1] - a[1])) - ((b[1] - a[1]) * (c[0] - a[0]));
}

// Reorders the list, and returns the root; NULL for no corners. No coordinate may be NaN.
ring_corner *corner_tree_build(ring_corner **list, uint32_t count);

// The corner need not be in a tree.
void corner_tree_remove(ring_corner *corner);

// Whether the outline enters the triangle of three corners that follow each other and turn left.
bool corner_tree_meets(const ring_corner *root, const double *const triangle[3]);

#endif
