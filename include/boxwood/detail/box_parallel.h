// The parallel forms of box.h, which includes this.
#ifndef BOXWOOD_DETAIL_BOX_PARALLEL_H
#define BOXWOOD_DETAIL_BOX_PARALLEL_H

// A box that many threads grow at once, in host, global or shared memory. It is six integers that
// only go down as it grows.
typedef struct bxw_atomic_box {
    uint32_t words[6];
} bxw_atomic_box;

BXW_SHARED uint32_t bxw_float_ordinal(float value) {
    const uint32_t bits = bxw_float_bits(value);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

BXW_SHARED float bxw_ordinal_float(uint32_t ordinal) {
    return bxw_bits_float(ordinal >> 31 ? ordinal & 0x7fffffffU : ~ordinal);
}

BXW_SHARED bxw_atomic_box bxw_atomic_box_make(bxw_box box) {
    const bxw_atomic_box made = {{bxw_float_ordinal(box.lower.x), bxw_float_ordinal(box.lower.y),
                                  bxw_float_ordinal(box.lower.z), bxw_float_ordinal(-box.upper.x),
                                  bxw_float_ordinal(-box.upper.y),
                                  bxw_float_ordinal(-box.upper.z)}};
    return made;
}

BXW_SHARED bxw_box bxw_atomic_box_read(bxw_atomic_box box) {
    const uint32_t *words = box.words;
    return bxw_box_make(bxw_vec_make(bxw_ordinal_float(words[0]), bxw_ordinal_float(words[1]),
                                     bxw_ordinal_float(words[2])),
                        bxw_vec_make(-bxw_ordinal_float(words[3]), -bxw_ordinal_float(words[4]),
                                     -bxw_ordinal_float(words[5])));
}

#ifdef __CUDA_ARCH__
#define BXW_ATOMIC_LOWER(type, word, value) atomicMin(word, value)
#else
#define BXW_ATOMIC_LOWER(type, word, value)                                                        \
    type seen = __atomic_load_n(word, __ATOMIC_RELAXED);                                           \
    while ((value) < seen && !__atomic_compare_exchange_n(word, &seen, value, true,                \
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {   \
    }
#endif

// `other` comes from bxw_atomic_box_make, of a box without NaNs.
BXW_SHARED void bxw_atomic_box_merge(bxw_atomic_box *box, bxw_atomic_box other) {
    // It looks first, because most boxes change nothing and a load is cheaper than an atomic.
    bxw_atomic_box looked;
    BXW_UNROLL
    for (int k = 0; k < 6; k++) {
        looked.words[k] = BXW_DEVICE_OR_HOST(*(volatile uint32_t *)&box->words[k],
                                             __atomic_load_n(&box->words[k], __ATOMIC_RELAXED));
    }
    BXW_UNROLL
    for (int k = 0; k < 6; k++) {
        if (other.words[k] < looked.words[k]) {
            BXW_ATOMIC_LOWER(uint32_t, &box->words[k], other.words[k]);
        }
    }
}

#ifdef __CUDACC__

// All the threads of a warp, or a block, make the call. Blocks are whole warps along x.

static __device__ __forceinline__ bxw_vec bxw_warp_vec(bxw_vec value, uint32_t lane) {
    const int from = (int)(lane % 32);
    return bxw_vec_make(__shfl_sync(~0U, value.x, from), __shfl_sync(~0U, value.y, from),
                        __shfl_sync(~0U, value.z, from));
}

// The box of another lane.
static __device__ __forceinline__ bxw_box bxw_box_warp_shuffle(bxw_box box, uint32_t lane) {
    return bxw_box_make(bxw_warp_vec(box.lower, lane), bxw_warp_vec(box.upper, lane));
}

// Every lane gets the union of all.
static __device__ __forceinline__ bxw_box bxw_box_warp_union(bxw_box box) {
    BXW_UNROLL
    for (uint32_t step = 1; step < 32; step *= 2) {
        box = bxw_box_union(box, bxw_box_warp_shuffle(box, threadIdx.x ^ step));
    }
    return box;
}

// Every lane gets the union of its own and those before it.
static __device__ __forceinline__ bxw_box bxw_box_warp_scan(bxw_box box) {
    const uint32_t lane = threadIdx.x % 32;
    BXW_UNROLL
    for (uint32_t step = 1; step < 32; step *= 2) {
        box = bxw_box_union(box, bxw_box_warp_shuffle(box, lane >= step ? lane - step : lane));
    }
    return box;
}

// Every thread gets the union of all.
static __device__ __forceinline__ bxw_box bxw_box_block_union(bxw_box box) {
    __shared__ bxw_box boxes[32];
    const uint32_t lane = threadIdx.x % 32;
    box = bxw_box_warp_union(box);
    __syncthreads();
    if (lane == 0) {
        boxes[threadIdx.x / 32] = box;
    }
    __syncthreads();
    return bxw_box_warp_union(lane < blockDim.x / 32 ? boxes[lane] : bxw_box_empty());
}

#endif

#endif
