#include "picture/shade.h"

#include "picture/colour.h"

// The scale is fixed, so that pictures of different trees can be compared. A square root spreads
// the small counts, which most rays have.
static const float HEAT_MAX_STEPS = 128;

static float clamp(float value) {
    return fminf(fmaxf(value, 0), 1);
}

static vector shade_occlusion(const camera_sample *sample, const pinhole_camera *camera) {
    const vector backdrop = {0.86F, 0.88F, 0.91F};
    const vector shaded = {0.50F, 0.42F, 0.36F};
    const vector lit = {1.00F, 0.90F, 0.70F};
    const vector crevice = {0.13F, 0.08F, 0.06F};
    if (sample->face < 0) {
        // The power fades the rim of the shadow, where the noise would show most.
        return mix(backdrop, crevice, 0.8F * sample->shadow * sqrtf(sample->shadow));
    }
    // A lamp over the viewer's left shoulder shows the shape where nothing occludes.
    vector lamp =
        normalize(add_scaled(add_scaled(camera->sky, 0.7F, camera->back), -0.6F, camera->right));
    float facing = clamp(0.35F + (0.65F * dot(sample->normal, lamp)));
    return mix(mix(shaded, lit, facing), crevice, sample->shadow);
}

static vector shade_heat(int32_t steps) {
    static const vector ramp[] = {
        {0, 0, 0}, {0.25F, 0.05F, 0.45F}, {0.75F, 0.2F, 0.35F}, {1, 0.6F, 0.05F}, {1, 1, 0.75F},
    };
    return ramp_colour(ramp, COUNT_OF(ramp), sqrtf(clamp((float)steps / HEAT_MAX_STEPS)));
}

vector shade(const camera_sample *sample, const pinhole_camera *camera, render_mode mode) {
    const vector black = {0, 0, 0};
    const vector white = {1, 1, 1};
    if (mode == RENDER_AO) {
        return shade_occlusion(sample, camera);
    }
    if (mode == RENDER_HEAT) {
        return shade_heat(sample->steps);
    }
    if (sample->face < 0) {
        return black;
    }
    if (mode == RENDER_NORMALS) {
        return mix(white, sample->normal, 0.5F);
    }
    float depth = clamp((sample->depth - camera->near) / (camera->far - camera->near));
    return mix(white, black, 0.85F * depth);
}
