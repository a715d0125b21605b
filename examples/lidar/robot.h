// The simulated worlds, for the host and the GPU: a terrain, and in each a robot that walks on it.
#ifndef EXAMPLES_LIDAR_ROBOT_H
#define EXAMPLES_LIDAR_ROBOT_H

#include <boxwood/box.h>

// A robot's links are its head, its body, and then each leg from the hip to the foot.
enum { HEAD, BODY, FIRST_LIMB };
enum { LEG_LINKS = 7, ROBOT_LINKS = FIRST_LIMB + 4 * LEG_LINKS };

#define LIMB_LENGTH 0.22F
#define QUARTER_TURN 1.5707963F
#define STEP_SECONDS 0.02F

typedef struct link_state {
    bxw_vec position;
    float quaternion[4];
    float seconds;
} link_state;

BXW_SHARED float terrain_height(float x, float y) {
    return 1.5F * sinf(0.11F * x) * cosf(0.13F * y) + 0.15F * sinf(0.9F * x + 0.7F * y);
}

// Tilts z towards x, and then turns about z.
BXW_SHARED link_state link_make(bxw_vec position, float tilt, float yaw, float seconds) {
    const float sine = sinf(tilt / 2), cosine = cosf(tilt / 2);
    const float yaw_sine = sinf(yaw / 2), yaw_cosine = cosf(yaw / 2);
    const link_state link = {
        position,
        {-yaw_sine * sine, yaw_cosine * sine, yaw_sine * cosine, yaw_cosine * cosine},
        seconds};
    return link;
}

BXW_SHARED bxw_vec link_axis(float tilt, float yaw) {
    return bxw_vec_make(sinf(tilt) * cosf(yaw), sinf(tilt) * sinf(yaw), cosf(tilt));
}

// Each robot walks a circle of its own about the terrain's centre, 5 to 50 m from it.
BXW_SHARED link_state link_at(int index, float seconds) {
    const int world = index / ROBOT_LINKS, part = index % ROBOT_LINKS;
    const float radius = 5 + (float)(world * 37 % 451) / 10;
    const float bearing = (float)(world % 1009) + seconds / radius;
    const float x = radius * cosf(bearing), y = radius * sinf(bearing);
    const float heading = bearing + QUARTER_TURN, gait = 6 * seconds + (float)(world % 7);
    bxw_vec joint = bxw_vec_make(x, y, terrain_height(x, y) + (part == HEAD ? 0.7F : 0.5F));
    if (part < FIRST_LIMB) {
        return link_make(joint, 0.05F * sinf(gait), heading, seconds);
    }
    const int leg = (part - FIRST_LIMB) / LEG_LINKS;
    const float phase = gait + 2 * QUARTER_TURN * (float)leg;
    const float yaw = heading + QUARTER_TURN * ((float)leg + 0.5F) + 0.3F * sinf(phase);
    float tilt = 0.9F + 0.15F * cosf(phase);
    joint = bxw_add_scaled(joint, link_axis(QUARTER_TURN, yaw), 0.25F);
    for (int limb = 0; limb < (part - FIRST_LIMB) % LEG_LINKS; limb++) {
        joint = bxw_add_scaled(joint, link_axis(tilt, yaw), LIMB_LENGTH);
        tilt += 0.35F;
    }
    return link_make(bxw_add_scaled(joint, link_axis(tilt, yaw), LIMB_LENGTH / 2), tilt, yaw,
                     seconds);
}

// The clock is in memory, because a graph replays the arguments that it was captured with.
BXW_SHARED void link_move(link_state *links, int index) {
    links[index] = link_at(index, links[index].seconds + STEP_SECONDS);
}

#ifdef EXAMPLE_CUDA
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C"
#endif
    cudaError_t links_move_on_gpu(link_state *links, int count, cudaStream_t stream);
#endif

#endif
