// Stores the boxes of a wide node, all slots at once, and refits wide trees.
#ifndef BOXWOOD_CPU_STAGES_WIDE_H
#define BOXWOOD_CPU_STAGES_WIDE_H

#include "build/refit.h"
#include "cpu/stages/faces.h"

BXW_SHARED bxw_box wide_union(const bxw_binary_child boxes[BXW_WIDE_SLOTS]) {
    vbox halves[2] = {vbox_load(&boxes[0]), vbox_load(&boxes[1])};
    BXW_UNROLL
    for (int slot = 2; slot < BXW_WIDE_SLOTS; slot++) {
        halves[slot % 2] = vbox_union(halves[slot % 2], vbox_load(&boxes[slot]));
    }
    return vbox_plain(vbox_union(halves[0], halves[1]));
}

// wide_store_boxes, for boxes in the order of their slots.
BXW_SHARED void wide_store_rows(const bxw_build_job *job, uint32_t index, const box_rows *rows,
                                bxw_box all) {
    const bxw_wide_grid grid = wide_grid_make(all);
    if (job->plan.layout == BXW_LAYOUT_WIDE4) {
        bxw_wide4_node *node = (bxw_wide4_node *)job->nodes + index;
        EACH_OF(4, slot) {
            wide4_store_box(node, grid.origin, slot, rows_box(rows, slot));
        }
        wide4_store_frame(node, grid.origin, all);
        return;
    }
    bxw_wide8_node *node = (bxw_wide8_node *)job->nodes + index;
    int32_t planes[6 * BXW_WIDE_SLOTS] ROW_ALIGN;
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float origin = bxw_component(grid.origin, axis);
        const float inverse = wide8_inverse_cell(grid, axis);
        int32_t *sides = &planes[(size_t)axis * 2 * BXW_WIDE_SLOTS];
        EACH_OF(BXW_WIDE_SLOTS, slot) {
            sides[slot] = wide8_lower_byte(rows->lower[axis][slot] - origin, inverse);
            sides[BXW_WIDE_SLOTS + slot] =
                wide8_upper_byte(rows->upper[axis][slot] - origin, inverse);
        }
    }
    for (size_t k = 0; k < sizeof planes / sizeof *planes; k++) {
        ((uint8_t *)node->planes)[k] = (uint8_t)planes[k];
    }
    node->grid = grid;
}

// Moves a node's records and boxes its slots.
BXW_SHARED void refit_wide_slots(const bxw_build_job *job, const face_reader *reader,
                                 bxw_wide_links links, bxw_binary_child slots[BXW_WIDE_SLOTS]) {
    BXW_UNROLL
    for (int slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
        vbox_store(&slots[slot], vbox_empty());
    }
    bxw_record *record = &job->records[links.first_record];
    for (uint32_t bits = links.present & ~BXW_INNER_BITS; bits; bits &= bits - 1) {
        bxw_binary_child *slot = &slots[bxw_lowest_bit(bits) / 4];
        vbox_store(slot, vbox_union(vbox_load(slot), face_move(reader, record++)));
    }
    uint32_t child = links.first_child;
    for (uint32_t bits = links.present & BXW_INNER_BITS; bits; bits &= bits - 1) {
        vbox_store(&slots[bxw_lowest_bit(bits) / 4], vbox_make(wide_node_box(job, child++)));
    }
}

// On the CPU a record moves when its node is fitted, so it passes through the cache once.
static void refit_wide_range(const bxw_build_job *job, const void *shared, uint32_t first,
                             uint32_t end) {
    enum { BATCH = 16, AHEAD = 4, LINES_AHEAD = 6, LINE = 64 };
    const face_reader reader = face_reader_make(&job->mesh);
    const uint32_t last = ((const wide_level *)shared)->first + end - 1;
    for (uint32_t start = last + 1 - (end - first); start <= last; start += BATCH) {
        const uint32_t count = bxw_umin(BATCH, last + 1 - start);
        bxw_binary_child slots[BATCH][BXW_WIDE_SLOTS] ROW_ALIGN;
        for (uint32_t k = 0; k < count; k++) {
            const uint32_t ahead = wide_links(job, bxw_umin(start + k + AHEAD, last))->first_record;
            if (job->records) {
                BXW_UNROLL
                for (size_t line = 0; line < LINES_AHEAD; line++) {
                    __builtin_prefetch((const char *)&job->records[ahead] + (line * LINE), 1);
                }
            }
            refit_wide_slots(job, &reader, *wide_links(job, start + k), slots[k]);
        }
        for (uint32_t k = 0; k < count; k++) {
            box_rows rows;
            rows_load(&rows, slots[k]);
            wide_store_rows(job, start + k, &rows, wide_union(slots[k]));
        }
    }
}

// All that is left of the move is to measure the faces before the first.
static void refit_move_range(const bxw_build_job *job, const void *unused, uint32_t first,
                             uint32_t end) {
    (void)unused;
    const uint32_t stride = mean_stride(job->count);
    for (uint32_t record = divide_up(first, stride) * stride;
         record < end && !job->header->measured; record += stride) {
        area_before_move(job, record);
    }
}

#endif
