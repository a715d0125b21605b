// The batch queries on the GPU: a query a lane, in warps that stay and keep their lanes busy.
#include "cuda/gpu.cuh"
#include "query/points.h"
#include "query/rays.h"
#include <stdio.h>
#include <stdlib.h>

namespace {

constexpr uint32_t QUERY_THREADS = 128;
#ifndef QB
#define QB 8
#endif
constexpr uint32_t QUERY_BLOCKS = QB; // on each multiprocessor

template <bxw_layout layout, bool any_hit> struct ray_lane {
    using job_type = bxw_ray_job;
    using stack_type = bxw_ray_stack;
    bxw_ray_walk walk;
    int32_t steps;

    __device__ __forceinline__ void reset() {
        bxw_ray_stop(&walk);
    }

    __device__ __forceinline__ bool done() const {
        return bxw_ray_done(&walk);
    }

    __device__ __forceinline__ uint32_t start(const bxw_ray_job &job, uint32_t turn) {
        rays_start(layout, &job, turn, &walk);
        steps = 0;
        return turn;
    }

    // Lanes with faces left over sit out the next node, rather than hold up the warp.
    __device__ __forceinline__ void advance(const bxw_ray_job &job, bxw_ray_stack *stack) {
        for (uint32_t k = 0; k < job.batch.tune[2]; k++) {
            if (!walk.pending && !done()) {
                bxw_ray_visit_node(layout, &walk, stack, job.batch.tree);
                steps++;
            }
        }
        do {
            if (walk.pending) {
                bxw_ray_test_face(&walk, job.batch.tree, any_hit);
                steps++;
            }
        } while (warp_count(walk.pending) >= job.batch.tune[1]);
    }

    __device__ __forceinline__ void store(const bxw_ray_job &job, uint32_t ray) const {
        rays_store(&job, ray, walk.winner, steps, any_hit);
    }
};

template <bxw_layout layout> struct point_lane {
    using job_type = bxw_point_job;
    using stack_type = bxw_nearest_stack;
    bxw_nearest_walk walk;

    __device__ __forceinline__ void reset() {
        bxw_nearest_stop(&walk);
        walk.winner.record = BXW_NONE;
    }

    __device__ __forceinline__ bool done() const {
        return bxw_nearest_done(&walk);
    }

    __device__ __forceinline__ uint32_t start(const bxw_point_job &job, uint32_t turn) {
        if (!job.batch.tune[4]) {
            walk.winner.record = BXW_NONE;
        }
        return points_start(&job, turn, &walk);
    }

    __device__ __forceinline__ void advance(const bxw_point_job &job, bxw_nearest_stack *stack) {
        const bxw_tree_view tree = job.batch.tree;
        if (walk.candidate != BXW_NONE) {
            bxw_nearest_measure(&walk, tree);
        }
        for (uint32_t k = 0; k < job.batch.tune[2]; k++) {
            if (bxw_nearest_at_node(&walk)) {
                bxw_nearest_visit_node(layout, &walk, stack, tree);
            }
            do {
                if (walk.next.count && walk.candidate == BXW_NONE) {
                    bxw_nearest_screen_face(&walk, tree);
                }
                if (walk.next.first == BXW_NONE) {
                    bxw_nearest_resume(layout, &walk, stack, tree);
                }
            } while (warp_count(walk.next.count && walk.candidate == BXW_NONE) >=
                     job.batch.tune[1]);
            if (warp_count(walk.candidate != BXW_NONE) >= job.batch.tune[5]) {
                break;
            }
        }
    }

    __device__ __forceinline__ void store(const bxw_point_job &job, uint32_t query) const {
        batch_store_winner(&job.batch, query, walk.winner);
    }
};

// The turns that a warp has claimed and not yet started.
struct claim {
    uint32_t next, end;
};

// Queries differ widely in length. A warp starts new ones as soon as enough lanes are idle, so that
// a long one does not leave the others empty.
template <typename Lane>
__global__ void __launch_bounds__(QUERY_THREADS, QUERY_BLOCKS)
    query_kernel(const __grid_constant__ typename Lane::job_type job) {
    const uint32_t count = job.batch.count;
    const uint32_t first_turns = gridDim.x * QUERY_THREADS;
    typename Lane::stack_type stack;
    Lane lane = {};
    lane.reset();
    uint32_t query = BXW_NONE;
    uint32_t next = grid_thread() - warp_lane();
    uint32_t end = next + WARP;
    for (;;) {
        const uint32_t idle = __ballot_sync(ALL_LANES, lane.done());
        if (idle == ALL_LANES || (next < count && bxw_count_bits(idle) >= job.batch.tune[0])) {
            if (lane.done() && query != BXW_NONE) {
                lane.store(job, query);
                query = BXW_NONE;
            }
            if (next >= count) {
                return;
            }
            const uint32_t turn = next + bxw_count_bits(idle & bxw_bits_below(warp_lane()));
            if (lane.done() && turn < bxw_umin(end, count)) {
                query = lane.start(job, turn);
            }
            next += bxw_count_bits(idle);
            if (next >= end) {
                next = first_turns;
                if (first_turns < count && warp_lane() == 0) {
                    next += atomicAdd(job.batch.cursor, job.batch.tune[3]);
                }
                next = __shfl_sync(ALL_LANES, next, 0);
                end = next + job.batch.tune[3];
            }
        }
        lane.advance(job, &stack);
    }
}

template <typename Lane>
bool launch_queries(bxw_call *call, const typename Lane::job_type *job0, const char *name,
                    const char *fallback) {
    auto copy = *job0;
    auto *job = &copy;
    uint32_t *t = copy.batch.tune;
    sscanf(getenv(name) ? getenv(name) : fallback, "%u,%u,%u,%u,%u,%u", t, t + 1, t + 2, t + 3,
           t + 4, t + 5);
    const uint32_t wanted = blocks_for(job->batch.count, QUERY_THREADS);
    const uint32_t blocks =
        bxw_umin(wanted, gpu_of(call->context)->multiprocessor_count * QUERY_BLOCKS);
    return (blocks == wanted ||
            bxw_cuda_check(
                call,
                cudaMemsetAsync(job->batch.cursor, 0, sizeof(uint32_t), stream_of(call->context)),
                "clearing a counter")) &&
           launch(call, query_kernel<Lane>, *job, blocks, QUERY_THREADS);
}

template <bxw_layout layout> bool launch_rays(bxw_call *call, const bxw_ray_job *job) {
    const char *f = layout == BXW_LAYOUT_BINARY ? "8,8,4,128" : "8,10,1,128";
    return job->occluded.data ? launch_queries<ray_lane<layout, true>>(call, job, "TR", f)
                              : launch_queries<ray_lane<layout, false>>(call, job, "TR", f);
}

} // namespace

bool bxw_cuda_rays(bxw_call *call, const bxw_ray_job *job) {
    const bool searched = job->batch.layout == BXW_LAYOUT_BINARY
                              ? launch_rays<BXW_LAYOUT_BINARY>(call, job)
                              : launch_rays<BXW_LAYOUT_WIDE8>(call, job);
    return searched && (!job->batch.winners ||
                        launch_each<bxw_ray_job, rays_finish_step>(call, job, job->batch.count));
}

bool bxw_cuda_points(bxw_call *call, const bxw_point_job *job) {
    const bool searched =
        job->batch.layout == BXW_LAYOUT_BINARY
            ? launch_queries<point_lane<BXW_LAYOUT_BINARY>>(call, job, "TP", "8,8,2,32,1,8")
            : launch_queries<point_lane<BXW_LAYOUT_WIDE8>>(call, job, "TP", "8,8,2,32,1,8");
    return searched && (!job->batch.winners || launch_each<bxw_point_job, points_finish_step>(
                                                   call, job, job->batch.count));
}
