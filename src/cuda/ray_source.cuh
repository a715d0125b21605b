// What the ray kernels share: warps that stay, and keep their lanes busy with new rays.
#ifndef BOXWOOD_CUDA_RAY_SOURCE_CUH
#define BOXWOOD_CUDA_RAY_SOURCE_CUH

#include "cuda/gpu.cuh"
#include "query/rays.h"

constexpr uint32_t RAY_THREADS = 128;
// With fewer lanes left in the face loop, they sit out the next node rather than hold up the warp.
constexpr uint32_t FACE_LANES = 10;

// How many of a warp's lanes must be waiting before it serves them. Serving few wastes the other
// lanes meanwhile, and waiting for many wastes those that wait.
struct ray_schedule {
    uint32_t refill_lanes; // for a new ray
    uint32_t scene_lanes;  // for a step between meshes
};

// Neighbouring rays of a sensor take much the same steps, as long as they start together.
constexpr ray_schedule SENSOR_SCHEDULE = {24, 8};

struct ray_launch {
    bxw_ray_job job;
    ray_schedule schedule;
    uint32_t *claimed; // rays beyond each lane's first; NULL if there are none
};

// Hands a warp its rays, claiming a warp's worth at a time.
struct ray_source {
    uint32_t next = grid_thread() - warp_lane();
    uint32_t end = next + WARP;

    __device__ __forceinline__ bool has_more(const ray_launch &launch) const {
        return next < launch.job.batch.count;
    }

    // Once the rays have run out, only a warp that is all idle has anything to hand in.
    __device__ __forceinline__ bool is_due(const ray_launch &launch, uint32_t idle) const {
        return bxw_count_bits(idle) >= (has_more(launch) ? launch.schedule.refill_lanes : WARP);
    }

    // The ray for this lane if it is among `idle`, or BXW_NONE.
    __device__ __forceinline__ uint32_t take(const ray_launch &launch, uint32_t idle) {
        const uint32_t rank = bxw_count_bits(idle & bxw_bits_below(warp_lane()));
        const uint32_t left = end - next;
        uint32_t ray = next + rank;
        next += bxw_count_bits(idle);
        if (next >= end) {
            uint32_t first = gridDim.x * RAY_THREADS;
            if (launch.claimed && warp_lane() == 0) {
                first += atomicAdd(launch.claimed, WARP);
            }
            first = __shfl_sync(ALL_LANES, first, 0);
            ray = rank < left ? ray : first + rank - left;
            next += first - end;
            end = first + WARP;
        }
        return idle >> warp_lane() & 1U && ray < launch.job.batch.count ? ray : BXW_NONE;
    }
};

// `resident` is how many of the kernel's blocks a multiprocessor holds. `listed` is the kernel's
// schedule for rays that are not a sensor's.
inline bool launch_rays(bxw_call *call, void (*kernel)(ray_launch), const bxw_ray_job *job,
                        uint32_t resident, ray_schedule listed) {
    const ray_schedule schedule = job->pattern ? SENSOR_SCHEDULE : listed;
    const uint32_t wanted = blocks_for(job->batch.count, RAY_THREADS);
    const uint32_t blocks =
        bxw_umin(wanted, gpu_of(call->context)->multiprocessor_count * resident);
    bxw_block counter = {};
    if (blocks < wanted && !bxw_allocate(call, &counter, BXW_MEMORY_DEVICE, sizeof(uint32_t))) {
        return false;
    }
    const bool launched =
        (!counter.pointer ||
         call->context->backend->clear(call, counter.pointer, 0, sizeof(uint32_t))) &&
        launch(call, kernel, ray_launch{*job, schedule, static_cast<uint32_t *>(counter.pointer)},
               blocks, RAY_THREADS);
    bxw_release(call->context, counter);
    return launched;
}

// The searches of a batch that is not bare.
bool bxw_cuda_flat_rays(bxw_call *call, const bxw_ray_job *job);
bool bxw_cuda_any_rays(bxw_call *call, const bxw_ray_job *job);

#endif
