// A vector of floats as wide as the instruction set has, with a query in each lane, and the tests
// of triangles for it. Each lane gets the bits that one float would.
#ifndef BOXWOOD_CPU_LANES_LANES_H
#define BOXWOOD_CPU_LANES_LANES_H

#include "boxwood/detail/nodes.h"

#define FOUR_APART(k) (k), 2 + (k), 4 + (k), 6 + (k)

#ifdef __AVX512F__
#include <immintrin.h>
enum { LANES = 16 };
#define EVERY_OTHER(k)                                                                             \
    FOUR_APART(k), FOUR_APART(8 + (k)), FOUR_APART(16 + (k)), FOUR_APART(24 + (k))
#define X86(name) _mm512_##name##_ps
#elif defined(__AVX2__)
#include <immintrin.h>
enum { LANES = 8 };
#define EVERY_OTHER(k) FOUR_APART(k), FOUR_APART(8 + (k))
#define X86(name) _mm256_##name##_ps
#else
#ifdef __aarch64__
#include <arm_neon.h>
#endif
enum { LANES = 4 };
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

#ifdef X86

#define lanes_fma X86(fmadd)
#define lanes_sqrt X86(sqrt)
#define lanes_min X86(min)
#define lanes_max X86(max)

// A bit for each lane of a mask.
BXW_SHARED uint32_t lanes_bits(lane_ints mask) {
#ifdef __AVX512F__
    return _mm512_movepi32_mask((__m512i)mask);
#else
    return (uint32_t)_mm256_movemask_ps((lanes)mask);
#endif
}

// One byte of each lane.
BXW_SHARED lanes lanes_of_byte(lane_ints words, int byte) {
    const lane_ints picks = ((lanes_index() & 3) * 4) + (int32_t)(0x80808000U + (uint32_t)byte);
#ifdef __AVX512F__
    return _mm512_cvtepi32_ps(_mm512_shuffle_epi8((__m512i)words, (__m512i)picks));
#else
    return _mm256_cvtepi32_ps(_mm256_shuffle_epi8((__m256i)words, (__m256i)picks));
#endif
}

// Four floats from each of rows 0, 4 and so on.
BXW_SHARED lanes lanes_of_rows(const void *const *rows, size_t offset) {
#define ROW(index) ((const float *)((const char *)rows[index] + offset))
#ifdef __AVX512F__
    lanes all = _mm512_castps128_ps512(_mm_loadu_ps(ROW(0)));
    all = _mm512_mask_broadcast_f32x4(all, 0x00f0, _mm_loadu_ps(ROW(4)));
    all = _mm512_mask_broadcast_f32x4(all, 0x0f00, _mm_loadu_ps(ROW(8)));
    return _mm512_mask_broadcast_f32x4(all, 0xf000, _mm_loadu_ps(ROW(12)));
#else
    return _mm256_loadu2_m128(ROW(4), ROW(0));
#endif
#undef ROW
}

// Turns four floats of each lane's row into four vectors.
BXW_SHARED void lanes_gather(const void *const rows[LANES], size_t offset, lanes columns[4]) {
    const lanes a = lanes_of_rows(rows, offset);
    const lanes b = lanes_of_rows(rows + 1, offset);
    const lanes c = lanes_of_rows(rows + 2, offset);
    const lanes d = lanes_of_rows(rows + 3, offset);
    columns[0] = X86(shuffle)(X86(unpacklo)(a, b), X86(unpacklo)(c, d), 0x44);
    columns[1] = X86(shuffle)(X86(unpacklo)(a, b), X86(unpacklo)(c, d), 0xee);
    columns[2] = X86(shuffle)(X86(unpackhi)(a, b), X86(unpackhi)(c, d), 0x44);
    columns[3] = X86(shuffle)(X86(unpackhi)(a, b), X86(unpackhi)(c, d), 0xee);
}

BXW_SHARED float lanes_greatest_lane(lanes a) {
#ifdef __AVX512F__
    return _mm512_reduce_max_ps(a);
#else
    a = lanes_max(a, _mm256_permute2f128_ps(a, a, 1));
    a = lanes_max(a, _mm256_permute_ps(a, 0x4e));
    return lanes_max(a, _mm256_permute_ps(a, 0xb1))[0];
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

BXW_SHARED lanes lanes_min(lanes a, lanes b) {
    return lanes_select(a < b, a, b);
}

BXW_SHARED lanes lanes_max(lanes a, lanes b) {
    return lanes_select(a > b, a, b);
}

BXW_SHARED uint32_t lanes_bits(lane_ints mask) {
    mask &= (lane_ints){1, 2, 4, 8};
#ifdef __aarch64__
    return (uint32_t)vaddvq_s32(mask);
#else
    return (uint32_t)(mask[0] | mask[1] | mask[2] | mask[3]);
#endif
}

BXW_SHARED void lanes_gather(const void *const rows[LANES], size_t offset, lanes columns[4]) {
    lanes loaded[LANES];
    EACH_LANE(lane) {
        memcpy(&loaded[lane], (const char *)rows[lane] + offset, sizeof *loaded);
    }
    EACH_LANE(k) {
        columns[k] = (lanes){loaded[0][k], loaded[1][k], loaded[2][k], loaded[3][k]};
    }
}

BXW_SHARED float lanes_greatest_lane(lanes a) {
    return bxw_max(bxw_max(a[0], a[1]), bxw_max(a[2], a[3]));
}

#endif

// `negative` where the sign bit is set.
BXW_SHARED lanes lanes_by_sign(lanes sign, lanes negative, lanes positive) {
#ifdef __AVX512F__
    return _mm512_mask_blend_ps(_mm512_movepi32_mask((__m512i)sign), positive, negative);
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

// The places of those of four bits that are set, a byte each.
BXW_SHARED uint32_t lanes_places(uint32_t bits) {
    static const uint32_t places[16] = {0,     0,       1,       0x100,    2,     0x200,
                                        0x201, 0x20100, 3,       0x300,    0x301, 0x30100,
                                        0x302, 0x30200, 0x30201, 0x3020100};
    return places[bits];
}

// Writes `first` plus each of those places, and four bytes in all. Returns their count.
BXW_SHARED uint32_t lanes_list_four(uint8_t *list, uint32_t bits, uint32_t first) {
    const uint32_t four = lanes_places(bits) + (first * 0x01010101U);
    memcpy(list, &four, sizeof four);
    return bxw_count_bits(bits);
}

// The same for a bit of each lane.
BXW_SHARED uint32_t lanes_list(uint8_t *list, uint32_t bits, uint32_t first) {
#ifdef __AVX512F__
    const __m512i places = (__m512i)(lanes_index() + (int32_t)first);
    _mm_storeu_epi8(list, _mm512_cvtepi32_epi8(_mm512_maskz_compress_epi32(bits, places)));
    return bxw_count_bits(bits);
#else
    uint32_t count = 0;
    BXW_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane += 4) {
        count += lanes_list_four(list + count, bits >> lane & 15U, first + lane);
    }
    return count;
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

BXW_SHARED void lanes_put(void *words, lane_ints a) {
    memcpy(words, &a, sizeof a);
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

// Writes the lanes that `bits` names in a row, and up to a vector in all. Returns their count.
BXW_SHARED uint32_t lanes_put_some(void *words, lane_ints a, uint32_t bits) {
#ifdef __AVX512F__
    lanes_put(words, (lane_ints)_mm512_maskz_compress_epi32(bits, (__m512i)a));
#elif defined(__AVX2__)
    const uint32_t low = bits & 15U;
    const uint64_t places = lanes_places(low) | (uint64_t)(lanes_places(bits >> 4) + 0x04040404U)
                                                    << (8 * bxw_count_bits(low));
    const __m256i picks = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)places));
    lanes_put(words, (lane_ints)_mm256_permutevar8x32_epi32((__m256i)a, picks));
#else
    const uint32_t places = lanes_places(bits);
    lanes_put(words, (lane_ints){a[places & 3U], a[places >> 8 & 3U], a[places >> 16 & 3U], a[3]});
#endif
    return bxw_count_bits(bits);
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
