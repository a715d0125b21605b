// Top-down binned SAH. After Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies",
// 2007. A range of up to SAH_SMALL faces tries every plane between them in place of bins.
//
// It only reorders the faces and sets their joints; the linear builder's pass then makes the nodes.
// Here are its bins and its scratch memory; each back end has its own schedule.
#ifndef BOXWOOD_BUILD_SAH_H
#define BOXWOOD_BUILD_SAH_H

#include "build/binary.h"
#include "build/order.h"

enum { SAH_SMALL = 32 };

typedef struct sah_range {
    uint32_t first, count, level;
} sah_range;

typedef struct sah_split {
    float cost;
    int axis;      // -1 for none
    uint32_t left; // faces, or bins, on the left
} sah_split;

// A node of more than SAH_SMALL faces that is being split. It is kept at first / SAH_SMALL, and its
// bins from 3 * (first / 4), so the memory is linear in the faces whatever the bin count.
typedef struct sah_node {
    sah_range range;     // of another level if this place is unused
    sah_split splits[3]; // the best on each axis
    bxw_atomic_box centres;
} sah_node;

typedef struct BXW_ALIGN16 sah_bin {
    bxw_atomic_box box;
    uint32_t count;
} sah_bin;

typedef struct sah_state {
    // Boxes, with the face in `link` and in `count` the node, or BXW_NONE once that is small.
    bxw_binary_child *faces, *next_faces;
    sah_node *nodes, *next_nodes;
    sah_bin *bins;
    uint32_t *lefts; // whether each face goes left; then how many before it do
    sah_range *smalls;
    uint32_t *small_count;
    uint32_t count, level;
} sah_state;

BXW_SHARED uint32_t sah_node_count(uint32_t face_count) {
    return (face_count / SAH_SMALL) + 1;
}

// The binary nodes are written later, so until then the faces have their memory.
BXW_SHARED sah_state sah_divide(bxw_arena *arena, bxw_binary_node *binary, uint32_t count) {
    sah_state state;
    state.faces = (bxw_binary_child *)binary;
    state.next_faces = binary ? state.faces + count : NULL;
    state.nodes = ARENA_TAKE(arena, sah_node, sah_node_count(count));
    state.next_nodes = ARENA_TAKE(arena, sah_node, sah_node_count(count));
    state.bins = ARENA_TAKE(arena, sah_bin, 3 * (size_t)(count / 4));
    state.lefts = ARENA_TAKE(arena, uint32_t, count + 1);
    state.smalls = ARENA_TAKE(arena, sah_range, count / 2);
    state.small_count = ARENA_TAKE(arena, uint32_t, 1);
    state.count = count;
    state.level = 0;
    return state;
}

// How a node sorts centres into bins.
typedef struct sah_grid {
    bxw_vec lower, scale;
    float shrink;
    uint32_t bin_count;
    sah_bin *bins;
} sah_grid;

BXW_SHARED uint32_t sah_bin_count(const bxw_build_job *job, sah_range range) {
    return bxw_umin(job->plan.bin_count, range.count / 4);
}

BXW_SHARED sah_range sah_side_range(sah_range range, uint32_t left_count, int side) {
    const sah_range part = {range.first + (side ? left_count : 0),
                            side ? range.count - left_count : left_count, range.level + 1};
    return part;
}

BXW_SHARED sah_grid sah_grid_make(bxw_box centres, uint32_t bin_count) {
    const bxw_vec size = bxw_box_size(centres);
    const float bins = (float)bin_count;
    const sah_grid grid = {centres.lower,
                           {bins / size.x, bins / size.y, bins / size.z},
                           bxw_normaliser(bxw_magnitude(size)),
                           bin_count,
                           NULL};
    return grid;
}

// An inactive face goes in the last bin.
BXW_SHARED uint32_t sah_bin_of(const sah_grid *grid, bxw_binary_child face, int axis) {
    const bxw_vec offset = bxw_subtract(bxw_box_centre(bxw_binary_box(face)), grid->lower);
    const float bin = bxw_component(offset, axis) * bxw_component(grid->scale, axis);
    return (uint32_t)(int32_t)bxw_min(bin, (float)(grid->bin_count - 1));
}

#endif
