// The points near up to 32 neighbouring queries, in a wide8 cloud. A warp walks the tree once for
// all of them.
//
// Neighbours want nearly the same nodes and points, so each is fetched and unpacked by one lane and
// then tested by all, from shared memory. Those tests are a few instructions, with no lane idle.
#ifndef BOXWOOD_CUDA_PACKET_CUH
#define BOXWOOD_CUDA_PACKET_CUH

#include "cuda/scouts.cuh"
#include "query/search/cloud.h"

enum : uint32_t {
    PACKET_NODES = WARP / BXW_WIDE_SLOTS, // that are opened together
    PACKET_SEEDS = 2,                     // for each neighbour that is wanted
    // With more nodes than this put off, one is opened at a time, which adds under eight a level.
    PACKET_ROOM = 96,
    PACKET_STACK = PACKET_ROOM + WARP + ((BXW_WIDE_SLOTS - 1) * BXW_WIDE_MAX_DEPTH),
};

struct BXW_ALIGN16 packet_box {
    bxw_box box;
    uint32_t key; // the greatest is opened first
};

struct packet_room {
    // What each lane shows to the others.
    union {
        cloud_ball balls[WARP];
        packet_box boxes[WARP];
        struct {
            point_seed points[WARP];
            uint32_t faces[WARP];
        } tile;
    };
    uint32_t nodes[PACKET_STACK];
    uint32_t records[(1 + BXW_WIDE_LEAF_SIZE) * WARP];
};

// Rounding keeps order, so a box that holds a point before it is rounded holds it afterwards.
static __device__ __forceinline__ bxw_binary_child packet_child(const bxw_wide8_node *source,
                                                                uint32_t slot, bool *present) {
    bxw_wide8_node node;
    bxw_load(&node, source, sizeof node);
    float sides[2][3];
    BXW_UNROLL
    for (int k = 0; k < 6; k++) {
        const uint32_t *words = node.planes[k / 2][k % 2];
        const float cells = static_cast<float>(__byte_perm(words[0], words[1], slot) & 255U) +
                            (k % 2 ? BXW_BYTE_PAD : -BXW_BYTE_PAD);
        sides[k % 2][k / 2] =
            fmaf(cells, bxw_wide_cell(node.grid, k / 2), bxw_component(node.grid.origin, k / 2));
    }
    const bxw_link link = bxw_wide_link(node.links, slot);
    *present = node.grid.cells && node.links.present & bxw_slot_bits(slot);
    return {{sides[0][0], sides[0][1], sides[0][2]},
            link.first,
            {sides[1][0], sides[1][1], sides[1][2]},
            link.count};
}

static __device__ __forceinline__ bxw_vec warp_least(bxw_vec value) {
    return {warp_least(value.x), warp_least(value.y), warp_least(value.z)};
}

// Of a box from a position. Ranks make the greatest of three one instruction.
static __device__ __forceinline__ float packet_squared_distance(bxw_box box, bxw_vec position) {
    const bxw_vec before = bxw_subtract(box.lower, position);
    const bxw_vec after = bxw_subtract(position, box.upper);
    const auto side = [](float a, float b) {
        return bxw_rank_float(bxw_imax(bxw_imax(bxw_float_rank(a), bxw_float_rank(b)), 0));
    };
    const bxw_vec gap = {side(before.x, after.x), side(before.y, after.y), side(before.z, after.z)};
    return bxw_dot(gap, gap);
}

// The nodes and records that a warp has put off. All lanes make each call.
struct packet_piles {
    packet_room &shared;
    const bxw_tree_data *tree;
    uint32_t node_count = 0, record_count = 0;

    __device__ __forceinline__ void start(bool searches) {
        node_count = searches;
        if (warp_lane() == 0) {
            shared.nodes[0] = 0;
        }
        __syncwarp();
    }

    __device__ __forceinline__ bool wants_nodes() const {
        return node_count && record_count < WARP;
    }

    // Opens a few nodes, and gives each lane a child. False if it gets none.
    __device__ __forceinline__ bool take_child(bxw_binary_child *child) {
        const uint32_t count =
            bxw_umin(node_count, node_count > PACKET_ROOM ? 1U : uint32_t{PACKET_NODES});
        node_count -= count;
        const uint32_t octet = warp_lane() / BXW_WIDE_SLOTS;
        const uint32_t node = shared.nodes[node_count + bxw_umin(octet, count - 1)];
        bool present;
        *child = packet_child(static_cast<const bxw_wide8_node *>(tree->nodes) + node,
                              warp_lane() % BXW_WIDE_SLOTS, &present);
        return present && octet < count;
    }

    __device__ __forceinline__ void put_off_records(bxw_link leaf) {
        const uint32_t ones = __ballot_sync(ALL_LANES, (leaf.count & 1U) != 0);
        const uint32_t twos = __ballot_sync(ALL_LANES, (leaf.count & 2U) != 0);
        const uint32_t below = bxw_bits_below(warp_lane());
        const uint32_t first =
            record_count + bxw_count_bits(ones & below) + (2 * bxw_count_bits(twos & below));
        BXW_UNROLL
        for (uint32_t k = 0; k < BXW_WIDE_LEAF_SIZE; k++) {
            if (k < leaf.count) {
                shared.records[first + k] = leaf.first + k;
            }
        }
        record_count += bxw_count_bits(ones) + (2 * bxw_count_bits(twos));
    }

    // Gives each lane a record, and returns how many of the first lanes have their own.
    __device__ __forceinline__ uint32_t take_records(uint32_t *record) {
        const uint32_t count = bxw_umin(record_count, WARP);
        record_count -= count;
        *record = shared.records[record_count + bxw_umin(warp_lane(), count - 1)];
        return count;
    }
};

// Keeper::put(query, item) takes a point of this lane's query, and may shrink its bound.
template <bool precise, typename Keeper> struct packet_search : packet_piles {
    Keeper &keeper;
    cloud_query query;
    bool searches;
    bxw_link seeds = {0, 0}; // the records that this lane has already tried
    bxw_box reach = {};      // holds all that any lane can still keep
    uint32_t nearest = BXW_NONE, nearest_word = BXW_NONE; // a record, and its item's first word

    __device__ __forceinline__ float limit() const {
        return searches ? cloud_limit(&query) : -1;
    }

    __device__ __forceinline__ void offer(bxw_corner point, uint32_t record, uint32_t face) {
        list_item item;
        if (cloud_measure(precise, tree, &query, point, face, &item)) {
            keeper.put(&query, item);
            nearest = item.words[0] < nearest_word ? record : nearest;
            nearest_word = bxw_umin(item.words[0], nearest_word);
        }
    }

    // A record near the query, or BXW_NONE.
    __device__ __forceinline__ uint32_t find_guess(point_seed given) {
        const bxw_vec position = query.near.position;
        if (!__any_sync(ALL_LANES, given.record != BXW_NONE)) {
            return searches ? bxw_nearest_guess(BXW_LAYOUT_WIDE8, tree, 0, position) : BXW_NONE;
        }
        const uint32_t lane =
            nearest_seed(shared.tile.points, given, SCOUT_SEEDS, position, BXW_NONE);
        const uint32_t guess = shared.tile.points[lane % WARP].record;
        __syncwarp();
        return searches ? guess : BXW_NONE;
    }

    // Records near each other are mostly near in space, so those around a guess give a bound, and
    // the order of the walk then matters little.
    __device__ __forceinline__ void seed(uint32_t guess, uint32_t k, uint32_t point_count) {
        if (guess == BXW_NONE) {
            return;
        }
        seeds.count = bxw_umin(PACKET_SEEDS * k, point_count);
        seeds.first =
            bxw_umin(guess - bxw_umin(guess, (seeds.count - 1) / 2), point_count - seeds.count);
        const uint32_t last = seeds.first + seeds.count - 1;
        bxw_corner next = cloud_point(BXW_LAYOUT_WIDE8, tree, seeds.first);
        uint32_t next_face = tree->faces[seeds.first];
        for (uint32_t record = seeds.first; record <= last; record++) {
            const bxw_corner point = next;
            const uint32_t face = next_face;
            next = cloud_point(BXW_LAYOUT_WIDE8, tree, bxw_umin(record + 1, last));
            next_face = tree->faces[bxw_umin(record + 1, last)];
            if (!isnan(point.position.x)) {
                offer(point, record, face);
            }
        }
    }

    // A lane whose guess was poor would otherwise draw the whole packet after it.
    __device__ __forceinline__ void share_bounds(float given) {
        shared.balls[warp_lane()] = cloud_ball_of(&query, given);
        __syncwarp();
        float least = INFINITY;
        BXW_UNROLL
        for (const cloud_ball ball : shared.balls) {
            least = bxw_min(cloud_reach_over(&query, ball), least);
        }
        cloud_borrow(&query, least);
        __syncwarp();
    }

    __device__ __forceinline__ void find_reach() {
        const bxw_vec position = query.near.position;
        const bxw_box own =
            searches ? bxw_box_enlarge({position, position}, cloud_reach(&query)) : bxw_box_empty();
        reach = {warp_least(own.lower), bxw_scale(warp_least(bxw_scale(own.upper, -1)), -1)};
    }

    // A lane unpacks a child, and drops it if it is out of the packet's reach.
    __device__ __forceinline__ void open_nodes() {
        bxw_binary_child child;
        const bool wanted = take_child(&child) && bxw_box_overlaps(bxw_binary_box(child), reach);
        put_off_records({child.link, wanted ? child.count : 0});

        put_off_nodes(child, wanted && !child.count);
        __syncwarp();
    }

    // Keeps those that some query reaches, with the nearest to the middle of the packet on top.
    __device__ __forceinline__ void put_off_nodes(bxw_binary_child child, bool wanted) {
        const uint32_t lanes = __ballot_sync(ALL_LANES, wanted);
        if (!lanes) {
            return;
        }
        const bxw_box box = bxw_binary_box(child);
        const bxw_vec gap = bxw_subtract(bxw_box_centre(box), bxw_box_centre(reach));
        const uint32_t key = (~bxw_float_bits(bxw_dot(gap, gap)) & ~(WARP - 1)) | warp_lane();
        if (wanted) {
            shared.boxes[bxw_count_bits(lanes & bxw_bits_below(warp_lane()))] = {box, key};
        }
        __syncwarp();
        const float most = limit();
        const uint32_t count = bxw_count_bits(lanes);
        uint32_t place = node_count;
        for (uint32_t k = 0; k < count; k++) {
            const packet_box other = shared.boxes[k];
            const bool reached = __any_sync(
                ALL_LANES, packet_squared_distance(other.box, query.near.position) <= most);
            node_count += reached;
            place += reached && other.key < key;
            wanted = wanted && (reached || other.key != key);
        }
        if (wanted) {
            shared.nodes[place] = child.link;
        }
    }

    // Each lane marks the points that it may keep, and only then measures them, so that the lanes
    // do that costly part at the same time.
    __device__ __forceinline__ void test_points() {
        uint32_t record;
        const uint32_t count = take_records(&record);
        bxw_vec position = cloud_point(BXW_LAYOUT_WIDE8, tree, record).position;
        position.x = warp_lane() < count ? position.x : NAN;
        shared.tile.points[warp_lane()] = {position, record};
        shared.tile.faces[warp_lane()] = tree->faces[record];
        __syncwarp();
        uint32_t marks = 0;
        const float most = limit();
        for (uint32_t first = 0; first < count; first += 8) {
            uint32_t eight = 0;
            BXW_UNROLL
            for (uint32_t k = 0; k < 8; k++) {
                const point_seed point = shared.tile.points[first + k];
                if (cloud_screen(&query, point.point, most) &
                    (point.record - seeds.first >= seeds.count)) {
                    eight |= 1U << k;
                }
            }
            marks |= eight << first;
        }
        while (marks) {
            const uint32_t slot = bxw_highest_bit(marks);
            marks ^= 1U << slot;
            const point_seed point = shared.tile.points[slot];
            offer(precise ? cloud_point(BXW_LAYOUT_WIDE8, tree, point.record)
                          : bxw_corner{point.point, 0},
                  point.record, shared.tile.faces[slot]);
        }
        __syncwarp();
    }

    // k is 0 where bounds do not shrink.
    __device__ __forceinline__ void run(uint32_t k, uint32_t point_count, point_seed scouted) {
        if (k) {
            const float given = query.near.bound;
            seed(find_guess(scouted), k, point_count);
            share_bounds(given);
        }
        start(__any_sync(ALL_LANES, searches));
        for (bool first = true; node_count || record_count; first = false) {
            if (wants_nodes()) {
                if (first || k) {
                    find_reach();
                }
                do {
                    open_nodes();
                } while (wants_nodes());
            }
            if (record_count) {
                test_points();
            }
        }
    }
};

#endif
