// A tile's rays in a warp's shared memory, and the beam around some of them.
#ifndef BOXWOOD_CUDA_BEAM_TILE_CUH
#define BOXWOOD_CUDA_BEAM_TILE_CUH

#include "cuda/beam.cuh"
#include "cuda/tiles.cuh"

constexpr uint32_t BEAM_STACK = 128;
constexpr uint32_t BEAM_RING = WARP * (1 + BXW_WIDE_LEAF_SIZE);
// The most that a beam's rays differ from its first, in slope and as a share of the tree.
constexpr float BEAM_WIDTH = 0.25F;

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

// Every lane makes each call. A `Rays` gives the walk that this lane's ray in a part starts with.
struct beam_tile {
    const bxw_ray_job *job;
    beam_store &shared;

    uint32_t members = 0; // of the beam: fields with all bits set
    float spread = 0;     // of their origins
    beam_frame frame = {};
    beam_sides sides = {};
    float farthest = 0; // of the reaches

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
        const uint32_t lane = bxw_lowest_bit(__ballot_sync(ALL_LANES, left != 0));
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
    }
};

#endif
