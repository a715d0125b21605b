// Reads a caller's poses, for instances and sensors.
#ifndef BOXWOOD_POSES_H
#define BOXWOOD_POSES_H

#include "boxwood/detail/array.h"

typedef struct bxw_pose_arrays {
    bxw_array matrices, positions, quaternions, scales;
    bool scalar_first;
} bxw_pose_arrays;

typedef struct bxw_pose {
    bxw_matrix64 matrix;
    bxw_vec64 translation;
} bxw_pose;

BXW_SHARED bxw_vec64 pose_columns(const bxw_array *array, int64_t row, int first, int step) {
    return bxw_vec_make64(bxw_array_real(array, row, first),
                          bxw_array_real(array, row, first + step),
                          bxw_array_real(array, row, first + (2 * step)));
}

// NaN for a quaternion of zeros.
BXW_SHARED bxw_matrix64 pose_rotation(bxw_vec64 v, double w) {
    const double s = 2 / fma(w, w, bxw_dot64(v, v));
    return bxw_matrix_make64(
        bxw_vec_make64(1 - (s * fma(v.y, v.y, v.z * v.z)), s * fma(v.x, v.y, -v.z * w),
                       s * fma(v.x, v.z, v.y * w)),
        bxw_vec_make64(s * fma(v.x, v.y, v.z * w), 1 - (s * fma(v.x, v.x, v.z * v.z)),
                       s * fma(v.y, v.z, -v.x * w)),
        bxw_vec_make64(s * fma(v.x, v.z, -v.y * w), s * fma(v.y, v.z, v.x * w),
                       1 - (s * fma(v.x, v.x, v.y * v.y))));
}

BXW_SHARED bxw_pose pose_read(const bxw_pose_arrays *poses, int64_t row) {
    const bxw_array *rows = &poses->matrices;
    bxw_pose pose = {bxw_identity64(), {0, 0, 0}};
    if (rows->data) {
        pose.matrix =
            bxw_matrix_make64(pose_columns(rows, row, 0, 1), pose_columns(rows, row, 4, 1),
                              pose_columns(rows, row, 8, 1));
        pose.translation = pose_columns(rows, row, 3, 4);
        return pose;
    }
    pose.translation = bxw_array_vec64(&poses->positions, row);
    if (poses->quaternions.data) {
        pose.matrix =
            pose_rotation(pose_columns(&poses->quaternions, row, poses->scalar_first, 1),
                          bxw_array_real(&poses->quaternions, row, poses->scalar_first ? 0 : 3));
    }
    if (poses->scales.data) {
        const bxw_vec64 scale = bxw_array_vec64(&poses->scales, row);
        const bxw_matrix64 stretch = {{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}};
        pose.matrix = bxw_compose64(pose.matrix, stretch);
    }
    return pose;
}

#endif
