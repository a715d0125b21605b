#include "array.h"

#include "gpu.h"
#include "random.h"
#include "suite.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// As an element of any type, this byte makes a value that no right answer has.
enum { UNWRITTEN = 0xa5 };

#define EACH_TYPE(CASE)                                                                            \
    CASE(BXW_FLOAT32, float, double)                                                               \
    CASE(BXW_FLOAT64, double, double)                                                              \
    CASE(BXW_UINT8, uint8_t, int64_t)                                                              \
    CASE(BXW_INT16, int16_t, int64_t)                                                              \
    CASE(BXW_UINT16, uint16_t, int64_t)                                                            \
    CASE(BXW_INT32, int32_t, int64_t)                                                              \
    CASE(BXW_UINT32, uint32_t, int64_t)                                                            \
    CASE(BXW_INT64, int64_t, int64_t)                                                              \
    CASE(BXW_UINT64, uint64_t, int64_t)

#define SIZE(name, type, via) [name] = sizeof(type),
static const int64_t element_bytes[] = {EACH_TYPE(SIZE)};

// Integers pass through int64_t, so that -1 wraps in an unsigned type.
static void store(bxw_type element_type, char *element, double value) {
#define STORE(name, type, via)                                                                     \
    case name:                                                                                     \
        *(type *)element = (type)(via)value;                                                       \
        break;
    switch (element_type) { EACH_TYPE(STORE) }
}

// Leaves the element unwritten again.
static double take(bxw_type element_type, char *element) {
    double value = 0;
#define TAKE(name, type, via)                                                                      \
    case name:                                                                                     \
        value = (double)*(type *)element;                                                          \
        memset(element, UNWRITTEN, sizeof(type));                                                  \
        break;
    switch (element_type) { EACH_TYPE(TAKE) }
    return value;
}

static double *cell(table values, int row, int column) {
    return (double *)((char *)values.first + row * values.row_bytes) + column;
}

// The element's place in `block`, which is the array's own or a copy of it.
static char *element(const array *of, char *block, int row, int column) {
    return block + ((const char *)of->view.data - of->block) + row * of->view.row_stride +
           column * of->view.column_stride;
}

typedef struct mapping {
    char *start;
    size_t bytes;
} mapping;

static void unmap(void *pages) {
    munmap(((mapping *)pages)->start, ((mapping *)pages)->bytes);
}

static char *sealed_copy(const char *block, size_t bytes, int access) {
    const size_t page = sysconf(_SC_PAGESIZE), usable = (bytes + page - 1) / page * page;
    mapping *pages = scratch(1, sizeof *pages);
    pages->bytes = usable + page;
    pages->start =
        mmap(NULL, pages->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages->start != MAP_FAILED);
    defer(unmap, pages);
    char *copy = memcpy(pages->start + usable - bytes, block, bytes);
    assert_int_equal(mprotect(pages->start, usable, access), 0);
    assert_int_equal(mprotect(pages->start + usable, page, PROT_NONE), 0);
    return copy;
}

static array arranged(table shape, bxw_type type, arrangement order) {
    const int64_t rows = shape.rows ? shape.rows : 1, columns = shape.columns;
    int64_t first = 0, row_step = columns, column_step = 1, count = rows * columns;
    if (order == COLUMN_SLICE) {
        first = 1;
        row_step = columns + 2;
        count = rows * row_step;
    } else if (order == REVERSED_ROWS) {
        first = count - columns;
        row_step = -columns;
    } else if (order == REVERSED_COLUMNS) {
        first = columns - 1;
        column_step = -1;
    } else if (order == FORTRAN_ORDER) {
        row_step = 1;
        column_step = rows;
    }
    const int64_t size = element_bytes[type];
    char *block = memset(scratch(count, size), UNWRITTEN, count * size);
    const bxw_view view = {block + first * size, row_step * size, column_step * size, type,
                           BXW_MEMORY_HOST};
    return (array){view, block, count * size};
}

static array placed(array made, format how, int access) {
    char *block = made.block;
    if (how.placement == ON_DEVICE || (how.placement == MIXED && random_below(2))) {
        block = defer(gpu.release, gpu.allocate(made.bytes));
        gpu.copy(block, made.block, made.bytes);
        made.view.memory = BXW_MEMORY_DEVICE;
    } else if (how.arrangement == SEALED) {
        block = sealed_copy(made.block, made.bytes, access);
    }
    made.view.data = element(&made, block, 0, 0);
    made.block = block;
    return made;
}

bxw_type integer_type(format how) {
    return how.integer == BXW_FLOAT32 ? BXW_INT32 : how.integer;
}

array input_array(table values, bxw_type type, format how) {
    const array made = arranged(values, type, how.arrangement);
    for (int row = 0; row < values.rows; row++) {
        for (int column = 0; column < values.columns; column++) {
            store(type, element(&made, made.block, row, column), *cell(values, row, column));
        }
    }
    return placed(made, how, PROT_READ);
}

array output_array(table shape, bxw_type type, format how) {
    return placed(arranged(shape, type, how.arrangement), how, PROT_READ | PROT_WRITE);
}

void read_array(const array *from, table values) {
    const size_t mark = lifetime_mark();
    char *copy = scratch(from->bytes, 1);
    if (from->view.memory == BXW_MEMORY_DEVICE) {
        gpu.copy(copy, from->block, from->bytes);
    } else {
        memcpy(copy, from->block, from->bytes);
    }
    for (int row = 0; row < values.rows; row++) {
        for (int column = 0; column < values.columns; column++) {
            *cell(values, row, column) = take(from->view.type, element(from, copy, row, column));
        }
    }
    if ((uint8_t)copy[0] != UNWRITTEN || memcmp(copy, copy + 1, from->bytes - 1) != 0) {
        fail_msg("%s", "the library wrote outside the elements of an output");
    }
    release_to(mark);
}

void spoil_rows(bxw_view packed, int row_count) {
    const size_t bytes = row_count * packed.row_stride;
    if (packed.memory == BXW_MEMORY_DEVICE) {
        gpu.copy((void *)packed.data, memset(scratch(bytes, 1), 0xff, bytes), bytes);
    } else {
        memset((void *)packed.data, 0xff, bytes);
    }
}
