// Device memory that the kernels of one batch share.
#ifndef BOXWOOD_CUDA_SCRATCH_CUH
#define BOXWOOD_CUDA_SCRATCH_CUH

#include "cuda/gpu.cuh"

// Returns launches(memory). The memory's first `filled` bytes start as `fill`. It is NULL if it has
// no bytes.
template <typename Launches>
bool with_scratch(bxw_call *call, size_t bytes, size_t filled, uint8_t fill,
                  const Launches &launches) {
    bxw_block block;
    const bool launched =
        bxw_allocate(call, &block, BXW_MEMORY_DEVICE, bytes) &&
        (!bytes || call->context->backend->clear(call, block.pointer, fill, filled)) &&
        launches(block.pointer);
    bxw_release(call->context, block);
    return launched;
}

#endif
