// Closest points on the GPU, on one mesh of triangles.
#include "cuda/point_pool.cuh"

namespace {

struct one_mesh {
    static constexpr bool MOVED = false;
    const bxw_tree_data *tree;

    __device__ __forceinline__ pooled_mesh of(uint32_t /*query*/, bxw_tree_data * /*room*/) const {
        return {tree, 1, 1, nullptr};
    }
};

template <bxw_layout layout>
__global__ void __launch_bounds__(WARP, WARP_BLOCKS)
    point_kernel(const __grid_constant__ point_work work) {
    __shared__ pool<layout> shared;
    const bxw_point_job *job = &work.job;
    const uint32_t turn = work.shares.turn();
    const bool asked = turn != BXW_NONE;
    const point_query own = asked ? points_query(job, turn) : point_query{};
    const bool valid = asked && bxw_nearest_is_valid(own.position, own.max_distance);
    warp_search<layout, one_mesh> search = {shared, {&job->batch.tree}};
    const bxw_winner winner =
        search.find_share(work.shares, own.position, fabsf(own.max_distance), valid);
    if (asked) {
        batch_store_winner(layout, &job->batch, own.row, winner);
    }
}

#define POINT_KERNEL(layout) point_kernel<layout>

} // namespace

CUDA_KERNEL(points) {
    const bxw_point_job *job = static_cast<const bxw_point_job *>(argument);
    const bxw_batch *batch = &job->batch;
    return (batch->bare ? launch_warps(call, BXW_FOR_LAYOUT(batch->tree.layout, POINT_KERNEL), job,
                                       count, job->order)
                        : bxw_cuda_closest(call, job)) &&
           (!batch->winners || launch_each<bxw_point_job, points_finish_step>(call, job, count));
}
