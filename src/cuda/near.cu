// The faces near a point on the GPU, a query a thread.
#include "cuda/gpu.cuh"
#include "query/search/near.h"

namespace {

template <bool in_double> BXW_SHARED void bare_step(const bxw_search_job *job, uint32_t turn) {
    near_search_bare(in_double, job, turn);
}

} // namespace

CUDA_KERNEL(near) {
    const bxw_search_job *job = static_cast<const bxw_search_job *>(argument);
    if (!batch_is_bare_wide8(&job->batch)) {
        return launch_each<bxw_search_job, near_step>(call, job, count);
    }
    return near_is_in_double(job) ? launch_each<bxw_search_job, bare_step<true>>(call, job, count)
                                  : launch_each<bxw_search_job, bare_step<false>>(call, job, count);
}
