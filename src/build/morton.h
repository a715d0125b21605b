// Morton keys whose bits go to the axes by their lengths, so that cells are near to cubes and a
// flat scene spends none on its thickness.
#ifndef BOXWOOD_BUILD_MORTON_H
#define BOXWOOD_BUILD_MORTON_H

#include "boxwood/box.h"

// From the top, a key has `single` bits of the longest axis, `paired` bits of each of the two
// longest, and then bits of all three.
typedef struct morton_grid {
    bxw_vec lower, size; // longest axis first
    int axes[3];
    uint32_t single, paired;
} morton_grid;

BXW_SHARED bxw_vec morton_sorted(const int axes[3], bxw_vec a) {
    return bxw_vec_make(bxw_component(a, axes[0]), bxw_component(a, axes[1]),
                        bxw_component(a, axes[2]));
}

// About log2(longer / shorter).
BXW_SHARED uint32_t morton_octaves(float longer, float shorter) {
    return (bxw_float_bits(longer) - bxw_float_bits(shorter) + (1U << 22)) >> 23;
}

BXW_SHARED morton_grid morton_grid_make(bxw_box bounds) {
    const bxw_vec extent = bxw_box_size(bounds);
    const bxw_vec size = bxw_vec_make(fabsf(extent.x), fabsf(extent.y), fabsf(extent.z));
    morton_grid grid;
    const int y_or_z = size.y >= size.z ? 1 : 2;
    const int z_or_y = 3 - y_or_z;
    grid.axes[0] = size.x >= bxw_component(size, y_or_z) ? 0 : y_or_z;
    grid.axes[2] = size.x < bxw_component(size, z_or_y) ? 0 : z_or_y;
    grid.axes[1] = 3 - grid.axes[0] - grid.axes[2];
    grid.lower = morton_sorted(grid.axes, bounds.lower);
    grid.size = morton_sorted(grid.axes, size);
    grid.single = bxw_umin(morton_octaves(grid.size.x, grid.size.y), 31);
    grid.paired = bxw_umin(morton_octaves(grid.size.y, grid.size.z), (32 - grid.single) / 2);
    return grid;
}

// A coordinate as a 32-bit fraction of its axis.
BXW_SHARED uint32_t morton_fraction(float offset, float size) {
    return (uint32_t)(bxw_min(bxw_max(offset / size, 0), 0x1.fffffep-1F) * 0x1p32F);
}

// The top 16 bits, moved to every second bit from the top.
BXW_SHARED uint32_t morton_spread2(uint32_t bits) {
    bits &= 0xffff0000U;
    bits = (bits | bits >> 8) & 0xff00ff00U;
    bits = (bits | bits >> 4) & 0xf0f0f0f0U;
    bits = (bits | bits >> 2) & 0xccccccccU;
    return (bits | bits >> 1) & 0xaaaaaaaaU;
}

// The top 11 bits, moved to every third bit from the top.
BXW_SHARED uint32_t morton_spread3(uint32_t bits) {
    bits &= 0xffe00000U;
    bits = (bits | bits >> 16) & 0xff0000e0U;
    bits = (bits | bits >> 8) & 0xf00f00e0U;
    bits = (bits | bits >> 4) & 0xc30c30c2U;
    return (bits | bits >> 2) & 0x92492492U;
}

BXW_SHARED uint32_t morton_top(uint32_t bits, uint32_t count) {
    return bits & ~(uint32_t)(0xffffffffULL >> count);
}

// The key of three fractions, that of the longest axis first.
BXW_SHARED uint32_t morton_mix(const morton_grid *grid, uint32_t x, uint32_t y, uint32_t z) {
    const uint32_t singles = morton_top(x, grid->single);
    x <<= grid->single;
    const uint32_t pairs = morton_top(morton_spread2(x) | morton_spread2(y) >> 1, 2 * grid->paired);
    x <<= grid->paired;
    y <<= grid->paired;
    const uint32_t triples = morton_spread3(x) | morton_spread3(y) >> 1 | morton_spread3(z) >> 2;
    return singles | (pairs | triples >> grid->paired >> grid->paired) >> grid->single;
}

BXW_SHARED uint32_t morton_key(const morton_grid *grid, bxw_vec point) {
    const bxw_vec offset = bxw_subtract(morton_sorted(grid->axes, point), grid->lower);
    return morton_mix(grid, morton_fraction(offset.x, grid->size.x),
                      morton_fraction(offset.y, grid->size.y),
                      morton_fraction(offset.z, grid->size.z));
}

#endif
