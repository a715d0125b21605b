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
    uint32_t codes[3][2][BXW_WIDE_SLOTS]; // a float for each slot, or in wide8 a byte
    uint32_t present;                     // as in a wide node, less the slots known to be inactive
    bxw_wide_links wide;                  // in every layout but binary
    bxw_link binary[2];
} bxw_children;

BXW_SHARED uint32_t bxw_layout_width(bxw_layout layout) {
    const uint32_t wide = layout == BXW_LAYOUT_WIDE4 ? 4 : BXW_WIDE_SLOTS;
    return layout == BXW_LAYOUT_BINARY ? 2 : wide;
}

BXW_SHARED bool bxw_layout_is_wide(bxw_layout layout) {
    return layout == BXW_LAYOUT_WIDE4 || layout == BXW_LAYOUT_WIDE8;
}

BXW_SHARED uint32_t bxw_layout_code_words(bxw_layout layout) {
    return layout == BXW_LAYOUT_WIDE8 ? 2 : bxw_layout_width(layout);
}

// `slack` multiplies it, for queries that have more roundings to cover.
BXW_SHARED float bxw_padding(bxw_vec offset, float size, float slack) {
    return fmaf(bxw_magnitude(offset), BXW_PAD_PER_DISTANCE * slack,
                fmaf(size, BXW_PAD_PER_SIZE * slack, BXW_PAD_FLOOR));
}

BXW_SHARED void bxw_binary_children(bxw_children *children, const bxw_binary_node *source,
                                    bxw_vec from, float slack) {
    bxw_binary_node node;
    bxw_load(&node, source, sizeof node);
    children->present = 0;
    BXW_UNROLL
    for (int slot = 0; slot < 2; slot++) {
        const bxw_box box = bxw_binary_box(node.children[slot]);
        const bxw_vec lower = bxw_subtract(box.lower, from);
        const bxw_vec upper = bxw_subtract(box.upper, from);
        const float pad = bxw_padding(lower, bxw_magnitude(bxw_box_size(box)), slack);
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

// For codes that count `unit`s from `origin`, over a box whose longest side is `size`.
BXW_SHARED void bxw_children_frame(bxw_children *children, bxw_vec origin, bxw_vec unit, float size,
                                   bxw_vec from, float slack) {
    const bxw_vec offset = bxw_subtract(origin, from);
    const float pad = bxw_padding(offset, size, slack);
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        children->unit[axis] = bxw_component(unit, axis);
        children->base[axis][0] = bxw_component(offset, axis) - pad;
        children->base[axis][1] = bxw_component(offset, axis) + pad;
    }
}

BXW_SHARED void bxw_wide4_children(bxw_children *children, const bxw_wide4_node *source,
                                   bxw_vec from, float slack) {
    bxw_wide4_node node;
    bxw_load(&node, source, sizeof node);
    bxw_children_frame(children, node.origin, bxw_vec_make(1, 1, 1), node.size, from, slack);
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        BXW_UNROLL
        for (int k = 0; k < 8; k++) {
            children->codes[axis][k / 4][k % 4] = bxw_float_bits(node.planes[axis][k / 4][k % 4]);
        }
    }
    children->wide = node.links;
    children->present = node.size >= 0 ? node.links.present : 0;
}

BXW_SHARED void bxw_wide8_children(bxw_children *children, const bxw_wide8_node *source,
                                   bxw_vec from, float slack) {
    bxw_wide8_node node;
    bxw_load(&node, source, sizeof node);
    bxw_children_frame(children, node.grid.origin, bxw_wide_cells(node.grid),
                       bxw_widest_cell(node.grid) * (float)BXW_WIDE_CELLS, from, slack);
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        float *base = children->base[axis];
        base[0] = fmaf(children->unit[axis], -BXW_BYTE_BIAS - BXW_BYTE_PAD, base[0]);
        base[1] = fmaf(children->unit[axis], -BXW_BYTE_BIAS + BXW_BYTE_PAD, base[1]);
        // Word by word: nvcc 13.0 drops part of a memcpy between arrays of arrays.
        BXW_UNROLL
        for (int k = 0; k < 4; k++) {
            children->codes[axis][k / 2][k % 2] = node.planes[axis][k / 2][k % 2];
        }
    }
    children->wide = node.links;
    children->present = node.grid.cells ? node.links.present : 0;
}

BXW_SHARED bool bxw_compact_is_empty(bxw_compact_node node) {
    return (node.axes[0] & 0xffffU) > node.axes[0] >> 16;
}

// Reads eight nodes whatever the group's size; the array ends with room for that.
BXW_SHARED void bxw_compact_children(bxw_children *children, const bxw_tree_data *tree,
                                     uint32_t node, bxw_vec from, float slack) {
    const bxw_compact_node *nodes = (const bxw_compact_node *)tree->nodes;
    const uint32_t first = nodes[node].link & BXW_LINK_INDEX;
    bxw_compact_grid grid;
    bxw_load(&grid, tree->grid, sizeof grid);
    bxw_children_frame(children, grid.origin, grid.cell,
                       bxw_magnitude(grid.cell) * (float)BXW_COMPACT_CELLS, from, slack);
    const bxw_wide_links none = {first, first, 0, 0};
    children->wide = none;
    children->present = 0;
    bool ended = false;
    BXW_UNROLL
    for (uint32_t slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
        bxw_compact_node child;
        bxw_load(&child, nodes + first + slot, sizeof child);
        const uint32_t kind = (child.link & BXW_LEAF ? 1U : 8U) << (4 * slot);
        children->wide.present |= ended ? 0 : kind;
        children->present |= ended || bxw_compact_is_empty(child) ? 0 : kind;
        ended |= (child.link & BXW_LAST_SIBLING) != 0;
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            // As for bytes, the mantissa of 2^23 turns an integer into a float.
            const uint32_t bias = bxw_float_bits(0x1p23F);
            const float lower = bxw_bits_float(bias | (child.axes[axis] & 0xffffU)) - 0x1p23F;
            const float upper = bxw_bits_float(bias | child.axes[axis] >> 16) - 0x1p23F;
            children->codes[axis][0][slot] = bxw_float_bits(lower);
            children->codes[axis][1][slot] = bxw_float_bits(upper);
        }
    }
}

BXW_SHARED void bxw_children_load(bxw_layout layout, bxw_children *children,
                                  const bxw_tree_data *tree, uint32_t node, bxw_vec from,
                                  float slack) {
    const bxw_wide_links unused = {0, 0, 0, 0};
    const bxw_link nothing = {0, 0};
    children->wide = unused;
    children->binary[0] = children->binary[1] = nothing;
    if (layout == BXW_LAYOUT_BINARY) {
        bxw_binary_children(children, (const bxw_binary_node *)tree->nodes + node, from, slack);
    } else if (layout == BXW_LAYOUT_WIDE4) {
        bxw_wide4_children(children, (const bxw_wide4_node *)tree->nodes + node, from, slack);
    } else if (layout == BXW_LAYOUT_WIDE8) {
        bxw_wide8_children(children, (const bxw_wide8_node *)tree->nodes + node, from, slack);
    } else {
        bxw_compact_children(children, tree, node, from, slack);
    }
}

BXW_SHARED float bxw_children_code(bxw_layout layout, const bxw_children *children, int axis,
                                   int side, uint32_t slot) {
    if (layout != BXW_LAYOUT_WIDE8) {
        return bxw_bits_float(children->codes[axis][side][slot]);
    }
    const uint32_t bias = bxw_float_bits(BXW_BYTE_BIAS);
    const uint32_t low = children->codes[axis][side][0];
    const uint32_t high = children->codes[axis][side][1];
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

BXW_SHARED bxw_link bxw_children_link(bxw_layout layout, const bxw_children *children,
                                      uint32_t slot) {
    if (layout == BXW_LAYOUT_BINARY) {
        const bxw_link left = children->binary[0];
        const bxw_link right = children->binary[1];
        return slot ? right : left;
    }
    return bxw_wide_link(children->wide, slot);
}

#endif
