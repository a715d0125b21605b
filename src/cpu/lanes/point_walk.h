// The one walk of a packet of neighbouring points through a mesh.
//
// A packet is eight vectors of points. The walk knows which of them reach each child, and the
// others do no work below it.
#ifndef BOXWOOD_CPU_LANES_POINT_WALK_H
#define BOXWOOD_CPU_LANES_POINT_WALK_H

#include "cpu/lanes/point_packet.h"
#include "cpu/lanes/slots.h"

_Static_assert(FRAMED_FACES >= BXW_WIDE_SLOTS * BXW_WIDE_LEAF_SIZE, "a node must fit");

// For each slot, the vectors that reach it: four bits as in `present`, and four more 32 places up.
typedef uint64_t reach;

// A node on the way down.
typedef struct level {
    f32x8 order;
    bxw_wide_links links;
    reach left;     // for each slot, the vectors that are still to visit it
    uint32_t round; // the packet's, when `left` was last held against its limits
} level;

// Of the distances to a node's children. Only so many levels keep them, which spares the stack.
typedef lanes child_squares[PACKET_VECTORS][BXW_WIDE_SLOTS];
enum { KEPT_LEVELS = 11 };

enum { ALL_VECTORS = (1 << PACKET_VECTORS) - 1, PACKET_HINTS = 2 };

// All four bits of each slot that has any.
BXW_SHARED uint32_t reach_slots(reach all) {
    uint32_t bits = (uint32_t)(all | all >> 32);
    bits |= bits >> 2;
    return ((bits | bits >> 1) & 0x11111111U) * 15;
}

BXW_SHARED reach reach_of_slots(uint32_t slots) {
    return (reach)slots << 32 | slots;
}

// A bit for each vector.
BXW_SHARED uint32_t reach_vectors(reach all, uint32_t slot) {
    all = all >> (4 * slot) & reach_of_slots(15);
    return (uint8_t)(all | all >> 28);
}

// Those that reach any slot.
BXW_SHARED uint32_t reach_any(reach all) {
    all |= all >> 16;
    all |= all >> 8;
    return reach_vectors(all | all >> 4, 0);
}

// Of one vector, whose lanes have the lowest bit of each slot that they reach.
BXW_SHARED reach reach_of_vector(lane_words slots, uint32_t k) {
    return (reach)lanes_union(slots) << ((k & 3U) + (8 * (k & 4U)));
}

BXW_SHARED level open_node(const point_packet *own, f32x8 centre, const bxw_wide8_node *node,
                           uint32_t vectors, child_squares squares) {
    const f32x8 cell = slots_grid_cell(node);
    // As in bxw_children_load, whose padding by the distance is in the limits.
    const f32x8 pad =
        SLOTS_AXIS(slots_greatest_axis(cell), 0) * (BXW_PAD_PER_SIZE * 256 * own->margins.slack);
    centre -= slots_grid_origin(node);
    float planes[3][2][BXW_WIDE_SLOTS];
    f32x8 order = slots_of(0);
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const f32x8 unit = slots_of(cell[axis]);
        const f32x8 margin = slots_fma(unit, slots_of(BXW_BYTE_PAD), pad);
        const f32x8 lower = slots_fma(slots_of_bytes(node->planes[axis][0]), unit, -margin);
        const f32x8 upper = slots_fma(slots_of_bytes(node->planes[axis][1]), unit, margin);
        memcpy(planes[axis][0], &lower, sizeof lower);
        memcpy(planes[axis][1], &upper, sizeof upper);
        // As in bxw_nearest_lead_of.
        const f32x8 before = lower - centre[axis];
        const f32x8 after = centre[axis] - upper;
        const f32x8 gap = max8(max8(before, after), slots_of(0));
        order = slots_fma(gap, gap, slots_fma(before - after, (before - after) / 128, order));
    }
    reach left = 0;
    EACH_BIT(k, vectors) {
        // A broadcast from memory is cheaper than the spills of keeping them all in registers.
        __asm__("" : "+m"(planes));
        const lanes_vec point =
            lanes_subtract(own->points[k], lanes_constant_vec(node->grid.origin));
        const lanes limit = own->limits[k];
        lane_words slots = {0};
        EACH_SLOT(slot) {
            const lanes_vec lower = lanes_constant_vec(
                bxw_vec_make(planes[0][0][slot], planes[1][0][slot], planes[2][0][slot]));
            const lanes_vec upper = lanes_constant_vec(
                bxw_vec_make(planes[0][1][slot], planes[1][1][slot], planes[2][1][slot]));
            const lanes_vec gap =
                lanes_subtract(point, lanes_least(lanes_greatest(point, lower), upper));
            squares[k][slot] = lanes_dot(gap, gap);
            slots = lanes_mark_at_most(slots, 1U << (4 * slot), squares[k][slot], limit);
        }
        left |= reach_of_vector(slots, k);
    }
    return (level){order, node->links, left & reach_of_slots(reach_slots(slots_present(node))),
                   own->round};
}

// Those of `left` that are still within the limits.
BXW_SHARED reach still_reached(const point_packet *own, reach left, child_squares squares) {
    reach all = 0;
    EACH_BIT(k, reach_any(left)) {
        lane_words slots = {0};
        EACH_SLOT(slot) {
            slots = lanes_mark_at_most(slots, 1U << (4 * slot), squares[k][slot], own->limits[k]);
        }
        all |= reach_of_vector(slots, k);
    }
    return left & all;
}

// Takes all the leaves that are left, as one by one they would each cost a wrong branch.
BXW_SHARED void take_leaves(point_packet *own, level *top) {
    const bxw_wide_links links = top->links;
    const uint32_t records = links.present & ~BXW_INNER_BITS;
    const reach left = top->left;
    const uint32_t reached = records & reach_slots(left);
    if (own->face_count + bxw_count_bits(reached) > FRAMED_FACES) {
        packet_try_faces(own);
    }
    uint32_t face_count = own->face_count;
    uint32_t trial_count = own->trial_count;
    EACH_BIT(bit, reached) {
        packet_add_face(own, &face_count, &trial_count,
                        links.first_record + bxw_count_bits(records & bxw_bits_below(bit)),
                        reach_vectors(left, bit / 4));
    }
    own->face_count = face_count;
    own->trial_count = trial_count;
    top->left = left & ~reach_of_slots(reach_slots(records));
    if (face_count >= LANES || !own->round) {
        packet_try_faces(own);
    }
}

// Children are visited in the order of their distances from `centre`.
__attribute__((noinline)) static void walk(point_packet *own, uint32_t root, bxw_vec centre) {
    const bxw_wide8_node *nodes = own->tree->nodes;
    const f32x8 middle = slots_twice(&(bxw_corner){centre, 0});
    level levels[BXW_WIDE_MAX_DEPTH + 2];
    child_squares squares[KEPT_LEVELS + 1];
    // The root is the one child of a level above it.
    levels[0] = (level){.links = {.first_child = root, .present = 8},
                        .left = reach_of_slots(15),
                        .round = own->round};
    for (size_t depth = 0;;) {
        while (!levels[depth].left) {
            if (!depth--) {
                return;
            }
        }
        level *top = &levels[depth];
        if (top->round != own->round && depth <= KEPT_LEVELS) {
            top->left = still_reached(own, top->left, squares[depth - 1]);
            top->round = own->round;
            continue;
        }
        const uint32_t slot = slots_least(top->order, (uint32_t)(top->left | top->left >> 32));
        const bxw_link link = bxw_wide_link(top->links, slot);
        if (link.count) {
            take_leaves(own, top);
            continue;
        }
        const uint32_t vectors = reach_vectors(top->left, slot);
        top->left &= ~reach_of_slots(bxw_slot_bits(slot));
        packet_fetch_ahead(own, LANES / 2);
        top[1] = open_node(own, middle, &nodes[link.first], vectors,
                           squares[bxw_umin(depth++, KEPT_LEVELS)]);
    }
}

// The last packet ended near this one, so some of its winners give limits from the start.
BXW_SHARED void seed(point_packet *own, const uint32_t hints[PACKET_HINTS]) {
    own->face_count = own->trial_count = own->close_count = own->round = 0;
    for (int k = 0; k < PACKET_HINTS; k++) {
        if (hints[k] != BXW_NONE) {
            packet_add_face(own, &own->face_count, &own->trial_count, hints[k], ALL_VECTORS);
        }
    }
    if (own->face_count) {
        packet_try_faces(own);
    }
    own->close_count = 0; // the walk meets them again
}

// Turns the queries into vectors, and returns the box of the valid ones.
static bxw_box spread_queries(point_packet *own) {
    const lanes_vec zero = lanes_constant_vec(bxw_vec_make(0, 0, 0));
    lanes_vec lower = lanes_constant_vec(bxw_box_empty().lower);
    lanes_vec upper = lanes_constant_vec(bxw_box_empty().upper);
    for (size_t k = 0; k < PACKET_VECTORS; k++) {
        const void *rows[LANES];
        EACH_LANE(lane) {
            rows[lane] = own->queries[(k * LANES) + lane];
        }
        lanes columns[4];
        lanes_gather(rows, 0, columns);
        const lanes_vec point = {columns[0], columns[1], columns[2]};
        const lane_ints valid = lanes_in_range(point) & (columns[3] >= 0);
        own->valid[k] = lanes_bits(valid);
        own->points[k] = lanes_choose(valid, point, zero);
        own->limits[k] = lanes_select(valid, estimate_limit(&own->margins, columns[3]),
                                      lanes_constant(-INFINITY));
        lower = lanes_choose(valid, lanes_least(point, lower), lower);
        upper = lanes_choose(valid, lanes_greatest(point, upper), upper);
    }
    return bxw_box_make(bxw_vec_make(lanes_least_lane(lower.x), lanes_least_lane(lower.y),
                                     lanes_least_lane(lower.z)),
                        bxw_vec_make(lanes_greatest_lane(upper.x), lanes_greatest_lane(upper.y),
                                     lanes_greatest_lane(upper.z)));
}

// Finds the winners of the packet's queries. `hints` are records, or BXW_NONE.
static void packet_search(point_packet *own, bxw_start start, const uint32_t hints[PACKET_HINTS]) {
    for (size_t index = 0; index < PACKET_POINTS; index++) {
        own->ranks[index] =
            (uint64_t)bxw_float_bits(fabsf(own->queries[index][3])) << 32 | BXW_NONE;
        own->winners[index] = BXW_NONE;
    }
    const bxw_vec centre = bxw_box_centre(spread_queries(own));
    seed(own, hints);
    while (start.faces.pending) {
        packet_add_face(own, &own->face_count, &own->trial_count, bxw_faces_take(&start.faces),
                        ALL_VECTORS);
    }
    if (start.node != BXW_NONE) {
        walk(own, start.node, centre);
    }
    packet_try_faces(own);
    packet_fetch_ahead(own, PACKET_POINTS);
    packet_settle(own);
}

BXW_SHARED bxw_winner packet_winner(const point_packet *own, size_t index) {
    return (bxw_winner){bxw_bits_float((uint32_t)(own->ranks[index] >> 32)), own->winners[index]};
}

#endif
