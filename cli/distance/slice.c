#include "distance/slice.h"

#include "allocate.h"
#include "io/png_file.h"
#include "picture/colour.h"

#include <stdlib.h>

enum { PICTURE_SIDE = 512 }; // cells are magnified until the longer side has this many pixels

bool slice_create(grid_slice *slice, const int64_t shape[3], int axis) {
    *slice = (grid_slice){
        .shape = {shape[0], shape[1], shape[2]},
        .axis = axis,
        .across = axis == 0 ? 1 : 0,
        .up = axis == 2 ? 1 : 2,
    };
    slice->values = allocate((size_t)(shape[slice->across] * shape[slice->up]), sizeof(float));
    return slice->values != NULL;
}

void slice_free(grid_slice *slice) {
    free(slice->values);
}

void slice_gather(grid_slice *slice, const float *slab, int64_t first, int64_t count) {
    const int64_t *shape = slice->shape;
    int64_t height = shape[slice->up];
    for (int64_t column = 0; column < shape[slice->across]; column++) {
        int64_t cell[3] = {shape[0] / 2, shape[1] / 2, shape[2] / 2};
        cell[slice->across] = column;
        for (int64_t row = 0; row < height && cell[0] >= first && cell[0] < first + count; row++) {
            cell[slice->up] = row;
            slice->values[(column * height) + row] =
                slab[((((cell[0] - first) * shape[1]) + cell[1]) * shape[2]) + cell[2]];
        }
    }
}

bool slice_write_png(const grid_slice *slice, output_file *output) {
    int columns = (int)slice->shape[slice->across], rows = (int)slice->shape[slice->up];
    // Each sign has a scale of its own, or the inside of a thin part would be all but white.
    float depth = 0, reach = 0;
    for (int i = 0; i < columns * rows; i++) {
        depth = fmaxf(depth, -slice->values[i]);
        reach = fmaxf(reach, slice->values[i]);
    }
    int zoom = 1 + ((PICTURE_SIDE - 1) / (columns > rows ? columns : rows));
    int width = zoom * columns, height = zoom * rows;
    uint8_t (*pixels)[3] = allocate((size_t)width * (size_t)height, sizeof *pixels);
    if (!pixels) {
        return false;
    }
    for (int i = 0; i < width * height; i++) {
        int column = i % width / zoom, row = rows - 1 - (i / width / zoom);
        float value = slice->values[(column * rows) + row];
        distance_colour(value, value < 0 ? depth : reach, pixels[i]);
    }
    bool ok = png_file_write(output, (const uint8_t *)pixels, width, height);
    free(pixels);
    return ok;
}
