// Collapses a binary tree to wide8, a level at a time: a node opens its inner child of largest area
// until it is full. A subtree of up to three faces is a leaf, and opens only into spare slots.
#ifndef BOXWOOD_BUILD_COLLAPSE_H
#define BOXWOOD_BUILD_COLLAPSE_H

#include "build/wide.h"

// From this level on, nodes open breadth first and so take three binary levels each, which brings
// the deepest binary tree within BXW_WIDE_MAX_DEPTH.
enum { COLLAPSE_GREEDY_LEVELS = 28 };

typedef struct bxw_collapse_job {
    uint32_t count;
    bxw_mesh mesh;
    const bxw_binary_node *source;
    const uint32_t *source_faces;
    bxw_wide_node *nodes;
    uint32_t *faces;
    bxw_record *records;
} bxw_collapse_job;

// A node with an inner child is full, and any other but the root has four faces or more.
BXW_SHARED size_t collapse_node_limit(size_t face_count) {
    return (2 * face_count / 7) + 1;
}

// Until its level comes, a node's links hold its binary node in place of its first child.
BXW_SHARED void collapse_begin(const bxw_collapse_job *job) {
    const bxw_wide_links root = {0, 0, 0, BXW_NONE};
    job->nodes[0].links = root;
    for (int level = 0; level <= BXW_WIDE_MAX_DEPTH; level++) {
        job->mesh.header->level_sizes[level] = level == 0;
    }
}

BXW_SHARED bxw_binary_child collapse_load(const bxw_collapse_job *job, uint32_t node,
                                          uint32_t side) {
    bxw_binary_child child;
    bxw_load(&child, &job->source[node].children[side], sizeof child);
    return child;
}

BXW_SHARED bool collapse_is_inner(bxw_binary_child child) {
    return child.count > BXW_WIDE_LEAF_SIZE;
}

// The greatest opens next; 0 cannot open. Counts break ties, so that boxes without area open too.
BXW_SHARED uint32_t collapse_priority(bxw_binary_child child, uint32_t level, uint32_t generation,
                                      uint32_t lane) {
    if (child.link & BXW_LEAF) {
        return 0;
    }
    const uint32_t merit = level < COLLAPSE_GREEDY_LEVELS
                               ? bxw_float_bits(bxw_box_half_area(bxw_binary_box(child)))
                               : ~generation << 11;
    return (uint32_t)collapse_is_inner(child) << 31 | (merit & 0x7ffff800U) |
           bxw_highest_bit(child.count) << 6 | generation << 3 | lane;
}

// Lanes that get no child are left with a count of zero.
BXW_SHARED void collapse_open(const bxw_collapse_job *job, uint32_t source, uint32_t level,
                              bxw_binary_child children[OCTET_SIZE]) {
    uint32_t size = source ? 2 : 1;
    uint32_t links[OCTET_SIZE];
    uint32_t priorities[OCTET_SIZE];
    OCTET_EACH(l) {
        children[l] = source != BXW_NONE && octet_lane(l) < size
                          ? collapse_load(job, source, octet_lane(l))
                          : bxw_binary_make(bxw_box_empty(), BXW_LEAF, 0);
        priorities[l] = collapse_priority(children[l], level, 0, octet_lane(l));
        links[l] = children[l].link;
    }
    for (;; size++) {
        const uint32_t greatest = octet_max(priorities);
        const bool opens = greatest && size < BXW_WIDE_SLOTS;
        if (!octet_some(opens)) {
            return;
        }
        const uint32_t node = octet_get(links, greatest & 7U);
        OCTET_EACH(l) {
            const uint32_t lane = octet_lane(l);
            if (opens && (lane == (greatest & 7U) || lane == size)) {
                children[l] = collapse_load(job, node, lane == size);
                priorities[l] =
                    collapse_priority(children[l], level, (greatest >> 3 & 7U) + 1, lane);
                links[l] = children[l].link;
            }
        }
    }
}

// The free slot that lies furthest along `offset`, in the low three bits of its score.
BXW_SHARED uint32_t collapse_best_slot(bxw_vec offset, uint32_t free_slots) {
    uint32_t best = 0;
    BXW_UNROLL
    for (uint32_t slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
        // The offset's components are at most 1/2, so the score is positive.
        const float score = 2 + (slot & 1U ? offset.x : -offset.x) +
                            (slot & 2U ? offset.y : -offset.y) + (slot & 4U ? offset.z : -offset.z);
        best = bxw_umax(best, free_slots >> slot & 1U ? (bxw_float_bits(score) & ~63U) | slot : 0);
    }
    return best;
}

// Inner children take the slots that match where they lie, best match first. Leaves are all tested
// at once, so they take what is left.
BXW_SHARED void collapse_assign_slots(const bxw_binary_child children[OCTET_SIZE], bxw_box all,
                                      uint32_t slots[OCTET_SIZE]) {
    const float shrink = 0.5F * bxw_normaliser(bxw_magnitude(bxw_box_size(all)));
    bxw_vec offsets[OCTET_SIZE];
    OCTET_EACH(l) {
        const bxw_box box = bxw_binary_box(children[l]);
        offsets[l] =
            bxw_box_is_empty(box)
                ? bxw_vec_make(0, 0, 0)
                : bxw_scale(bxw_subtract(bxw_box_centre(box), bxw_box_centre(all)), shrink);
        slots[l] = BXW_NONE;
    }
    uint32_t free_slots = 0xffU;
    uint32_t free_lanes = 0xffU;
    for (;;) {
        uint32_t bids[OCTET_SIZE];
        OCTET_EACH(l) {
            bids[l] = collapse_is_inner(children[l]) && slots[l] == BXW_NONE
                          ? collapse_best_slot(offsets[l], free_slots) | octet_lane(l) << 3
                          : 0;
        }
        const uint32_t winner = octet_max(bids);
        if (!octet_some(winner)) {
            break;
        }
        if (winner) {
            OCTET_EACH(l) {
                slots[l] = bids[l] == winner ? winner & 7U : slots[l];
            }
            free_slots ^= 1U << (winner & 7U);
            free_lanes ^= 1U << (winner >> 3 & 7U);
        }
    }
    OCTET_EACH(l) {
        if (slots[l] == BXW_NONE) {
            uint32_t rest = free_slots;
            for (uint32_t before = free_lanes & bxw_bits_below(octet_lane(l)); before;
                 before &= before - 1) {
                rest &= rest - 1;
            }
            slots[l] = bxw_lowest_bit(rest);
        }
    }
}

// Lists the faces of a subtree of up to three. All but the last have a leaf as one child.
BXW_SHARED void collapse_store_faces(const bxw_collapse_job *job, uint32_t link, uint32_t *faces) {
    while (!(link & BXW_LEAF)) {
        const uint32_t left = job->source[link].children[0].link;
        const uint32_t right = job->source[link].children[1].link;
        *faces++ = job->source_faces[(left & BXW_LEAF ? left : right) & ~BXW_LEAF];
        link = left & BXW_LEAF ? right : left;
    }
    *faces = job->source_faces[link & ~BXW_LEAF];
}

// An octet's step. The next level starts at node `level_end`. An idle octet passes BXW_NONE.
BXW_SHARED void collapse_step(const bxw_collapse_job *job, uint32_t level, uint32_t level_end,
                              uint32_t index) {
    const bxw_wide_links nothing = {BXW_NONE, 0, 0, 0};
    bxw_wide_links links = index != BXW_NONE ? job->nodes[index].links : nothing;
    bxw_binary_child children[OCTET_SIZE];
    collapse_open(job, links.first_child, level, children);

    bxw_box boxes[OCTET_SIZE];
    uint32_t records_before[OCTET_SIZE]; // in the inner children of earlier lanes
    uint32_t inner_counts[OCTET_SIZE];
    OCTET_EACH(l) {
        boxes[l] = bxw_binary_box(children[l]);
        inner_counts[l] = collapse_is_inner(children[l]);
        records_before[l] = inner_counts[l] ? children[l].count : 0;
    }
    // Asked for early, so that the answer comes while the slots are assigned.
    const uint32_t inner_count = octet_sum(inner_counts);
    uint32_t first_children[OCTET_SIZE] = {0};
    if (inner_count && octet_lane(0) == 0) {
        first_children[0] = atomic_add(&job->mesh.header->level_sizes[level + 1], inner_count);
    }
    const bxw_box all = octet_union(boxes);
    octet_prefix_sums(records_before);

    uint32_t slots[OCTET_SIZE];
    uint32_t present[OCTET_SIZE];
    collapse_assign_slots(children, all, slots);
    OCTET_EACH(l) {
        present[l] = (inner_counts[l] ? 8U : bxw_bits_below(children[l].count)) << (4 * slots[l]);
    }
    links.present = octet_sum(present);
    links.first_child = level_end + octet_get(first_children, 0);
    if (index == BXW_NONE) {
        return;
    }

    const bxw_wide_grid grid = wide_grid_make(all);
    const uint32_t leaves_end =
        links.first_record + bxw_count_bits(links.present & ~BXW_INNER_BITS);
    OCTET_EACH(l) {
        wide_store_box(&job->nodes[index], grid, slots[l], boxes[l]);
        const bxw_link link = bxw_wide_link(links, slots[l]);
        if (inner_counts[l]) {
            const bxw_wide_links task = {children[l].link, leaves_end + records_before[l], 0,
                                         index};
            job->nodes[link.first].links = task;
        } else if (link.count) {
            collapse_store_faces(job, children[l].link, &job->faces[link.first]);
        }
    }
    if (octet_lane(0) == 0) {
        job->nodes[index].grid = grid;
        job->nodes[index].links = links;
    }
}

BXW_SHARED void collapse_record_step(const bxw_collapse_job *job, uint32_t record) {
    job->records[record] = mesh_record(&job->mesh, job->faces[record]);
}

#endif
