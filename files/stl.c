// STL, binary or as text. Each facet has vertices of its own, and its stored normal is not used.
#include "formats.h"
#include "scalar.h"

#include <inttypes.h>

enum {
    TITLE_BYTES = 80,
    HEADER_BYTES = 84,
    NORMAL_BYTES = 12,
    FACET_BYTES = 50,
};

static int64_t declared_count(const void *header) {
    return (int64_t)load_bits((const unsigned char *)header + TITLE_BYTES, 4, false);
}

bool stl_length_fits(input_file *input) {
    size_t length = HEADER_BYTES;
    const char *header = input_peek(input, &length);
    return length == HEADER_BYTES && memchr(header, 0, length) &&
           input->size == HEADER_BYTES + (FACET_BYTES * declared_count(header));
}

// Makes a face of the vertices that are in none yet.
static bool close_facet(polygon_mesh *polygons) {
    int64_t first = (int64_t)(polygons->corners.bytes / sizeof(uint32_t));
    int64_t end = polygons_vertex_count(polygons);
    bool ok = true;
    for (int64_t vertex = first; ok && vertex < end; vertex++) {
        ok = polygons_add_corner(polygons, (uint32_t)vertex);
    }
    return ok && polygons_add_face(polygons, (uint32_t)(end - first));
}

static bool read_binary(input_file *input, polygon_mesh *polygons) {
    const unsigned char *header = input_bytes(input, HEADER_BYTES);
    if (!header) {
        return INPUT_FAIL(input, "the file is cut short: it is shorter than a header of STL");
    }
    int64_t count = declared_count(header);
    bool may_hold = input_may_hold(input, count, FACET_BYTES);
    polygons->is_float32 = true;
    for (int64_t facet = 0; facet < count; facet++) {
        const unsigned char *bytes = may_hold ? input_bytes(input, FACET_BYTES) : NULL;
        if (!bytes) {
            return INPUT_FAIL(input,
                              "the file is cut short, or is not STL: its header declares %" PRId64
                              " triangles, which take %" PRId64 " bytes",
                              count, HEADER_BYTES + (FACET_BYTES * count));
        }
        double *corners = buffer_extend(&polygons->vertices, sizeof(double[9]));
        if (!corners || !close_facet(polygons)) {
            return false;
        }
        scalar_type real = {.kind = SCALAR_REAL, .bytes = sizeof(float)};
        scalar_decode_column(bytes + NORMAL_BYTES, real.bytes, real, 9, corners, 1);
    }
    // Some exporters end with a few bytes of their own.
    return !input_fill(input, FACET_BYTES) ? !input->failed : input_expect_end(input);
}

static bool read_text(input_file *input, polygon_mesh *polygons) {
    bool ok = true, in_solid = true;
    int corner_count = 0;
    for (char *line = NULL; ok && (line = input_filled_line(input, 0));) {
        const char *keyword = next_word(&line);
        in_solid = strncasecmp(keyword, "endsolid", strlen("endsolid")) != 0 &&
                   !(is_word(keyword, "end") && is_word(next_word(&line), "solid"));
        if (is_word(keyword, "vertex")) {
            ok = polygons_read_vertex(polygons, input, &line);
            corner_count += corner_count < 3;
        } else if (is_word(keyword, "endloop")) {
            ok = corner_count == 3 ? close_facet(polygons)
                                   : INPUT_FAIL(input, "this facet has fewer than 3 vertices");
            corner_count = 0;
        } else if (corner_count > 0 && !input_at_end(input)) {
            ok = INPUT_FAIL(input, "expected vertex or endloop, but found \"%.40s\"", keyword);
        } else if (in_solid && !is_one_of(keyword, "facet outer endfacet color") &&
                   strncasecmp(keyword, "solid", strlen("solid")) != 0 && !input_at_end(input)) {
            ok = INPUT_FAIL(input, "\"%.40s\" is not a keyword of an STL file", keyword);
        }
    }
    return ok && !input->failed &&
           ((!in_solid && corner_count == 0) ||
            INPUT_FAIL(input, "the file is cut short: it does not end with endsolid"));
}

// A binary file's title may start with "solid" too, but its numbers have bytes that are zero.
bool stl_read_mesh(input_file *input, polygon_mesh *polygons) {
    size_t length = HEADER_BYTES + (8 * FACET_BYTES);
    const char *start = input_peek(input, &length);
    return (memchr(start, 0, length) ? read_binary : read_text)(input, polygons);
}
