// The collapse's schedule. A batch of nodes takes each step together, so that their cache misses
// overlap, and work that only some need is listed in place of branched on.
#ifndef BOXWOOD_CPU_STAGES_COLLAPSE_H
#define BOXWOOD_CPU_STAGES_COLLAPSE_H

#include "build/collapse.h"
#include "cpu/stages/wide.h"

enum { COLLAPSE_BATCH = 64 };

// A subtree of up to three faces, and the first of its records.
typedef struct collapse_leaf {
    uint32_t link, record;
} collapse_leaf;

typedef struct collapse_batch {
    bxw_binary_child children[COLLAPSE_BATCH][BXW_WIDE_SLOTS];
    u32x8 priorities[COLLAPSE_BATCH];
    collapse_leaf leaves[(COLLAPSE_BATCH * BXW_WIDE_SLOTS) + 1];
    uint32_t first, count, leaf_count;
} collapse_batch;

// A binary node whose children go to two lanes of one of the batch's nodes.
typedef struct collapse_opening {
    uint32_t node, source, lane, generation;
} collapse_opening;

// Takes four openings, whose second children go to the lane `size`.
BXW_SHARED void collapse_open_four(const bxw_build_job *job, const wide_level *level,
                                   collapse_batch *batch, const collapse_opening openings[4],
                                   uint32_t size) {
    const void *sources[8];
    f32x8 words[4];
    const void *both[8];
    BXW_UNROLL
    for (int k = 0; k < 8; k++) {
        sources[k] = &job->binary[openings[k % 4].source].children[k / 4];
        both[k] = &openings[k % 4];
    }
    box_rows rows;
    rows_gather(&rows, sources, 0);
    gather_rows8(both, 0, words);
    const u32x8 lanes = (u32x8)join8(low8(words[2]), (f32x4)((u32x4){0} + size));
    const u32x8 generations = (u32x8)words[3];
    const float factor = job->header->length_factor;
    const bool breadth_first = level->breadth_first;
    u32x8 priorities = {0};
    EACH_OF(8, l) {
        const bxw_binary_child child = rows_child(&rows, l);
        // A float's exponent is the highest bit, or just below a power of two the next.
        const uint32_t magnitude = (bxw_float_bits((float)(int32_t)child.count) >> 23) - 127;
        const uint32_t area = bxw_float_bits(bxw_box_scaled_area(rows_box(&rows, l), factor));
        const uint32_t rank =
            collapse_rank(child, area, magnitude, breadth_first, generations[l], lanes[l]);
        priorities[l] = child.link & BXW_LEAF ? 0 : rank;
    }
    BXW_UNROLL
    for (int k = 0; k < 8; k++) {
        const collapse_opening *opening = &openings[k % 4];
        const uint32_t lane = k < 4 ? opening->lane : size;
        vbox_store(&batch->children[opening->node][lane], vbox_load(sources[k]));
        batch->priorities[opening->node][lane] = priorities[k];
    }
}

// collapse_open. The root's source has an empty second child, whose lane the next step takes.
BXW_SHARED void collapse_open_batch(const bxw_build_job *job, const wide_level *level,
                                    collapse_batch *batch) {
    collapse_opening openings[COLLAPSE_BATCH + 3];
    uint32_t count = batch->count;
    for (uint32_t node = 0; node < count; node++) {
        const uint32_t source = wide_links(job, batch->first + node)->first_child;
        openings[node] = (collapse_opening){node, source, 0, 0};
        __builtin_prefetch(&job->binary[source]);
        batch->priorities[node] = (u32x8){0};
        BXW_UNROLL
        for (int lane = 2; lane < BXW_WIDE_SLOTS; lane++) {
            vbox_store(&batch->children[node][lane], vbox_child(vbox_empty(), BXW_LEAF, 0));
        }
    }
    for (uint32_t step = batch->first != 0; count; step++) {
        openings[count] = openings[count + 1] = openings[count + 2] = openings[count - 1];
        for (uint32_t k = 0; k < count; k += 4) {
            collapse_open_four(job, level, batch, &openings[k], bxw_umax(step, 1));
        }
        const uint32_t opened = step + 1 < bxw_layout_width(job->plan.layout) ? count : 0;
        count = 0;
        for (uint32_t k = 0; k < opened; k++) {
            const uint32_t node = openings[k].node;
            const uint32_t greatest = greatest8(batch->priorities[node]);
            const uint32_t source = batch->children[node][greatest & 7U].link & BXW_LINK_INDEX;
            __builtin_prefetch(&job->binary[source]);
            openings[count] =
                (collapse_opening){node, source, greatest & 7U, (greatest >> 3 & 7U) + 1};
            count += greatest != 0;
        }
    }
}

// A bit for each lane with an inner child.
BXW_SHARED uint32_t collapse_inner_lanes(const bxw_binary_child children[BXW_WIDE_SLOTS]) {
    box_rows rows;
    rows_load(&rows, children);
    u32x8 inner;
    EACH_OF(8, l) {
        inner[l] = -(uint32_t)collapse_is_inner(rows_child(&rows, l));
    }
    return signs8(inner);
}

// collapse_assign_slots, with every lane's score for every slot worked out once.
BXW_SHARED void collapse_match_slots(const box_rows *rows, bxw_box all, uint32_t inner_lanes,
                                     uint32_t slots[BXW_WIDE_SLOTS]) {
    f32x8 offsets[3];
    EACH_OF(8, l) {
        const bxw_vec offset = collapse_offset(rows_box(rows, l), all);
        offsets[0][l] = offset.x;
        offsets[1][l] = offset.y;
        offsets[2][l] = offset.z;
    }
    const u32x8 lanes = LANE_NUMBERS;
    u32x8 bids[BXW_WIDE_SLOTS]; // of each lane, for each slot
    BXW_UNROLL
    for (uint32_t slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
        EACH_OF(8, l) {
            bids[slot][l] = collapse_slot_score(rows_vec(offsets, l), slot) | lanes[l] << 3;
        }
    }
    uint32_t free_slots = 0xffU;
    u32x8 bidding = -(inner_lanes >> lanes & 1U);
    for (uint32_t rest = inner_lanes; rest; rest &= rest - 1) {
        u32x8 best;
        EACH_OF(8, l) {
            uint32_t own = 0;
            BXW_UNROLL
            for (uint32_t slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
                own = bxw_umax(own, bids[slot][l]);
            }
            best[l] = own & bidding[l];
        }
        const uint32_t winner = greatest8(best);
        slots[winner >> 3 & 7U] = winner & 7U;
        free_slots ^= 1U << (winner & 7U);
        bids[winner & 7U] = (u32x8){0};
        EACH_OF(8, l) {
            bidding[l] = best[l] == winner ? 0 : bidding[l];
        }
    }
    for (uint32_t rest = inner_lanes ^ 0xffU; rest; rest &= rest - 1) {
        slots[bxw_lowest_bit(rest)] = bxw_lowest_bit(free_slots);
        free_slots &= free_slots - 1;
    }
}

// Stores a node's boxes. `slots` starts as each lane's own, and ends as the one that it took.
BXW_SHARED void collapse_store_matched(const bxw_build_job *job, uint32_t index,
                                       const bxw_binary_child children[BXW_WIDE_SLOTS],
                                       uint32_t inner_lanes, uint32_t slots[BXW_WIDE_SLOTS]) {
    const bxw_box all = wide_union(children);
    box_rows rows;
    rows_load(&rows, children);
    if (inner_lanes && job->plan.layout == BXW_LAYOUT_WIDE8) {
        const void *by_slot[BXW_WIDE_SLOTS];
        collapse_match_slots(&rows, all, inner_lanes, slots);
        BXW_UNROLL
        for (int lane = 0; lane < BXW_WIDE_SLOTS; lane++) {
            by_slot[slots[lane]] = &children[lane];
        }
        rows_gather(&rows, by_slot, 0);
    }
    wide_store_rows(job, index, &rows, all);
}

// Finishes one of the batch's nodes, lists its leaves, and leaves a task in each inner child.
BXW_SHARED void collapse_store_node(const bxw_build_job *job, collapse_batch *batch, uint32_t node,
                                    uint32_t inner_lanes, uint32_t first_child) {
    const uint32_t index = batch->first + node;
    const bxw_binary_child *children = batch->children[node];
    uint32_t slots[BXW_WIDE_SLOTS] = {0, 1, 2, 3, 4, 5, 6, 7};
    collapse_store_matched(job, index, children, inner_lanes, slots);

    bxw_wide_links links = *wide_links(job, index);
    links.first_child = first_child;
    uint32_t record = links.first_record;
    collapse_leaf *leaf = &batch->leaves[batch->leaf_count];
    BXW_UNROLL
    for (uint32_t lane = 0; lane < BXW_WIDE_SLOTS; lane++) {
        const uint32_t inner = inner_lanes >> lane & 1U;
        const uint32_t count = children[lane].count & (inner - 1);
        links.present |= (bxw_bits_below(count) | inner << 3) << (4 * slots[lane]);
        *leaf = (collapse_leaf){children[lane].link, record};
        leaf += count != 0;
        record += count;
    }
    batch->leaf_count = (uint32_t)(leaf - batch->leaves);
    *wide_links(job, index) = links;
    for (; inner_lanes; inner_lanes &= inner_lanes - 1) {
        const uint32_t lane = bxw_lowest_bit(inner_lanes);
        *wide_links(job, bxw_wide_link(links, slots[lane]).first) =
            (bxw_wide_links){children[lane].link, record, 0, index};
        record += children[lane].count;
    }
}

// collapse_store_faces. Each round stores one face of every leaf that is left.
BXW_SHARED void collapse_store_leaves(const bxw_build_job *job, collapse_leaf *leaves,
                                      uint32_t count) {
    const uint32_t *items = job->items;
    uint32_t *faces = job->faces;
    while (count) {
        uint32_t left = 0;
        for (uint32_t k = 0; k < count; k++) {
            const collapse_leaf leaf = leaves[k];
            // The place of a node is in range too, and its face is replaced below.
            faces[leaf.record] = items[leaf.link & BXW_LINK_INDEX];
            leaves[left] = leaf;
            left += !(leaf.link & BXW_LEAF);
        }
        count = left;
        for (collapse_leaf *leaf = leaves; leaf < leaves + count; leaf++) {
            const bxw_binary_child *children = job->binary[leaf->link & BXW_LINK_INDEX].children;
            const uint32_t side = !(children[0].link & BXW_LEAF);
            faces[leaf->record++] = items[children[side].link & BXW_LINK_INDEX];
            leaf->link = children[side ^ 1U].link;
        }
    }
}

// Most nodes are near the bottom, where the binary nodes that they open lie around their source.
BXW_SHARED void collapse_prefetch(const bxw_build_job *job, uint32_t index) {
    enum { AROUND = 4 };
    const uint32_t source = bxw_umax(wide_links(job, index)->first_child, AROUND);
    BXW_UNROLL
    for (size_t k = 0; k < (size_t)2 * AROUND; k++) {
        __builtin_prefetch(&job->binary[source - AROUND + k], 0, 2);
    }
    __builtin_prefetch(&job->items[source], 0, 2);
}

static void collapse_range(const bxw_build_job *shared, const void *argument, uint32_t first,
                           uint32_t end) {
    bxw_header header;
    const bxw_build_job job = job_in_registers(shared, &header);
    const wide_level *level = argument;
    collapse_batch batch;
    for (uint32_t turn = first; turn < end; turn += COLLAPSE_BATCH) {
        batch.first = level->first + turn;
        batch.count = bxw_umin(COLLAPSE_BATCH, end - turn);
        batch.leaf_count = 0;
        const bool planned = job.plan.improve && !level->breadth_first;
        if (!planned) {
            collapse_open_batch(&job, level, &batch);
        }
        uint32_t inner_lanes[COLLAPSE_BATCH];
        uint32_t inner_count = 0;
        for (uint32_t node = 0; node < batch.count; node++) {
            if (planned) {
                collapse_open_planned(&job, wide_links(&job, batch.first + node)->first_child,
                                      batch.children[node]);
            }
            inner_lanes[node] = collapse_inner_lanes(batch.children[node]);
            inner_count += bxw_count_bits(inner_lanes[node]);
        }
        uint32_t child = level->first + level->count +
                         atomic_add(&shared->header->level_sizes[level->index + 1], inner_count);
        for (uint32_t node = 0; node < batch.count; node++) {
            if (turn + COLLAPSE_BATCH + node < end) {
                collapse_prefetch(&job, batch.first + COLLAPSE_BATCH + node);
            }
            collapse_store_node(&job, &batch, node, inner_lanes[node], child);
            child += bxw_count_bits(inner_lanes[node]);
        }
        collapse_store_leaves(&job, batch.leaves, batch.leaf_count);
    }
}

#endif
