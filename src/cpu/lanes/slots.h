// A wide8 node in vector code, with a child in each lane.
#ifndef BOXWOOD_CPU_LANES_SLOTS_H
#define BOXWOOD_CPU_LANES_SLOTS_H

#include "boxwood/detail/children.h"
#include "cpu/lanes/lanes.h"

// It also holds the x, y and z of a vector, and a 0, twice. Any can then go to all lanes in one
// step.
typedef float eight __attribute__((vector_size(4 * BXW_WIDE_SLOTS)));
typedef uint32_t slot_words __attribute__((vector_size(4 * BXW_WIDE_SLOTS)));

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument.
#define EACH_SLOT(slot)                                                                            \
    _Pragma("GCC unroll 8") for (int slot = 0; (slot) < BXW_WIDE_SLOTS; (slot)++)
// NOLINTEND(bugprone-macro-parentheses)

#ifdef __AVX2__

#define slots_fma _mm256_fmadd_ps
#define slots_min _mm256_min_ps
#define slots_max _mm256_max_ps

BXW_SHARED eight slots_of_bytes(const void *bytes) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64(bytes)));
}

BXW_SHARED eight slots_twice(const void *four) {
    return _mm256_broadcast_ps(four);
}

// Four bits for each slot, as in `present`.
BXW_SHARED uint32_t slots_at_most(eight a, eight b) {
    return (uint32_t)_mm256_movemask_epi8((__m256i)_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

BXW_SHARED uint32_t slots_least_word(slot_words words) {
    __m256i all = (__m256i)words;
    all = _mm256_min_epu32(all, _mm256_permute2x128_si256(all, all, 1));
    all = _mm256_min_epu32(all, _mm256_shuffle_epi32(all, 0x4e));
    return ((slot_words)_mm256_min_epu32(all, _mm256_shuffle_epi32(all, 0xb1)))[0];
}

#else

BXW_SHARED uint32_t slots_least_word(slot_words words) {
    uint32_t least = words[0];
    EACH_SLOT(slot) {
        least = bxw_umin(least, words[slot]);
    }
    return least;
}

#define SLOTS_DEFINE(value)                                                                        \
    eight result;                                                                                  \
    EACH_SLOT(k) {                                                                                 \
        result[k] = (value);                                                                       \
    }                                                                                              \
    return result

// Only boxes need it, so it need not be fused.
BXW_SHARED eight slots_fma(eight a, eight b, eight c) {
    return (a * b) + c;
}

BXW_SHARED eight slots_min(eight a, eight b) {
    SLOTS_DEFINE(bxw_min(a[k], b[k]));
}

BXW_SHARED eight slots_max(eight a, eight b) {
    SLOTS_DEFINE(bxw_max(a[k], b[k]));
}

BXW_SHARED eight slots_of_bytes(const void *bytes) {
    SLOTS_DEFINE(((const uint8_t *)bytes)[k]);
}

BXW_SHARED eight slots_twice(const void *four) {
    eight result;
    memcpy(&result, four, sizeof result / 2);
    memcpy((char *)&result + (sizeof result / 2), four, sizeof result / 2);
    return result;
}

BXW_SHARED uint32_t slots_at_most(eight a, eight b) {
    uint32_t bits = 0;
    EACH_SLOT(slot) {
        bits |= a[slot] <= b[slot] ? bxw_slot_bits((uint32_t)slot) : 0;
    }
    return bits;
}

#endif

#define SLOTS_PICK(a, x, y, z, w)                                                                  \
    __builtin_shufflevector(a, a, x, y, z, w, 4 + (x), 4 + (y), 4 + (z), 4 + (w))
#define SLOTS_AXIS(a, axis) SLOTS_PICK(a, axis, axis, axis, axis)

BXW_SHARED eight slots_of(float value) {
    return value - (eight){0};
}

BXW_SHARED eight slots_abs(eight a) {
    return (eight)((slot_words)a & INT32_MAX);
}

// The slot with the least value, among some. No value is negative.
BXW_SHARED uint32_t slots_least(eight values, uint32_t among) {
    const slot_words index = {0, 1, 2, 3, 4, 5, 6, 7};
    const slot_words absent = (((among >> (4 * index)) & 15U) - 1) & 1U << 31;
    return slots_least_word(((slot_words)values & (INT32_MAX - 7)) | index | absent) & 7U;
}

// The greatest of x, y and z, in their places.
BXW_SHARED eight slots_greatest_axis(eight a) {
    return slots_max(a, slots_max(SLOTS_PICK(a, 1, 2, 0, 3), SLOTS_PICK(a, 2, 0, 1, 3)));
}

// Of three floats that any word follows.
BXW_SHARED eight slots_of_position(const void *position) {
    const slot_words three = {~0U, ~0U, ~0U, 0, ~0U, ~0U, ~0U, 0};
    return (eight)((slot_words)slots_twice(position) & three);
}

BXW_SHARED eight slots_grid_origin(const bxw_wide8_node *node) {
    return slots_of_position(&node->grid);
}

// As bxw_wide_cell.
BXW_SHARED eight slots_grid_cell(const bxw_wide8_node *node) {
    const slot_words shifts = {21, 11, 1, 0, 21, 11, 1, 0};
    const uint32_t ten = 0x7fe00000U;
    return (eight)((node->grid.cells << shifts) & (slot_words){ten, ten, ten, 0, ten, ten, ten, 0});
}

// Those that may hold an active face.
BXW_SHARED uint32_t slots_present(const bxw_wide8_node *node) {
    return node->links.present & (0U - (node->grid.cells != 0));
}

#endif
