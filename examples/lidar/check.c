// Checks ranges against the formulas that the meshes were made from, without any tree.
#include "lidar.h"

#include <stdio.h>

// What flat triangles may differ by: in metres, and as a share of a link's size.
static const float TERRAIN_TOLERANCE = 0.01F, LINK_TOLERANCE = 0.02F;

typedef enum ending { ON_TERRAIN, ON_LEG, IN_AIR, WRONG, ENDING_COUNT } ending;

static bxw_vec rotate(const link_state *link, bxw_vec vector) {
    const float *quaternion = link->quaternion;
    bxw_vec axis = bxw_vec_make(quaternion[0], quaternion[1], quaternion[2]);
    bxw_vec twice = bxw_scale(bxw_cross(axis, vector), 2);
    return bxw_add(bxw_add_scaled(vector, twice, quaternion[3]), bxw_cross(axis, twice));
}

static bool is_on_link(const link_state *link, int mesh, bxw_vec point) {
    bxw_vec offset = bxw_subtract(point, link->position);
    bxw_vec axis = rotate(link, bxw_vec_make(0, 0, 1));
    float along = bxw_dot(offset, axis) / LINK_SHAPES[mesh].half_height;
    float across = bxw_length(bxw_cross(offset, axis)) / LINK_SHAPES[mesh].radius;
    return fabsf(hypotf(along, across) - 1) < LINK_TOLERANCE;
}

static ending ray_ending(const link_state *robot, bxw_vec direction, float range) {
    bxw_vec end = bxw_add_scaled(robot[HEAD].position, rotate(&robot[HEAD], direction), range);
    float height = end.z - terrain_height(end.x, end.y);
    if (range == MAX_RANGE) {
        return height > -TERRAIN_TOLERANCE ? IN_AIR : WRONG;
    }
    if (fabsf(height) < TERRAIN_TOLERANCE) {
        return ON_TERRAIN;
    }
    for (int part = FIRST_LIMB; part < ROBOT_LINKS; part++) {
        if (is_on_link(&robot[part], part_mesh(part), end)) {
            return ON_LEG;
        }
    }
    return WRONG;
}

bool ranges_are_right(const link_state *links, const float *ranges, int world_count) {
    bxw_vec directions[WORLD_RAYS];
    for (int row = 0; row < ROWS; row++) {
        double elevation = LIDAR.lower[1] + (LIDAR.upper[1] - LIDAR.lower[1]) * row / (ROWS - 1);
        for (int column = 0; column < COLUMNS; column++) {
            directions[row * COLUMNS + column] =
                link_axis(QUARTER_TURN - (float)elevation, (float)(2 * M_PI * column / COLUMNS));
        }
    }
    long long counts[ENDING_COUNT] = {0};
    for (int64_t world = 0; world < world_count; world++) {
        for (int ray = 0; ray < WORLD_RAYS; ray++) {
            counts[ray_ending(&links[world * ROBOT_LINKS], directions[ray],
                              ranges[world * WORLD_RAYS + ray])]++;
        }
    }
    printf("rays      %lld on the terrain, %lld on legs, %lld in the air, %lld wrong\n",
           counts[ON_TERRAIN], counts[ON_LEG], counts[IN_AIR], counts[WRONG]);
    return counts[WRONG] == 0 && counts[ON_TERRAIN] > 0 && counts[ON_LEG] > 0;
}
