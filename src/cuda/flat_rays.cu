// Rays on the GPU through the common scene: one level of instances, of wide8 meshes of triangles.
//
// What a lane needs only between meshes is in shared memory. In local memory, a hundred thousand
// lanes' copies would push the tree out of the cache.
#include "cuda/scene_loop.cuh"

namespace {

enum : uint32_t { FLAT_BLOCKS = 8 }; // on each multiprocessor

// An odd number of words, so that a warp's copies fall in different banks.
struct parked_ray {
    bxw_vec origin, direction;
    uint32_t mask_and_world; // 8 bits, below one more than the world
    int32_t ignore_group;
    uint32_t instance; // that the lane is in
    flat_best best;
    uint32_t unused;
};

// A lane's `tasks` counts those on its stack, above a bit for each world that it has yet to start.
enum : uint32_t { OWN_WORLD = 1, SHARED_WORLD = 2, ONE_TASK = 4 };

template <bool any_hit> struct flat_lane {
    const bxw_ray_job *job;
    parked_ray *parked;
    bxw_branch *stack;
    bxw_ray_walk walk = {};
    uint32_t row = BXW_NONE;
    int32_t steps = 0;
    uint32_t tasks = 0;
    const void *nodes = nullptr;
    const bxw_record *records = nullptr;

    __device__ __forceinline__ const bxw_tree_data *mesh_of(uint32_t instance) const {
        return job->batch.tree.instances[instance].gate.tree;
    }

    __device__ __forceinline__ bool is_finished() const {
        return !tasks || (any_hit && walk.winner.record != BXW_NONE);
    }

    // Takes in what the walk has found.
    __device__ __forceinline__ void settle() {
        flat_best_offer(&parked->best, job->batch.tree.instances, parked->instance, walk.winner);
        walk.winner.record = BXW_NONE;
    }

    __device__ __forceinline__ void finish() {
        if (row != BXW_NONE) {
            settle();
            rays_store_best(job, row, parked->best, steps);
        }
        row = BXW_NONE;
        tasks = 0;
    }

    __device__ __forceinline__ void start(uint32_t fresh) {
        const bxw_tree_data *scene = &job->batch.tree;
        const bxw_ray ray = rays_read(job, fresh);
        const bool has_world = static_cast<uint32_t>(ray.selection.world) < scene->world_count;
        parked->origin = ray.origin;
        parked->direction = ray.direction;
        parked->mask_and_world = ray.selection.mask | (has_world ? ray.selection.world + 1 : 0)
                                                          << 8;
        parked->ignore_group = ray.selection.ignore_group;
        parked->best.record = BXW_NONE;
        bxw_ray_limit(&walk, ray.t_min, ray.t_max);
        row = fresh;
        steps = 0;
        tasks = bxw_ray_is_valid(ray.origin, ray.direction, ray.t_min, ray.t_max)
                    ? SHARED_WORLD | has_world
                    : 0;
    }

    __device__ __forceinline__ void push(bxw_branch task) {
        if (task.bits) {
            stack[tasks / ONE_TASK] = task;
            tasks += ONE_TASK;
        }
    }

    // Does one task, and returns the entry that it comes to, or BXW_NONE.
    __device__ __forceinline__ uint32_t next_entry(const bxw_frame *frame) {
        const bxw_tree_data *scene = &job->batch.tree;
        bxw_branch task = {tasks & OWN_WORLD ? 0 : 1U << BXW_TASK_SHARED, ~0U};
        if (tasks >= ONE_TASK) {
            tasks -= ONE_TASK;
            task = stack[tasks / ONE_TASK];
        } else {
            tasks &= tasks - 1;
        }
        const bxw_world *world =
            &scene->worlds[task.first >> BXW_TASK_SHARED ? 0 : parked->mask_and_world >> 8];
        uint32_t place = world->count ? 0 : BXW_NONE;
        if (world->count > 1) {
            const bxw_scene_choice choice = bxw_scene_choose(
                BXW_PROBE_RAY, frame, task, world, walk.t_min, fabsf(walk.winner.measure));
            push(choice.rest);
            push(choice.child);
            place = choice.place;
        }
        steps++;
        return place != BXW_NONE ? scene->entries[world->first + place] : BXW_NONE;
    }

    __device__ __forceinline__ uint32_t ignored(const bxw_tree_data *mesh) const {
        return rays_ignored_in(rays_ignored(job, row), mesh,
                               job->batch.tree.instances[parked->instance].id);
    }

    __device__ __forceinline__ void step_in_scene() {
        settle();
        const bxw_frame outer = {job->batch.data, parked->origin, parked->direction, 1, 1};
        const uint32_t entry = next_entry(&outer);
        if (entry == BXW_NONE) {
            return;
        }
        const bxw_instance *instance = &job->batch.tree.instances[bxw_entry_instance(entry)];
        bxw_gate gate;
        bxw_load(&gate, &instance->gate, sizeof gate);
        if (!bxw_gate_admits(&gate, {parked->mask_and_world & 255U, 0, parked->ignore_group})) {
            return;
        }
        bxw_frame frame = outer;
        bxw_frame_enter(BXW_PROBE_RAY, &frame, &outer, &gate, instance);
        parked->instance = bxw_entry_instance(entry);
        nodes = frame.tree->nodes;
        records = frame.tree->records;
        bxw_ray_aim(&walk, frame.position, frame.direction, BXW_NONE);
        if (bxw_ray_is_valid(frame.position, frame.direction, 0, 0)) {
            bxw_ray_enter(&walk, bxw_entry_start(BXW_LAYOUT_WIDE8, frame.tree, entry));
        }
    }

    __device__ __forceinline__ void visit_node(bxw_stack *mesh_stack) {
        bxw_tree_data mesh;
        mesh.nodes = nodes;
        bxw_ray_visit_node(BXW_LAYOUT_WIDE8, &walk, mesh_stack, &mesh, 1);
        steps++;
    }

    // As bxw_ray_test_face, but the faces' numbers are looked up only for a tie or an ignored face.
    __device__ __forceinline__ void test_face() {
        bxw_tree_data arrays;
        arrays.records = records;
        const uint32_t record = bxw_faces_take(&walk.faces);
        const float t =
            bxw_ray_triangle(walk.line, bxw_tree_triangle(BXW_LAYOUT_WIDE8, &arrays, record))
                .measure;
        steps++;
        if (!(t >= walk.t_min && t <= walk.winner.measure)) {
            return;
        }
        if (t < walk.winner.measure && !job->ignore.data) {
            walk.winner = {t, record};
        } else if (const bxw_tree_data *mesh = mesh_of(parked->instance);
                   !job->ignore.data || mesh->faces[record] != ignored(mesh)) {
            bxw_winner_offer(BXW_LAYOUT_WIDE8, &walk.winner, mesh, t, record);
        }
        if (any_hit && walk.winner.record != BXW_NONE) {
            bxw_ray_stop(&walk);
        }
    }
};

template <bool any_hit>
__global__ void __launch_bounds__(RAY_THREADS, FLAT_BLOCKS)
    flat_kernel(const __grid_constant__ ray_launch launch) {
    __shared__ parked_ray parked[RAY_THREADS];
    bxw_branch stack[BXW_SCENE_MAX_DEPTH + 2];
    flat_lane<any_hit> lane = {&launch.job, &parked[threadIdx.x], stack};
    scene_loop(launch, lane);
}

} // namespace

bool bxw_cuda_flat_rays(bxw_call *call, const bxw_ray_job *job) {
    return launch_rays(call, job->occluded.data ? flat_kernel<true> : flat_kernel<false>, job,
                       FLAT_BLOCKS, {10, 8}, true);
}
