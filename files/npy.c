// NumPy's NPY format, versions 1 to 3: an array whose last axis is the columns.
#include "formats.h"
#include "scalar.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    MAGIC_BYTES = 6,
    MAX_HEADER_BYTES = 1 << 14,
    MAX_AXES = 64,
    MAX_COLUMNS = 256,
    BLOCK_BYTES = 1 << 16,
};

typedef struct npy_array {
    scalar_type type;
    bool by_columns; // Fortran's order
    int axis_count;
    int64_t shape[MAX_AXES];
    size_t row_bytes;
    off_t start; // of the data in the file, if it is by columns
} npy_array;

// The header is a Python dictionary. Returns the start of a key's value, or "".
static const char *find_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    found = found ? strchr(found, ':') : NULL;
    return found ? found + 1 + strspn(found + 1, " ") : "";
}

static bool parse_type(input_file *input, const char *text, scalar_type *type) {
    static const char KINDS[] = {
        [SCALAR_SIGNED] = 'i', [SCALAR_UNSIGNED] = 'u', [SCALAR_REAL] = 'f', '\0'};
    if (*text == '[') {
        return INPUT_FAIL(input, "this array has named fields; stack them as columns");
    }
    // As in '<f8'.
    const char *kind = strnlen(text, 5) == 5 && text[4] == text[0] ? strchr(KINDS, text[2]) : NULL;
    if (!kind || !strchr(*kind == 'f' ? "48" : "1248", text[3])) {
        return INPUT_FAIL(input, "the type is %.*s, but must be float32, float64 or an integer",
                          (int)strcspn(text, ",}"), text);
    }
    *type = (scalar_type){(scalar_kind)(kind - KINDS), (unsigned)(text[3] - '0'), text[1] == '>'};
    return true;
}

static bool parse_shape(const char *text, npy_array *array) {
    if (*text++ != '(') {
        return false;
    }
    for (; *text != ')' && array->axis_count < MAX_AXES; text += strspn(text, "L, ")) {
        char *end = NULL;
        int64_t length = strtoll(text, &end, 10);
        if (end == text || length < 0) {
            return false;
        }
        array->shape[array->axis_count++] = length;
        text = end;
    }
    return *text == ')';
}

static bool read_header(input_file *input, npy_array *array) {
    const unsigned char *bytes = input_bytes(input, MAGIC_BYTES + 2);
    unsigned field_bytes = bytes && bytes[MAGIC_BYTES] == 1 ? 2 : 4;
    bytes = bytes ? input_bytes(input, field_bytes) : NULL;
    size_t length = bytes ? load_bits(bytes, field_bytes, false) : 0;
    if (length > MAX_HEADER_BYTES) {
        return INPUT_FAIL(input, "the NPY header is damaged: it claims %zu bytes", length);
    }
    bytes = bytes ? input_bytes(input, length) : NULL;
    if (!bytes) {
        return INPUT_FAIL(input, "the file is cut short in its header");
    }
    char header[MAX_HEADER_BYTES + 1] = {0};
    memcpy(header, bytes, length);
    const char *order = find_value(header, "fortran_order"), *type = find_value(header, "descr");
    array->by_columns = *order == 'T';
    if (!*type || (*order != 'T' && *order != 'F') ||
        !parse_shape(find_value(header, "shape"), array)) {
        return INPUT_FAIL(input, "the NPY header is damaged");
    }
    return parse_type(input, type, &array->type);
}

static bool count_rows(bxw_table *table, npy_array *array) {
    input_file *input = &table->input;
    int row_axes = array->axis_count - 1, width = table->width;
    int64_t columns = row_axes >= 0 ? array->shape[row_axes] : 1;
    if (row_axes >= 2 && width == BXW_TABLE_RAYS && columns == 3 &&
        array->shape[row_axes - 1] == 2 && !array->by_columns) {
        columns = width;
        row_axes--;
    }
    if (columns != width && row_axes == 1 && array->shape[0] == width) {
        return INPUT_FAIL(input,
                          "the shape is (%d, %" PRId64 "), which may be transposed; save it as "
                          "(rows, %d)",
                          width, columns, width);
    }
    bool may_have_more = row_axes > 0 && width != BXW_TABLE_MATRIX;
    if (columns < width || columns > (may_have_more ? MAX_COLUMNS : width)) {
        return INPUT_FAIL(input, "expected %d columns, but the array's last axis has %" PRId64,
                          width, columns);
    }
    array->row_bytes = (size_t)columns * array->type.bytes;
    table->row_count = 1;
    bool overflow = false;
    for (int axis = 0; axis < row_axes; axis++) {
        overflow |= __builtin_mul_overflow(table->row_count, array->shape[axis], &table->row_count);
    }
    return (!overflow && input_may_hold(input, table->row_count, array->row_bytes)) ||
           INPUT_FAIL(input, "the file is cut short: its header declares more than it holds");
}

static bool read_by_rows(bxw_table *table, double *rows, size_t count) {
    const npy_array *array = table->state;
    const unsigned char *bytes = input_bytes(&table->input, count * array->row_bytes);
    size_t width = (size_t)table->width;
    if (bytes && array->row_bytes == width * array->type.bytes) {
        scalar_decode_column(bytes, array->type.bytes, array->type, count * width, rows, 1);
        return true;
    }
    for (size_t column = 0; bytes && column < width; column++) {
        scalar_decode_column(bytes + (column * array->type.bytes), array->row_bytes, array->type,
                             count, rows + column, width);
    }
    return bytes != NULL;
}

static bool read_by_columns(bxw_table *table, int64_t first, double *rows, size_t count) {
    const npy_array *array = table->state;
    size_t size = array->type.bytes;
    for (int column = 0; column < table->width; column++) {
        unsigned char bytes[BLOCK_BYTES];
        off_t offset = array->start + (((column * table->row_count) + first) * (off_t)size);
        ssize_t length = pread(fileno(table->input.stream), bytes, count * size, offset);
        if (length != (ssize_t)(count * size)) {
            return length < 0 && INPUT_FAIL(&table->input, "%s", strerror(errno));
        }
        scalar_decode_column(bytes, size, array->type, count, rows + column, (size_t)table->width);
    }
    return true;
}

static bool read_table(bxw_table *table, double *rows, int64_t *count) {
    const npy_array *array = table->state;
    int64_t most = BLOCK_BYTES / (int64_t)array->row_bytes;
    for (int64_t done = 0; done < *count; done += most) {
        size_t block = (size_t)(*count - done < most ? *count - done : most);
        double *next = rows + (done * table->width);
        if (array->by_columns ? !read_by_columns(table, table->rows_read + done, next, block)
                              : !read_by_rows(table, next, block)) {
            return INPUT_FAIL(&table->input,
                              "the file is cut short: its header declares %" PRId64 " rows",
                              table->row_count);
        }
    }
    return array->by_columns || table->rows_read + *count < table->row_count ||
           input_expect_end(&table->input);
}

bool npy_open_table(bxw_table *table) {
    input_file *input = &table->input;
    npy_array *array = table->state = calloc(1, sizeof *array);
    if (!array || !read_header(input, array) || !count_rows(table, array)) {
        return false;
    }
    table->read = read_table;
    table->first_offset = input_offset(input);
    table->row_bytes = (int64_t)array->row_bytes;
    table->is_float32 = scalar_is_float32(array->type);
    if (!array->by_columns) {
        return true;
    }
    array->start = ftello(input->stream) - (input->fetched - input_offset(input));
    return (input->size >= 0 && array->axis_count <= 2) ||
           INPUT_FAIL(input, "an array in Fortran order must have two axes and be in a file; save "
                             "it after numpy.ascontiguousarray");
}
