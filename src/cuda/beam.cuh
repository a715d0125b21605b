// A beam around rays that run the same way, and the tests of boxes and faces against it. They only
// cull: each is padded to pass whatever any of its rays may hit.
#ifndef BOXWOOD_CUDA_BEAM_CUH
#define BOXWOOD_CUDA_BEAM_CUH

#include "boxwood/detail/ray.h"
#include "cuda/gpu.cuh"

// Beside a ray's own roundings, a beam has those of moving it into its frame.
constexpr float BEAM_SLACK = 4;
constexpr float BEAM_SLOPE_PAD = 0x1p-19F;
constexpr float BEAM_PAD = 0x1p-15F; // of a length from the frame's origin; about 150 roundings do

struct interval {
    float lower, upper;

    __device__ __forceinline__ float middle() const {
        return (lower + upper) / 2;
    }

    __device__ __forceinline__ float half() const {
        return (upper - lower) / 2;
    }

    __device__ __forceinline__ interval joined(interval other) const {
        return {bxw_min(lower, other.lower), bxw_max(upper, other.upper)};
    }
};

// Of the lanes that take part. Empty if none does.
static __device__ __forceinline__ interval warp_interval(float value, bool takes_part) {
    return {warp_least(takes_part ? value : INFINITY),
            warp_greatest(takes_part ? value : -INFINITY)};
}

// A ray in a beam's frame: at each depth it is at start + slope * depth, on the two other axes.
struct beam_ray {
    float start[2], slope[2];

    __device__ __forceinline__ float at(int axis, float depth) const {
        return fmaf(slope[axis], depth, start[axis]);
    }
};

// Holds some rays, at every depth that is not negative.
struct BXW_ALIGN16 beam_section {
    interval starts[2], slopes[2];

    __device__ __forceinline__ interval at(int axis, float depth) const {
        return {fmaf(slopes[axis].lower, depth, starts[axis].lower),
                fmaf(slopes[axis].upper, depth, starts[axis].upper)};
    }

    __device__ __forceinline__ float steepest() const {
        const interval both = slopes[0].joined(slopes[1]);
        return bxw_max(-both.lower, both.upper);
    }

    __device__ __forceinline__ beam_section joined(const beam_section &other) const {
        return {{starts[0].joined(other.starts[0]), starts[1].joined(other.starts[1])},
                {slopes[0].joined(other.slopes[0]), slopes[1].joined(other.slopes[1])}};
    }
};

// Depth runs along the rays' longest axis, and none starts before 0. The frame is sheared, so that
// the middle of the beam has no slope.
struct beam_frame {
    bxw_vec origin;
    int32_t axis;
    float sign;     // of the rays along it
    float shear[2]; // by depth
    float pad;      // for the roundings of the rays' origins

    __device__ __forceinline__ bxw_vec place(bxw_vec position) const {
        const bxw_vec offset = bxw_axis_last(bxw_subtract(position, origin), axis);
        const float depth = offset.z * sign;
        return {fmaf(-shear[0], depth, offset.x), fmaf(-shear[1], depth, offset.y), depth};
    }

    __device__ __forceinline__ float depth_of(bxw_vec position) const {
        return (bxw_component(position, axis) - bxw_component(origin, axis)) * sign;
    }

    __device__ __forceinline__ beam_ray ray_of(const bxw_line &line) const {
        const bxw_vec from = place(line.origin);
        const float x = fmaf(line.slope_x, sign, -shear[0]);
        const float y = fmaf(line.slope_y, sign, -shear[1]);
        return {{fmaf(-x, from.z, from.x), fmaf(-y, from.z, from.y)}, {x, y}};
    }
};

// The beam's sides on the mesh's own axes, as start + depth / inverse.
struct beam_sides {
    bxw_vec starts[2], inverses[2]; // lower and upper

    beam_sides() = default;

    __device__ __forceinline__ beam_sides(const beam_frame &frame, const beam_section &section) {
        const auto inverse = [&](int axis, float slope, float outwards) {
            return bxw_inverse_slope(slope + frame.shear[axis] + (outwards * BEAM_SLOPE_PAD), 1);
        };
        starts[0] = {section.starts[0].lower - frame.pad, section.starts[1].lower - frame.pad,
                     -frame.pad};
        starts[1] = {section.starts[0].upper + frame.pad, section.starts[1].upper + frame.pad,
                     frame.pad};
        inverses[0] = {inverse(0, section.slopes[0].lower, -1),
                       inverse(1, section.slopes[1].lower, -1), frame.sign};
        inverses[1] = {inverse(0, section.slopes[0].upper, 1),
                       inverse(1, section.slopes[1].upper, 1), frame.sign};
        BXW_UNROLL
        for (int side = 0; side < 2; side++) {
            starts[side] = bxw_axis_last(starts[side], frame.axis);
            inverses[side] = bxw_axis_last(inverses[side], frame.axis);
        }
    }

    // A bit for each axis along which the beam runs downwards.
    __device__ __forceinline__ uint32_t octant() const {
        return (inverses[1].x < 0 ? 1 : 0) | (inverses[1].y < 0 ? 2 : 0) |
               (inverses[1].z < 0 ? 4 : 0);
    }

    // Those of some depths at which the beam meets a child of a wide8 node. Its upper side must be
    // above the box's lower one, and the reverse; each holds from some depth on, or up to it.
    __device__ __forceinline__ interval clip(interval depths, const bxw_children &children,
                                             uint32_t slot) const {
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            BXW_UNROLL
            for (int side = 0; side < 2; side++) {
                const float plane = bxw_rank_float(
                    bxw_children_plane(BXW_LAYOUT_WIDE8, &children, axis, 1 - side, slot, 1));
                const float inverse = bxw_component(inverses[side], axis);
                const float depth = (plane - bxw_component(starts[side], axis)) * inverse;
                if ((inverse > 0) == (side == 1)) {
                    depths.lower = bxw_max(depths.lower, depth);
                } else {
                    depths.upper = bxw_min(depths.upper, depth);
                }
            }
        }
        return depths;
    }
};

// A triangle seen along the beam, widened by how far a ray can drift within its depths. A ray that
// hits it is inside this at the middle depth, which takes a tenth of the work to find out.
struct BXW_ALIGN16 silhouette {
    float edges[2][3]; // a * x + b * y + c is not negative inside
    float sum;         // of those two and the third, anywhere
    float depth;

    __device__ __forceinline__ bool holds(const beam_ray &ray) const {
        const float x = ray.at(0, depth);
        const float y = ray.at(1, depth);
        const float first = fmaf(edges[0][0], x, fmaf(edges[0][1], y, edges[0][2]));
        const float second = fmaf(edges[1][0], x, fmaf(edges[1][1], y, edges[1][2]));
        return (bxw_float_rank(first) | bxw_float_rank(second) |
                bxw_float_rank(sum - first - second)) >= 0;
    }
};

// A triangle in a beam's frame. Its edges are scaled to about unit length, so that products neither
// overflow nor vanish. An area too small to be sure of its sign is within the padding.
struct placed_face {
    bxw_vec corner; // where the first two edges meet
    bxw_box box;
    float normals[2][2]; // of those edges, inwards
    float rises[2];      // in depth, to the corner across each
    float area, pad;

    __device__ __forceinline__ placed_face(const beam_frame &frame, bxw_triangle triangle)
        : corner(frame.place(triangle.b)) {
        const bxw_vec a = frame.place(triangle.a);
        const bxw_vec c = frame.place(triangle.c);
        box = {bxw_least(bxw_least(a, corner), c), bxw_greatest(bxw_greatest(a, corner), c)};
        pad =
            fmaf(bxw_max(bxw_magnitude(box.lower), bxw_magnitude(box.upper)), BEAM_PAD, frame.pad);
        const bxw_vec size = bxw_box_size(box);
        const float unit = bxw_normaliser(bxw_max(size.x, size.y));
        const bxw_vec ab = bxw_subtract(corner, a);
        const bxw_vec bc = bxw_subtract(c, corner);
        const float turn = fmaf(ab.x * unit, bc.y, -(ab.y * unit) * bc.x);
        const float inwards = copysignf(unit, turn);
        area = fabsf(turn);
        normals[0][0] = -ab.y * inwards;
        normals[0][1] = ab.x * inwards;
        normals[1][0] = -bc.y * inwards;
        normals[1][1] = bc.x * inwards;
        rises[0] = bc.z;
        rises[1] = -ab.z;
    }

    // Where, up to `reach`, rays of a section can hit it. A wall has far more depths than those.
    __device__ __forceinline__ interval depths(const beam_section &section, float reach) const {
        const interval own = {bxw_max(box.lower.z - pad, 0), bxw_min(box.upper.z + pad, reach)};
        const float inverse = bxw_rough_divide(1, area);
        const float first = rises[0] * inverse;
        const float second = rises[1] * inverse;
        float middle = corner.z;
        float half = pad * (1 + fabsf(first) + fabsf(second));
        BXW_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            const interval across = section.at(axis, own.lower).joined(section.at(axis, own.upper));
            const float gradient = fmaf(normals[0][axis], first, normals[1][axis] * second);
            middle = fmaf(gradient, across.middle() - bxw_component(corner, axis), middle);
            half = fmaf(fabsf(gradient), across.half(), half);
        }
        return fabsf(middle) + half < INFINITY
                   ? interval{bxw_max(own.lower, middle - half), bxw_min(own.upper, middle + half)}
                   : own;
    }
};

struct beam_face {
    silhouette outline;
    interval extents[2];
    float nearest; // NaN if no ray can hit it

    __device__ __forceinline__ beam_face(const placed_face &face, const beam_section &beam,
                                         float reach) {
        const interval depths = face.depths(beam, reach);
        const float stray = beam.steepest() * depths.half();
        const auto margin = [&](float a, float b) {
            return fmaf(fabsf(a) + fabsf(b), stray, face.pad);
        };
        nearest = depths.lower <= depths.upper && !isnan(face.area) ? depths.lower : NAN;
        outline.depth = depths.middle();
        outline.sum = face.area + margin(face.normals[0][0] + face.normals[1][0],
                                         face.normals[0][1] + face.normals[1][1]);
        BXW_UNROLL
        for (int k = 0; k < 2; k++) {
            const float a = outline.edges[k][0] = face.normals[k][0];
            const float b = outline.edges[k][1] = face.normals[k][1];
            outline.edges[k][2] = fmaf(-a, face.corner.x, fmaf(-b, face.corner.y, margin(a, b)));
            outline.sum += margin(a, b);
            extents[k] = {bxw_component(face.box.lower, k) - (stray + face.pad),
                          bxw_component(face.box.upper, k) + (stray + face.pad)};
        }
    }

    // Whether any ray of a section may be inside the silhouette.
    __device__ __forceinline__ bool meets(const beam_section &section) const {
        const interval x = section.at(0, outline.depth);
        const interval y = section.at(1, outline.depth);
        const auto most = [&](float a, float b, float c) {
            return fmaf(a, a > 0 ? x.upper : x.lower, fmaf(b, b > 0 ? y.upper : y.lower, c));
        };
        const float *first = outline.edges[0];
        const float *second = outline.edges[1];
        return (x.lower <= extents[0].upper) && (x.upper >= extents[0].lower) &&
               (y.lower <= extents[1].upper) && (y.upper >= extents[1].lower) &&
               (most(first[0], first[1], first[2]) >= 0) &&
               (most(second[0], second[1], second[2]) >= 0) &&
               (most(-first[0] - second[0], -first[1] - second[1],
                     outline.sum - first[2] - second[2]) >= 0);
    }
};

#endif
