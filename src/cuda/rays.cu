// Rays on the GPU, a ray a lane, through one mesh of triangles.
#include "cuda/ray_source.cuh"

namespace {

enum : uint32_t {
    RAY_BLOCKS = 8, // on each multiprocessor
    // Rays differ widely in length, so a warp starts new ones as soon as this many lanes are idle.
    REFILL_LANES = 6,
};

// Returns the steps that this lane took.
template <bxw_layout layout, bool any_hit>
__device__ __forceinline__ int32_t advance(bxw_ray_walk *walk, bxw_stack *stack,
                                           const bxw_tree_data *tree) {
    int32_t steps = 0;
    // A binary node is a small step, so several are taken for each vote.
    for (int turn = 0; turn < (layout == BXW_LAYOUT_BINARY ? 3 : 1); turn++) {
        if (!walk->faces.pending && !bxw_ray_done(walk)) {
            bxw_ray_visit_node(layout, walk, stack, tree, 1);
            steps++;
        }
    }
    do {
        if (walk->faces.pending) {
            bxw_ray_test_face(layout, walk, tree, any_hit);
            steps++;
        }
    } while (warp_count(walk->faces.pending) >= FACE_LANES);
    return steps;
}

template <bxw_layout layout, bool any_hit>
__global__ void __launch_bounds__(RAY_THREADS, RAY_BLOCKS)
    ray_kernel(const __grid_constant__ ray_launch launch) {
    const bxw_ray_job *job = &launch.job;
    bxw_stack stack;
    bxw_ray_walk walk = {};
    uint32_t ray = BXW_NONE;
    int32_t steps = 0;
    for (ray_source source;;) {
        const uint32_t idle = __ballot_sync(ALL_LANES, bxw_ray_done(&walk));
        if (bxw_count_bits(idle) >= (source.has_more(launch) ? uint32_t{REFILL_LANES} : WARP)) {
            if (bxw_ray_done(&walk) && ray != BXW_NONE) {
                rays_store_bare(layout, job, ray, walk.winner, steps, any_hit);
            }
            if (!source.has_more(launch)) {
                return;
            }
            const uint32_t fresh = source.take(launch, idle);
            ray = bxw_ray_done(&walk) ? fresh : ray;
            if (fresh != BXW_NONE) {
                rays_start_bare(job, ray, &walk);
                steps = 0;
            }
        }
        steps += advance<layout, any_hit>(&walk, &stack, &job->batch.tree);
    }
}

#define RAY_KERNEL(layout)                                                                         \
    (job->occluded.data ? ray_kernel<layout, true> : ray_kernel<layout, false>)

bool search(bxw_call *call, const bxw_ray_job *job) {
    const bxw_batch *batch = &job->batch;
    if (batch->bare) {
        return launch_rays(call, BXW_FOR_LAYOUT(batch->tree.layout, RAY_KERNEL), job, RAY_BLOCKS);
    }
    return batch->meshes == BXW_WIDE8_TRIANGLES && batch->nesting <= 1
               ? bxw_cuda_flat_rays(call, job)
               : bxw_cuda_any_rays(call, job);
}

} // namespace

bool bxw_cuda_rays(bxw_call *call, const bxw_ray_job *job) {
    const bxw_batch *batch = &job->batch;
    return (!job->pattern || launch_each<bxw_ray_job, rays_sensor_step>(
                                 call, job, batch->count / job->pattern_size)) &&
           search(call, job) &&
           (!batch->winners || launch_each<bxw_ray_job, rays_finish_step>(call, job, batch->count));
}
