// Turns the tests' doubles into arrays of any type, arrangement and memory, and back.
#ifndef TESTS_ARRAY_H
#define TESTS_ARRAY_H

#include <boxwood/boxwood.h>

typedef enum arrangement {
    PACKED,
    COLUMN_SLICE, // of wider rows, and aligned only to one element
    REVERSED_ROWS,
    REVERSED_COLUMNS,
    FORTRAN_ORDER,
    SEALED, // on the host: packed against an unreadable page, and read-only if an input
    ARRANGEMENT_COUNT,
} arrangement;

// MIXED chooses at random for each array.
typedef enum placement { ON_HOST, ON_DEVICE, MIXED } placement;

// How a call's arrays are stored. All zero means packed float32 and int32 on the host.
typedef struct format {
    bxw_type real, real_output, integer;
    arrangement arrangement;
    placement placement;
    unsigned omitted; // a mask of the outputs to leave out
    // With 1 or more, a call also has selections, and names geometries and this many instances.
    int nesting;
} format;

// `columns` doubles in each of `rows` structs.
typedef struct table {
    void *first;
    size_t row_bytes;
    int rows, columns;
} table;

typedef struct array {
    bxw_view view;
    char *block; // the allocation that holds it
    size_t bytes;
} array;

bxw_type integer_type(format how);
array input_array(table values, bxw_type type, format how);
// A field of each of `count` structs, as an input.
#define FIELD_VIEW(structs, count, field, columns, type, how)                                      \
    input_array((table){&(structs)->field, sizeof *(structs), count, columns}, type, how).view
array output_array(table shape, bxw_type type, format how);
// Also fails if a byte between or around the elements was written.
void read_array(const array *from, table values);
// Overwrites packed rows with bytes that make each real a NaN and each index out of range.
void spoil_rows(bxw_view packed, int row_count);

#endif
