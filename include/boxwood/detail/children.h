// The children of a node as a query sees them, whatever the layout. Callers pass the layout as a
// constant, so each traversal compiles to code for one layout.
//
// Boxes come relative to the query's position, and padded by more than the primitive tests and the
// box tests can err together. No box then hides a face that would win or tie, which is why the tree
// never changes an answer. docs/architecture.md derives the padding.
#ifndef BOXWOOD_DETAIL_CHILDREN_H
#define BOXWOOD_DETAIL_CHILDREN_H

#include "boxwood/detail/nodes.h"

#define BXW_PAD_PER_DISTANCE 0x1p-20F
#define BXW_PAD_PER_SIZE 0x1p-17F
// Covers underflow in the box tests. It only ever widens a box, so it cannot change an answer.
#define BXW_PAD_FLOOR 0x1p-100F

// A byte placed in the mantissa of 2^15 reads as 2^15 plus the byte: no conversion is needed.
#define BXW_BYTE_BIAS 32768.0F
// What that bias, and the rounding of a box to bytes, can cost, in cells.
#define BXW_BYTE_PAD 0x1p-6F

// Side s (0 lower, 1 upper) of child k is at base[axis][s] + unit[axis] * code(axis, s, k).
typedef struct bxw_children {
    float base[3][2];
    float unit[3];
    uint32_t codes[3][2][2]; // two floats, or eight bytes
    uint32_t present;        // as in a wide node, less the slots known to be inactive
    bxw_wide_links wide;
    bxw_link binary[2];
} bxw_children;

BXW_SHARED uint32_t bxw_layout_width(bxw_layout layout) {
    return layout == BXW_LAYOUT_BINARY ? 2 : BXW_WIDE_SLOTS;
}

BXW_SHARED float bxw_padding(bxw_vec offset, float size) {
    return fmaf(bxw_magnitude(offset), BXW_PAD_PER_DISTANCE,
                fmaf(size, BXW_PAD_PER_SIZE, BXW_PAD_FLOOR));
}

BXW_SHARED void bxw_binary_children(bxw_children *children, const bxw_binary_node *source,
                                    bxw_vec from) {
    bxw_binary_node node;
    bxw_load(&node, source, sizeof node);
    children->present = 0;
    BXW_UNROLL
    for (int slot = 0; slot < 2; slot++) {
        const bxw_box box = bxw_binary_box(node.children[slot]);
        const bxw_vec lower = bxw_subtract(box.lower, from);
        const bxw_vec upper = bxw_subtract(box.upper, from);
        const float pad = bxw_padding(lower, bxw_magnitude(bxw_box_size(box)));
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            children->codes[axis][0][slot] = bxw_float_bits(bxw_component(lower, axis) - pad);
            children->codes[axis][1][slot] = bxw_float_bits(bxw_component(upper, axis) + pad);
            children->base[axis][slot] = 0;
            children->unit[axis] = 1;
        }
        children->binary[slot] = bxw_binary_link(node.children[slot]);
const uint32_t kind = children->binary[slot].count ? 1 : 8;
children->present |= bxw_box_is_empty(box) ? 0 : kind << (4 * slot);
    }
}

BXW_SHARED void bxw_wide_children(bxw_children *children, const bxw_wide_node *source,
                                  bxw_vec from) {
    bxw_wide_node node;
    bxw_load(&node, source, sizeof node);
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        children->unit[axis] = bxw_wide_cell(node.grid, axis);
    }
    const bxw_vec offset = bxw_subtract(node.grid.origin, from);
    const float cell = bxw_max3(children->unit[0], children->unit[1], children->unit[2]);
    const float pad = bxw_padding(offset, cell * (float)BXW_WIDE_CELLS);
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float start = bxw_component(offset, axis);
        const float unit = children->unit[axis];
        children->base[axis][0] = fmaf(unit, -BXW_BYTE_BIAS - BXW_BYTE_PAD, start - pad);
        children->base[axis][1] = fmaf(unit, -BXW_BYTE_BIAS + BXW_BYTE_PAD, start + pad);
        // Word by word: nvcc 13.0 drops two thirds of a memcpy between these two arrays.
        BXW_UNROLL
        for (int k = 0; k < 4; k++) {
            children->codes[axis][k / 2][k % 2] = node.planes[axis][k / 2][k % 2];
        }
    }
    children->wide = node.links;
    children->present = node.grid.cells ? node.links.present : 0;
}

BXW_SHARED void bxw_children_load(bxw_layout layout, bxw_children *children, bxw_tree_view tree,
                                  uint32_t node, bxw_vec from) {
    if (layout == BXW_LAYOUT_BINARY) {
        bxw_binary_children(children, (const bxw_binary_node *)tree.nodes + node, from);
    } else {
        bxw_wide_children(children, (const bxw_wide_node *)tree.nodes + node, from);
    }
}

BXW_SHARED float bxw_children_code(bxw_layout layout, const bxw_children *children, int axis,
                                   int side, uint32_t slot) {
    const uint32_t low = children->codes[axis][side][0];
    const uint32_t high = children->codes[axis][side][1];
    if (layout == BXW_LAYOUT_BINARY) {
        return bxw_bits_float(slot ? high : low);
    }
    const uint32_t bias = bxw_float_bits(BXW_BYTE_BIAS);
    const uint32_t word = slot < 4 ? low : high;
    return bxw_bits_float(BXW_DEVICE_OR_HOST(__byte_perm(bias, word, 0x3040U | (slot & 3U) << 4),
                                             bias | (word >> (8 * (slot & 3U)) & 255U) << 8));
}

// The rank of a plane's position times `sign`.
BXW_SHARED int32_t bxw_children_plane(bxw_layout layout, const bxw_children *children, int axis,
                                      int side, uint32_t slot, float sign) {
    const float code = bxw_children_code(layout, children, axis, side, slot);
    const float unit = sign * children->unit[axis];
    return bxw_float_rank(layout == BXW_LAYOUT_BINARY
                              ? code * unit
                              : fmaf(code, unit, sign * children->base[axis][side]));
}

BXW_SHARED bxw_link bxw_children_link(bxw_layout layout, const bxw_children *children, uint32_t slot) {
    if (layout == BXW_LAYOUT_BINARY) {
        const bxw_link left = children->binary[0];
        const bxw_link right = children->binary[1];
        return slot ? right : left;
    }
    return bxw_wide_link(children->wide, slot);
}

#endif
