// Vectors of 4, 8 and, with AVX-512, 16 words, and the operations on them that C's operators lack.
// Each has its width at the end of its name. A wide vector is a row of fours, and few operations
// move a value from one four to another.
#ifndef BOXWOOD_CPU_VECTORS_H
#define BOXWOOD_CPU_VECTORS_H

#include "boxwood/detail/children.h"

#ifdef __SSE2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef float f32x4 __attribute__((vector_size(16)));
typedef int32_t i32x4 __attribute__((vector_size(16)));
typedef uint32_t u32x4 __attribute__((vector_size(16)));
typedef float f32x8 __attribute__((vector_size(32)));
typedef uint32_t u32x8 __attribute__((vector_size(32)));

#define EACH_OF(count, lane) BXW_EACH_SLOT for (uint32_t lane = 0; (lane) < (count); (lane)++)
#define LANE_NUMBERS ((u32x8){0, 1, 2, 3, 4, 5, 6, 7})
#define ROW_ALIGN __attribute__((aligned(32)))

#define SHUFFLE4 __builtin_shufflevector

// As with bxw_min and bxw_max, a NaN in `a` gives `b`.
#ifdef __SSE2__
#define min4 _mm_min_ps
#define max4 _mm_max_ps
#define signs4(a) ((uint32_t)_mm_movemask_ps((f32x4)(a)))
#else
BXW_SHARED f32x4 select4(i32x4 mask, f32x4 a, f32x4 b) {
    return (f32x4)((mask & (i32x4)a) | (~mask & (i32x4)b));
}
#define min4(a, b) select4((a) < (b), a, b)
#define max4(a, b) select4((a) > (b), a, b)
BXW_SHARED uint32_t signs4(i32x4 a) {
    const i32x4 bits = (a >> 31) & (i32x4){1, 2, 4, 8};
#ifdef __aarch64__
    return (uint32_t)vaddvq_s32(bits);
#else
    return (uint32_t)(bits[0] + bits[1] + bits[2] + bits[3]);
#endif
}
#endif

#define zip_low4(a, b) SHUFFLE4(a, b, 0, 4, 1, 5)
#define zip_high4(a, b) SHUFFLE4(a, b, 2, 6, 3, 7)
#define low_pairs4(a, b) SHUFFLE4(a, b, 0, 1, 4, 5)
#define high_pairs4(a, b) SHUFFLE4(a, b, 2, 3, 6, 7)

BXW_SHARED f32x4 load4(const void *source) {
    f32x4 value;
    memcpy(&value, source, sizeof value);
    return value;
}

#define ROW_AT(index) load4((const char *)sources[index] + offset)

// Four floats at `offset` in each of sources 0, 4 and so on.
BXW_SHARED f32x4 load_fours4(const void *const *sources, size_t offset) {
    return ROW_AT(0);
}

// Defines an operation of two vectors, four by four, at the wider widths.
#ifdef __AVX512F__
typedef float f32x16 __attribute__((vector_size(64)));
#define WIDEST(name, instruction, ...)                                                             \
    BXW_SHARED f32x16 name##16(f32x16 a, f32x16 b) {                                               \
        return _mm512_##instruction##_ps(__VA_ARGS__);                                             \
    }
#else
#define WIDEST(name, instruction, ...)
#endif

#ifdef __AVX__
#define low8 _mm256_castps256_ps128
#define high8(a) _mm256_extractf128_ps(a, 1)
#define join8(low, high) _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1)
#define signs8(a) ((uint32_t)_mm256_movemask_ps((f32x8)(a)))
#define BY_FOURS(name, instruction, ...)                                                           \
    WIDEST(name, instruction, __VA_ARGS__)                                                         \
    BXW_SHARED f32x8 name##8(f32x8 a, f32x8 b) {                                                   \
        return _mm256_##instruction##_ps(__VA_ARGS__);                                             \
    }
#else
typedef union two_halves {
    f32x4 half[2];
    f32x8 whole;
} two_halves;
#define low8(a) ((two_halves){.whole = (a)}.half[0])
#define high8(a) ((two_halves){.whole = (a)}.half[1])
#define join8(low, high) ((two_halves){{low, high}}.whole)
BXW_SHARED uint32_t signs8(u32x8 a) {
    return signs4((i32x4)low8((f32x8)a)) | signs4((i32x4)high8((f32x8)a)) << 4;
}
#define BY_FOURS(name, instruction, ...)                                                           \
    BXW_SHARED f32x8 name##8(f32x8 a, f32x8 b) {                                                   \
        return join8(name##4(low8(a), low8(b)), name##4(high8(a), high8(b)));                      \
    }
#endif

BY_FOURS(min, min, a, b)
BY_FOURS(max, max, a, b)
BY_FOURS(zip_low, unpacklo, a, b)
BY_FOURS(zip_high, unpackhi, a, b)
BY_FOURS(low_pairs, shuffle, a, b, 0x44)
BY_FOURS(high_pairs, shuffle, a, b, 0xee)

BXW_SHARED f32x8 load8(const void *source) {
    f32x8 value;
    memcpy(&value, source, sizeof value);
    return value;
}

BXW_SHARED f32x8 load_fours8(const void *const *sources, size_t offset) {
    return join8(ROW_AT(0), ROW_AT(4));
}

// Defines transpose, of each four, and gather_rows, which turns the four floats at `offset` in a
// source for each lane into four rows.
#define TRANSPOSES(n)                                                                              \
    BXW_SHARED void transpose##n(f32x##n a, f32x##n b, f32x##n c, f32x##n d, f32x##n rows[4]) {    \
        rows[0] = low_pairs##n(zip_low##n(a, b), zip_low##n(c, d));                                \
        rows[1] = high_pairs##n(zip_low##n(a, b), zip_low##n(c, d));                               \
        rows[2] = low_pairs##n(zip_high##n(a, b), zip_high##n(c, d));                              \
        rows[3] = high_pairs##n(zip_high##n(a, b), zip_high##n(c, d));                             \
    }                                                                                              \
    BXW_SHARED void gather_rows##n(const void *const sources[n], size_t offset, f32x##n rows[4]) { \
        transpose##n(load_fours##n(sources, offset), load_fours##n(sources + 1, offset),           \
                     load_fours##n(sources + 2, offset), load_fours##n(sources + 3, offset),       \
                     rows);                                                                        \
    }

TRANSPOSES(4)
TRANSPOSES(8)

#ifdef __AVX512F__
#define signs16(a) ((uint32_t)_mm512_movepi32_mask((__m512i)(a)))

BXW_SHARED f32x16 load_fours16(const void *const *sources, size_t offset) {
    f32x16 all = _mm512_castps128_ps512(ROW_AT(0));
    all = _mm512_mask_broadcast_f32x4(all, 0x00f0, ROW_AT(4));
    all = _mm512_mask_broadcast_f32x4(all, 0x0f00, ROW_AT(8));
    return _mm512_mask_broadcast_f32x4(all, 0xf000, ROW_AT(12));
}

TRANSPOSES(16)
#endif

// As gather_rows8, for sources that lie `stride` bytes apart.
BXW_SHARED void load_rows(const void *first, size_t stride, f32x8 rows[4]) {
    const void *sources[8];
    BXW_UNROLL
    for (size_t k = 0; k < 8; k++) {
        sources[k] = (const char *)first + (k * stride);
    }
    gather_rows8(sources, 0, rows);
}

#define BY_LANES(type, name)                                                                       \
    BXW_SHARED type name##4(type a, type b) {                                                      \
        type result;                                                                               \
        EACH_OF(4, l) {                                                                            \
            result[l] = bxw_##name(a[l], b[l]);                                                    \
        }                                                                                          \
        return result;                                                                             \
    }

BY_LANES(u32x4, umax)
BY_LANES(i32x4, imin)
BY_LANES(i32x4, imax)

BXW_SHARED uint32_t greatest4(u32x4 a) {
    a = umax4(a, SHUFFLE4(a, a, 2, 3, 0, 1));
    return umax4(a, SHUFFLE4(a, a, 1, 0, 3, 2))[0];
}

BXW_SHARED uint32_t greatest8(u32x8 a) {
    return greatest4(umax4((u32x4)low8((f32x8)a), (u32x4)high8((f32x8)a)));
}

#endif
