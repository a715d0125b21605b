// Rays on the GPU, a ray a lane, through scenes and every shape.
//
// A lane is in a mesh, between meshes, or idle. Steps in a mesh are most of the work and run at
// every turn; the other two kinds wait until enough lanes need them.
#include "cuda/ray_source.cuh"

namespace {

enum : uint32_t { REFILL_LANES = 8, SCENE_LANES = 8 };

__host__ __device__ constexpr uint32_t blocks_of(bxw_meshes meshes) {
    return meshes == BXW_WIDE8_TRIANGLES ? 7 : 4;
}

// The arrays are apart from this, so that it can stay in registers.
template <bxw_meshes meshes> struct lane_cast {
    bxw_cast_state *cast;
    bool any_hit;
    bxw_ray_walk walk = {};
    uint32_t row = BXW_NONE;
    int32_t steps = 0;
    bool has_tasks = false;
    const bxw_tree_data *mesh = nullptr;
    bxw_tree_data arrays = {}; // of a wide8 mesh, which saves a load at each step

    __device__ __forceinline__ const bxw_tree_data *tree() const {
        return meshes == BXW_WIDE8_TRIANGLES ? &arrays : mesh;
    }

    __device__ __forceinline__ bool is_idle() const {
        return bxw_ray_done(&walk) && (!has_tasks || (any_hit && walk.winner.record != BXW_NONE));
    }

    __device__ __forceinline__ void finish(const bxw_ray_job *job) {
        if (row != BXW_NONE) {
            bxw_cast_settle(cast, &walk, any_hit);
            rays_store(job, row, &cast->best, steps);
        }
        row = BXW_NONE;
        has_tasks = false;
    }

    __device__ __forceinline__ void start(const bxw_ray_job *job, uint32_t fresh) {
        const bxw_ray ray = rays_read(job, fresh);
        bxw_cast_start(cast, &walk, job->batch.data, ray.origin, &ray);
        row = fresh;
        steps = 0;
        has_tasks = cast->scene.size;
    }

    __device__ __forceinline__ void step_in_scene(const bxw_ray_job *job) {
        bxw_cast_settle(cast, &walk, any_hit);
        if (bxw_cast_advance(meshes, cast, &walk)) {
            mesh = cast->scene.trail.mesh;
            arrays.nodes = mesh->nodes;
            arrays.records = mesh->records;
            arrays.faces = mesh->faces;
        }
        steps += job->batch.nesting != 0;
        has_tasks = cast->scene.size;
    }

    __device__ __forceinline__ void step_in_mesh(bxw_stack *stack) {
        if (!walk.faces.pending && !bxw_ray_done(&walk)) {
            bxw_cast_visit_node(meshes, &walk, stack, tree());
            steps++;
        }
        do {
            if (walk.faces.pending) {
                bxw_cast_test_face(meshes, cast, &walk, tree(), bxw_no_hooks(), any_hit);
                steps++;
            }
        } while (warp_count(walk.faces.pending) >= FACE_LANES);
    }
};

template <bxw_meshes meshes>
__global__ void __launch_bounds__(RAY_THREADS, blocks_of(meshes))
    cast_kernel(const __grid_constant__ ray_launch launch) {
    const bxw_ray_job *job = &launch.job;
    bxw_stack stack;
    bxw_cast_state cast;
    lane_cast<meshes> lane = {&cast, job->occluded.data != nullptr};
    for (ray_source source;;) {
        const uint32_t idle = __ballot_sync(ALL_LANES, lane.is_idle());
        const bool refills =
            bxw_count_bits(idle) >= (source.has_more(launch) ? uint32_t{REFILL_LANES} : WARP);
        if (refills) {
            if (lane.is_idle()) {
                lane.finish(job);
            }
            if (!source.has_more(launch)) {
                return;
            }
            const uint32_t fresh = source.take(launch, idle);
            if (fresh != BXW_NONE) {
                lane.start(job, fresh);
            }
        }
        const bool between = bxw_ray_done(&lane.walk) && !lane.is_idle();
        const uint32_t waiting = warp_count(between);
        const uint32_t busy = warp_count(!bxw_ray_done(&lane.walk));
        if (between && (refills || waiting >= SCENE_LANES || waiting >= busy)) {
            lane.step_in_scene(job);
        }
        lane.step_in_mesh(&stack);
    }
}

} // namespace

bool bxw_cuda_cast(bxw_call *call, const bxw_ray_job *job) {
    const bxw_meshes meshes = job->batch.meshes;
    return launch_rays(
        call, meshes == BXW_ANY_MESH ? cast_kernel<BXW_ANY_MESH> : cast_kernel<BXW_WIDE8_TRIANGLES>,
        job, blocks_of(meshes));
}
