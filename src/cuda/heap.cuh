// The bookkeeping of a pile of work that a warp keeps in shared memory.
#ifndef BOXWOOD_CUDA_HEAP_CUH
#define BOXWOOD_CUDA_HEAP_CUH

#include "cuda/gpu.cuh"

// The size of a heap, which every lane knows. All lanes make each call.
struct heap {
    uint32_t size = 0;

    // A place for each lane that wants one.
    __device__ __forceinline__ uint32_t push(bool wanted) {
        const uint32_t lanes = __ballot_sync(ALL_LANES, wanted);
        const uint32_t place = size + bxw_count_bits(lanes & bxw_bits_below(warp_lane()));
        size += bxw_count_bits(lanes);
        return place;
    }

    // One of the top places for each 2^`group_bits` lanes. Those that come too late share the last,
    // and get false.
    __device__ __forceinline__ bool pop(uint32_t *place, uint32_t group_bits = 0) {
        const uint32_t last = size - 1;
        size -= bxw_umin(size, WARP >> group_bits);
        const uint32_t own = size + (warp_lane() >> group_bits);
        *place = bxw_umin(own, last);
        return own <= last;
    }

    // One of the top places for each lane that wants one, or BXW_NONE when they run out.
    __device__ __forceinline__ uint32_t pop_if(bool wanted) {
        const uint32_t lanes = __ballot_sync(ALL_LANES, wanted);
        const uint32_t rank = bxw_count_bits(lanes & bxw_bits_below(warp_lane()));
        const uint32_t count = bxw_umin(bxw_count_bits(lanes), size);
        size -= count;
        return wanted && rank < count ? size + rank : BXW_NONE;
    }
};

#endif
