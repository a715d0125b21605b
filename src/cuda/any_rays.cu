// Rays on the GPU, a ray a lane, through nested scenes, every shape and every layout.
#include "cuda/scene_loop.cuh"

namespace {

__host__ __device__ constexpr uint32_t blocks_of(bxw_meshes meshes) {
    return meshes == BXW_WIDE8_TRIANGLES ? 6 : 4;
}

// The arrays are apart from this, so that it can stay in registers.
template <bxw_meshes meshes> struct any_lane {
    const bxw_ray_job *job;
    bxw_cast_state *cast;
    bxw_ray_walk walk = {};
    uint32_t row = BXW_NONE;
    int32_t steps = 0;
    bool has_tasks = false;
    const bxw_tree_data *mesh = nullptr;

    __device__ __forceinline__ bool any_hit() const {
        return job->occluded.data != nullptr;
    }

    __device__ __forceinline__ bool is_finished() const {
        return !has_tasks || (any_hit() && walk.winner.record != BXW_NONE);
    }

    __device__ __forceinline__ void finish() {
        if (row != BXW_NONE) {
            bxw_cast_settle(cast, &walk, any_hit());
            rays_store(job, row, &cast->best, steps);
        }
        row = BXW_NONE;
        has_tasks = false;
    }

    __device__ __forceinline__ void start(uint32_t fresh) {
        const bxw_ray ray = rays_read(job, fresh);
        bxw_cast_start(cast, &walk, job->batch.data, ray.origin, &ray);
        row = fresh;
        steps = 0;
        has_tasks = cast->scene.size;
    }

    __device__ __forceinline__ void step_in_scene() {
        bxw_cast_settle(cast, &walk, any_hit());
        if (bxw_cast_advance(meshes, cast, &walk)) {
            mesh = cast->scene.trail.mesh;
        }
        steps += job->batch.nesting != 0;
        has_tasks = cast->scene.size;
    }

    __device__ __forceinline__ void visit_node(bxw_stack *stack) {
        bxw_cast_visit_node(meshes, &walk, stack, mesh);
        steps++;
    }

    __device__ __forceinline__ void test_face() {
        bxw_cast_test_face(meshes, cast, &walk, mesh, bxw_no_hooks(), any_hit());
        steps++;
    }
};

template <bxw_meshes meshes>
__global__ void __launch_bounds__(RAY_THREADS, blocks_of(meshes))
    any_kernel(const __grid_constant__ ray_launch launch) {
    bxw_cast_state cast;
    any_lane<meshes> lane = {&launch.job, &cast};
    scene_loop(launch, lane);
}

} // namespace

bool bxw_cuda_any_rays(bxw_call *call, const bxw_ray_job *job) {
    const bxw_meshes meshes = job->batch.meshes;
    return launch_rays(
        call, meshes == BXW_ANY_MESH ? any_kernel<BXW_ANY_MESH> : any_kernel<BXW_WIDE8_TRIANGLES>,
        job, blocks_of(meshes), {14, 8});
}
