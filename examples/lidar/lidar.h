// The shapes and the sensor, which the simulation and its check must agree on.
#ifndef EXAMPLES_LIDAR_LIDAR_H
#define EXAMPLES_LIDAR_LIDAR_H

#include "robot.h"

#include <boxwood/scene.h>

enum { MESH_HEAD, MESH_BODY, MESH_LIMB, MESH_FOOT, MESH_TERRAIN, MESH_COUNT };

// The links are ellipsoids.
static const struct {
    float radius, half_height;
} LINK_SHAPES[MESH_TERRAIN] = {
    {0.08F, 0.08F}, {0.3F, 0.12F}, {0.035F, LIMB_LENGTH / 2}, {0.06F, LIMB_LENGTH / 2}};

static inline int part_mesh(int part) {
    if (part < FIRST_LIMB) {
        return part == HEAD ? MESH_HEAD : MESH_BODY;
    }
    return (part - FIRST_LIMB) % LEG_LINKS == LEG_LINKS - 1 ? MESH_FOOT : MESH_LIMB;
}

enum { COLUMNS = 192, ROWS = 16, WORLD_RAYS = COLUMNS * ROWS, MAX_RANGE = 30 };

static const bxw_pattern_options LIDAR = {
    .kind = BXW_PATTERN_LIDAR,
    .width = COLUMNS,
    .height = ROWS,
    .lower = {0, -0.7},
    .upper = {2 * M_PI, 0.15},
};

// Prints what the rays met. Returns whether each ends on the terrain, on a leg of its own robot, or
// in the air at its full range.
bool ranges_are_right(const link_state *links, const float *ranges, int world_count);

#endif
