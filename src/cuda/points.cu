// Closest points on the GPU, on one mesh of triangles.
#include "cuda/point_pool.cuh"

namespace {

enum : uint32_t { POINT_BLOCKS = 8 }; // on each multiprocessor

struct one_mesh {
    static constexpr bool MOVED = false;
    const bxw_tree_data *tree;

    __device__ __forceinline__ pooled_mesh of(uint32_t /*query*/, bxw_tree_data * /*room*/) const {
        return {tree, 1, 1, nullptr};
    }
};

template <bxw_layout layout>
__global__ void __launch_bounds__(POINT_WARPS *WARP, POINT_BLOCKS)
    point_kernel(const __grid_constant__ bxw_point_job job) {
    __shared__ pool pools[POINT_WARPS];
    const bool asked = grid_thread() < job.batch.count;
    const point_query own = asked ? points_query(&job, grid_thread()) : point_query{};
    const bool valid = asked && bxw_nearest_is_valid(own.position, own.max_distance);
    warp_search<layout, one_mesh> search = {pools[threadIdx.x / WARP], {&job.batch.tree}};
    const bxw_winner winner =
        search.find(own.position, fabsf(own.max_distance), {valid ? 0 : BXW_NONE, {0, 0, 0}});
    if (asked) {
        batch_store_winner(layout, &job.batch, own.row, winner);
    }
}

#define POINT_KERNEL(layout) point_kernel<layout>

} // namespace

CUDA_KERNEL(points) {
    const bxw_point_job *job = static_cast<const bxw_point_job *>(argument);
    const bxw_batch *batch = &job->batch;
    const uint32_t threads = POINT_WARPS * WARP;
    return (batch->bare ? launch(call, BXW_FOR_LAYOUT(batch->tree.layout, POINT_KERNEL), *job,
                                 blocks_for(count, threads), threads)
                        : bxw_cuda_closest(call, job)) &&
           (!batch->winners || launch_each<bxw_point_job, points_finish_step>(call, job, count));
}
