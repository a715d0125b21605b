#include "robot.h"

static __global__ void move_links(link_state *links, int count) {
    const int index = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (index < count) {
        link_move(links, index);
    }
}

cudaError_t links_move_on_gpu(link_state *links, int count, cudaStream_t stream) {
    const int block_size = 128;
    move_links<<<(count + block_size - 1) / block_size, block_size, 0, stream>>>(links, count);
    return cudaGetLastError();
}
