// Stands in for CUDA's device functions.
#ifndef EMULATOR_INTRINSICS_H
#define EMULATOR_INTRINSICS_H

#include "emulator.h"

#include <math.h>
#include <string.h>
#include <type_traits>

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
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
    return same_bits<T>(meet_warp(Collective::SHUFFLE, mask, same_bits<uint64_t>(value), from));
}

} // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's

// ---- Arithmetic

// These two are approximate on a GPU. Here they are off by a rounding or so, so that an answer that
// depends on them differs from the CPU's.
inline float __fdividef(float a, float b) {
    return fabsf(b) > 0x1p126F ? a * 0 : a / b * (1 + 0x1p-23F);
}
inline float rsqrtf(float a) {
    return (1 - 0x1p-23F) / sqrtf(a);
}

inline float __saturatef(float a) {
    return a > 0 ? fminf(a, 1) : 0;
}

// ---- Bits

inline int __popc(unsigned a) {
    return __builtin_popcount(a);
}
inline int __ffs(unsigned a) {
    return __builtin_ffs(static_cast<int>(a));
}
inline int __clz(unsigned a) {
    return a ? __builtin_clz(a) : 32;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    const uint64_t bytes = static_cast<uint64_t>(high) << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++) {
        result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    }
    return result;
}

inline unsigned __vminu2(unsigned a, unsigned b) {
    return ((a >> 16 < b >> 16 ? a : b) & 0xffff0000U) | ((a << 16 < b << 16 ? a : b) & 0xffffU);
}

// ---- Memory

template <typename T> T __ldg(const T *address) {
    return *emulator::aligned(address);
}
template <typename T> T __ldcg(const T *address) {
    return *emulator::aligned(address);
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
    return emulator::update(address, [=](T old) { return value < old ? value : old; });
}
template <typename T> T atomicExch(T *address, emulator::Like<T> value) {
    return emulator::update(address, [=](T /*old*/) { return value; });
}
template <typename T> T atomicCAS(T *address, emulator::Like<T> seen, emulator::Like<T> value) {
    return emulator::update(address, [=](T old) { return old == seen ? value : old; });
}
template <typename T> T atomicXor(T *address, emulator::Like<T> value) {
    return emulator::update(address, [=](T old) { return old ^ value; });
}

// ---- Blocks and warps

inline void __syncthreads() {
    emulator::meet_block();
}
inline int __syncthreads_or(int vote) {
    static thread_local unsigned votes; // ever
    const unsigned before = votes;
    emulator::meet_block();
    votes += vote != 0;
    emulator::meet_block();
    return votes != before;
}
inline void __syncwarp(unsigned mask = ~0U) {
    emulator::meet_warp(emulator::Collective::SYNC, mask, 0);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
    return emulator::meet_warp(emulator::Collective::BALLOT, mask,
                               vote ? 1U << emulator::lane() : 0);
}
inline int __any_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote) != 0;
}

template <typename T> T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
    return emulator::shuffle(mask, value, source & (width - 1), width);
}
template <typename T> T __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32) {
    return emulator::shuffle(mask, value, emulator::lane() % width ^ flip, width);
}
template <typename T> T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
    return emulator::shuffle(mask, value, emulator::lane() % width - static_cast<int>(delta),
                             width);
}

inline int __reduce_min_sync(unsigned mask, int value) {
    for (int flip = 1; flip < static_cast<int>(emulator::WARP_SIZE); flip *= 2) {
        const int other = __shfl_xor_sync(mask, value, flip);
        value = other < value ? other : value;
    }
    return value;
}

// NOLINTEND(bugprone-reserved-identifier)

#endif
