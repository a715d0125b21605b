// What the ray kernels share: warps that stay, and keep their lanes busy with new rays.
#ifndef BOXWOOD_CUDA_RAY_SOURCE_CUH
#define BOXWOOD_CUDA_RAY_SOURCE_CUH

#include "cuda/scratch.cuh"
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

// What the kernels of a batch tell each other. It starts as zeros.
struct ray_progress {
    uint32_t claimed;       // rays beyond each lane's first
    uint32_t claimed_tiles; // beyond each warp's first
    int32_t best_bid;       // for the image's width, less INT32_MAX
    uint32_t left_count;
    bool tiled; // beams go first, and only the rays that they leave are for single lanes
};

struct ray_launch {
    bxw_ray_job job;
    ray_schedule schedule;
    ray_progress *progress; // NULL if each lane has one ray at most
    uint32_t *left;         // the rows that beams leave; NULL if none are tried
};

// Hands a warp its rays, claiming a warp's worth at a time.
struct ray_source {
    bool tiled;
    uint32_t count;
    uint32_t next = grid_thread() - warp_lane();
    uint32_t end = next + WARP;

    __device__ __forceinline__ explicit ray_source(const ray_launch &launch)
        : tiled(launch.left && launch.progress->tiled),
          count(tiled ? launch.progress->left_count : launch.job.batch.count) {}

    __device__ __forceinline__ bool has_more() const {
        return next < count;
    }

    // Once the rays have run out, only a warp that is all idle has anything to hand in.
    __device__ __forceinline__ bool is_due(const ray_launch &launch, uint32_t idle) const {
        return bxw_count_bits(idle) >= (has_more() ? launch.schedule.refill_lanes : WARP);
    }

    // The ray for this lane if it is among `idle`, or BXW_NONE.
    __device__ __forceinline__ uint32_t take(const ray_launch &launch, uint32_t idle) {
        const uint32_t rank = bxw_count_bits(idle & bxw_bits_below(warp_lane()));
        const uint32_t left = end - next;
        uint32_t ray = next + rank;
        next += bxw_count_bits(idle);
        if (next >= end) {
            uint32_t first = gridDim.x * RAY_THREADS;
            if (launch.progress && warp_lane() == 0) {
                first += atomicAdd(&launch.progress->claimed, WARP);
            }
            first = __shfl_sync(ALL_LANES, first, 0);
            ray = rank < left ? ray : first + rank - left;
            next += first - end;
            end = first + WARP;
        }
        if (!(idle >> warp_lane() & 1U && ray < count)) {
            return BXW_NONE;
        }
        return tiled ? launch.left[ray] : ray;
    }
};

bool bxw_cuda_beam_rays(bxw_call *call, const ray_launch &rays);

// `resident` is how many of the kernel's blocks a multiprocessor holds. `listed` is the kernel's
// schedule for rays that are not a sensor's.
inline bool launch_rays(bxw_call *call, void (*kernel)(ray_launch), const bxw_ray_job *job,
                        uint32_t resident, ray_schedule listed, bool suits_beams = false) {
    const ray_schedule schedule = job->pattern ? SENSOR_SCHEDULE : listed;
    const uint32_t wanted = blocks_for(job->batch.count, RAY_THREADS);
    const uint32_t blocks =
        bxw_umin(wanted, gpu_of(call->context)->multiprocessor_count * resident);
    // A batch that the device holds all at once takes as long as its longest ray, which is less
    // than a beam does.
    const bool tries_beams = suits_beams && blocks < wanted && !job->steps.data;
    const size_t bytes =
        sizeof(ray_progress) + (tries_beams ? job->batch.count * sizeof(uint32_t) : 0);
    return with_scratch(call, blocks < wanted ? bytes : 0, sizeof(ray_progress), 0,
                        [&](void *memory) {
                            ray_progress *progress = static_cast<ray_progress *>(memory);
                            const ray_launch rays = {
                                *job, schedule, progress,
                                tries_beams ? reinterpret_cast<uint32_t *>(progress + 1) : nullptr};
                            return (!tries_beams || bxw_cuda_beam_rays(call, rays)) &&
                                   launch(call, kernel, rays, blocks, RAY_THREADS);
                        });
}

// The searches of a batch that is not bare.
bool bxw_cuda_flat_rays(bxw_call *call, const bxw_ray_job *job);
bool bxw_cuda_any_rays(bxw_call *call, const bxw_ray_job *job);

#endif
