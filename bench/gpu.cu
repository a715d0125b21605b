#include "gpu.h"

#include <stdint.h>

extern "C" {
#include "support.h"
}

void gpu_require(cudaError_t status) {
    if (status != cudaSuccess) {
        die("CUDA: %s", cudaGetErrorString(status));
    }
}

void gpu_finish(cudaError_t status) {
    gpu_require(status);
    gpu_require(cudaDeviceSynchronize());
}

static __device__ bool all_equal;

static __global__ void compare(const uint8_t *first, const uint8_t *second, size_t bytes) {
    const size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < bytes; i += stride) {
        if (first[i] != second[i]) {
            all_equal = false;
        }
    }
}

cudaError_t gpu_compare(const void *first, const void *second, size_t bytes, bool *equal) {
    *equal = true;
    gpu_require(cudaMemcpyToSymbol(all_equal, equal, sizeof *equal));
    compare<<<1024, 256>>>((const uint8_t *)first, (const uint8_t *)second, bytes);
    gpu_require(cudaGetLastError());
    return cudaMemcpyFromSymbol(equal, all_equal, sizeof *equal);
}

static __global__ void nothing() {}

cudaError_t gpu_launch_nothing(void) {
    nothing<<<1, 1>>>();
    return cudaGetLastError();
}

cudaError_t gpu_keep_pool_warm(int device_index) {
    cudaMemPool_t pool;
    uint64_t kept_bytes = UINT64_MAX;
    gpu_require(cudaDeviceGetDefaultMemPool(&pool, device_index));
    return cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes);
}
