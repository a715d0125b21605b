// For nvcc, the emulator and, without the launches, NVRTC.
#include "probe_step.h"

#include "kernels.h"

// NOLINTNEXTLINE(misc-use-internal-linkage): the NVRTC test finds it by name
extern "C" __global__ void probe_kernel(bxw_tree_view view, probe *probes, int count) {
    const int index = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (index < count) {
        probe_step(view, &probes[index]);
    }
}

// NOLINTNEXTLINE(misc-use-internal-linkage): so that NVRTC compiles it
__global__ void __launch_bounds__(1024) box_kernel(box_results *results, bxw_atomic_box *total) {
    __shared__ bxw_atomic_box of_block;
    if (threadIdx.x == 0) {
        of_block = bxw_atomic_box_make(bxw_box_empty());
    }
    box_results *mine = &results[blockIdx.x * blockDim.x + threadIdx.x];
    mine->next_lane = bxw_box_warp_shuffle(mine->own, threadIdx.x + 1);
    mine->warp_union = bxw_box_warp_union(mine->own);
    mine->warp_scan = bxw_box_warp_scan(mine->own);
    mine->block_union = bxw_box_block_union(mine->own);
    mine->block_union_again = bxw_box_block_union(bxw_box_enlarge(mine->own, 1));
    bxw_atomic_box_merge(total, bxw_atomic_box_make(mine->own));
    bxw_atomic_box_merge(&of_block, bxw_atomic_box_make(mine->own));
    __syncthreads();
    mine->shared_atomic = bxw_atomic_box_read(of_block);
}

#ifndef __CUDACC_RTC__

extern "C" {
#include "gpu.h"
}

#include <device-code-cuda.inc>

// gpu.wait reports a kernel that failed, and one that never ran leaves wrong results.
template <typename... Arguments>
static void launch(void (*kernel)(Arguments...), int block_count, int block_size,
                   Arguments... arguments) {
    cudaLaunchConfig_t config = {};
    config.gridDim = block_count;
    config.blockDim = block_size;
    cudaLaunchKernelEx(&config, kernel, arguments...);
    gpu.wait(nullptr);
}

void run_probes_in_kernel(bxw_tree_view view, probe *probes, int count) {
    launch(probe_kernel, (count + 63) / 64, 64, view, probes, count);
}

void run_box_kernel(box_results *results, bxw_atomic_box *total, int block_count, int block_size) {
    launch(box_kernel, block_count, block_size, results, total);
}

void run_sample_kernels(bxw_tree_view view, const bxw_vec *starts, int count, float *heights,
                        bxw_atomic_box *bounds) {
    launch(drop, 1, 64, view, starts, heights, count);
    launch(bound, 1, 64, starts, count, bounds);
}

#endif
