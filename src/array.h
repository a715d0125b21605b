// Elements of a caller's array, once it is in the memory of the device that reads it.
#ifndef BOXWOOD_ARRAY_H
#define BOXWOOD_ARRAY_H

#include "boxwood/detail/geometry.h"

// With NULL data, an input holds `constant` in every row and an output is not wanted.
typedef struct bxw_array {
    char *data;
    int64_t row_stride, column_stride;
    bxw_type type;
    double constant;
} bxw_array;

BXW_SHARED void *array_element(const bxw_array *array, int64_t row, int column) {
    return array->data + (row * array->row_stride) + (column * array->column_stride);
}

BXW_SHARED double array_real(const bxw_array *array, int64_t row, int column) {
    if (!array->data) {
        return array->constant;
    }
    const void *element = array_element(array, row, column);
    return array->type == BXW_FLOAT32 ? *(const float *)element : *(const double *)element;
}

// A uint64 of 2^63 or more comes back negative.
BXW_SHARED int64_t array_integer(const bxw_array *array, int64_t row, int column) {
    const void *element = array_element(array, row, column);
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

BXW_SHARED bxw_vec64 array_vec64(const bxw_array *array, int64_t row) {
    return bxw_vec_make64(array_real(array, row, 0), array_real(array, row, 1),
                          array_real(array, row, 2));
}

// Float32 stays out of double arithmetic, which most GPUs are slow at.
BXW_SHARED bxw_vec array_vec(const bxw_array *array, int64_t row) {
    if (array->type != BXW_FLOAT32) {
        return bxw_narrow(array_vec64(array, row));
    }
    return bxw_vec_make(*(const float *)array_element(array, row, 0),
                        *(const float *)array_element(array, row, 1),
                        *(const float *)array_element(array, row, 2));
}

// A position in the frame of a tree. `origin` is NULL if that frame is the caller's.
BXW_SHARED bxw_vec array_position(const bxw_array *array, int64_t row, const bxw_vec64 *origin) {
    return origin ? bxw_narrow(bxw_subtract64(array_vec64(array, row), *origin))
                  : array_vec(array, row);
}

BXW_SHARED void array_set_real(const bxw_array *array, int64_t row, int column, double value) {
    if (!array->data) {
        return;
    }
    // Devices would not otherwise agree on the sign of a zero, or on the bits of a NaN.
    if (array->type == BXW_FLOAT32) {
        const float narrow = (float)value + 0.0F;
        *(uint32_t *)array_element(array, row, column) =
            isnan(narrow) ? 0x7fc00000U : bxw_float_bits(narrow);
    } else {
        uint64_t bits;
        value += 0.0;
        memcpy(&bits, &value, sizeof bits);
        *(uint64_t *)array_element(array, row, column) = isnan(value) ? 0x7ff8ULL << 48 : bits;
    }
}

BXW_SHARED void array_set_vec(const bxw_array *array, int64_t row, bxw_vec64 value) {
    array_set_real(array, row, 0, value.x);
    array_set_real(array, row, 1, value.y);
    array_set_real(array, row, 2, value.z);
}

BXW_SHARED void array_set_integer(const bxw_array *array, int64_t row, int32_t value) {
    if (!array->data) {
        return;
    }
    if (array->type == BXW_UINT8) {
        *(uint8_t *)array_element(array, row, 0) = (uint8_t)value;
    } else if (array->type == BXW_INT32) {
        *(int32_t *)array_element(array, row, 0) = value;
    } else {
        *(int64_t *)array_element(array, row, 0) = value;
    }
}

#endif
