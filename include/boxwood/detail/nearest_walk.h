// Closest-point traversal, as steps that a caller schedules until the walk is done: measure the
// candidate, screen a face, visit a node, or with none of those resume from the stack.
#ifndef BOXWOOD_DETAIL_NEAREST_WALK_H
#define BOXWOOD_DETAIL_NEAREST_WALK_H

#include <float.h>

#include "boxwood/detail/children.h"

// A child that is put off. The key is the rank of its squared distance, with the slot in the lowest
// three bits. A negative key instead holds a set of slots, a bit each.
typedef struct __attribute__((aligned(8))) bxw_postponed {
    uint32_t node;
    int32_t key;
} bxw_postponed;

// Children get an entry each until only one entry a level is left; then siblings share one.
typedef struct bxw_nearest_stack {
    bxw_postponed entries[BXW_BINARY_MAX_DEPTH];
} bxw_nearest_stack;

enum { BXW_NEAREST_ROOMY = BXW_BINARY_MAX_DEPTH - BXW_WIDE_MAX_DEPTH - BXW_WIDE_SLOTS };

typedef struct bxw_nearest_walk {
    bxw_vec point;
    bxw_winner winner;
    bxw_link next;      // the node to visit or the faces to screen; first is BXW_NONE for neither
    uint32_t candidate; // a record to measure, or BXW_NONE
    uint32_t stack_size;
} bxw_nearest_walk;

BXW_SHARED void bxw_nearest_stop(bxw_nearest_walk *walk) {
    walk->next.first = walk->candidate = BXW_NONE;
    walk->next.count = walk->stack_size = 0;
}

// `guess` is any record, or BXW_NONE. The nearer it is, the shorter the walk.
BXW_SHARED void bxw_nearest_start(bxw_nearest_walk *walk, bxw_vec point, float max_distance,
                                  uint32_t guess) {
    walk->point = point;
    walk->winner.measure = max_distance;
    walk->winner.record = BXW_NONE;
    bxw_nearest_stop(walk);
    if (bxw_in_range(point) && max_distance >= 0) {
        walk->next.first = 0;
        walk->candidate = guess;
    }
}

BXW_SHARED bool bxw_nearest_done(const bxw_nearest_walk *walk) {
    return (walk->next.first & walk->candidate) == BXW_NONE && !walk->stack_size;
}

BXW_SHARED bool bxw_nearest_at_node(const bxw_nearest_walk *walk) {
    return walk->next.first != BXW_NONE && !walk->next.count;
}

// The largest key that may still hold a winner. Overflow and underflow only make it cull less.
BXW_SHARED int32_t bxw_nearest_limit(const bxw_nearest_walk *walk) {
    const float reach = walk->winner.measure * (1 + BXW_PAD_PER_DISTANCE);
    return bxw_float_rank(fmaf(reach, reach, FLT_MIN)) | 7;
}

// Takes the latest child that is still in reach off the stack.
BXW_SHARED void bxw_nearest_resume(bxw_layout layout, bxw_nearest_walk *walk,
                                   bxw_nearest_stack *stack, bxw_tree_view tree) {
    const int32_t limit = bxw_nearest_limit(walk);
    bxw_postponed entry = {0, INT32_MAX};
    while (entry.key > limit && walk->stack_size) {
        entry = stack->entries[--walk->stack_size];
    }
    if (entry.key > limit) {
        return;
    }
    uint32_t slot = (uint32_t)entry.key & 7U;
    if (entry.key < 0) {
        slot = bxw_lowest_bit((uint32_t)entry.key);
        entry.key ^= 1 << slot;
        if (entry.key != INT32_MIN) {
            stack->entries[walk->stack_size++] = entry;
        }
    }
    walk->next = bxw_link_load(layout, tree, entry.node, slot);
}

BXW_SHARED int32_t bxw_nearest_key(bxw_layout layout, const bxw_children *children, uint32_t slot) {
    float squared = 0;
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int32_t before = bxw_children_plane(layout, children, axis, 0, slot, 1);
        const int32_t after = bxw_children_plane(layout, children, axis, 1, slot, -1);
        const float gap = bxw_bits_float((uint32_t)bxw_imax(bxw_imax(before, after), 0));
        squared = fmaf(gap, gap, squared);
    }
    const int32_t key = (bxw_float_rank(squared) & ~7) | (int32_t)slot;
    return children->present & 15U << (4 * slot) ? key : INT32_MAX;
}

// Goes on to the nearest child, and puts off the others that are in reach.
BXW_SHARED void bxw_nearest_visit_node(bxw_layout layout, bxw_nearest_walk *walk,
                                       bxw_nearest_stack *stack, bxw_tree_view tree) {
    const uint32_t width = bxw_layout_width(layout);
    const uint32_t node = walk->next.first;
    bxw_children children;
    bxw_children_load(layout, &children, tree, node, walk->point);
    int32_t keys[BXW_WIDE_SLOTS];
    int32_t nearest = INT32_MAX;
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < width; slot++) {
        keys[slot] = bxw_nearest_key(layout, &children, slot);
        nearest = bxw_imin(nearest, keys[slot]);
    }
    const int32_t limit = bxw_nearest_limit(walk);
    if (nearest > limit) {
        walk->next.first = BXW_NONE;
        return;
    }
    if (width == 2 || walk->stack_size <= BXW_NEAREST_ROOMY) {
        BXW_UNROLL
        for (uint32_t slot = 0; slot < width; slot++) {
            if (keys[slot] <= limit && keys[slot] != nearest) {
                const bxw_postponed entry = {node, keys[slot]};
                stack->entries[walk->stack_size++] = entry;
            }
        }
    } else {
        bxw_postponed siblings = {node, INT32_MIN};
        BXW_UNROLL
        for (uint32_t slot = 0; slot < width; slot++) {
            siblings.key |= keys[slot] <= limit && keys[slot] != nearest ? 1 << slot : 0;
        }
        if (siblings.key != INT32_MIN) {
            stack->entries[walk->stack_size++] = siblings;
        }
    }
    walk->next = bxw_link_load(layout, tree, node, (uint32_t)nearest & 7U);
}

// Makes the next face the candidate, unless it lies wholly beyond the winner's distance along the
// direction of its first vertex. Boxes are loose around a slanted surface, and this bound is not:
// it spares most faces the full test at a quarter of the cost.
BXW_SHARED void bxw_nearest_screen_face(bxw_nearest_walk *walk, bxw_tree_view tree) {
    const uint32_t record = walk->next.first;
    walk->next.first = --walk->next.count ? record + 1 : BXW_NONE;
    const bxw_triangle triangle = bxw_tree_triangle(tree, record);
    const bxw_vec a = bxw_subtract(triangle.a, walk->point);
    const bxw_vec b = bxw_subtract(triangle.b, walk->point);
    const bxw_vec c = bxw_subtract(triangle.c, walk->point);
    const float squared = bxw_dot(a, a);
    const float least = bxw_min(bxw_min(bxw_dot(a, b), bxw_dot(a, c)), squared);
    const float size = bxw_magnitude3(a, b, c);
    // The two powers of two leave products that underflow or overflow to the full test.
    const float reach = fmaf(size, BXW_PAD_PER_SIZE, walk->winner.measure + 0x1p-50F);
    const bool beyond = least > reach * bxw_rough_sqrt(squared) && size < 0x1p60F;
    walk->candidate = beyond || record == walk->winner.record ? BXW_NONE : record;
}

BXW_SHARED void bxw_nearest_measure(bxw_nearest_walk *walk, bxw_tree_view tree) {
    const bxw_triangle triangle = bxw_tree_triangle(tree, walk->candidate);
    const float distance = bxw_point_triangle(walk->point, triangle).measure;
    bxw_winner_offer(&walk->winner, tree, distance, walk->candidate);
    walk->candidate = BXW_NONE;
}

#endif
