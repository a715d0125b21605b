// Copies rows between arrays on the host, whatever their strides.
#ifndef BOXWOOD_CPU_ROWS_H
#define BOXWOOD_CPU_ROWS_H

#include "boxwood/detail/array.h"
#include "cpu/pool.h"

// The arrays have one type.
typedef struct bxw_row_copy {
    bxw_array target, source;
    uint32_t rows;
    int columns;
} bxw_row_copy;

bool bxw_rows_are_packed(const bxw_array *array, int64_t rows, int columns);
void bxw_rows_copy(bxw_pool *pool, const bxw_row_copy *copy);

#endif
