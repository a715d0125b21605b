// Closest points on the GPU, in scenes and on every shape.
#include "cuda/point_pool.cuh"

namespace {

enum : uint32_t { PLACED_BLOCKS = WARP_BLOCKS * 7 / 8 }; // on each multiprocessor

// The instance that one of a warp's queries is in.
struct placed_query {
    const void *nodes;
    const bxw_record *records;
    const uint32_t *faces;
    float stretch, slack;
    bxw_matrix forward;
};

struct placed_meshes {
    static constexpr bool MOVED = true;
    const placed_query *queries;

    __device__ __forceinline__ pooled_mesh of(uint32_t query, bxw_tree_data *room) const {
        const placed_query &own = queries[query];
        room->nodes = own.nodes;
        room->records = own.records;
        room->faces = own.faces;
        return {room, own.stretch, own.slack, &own.forward};
    }
};

// Each lane walks the scene to its next mesh, and then the warp pools the search of all 32.
__global__ void __launch_bounds__(WARP, PLACED_BLOCKS)
    placed_kernel(const __grid_constant__ point_work work) {
    __shared__ pool<BXW_LAYOUT_WIDE8> shared;
    __shared__ placed_query placed[WARP];
    const bxw_point_job &job = work.job;
    const uint32_t turn = work.shares.turn();
    const bool asked = turn != BXW_NONE;
    const point_query own = points_query(&job, asked ? turn : 0);
    bxw_scene_walk scene;
    bxw_trail best;
    bxw_closest_start(&scene, &best, job.batch.data, own.position, asked ? own.max_distance : -1,
                      batch_selection(&job.batch, own.row));
    for (bool has_mesh;
         __any_sync(ALL_LANES, has_mesh = bxw_closest_advance(&scene, best.measure));) {
        bxw_start start = {BXW_NONE, {0, 0, 0}};
        bxw_vec position = {0, 0, 0};
        if (has_mesh) {
            const bxw_tree_data *mesh = scene.trail.mesh;
            const bxw_placement at = bxw_closest_placement(&scene);
            placed[warp_lane()] = {
                mesh->nodes, mesh->records, mesh->faces, at.stretch, bxw_closest_slack(&scene),
                at.forward};
            start = bxw_scene_mesh_start(BXW_WIDE8_TRIANGLES, &scene);
            position = at.position;
        }
        warp_search<BXW_LAYOUT_WIDE8, placed_meshes> search = {shared, {placed}};
        bxw_scene_offer(&scene, &best,
                        search.find(position, best.measure, start, {{0, 0, 0}, BXW_NONE}));
    }
    if (asked) {
        points_store(&job, own.row, &best);
    }
}

struct sole_pose {
    bxw_matrix forward;
    float stretch, slack;
};

struct sole_mesh {
    static constexpr bool MOVED = true;
    const bxw_tree_data *tree;
    const sole_pose *pose;

    __device__ __forceinline__ pooled_mesh of(uint32_t /*query*/, bxw_tree_data * /*room*/) const {
        return {tree, pose->stretch, pose->slack, &pose->forward};
    }
};

// A scene of one instance needs no walk.
__global__ void __launch_bounds__(WARP, WARP_BLOCKS)
    sole_kernel(const __grid_constant__ point_work work) {
    __shared__ pool<BXW_LAYOUT_WIDE8> shared;
    __shared__ sole_pose pose;
    const bxw_point_job &job = work.job;
    const bxw_instance *instance = job.batch.tree.instances;
    const uint32_t turn = work.shares.turn();
    const bool asked = turn != BXW_NONE;
    const point_query own = points_query(&job, asked ? turn : 0);
    bxw_placement at = bxw_unplaced(own.position, {0, 0, 0});
    bxw_placement_enter(&at, instance);
    if (warp_lane() == 0) {
        pose = {at.forward, at.stretch, BXW_SOLID_SLACK * instance->anisotropy};
    }
    const bxw_selection selection = batch_selection(&job.batch, own.row);
    const bool valid = asked && bxw_nearest_is_valid(own.position, own.max_distance) &&
                       batch_in_sole_world(&job.batch, selection) &&
                       bxw_gate_admits(&instance->gate, selection);
    warp_search<BXW_LAYOUT_WIDE8, sole_mesh> search = {shared, {&job.batch.sole, &pose}};
    const bxw_trail best = batch_flat_trail(
        &job.batch, 0, search.find_share(work.shares, at.position, fabsf(own.max_distance), valid));
    if (asked) {
        points_store(&job, own.row, &best);
    }
}

BXW_SHARED void any_step(const bxw_point_job *job, uint32_t turn) {
    points_search(BXW_ANY_MESH, job, turn, nullptr);
}

} // namespace

bool bxw_cuda_closest(bxw_call *call, const bxw_point_job *job) {
    const bool sole = job->batch.sole.nodes;
    return job->batch.meshes == BXW_WIDE8_TRIANGLES
               ? launch_warps(call, sole ? sole_kernel : placed_kernel, job, job->batch.count,
                              sole && job->order)
               : launch_each<bxw_point_job, any_step>(call, job, job->batch.count);
}
