// Stores and reads the boxes of a node in either wide layout.
#ifndef BOXWOOD_BUILD_WIDE_H
#define BOXWOOD_BUILD_WIDE_H

#include <float.h>

#include "build/octet.h"
#include "build/team.h"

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

BXW_SHARED float wide8_inverse_cell(bxw_wide_grid grid, int axis) {
    return bxw_rough_divide(1, bxw_wide_cell(grid, axis));
}

// These two round outwards, to within BXW_BYTE_PAD. An empty box comes out with its sides reversed.
BXW_SHARED int wide8_lower_byte(float offset, float inverse) {
    return (int)bxw_min(offset * inverse, BXW_WIDE_CELLS);
}

BXW_SHARED int wide8_upper_byte(float offset, float inverse) {
    const float cells = BXW_WIDE_CELLS;
    return BXW_WIDE_CELLS - (int)bxw_max(bxw_min(cells - (offset * inverse), cells), 0);
}

BXW_SHARED void wide8_store_box(bxw_wide8_node *node, bxw_wide_grid grid, uint32_t slot,
                                bxw_box box) {
    const bxw_vec lower = bxw_subtract(box.lower, grid.origin);
    const bxw_vec upper = bxw_subtract(box.upper, grid.origin);
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float inverse = wide8_inverse_cell(grid, axis);
        ((uint8_t *)node->planes[axis][0])[slot] =
            (uint8_t)wide8_lower_byte(bxw_component(lower, axis), inverse);
        ((uint8_t *)node->planes[axis][1])[slot] =
            (uint8_t)wide8_upper_byte(bxw_component(upper, axis), inverse);
    }
}

BXW_SHARED void wide4_store_box(bxw_wide4_node *node, bxw_vec origin, uint32_t slot, bxw_box box) {
    const bool empty = bxw_box_is_empty(box);
    const float far_away = 0x1p124F;
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float start = bxw_component(origin, axis);
        node->planes[axis][0][slot] = empty ? far_away : bxw_component(box.lower, axis) - start;
        node->planes[axis][1][slot] = empty ? -far_away : bxw_component(box.upper, axis) - start;
    }
}

BXW_SHARED void wide4_store_frame(bxw_wide4_node *node, bxw_vec origin, bxw_box all) {
    node->origin = origin;
    node->size = bxw_box_is_empty(all) ? -1 : bxw_magnitude(bxw_box_size(all));
}

BXW_SHARED bxw_wide_links *wide_links(const bxw_build_job *job, uint32_t node) {
    return job->plan.layout == BXW_LAYOUT_WIDE4 ? &((bxw_wide4_node *)job->nodes)[node].links
                                                : &((bxw_wide8_node *)job->nodes)[node].links;
}

// An octet stores the boxes of a node's slots, and `all`, their union.
BXW_SHARED void wide_store_boxes(const bxw_build_job *job, uint32_t index,
                                 const uint32_t slots[OCTET_SIZE], const bxw_box boxes[OCTET_SIZE],
                                 bxw_box all) {
    const bxw_wide_grid grid = wide_grid_make(all);
    if (job->plan.layout == BXW_LAYOUT_WIDE4) {
        bxw_wide4_node *node = (bxw_wide4_node *)job->nodes + index;
        OCTET_EACH(l) {
            if (slots[l] < 4) {
                wide4_store_box(node, grid.origin, slots[l], boxes[l]);
            }
        }
        if (octet_lane(0) == 0) {
            wide4_store_frame(node, grid.origin, all);
        }
    } else {
        bxw_wide8_node *node = (bxw_wide8_node *)job->nodes + index;
        OCTET_EACH(l) {
            wide8_store_box(node, grid, slots[l], boxes[l]);
        }
        if (octet_lane(0) == 0) {
            node->grid = grid;
        }
    }
}

// The greatest of eight bytes.
BXW_SHARED uint32_t wide_top_byte(const uint32_t words[2]) {
    uint32_t top = 0;
    BXW_UNROLL
    for (int k = 0; k < 8; k++) {
        top = bxw_umax(top, words[k / 4] << (8 * (k % 4)));
    }
    return top >> 24;
}

// A node's own box, from those of its slots. In wide8 it is up to one cell too large, which is what
// lets a refit do without scratch memory.
BXW_SHARED bxw_box wide_node_box(const bxw_build_job *job, uint32_t index) {
    bxw_vec origin;
    float size[3];
    bool empty;
    if (job->plan.layout == BXW_LAYOUT_WIDE4) {
        const bxw_wide4_node *node = (const bxw_wide4_node *)job->nodes + index;
        origin = node->origin;
        empty = node->size < 0;
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float *upper = node->planes[axis][1];
            size[axis] = bxw_max(bxw_max3(upper[0], upper[1], upper[2]), upper[3]);
        }
    } else {
        const bxw_wide8_node *node = (const bxw_wide8_node *)job->nodes + index;
        const bxw_wide_grid grid = node->grid;
        origin = grid.origin;
        empty = !grid.cells;
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            size[axis] = bxw_wide_cell(grid, axis) * (float)wide_top_byte(node->planes[axis][1]);
        }
    }
    // The factor undoes the rounding of the slots' boxes, and the limit keeps the sum of the cells
    // of many levels from an overflow.
    const bxw_vec upper =
        bxw_add_scaled(origin, bxw_vec_make(size[0], size[1], size[2]), 1 + 0x1p-14F);
    const float limit = 2 * (float)BXW_MAX_COORDINATE;
    const bxw_vec capped =
        bxw_vec_make(bxw_min(upper.x, origin.x + limit), bxw_min(upper.y, origin.y + limit),
                     bxw_min(upper.z, origin.z + limit));
    return empty ? bxw_box_empty() : bxw_box_make(origin, capped);
}

// The job counts nodes, and its stage is where they were. Threads in a row take words in a row.
BXW_SHARED void relocate_step(const bxw_build_job *job, const void *unused, uint32_t index) {
    (void)unused;
    const size_t bytes = bxw_node_bytes(job->plan.layout);
    for (size_t word = index; word < job->count * bytes / sizeof(bxw_wide_links);
         word += job->count) {
        ((bxw_wide_links *)job->nodes)[word] = ((const bxw_wide_links *)job->stage)[word];
    }
}

TEAM_FUNCTION void relocate_stage(const bxw_team *team) {
    if (team_leads(team)) {
        team->job->header->data.nodes = team->job->nodes;
    }
    TEAM_EACH(team, relocate_step, NULL, team->job->count);
}

// A level of a wide tree.
typedef struct wide_level {
    uint32_t index, first, count;
    bool breadth_first;
} wide_level;

// The top levels have so few nodes that a narrow team does them.
enum { WIDE_TOP_LEVELS = 3 };

#endif
