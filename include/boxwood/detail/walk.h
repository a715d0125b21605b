// What a traversal has left to do, in one form for every layout. A set of slots has four bits for
// each slot, as in `present`.
#ifndef BOXWOOD_DETAIL_WALK_H
#define BOXWOOD_DETAIL_WALK_H

#include "boxwood/detail/children.h"

// Nodes to visit, among some that follow each other from `first`. Of a slot's four bits, the lowest
// says that it holds one of them, and the highest that it is to be visited. None is if `bits` is 0.
typedef struct __attribute__((aligned(8))) bxw_branch {
    uint32_t first, bits;
} bxw_branch;

// A traversal puts off at most one branch a level, so the depth limit rules out an overflow.
typedef struct bxw_stack {
    bxw_branch branches[BXW_BINARY_MAX_DEPTH];
} bxw_stack;

// Faces to test: the bits of `pending`. The bits of `stored` below one count up to its record.
typedef struct bxw_faces {
    uint32_t first, pending, stored;
} bxw_faces;

// Where a traversal starts: a node, or BXW_NONE and some faces.
typedef struct bxw_start {
    uint32_t node;
    bxw_faces faces;
} bxw_start;

BXW_SHARED bxw_start bxw_root_start(void) {
    const bxw_start start = {0, {0, 0, 0}};
    return start;
}

// The one of some `slots` with the least key.
BXW_SHARED uint32_t bxw_least_slot(bxw_layout layout, const int32_t keys[], uint32_t slots) {
    int32_t least = INT32_MAX;
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < bxw_layout_width(layout); slot++) {
        least = bxw_imin(least, slots & bxw_slot_bits(slot) ? (keys[slot] & ~7) | (int32_t)slot
                                                            : INT32_MAX);
    }
    return (uint32_t)least & 7U;
}

BXW_SHARED bxw_branch bxw_branch_of(uint32_t node) {
    const bxw_branch branch = {node, 9};
    return branch;
}

// The inner children among `slots`. In the binary layout there must be one at most.
BXW_SHARED bxw_branch bxw_children_branch(bxw_layout layout, const bxw_children *children,
                                          uint32_t slots) {
    const uint32_t inner = slots & BXW_INNER_BITS;
    bxw_branch branch;
    if (layout == BXW_LAYOUT_BINARY) {
        const uint32_t left = children->binary[0].first;
        const uint32_t right = children->binary[1].first;
        branch = bxw_branch_of(inner & 8U ? left : right);
    } else {
        branch.first = children->wide.first_child;
        branch.bits = inner | (children->wide.present & BXW_INNER_BITS) >> 3;
    }
    branch.bits = inner ? branch.bits : 0;
    return branch;
}

// Takes the node whose bit is `choice` out of the branch.
BXW_SHARED uint32_t bxw_branch_take(bxw_layout layout, bxw_branch *branch, uint32_t choice) {
    const uint32_t before = branch->bits & BXW_INNER_BITS >> 3 & ((choice >> 3) - 1);
    const bool last = layout == BXW_LAYOUT_BINARY || (branch->bits & BXW_INNER_BITS) == choice;
    branch->bits = last ? 0 : branch->bits ^ choice;
    return branch->first + (layout == BXW_LAYOUT_BINARY ? 0 : bxw_count_bits(before));
}

BXW_SHARED uint32_t bxw_branch_take_any(bxw_layout layout, bxw_branch *branch) {
    const uint32_t choices = branch->bits & BXW_INNER_BITS;
    return bxw_branch_take(layout, branch, choices & (0U - choices));
}

// The faces of the leaves among `slots`.
BXW_SHARED bxw_faces bxw_children_faces(bxw_layout layout, const bxw_children *children,
                                        uint32_t slots) {
    if (layout == BXW_LAYOUT_BINARY) {
        const bxw_link left = children->binary[0];
        const bxw_link right = children->binary[1];
        const uint32_t pending = (slots & 0x01U ? bxw_bits_below(left.count) : 0) |
                                 (slots & 0x10U ? bxw_bits_below(right.count) << left.count : 0);
        const bxw_faces faces = {left.count ? left.first : right.first, pending, ~0U};
        return faces;
    }
    const bxw_faces faces = {children->wide.first_record, slots & ~BXW_INNER_BITS,
                             children->wide.present & ~BXW_INNER_BITS};
    return faces;
}

// Takes a face out, and returns its record.
BXW_SHARED uint32_t bxw_faces_take(bxw_faces *faces) {
    const uint32_t below = ~faces->pending & (faces->pending - 1);
    faces->pending &= faces->pending - 1;
    return faces->first + bxw_count_bits(faces->stored & below);
}

#endif
