// The geometric mean of the sizes of boxes, over an even sample. No few far or huge boxes decide
// it.
#ifndef BOXWOOD_BUILD_MEAN_H
#define BOXWOOD_BUILD_MEAN_H

#include "build/atomic.h"

enum { MEAN_SAMPLES = 4096 };

// Sums are integers, so that they do not depend on the order of the threads.
#define MEAN_UNIT 0x1p16F
#define MEAN_BIAS 150

BXW_SHARED uint32_t mean_stride(uint32_t count) {
    return (count / MEAN_SAMPLES) + 1;
}

// A box's size is the sum of its sides, which unlike its area is 0 only for a point.
BXW_SHARED void mean_add(bxw_mean *mean, bxw_box box) {
    const bxw_vec sides = bxw_box_size(box);
    const float size = sides.x + sides.y + sides.z;
    if (!bxw_box_is_empty(box) && size > 0) {
        atomic_add64(&mean->sum, (unsigned long long)((log2f(size) + MEAN_BIAS) * MEAN_UNIT));
        atomic_add64(&mean->count, 1);
    }
}

// The logarithm to base 2 of how much the mean has grown; 0 if either has nothing in it.
BXW_SHARED double mean_growth(bxw_mean before, bxw_mean after) {
    return before.count && after.count ? (((double)after.sum / (double)after.count) -
                                          ((double)before.sum / (double)before.count)) /
                                             MEAN_UNIT
                                       : 0;
}

#endif
