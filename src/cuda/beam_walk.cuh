// A warp takes a tile of rays on one walk through a wide8 mesh of triangles, with no lane on its
// own:
//
//   a lane tests one child of four nodes against the beam around the rays;
//   a lane draws the silhouette of one of 32 faces, and finds the parts of the tile that it meets;
//   a lane tries its ray of such a part in each silhouette, and takes the full test if it is
//   inside.
#ifndef BOXWOOD_CUDA_BEAM_WALK_CUH
#define BOXWOOD_CUDA_BEAM_WALK_CUH

#include "cuda/beam_tile.cuh"

constexpr uint32_t DUE_FACES = 24;
constexpr uint32_t BEAMS_A_TILE = 3; // as at a corner between three axes

// What the steps cost, in instructions.
enum : int32_t {
    AIM_COST = 1000,
    VISIT_COST = 140,
    DRAW_COST = 320,
    TRY_COST = 24,
    TEST_COST = 100
};

// A ray on its own costs some hundreds. A tile must earn most of that by finding hits, so that one
// with many faces between its rays is given up early.
enum : int32_t { TILE_BUDGET = 130 * PARTS * WARP, HIT_CREDIT = 300 };

// A key is a depth that is not negative, rounded down, above a lane.
constexpr int32_t LANE_BITS = WARP - 1;
constexpr int32_t NO_KEY = INT32_MAX;

static __device__ __forceinline__ int32_t key_of(float depth, uint32_t lane) {
    return (bxw_float_rank(fabsf(depth)) & ~LANE_BITS) | static_cast<int32_t>(lane);
}

// Takes the least key from the lane that has it.
static __device__ __forceinline__ int32_t take_least_key(int32_t *key) {
    const int32_t least = warp_least(*key);
    *key = *key == least ? NO_KEY : *key;
    return least;
}

// A lane's child in a step.
struct met_child {
    bxw_link leaf; // with a count of 0 unless the beam meets one
    float depth;
};

struct beam_walk : beam_tile {
    int32_t budget = TILE_BUDGET;
    uint32_t node_count = 0, first_record = 0, record_count = 0;

    __device__ __forceinline__ void begin(bxw_start start) {
        node_count = start.node != BXW_NONE;
        first_record = 0;
        record_count = bxw_count_bits(start.faces.pending);
        if (warp_lane() == 0) {
            shared.nodes[0] = start.node;
            for (uint32_t k = 0; k < record_count; k++) {
                shared.records[k] = bxw_faces_take(&start.faces);
            }
        }
        __syncwarp();
    }

    __device__ __forceinline__ bool is_spent() const {
        return budget < 0 || node_count > BEAM_STACK - WARP;
    }

    // An octet takes a node, with its slots in the order that the beam reaches them. The first
    // lane's child ends up on top of the stack.
    __device__ __forceinline__ met_child visit(const bxw_wide8_node *nodes, float slack) {
        const uint32_t octet = warp_lane() / BXW_WIDE_SLOTS;
        const uint32_t slot = (warp_lane() % BXW_WIDE_SLOTS) ^ sides.octant();
        const bool busy = octet < node_count;
        bxw_children children;
        bxw_wide8_children(&children, nodes + shared.nodes[node_count - 1 - (busy ? octet : 0)],
                           frame.origin, slack);
        node_count -= bxw_umin(node_count, WARP / BXW_WIDE_SLOTS);
        const interval depths = sides.clip({0, farthest}, children, slot);
        const bool met =
            busy && children.present & bxw_slot_bits(slot) && depths.lower <= depths.upper;
        const bxw_link link = bxw_wide_link(children.wide, slot);
        const uint32_t inner = __ballot_sync(ALL_LANES, met && !link.count);
        __syncwarp();
        if (met && !link.count) {
            shared.nodes[node_count + bxw_count_bits(inner >> warp_lane()) - 1] = link.first;
        }
        node_count += bxw_count_bits(inner);
        budget -= VISIT_COST;
        return {{link.first, met ? link.count : 0}, depths.lower};
    }

    __device__ __forceinline__ void queue(bxw_link leaf) {
        const uint32_t ones = __ballot_sync(ALL_LANES, (leaf.count & 1U) != 0);
        const uint32_t twos = __ballot_sync(ALL_LANES, (leaf.count & 2U) != 0);
        const uint32_t below = bxw_bits_below(warp_lane());
        const uint32_t place = first_record + record_count + bxw_count_bits(ones & below) +
                               (2 * bxw_count_bits(twos & below));
        BXW_UNROLL
        for (uint32_t k = 0; k < BXW_WIDE_LEAF_SIZE; k++) {
            if (k < leaf.count) {
                shared.records[(place + k) % BEAM_RING] = leaf.first + k;
            }
        }
        record_count += bxw_count_bits(ones) + (2 * bxw_count_bits(twos));
    }

    __device__ __forceinline__ uint32_t queued(uint32_t place) const {
        return shared.records[(first_record + place) % BEAM_RING];
    }

    // Each lane gives its ray the full test against the faces that it is `inside`, until they are
    // beyond its reach. Lane k has the key of the face for bit k, and they are in order.
    template <typename Rays>
    __device__ __forceinline__ void test(const Rays &rays, const bxw_tree_data *mesh, uint32_t part,
                                         uint32_t inside, int32_t key) {
        bxw_ray_walk walk = {};
        walk.line = line_at(part, warp_lane());
        walk.winner = winner(part);
        walk.ignored_face = BXW_NONE;
        if (inside && (job->t_min.data || job->t_min.constant > 0 || job->ignore.data)) {
            const bxw_ray_walk fresh = rays(part);
            walk.t_min = fresh.t_min;
            walk.ignored_face = fresh.ignored_face;
        }
        for (;; budget -= TEST_COST) {
            const float own = reach(part, walk.line, walk.winner);
            const int32_t next = warp_get(key, inside ? bxw_lowest_bit(inside) : 0);
            inside = (next & ~LANE_BITS) <= bxw_float_rank(own) ? inside : 0;
            if (!__any_sync(ALL_LANES, inside != 0)) {
                const bool is_first =
                    winner(part).record == BXW_NONE && walk.winner.record != BXW_NONE;
                budget += static_cast<int32_t>(warp_count(is_first)) * HIT_CREDIT;
                winner(part) = walk.winner;
                note_reach(part, own);
                return;
            }
            if (inside) {
                inside &= inside - 1;
                walk.faces = {queued(next & LANE_BITS), 1, 1};
                bxw_ray_test_face(BXW_LAYOUT_WIDE8, &walk, mesh, false);
            }
        }
    }

    // Tries a part's rays in the silhouettes of the lanes that have a key, nearest first.
    template <typename Rays>
    __device__ __forceinline__ void try_part(const Rays &rays, const bxw_tree_data *mesh,
                                             uint32_t part, int32_t key) {
        const uint32_t count = warp_count(key != NO_KEY);
        if (!count) {
            return;
        }
        const beam_ray ray = frame.ray_of(line_at(part, warp_lane()));
        uint32_t inside = 0;
        int32_t ordered = 0;
        for (uint32_t turn = 0; turn < count; turn++) {
            const int32_t next = take_least_key(&key);
            ordered = turn == warp_lane() ? next : ordered;
            const silhouette outline = shared.outlines[next & LANE_BITS];
            inside |= outline.holds(ray) ? 1U << turn : 0;
        }
        budget -= static_cast<int32_t>(count * TRY_COST);
        test(rays, mesh, part, field(members, part) ? inside : 0, ordered);
    }

    template <typename Rays>
    __device__ __forceinline__ void try_faces(const Rays &rays, const bxw_tree_data *mesh) {
        const uint32_t count = bxw_umin(record_count, WARP);
        const uint32_t record = queued(warp_lane() < count ? warp_lane() : 0);
        const beam_face face({frame, bxw_tree_triangle(BXW_LAYOUT_WIDE8, mesh, record)},
                             shared.beam, farthest);
        const int32_t key = key_of(face.nearest, warp_lane());
        shared.outlines[warp_lane()] = face.outline;
        uint32_t parts = 0;
        BXW_UNROLL
        for (uint32_t part = 0; part < PARTS; part++) {
            const bool met =
                (face.nearest <= shared.reaches[part]) & face.meets(shared.sections[part]);
            parts |= met && warp_lane() < count ? 1U << part : 0;
        }
        __syncwarp();
#pragma unroll 1
        for (uint32_t part = 0; part < PARTS; part++) {
            try_part(rays, mesh, part, parts >> part & 1U ? key : NO_KEY);
        }
        gather_reaches();
        first_record += count;
        record_count -= count;
        budget -= DRAW_COST;
    }

    // Returns false if it gives up.
    template <typename Rays>
    __device__ __forceinline__ bool descend(const Rays &rays, const bxw_tree_data *mesh) {
        while (farthest >= 0 && (node_count || record_count)) {
            if (is_spent()) {
                return false;
            }
            if (record_count >= DUE_FACES || !node_count) {
                try_faces(rays, mesh);
            } else {
                queue(visit(static_cast<const bxw_wide8_node *>(mesh->nodes), BEAM_SLACK).leaf);
            }
            __syncwarp();
        }
        return true;
    }

    // Finds the winners of the rays in a mesh. Returns the ways of those that it gives up on.
    template <typename Rays>
    __device__ __forceinline__ uint32_t trace(const Rays &rays, const bxw_tree_data *mesh,
                                              bxw_start start) {
        uint32_t left = load(rays);
        for (uint32_t beam = 0; beam < BEAMS_A_TILE && __any_sync(ALL_LANES, left != 0); beam++) {
            aim(left, image_mesh_size(mesh), BEAM_SLACK);
            budget -= AIM_COST;
            begin(start);
            if (!descend(rays, mesh)) {
                break;
            }
            left &= ~members;
        }
        return left;
    }
};

#endif
