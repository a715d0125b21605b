// Geomview's OFF, as text. Normals and colours at the end of a row are passed over.
#include "formats.h"
#include "scalar.h"

#include <inttypes.h>

static bool read_count(input_file *input, char **line, int64_t *count) {
    double value = 0;
    if (!input_number(input, line, &value)) {
        return false;
    }
    if (!is_whole_below(value, 0x1p32)) {
        return INPUT_FAIL(input, "%.15g is not a valid count", value);
    }
    *count = (int64_t)value;
    return true;
}

// The keyword is optional, and the counts may follow it on its line, even without a space.
static bool read_header(input_file *input, int64_t *vertex_count, int64_t *face_count) {
    char *line = input_filled_line(input, '#');
    char *keyword = line ? strcasestr(line, "OFF") : NULL;
    if (keyword) {
        if (strcspn(line, "4n") < (size_t)(keyword - line) || strcasestr(keyword, "BINARY")) {
            return INPUT_FAIL(input, "only OFF as text and in three dimensions is supported");
        }
        line = keyword + strlen("OFF");
        line = *skip_blanks(line) ? line : input_filled_line(input, '#');
    }
    if (!line) {
        return INPUT_FAIL(input, "the file is cut short: it has no counts");
    }
    return read_count(input, &line, vertex_count) && read_count(input, &line, face_count);
}

static char *next_row(input_file *input, const char *noun, int64_t row, int64_t count) {
    char *line = input_filled_line(input, '#');
    if (!line) {
        input_report(input,
                     "the file is cut short: it declares %" PRId64 " %s, but holds only %" PRId64,
                     count, noun, row);
    }
    return line;
}

static bool read_face(input_file *input, char *line, polygon_mesh *polygons) {
    int64_t size = 0, vertex_count = polygons_vertex_count(polygons);
    bool ok = read_count(input, &line, &size);
    for (int64_t corner = 0; ok && corner < size; corner++) {
        double vertex = 0;
        ok = input_number(input, &line, &vertex) &&
             (is_whole_below(vertex, (double)vertex_count) ||
              INPUT_FAIL(input,
                         "a face uses vertex %.15g, but the file has %" PRId64 ", numbered from 0",
                         vertex, vertex_count)) &&
             polygons_add_corner(polygons, (uint32_t)vertex);
    }
    return ok && polygons_add_face(polygons, (uint32_t)size);
}

bool off_read_mesh(input_file *input, polygon_mesh *polygons) {
    int64_t vertex_count = 0, face_count = 0;
    bool ok = read_header(input, &vertex_count, &face_count);
    if (ok && !input_may_hold(input, vertex_count + face_count, 1)) {
        return INPUT_FAIL(input,
                          "the file is cut short: %" PRId64 " vertices and %" PRId64
                          " faces cannot fit in %" PRId64 " bytes",
                          vertex_count, face_count, input->size);
    }
    for (int64_t row = 0; ok && row < vertex_count; row++) {
        char *line = next_row(input, "vertices", row, vertex_count);
        ok = line && polygons_read_vertex(polygons, input, &line);
    }
    for (int64_t row = 0; ok && row < face_count; row++) {
        char *line = next_row(input, "faces", row, face_count);
        ok = line && read_face(input, line, polygons);
    }
    if (ok && input_filled_line(input, '#')) {
        return INPUT_FAIL(input, "the file holds more than its header declares");
    }
    return ok && !input->failed;
}
