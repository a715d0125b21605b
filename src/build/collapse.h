// Collapses a binary tree to a wide one, a level at a time: a node opens its inner child of largest
// area until it is full, or at high quality those that its budget says. A subtree that is cheaper
// whole is a leaf, and opens only into spare slots.
#ifndef BOXWOOD_BUILD_COLLAPSE_H
#define BOXWOOD_BUILD_COLLAPSE_H

#include "build/budget.h"
#include "build/lbvh.h"
#include "build/wide.h"

// A node with an inner child is full, and any other but the root has more faces than the largest
// group that is never worth splitting.
BXW_SHARED size_t collapse_node_limit(const bxw_plan *plan, size_t face_count) {
    const size_t width = bxw_layout_width(plan->layout);
    size_t least = 2;
    while (least <= plan->leaf_size &&
           plan->cost_limit * (float)least <= binary_node_cost(plan->layout)) {
        least++;
    }
    return (face_count * width / ((width - 1) * least)) + 1;
}

// Until its level comes, a node's links hold its binary node in place of its first child.
BXW_SHARED void collapse_begin(const bxw_build_job *job) {
    const bxw_wide_links root = {0, 0, 0, job->header->crowded ? BXW_CROWDED_ROOT : BXW_NONE};
    *wide_links(job, 0) = root;
    for (int level = 0; level <= BXW_WIDE_MAX_DEPTH; level++) {
        job->header->level_sizes[level] = level == 0;
    }
}

BXW_SHARED bxw_binary_child collapse_load(const bxw_build_job *job, uint32_t node, uint32_t side) {
    bxw_binary_child child;
    load_fresh(&child, &job->binary[node & BXW_LINK_INDEX].children[side], sizeof child);
    return child;
}

BXW_SHARED bool collapse_is_inner(bxw_binary_child child) {
    return !(child.link & (BXW_LEAF | BINARY_WHOLE));
}

// The greatest opens next. `magnitude`, the highest bit of the count, breaks ties, so that boxes
// without area open too.
BXW_SHARED uint32_t collapse_rank(bxw_binary_child child, uint32_t area_bits, uint32_t magnitude,
                                  bool breadth_first, uint32_t generation, uint32_t lane) {
    const uint32_t merit = breadth_first ? ~generation << 11 : area_bits;
    return (uint32_t)collapse_is_inner(child) << 31 | (merit & 0x7ffff800U) | magnitude << 6 |
           generation << 3 | lane;
}

// 0 for a child that cannot open.
BXW_SHARED uint32_t collapse_priority(const bxw_build_job *job, bxw_binary_child child,
                                      const wide_level *level, uint32_t generation, uint32_t lane) {
    if (child.link & BXW_LEAF) {
        return 0;
    }
    const uint32_t area_bits = level->breadth_first ? 0 : bxw_float_bits(binary_area(job, child));
    return collapse_rank(child, area_bits, bxw_highest_bit(child.count), level->breadth_first,
                         generation, lane);
}

// Lanes that get no child are left with a count of zero.
BXW_SHARED void collapse_open(const bxw_build_job *job, uint32_t source, const wide_level *level,
                              bxw_binary_child children[OCTET_SIZE]) {
    uint32_t size = source ? 2 : 1;
    uint32_t links[OCTET_SIZE];
    uint32_t priorities[OCTET_SIZE];
    OCTET_EACH(l) {
        children[l] = source != BXW_NONE && octet_lane(l) < size
                          ? collapse_load(job, source, octet_lane(l))
                          : bxw_binary_make(bxw_box_empty(), BXW_LEAF, 0);
        priorities[l] = collapse_priority(job, children[l], level, 0, octet_lane(l));
        links[l] = children[l].link;
    }
    for (;; size++) {
        const uint32_t greatest = octet_max(priorities);
        const bool opens = greatest && size < bxw_layout_width(job->plan.layout);
        if (!octet_some(opens)) {
            return;
        }
        const uint32_t node = octet_get(links, greatest & 7U);
        OCTET_EACH(l) {
            const uint32_t lane = octet_lane(l);
            if (opens && (lane == (greatest & 7U) || lane == size)) {
                children[l] = collapse_load(job, node, lane == size);
                priorities[l] =
                    collapse_priority(job, children[l], level, (greatest >> 3 & 7U) + 1, lane);
                links[l] = children[l].link;
            }
        }
    }
}

// The same by the budgets. A lane finds its child on its own, by following its slot down.
BXW_SHARED void collapse_open_planned(const bxw_build_job *job, uint32_t source,
                                      bxw_binary_child children[OCTET_SIZE]) {
    OCTET_EACH(l) {
        bxw_binary_child child = bxw_binary_make(bxw_box_empty(), BXW_LEAF, 0);
        const bxw_binary_child top =
            source == BXW_NONE ? child : *binary_seat(job, source ? job->seats[source] : 0);
        uint32_t slots = bxw_umin(bxw_layout_width(job->plan.layout), top.count);
        uint32_t slot = octet_lane(l);
        if (slot < slots) {
            for (child = top; slots > 1;) {
                const uint32_t left = budget_left(job, child.link, slots);
                child = collapse_load(job, child.link, slot >= left);
                slots = slot < left ? left : slots - left;
                slot -= slot < left ? 0 : left;
            }
        }
        children[l] = child;
    }
}

// Where a child lies in its parent. The components are at most 1/2.
BXW_SHARED bxw_vec collapse_offset(bxw_box box, bxw_box all) {
    const float shrink = 0.5F * bxw_normaliser(bxw_magnitude(bxw_box_size(all)));
    return bxw_box_is_empty(box)
               ? bxw_vec_make(0, 0, 0)
               : bxw_scale(bxw_subtract(bxw_box_centre(box), bxw_box_centre(all)), shrink);
}

// How far a slot lies along `offset`: above 0, with the slot in the low three bits.
BXW_SHARED uint32_t collapse_slot_score(bxw_vec offset, uint32_t slot) {
    const float score = 2 + (slot & 1U ? offset.x : -offset.x) +
                        (slot & 2U ? offset.y : -offset.y) + (slot & 4U ? offset.z : -offset.z);
    return (bxw_float_bits(score) & ~63U) | slot;
}

BXW_SHARED uint32_t collapse_best_slot(bxw_vec offset, uint32_t free_slots) {
    uint32_t best = 0;
    BXW_UNROLL
    for (uint32_t slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
        const uint32_t score = collapse_slot_score(offset, slot);
        best = bxw_umax(best, free_slots >> slot & 1U ? score : 0);
    }
    return best;
}

// Inner children take the slots that match where they lie, best match first. Leaves are all tested
// at once, so they take what is left.
BXW_SHARED void collapse_assign_slots(const bxw_binary_child children[OCTET_SIZE], bxw_box all,
                                      uint32_t slots[OCTET_SIZE]) {
    bxw_vec offsets[OCTET_SIZE];
    OCTET_EACH(l) {
        offsets[l] = collapse_offset(bxw_binary_box(children[l]), all);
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
BXW_SHARED void collapse_store_faces(const bxw_build_job *job, uint32_t link, uint32_t *faces) {
    while (!(link & BXW_LEAF)) {
        const uint32_t left = job->binary[link & BXW_LINK_INDEX].children[0].link;
        const uint32_t right = job->binary[link & BXW_LINK_INDEX].children[1].link;
        *faces++ = job->items[(left & BXW_LEAF ? left : right) & BXW_LINK_INDEX];
        link = left & BXW_LEAF ? right : left;
    }
    *faces = job->items[link & BXW_LINK_INDEX];
}

// An octet's step. An idle octet is given BXW_NONE.
BXW_SHARED void collapse_step(const bxw_build_job *job, const void *shared, uint32_t turn) {
    const wide_level *level = (const wide_level *)shared;
    const uint32_t index = level->first + turn;
    const bxw_wide_links nothing = {BXW_NONE, 0, 0, 0};
    bxw_wide_links links = turn != BXW_NONE ? *wide_links(job, index) : nothing;
    bxw_binary_child children[OCTET_SIZE];
    if (job->plan.improve && !level->breadth_first) {
        collapse_open_planned(job, links.first_child, children);
    } else {
        collapse_open(job, links.first_child, level, children);
    }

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
        first_children[0] = atomic_add(&job->header->level_sizes[level->index + 1], inner_count);
    }
    const bxw_box all = octet_union(boxes);
    octet_prefix_sums(records_before);

    uint32_t slots[OCTET_SIZE];
    uint32_t present[OCTET_SIZE];
    OCTET_EACH(l) {
        slots[l] = octet_lane(l);
    }
    if (job->plan.layout == BXW_LAYOUT_WIDE8) {
        collapse_assign_slots(children, all, slots);
    }
    OCTET_EACH(l) {
        present[l] = (inner_counts[l] ? 8U : bxw_bits_below(children[l].count)) << (4 * slots[l]);
    }
    links.present = octet_sum(present);
    links.first_child = level->first + level->count + octet_get(first_children, 0);
    if (turn == BXW_NONE) {
        return;
    }

    wide_store_boxes(job, index, slots, boxes, all);
    const uint32_t leaves_end =
        links.first_record + bxw_count_bits(links.present & ~BXW_INNER_BITS);
    OCTET_EACH(l) {

        const bxw_link link = bxw_wide_link(links, slots[l]);
        if (inner_counts[l]) {
            const bxw_wide_links task = {children[l].link, leaves_end + records_before[l], 0,
                                         index};
            *wide_links(job, link.first) = task;
        } else if (link.count) {
            collapse_store_faces(job, children[l].link, &job->faces[link.first]);
        }
    }
    if (octet_lane(0) == 0) {
        *wide_links(job, index) = links;
    }
}

// Does the levels before `end`, or all if there are fewer.
TEAM_FUNCTION void collapse_levels(const bxw_team *team, wide_level *level, uint32_t end) {
    const uint32_t *sizes = team->job->header->level_sizes;
    for (; level->index < end && sizes[level->index]; level->index++) {
        level->count = sizes[level->index];
        TEAM_EACH_OCTET(team, collapse_step, level, level->count);
        team_wait(team);
        level->first += level->count;
    }
}

// A tree that comes out too deep is dropped for the linear builder's. Opened breadth first, that
// one gives up at least two of its levels for each wide one, so it fits.
TEAM_FUNCTION void collapse_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    const uint32_t *sizes = job->header->level_sizes;
    for (bool breadth_first = false;; breadth_first = true) {
        if (team_leads(team)) {
            collapse_begin(job);
        }
        bxw_team few;
        if (team_narrow(team, &few)) {
            wide_level top = {0, 0, 0, breadth_first};
            team_wait(&few);
            collapse_levels(&few, &top, WIDE_TOP_LEVELS);
        }
        team_wait(team);
        wide_level level = {WIDE_TOP_LEVELS, sizes[0] + sizes[1] + sizes[2], 0, breadth_first};
        collapse_levels(team, &level,
                        job->plan.shallow ? (uint32_t)BXW_SCENE_MAX_DEPTH
                                          : (uint32_t)BXW_WIDE_MAX_DEPTH);
        if (!sizes[level.index] || breadth_first) {
            if (team_leads(team)) {
                job->report->node_count = level.first;
            }
            return;
        }
        TEAM_DO(team, lbvh_step, NULL, job->count);
    }
}

#endif
