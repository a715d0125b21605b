// A tree in memory. Node 0 is the root in every layout, and a "record" is a place in the order of
// the leaves.
#ifndef BOXWOOD_DETAIL_NODES_H
#define BOXWOOD_DETAIL_NODES_H

#include "boxwood/detail/mesh.h"

// The builders keep within these depths, and the traversal stacks are sized by them.
enum { BXW_BINARY_MAX_DEPTH = 128, BXW_WIDE_MAX_DEPTH = 64 };

// ---- The binary layout, which is also what every builder makes. Node 0 has one child.
// Where both children are leaves, the records of the second follow those of the first.

#define BXW_LEAF 0x80000000U
#define BXW_LINK_INDEX 0x3fffffffU

enum { BXW_BINARY_LEAF_SIZE = 16 };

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

// The root's parent is BXW_NONE, or this if many faces are packed into a speck of the tree's
// bounds.
#define BXW_CROWDED_ROOT 0xfffffffeU

// Inner children follow each other in slot order, and so do the records of the leaves.
typedef struct BXW_ALIGN16 bxw_wide_links {
    uint32_t first_child, first_record, present, parent;
} bxw_wide_links;

typedef struct BXW_ALIGN16 bxw_wide_grid {
    bxw_vec origin;
    uint32_t cells; // the top ten bits of each axis's cell size; 0 if nothing below is active
} bxw_wide_grid;

typedef struct bxw_wide8_node {
    bxw_wide_grid grid;
    bxw_wide_links links;
    // [axis][lower or upper][four slots], a byte each. Bit k of a slot says on which side of
    // axis k its child lies, so a ray's signs give the order of its visits.
    uint32_t planes[3][2][2];
} bxw_wide8_node;

BXW_SHARED float bxw_wide_cell(bxw_wide_grid grid, int axis) {
    return bxw_bits_float(grid.cells << (21 - (10 * axis)) & 0x7fe00000U);
}

BXW_SHARED bxw_vec bxw_wide_cells(bxw_wide_grid grid) {
    return bxw_vec_make(bxw_wide_cell(grid, 0), bxw_wide_cell(grid, 1), bxw_wide_cell(grid, 2));
}

BXW_SHARED float bxw_widest_cell(bxw_wide_grid grid) {
    const bxw_vec cell = bxw_wide_cells(grid);
    return bxw_max3(cell.x, cell.y, cell.z);
}

// ---- The wide4 layout: four boxes as floats, measured from their parent's lower corner.

typedef struct BXW_ALIGN16 bxw_wide4_node {
    bxw_vec origin;
    float size; // of its longest side; negative if nothing below is active
    bxw_wide_links links;
    float planes[3][2][4];
} bxw_wide4_node;

// ---- The compact layout: a node is a box on one grid over the whole mesh, and a link. Siblings
// follow each other, and are all inner or all leaves. A leaf is one face, and is its own record.

#define BXW_LAST_SIBLING 0x40000000U

enum { BXW_COMPACT_CELLS = 65535 };

typedef struct BXW_ALIGN16 bxw_compact_node {
    uint32_t axes[3]; // lower | upper << 16; reversed if nothing below is active
    uint32_t link;    // the first child, or BXW_LEAF and the face; and BXW_LAST_SIBLING
} bxw_compact_node;

typedef struct BXW_ALIGN16 bxw_compact_grid {
    bxw_vec origin, cell;
} bxw_compact_grid;

// ---- Any layout

// What a slot holds: `count` records from `first`, or with a count of 0 the node `first`.
typedef struct bxw_link {
    uint32_t first, count;
} bxw_link;

BXW_SHARED bxw_link bxw_binary_link(bxw_binary_child child) {
    const bxw_link link = {child.link & BXW_LINK_INDEX, child.link & BXW_LEAF ? child.count : 0};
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
typedef struct bxw_tree_data {
    const void *nodes;
    const bxw_record *records; // not in the compact layout
    const uint32_t *faces;     // of each record; likewise
    const bxw_compact_grid *grid;
    bxw_layout layout;
    uint32_t geometry_count;
    const uint32_t *firsts; // if gathered: each geometry's first primitive, and the end
    uint32_t tag;           // if not: that of every face

    // A scene's; see instances.h.
    uint32_t world_count;
    const struct bxw_world *worlds; // the shared one and then the others; NULL unless it is a scene
    const struct bxw_instance *instances;
    const uint32_t *entries;
    // The first instance that leaves distances undefined, or BXW_NONE: of all, and then of each of
    // `worlds`. NULL if no shape needs an even scale.
    const uint32_t *uneven;
    bxw_box bounds;

    const struct bxw_shell *shell; // for winding numbers; NULL until they are first needed
    bxw_mesh mesh; // the compact layout's; and the vertices of any tree with an origin
} bxw_tree_data;

// use(constant), for the constant that equals `layout`.
#define BXW_FOR_LAYOUT(layout, use)                                                                \
    ((layout) == BXW_LAYOUT_BINARY  ? use(BXW_LAYOUT_BINARY)                                       \
     : (layout) == BXW_LAYOUT_WIDE4 ? use(BXW_LAYOUT_WIDE4)                                        \
     : (layout) == BXW_LAYOUT_WIDE8 ? use(BXW_LAYOUT_WIDE8)                                        \
                                    : use(BXW_LAYOUT_COMPACT))

BXW_SHARED uint32_t bxw_tree_face(bxw_layout layout, const bxw_tree_data *tree, uint32_t record) {
    return layout == BXW_LAYOUT_COMPACT
               ? ((const bxw_compact_node *)tree->nodes)[record].link & BXW_LINK_INDEX
               : tree->faces[record];
}

BXW_SHARED bxw_record bxw_tree_record(bxw_layout layout, const bxw_tree_data *tree,
                                      uint32_t record) {
    if (layout == BXW_LAYOUT_COMPACT) {
        return bxw_mesh_record(&tree->mesh, bxw_tree_face(layout, tree, record));
    }
    bxw_record loaded;
    bxw_load(&loaded, tree->records + record, sizeof loaded);
    return loaded;
}

BXW_SHARED bxw_triangle bxw_tree_triangle(bxw_layout layout, const bxw_tree_data *tree,
                                          uint32_t record) {
    const bxw_record loaded = bxw_tree_record(layout, tree, record);
    return bxw_record_triangle(&loaded);
}

// The best answer so far. Before there is one, `measure` is the query's limit.
typedef struct bxw_winner {
    float measure;
    uint32_t record; // or BXW_NONE
} bxw_winner;

// The one rule behind every answer: the least measure, and on a tie the lowest face.
BXW_SHARED void bxw_winner_offer(bxw_layout layout, bxw_winner *winner, const bxw_tree_data *tree,
                                 float measure, uint32_t record) {
    if (measure < winner->measure ||
        (measure == winner->measure &&
         (winner->record == BXW_NONE ||
          bxw_tree_face(layout, tree, record) < bxw_tree_face(layout, tree, winner->record)))) {
        winner->measure = measure;
        winner->record = record;
    }
}

#endif
