// The points whose winding numbers are being found, and the terms of those for vectors.
#ifndef BOXWOOD_CPU_LANES_WINDING_POINTS_H
#define BOXWOOD_CPU_LANES_WINDING_POINTS_H

#include "cpu/lanes/lanes.h"
#include "query/solid/signs.h"

#define BXW_REAL lanes
#define BXW_R(name) lanes_##name
#define BXW_MATH(name) lanes_##name
#include "query/solid/terms.inc"

// Beyond this from a half, the sum of a single point gives the true sign too. So no sign depends on
// its batch.
#define CLEAR_OF_HALF 0.012F

// A point whose number is not yet good enough.
typedef struct pending {
    bxw_vec position;
    float tolerance;
    uint32_t row;
} pending;

typedef struct point_lanes {
    lanes_vec position;
    lanes tolerance;
    lanes_winding sum;
    lane_ints done; // as in winding_of_clusters
} point_lanes;

// Lanes past `count` repeat the last point, and are done.
BXW_SHARED point_lanes load_points(const pending *points, uint32_t first, uint32_t count) {
    const void *rows[LANES];
    EACH_LANE(lane) {
        rows[lane] = &points[bxw_umin(first + lane, count - 1)];
    }
    lanes columns[4];
    lanes_gather(rows, 0, columns);
    return (point_lanes){.position = {columns[0], columns[1], columns[2]},
                         .tolerance = columns[3],
                         .done = lanes_index() + (int32_t)first >= (int32_t)count};
}

#endif
