// Elements of a caller's array, once it is in the memory of the device that reads it.
#ifndef BOXWOOD_DETAIL_ARRAY_H
#define BOXWOOD_DETAIL_ARRAY_H

#include "boxwood/detail/geometry.h"

// With NULL data, an input holds `constant` in every row and an output is not wanted.
typedef struct bxw_array {
    char *data;
    int64_t row_stride, column_stride;
    bxw_type type;
    double constant;
} bxw_array;

// 0 for a value that is no type.
BXW_SHARED int64_t bxw_type_bytes(bxw_type type) {
    if (type == BXW_FLOAT32 || type == BXW_INT32 || type == BXW_UINT32) {
        return 4;
    }
    if (type == BXW_FLOAT64 || type == BXW_INT64 || type == BXW_UINT64) {
        return 8;
    }
    return type == BXW_INT16 || type == BXW_UINT16 ? 2 : type == BXW_UINT8;
}

BXW_SHARED bxw_array bxw_array_packed(void *data, bxw_type type, int columns) {
    const bxw_array array = {(char *)data, columns * bxw_type_bytes(type), bxw_type_bytes(type),
                             type, 0};
    return array;
}

BXW_SHARED void *bxw_array_element(const bxw_array *array, int64_t row, int column) {
    return array->data + (row * array->row_stride) + (column * array->column_stride);
}

BXW_SHARED double bxw_array_real(const bxw_array *array, int64_t row, int column) {
    if (!array->data) {
        return array->constant;
    }
    const void *element = bxw_array_element(array, row, column);
    return array->type == BXW_FLOAT32 ? *(const float *)element : *(const double *)element;
}

// A uint64 of 2^63 or more comes back negative.
BXW_SHARED int64_t bxw_array_integer(const bxw_array *array, int64_t row, int column) {
    const void *element = bxw_array_element(array, row, column);
    if (array->type == BXW_INT32) {
        return *(const int32_t *)element;
    }
    if (array->type == BXW_UINT32) {
        return *(const uint32_t *)element;
    }
    if (array->type == BXW_INT64 || array->type == BXW_UINT64) {
        return *(const int64_t *)element;
    }
    if (array->type == BXW_INT16) {
        return *(const int16_t *)element;
    }
    return array->type == BXW_UINT16 ? *(const uint16_t *)element : *(const uint8_t *)element;
}

BXW_SHARED bxw_vec64 bxw_array_vec64(const bxw_array *array, int64_t row) {
    return bxw_vec_make64(bxw_array_real(array, row, 0), bxw_array_real(array, row, 1),
                          bxw_array_real(array, row, 2));
}

// Float32 stays out of double arithmetic, which most GPUs are slow at.
BXW_SHARED bxw_vec bxw_array_vec(const bxw_array *array, int64_t row) {
    if (array->type != BXW_FLOAT32) {
        return bxw_narrow(bxw_array_vec64(array, row));
    }
    return bxw_vec_make(*(const float *)bxw_array_element(array, row, 0),
                        *(const float *)bxw_array_element(array, row, 1),
                        *(const float *)bxw_array_element(array, row, 2));
}

// A position in the frame of a tree. `origin` is NULL if that frame is the caller's.
BXW_SHARED bxw_vec bxw_array_position(const bxw_array *array, int64_t row,
                                      const bxw_vec64 *origin) {
    return origin ? bxw_narrow(bxw_subtract64(bxw_array_vec64(array, row), *origin))
                  : bxw_array_vec(array, row);
}

#endif
