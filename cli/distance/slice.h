// The middle plane of a distance grid, gathered as its slabs go by, and drawn.
#ifndef CLI_DISTANCE_SLICE_H
#define CLI_DISTANCE_SLICE_H

#include "io/output.h"

#include <stdint.h>

typedef struct grid_slice {
    int64_t shape[3]; // of the grid
    int axis, across, up;
    float *values; // (shape[across], shape[up])
} grid_slice;

// Free the slice even if this fails.
bool slice_create(grid_slice *slice, const int64_t shape[3], int axis);
void slice_free(grid_slice *slice);

// `slab` is the grid's cells from x index `first`, for `count` planes.
void slice_gather(grid_slice *slice, const float *slab, int64_t first, int64_t count);

bool slice_write_png(const grid_slice *slice, output_file *output);

#endif
