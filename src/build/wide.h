// The boxes of a wide node, and the refit of a wide tree.
#ifndef BOXWOOD_BUILD_WIDE_H
#define BOXWOOD_BUILD_WIDE_H

#include <float.h>

#include "build/mesh.h"
#include "build/octet.h"

// The least ten-bit float such that the cells cover `size`.
BXW_SHARED uint32_t wide_cell_code(float size, float longest) {
    // A flat node gets some thickness, so that its box tests stay clear of slow denormals.
    const float cell = bxw_max(size, longest * 0x1p-24F) * (1.0F / BXW_WIDE_CELLS);
    return (bxw_float_bits(bxw_max(cell, FLT_MIN)) + bxw_bits_below(21)) >> 21;
}

BXW_SHARED bxw_wide_grid wide_grid_make(bxw_box box) {
    bxw_wide_grid grid = {{0, 0, 0}, 0};
    if (!bxw_box_is_empty(box)) {
        const bxw_vec size = bxw_box_size(box);
        const float longest = bxw_magnitude(size);
        grid.origin = box.lower;
        grid.cells = wide_cell_code(size.x, longest) | wide_cell_code(size.y, longest) << 10 |
                     wide_cell_code(size.z, longest) << 20;
    }
    return grid;
}

// Rounds outwards, to within BXW_BYTE_PAD. An empty box comes out with its sides reversed.
BXW_SHARED void wide_store_box(bxw_wide_node *node, bxw_wide_grid grid, uint32_t slot,
                               bxw_box box) {
    const float cells = BXW_WIDE_CELLS;
    const bxw_vec lower = bxw_subtract(box.lower, grid.origin);
    const bxw_vec upper = bxw_subtract(box.upper, grid.origin);
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float inverse = bxw_rough_divide(1, bxw_wide_cell(grid, axis));
        const float below = bxw_component(lower, axis) * inverse;
        const float above = cells - (bxw_component(upper, axis) * inverse);
        ((uint8_t *)node->planes[axis][0])[slot] = (uint8_t)bxw_min(below, cells);
        ((uint8_t *)node->planes[axis][1])[slot] =
            (uint8_t)(BXW_WIDE_CELLS - (int)bxw_max(bxw_min(above, cells), 0));
    }
}

typedef struct bxw_wide_refit_job {
    uint32_t count;
    bxw_mesh mesh;
    bxw_record *records;
    bxw_wide_node *nodes;
    bxw_binary_child *boxes; // scratch: each node's exact box
} bxw_wide_refit_job;

BXW_SHARED void wide_move_step(const bxw_wide_refit_job *job, uint32_t record) {
    mesh_move_record(&job->mesh, &job->records[record]);
}

BXW_SHARED bxw_box wide_slot_box(const bxw_wide_refit_job *job, bxw_wide_links links,
                                 uint32_t slot) {
    const bxw_link link = bxw_wide_link(links, slot);
    bxw_box box = bxw_box_empty();
    if (links.present & 8U << (4 * slot)) {
        bxw_binary_child child;
        load_fresh(&child, &job->boxes[link.first], sizeof child);
        box = bxw_binary_box(child);
    }
    BXW_UNROLL
    for (uint32_t k = 0; k < BXW_WIDE_LEAF_SIZE; k++) {
        if (k < link.count) {
            const bxw_record record = job->records[link.first + k];
            box = bxw_box_union(box, record_box(&record));
        }
    }
    return box;
}

// An octet's step, once the records and the deeper levels are done. An idle octet passes BXW_NONE.
BXW_SHARED void wide_refit_step(const bxw_wide_refit_job *job, uint32_t index) {
    const bxw_wide_links nothing = {0, 0, 0, 0};
    const bxw_wide_links links = index != BXW_NONE ? job->nodes[index].links : nothing;
    bxw_box boxes[OCTET_SIZE];
    OCTET_EACH(l) {
        boxes[l] = wide_slot_box(job, links, octet_lane(l));
    }
    const bxw_box all = octet_union(boxes);
    if (index == BXW_NONE) {
        return;
    }
    const bxw_wide_grid grid = wide_grid_make(all);
    OCTET_EACH(l) {
        wide_store_box(&job->nodes[index], grid, octet_lane(l), boxes[l]);
    }
    if (octet_lane(0) == 0) {
        job->nodes[index].grid = grid;
        job->boxes[index] = bxw_binary_make(all, 0, 0);
    }
}

#endif
