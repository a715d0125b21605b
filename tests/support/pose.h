// Affine maps in double precision.
#ifndef TESTS_POSE_H
#define TESTS_POSE_H

#include "array.h"
#include "vec.h"

#include <boxwood/scene.h>

// The twelve numbers of bxw_poses.matrices.
typedef struct pose {
    struct {
        vec axis;
        double shift;
    } rows[3];
} pose;

// What bxw_poses takes in place of a matrix.
typedef struct stance {
    vec position, scales;
    double quaternion[4]; // x, y, z, w
} stance;

typedef enum pose_kind { RIGID, EVEN, UNEVEN, SHEARED, ILL_CONDITIONED, POSE_KIND_COUNT } pose_kind;

// Scales, then moves.
pose scaled_pose(vec scales, vec position);
pose pose_at(vec position);
pose pose_of(stance given);
// Within `spread` of 0 on each axis. Half of those that are not rigid mirror. Float32 holds both.
stance random_stance(pose_kind kind, double spread);
pose random_pose(pose_kind kind, double spread);
bxw_poses stances_view(stance *stances, int count, bool scalar_first, format how);

vec map_direction(pose map, vec direction);
vec map_point(pose map, vec position);
// By the transpose.
vec pull_normal(pose map, vec normal);
pose compose(pose outer, pose inner);
// Not finite for a singular map.
pose invert(pose map);
// The root mean square of the lengths of the axes.
double pose_size(pose map);

#endif
