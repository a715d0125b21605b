// Stands in for CUDA's device functions. Approximate instructions are exact here.
#ifndef EMULATOR_INTRINSICS_H
#define EMULATOR_INTRINSICS_H

#include "emulator.h"

#include <math.h>
#include <string.h>
#include <type_traits>

// ---- Vectors

struct alignas(8) uint2 {
    unsigned x, y;
};
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
struct alignas(16) float4 {
    float x, y, z, w;
};

inline uint2 make_uint2(unsigned x, unsigned y) {
    return {x, y};
}
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) {
    return {x, y, z, w};
}
inline float4 make_float4(float x, float y, float z, float w) {
    return {x, y, z, w};
}

namespace emulator {

template <typename To, typename From> To same_bits(From from) {
    To to{};
    memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

// An argument that converts to the type of another, as it does among CUDA's overloads.
template <typename T> using Like = std::common_type_t<T>;

template <typename T> T *aligned(T *pointer) {
    if (reinterpret_cast<uintptr_t>(pointer) % alignof(T) != 0) {
        die("misaligned access of %zu bytes", sizeof(T));
    }
    return pointer;
}

template <typename T, typename Update> T update(T *address, Update next) {
    T old = __atomic_load_n(aligned(address), __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(address, &old, next(old), true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
    }
    return old;
}

inline int lane() {
    return static_cast<int>(threadIdx.x % WARP_SIZE);
}

// `source` counts from the first of this lane's group of `width`; outside it, a lane reads itself.
template <typename T> T shuffle(unsigned mask, T value, int source, int width) {
    static_assert(std::is_arithmetic_v<T>);
    const int from = source >= 0 && source < width ? (lane() & -width) + source : lane();
    return same_bits<T>(meet_warp(Collective::SHUFFLE, mask, same_bits<int64_t>(value), from));
}

template <typename T> T reduce(Collective collective, unsigned mask, T value) {
    static_assert(std::is_integral_v<T> && sizeof(T) == 4);
    return static_cast<T>(meet_warp(collective, mask, value));
}

} // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's

// ---- Arithmetic

template <typename A, typename B> std::common_type_t<A, B> min(A a, B b) {
    using T = std::common_type_t<A, B>;
    return static_cast<T>(a) < static_cast<T>(b) || isnan(static_cast<double>(b)) ? a : b;
}
template <typename A, typename B> std::common_type_t<A, B> max(A a, B b) {
    using T = std::common_type_t<A, B>;
    return static_cast<T>(a) > static_cast<T>(b) || isnan(static_cast<double>(b)) ? a : b;
}
inline int __vimin3_s32(int a, int b, int c) {
    return min(min(a, b), c);
}
inline int __vimax3_s32(int a, int b, int c) {
    return max(max(a, b), c);
}
inline int __vimax3_s32_relu(int a, int b, int c) {
    return max(__vimax3_s32(a, b, c), 0);
}

inline float __fadd_rn(float a, float b) {
    return a + b;
}
inline float __fsub_rn(float a, float b) {
    return a - b;
}
inline float __fmul_rn(float a, float b) {
    return a * b;
}
inline float __fdiv_rn(float a, float b) {
    return a / b;
}
inline float __fdividef(float a, float b) {
    return a / b;
}
inline float __fmaf_rn(float a, float b, float c) {
    return fmaf(a, b, c);
}
inline float __frcp_rn(float a) {
    return 1 / a;
}
inline float __fsqrt_rn(float a) {
    return sqrtf(a);
}
inline float rsqrtf(float a) {
    return 1 / sqrtf(a);
}
inline float __saturatef(float a) {
    return min(max(a, 0.0F), 1.0F);
}
inline double __dadd_rn(double a, double b) {
    return a + b;
}
inline double __dsub_rn(double a, double b) {
    return a - b;
}
inline double __dmul_rn(double a, double b) {
    return a * b;
}
inline double __ddiv_rn(double a, double b) {
    return a / b;
}
inline double __fma_rn(double a, double b, double c) {
    return fma(a, b, c);
}
inline double __dsqrt_rn(double a) {
    return sqrt(a);
}

// ---- Bits

inline unsigned __float_as_uint(float a) {
    return emulator::same_bits<unsigned>(a);
}
inline int __float_as_int(float a) {
    return emulator::same_bits<int>(a);
}
inline float __uint_as_float(unsigned a) {
    return emulator::same_bits<float>(a);
}
inline float __int_as_float(int a) {
    return emulator::same_bits<float>(a);
}
inline long long __double_as_longlong(double a) {
    return emulator::same_bits<long long>(a);
}
inline double __longlong_as_double(long long a) {
    return emulator::same_bits<double>(a);
}

inline int __popc(unsigned a) {
    return __builtin_popcount(a);
}
inline int __ffs(unsigned a) {
    return __builtin_ffs(static_cast<int>(a));
}
inline int __clz(unsigned a) {
    return a ? __builtin_clz(a) : 32;
}
inline int __clzll(unsigned long long a) {
    return a ? __builtin_clzll(a) : 64;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    const uint64_t bytes = static_cast<uint64_t>(high) << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++) {
        result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    }
    return result;
}

// ---- Memory

template <typename T> T __ldg(const T *address) {
    return *emulator::aligned(address);
}
template <typename T> T __ldcg(const T *address) {
    return *emulator::aligned(address);
}
template <typename T> void __stcg(T *address, emulator::Like<T> value) {
    *emulator::aligned(address) = value;
}

// Threads that share data through fences get to interleave there.
inline void __threadfence_block() {
    emulator::yield();
}
inline void __threadfence() {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    emulator::yield();
}

template <typename T> T atomicAdd(T *address, emulator::Like<T> value) {
    return emulator::update(address, [=](T old) { return old + value; });
}
template <typename T> T atomicMin(T *address, emulator::Like<T> value) {
    return emulator::update(address, [=](T old) { return min(old, value); });
}
template <typename T> T atomicMax(T *address, emulator::Like<T> value) {
    return emulator::update(address, [=](T old) { return max(old, value); });
}
template <typename T> T atomicXor(T *address, emulator::Like<T> value) {
    return emulator::update(address, [=](T old) { return old ^ value; });
}
template <typename T> T atomicExch(T *address, emulator::Like<T> value) {
    return emulator::update(address, [=](T) { return value; });
}
template <typename T> T atomicCAS(T *address, emulator::Like<T> expected, emulator::Like<T> value) {
    return emulator::update(address, [=](T old) { return old == expected ? value : old; });
}

// ---- Blocks and warps

inline void __syncthreads() {
    emulator::meet_block(false);
}
inline int __syncthreads_or(int vote) {
    return emulator::meet_block(vote != 0) != 0;
}
inline void __syncwarp(unsigned mask = ~0U) {
    emulator::meet_warp(emulator::Collective::SYNC, mask, 0);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
    return emulator::reduce(emulator::Collective::BALLOT, mask, vote ? 1U << emulator::lane() : 0);
}
inline int __any_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote) != 0;
}
inline int __all_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, !vote) == 0;
}

template <typename T> unsigned __match_any_sync(unsigned mask, T value) {
    return emulator::meet_warp(emulator::Collective::MATCH, mask,
                               emulator::same_bits<int64_t>(value));
}

template <typename T> T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
    return emulator::shuffle(mask, value, source & (width - 1), width);
}
template <typename T> T __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32) {
    return emulator::shuffle(mask, value, emulator::lane() % width ^ flip, width);
}
template <typename T> T __shfl_up_sync(unsigned mask, T value, int delta, int width = 32) {
    return emulator::shuffle(mask, value, emulator::lane() % width - delta, width);
}
template <typename T> T __shfl_down_sync(unsigned mask, T value, int delta, int width = 32) {
    return emulator::shuffle(mask, value, emulator::lane() % width + delta, width);
}

template <typename T> T __reduce_min_sync(unsigned mask, T value) {
    return emulator::reduce(emulator::Collective::MIN, mask, value);
}
template <typename T> T __reduce_max_sync(unsigned mask, T value) {
    return emulator::reduce(emulator::Collective::MAX, mask, value);
}
template <typename T> T __reduce_add_sync(unsigned mask, T value) {
    return emulator::reduce(emulator::Collective::ADD, mask, value);
}
inline unsigned __reduce_or_sync(unsigned mask, unsigned value) {
    return emulator::reduce(emulator::Collective::OR, mask, value);
}

// NOLINTEND(bugprone-reserved-identifier)

#endif
