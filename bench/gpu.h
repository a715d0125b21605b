// What the benchmark itself asks of CUDA.
#ifndef BENCH_GPU_H
#define BENCH_GPU_H

#include <stdbool.h>
#include <stddef.h>

#ifdef BENCH_CUDA
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

// These two end the program after a failure. The second first waits until the GPU is idle.
void gpu_require(cudaError_t status);
void gpu_finish(cudaError_t status);

// Both arrays come from cudaMalloc.
cudaError_t gpu_compare(const void *first, const void *second, size_t bytes, bool *equal);
cudaError_t gpu_launch_nothing(void);

// By default CUDA's pool returns its memory at each wait, and would be cold for every timed run.
cudaError_t gpu_keep_pool_warm(int device_index);

#ifdef __cplusplus
}
#endif

#define ON_GPU(call) gpu_finish(call)
#else
#define ON_GPU(call) die("built without CUDA")
#endif

#endif
