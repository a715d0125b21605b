// Rays on the GPU: a ray a lane, in warps that stay and keep their lanes busy.
#include "query/rays.h"

#include "cuda/gpu.cuh"

namespace {

constexpr uint32_t RAY_THREADS = 128;
constexpr uint32_t RAY_BLOCKS = 8; // on each multiprocessor
// Rays differ widely in length, so a warp starts new ones as soon as this many lanes are idle.
constexpr uint32_t REFILL_LANES = 6;
// With fewer lanes left in the face loop, they sit out the next node rather than hold up the warp.
constexpr uint32_t FACE_LANES = 10;

struct ray_launch {
    bxw_ray_job job;
    uint32_t *claimed; // rays beyond each lane's first; NULL if there are none
};

// Hands a warp its rays, claiming a warp's worth at a time.
struct ray_source {
    uint32_t next, end;

    // The ray for this lane if it is among `idle`, or BXW_NONE.
    __device__ __forceinline__ uint32_t take(const ray_launch &launch, uint32_t idle) {
        const uint32_t rank = bxw_count_bits(idle & bxw_bits_below(warp_lane()));
        const uint32_t left = end - next;
        uint32_t ray = next + rank;
        next += bxw_count_bits(idle);
        if (next >= end) {
            uint32_t first = gridDim.x * RAY_THREADS;
            if (launch.claimed && warp_lane() == 0) {
                first += atomicAdd(launch.claimed, WARP);
            }
            first = __shfl_sync(ALL_LANES, first, 0);
            ray = rank < left ? ray : first + rank - left;
            next += first - end;
            end = first + WARP;
        }
        return idle >> warp_lane() & 1U && ray < launch.job.batch.count ? ray : BXW_NONE;
    }
};

template <bxw_layout layout, bool any_hit>
__global__ void __launch_bounds__(RAY_THREADS, RAY_BLOCKS)
    ray_kernel(const __grid_constant__ ray_launch launch) {
    const bxw_ray_job *job = &launch.job;
    bxw_stack stack;
    bxw_ray_walk walk = {};
    uint32_t ray = BXW_NONE;
    int32_t steps = 0;
    ray_source source = {grid_thread() - warp_lane(), grid_thread() - warp_lane() + WARP};
    for (;;) {
        const uint32_t idle = __ballot_sync(ALL_LANES, bxw_ray_done(&walk));
        const bool more = source.next < job->batch.count;
        if (bxw_count_bits(idle) >= (more ? REFILL_LANES : WARP)) {
            if (bxw_ray_done(&walk) && ray != BXW_NONE) {
                rays_store(layout, job, ray, walk.winner, steps, any_hit);
            }
            if (!more) {
                return;
            }
            const uint32_t fresh = source.take(launch, idle);
            ray = bxw_ray_done(&walk) ? fresh : ray;
            if (fresh != BXW_NONE) {
                rays_start(job, ray, &walk);
                steps = 0;
            }
        }
        // A binary node is a small step, so several are taken for each vote.
        for (int turn = 0; turn < (layout == BXW_LAYOUT_BINARY ? 3 : 1); turn++) {
            if (!walk.faces.pending && !bxw_ray_done(&walk)) {
                bxw_ray_visit_node(layout, &walk, &stack, &job->batch.tree);
                steps++;
            }
        }
        do {
            if (walk.faces.pending) {
                bxw_ray_test_face(layout, &walk, &job->batch.tree, any_hit);
                steps++;
            }
        } while (warp_count(walk.faces.pending) >= FACE_LANES);
    }
}

template <bxw_layout layout> bool search(bxw_call *call, const bxw_ray_job *job) {
    const uint32_t wanted = blocks_for(job->batch.count, RAY_THREADS);
    const uint32_t blocks =
        bxw_umin(wanted, gpu_of(call->context)->multiprocessor_count * RAY_BLOCKS);
    bxw_block counter = {};
    if (blocks < wanted && !bxw_allocate(call, &counter, BXW_MEMORY_DEVICE, sizeof(uint32_t))) {
        return false;
    }
    const bool launched =
        (!counter.pointer ||
         bxw_cuda_check(
             call, cudaMemsetAsync(counter.pointer, 0, sizeof(uint32_t), stream_of(call->context)),
             "clearing a counter")) &&
        launch(call, job->occluded.data ? ray_kernel<layout, true> : ray_kernel<layout, false>,
               ray_launch{*job, static_cast<uint32_t *>(counter.pointer)}, blocks, RAY_THREADS);
    bxw_release(call->context, counter);
    return launched;
}

#define SEARCH(layout) search<layout>

} // namespace

bool bxw_cuda_rays(bxw_call *call, const bxw_ray_job *job) {
    const bool searched = BXW_FOR_LAYOUT(job->batch.layout, SEARCH)(call, job);
    return searched && (!job->batch.winners ||
                        launch_each<bxw_ray_job, rays_finish_step>(call, job, job->batch.count));
}
