// Walks two trees at once, nearest boxes first, for the pairs of faces that may be within a bound.
//
// A step opens a node of one tree against a box or a face of the other, which it holds. It works in
// the opened tree's frame. Side 0 is the first tree, and side 1 the second.
#ifndef BOXWOOD_QUERY_COLLIDE_DESCENT_H
#define BOXWOOD_QUERY_COLLIDE_DESCENT_H

#include "query/collide/held.h"

// Some children of `node` that are still to be tried against something of the other tree: the face
// of the record `held`, a child of the node `held`, or with BXW_NONE all of that tree.
typedef struct descent_frame {
    uint32_t node, held;
    uint32_t bits; // BXW_INNER_BITS for the children; the side in bit 0; the held slot from bit 4
} descent_frame;

enum {
    DESCENT_HOLDS_FACE = 2, // a bit of a frame
    // A frame waits for each level of either tree, and for each face of one leaf.
    DESCENT_DEPTH = (2 * BXW_BINARY_MAX_DEPTH) + BXW_BINARY_LEAF_SIZE + 1,
};

typedef struct descent {
    uint32_t size; // of the stack
    // Faces of the tree `side` that are still to be tried against the held record.
    bxw_faces faces;
    uint32_t side, record;
    held_shape held;
} descent;

BXW_SHARED descent_frame descent_frame_make(uint32_t side, uint32_t node, uint32_t held,
                                            uint32_t held_slot) {
    const descent_frame frame = {node, held, BXW_INNER_BITS | held_slot << 4 | side};
    return frame;
}

// A node of BXW_NONE has the root for its child.
BXW_SHARED child_box descent_child(const bxw_tree_data *tree, uint32_t node, uint32_t slot) {
    const bool root = node == BXW_NONE;
    child_box held = {bxw_box_empty(), {0, 0}, 0};
    KEEP_ROLLED
    for (uint32_t end = root ? bxw_layout_width(tree->layout) : slot + 1; slot < end; slot++) {
#define DESCENT_CHILD(layout) child_load(layout, tree, root ? 0 : node, slot)
        const child_box next = BXW_FOR_LAYOUT(tree->layout, DESCENT_CHILD);
        held.box = bxw_box_union(held.box, next.box);
        held.link = root ? held.link : next.link;
    }
    return held;
}

// Between the boxes of some slots, which are as BXW_INNER_BITS.
BXW_SHARED bxw_vec children_middle(bxw_layout layout, const bxw_children *children,
                                   uint32_t slots) {
    bxw_vec sum = {0, 0, 0};
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < bxw_layout_width(layout); slot++) {
        const bxw_vec centre = bxw_box_centre(slot_box(layout, children, slot));
        const bool counts = slots & 8U << (4 * slot);
        sum = bxw_add(
            sum, bxw_vec_make(counts ? centre.x : 0, counts ? centre.y : 0, counts ? centre.z : 0));
    }
    return bxw_scale(sum, bxw_rough_divide(1, (float)bxw_count_bits(slots)));
}

typedef struct descent_choice {
    uint32_t slots;  // that are within the bound, as BXW_INNER_BITS; not those of `faces`
    bxw_faces faces; // if a face is held
    uint32_t slot;   // the nearest of `slots`
    bxw_link link;
    bool larger; // than the held shape
} descent_choice;

BXW_SHARED descent_choice descent_choose(bxw_layout layout, const bxw_tree_data *tree,
                                         descent_frame frame, const held_shape *held, float bound) {
    const float slack = 4; // for the roundings of the gaps
    const float centre_weight = 1.0F / 16;
    bxw_children children;
    bxw_children_load(layout, &children, tree, frame.node, held->centre, slack);
    const uint32_t open = frame.bits & BXW_INNER_BITS & (children.present | children.present << 3);
    const bxw_vec middle = children_middle(layout, &children, open);
    const held_span toward =
        held_span_along(held, held->is_face ? way_from(held->arms, middle) : middle);
    const held_span across = held_span_along(held, held_normal(held));
    const int32_t limit = bxw_nearest_limit(bound);
    int32_t keys[BXW_WIDE_SLOTS];
    uint32_t slots = 0;
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < bxw_layout_width(layout); slot++) {
        const bxw_box box = slot_box(layout, &children, slot);
        const bxw_vec centre = bxw_box_centre(box);
        const bxw_vec half = bxw_scale(bxw_box_size(box), 0.5F);
        const bxw_vec apart = bxw_greatest(
            bxw_subtract(bxw_absolute(centre), bxw_add(half, held->half)), bxw_vec_make(0, 0, 0));
        const float gap =
            bxw_max(gap_to_box(toward, centre, half), bxw_max(gap_to_box(across, centre, half), 0));
        const float squared = bxw_max(gap * gap, bxw_dot(apart, apart));
        // Without its sign, a NaN from an empty box is a key like any other.
        keys[slot] =
            bxw_float_rank(fmaf(bxw_dot(centre, centre), centre_weight, squared)) & 0x7fbfffff;
        slots |= bxw_float_rank(squared) <= limit && half.x >= 0 ? 8U << (4 * slot) : 0;
    }
    slots &= open;
    const uint32_t leaves = held->is_face ? slots & ~children.present : 0;
    const uint32_t slot =
        bxw_least_slot(layout, keys, slots ^ leaves) & (bxw_layout_width(layout) - 1);
    const child_box chosen = child_of(layout, &children, slot);
    const descent_choice choice = {
        slots ^ leaves,
        bxw_children_faces(layout, &children, (leaves - (leaves >> 3)) & children.present), slot,
        chosen.link, bxw_magnitude(bxw_box_size(chosen.box)) > 2 * bxw_magnitude(held->half)};
    return choice;
}

// Takes the nearest child of the top frame, and against a face all the leaves too. The others are
// tested again in their turn, against the bound of that time.
BXW_SHARED void descent_visit(descent *walk, descent_frame stack[], const operand sides[2],
                              const frame_map into[2], float bound) {
    const descent_frame frame = stack[--walk->size];
    const uint32_t side = frame.bits & 1U;
    const bxw_tree_data *other = &sides[side ^ 1U].tree;
    uint32_t held_node = 0;
    if (frame.bits & DESCENT_HOLDS_FACE) {
        const bxw_triangle face = bxw_tree_triangle(other->layout, other, frame.held);
        if (isnan(face.a.x)) {
            return;
        }
        walk->held = held_face(&into[side], face);
    } else {
        const child_box child = descent_child(other, frame.held, frame.bits >> 4 & 7U);
        if (!bxw_at_most(child.box.lower, child.box.upper)) {
            return;
        }
        walk->held = held_box(&into[side], child.box);
        held_node = child.link.first;
    }
    const bxw_tree_data *tree = &sides[side].tree;
#define DESCENT_CHOOSE(layout)                                                                     \
    descent_choose(layout, tree, frame, &walk->held, bound *into[side].stretch)
    const descent_choice choice = BXW_FOR_LAYOUT(tree->layout, DESCENT_CHOOSE);
    walk->faces = choice.faces;
    walk->side = side;
    walk->record = frame.held;
    if (!choice.slots) {
        return;
    }
    const uint32_t rest = choice.slots & ~bxw_slot_bits(choice.slot);
    stack[walk->size].bits = rest | (frame.bits & ~BXW_INNER_BITS);
    walk->size += rest != 0;
    if (choice.link.count) {
        KEEP_ROLLED
        for (uint32_t k = 0; k < choice.link.count; k++) {
            stack[walk->size++] = descent_frame_make(DESCENT_HOLDS_FACE | (side ^ 1U), held_node,
                                                     choice.link.first + k, 0);
        }
    } else if (walk->held.is_face || choice.larger) {
        const descent_frame below = {choice.link.first, frame.held, frame.bits | BXW_INNER_BITS};
        stack[walk->size++] = below;
    } else {
        stack[walk->size++] = descent_frame_make(side ^ 1U, held_node, frame.node, choice.slot);
    }
}

// The records of a face of each tree, and a bound below their distance: NaN if one is inactive.
typedef struct face_pair {
    uint32_t first, second;
    float least;
} face_pair;

BXW_SHARED face_pair descent_take(descent *walk, const operand sides[2], const frame_map into[2]) {
    const uint32_t record = bxw_faces_take(&walk->faces);
    const bxw_tree_data *tree = &sides[walk->side].tree;
    const bxw_triangle face = bxw_tree_triangle(tree->layout, tree, record);
    const float gap = bxw_rough_divide(held_face_gap(&walk->held, face), into[walk->side].stretch);
    const face_pair pair = {walk->side ? walk->record : record, walk->side ? record : walk->record,
                            isnan(face.a.x) ? NAN : gap};
    return pair;
}

#endif
