// A perspective camera that frames a mesh in the unit ball.
#ifndef CLI_PICTURE_CAMERA_H
#define CLI_PICTURE_CAMERA_H

#include "vector.h"

#include <stdint.h>

typedef enum up_axis { UP_X, UP_Y, UP_Z, UP_MINUS_X, UP_MINUS_Y, UP_MINUS_Z } up_axis;

typedef struct pinhole_camera {
    vector eye;
    vector right, up, back; // the camera's axes; it looks against `back`
    vector sky;             // the world's up
    float pixel;            // the width of a pixel at depth 1
    float near, far;        // the depths between which the mesh lies
    float floor;            // the least height of the mesh, along `sky`
} pinhole_camera;

// NaN vertices are left out.
pinhole_camera camera_frame(const vector *vertices, int64_t vertex_count, up_axis up, int width,
                            int height);

// The ray to a position in pixels, right and down from the picture's centre. Its t is the depth.
static inline vector camera_direction(const pinhole_camera *camera, float x, float y) {
    vector across = add_scaled(scale(camera->right, x), -y, camera->up);
    return add_scaled(scale(across, camera->pixel), -1, camera->back);
}

#endif
