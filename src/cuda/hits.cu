// All hits of rays on the GPU.
#include "cuda/ray_source.cuh"
#include "query/search/hits.h"

namespace {

enum : uint32_t { HIT_BLOCKS = 7 }; // on each multiprocessor

constexpr ray_schedule HIT_SCHEDULE = {6, 0};

// Until few lanes of the warp have any.
__device__ __forceinline__ void test_faces(const bxw_tree_data *tree, bxw_ray_walk *walk,
                                           list_sink *sink) {
    do {
        if (walk->faces.pending) {
            hits_test_bare(tree, walk, sink);
        }
    } while (warp_count(walk->faces.pending) >= FACE_LANES);
}

// As in rays.cu, a ray a lane, and a new one for a lane that is done.
template <bool counts>
__global__ void __launch_bounds__(RAY_THREADS, HIT_BLOCKS)
    bare_kernel(const __grid_constant__ ray_launch launch) {
    const bxw_ray_job *job = &launch.job;
    bxw_stack stack;
    bxw_ray_walk walk = {};
    list_sink sink = list_counter(hits_words(false, 0));
    uint32_t ray = BXW_NONE;
    for (ray_source source(launch);;) {
        const uint32_t idle = __ballot_sync(ALL_LANES, bxw_ray_done(&walk));
        if (source.is_due(launch, idle)) {
            if (counts && bxw_ray_done(&walk) && ray != BXW_NONE) {
                list_close(&job->list, ray, &sink);
            }
            if (!source.has_more()) {
                return;
            }
            const uint32_t fresh = source.take(launch, idle);
            ray = bxw_ray_done(&walk) ? fresh : ray;
            if (fresh != BXW_NONE) {
                const list_sink opened = hits_start_bare(job, ray, &walk);
                sink = counts ? list_counter(opened.kept.words) : opened;
            }
        }
        if (!walk.faces.pending && !bxw_ray_done(&walk)) {
            bxw_ray_visit_node(BXW_LAYOUT_WIDE8, &walk, &stack, &job->batch.tree, 1);
        }
        test_faces(&job->batch.tree, &walk, &sink);
    }
}

template <bool surfaces> BXW_SHARED void finish_step(const bxw_ray_job *job, uint32_t place) {
    hits_finish(surfaces, job, place);
}

} // namespace

CUDA_KERNEL(hits) {
    bxw_ray_job job = *static_cast<const bxw_ray_job *>(argument);
    job.batch.count = count;
    return hits_take_bare_search(&job)
               ? launch_rays(call, job.list.items ? bare_kernel<false> : bare_kernel<true>, &job,
                             HIT_BLOCKS, HIT_SCHEDULE)
               : launch_each<bxw_ray_job, hits_step>(call, &job, count);
}

CUDA_KERNEL(hits_finish) {
    const bxw_ray_job *job = static_cast<const bxw_ray_job *>(argument);
    return hits_want_surfaces(job) ? launch_each<bxw_ray_job, finish_step<true>>(call, job, count)
                                   : launch_each<bxw_ray_job, finish_step<false>>(call, job, count);
}
