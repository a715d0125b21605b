#include "cpu/rows.h"

#include <string.h>

// A thread copies this much in about the time that another takes to wake.
enum { GRAIN_BYTES = 1 << 17 };

bool bxw_rows_are_packed(const bxw_array *array, int64_t rows, int columns) {
    const int64_t bytes = bxw_type_bytes(array->type);
    return (rows <= 1 || array->row_stride == columns * bytes) &&
           (columns == 1 || array->column_stride == bytes);
}

// The runs of `bytes` that start at one column of each row.
BXW_SHARED void copy_runs(const bxw_row_copy *copy, uint32_t first, uint32_t end, int column,
                          size_t bytes) {
    const bxw_array target = copy->target;
    const bxw_array source = copy->source;
    for (uint32_t row = first; row < end; row++) {
        memcpy(bxw_array_element(&target, row, column), bxw_array_element(&source, row, column),
               bytes);
    }
}

// The common sizes are spelled out, so that each copy is a few moves.
#define COPY_RUNS_OF(size)                                                                         \
    case size:                                                                                     \
        copy_runs(copy, first, end, column, size);                                                 \
        break

static void copy_range(const void *job, uint32_t first, uint32_t end) {
    const bxw_row_copy *copy = job;
    const int64_t bytes = bxw_type_bytes(copy->source.type);
    if (bxw_rows_are_packed(&copy->target, end - first, copy->columns) &&
        bxw_rows_are_packed(&copy->source, end - first, copy->columns)) {
        copy_runs(copy, first, first + 1, 0, (size_t)(bytes * copy->columns * (end - first)));
        return;
    }
    const bool whole = copy->target.column_stride == bytes && copy->source.column_stride == bytes;
    const int width = whole ? copy->columns : 1;
    for (int column = 0; column < copy->columns; column += width) {
        switch (width * bytes) {
            COPY_RUNS_OF(4);
            COPY_RUNS_OF(8);
            COPY_RUNS_OF(12);
            COPY_RUNS_OF(16);
            COPY_RUNS_OF(24);
        default:
            copy_runs(copy, first, end, column, (size_t)(width * bytes));
        }
    }
}

void bxw_rows_copy(bxw_pool *pool, const bxw_row_copy *copy) {
    const uint32_t row_bytes = (uint32_t)(copy->columns * bxw_type_bytes(copy->source.type));
    bxw_pool_run(pool, copy_range, copy, copy->rows, GRAIN_BYTES / bxw_umax(row_bytes, 1));
}
