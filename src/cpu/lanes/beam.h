// The walk through a wide8 tree of a beam around several rays that run the same way.
#ifndef BOXWOOD_CPU_LANES_BEAM_H
#define BOXWOOD_CPU_LANES_BEAM_H

#include "boxwood/detail/ray.h"
#include "cpu/lanes/slots.h"

// As in bxw_ray_walk, with a fourth component of 0.
typedef struct BXW_ALIGN16 beam_side {
    float origin[4], inverse[4];
} beam_side;

// The signs of the direction, as a walk uses them.
typedef struct beam_octant {
    uint8_t near[3], far[3]; // where each axis's planes are in a node
    uint32_t first[3];       // the slots on the side of each axis that is reached first
} beam_octant;

#define BEAM_PLANE(axis, side) (offsetof(bxw_wide8_node, planes) + (16 * (axis)) + (8 * (side)))
#define BEAM_OCTANT(x, y, z)                                                                       \
    {                                                                                              \
        {BEAM_PLANE(0, x), BEAM_PLANE(1, y), BEAM_PLANE(2, z)},                                    \
            {BEAM_PLANE(0, 1 - (x)), BEAM_PLANE(1, 1 - (y)), BEAM_PLANE(2, 1 - (z))}, {            \
            0x0f0f0f0fU << 4 * (x), 0x00ff00ffU << 8 * (y), 0x0000ffffU << 16 * (z)                \
        }                                                                                          \
    }

// Bit k of the index is set for a direction that is negative along axis k.
static const beam_octant beam_octants[8] = {
    BEAM_OCTANT(0, 0, 0), BEAM_OCTANT(1, 0, 0), BEAM_OCTANT(0, 1, 0), BEAM_OCTANT(1, 1, 0),
    BEAM_OCTANT(0, 0, 1), BEAM_OCTANT(1, 0, 1), BEAM_OCTANT(0, 1, 1), BEAM_OCTANT(1, 1, 1)};

typedef struct beam_walk {
    float from, to; // depths, in BXW_DEPTH_UNIT
    beam_octant octant;
    uint32_t node, size;
    bxw_branch stack[BXW_WIDE_MAX_DEPTH + 2]; // the first is under all, and is never taken
} beam_walk;

// The slots that may be hit. Along each axis, no ray enters a box before `near` would, or leaves it
// after `far` would. The padding is that of bxw_children_load.
BXW_SHARED uint32_t beam_hits(const bxw_wide8_node *node, const beam_side *near,
                              const beam_side *far, const beam_walk *walk) {
    const f32x8 origin = slots_grid_origin(node);
    const f32x8 cell = slots_grid_cell(node);
    const f32x8 near_offset = origin - slots_twice(near->origin);
    const f32x8 far_offset = origin - slots_twice(far->origin);
    const f32x8 reach = max8(slots_abs(near_offset), slots_abs(far_offset));
    const f32x8 floor = slots_fma(cell, slots_of(BXW_BYTE_PAD), slots_of(BXW_PAD_FLOOR));
    const f32x8 pad =
        floor + slots_greatest_axis(slots_fma(reach, slots_of(BXW_PAD_PER_DISTANCE),
                                              cell * (BXW_PAD_PER_SIZE * BXW_WIDE_CELLS)));
    const f32x8 near_inverse = slots_twice(near->inverse);
    const f32x8 far_inverse = slots_twice(far->inverse);
    const f32x8 near_base = slots_fma(-pad, slots_abs(near_inverse), near_offset * near_inverse);
    const f32x8 far_base = slots_fma(pad, slots_abs(far_inverse), far_offset * far_inverse);
    const f32x8 near_unit = cell * near_inverse;
    const f32x8 far_unit = cell * far_inverse;
#define DEPTHS(side, axis)                                                                         \
    slots_fma(slots_of_bytes((const char *)node + walk->octant.side[axis]),                        \
              SLOTS_AXIS(side##_unit, axis), SLOTS_AXIS(side##_base, axis))
    const f32x8 entry =
        max8(max8(DEPTHS(near, 0), DEPTHS(near, 1)), max8(DEPTHS(near, 2), slots_of(walk->from)));
    const f32x8 exit =
        min8(min8(DEPTHS(far, 0), DEPTHS(far, 1)), min8(DEPTHS(far, 2), slots_of(walk->to)));
#undef DEPTHS
    return slots_at_most(entry, exit) & slots_present(node);
}

BXW_SHARED void beam_start(beam_walk *walk, uint32_t octant) {
    walk->octant = beam_octants[octant];
    walk->node = walk->size = 0;
    walk->stack[0] = (bxw_branch){0, 0};
}

// Puts off the inner children among `hits`, and chooses the next node. False if there is none. It
// has no branch to mispredict.
BXW_SHARED bool beam_advance(beam_walk *walk, bxw_wide_links links, uint32_t hits) {
    const uint32_t inner = hits & BXW_INNER_BITS;
    uint32_t size = walk->size;
    walk->stack[size + 1] =
        (bxw_branch){links.first_child, inner | (links.present & BXW_INNER_BITS) >> 3};
    size += inner != 0;
    bxw_branch *top = &walk->stack[size];
    const uint32_t bits = top->bits;
    const uint32_t choices = bits & BXW_INNER_BITS;
    uint32_t choice = choices;
    BXW_UNROLL
    for (int axis = 2; axis >= 0; axis--) {
        const uint32_t preferred = choice & walk->octant.first[axis];
        choice = preferred ? preferred : choice;
    }
    walk->node = top->first + bxw_count_bits(bits & BXW_INNER_BITS >> 3 & ((choice >> 3) - 1));
    top->bits = bits ^ choice;
    walk->size = size - (choices == choice);
    return size != 0;
}

#endif
