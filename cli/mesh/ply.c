// The data of a PLY file. Memory grows with what the file holds, never with what its header claims.
#include "mesh/ply.h"

#include "io/number.h"

#include <inttypes.h>

typedef struct ply_reader {
    input_file *input;
    ply_encoding encoding;
    const ply_element *element;
    int64_t row;
    char *line; // the rest of the row, in a text file
    int64_t vertex_count;
    polygon_mesh *polygons;
} ply_reader;

// Reports a fault in the current row, such as "face 7".
#define ROW_FAIL(reader, format, ...)                                                              \
    INPUT_FAIL((reader)->input, "%s %" PRId64 " " format, (reader)->element->name, (reader)->row,  \
               __VA_ARGS__)

static bool cut_short(const ply_reader *reader) {
    return INPUT_FAIL(reader->input,
                      "the file is cut short: its header declares %" PRId64
                      " of element %s, but it holds only %" PRId64,
                      reader->element->count, reader->element->name, reader->row);
}

static bool miscounted(const ply_reader *reader, const char *comparison) {
    return ROW_FAIL(reader, "has %s values than the header declares", comparison);
}

// The next line that is not blank, or NULL.
static char *next_text_row(input_file *input) {
    char *line = input_line(input);
    while (line && !*skip_blanks(line)) {
        line = input_line(input);
    }
    return line;
}

static bool read_text_value(ply_reader *reader, double *value) {
    const char *word = next_word(&reader->line);
    if (!*word) {
        return input_at_end(reader->input) ? cut_short(reader) : miscounted(reader, "fewer");
    }
    return number_parse(word, value) ||
           ROW_FAIL(reader, "has \"%.40s\", which is not a number", word);
}

// A fixed size lets the compiler turn this into one load.
static inline uint64_t load_bits(const unsigned char *bytes, unsigned size, bool big_endian) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    bool host_is_big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    bits = big_endian == host_is_big ? bits : __builtin_bswap64(bits);
    return big_endian ? bits >> (64 - (8 * size)) : bits;
}

static inline double decode(const unsigned char *bytes, ply_type type, bool big_endian) {
    union {
        uint32_t bits;
        float real;
    } narrow;
    union {
        uint64_t bits;
        double real;
    } wide;
    bool is_signed = type.kind == PLY_SIGNED;
    switch (type.bytes) {
    case 1:
        return is_signed ? (int8_t)bytes[0] : bytes[0];
    case 2:
        narrow.bits = (uint32_t)load_bits(bytes, 2, big_endian);
        return is_signed ? (int16_t)narrow.bits : (int32_t)narrow.bits;
    case 4:
        narrow.bits = (uint32_t)load_bits(bytes, 4, big_endian);
        if (type.kind == PLY_REAL) {
            return narrow.real;
        }
        return is_signed ? (double)(int32_t)narrow.bits : (double)narrow.bits;
    default:
        wide.bits = load_bits(bytes, 8, big_endian);
        if (type.kind == PLY_REAL) {
            return wide.real;
        }
        return is_signed ? (double)(int64_t)wide.bits : (double)wide.bits;
    }
}

static inline bool read_value(ply_reader *reader, ply_type type, double *value) {
    if (reader->encoding == PLY_ASCII) {
        return read_text_value(reader, value);
    }
    const unsigned char *bytes = input_bytes(reader->input, type.bytes);
    if (!bytes) {
        return cut_short(reader);
    }
    *value = decode(bytes, type, reader->encoding == PLY_BIG_ENDIAN);
    return true;
}

// For a limit of at most 2^32.
static bool is_whole_below(double value, double limit) {
    return value >= 0 && value < limit && (uint32_t)value == value;
}

static bool add_corner(ply_reader *reader, double value) {
    if (!is_whole_below(value, (double)reader->vertex_count)) {
        return ROW_FAIL(reader, "uses vertex %.15g, but the file has %" PRId64 ", numbered from 0",
                        value, reader->vertex_count);
    }
    uint32_t vertex = (uint32_t)value;
    return buffer_append(&reader->polygons->corners, &vertex, sizeof vertex);
}

static bool read_list(ply_reader *reader, const ply_property *property) {
    double value = 0;
    if (!read_value(reader, property->count_type, &value)) {
        return false;
    }
    if (!is_whole_below(value, 0x1p32)) {
        return ROW_FAIL(reader, "has a list of length %.15g", value);
    }
    uint32_t length = (uint32_t)value;
    bool is_face = property->role == PLY_CORNERS;
    for (uint32_t i = 0; i < length; i++) {
        if (!read_value(reader, property->type, &value) ||
            (is_face && !add_corner(reader, value))) {
            return false;
        }
    }
    return !is_face || buffer_append(&reader->polygons->face_sizes, &length, sizeof length);
}

static bool read_row(ply_reader *reader) {
    if (reader->encoding == PLY_ASCII) {
        reader->line = next_text_row(reader->input);
        if (!reader->line) {
            return cut_short(reader);
        }
    }
    const ply_element *element = reader->element;
    const ply_property *properties = element->properties.data;
    double values[PLY_IGNORED + 1] = {0};
    size_t count = element->properties.bytes / sizeof *properties;
    for (size_t i = 0; i < count; i++) {
        const ply_property *property = &properties[i];
        if (property->count_type.bytes
                ? !read_list(reader, property)
                : !read_value(reader, property->type, &values[property->role])) {
            return false;
        }
    }
    // MeshLab ends some rows with more colours than it declares, which does no harm.
    if (reader->encoding == PLY_ASCII && *skip_blanks(reader->line) &&
        properties[count - 1].role != PLY_IGNORED) {
        return miscounted(reader, "more");
    }
    return !(element->roles & (1U << PLY_X)) ||
           buffer_append(&reader->polygons->vertices, values, sizeof(double[3]));
}

// Data past the declared end is most likely faces that the header forgot to count.
static bool check_end(input_file *input) {
    for (const unsigned char *byte = input_bytes(input, 1); byte; byte = input_bytes(input, 1)) {
        if (*byte > ' ') {
            report("warning: %s holds more than its header declares; the rest is ignored",
                   input->name);
            break;
        }
    }
    return !input->failed;
}

static bool check_is_mesh(input_file *input, const ply_header *header, const ply_element *vertex) {
    const ply_element *face = ply_find_element(header, "face");
    bool has_faces = face && face->count > 0;
    if (!vertex) {
        return INPUT_FAIL(input, "the header declares no vertex element");
    }
    if (vertex->count > 0 && vertex->roles != (1U << PLY_X | 1U << PLY_Y | 1U << PLY_Z)) {
        return INPUT_FAIL(input, "the vertex element needs the properties x, y and z");
    }
    if (vertex->count > BXW_MAX_VERTICES) {
        return INPUT_FAIL(input, "the header declares %" PRId64 " vertices; the limit is %" PRId64,
                          vertex->count, BXW_MAX_VERTICES);
    }
    if (!has_faces && ply_find_element(header, "tristrips")) {
        return INPUT_FAIL(input, "triangle strips are not supported; save the mesh with faces");
    }
    if (!has_faces && vertex->count > 0) {
        return INPUT_FAIL(input, "this is a point cloud: it has %" PRId64 " vertices and no faces",
                          vertex->count);
    }
    return !has_faces || face->roles ||
           INPUT_FAIL(input, "the face element needs a list named vertex_indices or vertex_index");
}

// Text keeps all its digits, whatever the declared type: survey files often say "float".
static bool stores_float32(const ply_header *header, const ply_element *vertex) {
    const ply_property *properties = vertex->properties.data;
    for (size_t i = 0; i < vertex->properties.bytes / sizeof *properties; i++) {
        ply_type type = properties[i].type;
        if (properties[i].role != PLY_IGNORED && (type.kind != PLY_REAL || type.bytes != 4)) {
            return false;
        }
    }
    return header->encoding != PLY_ASCII;
}

static bool read_data(input_file *input, const ply_header *header, polygon_mesh *polygons) {
    int64_t header_lines = input->line;
    input->line = 0;
    const ply_element *vertex = ply_find_element(header, "vertex");
    if (!check_is_mesh(input, header, vertex)) {
        return false;
    }
    input->line = header->encoding == PLY_ASCII ? header_lines : 0;
    polygons->is_float32 = stores_float32(header, vertex);
    ply_reader reader = {
        .input = input,
        .encoding = header->encoding,
        .vertex_count = vertex->count,
        .polygons = polygons,
    };
    const ply_element *elements = header->elements.data;
    for (size_t i = 0; i < header->elements.bytes / sizeof *elements; i++) {
        reader.element = &elements[i];
        int64_t row_count = elements[i].properties.bytes ? elements[i].count : 0;
        for (reader.row = 0; reader.row < row_count; reader.row++) {
            if (!read_row(&reader)) {
                return false;
            }
        }
    }
    return check_end(input);
}

bool ply_read_mesh(input_file *input, polygon_mesh *polygons) {
    ply_header header;
    bool ok = ply_read_header(input, &header) && read_data(input, &header, polygons);
    ply_header_free(&header);
    return ok;
}
