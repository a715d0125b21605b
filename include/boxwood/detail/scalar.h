// The few operations that differ between host and device. All shared code is built on these.
#ifndef BOXWOOD_DETAIL_SCALAR_H
#define BOXWOOD_DETAIL_SCALAR_H

#include "boxwood/detail/platform.h"

#ifdef __CUDACC__
#define BXW_SHARED static __host__ __device__ __forceinline__
#else
#define BXW_SHARED static inline __attribute__((always_inline))
#endif

// A loop over a node's children is unrolled on the GPU, and left whole for the CPU's vectoriser.
#if (defined(__NVCC__) && defined(__CUDA_ARCH__)) || defined(__CUDACC_RTC__)
#define BXW_UNROLL _Pragma("unroll")
#define BXW_EACH_SLOT _Pragma("unroll")
#elif defined(__NVCC__)
#define BXW_UNROLL
#define BXW_EACH_SLOT
#else
#define BXW_UNROLL _Pragma("GCC unroll 8")
#define BXW_EACH_SLOT _Pragma("GCC unroll 1")
#endif

#define BXW_ALIGN16 __attribute__((aligned(16)))
#define BXW_NONE 0xffffffffU

#ifdef __CUDA_ARCH__
#define BXW_DEVICE_OR_HOST(device, host) (device)
#else
#define BXW_DEVICE_OR_HOST(device, host) (host)
#endif

BXW_SHARED uint32_t bxw_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

BXW_SHARED float bxw_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// As signed integers, floats that are not negative keep their order, above all negative ones.
BXW_SHARED int32_t bxw_float_rank(float value) {
    return (int32_t)bxw_float_bits(value);
}

BXW_SHARED float bxw_rank_float(int32_t rank) {
    return bxw_bits_float((uint32_t)rank);
}

BXW_SHARED uint32_t bxw_count_bits(uint32_t bits) {
    return (uint32_t)BXW_DEVICE_OR_HOST(__popc(bits), __builtin_popcount(bits));
}

// The next two need a bit to be set.
BXW_SHARED uint32_t bxw_highest_bit(uint32_t bits) {
    return 31U - (uint32_t)BXW_DEVICE_OR_HOST(__clz((int)bits), __builtin_clz(bits));
}

BXW_SHARED uint32_t bxw_lowest_bit(uint32_t bits) {
    return (uint32_t)BXW_DEVICE_OR_HOST(__ffs((int)bits) - 1, __builtin_ctz(bits));
}

BXW_SHARED uint32_t bxw_bits_below(uint32_t bit) {
    return (1U << bit) - 1U;
}

BXW_SHARED int32_t bxw_imin(int32_t a, int32_t b) {
    return a < b ? a : b;
}

BXW_SHARED int32_t bxw_imax(int32_t a, int32_t b) {
    return a > b ? a : b;
}

BXW_SHARED uint32_t bxw_umin(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

BXW_SHARED uint32_t bxw_umax(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

// A NaN in `a` gives `b` on every device. No answer may depend on a NaN in `b` alone, or on which
// of two zeros comes back.
BXW_SHARED float bxw_min(float a, float b) {
    return BXW_DEVICE_OR_HOST(fminf(a, b), a < b ? a : b);
}

BXW_SHARED float bxw_max(float a, float b) {
    return BXW_DEVICE_OR_HOST(fmaxf(a, b), a > b ? a : b);
}

// The power of two that brings a magnitude below 2^127 into [1, 2), or a denormal one close to it.
BXW_SHARED float bxw_normaliser(float magnitude) {
    const uint32_t exponent = bxw_float_bits(magnitude) & 0x7f800000U;
    return bxw_bits_float(0x7f000000U - bxw_umax(exponent, 0x00800000U));
}

// The rough functions are good to two roundings and differ by device: for culling and building
// only.
BXW_SHARED float bxw_rough_divide(float a, float b) {
    return BXW_DEVICE_OR_HOST(__fdividef(a, b), a / b);
}

BXW_SHARED float bxw_rough_sqrt(float value) {
    return BXW_DEVICE_OR_HOST(value * rsqrtf(value), sqrtf(value));
}

// Copies whole 16-byte words from memory that the running kernel does not write. Left alone, nvcc
// splits a load with an unused field into narrow ones, which cost a trip to the cache each.
BXW_SHARED void bxw_load(void *target, const void *source, size_t bytes) {
#ifdef __CUDA_ARCH__
    BXW_UNROLL
    for (size_t word = 0; word < bytes / 16; word++) {
        const uint4 value = __ldg((const uint4 *)source + word);
        memcpy((char *)target + (16 * word), &value, 16);
    }
#else
    memcpy(target, source, bytes);
#endif
}

#endif
