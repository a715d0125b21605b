// bxw_nearest_visit_node for a wide8 node, with two children in each instruction.
//
// Half precision is too coarse for a distance, but not for what a child adds to the distance of its
// node. On each axis, let g be the gap from the point to a cube around the node, and t the further
// gap to the child. The child is in reach if the sum of t (t + 2 g) is at most the room that the
// cube leaves, which is reach^2 - g . g.
#ifndef BOXWOOD_CUDA_HALF_VISIT_CUH
#define BOXWOOD_CUDA_HALF_VISIT_CUH

#include <cuda_fp16.h>

#include "boxwood/detail/nearest.h"
#include "cuda/gpu.cuh"

// The sums are scaled so that the room is this. The limit is ten roundings more; a sum has seven.
constexpr float HALF_ROOM = 0x1p-6F;
constexpr uint32_t HALF_LIMIT_BITS = 0x2405;
// A weight that is cut to this cannot overflow, and only culls less.
constexpr float HALF_MAX_WEIGHT = 0x1p14F;
// As shares of the cube's side, a position in it is off by up to 2^-12 on each axis, and the bytes
// of a box by 2^-14. This covers the diagonal of their sum.
constexpr float HALF_PAD = 0x1.4p-11F;

constexpr uint32_t HALF_PAIRS = BXW_WIDE_SLOTS / 2;
constexpr uint32_t BOTH_HALVES = 0x10001;

static __device__ __forceinline__ __half2 halves_of(uint32_t bits) {
    __half2 halves;
    memcpy(static_cast<void *>(&halves), &bits, sizeof bits);
    return halves;
}

static __device__ __forceinline__ uint32_t halves_bits(__half2 halves) {
    uint32_t bits;
    memcpy(&bits, static_cast<const void *>(&halves), sizeof bits);
    return bits;
}

// A pair is a slot and the next but one.
static __device__ __forceinline__ uint32_t half_first_slot(uint32_t pair) {
    return (pair & 1U) + (2 * (pair & 2U));
}

// A byte reads as a denormal half, of that many times 2^-24.
static __device__ __forceinline__ __half2 half_planes(const uint32_t words[2], uint32_t pair) {
    return halves_of(__byte_perm(words[pair / 2], 0, pair % 2 ? 0x4341 : 0x4240));
}

// Sets the children's sums. Returns false if the cube itself is out of reach.
static __device__ __forceinline__ bool half_sums(const bxw_wide8_node &node, bxw_vec point,
                                                 float bound, float slack,
                                                 uint32_t sums[HALF_PAIRS]) {
    const bxw_vec cell = bxw_wide_cells(node.grid);
    const float widest = bxw_max(bxw_widest_cell(node.grid), BXW_PAD_FLOOR);
    // A power of two, so that cells stay exact.
    const uint32_t exponent = bxw_float_bits(widest * 512) & 0x7f800000U;
    const float side = bxw_bits_float(exponent);
    const float shrink = bxw_bits_float(0x7f000000U - exponent);

    const bxw_vec offset = bxw_subtract(point, node.grid.origin);
    const bxw_vec inside = {__saturatef(offset.x * shrink), __saturatef(offset.y * shrink),
                            __saturatef(offset.z * shrink)};
    const bxw_vec gap = bxw_add_scaled(offset, inside, -side);
    // Twice the padding of a box's sides covers its corners.
    const float reach = fmaf(bound, 1 + BXW_PAD_PER_DISTANCE,
                             fmaf(side, HALF_PAD, 2 * bxw_padding(offset, side, slack)));
    const float room = fmaf(reach, reach, FLT_MIN) - bxw_min(bxw_dot(gap, gap), FLT_MAX);
    const float weight = bxw_rough_divide(2 * HALF_ROOM * side, room);
    const __half2 square = __float2half2_rn(bxw_min(weight * (side / 2), HALF_MAX_WEIGHT));

    __half2 totals[HALF_PAIRS];
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const __half2 unit = __float2half2_rn(bxw_component(cell, axis) * (shrink * 0x1p24F));
        const __half2 at = __float2half2_rn(bxw_component(inside, axis));
        const __half2 linear =
            __float2half2_rn(bxw_min(fabsf(bxw_component(gap, axis)) * weight, HALF_MAX_WEIGHT));
        BXW_UNROLL
        for (uint32_t pair = 0; pair < HALF_PAIRS; pair++) {
            const __half2 further =
                __hadd2(__hfma2_sat(half_planes(node.planes[axis][0], pair), unit, __hneg2(at)),
                        __hfma2_sat(half_planes(node.planes[axis][1], pair), __hneg2(unit), at));
            const __half2 factor = __hfma2(further, square, linear);
            totals[pair] = axis ? __hfma2(further, factor, totals[pair]) : __hmul2(further, factor);
        }
    }
    BXW_UNROLL
    for (uint32_t pair = 0; pair < HALF_PAIRS; pair++) {
        sums[pair] = halves_bits(totals[pair]);
    }
    return room >= 0;
}

// The top bit of each slot whose sum is within the limit.
static __device__ __forceinline__ uint32_t half_reached(const uint32_t sums[HALF_PAIRS]) {
    constexpr uint32_t LIMITS = (0x8000 + HALF_LIMIT_BITS) * BOTH_HALVES;
    const uint32_t even = __byte_perm(LIMITS - sums[0], LIMITS - sums[2], 0x7531);
    const uint32_t odd = __byte_perm(LIMITS - sums[1], LIMITS - sums[3], 0x7531);
    return (even >> 4 & 0x08080808U) | (odd & 0x80808080U);
}

// Of the top bits of some slots, that of the least sum; 0 if there are none.
static __device__ __forceinline__ uint32_t half_nearest(const uint32_t sums[HALF_PAIRS],
                                                        uint32_t among) {
    uint32_t least = ~0U;
    BXW_UNROLL
    for (uint32_t pair = 0; pair < HALF_PAIRS; pair++) {
        // The pair's two bits, as the signs of halves.
        const uint32_t signs =
            __byte_perm(pair % 2 ? among : among << 4, 0, pair / 2 ? 0x3424 : 0x1404);
        const uint32_t slots = (half_first_slot(pair) * BOTH_HALVES) + (2U << 16);
        least = __vminu2(least, (sums[pair] & 0x7ff8 * BOTH_HALVES) |
                                    (~signs & 0x8000 * BOTH_HALVES) | slots);
    }
    return among & 8U << (4 * (__vminu2(least, least >> 16) & 7U));
}

static __device__ __forceinline__ bxw_nearest_visit half_visit(const bxw_tree_data *tree,
                                                               uint32_t index, bxw_vec point,
                                                               float bound, float slack) {
    bxw_wide8_node node;
    bxw_load(&node, static_cast<const bxw_wide8_node *>(tree->nodes) + index, sizeof node);
    uint32_t sums[HALF_PAIRS];
    const bool open = half_sums(node, point, bound, slack, sums) & (node.grid.cells != 0);
    const uint32_t slots = (half_reached(sums) >> 3) * 15 & (open ? node.links.present : 0);

    bxw_children children;
    children.wide = node.links;
    bxw_nearest_visit visit = {BXW_NONE, bxw_children_branch(BXW_LAYOUT_WIDE8, &children, slots),
                               bxw_children_faces(BXW_LAYOUT_WIDE8, &children, slots)};
    const uint32_t nearest = half_nearest(sums, slots & BXW_INNER_BITS);
    const uint32_t taken = bxw_branch_take(BXW_LAYOUT_WIDE8, &visit.others, nearest);
    visit.nearest = nearest ? taken : BXW_NONE;
    return visit;
}

#endif
