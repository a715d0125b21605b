// Wavefront OBJ: the vertices and faces of all its objects and groups.
#include "formats.h"
#include "number.h"
#include "scalar.h"

#include <ctype.h>
#include <inttypes.h>

typedef struct obj_reader {
    input_file *input;
    polygon_mesh *polygons;
    byte_buffer joined; // a statement of several lines
    // A face may use a vertex that comes later, so the highest is checked at the end.
    int64_t highest_vertex, highest_line;
} obj_reader;

// Cuts off the backslash that continues a line.
static bool is_continued(char *line) {
    char *slash = strrchr(line, '\\');
    if (!slash || *skip_blanks(slash + 1)) {
        return false;
    }
    *slash = ' ';
    return true;
}

// Such a line may end in a backslash of its own.
static bool is_file_name(const char *line) {
    return strncmp(line, "mtllib", strlen("mtllib")) == 0;
}

// NULL at the end of the file, or on a fault.
static char *next_statement(obj_reader *reader) {
    char *line = input_filled_line(reader->input, '#');
    if (!line || is_file_name(line) || !is_continued(line)) {
        return line;
    }
    reader->joined.bytes = 0;
    for (bool more = true; line; more = line && is_continued(line)) {
        if (!buffer_append(&reader->joined, line, strlen(line) + !more)) {
            input_status(reader->input, false, NULL);
            return NULL;
        }
        if (!more) {
            return reader->joined.data;
        }
        line = input_filled_line(reader->input, '#');
    }
    input_report(reader->input, "the file is cut short: its last line ends in a backslash");
    return NULL;
}

// A corner is "vertex/texture/normal", where a negative number counts back from the last vertex.
static bool read_corner(obj_reader *reader, char *word) {
    word[strcspn(word, "/")] = '\0';
    double number = 0;
    if (!number_parse(word, &number)) {
        return INPUT_FAIL(reader->input, "\"%.40s\" is not the number of a vertex", word);
    }
    int64_t count = polygons_vertex_count(reader->polygons);
    double vertex = number < 0 ? (double)count + number : number - 1;
    if (!is_whole_below(vertex, 0x1p32)) {
        return INPUT_FAIL(reader->input,
                          "a face uses vertex %.40s, but there are %" PRId64 ", numbered from 1",
                          word, count);
    }
    if ((int64_t)vertex > reader->highest_vertex) {
        reader->highest_vertex = (int64_t)vertex;
        reader->highest_line = reader->input->line;
    }
    return polygons_add_corner(reader->polygons, (uint32_t)vertex);
}

static bool read_face(obj_reader *reader, char *line) {
    uint32_t size = 0;
    for (char *word = next_word(&line); *word; word = next_word(&line), size++) {
        if (!read_corner(reader, word)) {
            return false;
        }
    }
    if (size < 3 && input_at_end(reader->input)) {
        return INPUT_FAIL(reader->input, "the file is cut short");
    }
    return polygons_add_face(reader->polygons, size);
}

// Keywords are many, and exporters add their own.
static bool is_keyword(const char *word) {
    while (isalpha((unsigned char)*word) || *word == '_') {
        word++;
    }
    return !*word || strcmp(word, "2") == 0; // as in "curv2"
}

static bool read_statement(obj_reader *reader, char *line) {
    const char *keyword = next_word(&line);
    if (is_word(keyword, "v")) {
        return polygons_read_vertex(reader->polygons, reader->input, &line);
    }
    if (is_word(keyword, "f")) {
        return read_face(reader, line);
    }
    if (is_word(keyword, "surf")) {
        return INPUT_FAIL(reader->input, "this is a free-form surface; export it as polygons");
    }
    return is_keyword(keyword) ||
           INPUT_FAIL(reader->input, "\"%.40s\" is not a keyword of an OBJ file", keyword);
}

bool obj_read_mesh(input_file *input, polygon_mesh *polygons) {
    obj_reader reader = {.input = input, .polygons = polygons, .highest_vertex = -1};
    char *line = next_statement(&reader);
    while (line && read_statement(&reader, line)) {
        line = next_statement(&reader);
    }
    bool ok = !line && !input->failed;
    free(reader.joined.data);
    int64_t count = polygons_vertex_count(polygons);
    input->line = reader.highest_line;
    if (ok && count == 0) {
        return INPUT_FAIL(input, "this OBJ file has no vertices");
    }
    return ok && (reader.highest_vertex < count ||
                  INPUT_FAIL(input, "a face uses vertex %" PRId64 ", but the file has %" PRId64,
                             reader.highest_vertex + 1, count));
}
