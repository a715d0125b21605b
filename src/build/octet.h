// Eight lanes that work on one wide node, a child each. On the GPU they are eight threads, so a
// node takes an eighth of the time and its loads go out together; on the CPU they are a loop.
//
// A value that differs by lane is an array of OCTET_SIZE, used inside OCTET_EACH. On the GPU, all
// the octets of a warp must make the same calls to the functions below.
#ifndef BOXWOOD_BUILD_OCTET_H
#define BOXWOOD_BUILD_OCTET_H

#include "boxwood/box.h"

#define OCTET_SIZE BXW_DEVICE_OR_HOST(1, 8)
#define OCTET_EACH(index) for (uint32_t index = 0; (index) < OCTET_SIZE; (index)++)

BXW_SHARED uint32_t octet_lane(uint32_t index) {
    return BXW_DEVICE_OR_HOST(index + (threadIdx.x & 7U), index);
}

// Whether any octet that runs in step with this one has the condition.
BXW_SHARED bool octet_some(bool condition) {
    return BXW_DEVICE_OR_HOST(__any_sync(~0U, condition), condition);
}

BXW_SHARED uint32_t octet_get(const uint32_t values[OCTET_SIZE], uint32_t lane) {
    return BXW_DEVICE_OR_HOST(__shfl_sync(~0U, values[0], (int)lane, 8), values[lane]);
}

#ifdef __CUDA_ARCH__
#define OCTET_REDUCE(result, combine, value)                                                       \
    do {                                                                                           \
        const uint32_t l = 0;                                                                      \
        (result) = (value);                                                                        \
        BXW_UNROLL                                                                                 \
        for (int step = 1; step < 8; step *= 2) {                                                  \
            (result) = combine(result, __shfl_xor_sync(~0U, result, step));                        \
        }                                                                                          \
    } while (0)
#else
#define OCTET_REDUCE(result, combine, value)                                                       \
    for (uint32_t l = 0; l < 8; l++) {                                                             \
        (result) = l ? combine(result, value) : (value);                                           \
    }
#endif

BXW_SHARED uint32_t octet_add(uint32_t a, uint32_t b) {
    return a + b;
}

BXW_SHARED uint32_t octet_sum(const uint32_t values[OCTET_SIZE]) {
    uint32_t sum = 0;
    OCTET_REDUCE(sum, octet_add, values[l]);
    return sum;
}

BXW_SHARED uint32_t octet_max(const uint32_t values[OCTET_SIZE]) {
    uint32_t greatest = 0;
    OCTET_REDUCE(greatest, bxw_umax, values[l]);
    return greatest;
}

BXW_SHARED bxw_box octet_union(const bxw_box boxes[OCTET_SIZE]) {
    bxw_box all = bxw_box_empty();
    OCTET_REDUCE(all.lower.x, bxw_min, boxes[l].lower.x);
    OCTET_REDUCE(all.lower.y, bxw_min, boxes[l].lower.y);
    OCTET_REDUCE(all.lower.z, bxw_min, boxes[l].lower.z);
    OCTET_REDUCE(all.upper.x, bxw_max, boxes[l].upper.x);
    OCTET_REDUCE(all.upper.y, bxw_max, boxes[l].upper.y);
    OCTET_REDUCE(all.upper.z, bxw_max, boxes[l].upper.z);
    return all;
}

// Turns each value into the sum of those in the lanes before it.
BXW_SHARED void octet_prefix_sums(uint32_t values[OCTET_SIZE]) {
#ifdef __CUDA_ARCH__
    uint32_t sum = values[0];
    BXW_UNROLL
    for (uint32_t step = 1; step < 8; step *= 2) {
        const uint32_t before = __shfl_up_sync(~0U, sum, step, 8);
        sum += octet_lane(0) >= step ? before : 0;
    }
    values[0] = sum - values[0];
#else
    uint32_t sum = 0;
    OCTET_EACH(l) {
        sum += values[l];
        values[l] = sum - values[l];
    }
#endif
}

#endif
