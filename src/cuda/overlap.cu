// Overlaps with boxes, and tetrahedra, on the GPU.
#include "cuda/gpu.cuh"
#include "query/search/boxes.h"
#include "query/search/locate.h"

namespace {

template <bool face_boxes> BXW_SHARED void bare_step(const bxw_search_job *job, uint32_t turn) {
    boxes_search_bare(face_boxes, job, turn);
}

} // namespace

CUDA_KERNEL(boxes) {
    const bxw_search_job *job = static_cast<const bxw_search_job *>(argument);
    if (!batch_is_bare_wide8(&job->batch)) {
        return launch_each<bxw_search_job, boxes_step>(call, job, count);
    }
    return job->face_boxes ? launch_each<bxw_search_job, bare_step<true>>(call, job, count)
                           : launch_each<bxw_search_job, bare_step<false>>(call, job, count);
}

CUDA_KERNEL(locate) {
    const bxw_search_job *job = static_cast<const bxw_search_job *>(argument);
    return batch_is_bare_wide8(&job->batch)
               ? launch_each<bxw_search_job, locate_bare_step>(call, job, count)
               : launch_each<bxw_search_job, locate_step>(call, job, count);
}

CUDA_EACH(own_points, bxw_search_job)
CUDA_EACH(found, bxw_search_job)
