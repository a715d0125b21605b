// The data of a PLY file. Memory grows with what the file holds, never with what its header claims.
#include "ply.h"

#include "formats.h"
#include "number.h"

#include <inttypes.h>

enum { BLOCK_BYTES = 1 << 16 };

typedef struct ply_reader {
    input_file *input;
    ply_header header;
    int width; // of a vertex
    const ply_element *vertex, *element;
    int64_t row;
    char *line;             // the rest of the row, in a text file
    polygon_mesh *polygons; // NULL if faces are not wanted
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

static bool read_text_value(ply_reader *reader, double *value) {
    const char *word = next_word(&reader->line);
    if (!*word) {
        return input_at_end(reader->input) ? cut_short(reader) : miscounted(reader, "fewer");
    }
    return number_parse(word, value) ||
           ROW_FAIL(reader, "has \"%.40s\", which is not a number", word);
}

static inline bool read_value(ply_reader *reader, scalar_type type, double *value) {
    if (reader->header.is_text) {
        return read_text_value(reader, value);
    }
    const unsigned char *bytes = input_bytes(reader->input, type.bytes);
    if (!bytes) {
        return cut_short(reader);
    }
    *value = scalar_decode(bytes, type);
    return true;
}

static bool add_corner(ply_reader *reader, double value) {
    int64_t vertex_count = reader->vertex->count;
    if (!is_whole_below(value, (double)vertex_count)) {
        return ROW_FAIL(reader, "uses vertex %.15g, but the file has %" PRId64 ", numbered from 0",
                        value, vertex_count);
    }
    return polygons_add_corner(reader->polygons, (uint32_t)value);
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
    bool is_face = property->role == PLY_CORNERS && reader->polygons;
    for (uint32_t i = 0; i < length; i++) {
        if (!read_value(reader, property->type, &value) ||
            (is_face && !add_corner(reader, value))) {
            return false;
        }
    }
    return !is_face || polygons_add_face(reader->polygons, length);
}

static bool read_row(ply_reader *reader, double values[PLY_IGNORED + 1]) {
    if (reader->header.is_text) {
        reader->line = input_filled_line(reader->input, 0);
        if (!reader->line) {
            return cut_short(reader);
        }
    }
    const ply_property *properties = reader->element->properties.data;
    size_t count = reader->element->properties.bytes / sizeof *properties;
    for (size_t i = 0; i < count; i++) {
        const ply_property *property = &properties[i];
        if (property->count_type.bytes
                ? !read_list(reader, property)
                : !read_value(reader, property->type, &values[property->role])) {
            return false;
        }
    }
    // MeshLab ends some rows with more colours than it declares, which does no harm.
    if (reader->header.is_text && *skip_blanks(reader->line) &&
        properties[count - 1].role != PLY_IGNORED) {
        return miscounted(reader, "more");
    }
    reader->row++;
    return true;
}

static void enter(ply_reader *reader, const ply_element *element) {
    reader->element = element;
    reader->row = 0;
}

// Reads on to a row of an element other than the vertices, or past some of those.
static bool read_rows(ply_reader *reader, int64_t end) {
    double unused[PLY_IGNORED + 1];
    while (reader->element->properties.bytes && reader->row < end) {
        if (!read_row(reader, unused)) {
            return false;
        }
    }
    return true;
}

// Reads the elements from `first` up to `end`, none of them the vertices.
static bool read_elements(ply_reader *reader, const ply_element *first, const ply_element *end) {
    for (const ply_element *element = first; element < end; element++) {
        enter(reader, element);
        if (!read_rows(reader, element->count)) {
            return false;
        }
    }
    return true;
}

// Binary rows of one length are decoded a column at a time. Returns how many there were.
static size_t read_vertex_block(ply_reader *reader, double *rows, size_t count) {
    const ply_element *vertex = reader->vertex;
    size_t row_bytes = vertex->least_bytes, most = BLOCK_BYTES / row_bytes;
    count = count < most ? count : most;
    const unsigned char *bytes = reader->header.is_text || vertex->has_list
                                     ? NULL
                                     : input_bytes(reader->input, count * row_bytes);
    if (!bytes) {
        return 0;
    }
    const ply_property *properties = vertex->properties.data;
    for (size_t i = 0; i < vertex->properties.bytes / sizeof *properties; i++) {
        if (properties[i].role != PLY_IGNORED) {
            scalar_decode_column(bytes, row_bytes, properties[i].type, count,
                                 rows + properties[i].role, (size_t)reader->width);
        }
        bytes += properties[i].type.bytes;
    }
    reader->row += (int64_t)count;
    return count;
}

static bool read_vertices(ply_reader *reader, double *rows, size_t count) {
    size_t width = (size_t)reader->width;
    for (size_t done = 0; done < count;) {
        size_t block = read_vertex_block(reader, rows + (done * width), count - done);
        if (block == 0) {
            double values[PLY_IGNORED + 1] = {0};
            if (!read_row(reader, values)) {
                return false;
            }
            memcpy(rows + (done * width), values, width * sizeof *values);
        }
        done += block ? block : 1;
    }
    return true;
}

// Reads on to a row of the vertices, which the polygons get.
static bool keep_vertices(ply_reader *reader, int64_t end) {
    bool ok = true;
    while (ok && reader->row < end) {
        size_t left = (size_t)(end - reader->row);
        size_t count = left < BLOCK_BYTES ? left : BLOCK_BYTES;
        double *rows = buffer_extend(&reader->polygons->vertices, count * sizeof(double[3]));
        ok = rows && read_vertices(reader, rows, count);
    }
    return ok;
}

// Reads all that follows the present element.
static bool read_rest(ply_reader *reader) {
    const byte_buffer *elements = &reader->header.elements;
    const ply_element *end = (const ply_element *)((const char *)elements->data + elements->bytes);
    return read_elements(reader, reader->element + 1, end) && input_expect_end(reader->input);
}

static bool check_vertices(const ply_reader *reader) {
    if (!reader->vertex) {
        return INPUT_FAIL(reader->input, "the header declares no vertex element");
    }
    return reader->vertex->count == 0 || reader->vertex->roles == (1U << reader->width) - 1 ||
           INPUT_FAIL(reader->input, "the vertex element needs the properties x, y and z%s",
                      reader->width > PLY_DIRECTION ? ", and nx, ny and nz or dx, dy and dz" : "");
}

static bool check_faces(const ply_reader *reader) {
    input_file *input = reader->input;
    const ply_element *face = ply_find_element(&reader->header, "face");
    bool has_faces = face && face->count > 0;
    if (reader->vertex->count > BXW_MAX_VERTICES) {
        return INPUT_FAIL(input, "the header declares %" PRId64 " vertices; the limit is %" PRId64,
                          reader->vertex->count, BXW_MAX_VERTICES);
    }
    if (!has_faces && ply_find_element(&reader->header, "tristrips")) {
        return INPUT_FAIL(input, "triangle strips are not supported; save the mesh with faces");
    }
    return !has_faces || face->roles ||
           INPUT_FAIL(input, "the face element needs a list named vertex_indices or vertex_index");
}

// Text keeps all its digits, whatever the declared type: survey files often say "float".
static bool stores_float32(const ply_reader *reader) {
    const ply_property *properties = reader->vertex->properties.data;
    for (size_t i = 0; i < reader->vertex->properties.bytes / sizeof *properties; i++) {
        if (properties[i].role != PLY_IGNORED && !scalar_is_float32(properties[i].type)) {
            return false;
        }
    }
    return !reader->header.is_text;
}

static bool read_header(ply_reader *reader) {
    input_file *input = reader->input;
    if (!ply_read_header(input, reader->width, &reader->header)) {
        return false;
    }
    int64_t header_lines = input->line;
    input->line = 0;
    reader->vertex = ply_find_element(&reader->header, "vertex");
    if (!check_vertices(reader) || (reader->polygons && !check_faces(reader))) {
        return false;
    }
    input->line = reader->header.is_text ? header_lines : 0;
    return true;
}

// Reads all that comes before the vertices.
static bool start(ply_reader *reader) {
    if (!read_header(reader)) {
        return false;
    }
    bool ok = read_elements(reader, reader->header.elements.data, reader->vertex);
    enter(reader, reader->vertex);
    return ok;
}

bool ply_read_mesh(input_file *input, polygon_mesh *polygons) {
    ply_reader reader = {.input = input, .width = 3, .polygons = polygons};
    bool ok = start(&reader) && keep_vertices(&reader, reader.vertex->count) && read_rest(&reader);
    polygons->is_float32 = ok && stores_float32(&reader);
    ply_header_free(&reader.header);
    return ok;
}

static int64_t fixed_row_bytes(const ply_element *element) {
    return element->has_list ? 0 : (int64_t)element->least_bytes;
}

// Goes on to a row of the present element, and keeps nothing. It seeks if rows have one length.
static bool skip_rows(ply_reader *reader, int64_t end, int64_t row_bytes) {
    input_file *input = reader->input;
    if (row_bytes) {
        int64_t count = end - reader->row;
        reader->row = end;
        return input_may_hold(input, count, (size_t)row_bytes)
                   ? input_seek(input, input_offset(input) + (count * row_bytes))
                   : INPUT_FAIL(input, "the file is cut short in element %s",
                                reader->element->name);
    }
    polygon_mesh *polygons = reader->polygons;
    reader->polygons = NULL;
    bool ok = read_rows(reader, end);
    reader->polygons = polygons;
    return ok;
}

// Of the vertices or the faces. With `goes_on`, it ends past the element.
static bool read_share_of(ply_reader *reader, const bxw_file_share *share, bool goes_on) {
    input_file *input = reader->input;
    const ply_element *element = reader->element;
    int64_t offset = input_offset(input), row_bytes = fixed_row_bytes(element);
    if (!row_bytes && !share->scans && element->count > 0) {
        if (!skip_rows(reader, 1, 0)) {
            return false;
        }
        row_bytes = input_offset(input) - offset;
    }
    int64_t end = bxw_share_start(element->count, share->index + 1, share->count);
    return skip_rows(reader, bxw_share_start(element->count, share->index, share->count),
                     row_bytes) &&
           (element == reader->vertex ? keep_vertices : read_rows)(reader, end) &&
           (!row_bytes || input_offset(input) == offset + (end * row_bytes) ||
            INPUT_FAIL(input, "the rows of element %s differ in length", element->name)) &&
           (!goes_on || skip_rows(reader, element->count, row_bytes));
}

// The last share checks the rest of the file.
bool ply_read_share(input_file *input, bxw_file_share *share, polygon_mesh *polygons) {
    ply_reader reader = {.input = input, .width = 3, .polygons = polygons};
    bool ok = read_header(&reader);
    const ply_element *face = ok ? ply_find_element(&reader.header, "face") : NULL;
    if (face && face->count > 0 && !reader.header.is_text) {
        share->is_shared = true;
        share->vertex_type = stores_float32(&reader) ? BXW_FLOAT32 : BXW_FLOAT64;
        share->file_vertex_count = reader.vertex->count;
        share->first_face = bxw_share_start(face->count, share->index, share->count);
        const ply_element *last = face > reader.vertex ? face : reader.vertex;
        for (const ply_element *element = reader.header.elements.data; ok && element <= last;
             element++) {
            enter(&reader, element);
            ok = element == face || element == reader.vertex
                     ? read_share_of(&reader, share, element < last)
                     : skip_rows(&reader, element->count, fixed_row_bytes(element));
        }
        ok = ok && (share->index + 1 < share->count || read_rest(&reader));
    }
    ply_header_free(&reader.header);
    return ok;
}

static bool read_table(bxw_table *table, double *rows, int64_t *count) {
    ply_reader *reader = table->state;
    reader->input = &table->input;
    reader->row = table->rows_read;
    return read_vertices(reader, rows, (size_t)*count) &&
           (reader->row < table->row_count || read_rest(reader));
}

static void release(void *state) {
    ply_header_free(&((ply_reader *)state)->header);
}

bool ply_open_table(bxw_table *table) {
    ply_reader *reader = table->state = malloc(sizeof *reader);
    if (!reader) {
        return false;
    }
    *reader = (ply_reader){.input = &table->input, .width = table->width};
    table->read = read_table;
    table->release = release;
    if (!start(reader)) {
        return false;
    }
    table->row_count = reader->vertex->count;
    table->first_offset = input_offset(&table->input);
    table->row_bytes = reader->header.is_text ? 0 : fixed_row_bytes(reader->vertex);
    table->is_float32 = stores_float32(reader);
    return table->row_count > 0 || read_rest(reader);
}
