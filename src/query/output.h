// Writes answers to a caller's arrays. An array that is not wanted is passed over.
#ifndef BOXWOOD_QUERY_OUTPUT_H
#define BOXWOOD_QUERY_OUTPUT_H

#include "boxwood/detail/array.h"

BXW_SHARED void array_set_real(const bxw_array *array, int64_t row, int column, double value) {
    if (!array->data) {
        return;
    }
    // Devices would not otherwise agree on the sign of a zero, or on the bits of a NaN.
    if (array->type == BXW_FLOAT32) {
        const float narrow = (float)value + 0.0F;
        *(uint32_t *)bxw_array_element(array, row, column) =
            isnan(narrow) ? 0x7fc00000U : bxw_float_bits(narrow);
    } else {
        uint64_t bits;
        value += 0.0;
        memcpy(&bits, &value, sizeof bits);
        *(uint64_t *)bxw_array_element(array, row, column) = isnan(value) ? 0x7ff8ULL << 48 : bits;
    }
}

BXW_SHARED void array_set_vec(const bxw_array *array, int64_t row, bxw_vec64 value) {
    array_set_real(array, row, 0, value.x);
    array_set_real(array, row, 1, value.y);
    array_set_real(array, row, 2, value.z);
}

BXW_SHARED void array_set_integer(const bxw_array *array, int64_t row, int column, int32_t value) {
    if (!array->data) {
        return;
    }
    if (array->type == BXW_UINT8) {
        *(uint8_t *)bxw_array_element(array, row, column) = (uint8_t)value;
    } else if (array->type == BXW_INT32) {
        *(int32_t *)bxw_array_element(array, row, column) = value;
    } else {
        *(int64_t *)bxw_array_element(array, row, column) = value;
    }
}

#endif
