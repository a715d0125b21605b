// A warp takes a tile of rays on one walk through a wide8 mesh of triangles, with no lane on its
// own:
//
//   a lane tests one child of four nodes against the beam around the rays;
//   a lane draws the silhouette of one of 32 faces, and finds the parts of the tile that it meets;
//   a lane tries its ray of such a part in each silhouette, and takes the full test if it is
//   inside.
#ifndef BOXWOOD_CUDA_BEAM_WALK_CUH
#define BOXWOOD_CUDA_BEAM_WALK_CUH

#include "cuda/beam.cuh"
#include "cuda/tiles.cuh"

constexpr uint32_t BEAM_STACK = 128;
constexpr uint32_t BEAM_RING = WARP * (1 + BXW_WIDE_LEAF_SIZE);
constexpr uint32_t DUE_FACES = 24;
constexpr uint32_t BEAMS_A_TILE = 3; // as at a corner between three axes
// The most that a beam's rays differ from its first, in slope and as a share of the tree.
constexpr float BEAM_WIDTH = 0.25F;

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

// A lane keeps a field of four bits for its ray in each part. A ray's way is its longest axis and
// the sign along that, with the top bit set; one that needs no tracing has none.
static __device__ __forceinline__ uint32_t field(uint32_t fields, uint32_t part) {
    return fields >> (4 * part) & 15U;
}

struct BXW_ALIGN16 ray_start {
    bxw_vec origin;
    float t_per_depth;
};

struct BXW_ALIGN16 ray_course {
    float slope_x, slope_y;
    bxw_winner winner;
};

struct beam_store {
    ray_start starts[PARTS][WARP];
    ray_course courses[PARTS][WARP];
    silhouette outlines[WARP];
    beam_section beam, sections[PARTS];
    float reaches[PARTS]; // the greatest depth at which a ray of each part can still win
    uint32_t nodes[BEAM_STACK];
    uint32_t records[BEAM_RING];
};

// A lane's child in a step.
struct met_child {
    bxw_link leaf; // with a count of 0 unless the beam meets one
    float depth;
};

// Every lane makes each call. A `Rays` gives the walk that this lane's ray in a part starts with.
struct beam_walk {
    const bxw_ray_job *job;
    beam_store &shared;
    int32_t budget = TILE_BUDGET;

    uint32_t members = 0; // of the beam: fields with all bits set
    float spread = 0;     // of their origins
    beam_frame frame = {};
    beam_sides sides = {};
    float farthest = 0; // of the reaches
    uint32_t node_count = 0, first_record = 0, record_count = 0;

    __device__ __forceinline__ bxw_line line_at(uint32_t part, uint32_t lane) const {
        const ray_start start = shared.starts[part][lane];
        const ray_course course = shared.courses[part][lane];
        return {start.origin, course.slope_x, course.slope_y, start.t_per_depth, frame.axis};
    }

    __device__ __forceinline__ bxw_winner &winner(uint32_t part) const {
        return shared.courses[part][warp_lane()].winner;
    }

    // Returns the rays' ways.
    template <typename Rays> __device__ __forceinline__ uint32_t load(const Rays &rays) {
        uint32_t ways = 0;
        __syncwarp();
        BXW_UNROLL
        for (uint32_t part = 0; part < PARTS; part++) {
            const bxw_ray_walk walk = rays(part);
            const bxw_line line = walk.line;
            shared.starts[part][warp_lane()] = {line.origin, line.t_per_depth};
            shared.courses[part][warp_lane()] = {line.slope_x, line.slope_y, walk.winner};
            const uint32_t way = 8U | line.axis << 1 | (line.t_per_depth < 0 ? 1 : 0);
            ways |= bxw_ray_done(&walk) ? 0 : way << (4 * part);
        }
        return ways;
    }

    // Makes the members of the rays that are near to one of those left, and sets the frame.
    __device__ __forceinline__ void gather(uint32_t left, float size) {
        const uint32_t lane = bxw_lowest_bit(__ballot_sync(ALL_LANES, left));
        const uint32_t theirs = warp_get(left, lane);
        const uint32_t first_part = bxw_lowest_bit(theirs) / 4;
        const uint32_t way = field(theirs, first_part);
        frame.axis = static_cast<int32_t>(way >> 1 & 3U);
        const bxw_line leader = line_at(first_part, lane);
        frame.origin = leader.origin;
        frame.sign = way & 1U ? -1 : 1;

        spread = 0;
        interval slopes[2] = {{leader.slope_x, leader.slope_x}, {leader.slope_y, leader.slope_y}};
        members = 0;
        BXW_UNROLL
        for (uint32_t part = 0; part < PARTS; part++) {
            const bxw_line line = line_at(part, warp_lane());
            const float shift = bxw_magnitude(bxw_subtract(line.origin, leader.origin));
            const float turn =
                bxw_max(fabsf(line.slope_x - leader.slope_x), fabsf(line.slope_y - leader.slope_y));
            if (field(left, part) == way && shift <= size * BEAM_WIDTH && turn <= BEAM_WIDTH) {
                members |= 15U << (4 * part);
                spread = bxw_max(spread, shift);
                slopes[0] = slopes[0].joined({line.slope_x, line.slope_x});
                slopes[1] = slopes[1].joined({line.slope_y, line.slope_y});
            }
        }
        BXW_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            frame.shear[axis] =
                (warp_least(slopes[axis].lower) + warp_greatest(slopes[axis].upper)) / 2 *
                frame.sign;
        }
        spread = warp_greatest(spread);
    }

    // Moves the frame's origin along its axis, to that of the member that is furthest behind.
    __device__ __forceinline__ void step_back() {
        float least = INFINITY;
        BXW_UNROLL
        for (uint32_t part = 0; part < PARTS; part++) {
            const float own = bxw_component(line_at(part, warp_lane()).origin, frame.axis);
            least = bxw_min(least, field(members, part) ? own * frame.sign : INFINITY);
        }
        bxw_vec turned = bxw_axis_last(frame.origin, frame.axis);
        turned.z = warp_least(least) * frame.sign;
        frame.origin = bxw_axis_last(turned, frame.axis);
    }

    __device__ __forceinline__ float depth_at(const bxw_line &line, float t) const {
        return frame.depth_of(line.origin) + (t * bxw_rough_divide(1, fabsf(line.t_per_depth)));
    }

    // The greatest depth at which this lane's ray can still win. Negative if it cannot.
    __device__ __forceinline__ float reach(uint32_t part, const bxw_line &line,
                                           bxw_winner best) const {
        const bool done = !field(members, part) || (job->occluded.data && best.record != BXW_NONE);
        return done ? -1 : depth_at(line, fabsf(best.measure)) + frame.pad;
    }

    __device__ __forceinline__ void note_reach(uint32_t part, float own) {
        const float all = warp_greatest(own);
        if (warp_lane() == 0) {
            shared.reaches[part] = all;
        }
    }

    __device__ __forceinline__ void gather_reaches() {
        __syncwarp();
        farthest = -1;
        BXW_UNROLL
        for (uint32_t part = 0; part < PARTS; part++) {
            farthest = bxw_max(farthest, shared.reaches[part]);
        }
    }

    __device__ __forceinline__ void enclose() {
        const interval none = {INFINITY, -INFINITY};
        beam_section all = {{none, none}, {none, none}};
        BXW_UNROLL
        for (uint32_t part = 0; part < PARTS; part++) {
            const bool member = field(members, part);
            const bxw_line line = line_at(part, warp_lane());
            const beam_ray ray = frame.ray_of(line);
            beam_section section = {
                {}, {warp_interval(ray.slope[0], member), warp_interval(ray.slope[1], member)}};
            if (spread > 0) {
                section.starts[0] = warp_interval(ray.start[0], member);
                section.starts[1] = warp_interval(ray.start[1], member);
            }
            if (warp_lane() == 0) {
                shared.sections[part] = section;
            }
            all = all.joined(section);
            note_reach(part, reach(part, line, winner(part)));
        }
        sides = beam_sides(frame, all);
        if (warp_lane() == 0) {
            shared.beam = all;
        }
        gather_reaches();
    }

    // Makes a beam of some of the rays whose ways are `left`, for a tree of some size.
    __device__ __forceinline__ void aim(uint32_t left, float size, float slack) {
        __syncwarp();
        gather(left, size);
        frame.pad = fmaf(spread, slack * BEAM_PAD, BXW_PAD_FLOOR);
        if (spread > 0) {
            step_back();
        }
        enclose();
        budget -= AIM_COST;
    }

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
        const uint32_t ones = __ballot_sync(ALL_LANES, leaf.count & 1U);
        const uint32_t twos = __ballot_sync(ALL_LANES, leaf.count & 2U);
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
            if (!__any_sync(ALL_LANES, inside)) {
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
        for (uint32_t beam = 0; beam < BEAMS_A_TILE && __any_sync(ALL_LANES, left); beam++) {
            aim(left, image_mesh_size(mesh), BEAM_SLACK);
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
