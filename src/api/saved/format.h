// Version 1 of a saved tree's bytes, which docs/saved-trees.md describes. Files outlive the code,
// so a change here is a new version, and the reader goes on taking this one.
#ifndef BOXWOOD_API_SAVED_FORMAT_H
#define BOXWOOD_API_SAVED_FORMAT_H

#include "api/tree.h"
#include "boxwood/saved.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are read in place");

enum { SAVED_VERSION = 1, SAVED_ALIGNMENT = 8 };

typedef struct saved_head {
    char magic[sizeof BXW_SAVED_MAGIC - 1];
    uint64_t version;
} saved_head;

typedef struct saved_tail {
    uint64_t tree_count, checksum;
} saved_tail;

typedef struct saved_options {
    uint8_t quality, builder, layout, pairing, search_radius, bin_count, max_leaf_size, group_size;
    uint8_t fixed_groups, has_bounds, far, zero;
    float cost_limit;
    double lower[3], upper[3];
    int64_t face_capacity, vertex_capacity;
} saved_options;

typedef struct saved_tree {
    uint32_t is_scene, precise;
    uint32_t geometry_count, instance_count, tree_count;
    uint32_t node_count; // of the hierarchy; 0 without one
    uint32_t pair_count, crowded;
    float length_factor;
    uint32_t label_count;
    saved_options options;
} saved_tree;

typedef struct saved_geometry {
    uint32_t shape, flags, vertex_count, face_count;
} saved_geometry;

typedef struct saved_instance {
    double matrix[12];
    int32_t tree_index, id, mask, world, group, open_levels;
} saved_instance;

_Static_assert(sizeof(saved_tree) == 120 && sizeof(saved_instance) == 120, "no padding");

// Walks over the arrays of a file. With a NULL base it only counts their bytes.
typedef struct saved_cursor {
    char *base;
    size_t used, size;
} saved_cursor;

// NULL if the array is not all there; the cursor has then overrun.
void *saved_take(saved_cursor *cursor, size_t bytes);

#define SAVED_TAKE(cursor, type, count) ((type *)saved_take(cursor, sizeof(type) * (size_t)(count)))

static inline bool saved_overran(const saved_cursor *cursor) {
    return cursor->used > cursor->size;
}

// Points the views of a geometry, whose counts and shape are set, at the next arrays.
void saved_take_geometry(saved_cursor *cursor, bool precise, bxw_geometry *geometry);

// How faces are grouped, without the boxes, which are fitted again.
typedef struct bxw_hierarchy {
    saved_tree *tree;
    uint32_t *faces;   // in the order of the leaves
    uint32_t *present; // wide: of each node, depth first
    uint8_t *levels;   // binary: of the joint before each place but the first
} bxw_hierarchy;

bxw_hierarchy saved_take_hierarchy(saved_cursor *cursor, saved_tree *tree, uint32_t face_count);

// Continues a checksum, which starts at 0, over whole words.
uint64_t saved_checksum(uint64_t sum, const void *bytes, size_t size);

saved_options saved_options_from(const bxw_tree *tree);
bxw_build_options saved_options_to(const saved_options *saved);

#endif
