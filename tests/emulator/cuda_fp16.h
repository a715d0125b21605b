// Stands in for CUDA's pairs of half-precision numbers.
#ifndef EMULATOR_CUDA_FP16_H
#define EMULATOR_CUDA_FP16_H

#include "intrinsics.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's

struct __half2 {
    unsigned short x, y;
};

namespace emulator {

constexpr unsigned HALF_SIGN = 0x8000;
constexpr unsigned HALF_INFINITY = 0x7c00;

inline double half_value(unsigned bits) {
    const unsigned size = bits & ~HALF_SIGN;
    const double special = size == HALF_INFINITY ? INFINITY : NAN;
    const double finite = size < 0x400 ? size * 0x1p-24 : same_bits<float>(size << 13) * 0x1p112;
    const double value = size < HALF_INFINITY ? finite : special;
    return bits & HALF_SIGN ? -value : value;
}

// To the nearest, and on a tie to even.
inline unsigned short half_bits(double value) {
    const double size = fabs(value);
    unsigned bits = isnan(value) ? 0x7fff : HALF_INFINITY;
    if (size < 0x1p16) {
        const uint64_t exponent = same_bits<uint64_t>(size < 0x1p-14 ? 0x1p-14 : size) >> 52;
        const double steps = size * same_bits<double>((2056 - exponent) << 52);
        bits = ((exponent - 1009) << 10) + static_cast<unsigned>(steps + 0x1p52 - 0x1p52);
    }
    return bits | (signbit(value) ? HALF_SIGN : 0);
}

inline unsigned short half_fma(unsigned a, unsigned b, unsigned c, bool saturates) {
    const double sum = (half_value(a) * half_value(b)) + half_value(c);
    const double saturated = sum > 0 ? fmin(sum, 1) : 0;
    return half_bits(saturates ? saturated : sum);
}

} // namespace emulator

inline __half2 __float2half2_rn(float a) {
    return {emulator::half_bits(a), emulator::half_bits(a)};
}
inline __half2 __hneg2(__half2 a) {
    a.x ^= emulator::HALF_SIGN;
    a.y ^= emulator::HALF_SIGN;
    return a;
}
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
    return {emulator::half_fma(a.x, b.x, c.x, false), emulator::half_fma(a.y, b.y, c.y, false)};
}
inline __half2 __hfma2_sat(__half2 a, __half2 b, __half2 c) {
    return {emulator::half_fma(a.x, b.x, c.x, true), emulator::half_fma(a.y, b.y, c.y, true)};
}
inline __half2 __hadd2(__half2 a, __half2 b) {
    return __hfma2(a, __float2half2_rn(1), b);
}
inline __half2 __hmul2(__half2 a, __half2 b) {
    return __hfma2(a, b, __float2half2_rn(-0.0F));
}

// NOLINTEND(bugprone-reserved-identifier)

#endif
