// Closest points on the GPU, in scenes and on every shape.
#include "cuda/point_pool.cuh"

namespace {

enum : uint32_t { PLACED_BLOCKS = 7 }; // on each multiprocessor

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
__global__ void __launch_bounds__(POINT_WARPS *WARP, PLACED_BLOCKS)
    placed_kernel(const __grid_constant__ bxw_point_job job) {
    __shared__ pool pools[POINT_WARPS];
    __shared__ placed_query placed[POINT_WARPS * WARP];
    const bool asked = grid_thread() < job.batch.count;
    const point_query own = points_query(&job, asked ? grid_thread() : 0);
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
            placed[threadIdx.x] = {
                mesh->nodes, mesh->records, mesh->faces, at.stretch, bxw_closest_slack(&scene),
                at.forward};
            start = bxw_scene_mesh_start(BXW_WIDE8_TRIANGLES, &scene);
            position = at.position;
        }
        warp_search<BXW_LAYOUT_WIDE8, placed_meshes> search = {
            pools[threadIdx.x / WARP], {&placed[threadIdx.x - warp_lane()]}};
        bxw_scene_offer(&scene, &best, search.find(position, best.measure, start));
    }
    if (asked) {
        points_store(&job, own.row, &best);
    }
}

BXW_SHARED void any_step(const bxw_point_job *job, uint32_t turn) {
    points_search(BXW_ANY_MESH, job, turn, nullptr);
}

} // namespace

bool bxw_cuda_closest(bxw_call *call, const bxw_point_job *job) {
    const uint32_t threads = POINT_WARPS * WARP;
    return job->batch.meshes == BXW_WIDE8_TRIANGLES
               ? launch(call, placed_kernel, *job, blocks_for(job->batch.count, threads), threads)
               : launch_each<bxw_point_job, any_step>(call, job, job->batch.count);
}
