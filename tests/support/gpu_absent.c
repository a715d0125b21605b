#include "gpu.h"
#include "kernels.h"
#include "probe.h"

#include <stdlib.h>

const gpu_runtime gpu = {0};

void run_probes_in_kernel(bxw_tree_view view, probe *probes, int count) {
    (void)view, (void)probes, (void)count;
    abort();
}

void run_box_kernel(box_results *results, bxw_atomic_box *total, int block_count, int block_size) {
    (void)results, (void)total, (void)block_count, (void)block_size;
    abort();
}

void run_sample_kernels(bxw_tree_view view, const bxw_vec *starts, int count, float *heights,
                        bxw_atomic_box *bounds) {
    (void)view, (void)starts, (void)count, (void)heights, (void)bounds;
    abort();
}
