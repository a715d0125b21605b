// A vector of floats as wide as the instruction set has, with a query in each lane, and the tests
// of triangles for it. Each lane gets the bits that one float would.
#ifndef BOXWOOD_CPU_LANES_LANES_H
#define BOXWOOD_CPU_LANES_LANES_H

#include "cpu/vectors.h"

#define FOUR_APART(k) (k), 2 + (k), 4 + (k), 6 + (k)

#ifdef __AVX512F__
enum { LANES = 16 };
#define AT_WIDTH(name) name##16
#define EVERY_OTHER(k)                                                                             \
    FOUR_APART(k), FOUR_APART(8 + (k)), FOUR_APART(16 + (k)), FOUR_APART(24 + (k))
#define X86(name) _mm512_##name##_ps
#elif defined(__AVX2__)
enum { LANES = 8 };
#define AT_WIDTH(name) name##8
#define EVERY_OTHER(k) FOUR_APART(k), FOUR_APART(8 + (k))
#define X86(name) _mm256_##name##_ps
#else
enum { LANES = 4 };
#define AT_WIDTH(name) name##4
#define EVERY_OTHER(k) FOUR_APART(k)
#endif

typedef float lanes __attribute__((vector_size(4 * LANES)));
// A comparison gives -1 in each lane where it holds, and 0 in the others.
typedef int32_t lane_ints __attribute__((vector_size(4 * LANES)));
typedef uint32_t lane_words __attribute__((vector_size(4 * LANES)));

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument.
#define EACH_LANE(lane) _Pragma("GCC unroll 16") for (int lane = 0; (lane) < LANES; (lane)++)
// NOLINTEND(bugprone-macro-parentheses)
// Over the set bits of a word.
#define EACH_BIT(bit, word)                                                                        \
    for (uint32_t bit##_left = (word), bit; bit##_left && ((bit) = bxw_lowest_bit(bit##_left), 1); \
         bit##_left &= bit##_left - 1)

BXW_SHARED lanes lanes_constant(float value) {
    return value - (lanes){0};
}

BXW_SHARED lane_ints lanes_of_int(uint32_t value) {
    return (int32_t)value + (lane_ints){0};
}

BXW_SHARED lane_ints lanes_index(void) {
    lane_ints index = {0};
    EACH_LANE(lane) {
        index[lane] = lane;
    }
    return index;
}

// The mask with a lane for each bit.
BXW_SHARED lane_ints lanes_of_bits(uint32_t bits) {
    return (lanes_of_int(bits) & 1 << lanes_index()) != 0;
}

BXW_SHARED lane_ints lanes_select_int(lane_ints mask, lane_ints a, lane_ints b) {
    return b ^ (mask & (a ^ b));
}

BXW_SHARED lanes lanes_select(lane_ints mask, lanes a, lanes b) {
    return (lanes)lanes_select_int(mask, (lane_ints)a, (lane_ints)b);
}

BXW_SHARED lanes lanes_fabs(lanes a) {
    return (lanes)((lane_ints)a & INT32_MAX);
}

BXW_SHARED lanes lanes_copysign(lanes magnitude, lanes sign) {
    return (lanes)((lane_ints)lanes_fabs(magnitude) | ((lane_ints)sign & INT32_MIN));
}

#define lanes_min AT_WIDTH(min)
#define lanes_max AT_WIDTH(max)
#define lanes_gather AT_WIDTH(gather_rows)

// A bit for each lane of a mask.
BXW_SHARED uint32_t lanes_bits(lane_ints mask) {
    return AT_WIDTH(signs)(mask);
}

#ifdef X86

#define lanes_fma X86(fmadd)
#define lanes_sqrt X86(sqrt)

// One byte of each lane.
BXW_SHARED lanes lanes_of_byte(lane_ints words, int byte) {
    const lane_ints picks = ((lanes_index() & 3) * 4) + (int32_t)(0x80808000U + (uint32_t)byte);
#ifdef __AVX512F__
    return _mm512_cvtepi32_ps(_mm512_shuffle_epi8((__m512i)words, (__m512i)picks));
#else
    return _mm256_cvtepi32_ps(_mm256_shuffle_epi8((__m256i)words, (__m256i)picks));
#endif
}

#else

BXW_SHARED lanes lanes_fma(lanes a, lanes b, lanes c) {
#ifdef __aarch64__
    return vfmaq_f32(c, a, b);
#else
    EACH_LANE(lane) {
        c[lane] = fmaf(a[lane], b[lane], c[lane]);
    }
    return c;
#endif
}

BXW_SHARED lanes lanes_of_byte(lane_ints words, int byte) {
    return __builtin_convertvector((words >> (8 * byte)) & 255, lanes);
}

BXW_SHARED lanes lanes_sqrt(lanes a) {
    EACH_LANE(lane) {
        a[lane] = sqrtf(a[lane]);
    }
    return a;
}

#endif

// `negative` where the sign bit is set.
BXW_SHARED lanes lanes_by_sign(lanes sign, lanes negative, lanes positive) {
#ifdef __AVX512F__
    return _mm512_mask_blend_ps(signs16(sign), positive, negative);
#elif defined(__AVX2__)
    return _mm256_blendv_ps(positive, negative, sign);
#else
    return lanes_select((lane_ints)sign < 0, negative, positive);
#endif
}

// A bit for each lane where `a` is not above `b`, which includes NaNs.
BXW_SHARED uint32_t lanes_not_above(lanes a, lanes b) {
#ifdef __AVX512F__
    return _mm512_cmp_ps_mask(a, b, _CMP_NGT_UQ);
#elif defined(__AVX2__)
    return lanes_bits((lane_ints)_mm256_cmp_ps(a, b, _CMP_NGT_UQ));
#else
    return lanes_bits(~(a > b));
#endif
}

// Sets `bits` in the lanes where `a` is at most `b`.
BXW_SHARED lane_words lanes_mark_at_most(lane_words words, uint32_t bits, lanes a, lanes b) {
#ifdef __AVX512F__
    return (lane_words)_mm512_mask_or_epi32((__m512i)words, _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ),
                                            (__m512i)words, (__m512i)lanes_of_int(bits));
#else
    return words | ((lane_words)(a <= b) & bits);
#endif
}

// To four roundings, and not the same on every processor. It is not finite where `a` is too far
// outside the normal floats for that.
BXW_SHARED lanes lanes_rough_inverse_sqrt(lanes a) {
#ifdef __AVX512F__
    const lanes guess = _mm512_rsqrt14_ps(a);
#elif defined(__AVX2__)
    const lanes guess = _mm256_rsqrt_ps(a);
#else
    const lanes guess = lanes_sqrt(1 / a);
#endif
    return guess * lanes_fma(guess * guess, a * -0.5F, lanes_constant(1.5F));
}

// The union of the lanes' bits.
BXW_SHARED uint32_t lanes_union(lane_words words) {
#ifdef __AVX512F__
    return (uint32_t)_mm512_reduce_or_epi32((__m512i)words);
#elif defined(__AVX2__)
    words |= __builtin_shufflevector(words, words, 4, 5, 6, 7, 0, 1, 2, 3);
    words |= __builtin_shufflevector(words, words, 2, 3, 0, 1, 6, 7, 4, 5);
    return words[0] | words[1];
#else
    return words[0] | words[1] | words[2] | words[3];
#endif
}

BXW_SHARED float lanes_greatest_lane(lanes a) {
    f32x4 fours[LANES / 4];
    memcpy(fours, &a, sizeof a);
    f32x4 most = fours[0];
    BXW_UNROLL
    for (int k = 1; k < LANES / 4; k++) {
        most = max4(most, fours[k]);
    }
    most = max4(most, SHUFFLE4(most, most, 2, 3, 0, 1));
    return max4(most, SHUFFLE4(most, most, 1, 0, 3, 2))[0];
}

BXW_SHARED float lanes_least_lane(lanes a) {
    return -lanes_greatest_lane(-a);
}

// Splits a pair of words for each lane into two vectors.
BXW_SHARED void lanes_split(const void *pairs, lane_words *even, lane_words *odd) {
    lane_words low;
    lane_words high;
    memcpy(&low, pairs, sizeof low);
    memcpy(&high, (const char *)pairs + sizeof low, sizeof high);
    *even = __builtin_shufflevector(low, high, EVERY_OTHER(0));
    *odd = __builtin_shufflevector(low, high, EVERY_OTHER(1));
}

// As bxw_normaliser.
BXW_SHARED lanes lanes_normaliser(lanes magnitude) {
    const lanes power =
        lanes_max((lanes)((lane_ints)magnitude & 0x7f800000), lanes_constant(FLT_MIN));
    return (lanes)(0x7f000000 - (lane_ints)power);
}

// As in boxwood/detail/condition.inc.
typedef lane_ints lanes_mask;
typedef lane_ints lanes_integer;
typedef float lanes_number;
#define lanes_negation(mask) (~(mask))
#define lanes_any(mask) (lanes_bits(mask) != 0)
#define lanes_likely_any(mask) true
#define lanes_rough_sqrt lanes_sqrt
#define lanes_rough_divide(a, b) ((a) / (b))

#define BXW_REAL lanes
#define BXW_R(name) lanes_##name
#define BXW_MATH(name) lanes_##name
#include "boxwood/detail/vector.inc"

#include "boxwood/detail/point_triangle.inc"
#include "boxwood/detail/ray_triangle.inc"
#undef BXW_REAL
#undef BXW_R
#undef BXW_MATH

BXW_SHARED bxw_vec lanes_vec_at(lanes_vec a, uint32_t lane) {
    return bxw_vec_make(a.x[lane], a.y[lane], a.z[lane]);
}

BXW_SHARED lanes_vec lanes_constant_vec(bxw_vec a) {
    return lanes_vec_make(lanes_constant(a.x), lanes_constant(a.y), lanes_constant(a.z));
}

BXW_SHARED lanes_vec lanes_gather_vec(const void *const rows[LANES], size_t offset) {
    lanes columns[4];
    lanes_gather(rows, offset, columns);
    return lanes_vec_make(columns[0], columns[1], columns[2]);
}

// Of a bxw_record for each lane.
BXW_SHARED lanes_triangle lanes_gather_triangle(const void *const records[LANES]) {
    return (lanes_triangle){lanes_gather_vec(records, 0),
                            lanes_gather_vec(records, sizeof(bxw_corner)),
                            lanes_gather_vec(records, 2 * sizeof(bxw_corner))};
}

#endif
