// A wide8 node in vector code, with a child in each lane. A vector may also hold an x, y and z, and
// a 0, twice. Any can then go to all lanes in one step.
#ifndef BOXWOOD_CPU_LANES_SLOTS_H
#define BOXWOOD_CPU_LANES_SLOTS_H

#include "cpu/lanes/lanes.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument.
#define EACH_SLOT(slot)                                                                            \
    _Pragma("GCC unroll 8") for (int slot = 0; (slot) < BXW_WIDE_SLOTS; (slot)++)
// NOLINTEND(bugprone-macro-parentheses)

#ifdef __AVX2__

#define slots_fma _mm256_fmadd_ps

BXW_SHARED f32x8 slots_of_bytes(const void *bytes) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64(bytes)));
}

BXW_SHARED f32x8 slots_twice(const void *four) {
    return _mm256_broadcast_ps(four);
}

// Four bits for each slot, as in `present`.
BXW_SHARED uint32_t slots_at_most(f32x8 a, f32x8 b) {
    return (uint32_t)_mm256_movemask_epi8((__m256i)_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

#else

// Only boxes need it, so it need not be fused.
BXW_SHARED f32x8 slots_fma(f32x8 a, f32x8 b, f32x8 c) {
    return (a * b) + c;
}

BXW_SHARED f32x8 slots_of_bytes(const void *bytes) {
    f32x8 values;
    EACH_SLOT(slot) {
        values[slot] = ((const uint8_t *)bytes)[slot];
    }
    return values;
}

BXW_SHARED f32x8 slots_twice(const void *four) {
    return join8(load4(four), load4(four));
}

BXW_SHARED uint32_t slots_at_most(f32x8 a, f32x8 b) {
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

BXW_SHARED f32x8 slots_of(float value) {
    return value - (f32x8){0};
}

BXW_SHARED f32x8 slots_abs(f32x8 a) {
    return (f32x8)((u32x8)a & INT32_MAX);
}

// The slot with the least value, among some. No value is negative.
BXW_SHARED uint32_t slots_least(f32x8 values, uint32_t among) {
    const u32x8 index = LANE_NUMBERS;
    const u32x8 absent = (((among >> (4 * index)) & 15U) - 1) & 1U << 31;
    return ~greatest8(~(((u32x8)values & (INT32_MAX - 7)) | index | absent)) & 7U;
}

// The greatest of x, y and z, in their places.
BXW_SHARED f32x8 slots_greatest_axis(f32x8 a) {
    return max8(a, max8(SLOTS_PICK(a, 1, 2, 0, 3), SLOTS_PICK(a, 2, 0, 1, 3)));
}

// Of three floats that any word follows.
BXW_SHARED f32x8 slots_of_position(const void *position) {
    const u32x8 three = {~0U, ~0U, ~0U, 0, ~0U, ~0U, ~0U, 0};
    return (f32x8)((u32x8)slots_twice(position) & three);
}

BXW_SHARED f32x8 slots_grid_origin(const bxw_wide8_node *node) {
    return slots_of_position(&node->grid);
}

// As bxw_wide_cell.
BXW_SHARED f32x8 slots_grid_cell(const bxw_wide8_node *node) {
    const u32x8 shifts = {21, 11, 1, 0, 21, 11, 1, 0};
    const uint32_t ten = 0x7fe00000U;
    return (f32x8)((node->grid.cells << shifts) & (u32x8){ten, ten, ten, 0, ten, ten, ten, 0});
}

// Those that may hold an active face.
BXW_SHARED uint32_t slots_present(const bxw_wide8_node *node) {
    return node->links.present & (0U - (node->grid.cells != 0));
}

#endif
