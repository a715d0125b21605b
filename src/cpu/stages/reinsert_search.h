// Finds a child's best place, trying eight seats at a time. The siblings of all the child's
// ancestors start on one stack.
#ifndef BOXWOOD_CPU_STAGES_REINSERT_SEARCH_H
#define BOXWOOD_CPU_STAGES_REINSERT_SEARCH_H

#include "build/reinsert.h"
#include "cpu/stages/boxes.h"

enum { REINSERT_LEVELS = BXW_BINARY_MAX_DEPTH, REINSERT_FRONTIER = 2 * REINSERT_LEVELS };

// An entry is a seat, the ancestor that leads to it, and the bits of the area saved on the way.
typedef struct reinsert_frontier {
    u32x4 entries[REINSERT_FRONTIER + 16];
    uint32_t size; // eight that lead nowhere lie at the bottom
} reinsert_frontier;

// Lists the siblings on the way up from `seat`, the nearest last. Returns the parent's area.
BXW_SHARED float reinsert_climb(const bxw_build_job *job, uint32_t seat,
                                reinsert_frontier *frontier) {
    const float factor = job->header->length_factor;
    const void *ancestors[REINSERT_LEVELS + 8];
    bxw_binary_child rests[REINSERT_LEVELS + 8] ROW_ALIGN; // each ancestor without the child
    uint32_t ways[REINSERT_LEVELS];
    uint32_t count = 0;
    vbox rest = vbox_empty();
    for (uint32_t way = seat; way && count < REINSERT_LEVELS; count++) {
        ways[count] = way;
        rest = vbox_union(rest, vbox_load(binary_seat(job, way ^ 1U)));
        vbox_store(&rests[count], rest);
        way = job->seats[way / 2];
        ancestors[count] = binary_seat(job, way);
    }
    BXW_UNROLL
    for (size_t k = 0; k < 8; k++) {
        ancestors[count + k] = ancestors[0];
        vbox_store(&rests[count + k], rest);
    }
    float savings[REINSERT_LEVELS + 8] ROW_ALIGN;
    for (size_t first = 0; first < count; first += 8) {
        box_rows with;
        box_rows without;
        rows_gather(&with, ancestors + first, 0);
        rows_load(&without, rests + first);
        EACH_OF(8, l) {
            savings[first + l] = bxw_box_scaled_area(rows_box(&with, l), factor) -
                                 bxw_box_scaled_area(rows_box(&without, l), factor);
        }
    }
    const float parent_area = binary_area(job, *binary_seat(job, job->seats[seat / 2]));
    float gain = parent_area;
    for (uint32_t k = 0; k < count; k++) {
        frontier->entries[7 + count - k] = (u32x4){ways[k] ^ 1U, ways[k] / 2, bxw_float_bits(gain)};
        gain += k ? savings[k] : 0;
    }
    frontier->size = 8 + count;
    return parent_area;
}

// Tries the top eight entries, and puts their children in their place if a better gain may lie
// there.
BXW_SHARED void reinsert_try_eight(const bxw_build_job *job, reinsert_search *search,
                                   reinsert_frontier *frontier) {
    const float factor = job->header->length_factor;
    const u32x4 *top = &frontier->entries[frontier->size - 8];
    const void *sources[8];
    BXW_UNROLL
    for (int k = 0; k < 8; k++) {
        sources[k] = binary_seats(job) + top[k][0];
    }
    f32x8 entries[4];
    box_rows targets;
    load_rows(top, sizeof *top, entries);
    rows_gather(&targets, sources, 0);
    f32x8 here;
    f32x8 below;
    EACH_OF(8, l) {
        const bxw_box box = rows_box(&targets, l);
        here[l] = entries[2][l] - bxw_box_scaled_area(bxw_box_union(search->box, box), factor);
        below[l] = here[l] + bxw_box_scaled_area(box, factor);
    }
    u32x8 flags;
    EACH_OF(8, l) {
        flags[l] = -(uint32_t)(here[l] > search->best.gain);
    }
    for (uint32_t better = signs8(flags); better; better &= better - 1) {
        const uint32_t lane = bxw_lowest_bit(better);
        if (here[lane] > search->best.gain) {
            search->best.target = top[lane][0];
            search->best.ancestor = top[lane][1];
            search->best.gain = here[lane];
        }
    }
    EACH_OF(8, l) {
        flags[l] = -(uint32_t)(below[l] - search->area > search->best.gain);
    }
    const u32x8 links = (u32x8)targets.lower[3];
    const uint32_t open = frontier->size < REINSERT_FRONTIER ? signs8(flags & ~links) : 0;
    transpose8((f32x8)(2 * (links & BXW_LINK_INDEX)), entries[1], below, below, entries);
    size_t size = bxw_umax(frontier->size - 8, 8);
    BXW_UNROLL
    for (int k = 0; k < 8; k++) {
        const u32x4 entry = (u32x4)(k < 4 ? low8(entries[k % 4]) : high8(entries[k % 4]));
        frontier->entries[size] = entry;
        frontier->entries[size + 1] = entry + (u32x4){1};
        size += (size_t)2 * (open >> k & 1U);
    }
    frontier->size = (uint32_t)size;
}

BXW_SHARED reinsert_move reinsert_find(const bxw_build_job *job, uint32_t seat) {
    reinsert_frontier frontier;
    BXW_UNROLL
    for (int k = 0; k < 8; k++) {
        frontier.entries[k] = (u32x4){0, 0, bxw_float_bits(-INFINITY)};
    }
    reinsert_search search = reinsert_search_make(job, seat, reinsert_climb(job, seat, &frontier));
    for (; frontier.size > 8 && search.steps < REINSERT_MAX_STEPS; search.steps += 8) {
        reinsert_try_eight(job, &search, &frontier);
    }
    return search.best;
}

#endif
