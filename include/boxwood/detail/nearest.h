// Closest-point traversal: its steps, and a search that runs them in one thread.
//
// A search first guesses a face, so that it has a bound from the start. The order of the visits
// then matters little, and a GPU can share them out among lanes.
#ifndef BOXWOOD_DETAIL_NEAREST_H
#define BOXWOOD_DETAIL_NEAREST_H

#include "boxwood/detail/walk.h"

// The rank of the squared distance to a child's box, with its slot in the lowest three bits.
// `centre_weight` adds that much of the squared distance to the box's centre.
BXW_SHARED int32_t bxw_nearest_key(bxw_layout layout, const bxw_children *children, uint32_t slot,
                                   float centre_weight) {
    float squared = 0;
    float across = 0;
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int32_t before = bxw_children_plane(layout, children, axis, 0, slot, 1);
        const int32_t after = bxw_children_plane(layout, children, axis, 1, slot, -1);
        const float gap = bxw_rank_float(bxw_imax(bxw_imax(before, after), 0));
        const float twice_to_centre = bxw_rank_float(before) - bxw_rank_float(after);
        squared = fmaf(gap, gap, squared);
        across = fmaf(twice_to_centre, twice_to_centre, across);
    }
    squared = centre_weight > 0 ? fmaf(across, centre_weight / 4, squared) : squared;
    return (bxw_float_rank(squared) & ~7) | (int32_t)slot;
}

// The likeliest child of a node for a guess.
typedef struct bxw_nearest_lead {
    int32_t key; // INT32_MAX for none
    bxw_link link;
    bxw_branch holders; // if they are set apart: the inner children whose boxes hold the point
    bool crowded;
} bxw_nearest_lead;

BXW_SHARED bxw_nearest_lead bxw_nearest_lead_of(bxw_layout layout, const bxw_tree_data *tree,
                                                uint32_t node, bxw_vec point, bool sets_apart) {
    // Among boxes that hold the point, or nearly, the one centred on it is the better bet.
    const float centre_weight = 1.0F / 32;
    bxw_children children;
    bxw_children_load(layout, &children, tree, node, point, 1);
    int32_t keys[BXW_WIDE_SLOTS];
    uint32_t holders = 0;
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < bxw_layout_width(layout); slot++) {
        keys[slot] = bxw_nearest_key(layout, &children, slot, centre_weight);
        holders |=
            sets_apart && bxw_nearest_key(layout, &children, slot, 0) < 8 ? 8U << (4 * slot) : 0;
    }
    holders &= children.present;
    int32_t least = INT32_MAX;
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < bxw_layout_width(layout); slot++) {
        least = bxw_imin(least, (children.present ^ holders) & bxw_slot_bits(slot) ? keys[slot]
                                                                                   : INT32_MAX);
    }
    const bxw_nearest_lead lead = {
        least,
        bxw_children_link(layout, &children, (uint32_t)least & (bxw_layout_width(layout) - 1)),
        bxw_children_branch(layout, &children, holders), children.wide.parent == BXW_CROWDED_ROOT};
    return lead;
}

// The best lead below all the boxes that hold the point, as far as a few visits reach. In a crowded
// tree the upper boxes are too coarse to show which of them has the faces near the point.
BXW_SHARED bxw_nearest_lead bxw_nearest_survey(bxw_layout layout, const bxw_tree_data *tree,
                                               bxw_vec point, bxw_nearest_lead best) {
    enum { VISITS = 64, DEPTH = 24 };
    bxw_branch branches[DEPTH] = {bxw_branch_of(0)};
    for (uint32_t size = 1, visits = 0; size && visits < VISITS; visits++) {
        const uint32_t node = bxw_branch_take_any(layout, &branches[size - 1]);
        size -= !branches[size - 1].bits;
        const bxw_nearest_lead lead = bxw_nearest_lead_of(layout, tree, node, point, true);
        best = lead.key < best.key ? lead : best;
        if (lead.holders.bits && size < DEPTH) {
            branches[size++] = lead.holders;
        }
    }
    return best;
}

// A record near the point, found by taking the likeliest child all the way down, or BXW_NONE.
BXW_SHARED uint32_t bxw_nearest_guess(bxw_layout layout, const bxw_tree_data *tree, uint32_t top,
                                      bxw_vec point) {
    bxw_link link = {top, 0};
    while (!link.count) {
        bxw_nearest_lead lead = bxw_nearest_lead_of(layout, tree, link.first, point, false);
        if (lead.key == INT32_MAX) {
            return BXW_NONE;
        }
        if (bxw_layout_is_wide(layout) && lead.crowded) {
            lead = bxw_nearest_survey(layout, tree, point, lead);
        }
        link = lead.link;
    }
    return link.first;
}

// The children of a node that may hold a face within the bound.
typedef struct bxw_nearest_visit {
    uint32_t nearest; // inner child, or BXW_NONE
    bxw_branch others;
    bxw_faces faces;
} bxw_nearest_visit;

// The greatest key of a box within the bound. Overflow and underflow only make it cull less.
BXW_SHARED int32_t bxw_nearest_limit(float bound) {
    const float reach = bound * (1 + BXW_PAD_PER_DISTANCE);
    return bxw_float_rank(fmaf(reach, reach, FLT_MIN)) | 7;
}

BXW_SHARED bxw_nearest_visit bxw_nearest_visit_node(bxw_layout layout, const bxw_tree_data *tree,
                                                    uint32_t node, bxw_vec point, float bound,
                                                    float slack) {
    bxw_children children;
    bxw_children_load(layout, &children, tree, node, point, slack);
    const int32_t limit = bxw_nearest_limit(bound);
    uint32_t slots = 0;
    int32_t least = INT32_MAX;
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < bxw_layout_width(layout); slot++) {
        const int32_t key = bxw_nearest_key(layout, &children, slot, 0);
        slots |= key <= limit ? bxw_slot_bits(slot) : 0;
        least = bxw_imin(least, children.present & 8U << (4 * slot) ? key : INT32_MAX);
    }
    slots &= children.present;
    const uint32_t slot = (uint32_t)least & 7U;
    const bxw_nearest_visit visit = {
        least <= limit ? bxw_children_link(layout, &children, slot).first : BXW_NONE,
        bxw_children_branch(layout, &children, slots & ~(8U << (4 * slot))),
        bxw_children_faces(layout, &children, slots)};
    return visit;
}

// A depth-first walk in one thread. It is over when it has neither faces nor a node.
typedef struct bxw_nearest_walk {
    uint32_t node, stack_size;
    bxw_faces faces;
} bxw_nearest_walk;

BXW_SHARED void bxw_nearest_follow(bxw_layout layout, bxw_nearest_walk *walk, bxw_stack *stack,
                                   bxw_nearest_visit visit) {
    walk->faces = visit.faces;
    walk->node = visit.nearest;
    if (visit.others.bits) {
        stack->branches[walk->stack_size++] = visit.others;
    }
    if (walk->node == BXW_NONE && walk->stack_size) {
        walk->node = bxw_branch_take_any(layout, &stack->branches[walk->stack_size - 1]);
        walk->stack_size -= !stack->branches[walk->stack_size - 1].bits;
    }
}

BXW_SHARED void bxw_nearest_step(bxw_layout layout, bxw_nearest_walk *walk, bxw_stack *stack,
                                 const bxw_tree_data *tree, bxw_vec point, float bound,
                                 float slack) {
    bxw_nearest_follow(layout, walk, stack,
                       bxw_nearest_visit_node(layout, tree, walk->node, point, bound, slack));
}

// False if the triangle lies wholly beyond the bound along the direction of its first vertex. Boxes
// are loose around a slanted surface and this test is not, so it spares most faces the full one.
BXW_SHARED bool bxw_nearest_screen(bxw_triangle triangle, bxw_vec point, float bound, float slack) {
    const bxw_vec a = bxw_subtract(triangle.a, point);
    const bxw_vec b = bxw_subtract(triangle.b, point);
    const bxw_vec c = bxw_subtract(triangle.c, point);
    const float squared = bxw_dot(a, a);
    const float least = bxw_min(bxw_min(bxw_dot(a, b), bxw_dot(a, c)), squared);
    const float size = bxw_magnitude3(a, b, c);
    // The two powers of two leave products that underflow or overflow to the full test.
    const float reach = fmaf(size, BXW_PAD_PER_SIZE * slack, bound + 0x1p-50F);
    return !(least > reach * bxw_rough_sqrt(squared) && size < 0x1p60F);
}

BXW_SHARED bool bxw_nearest_is_valid(bxw_vec point, float max_distance) {
    return bxw_in_range(point) && max_distance >= 0;
}

BXW_SHARED void bxw_nearest_try(bxw_layout layout, bxw_winner *winner, const bxw_tree_data *tree,
                                bxw_vec point, uint32_t record) {
    if (record != BXW_NONE && record != winner->record) {
        const bxw_triangle triangle = bxw_tree_triangle(layout, tree, record);
        if (bxw_nearest_screen(triangle, point, winner->measure, 1)) {
            bxw_winner_offer(layout, winner, tree, bxw_point_triangle(point, triangle).measure,
                             record);
        }
    }
}

// `hint` is any record, or BXW_NONE. The nearer it is, the shorter the search.
BXW_SHARED bxw_winner bxw_nearest_search(bxw_layout layout, const bxw_tree_data *tree,
                                         bxw_vec point, float max_distance, uint32_t hint) {
    bxw_winner winner = {max_distance, BXW_NONE};
    if (!bxw_nearest_is_valid(point, max_distance)) {
        return winner;
    }
    bxw_nearest_try(layout, &winner, tree, point, hint);
    bxw_nearest_try(layout, &winner, tree, point, bxw_nearest_guess(layout, tree, 0, point));
    bxw_stack stack;
    for (bxw_nearest_walk walk = {0, 0, {0, 0, 0}}; walk.node != BXW_NONE;) {
        bxw_nearest_step(layout, &walk, &stack, tree, point, winner.measure, 1);
        while (walk.faces.pending) {
            bxw_nearest_try(layout, &winner, tree, point, bxw_faces_take(&walk.faces));
        }
    }
    return winner;
}

#endif
