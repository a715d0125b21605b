#include "photon.h"

enum { BLOCK_COUNT = 4096, BLOCK_SIZE = 128 };

static __global__ void follow_photons(bxw_tree_view detector, int64_t count, tally *total) {
    const int64_t thread = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    const tally own = photons_follow(detector, thread, (int64_t)gridDim.x * blockDim.x, count);
    for (int outcome = 0; outcome < FLYING; outcome++) {
        atomicAdd(&total->fates[outcome], own.fates[outcome]);
    }
    atomicAdd(&total->flights, own.flights);
    atomicMax(&total->last_leak, own.last_leak);
}

cudaError_t photons_follow_on_gpu(bxw_tree_view detector, int64_t count, tally *total,
                                  cudaStream_t stream) {
    follow_photons<<<BLOCK_COUNT, BLOCK_SIZE, 0, stream>>>(detector, count, total);
    return cudaGetLastError();
}
