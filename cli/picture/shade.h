// The colour of one camera ray.
#ifndef CLI_PICTURE_SHADE_H
#define CLI_PICTURE_SHADE_H

#include "picture/render.h"

typedef struct camera_sample {
    vector direction;
    float depth;
    int32_t face;  // -1 for a miss
    vector normal; // on the camera's side
    int32_t steps;
    float shadow; // the share of occlusion rays that were blocked
} camera_sample;

// Components run from 0 to 1, as sRGB.
vector shade(const camera_sample *sample, const pinhole_camera *camera, render_mode mode);

#endif
