// A tree in memory: its triangles and its node layouts. Node 0 is the root in every layout.
#ifndef BOXWOOD_DETAIL_NODES_H
#define BOXWOOD_DETAIL_NODES_H

#include "boxwood/detail/box.h"

// The builders keep within these depths, and the traversal stacks are sized by them.
enum { BXW_BINARY_MAX_DEPTH = 128, BXW_WIDE_MAX_DEPTH = 64 };

// ---- Triangles, stored in the order of the leaves. A place in that order is a "record".

typedef struct bxw_corner {
    bxw_vec position; // NaN in all three corners of an inactive face
    uint32_t vertex;  // BXW_NONE in all three if an index was out of range
} bxw_corner;

typedef struct BXW_ALIGN16 bxw_record {
    bxw_corner corners[3];
} bxw_record;

BXW_SHARED bxw_triangle bxw_record_triangle(const bxw_record *record) {
    const bxw_triangle triangle = {record->corners[0].position, record->corners[1].position,
                                   record->corners[2].position};
    return triangle;
}

// ---- The binary layout, which is also what every builder makes. Node 0 has one child.
// Where both children are leaves, the records of the second follow those of the first.

#define BXW_LEAF 0x80000000U

typedef struct BXW_ALIGN16 bxw_binary_child {
    bxw_vec lower;
    uint32_t link; // a node, or BXW_LEAF and the first record
    bxw_vec upper;
    uint32_t count; // records below
} bxw_binary_child;

typedef struct bxw_binary_node {
    bxw_binary_child children[2];
} bxw_binary_node;

BXW_SHARED bxw_box bxw_binary_box(bxw_binary_child child) {
    return bxw_box_make(child.lower, child.upper);
}

BXW_SHARED bxw_binary_child bxw_binary_make(bxw_box box, uint32_t link, uint32_t count) {
    const bxw_binary_child child = {box.lower, link, box.upper, count};
    return child;
}

// ---- The wide8 layout: eight boxes as bytes on a grid over their parent. After Ylitie, Karras and
// Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017.

enum { BXW_WIDE_SLOTS = 8, BXW_WIDE_LEAF_SIZE = 3, BXW_WIDE_CELLS = 255 };

// `present` has four bits for each slot: the top one for an inner child, or one for each record.
#define BXW_INNER_BITS 0x88888888U

BXW_SHARED uint32_t bxw_slot_bits(uint32_t slot) {
    return 15U << (4 * slot);
}

// Inner children follow each other in slot order, and so do the records of the leaves.
typedef struct BXW_ALIGN16 bxw_wide_links {
    uint32_t first_child, first_record, present, parent;
} bxw_wide_links;

typedef struct BXW_ALIGN16 bxw_wide_grid {
    bxw_vec origin;
    uint32_t cells; // the top ten bits of each axis's cell size; 0 if nothing below is active
} bxw_wide_grid;

typedef struct bxw_wide_node {
    bxw_wide_grid grid;
    bxw_wide_links links;
    // [axis][lower or upper][four slots], a byte each. Bit k of a slot says on which side of
    // axis k its child lies, so a ray's signs give the order of its visits.
    uint32_t planes[3][2][2];
} bxw_wide_node;

BXW_SHARED float bxw_wide_cell(bxw_wide_grid grid, int axis) {
    return bxw_bits_float(grid.cells << (21 - (10 * axis)) & 0x7fe00000U);
}

// ---- Either layout

// What a slot holds: `count` records from `first`, or with a count of 0 the node `first`.
typedef struct bxw_link {
    uint32_t first, count;
} bxw_link;

BXW_SHARED bxw_link bxw_binary_link(bxw_binary_child child) {
    const bxw_link link = {child.link & ~BXW_LEAF, child.link & BXW_LEAF ? child.count : 0};
    return link;
}

BXW_SHARED bxw_link bxw_wide_link(bxw_wide_links links, uint32_t slot) {
    const uint32_t count = bxw_count_bits(links.present >> (4 * slot) & 7U);
    const uint32_t kind = count ? ~BXW_INNER_BITS : BXW_INNER_BITS;
    const uint32_t before = bxw_count_bits(links.present & kind & bxw_bits_below(4 * slot));
    const bxw_link link = {(count ? links.first_record : links.first_child) + before, count};
    return link;
}

// All that a traversal reads.
typedef struct bxw_tree_view {
    const void *nodes;
    const bxw_record *records;
    const uint32_t *faces; // of each record
} bxw_tree_view;

BXW_SHARED bxw_triangle bxw_tree_triangle(bxw_tree_view tree, uint32_t record) {
    bxw_record loaded;
    bxw_load(&loaded, tree.records + record, sizeof loaded);
    return bxw_record_triangle(&loaded);
}

// The best answer so far. Before there is one, `measure` is the query's limit.
typedef struct bxw_winner {
    float measure;
    uint32_t record; // or BXW_NONE
} bxw_winner;

// The one rule behind every answer: the least measure, and on a tie the lowest face.
BXW_SHARED void bxw_winner_offer(bxw_winner *winner, bxw_tree_view tree, float measure,
                                 uint32_t record) {
    if (measure < winner->measure ||
        (measure == winner->measure &&
         (winner->record == BXW_NONE || tree.faces[record] < tree.faces[winner->record]))) {
        winner->measure = measure;
        winner->record = record;
    }
}

#endif
