#include "distance/cloud.h"

#include "io/ply.h"
#include "picture/colour.h"

typedef struct __attribute__((packed)) cloud_row {
    double position[3];
    uint8_t colour[3];
    double deviation;
} cloud_row;

enum { BLOCK_ROWS = 1 << 13 };

static const char NAMES[] = "x,y,z,red,green,blue,deviation";

bool cloud_begin(output_file *output) {
    return output_require_file(output) && ply_write_header(output, 0, NAMES);
}

bool cloud_add(output_file *output, const double position[3], double deviation) {
    cloud_row row = {{position[0], position[1], position[2]}, {0}, deviation};
    return output_write(output, &row, sizeof row);
}

static bool colour_block(output_file *output, size_t count, double scale) {
    cloud_row rows[BLOCK_ROWS];
    if (fread(rows, sizeof *rows, count, output->stream) != count) {
        return output_fail(output);
    }
    for (size_t i = 0; i < count; i++) {
        distance_colour(rows[i].deviation, scale, rows[i].colour);
    }
    return output_seek(output, -(off_t)(count * sizeof *rows), SEEK_CUR) &&
           output_write(output, rows, count * sizeof *rows);
}

bool cloud_finish(output_file *output, int64_t count, double scale) {
    bool ok = output_seek(output, 0, SEEK_SET) && ply_write_header(output, count, NAMES);
    for (int64_t left = count; ok && left > 0; left -= BLOCK_ROWS) {
        // A stream must be flushed between writing and reading.
        ok = output_flush(output) &&
             colour_block(output, (size_t)(left < BLOCK_ROWS ? left : BLOCK_ROWS), scale);
    }
    return ok;
}
