// Ray traversal, as steps that a caller schedules: while the walk is not done, test a face if one
// is pending, and otherwise visit a node.
#ifndef BOXWOOD_DETAIL_RAY_H
#define BOXWOOD_DETAIL_RAY_H

#include "boxwood/detail/walk.h"

// Box tests measure depth along the ray's longest axis, in a unit small enough that no coordinate
// times an inverse slope overflows.
#define BXW_DEPTH_UNIT 0x1p-32F
// Flatter slopes are raised to this in box tests, which moves the ray by less than the padding.
#define BXW_LEAST_SLOPE 0x1p-26F

typedef struct bxw_ray_walk {
    bxw_line line;
    bxw_vec inverse;   // box-test depth per step along each axis
    float depth_per_t; // before BXW_DEPTH_UNIT
    float t_min;
    uint32_t ignored_face;
    bxw_winner winner;
    bxw_branch branch;
    uint32_t stack_size;
    bxw_faces faces;
} bxw_ray_walk;

BXW_SHARED float bxw_inverse_slope(float slope, float unit) {
    return bxw_rough_divide(unit, copysignf(bxw_max(fabsf(slope), BXW_LEAST_SLOPE), slope));
}

BXW_SHARED void bxw_ray_stop(bxw_ray_walk *walk) {
    walk->branch.bits = 0;
    walk->stack_size = 0;
    walk->faces.pending = 0;
}

BXW_SHARED bool bxw_ray_is_valid(bxw_vec origin, bxw_vec direction, float t_min, float t_max) {
    return bxw_in_range(origin) && bxw_in_range(direction) && bxw_magnitude(direction) >= FLT_MIN &&
           t_min <= t_max && t_max >= 0;
}

// A walk starts with these three.
BXW_SHARED void bxw_ray_limit(bxw_ray_walk *walk, float t_min, float t_max) {
    walk->t_min = t_min > 0 ? t_min : 0;
    walk->winner.measure = bxw_min(t_max, FLT_MAX);
    walk->winner.record = BXW_NONE;
}

BXW_SHARED void bxw_ray_aim(bxw_ray_walk *walk, bxw_vec origin, bxw_vec direction,
                            uint32_t ignored_face) {
    walk->line = bxw_line_make(origin, direction);
    const float unit = copysignf(BXW_DEPTH_UNIT, walk->line.t_per_depth);
    walk->inverse = bxw_axis_last(bxw_vec_make(bxw_inverse_slope(walk->line.slope_x, unit),
                                               bxw_inverse_slope(walk->line.slope_y, unit), unit),
                                  walk->line.axis);
    walk->depth_per_t = bxw_magnitude(direction);
    walk->ignored_face = ignored_face;
    walk->faces.first = walk->faces.stored = walk->branch.first = 0;
    bxw_ray_stop(walk);
}

// Only for a valid ray.
BXW_SHARED void bxw_ray_enter(bxw_ray_walk *walk, bxw_start start) {
    walk->branch = bxw_branch_of(start.node);
    walk->branch.bits = start.node != BXW_NONE ? walk->branch.bits : 0;
    walk->faces = start.faces;
}

BXW_SHARED bool bxw_ray_done(const bxw_ray_walk *walk) {
    return (walk->branch.bits | walk->stack_size | walk->faces.pending) == 0;
}

// Returns `present` less the slots that the ray misses between two depths, and the rank of each
// slot's entry depth.
BXW_SHARED uint32_t bxw_ray_children(bxw_layout layout, bxw_vec inverses, float from, float to,
                                     bxw_children *children, int32_t entries[]) {
    // Turn the lower and upper planes into entry and exit depths.
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float inverse = bxw_component(inverses, axis);
        const bool reversed = inverse < 0;
        const float lower = children->base[axis][0] * inverse;
        const float upper = children->base[axis][1] * inverse;
        children->base[axis][0] = reversed ? upper : lower;
        children->base[axis][1] = reversed ? lower : upper;
        children->unit[axis] *= inverse;
        BXW_UNROLL
        for (uint32_t word = 0; word < bxw_layout_code_words(layout); word++) {
            const uint32_t lower_codes = children->codes[axis][0][word];
            const uint32_t upper_codes = children->codes[axis][1][word];
            children->codes[axis][0][word] = reversed ? upper_codes : lower_codes;
            children->codes[axis][1][word] = reversed ? lower_codes : upper_codes;
        }
    }
    // Ranks stand in for the floats, because GPUs take the least of three integers in one step.
    const int32_t start = bxw_float_rank(from * BXW_DEPTH_UNIT);
    const int32_t end = bxw_float_rank(to * BXW_DEPTH_UNIT);
    uint32_t hits = 0;
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < bxw_layout_width(layout); slot++) {
        int32_t entry = start;
        int32_t exit = end;
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            entry = bxw_imax(entry, bxw_children_plane(layout, children, axis, 0, slot, 1));
            exit = bxw_imin(exit, bxw_children_plane(layout, children, axis, 1, slot, 1));
        }
        entries[slot] = entry;
        hits |= entry <= exit ? bxw_slot_bits(slot) : 0;
    }
    return hits & children->present;
}

// Narrows `slots` to those on the side that the ray comes from, if there are any.
BXW_SHARED uint32_t bxw_prefer_side(uint32_t slots, uint32_t lower_slots, float inverse) {
    const uint32_t preferred = slots & (inverse < 0 ? ~lower_slots : lower_slots);
    return preferred ? preferred : slots;
}

BXW_SHARED void bxw_ray_visit_node(bxw_layout layout, bxw_ray_walk *walk, bxw_stack *stack,
                                   const bxw_tree_data *tree, float slack) {
    if (!walk->branch.bits) {
        walk->branch = stack->branches[--walk->stack_size];
    }
    uint32_t choice = walk->branch.bits & BXW_INNER_BITS;
    choice = bxw_prefer_side(choice, 0x0000ffffU, walk->inverse.z);
    choice = bxw_prefer_side(choice, 0x00ff00ffU, walk->inverse.y);
    choice = bxw_prefer_side(choice, 0x0f0f0f0fU, walk->inverse.x);
    const uint32_t node = bxw_branch_take(layout, &walk->branch, choice);
    if (walk->branch.bits) {
        stack->branches[walk->stack_size++] = walk->branch;
    }

    bxw_children children;
    int32_t entries[BXW_WIDE_SLOTS];
    bxw_children_load(layout, &children, tree, node, walk->line.origin, slack);
    uint32_t hits =
        bxw_ray_children(layout, walk->inverse, walk->t_min * walk->depth_per_t,
                         fabsf(walk->winner.measure) * walk->depth_per_t, &children, entries);
    const uint32_t inner = hits & BXW_INNER_BITS;
    if (layout != BXW_LAYOUT_WIDE8 && inner & (inner - 1)) {
        // Only wide8 has slots with sides. In the others, the child entered first goes first.
        const uint32_t later = inner & ~bxw_slot_bits(bxw_least_slot(layout, entries, inner));
        stack->branches[walk->stack_size++] = bxw_children_branch(layout, &children, later);
        hits ^= later;
    }
    walk->branch = bxw_children_branch(layout, &children, hits);
    walk->faces = bxw_children_faces(layout, &children, hits);
}

// With `any_hit`, the first face that is hit ends the walk.
BXW_SHARED void bxw_ray_test_face(bxw_layout layout, bxw_ray_walk *walk, const bxw_tree_data *tree,
                                  bool any_hit) {
    const uint32_t record = bxw_faces_take(&walk->faces);
    const float t = bxw_ray_triangle(walk->line, bxw_tree_triangle(layout, tree, record)).measure;
    if (t >= walk->t_min && t <= walk->winner.measure &&
        (walk->ignored_face == BXW_NONE ||
         bxw_tree_face(layout, tree, record) != walk->ignored_face)) {
        bxw_winner_offer(layout, &walk->winner, tree, t, record);
        if (any_hit) {
            bxw_ray_stop(walk);
        }
    }
}

#endif
