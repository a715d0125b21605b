#include "curve.h"

#include <stdlib.h>

enum { CELLS_A_SIDE = 1 << (CURVE_BITS / 3) };

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

space_curve bxw_curve_make(region bounds, const triangle samples[BXW_ORIGIN_SAMPLES]) {
    region crowd = bounds;
    for (int axis = 0; axis < 3; axis++) {
        double values[BXW_ORIGIN_SAMPLES];
        size_t count = 0;
        for (int k = 0; k < BXW_ORIGIN_SAMPLES; k++) {
            values[count] = samples[k].corners[0][axis];
            count += !isnan(values[count]);
        }
        qsort(values, count, sizeof *values, by_value);
        crowd.lower[axis] = count ? values[count / 16] : 0;
        crowd.upper[axis] = count ? values[count - 1 - (count / 16)] : 0;
    }
    const double reach = 4 * gap_between(crowd.lower, crowd.upper);
    for (int axis = 0; axis < 3 && reach > 0; axis++) {
        bounds.lower[axis] = greater(bounds.lower[axis], crowd.lower[axis] - reach);
        bounds.upper[axis] = lesser(bounds.upper[axis], crowd.upper[axis] + reach);
    }
    return (space_curve){{bounds.lower[0], bounds.lower[1], bounds.lower[2]},
                         CELLS_A_SIDE / gap_between(bounds.lower, bounds.upper)};
}

uint64_t bxw_curve_cell(const space_curve *curve, const region *box) {
    uint64_t cell = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double middle = (box->lower[axis] + box->upper[axis]) / 2;
        const double place = (middle - curve->corner[axis]) * curve->cells_a_unit;
        uint64_t bits = (uint64_t)lesser(greater(place, 0), CELLS_A_SIDE - 1);
        bits = (bits | bits << 32) & 0x001f00000000ffffULL;
        bits = (bits | bits << 16) & 0x001f0000ff0000ffULL;
        bits = (bits | bits << 8) & 0x100f00f00f00f00fULL;
        bits = (bits | bits << 4) & 0x10c30c30c30c30c3ULL;
        cell = cell << 1 | ((bits | bits << 2) & 0x1249249249249249ULL);
    }
    return cell;
}
