// Winding numbers and signs on the GPU.
//
// In an open mesh, a warp takes one walk over the clusters for 32 points. The few that this leaves
// in doubt need sums that are many times as long, so each of those then gets a whole warp.
#include "cuda/heap.cuh"
#include "cuda/scratch.cuh"
#include "query/solid/signs.h"

namespace {

enum : uint32_t { SIGN_THREADS = 128, SIGN_BLOCKS = 8 }; // blocks on each multiprocessor

struct doubt {
    uint32_t turn;
    float tolerance;
};

struct doubt_counts {
    uint32_t listed, taken;
};

struct doubting_job {
    bxw_sign_job job;
    doubt_counts *counts;
    doubt *doubts;
};

template <bxw_layout layout>
__global__ void __launch_bounds__(SIGN_THREADS, SIGN_BLOCKS)
    sign_kernel(const __grid_constant__ doubting_job work) {
    const float tolerance = signs_in_mesh(layout, &work.job, grid_thread());
    if (tolerance >= 0) {
        work.doubts[atomicAdd(&work.counts->listed, 1U)] = {grid_thread(), tolerance};
    }
}

// Clusters that were too near. Those above level 0 lie in the order of their levels, the lowest on
// top, so no level has more than one step's.
struct cluster_room {
    uint32_t
        parents[CLUSTER_MAX_LEVELS * WARP]; // an index, and the children's level from LEVEL_SHIFT
    uint32_t runs[2 * WARP];
};

// winding_of_clusters for one point, with a cluster or a face in each lane.
template <bxw_layout layout> struct warp_sum {
    static constexpr uint32_t LEVEL_SHIFT = 28;
    cluster_room &shared;
    const bxw_tree_data *mesh;
    bxw_vec point;
    float tolerance;
    bxw_winding sum = {0, 0};
    heap parents = {1}, runs = {};

    __device__ __forceinline__ void add_clusters() {
        uint32_t place;
        const bool own = parents.pop(&place, CLUSTER_CHILD_BITS);
        const uint32_t level = shared.parents[place] >> LEVEL_SHIFT;
        const uint32_t index = (shared.parents[place] & bxw_bits_below(LEVEL_SHIFT))
                                   << CLUSTER_CHILD_BITS |
                               (warp_lane() & bxw_bits_below(CLUSTER_CHILD_BITS));
        const uint32_t *firsts = mesh->shell->level_firsts + level;
        bool near = false;
        if (own && index < firsts[1] - firsts[0]) {
            shell_cluster cluster;
            bxw_load(&cluster, mesh->shell->clusters + firsts[0] + index, sizeof cluster);
            near = !bxw_take_cluster(&sum, &cluster, point, tolerance, true);
        }
        __syncwarp();
        const uint32_t parent = parents.push(near && level);
        const uint32_t run = runs.push(near && !level);
        if (near && level) {
            shared.parents[parent] = (level - 1) << LEVEL_SHIFT | index;
        } else if (near) {
            shared.runs[run] = index;
        }
    }

    __device__ __forceinline__ void add_faces() {
        uint32_t place;
        const bool own = runs.pop(&place, CLUSTER_FACE_BITS);
        const uint32_t face = shared.runs[place] << CLUSTER_FACE_BITS |
                              (warp_lane() & bxw_bits_below(CLUSTER_FACE_BITS));
        if (own && face < mesh->shell->face_count) {
            sum.number += winding_of_face(layout, mesh, face, point);
        }
    }

    __device__ __forceinline__ bxw_winding run() {
        if (warp_lane() == 0) {
            shared.parents[0] = (mesh->shell->level_count - 1) << LEVEL_SHIFT;
        }
        __syncwarp();
        while (parents.size || runs.size) {
            if (runs.size >= WARP >> CLUSTER_FACE_BITS || !parents.size) {
                add_faces();
            } else {
                add_clusters();
            }
            __syncwarp();
        }
        return warp_get(bxw_winding{warp_running_sum(sum.number), warp_running_sum(sum.error)},
                        WARP - 1);
    }
};

template <bxw_layout layout>
__global__ void __launch_bounds__(SIGN_THREADS, SIGN_BLOCKS)
    doubt_kernel(const __grid_constant__ doubting_job work) {
    __shared__ cluster_room rooms[SIGN_THREADS / WARP];
    const bxw_sign_job *job = &work.job;
    // Each warp's first is its own, so that a batch without doubts costs no atomics.
    for (uint32_t next = grid_thread() / WARP; next < work.counts->listed;) {
        const doubt own = work.doubts[next];
        const point_query query = points_query(&job->points, own.turn);
        bxw_winding sum = {0, 0};
        float tolerance = own.tolerance;
        while (tolerance >= 0) {
            sum = warp_sum<layout>{rooms[threadIdx.x / WARP], &job->points.batch.tree,
                                   query.position, tolerance}
                      .run();
            tolerance = winding_next_tolerance(sum, tolerance, signs_need(job));
        }
        if (warp_lane() == 0) {
            signs_store(job, query.row, sum.number);
            next = (gridDim.x * (SIGN_THREADS / WARP)) + atomicAdd(&work.counts->taken, 1U);
        }
        next = warp_get(next, 0);
    }
}

#define SIGN_KERNEL(layout) sign_kernel<layout>
#define DOUBT_KERNEL(layout) doubt_kernel<layout>

} // namespace

CUDA_KERNEL(sign_bare) {
    const bxw_sign_job *job = static_cast<const bxw_sign_job *>(argument);
    const bxw_layout layout = job->points.batch.tree.layout;
    const uint32_t resident = gpu_of(call->context)->multiprocessor_count * SIGN_BLOCKS;
    const size_t bytes = sizeof(doubt_counts) + (count * sizeof(doubt));
    return with_scratch(call, bytes, sizeof(doubt_counts), 0, [&](void *memory) {
        doubt_counts *counts = static_cast<doubt_counts *>(memory);
        const doubting_job work = {*job, counts, reinterpret_cast<doubt *>(counts + 1)};
        return launch(call, BXW_FOR_LAYOUT(layout, SIGN_KERNEL), work,
                      blocks_for(count, SIGN_THREADS), SIGN_THREADS) &&
               launch(call, BXW_FOR_LAYOUT(layout, DOUBT_KERNEL), work,
                      bxw_umin(blocks_for(count, SIGN_THREADS / WARP), resident), SIGN_THREADS);
    });
}

CUDA_EACH(sign_reach, bxw_sign_job)
CUDA_EACH(sign_stand_off, bxw_sign_job)
CUDA_EACH(sign_leader, bxw_sign_job)
CUDA_EACH(sign_anywhere, bxw_sign_job)
CUDA_EACH(sign_side, bxw_sign_job)
