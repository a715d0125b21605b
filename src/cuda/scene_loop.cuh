// The schedule of rays through scenes. A lane is in a mesh, between meshes, or idle. Steps in a
// mesh are most of the work and run at every turn; the other two kinds wait until enough lanes need
// them.
#ifndef BOXWOOD_CUDA_SCENE_LOOP_CUH
#define BOXWOOD_CUDA_SCENE_LOOP_CUH

#include "cuda/ray_source.cuh"

template <typename Lane>
__device__ __forceinline__ void step_in_mesh(Lane &lane, bxw_stack *stack) {
    if (!lane.walk.faces.pending && !bxw_ray_done(&lane.walk)) {
        lane.visit_node(stack);
    }
    do {
        if (lane.walk.faces.pending) {
            lane.test_face();
        }
    } while (warp_count(lane.walk.faces.pending) >= FACE_LANES);
}

// A Lane has a `walk` and the functions used here.
template <typename Lane>
__device__ __forceinline__ void scene_loop(const ray_launch &launch, Lane &lane) {
    bxw_stack stack;
    for (ray_source source(launch);;) {
        const bool is_idle = bxw_ray_done(&lane.walk) && lane.is_finished();
        const uint32_t idle = __ballot_sync(ALL_LANES, is_idle);
        const bool refills = source.is_due(launch, idle);
        if (refills) {
            if (is_idle) {
                lane.finish();
            }
            if (!source.has_more()) {
                return;
            }
            const uint32_t fresh = source.take(launch, idle);
            if (fresh != BXW_NONE) {
                lane.start(fresh);
            }
        }
        const bool between = bxw_ray_done(&lane.walk) && !lane.is_finished();
        const uint32_t waiting = warp_count(between);
        if (waiting &&
            (refills || waiting >= launch.schedule.scene_lanes ||
             2 * waiting + bxw_count_bits(idle) >= WARP) &&
            between) {
            lane.step_in_scene();
        }
        step_in_mesh(lane, &stack);
    }
}

#endif
