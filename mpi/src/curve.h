// A Morton curve through the cells of a grid, which is the same on all ranks.
#ifndef BOXWOOD_MPI_CURVE_H
#define BOXWOOD_MPI_CURVE_H

#include "faces.h"

enum { CURVE_BITS = 3 * 18 };

typedef struct space_curve {
    double corner[3], cells_a_unit;
} space_curve;

// Over the bounds, but for stray faces that would leave all others in one cell.
space_curve bxw_curve_make(region bounds, const triangle samples[BXW_ORIGIN_SAMPLES]);

// The place on the curve of the box's middle.
uint64_t bxw_curve_cell(const space_curve *curve, const region *box);

#endif
