// Rays on the GPU, a ray a lane, through one mesh of triangles: the bare tree, or the batch's sole
// mesh.
#include "cuda/ray_source.cuh"

namespace {

enum : uint32_t { RAY_BLOCKS = 8 }; // on each multiprocessor

// Rays differ widely in length, and here a new one costs little.
constexpr ray_schedule MESH_SCHEDULE = {6, 0};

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

template <bxw_layout layout, bool any_hit, bool bare>
__global__ void __launch_bounds__(RAY_THREADS, RAY_BLOCKS)
    ray_kernel(const __grid_constant__ ray_launch launch) {
    const bxw_ray_job *job = &launch.job;
    bxw_stack stack;
    bxw_ray_walk walk = {};
    uint32_t ray = BXW_NONE;
    int32_t steps = 0;
    for (ray_source source(launch);;) {
        const uint32_t idle = __ballot_sync(ALL_LANES, bxw_ray_done(&walk));
        if (source.is_due(launch, idle)) {
            if (bxw_ray_done(&walk) && ray != BXW_NONE) {
                rays_store_in_mesh(bare, layout, job, ray, walk.winner, steps, any_hit);
            }
            if (!source.has_more()) {
                return;
            }
            const uint32_t fresh = source.take(launch, idle);
            ray = bxw_ray_done(&walk) ? fresh : ray;
            if (fresh != BXW_NONE) {
                rays_start_in_mesh(bare, job, ray, &walk);
                steps = 0;
            }
        }
        steps += advance<layout, any_hit>(&walk, &stack, rays_mesh(bare, job));
    }
}

#define RAY_KERNEL(layout, bare)                                                                   \
    (job->occluded.data ? ray_kernel<layout, true, bare> : ray_kernel<layout, false, bare>)
#define BARE_KERNEL(layout) RAY_KERNEL(layout, true)

bool search(bxw_call *call, const bxw_ray_job *job) {
    const bxw_batch *batch = &job->batch;
    if (batch->bare || batch->sole.nodes) {
        return launch_rays(call,
                           batch->bare ? BXW_FOR_LAYOUT(batch->tree.layout, BARE_KERNEL)
                                       : RAY_KERNEL(BXW_LAYOUT_WIDE8, false),
                           job, RAY_BLOCKS, MESH_SCHEDULE,
                           !batch->bare || batch_is_bare_wide8(batch));
    }
    return batch->meshes == BXW_WIDE8_TRIANGLES && batch->nesting == 1
               ? bxw_cuda_flat_rays(call, job)
               : bxw_cuda_any_rays(call, job);
}

} // namespace

CUDA_KERNEL(rays) {
    const bxw_ray_job *job = static_cast<const bxw_ray_job *>(argument);
    const bxw_batch *batch = &job->batch;
    return (!job->pattern ||
            launch_each<bxw_ray_job, rays_sensor_step>(call, job, count / job->pattern_size)) &&
           search(call, job) &&
           (!batch->winners || launch_each<bxw_ray_job, rays_finish_step>(call, job, count));
}
