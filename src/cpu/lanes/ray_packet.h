// Rays that run close together take one walk. A node is tested against a beam that holds them all,
// and a face against each of them.
#ifndef BOXWOOD_CPU_LANES_RAY_PACKET_H
#define BOXWOOD_CPU_LANES_RAY_PACKET_H

#include "cpu/lanes/beam.h"
#include "cpu/lanes/ray_lanes.h"

enum { PACKET_VECTORS = TILE_RAYS / LANES };
// A ray on its own takes about as long as this many of a packet's visits and tests.
enum { STEPS_A_RAY = 12 };

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument.
#define EACH_VECTOR(k) _Pragma("GCC unroll 8") for (int k = 0; (k) < PACKET_VECTORS; (k)++)
// NOLINTEND(bugprone-macro-parentheses)

// Some rays of a packet, with one longest axis and one octant.
typedef struct packet {
    lane_ints members[PACKET_VECTORS];
    beam_side near, far;
    ray_lanes *rays;
    uint32_t axis, octant;
} packet;

// The least and the greatest, among the members, of the lanes at some place in ray_lanes.
BXW_SHARED void packet_range(const packet *own, size_t offset, float *least, float *greatest) {
    lanes low = lanes_constant(INFINITY);
    lanes high = lanes_constant(-INFINITY);
    EACH_VECTOR(k) {
        const lanes values = *(const lanes *)((const char *)&own->rays[k] + offset);
        low = lanes_min(low, lanes_select(own->members[k], values, low));
        high = lanes_max(high, lanes_select(own->members[k], values, high));
    }
    *least = lanes_least_lane(low);
    *greatest = lanes_greatest_lane(high);
}

BXW_SHARED void packet_bound(packet *own) {
    BXW_UNROLL
    for (size_t axis = 0; axis < 3; axis++) {
        beam_side *ahead = own->octant >> axis & 1U ? &own->far : &own->near;
        beam_side *behind = own->octant >> axis & 1U ? &own->near : &own->far;
        packet_range(own, offsetof(ray_lanes, line.origin) + (axis * sizeof(lanes)),
                     &behind->origin[axis], &ahead->origin[axis]);
        packet_range(own, offsetof(ray_lanes, inverse) + (axis * sizeof(lanes)),
                     &ahead->inverse[axis], &behind->inverse[axis]);
    }
    own->near.origin[3] = own->near.inverse[3] = own->far.origin[3] = own->far.inverse[3] = 0;
}

// The rays as the test of a face reads them. Their longest axis is z, so no lane has to choose.
typedef struct packet_lanes {
    lanes_vec origin;
    lanes best; // negative for a ray that is done, or is no member
    lane_ints face;
} packet_lanes;

BXW_SHARED lanes_vec packet_corner(const bxw_corner *corner, const uint32_t axes[3]) {
    const float *position = (const float *)corner;
    return lanes_constant_vec(
        bxw_vec_make(position[axes[0]], position[axes[1]], position[axes[2]]));
}

// Whether any ray has a new winner.
BXW_SHARED bool packet_test(const packet *own, packet_lanes *state, const bxw_tree_data *tree,
                            uint32_t record, const uint32_t axes[3], bool any_hit) {
    const bxw_corner *corners = tree->records[record].corners;
    const lanes_triangle triangle = {packet_corner(&corners[0], axes),
                                     packet_corner(&corners[1], axes),
                                     packet_corner(&corners[2], axes)};
    bool changed = false;
    EACH_VECTOR(k) {
        ray_lanes *rays = &own->rays[k];
        const lanes_line line = {state[k].origin, rays->line.slope_x, rays->line.slope_y,
                                 rays->line.t_per_depth, lanes_of_int(2)};
        const lanes t = lanes_ray_triangle(line, triangle).measure;
        lane_ints wins = (t >= rays->t_min) & (t <= state[k].best);
        if (lanes_bits(wins)) {
            // The rule of bxw_winner_offer.
            const lane_ints face = lanes_of_int(tree->faces[record]);
            wins &= (face != rays->ignored) & ((t < state[k].best) | (face < state[k].face));
            state[k].face = lanes_select_int(wins, face, state[k].face);
            state[k].best =
                lanes_select(wins, any_hit ? lanes_constant(-INFINITY) : t, state[k].best);
            rays->record = lanes_select_int(wins, lanes_of_int(record), rays->record);
            changed = true;
        }
    }
    return changed;
}

BXW_SHARED float packet_depth(const packet *own, const packet_lanes *state) {
    lanes depth = lanes_constant(-INFINITY);
    EACH_VECTOR(k) {
        depth = lanes_max(state[k].best * own->rays[k].depth_per_t, depth);
    }
    return lanes_greatest_lane(depth) * BXW_DEPTH_UNIT;
}

// Gives up, and returns false, once it has taken longer than the rays would on their own.
static bool packet_trace(const packet *own, const bxw_tree_data *tree, uint32_t member_count,
                         bool any_hit) {
    const uint32_t axes[3] = {own->axis == 0 ? 2 : 0, own->axis == 1 ? 2 : 1, own->axis};
    packet_lanes state[PACKET_VECTORS];
    lanes from = lanes_constant(INFINITY);
    EACH_VECTOR(k) {
        const ray_lanes *rays = &own->rays[k];
        state[k] =
            (packet_lanes){lanes_axis_last(rays->line.origin, lanes_of_int(own->axis)),
                           lanes_select(own->members[k], rays->best, lanes_constant(-INFINITY)),
                           lanes_of_int(INT32_MAX)};
        from =
            lanes_min(lanes_select(own->members[k], rays->t_min * rays->depth_per_t, from), from);
    }
    beam_walk walk;
    beam_start(&walk, own->octant);
    walk.from = lanes_least_lane(from) * BXW_DEPTH_UNIT;
    walk.to = packet_depth(own, state);
    bool goes_on = true;
    for (int32_t budget = (int32_t)member_count * STEPS_A_RAY; goes_on && budget > 0; budget--) {
        const bxw_wide8_node *node = (const bxw_wide8_node *)tree->nodes + walk.node;
        const uint32_t hits = beam_hits(node, &own->near, &own->far, &walk);
        goes_on = beam_advance(&walk, node->links, hits);
        bxw_faces faces = {node->links.first_record, hits & ~BXW_INNER_BITS,
                           node->links.present & ~BXW_INNER_BITS};
        bool changed = false;
        for (; faces.pending; budget--) {
            changed |= packet_test(own, state, tree, bxw_faces_take(&faces), axes, any_hit);
        }
        if (changed) {
            walk.to = packet_depth(own, state);
            goes_on &= walk.to >= 0;
        }
    }
    EACH_VECTOR(k) {
        own->rays[k].best = lanes_select(own->members[k], state[k].best, own->rays[k].best);
    }
    return !goes_on;
}

#endif
