// Kernels that use the public headers. Their arrays are in device memory.
#ifndef TESTS_KERNELS_H
#define TESTS_KERNELS_H

#include <boxwood/box.h>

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
#endif

#ifdef __cplusplus
}
#endif

#endif
