// Kernels that use the public headers. Their arrays are in device memory.
#ifndef TESTS_KERNELS_H
#define TESTS_KERNELS_H

#include <boxwood/box.h>
#include <boxwood/single.h>

#ifdef __cplusplus
extern "C" {
#endif

// What each of the parallel forms gives one thread for its box.
typedef struct box_results {
    bxw_box own, next_lane, warp_union, warp_scan, block_union, block_union_again, shared_atomic;
} box_results;

#ifndef __CUDACC_RTC__
// Also merges every box into `total`. It is finished on return.
void run_box_kernel(box_results *results, bxw_atomic_box *total, int block_count, int block_size);
// Those of docs/device-code.md, for up to 64 points.
void run_sample_kernels(bxw_tree_view view, const bxw_vec *starts, int count, float *heights,
                        bxw_atomic_box *bounds);
#endif

#ifdef __cplusplus
}
#endif

#endif
