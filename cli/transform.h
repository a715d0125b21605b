// The matrix of --transform.
#ifndef CLI_TRANSFORM_H
#define CLI_TRANSFORM_H

#include <stdbool.h>
#include <stdint.h>

// Each row ends in its translation.
typedef struct transform {
    double rows[3][4];
} transform;

// `source` is the 12 or 16 numbers, by rows, or the name of a file of three or four rows.
bool transform_read(transform *map, const char *source);

// Moves `count` points of three coordinates each.
void transform_apply(const transform *map, double *points, int64_t count);

#endif
