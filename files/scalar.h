// The numbers of binary files.
#ifndef FILES_SCALAR_H
#define FILES_SCALAR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum scalar_kind { SCALAR_SIGNED, SCALAR_UNSIGNED, SCALAR_REAL } scalar_kind;

typedef struct scalar_type {
    scalar_kind kind;
    unsigned bytes; // 1, 2, 4 or 8; a real has 4 or 8
    bool big_endian;
} scalar_type;

static inline bool scalar_is_float32(scalar_type type) {
    return type.kind == SCALAR_REAL && type.bytes == sizeof(float);
}

// A fixed size lets the compiler turn this into one load.
static inline uint64_t load_bits(const unsigned char *bytes, unsigned size, bool big_endian) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    bool host_is_big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    bits = big_endian == host_is_big ? bits : __builtin_bswap64(bits);
    return big_endian ? bits >> (64 - (8 * size)) : bits;
}

static inline double scalar_decode(const unsigned char *bytes, scalar_type type) {
    union {
        uint32_t bits;
        float real;
    } narrow;
    union {
        uint64_t bits;
        double real;
    } wide;
    bool is_signed = type.kind == SCALAR_SIGNED;
    switch (type.bytes) {
    case 1:
        return is_signed ? (int8_t)bytes[0] : bytes[0];
    case 2:
        narrow.bits = (uint32_t)load_bits(bytes, 2, type.big_endian);
        return is_signed ? (int16_t)narrow.bits : (int32_t)narrow.bits;
    case 4:
        narrow.bits = (uint32_t)load_bits(bytes, 4, type.big_endian);
        if (type.kind == SCALAR_REAL) {
            return narrow.real;
        }
        return is_signed ? (double)(int32_t)narrow.bits : (double)narrow.bits;
    default:
        wide.bits = load_bits(bytes, 8, type.big_endian);
        if (type.kind == SCALAR_REAL) {
            return wide.real;
        }
        return is_signed ? (double)(int64_t)wide.bits : (double)wide.bits;
    }
}

static inline void scalar_decode_each(const unsigned char *bytes, size_t row_bytes,
                                      scalar_type type, size_t count, double *values,
                                      size_t width) {
    for (size_t row = 0; row < count; row++) {
        values[row * width] = scalar_decode(bytes + (row * row_bytes), type);
    }
}

// Decodes one number from each of `count` rows of `row_bytes`, into rows of `width` doubles. The
// usual types are spelled out, so that each gets a loop without branches.
static inline void scalar_decode_column(const unsigned char *bytes, size_t row_bytes,
                                        scalar_type type, size_t count, double *values,
                                        size_t width) {
    if (type.kind != SCALAR_REAL || type.big_endian) {
        scalar_decode_each(bytes, row_bytes, type, count, values, width);
    } else if (type.bytes == sizeof(float)) {
        scalar_decode_each(bytes, row_bytes, (scalar_type){SCALAR_REAL, sizeof(float), false},
                           count, values, width);
    } else {
        scalar_decode_each(bytes, row_bytes, (scalar_type){SCALAR_REAL, sizeof(double), false},
                           count, values, width);
    }
}

// For a limit of at most 2^32.
static inline bool is_whole_below(double value, double limit) {
    return value >= 0 && value < limit && (uint32_t)value == value;
}

#endif
