#include "ply.h"

#include <errno.h>
#include <inttypes.h>

static size_t element_count(const ply_header *header) {
    return header->elements.bytes / sizeof(ply_element);
}

const ply_element *ply_find_element(const ply_header *header, const char *name) {
    const ply_element *elements = header->elements.data;
    for (size_t i = 0; i < element_count(header); i++) {
        if (is_word(elements[i].name, name)) {
            return &elements[i];
        }
    }
    return NULL;
}

void ply_header_free(ply_header *header) {
    ply_element *elements = header->elements.data;
    for (size_t i = 0; i < element_count(header); i++) {
        free(elements[i].properties.data);
    }
    free(elements);
}

static bool parse_encoding(input_file *input, const char *word, ply_header *header) {
    header->is_text = is_word(word, "ascii");
    header->big_endian = is_word(word, "binary_big_endian");
    return header->is_text || header->big_endian || is_word(word, "binary_little_endian") ||
           INPUT_FAIL(input, "unknown PLY format \"%.40s\"", word);
}

static bool parse_type(input_file *input, const char *word, bool big_endian, scalar_type *type) {
    static const struct {
        const char *name, *sized_name;
        scalar_kind kind;
        unsigned bytes;
    } types[] = {
        {"char", "int8", SCALAR_SIGNED, 1},   {"uchar", "uint8", SCALAR_UNSIGNED, 1},
        {"short", "int16", SCALAR_SIGNED, 2}, {"ushort", "uint16", SCALAR_UNSIGNED, 2},
        {"int", "int32", SCALAR_SIGNED, 4},   {"uint", "uint32", SCALAR_UNSIGNED, 4},
        {"int64", "int64", SCALAR_SIGNED, 8}, {"uint64", "uint64", SCALAR_UNSIGNED, 8},
        {"float", "float32", SCALAR_REAL, 4}, {"double", "float64", SCALAR_REAL, 8},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (is_word(word, types[i].name) || is_word(word, types[i].sized_name)) {
            *type = (scalar_type){types[i].kind, types[i].bytes, big_endian};
            return true;
        }
    }
    return INPUT_FAIL(input, "unknown property type \"%.40s\"", word);
}

static bool parse_element(input_file *input, char *line, ply_header *header) {
    ply_element element = {0};
    snprintf(element.name, sizeof element.name, "%s", next_word(&line));
    const char *count = next_word(&line);
    char *end = NULL;
    errno = 0;
    element.count = strtoll(count, &end, 10);
    if (end == count || *end || errno || element.count < 0) {
        return INPUT_FAIL(input, "\"%.40s\" is not a valid count for element %s", count,
                          element.name);
    }
    if ((is_word(element.name, "vertex") || is_word(element.name, "face")) &&
        ply_find_element(header, element.name)) {
        return INPUT_FAIL(input, "element %s is declared twice", element.name);
    }
    return buffer_append(&header->elements, &element, sizeof element);
}

static ply_role find_role(const ply_element *element, const char *name, bool is_list, int width) {
    static const char *const names[][2] = {{"x", "ox"},  {"y", "oy"},  {"z", "oz"},
                                           {"nx", "dx"}, {"ny", "dy"}, {"nz", "dz"}};
    if (is_list) {
        bool corners = is_word(name, "vertex_indices") || is_word(name, "vertex_index");
        return corners && is_word(element->name, "face") ? PLY_CORNERS : PLY_IGNORED;
    }
    for (int column = 0; column < width && is_word(element->name, "vertex"); column++) {
        if (is_word(name, names[column][0]) ||
            (width > PLY_DIRECTION && is_word(name, names[column][1]))) {
            return (ply_role)column;
        }
    }
    return PLY_IGNORED;
}

static bool parse_property(input_file *input, char *line, int width, ply_header *header) {
    if (element_count(header) == 0) {
        return INPUT_FAIL(input, "a property comes before the first element");
    }
    ply_element *element = (ply_element *)header->elements.data + element_count(header) - 1;
    ply_property property = {0};
    const char *word = next_word(&line);
    bool is_list = is_word(word, "list");
    if (is_list && !parse_type(input, next_word(&line), header->big_endian, &property.count_type)) {
        return false;
    }
    if (!parse_type(input, is_list ? next_word(&line) : word, header->big_endian, &property.type)) {
        return false;
    }
    const char *name = next_word(&line);
    property.role = find_role(element, name, is_list, width);
    if (property.role != PLY_IGNORED) {
        if (element->roles & (1U << property.role)) {
            return INPUT_FAIL(input, "property %s is declared twice", name);
        }
        element->roles |= 1U << property.role;
    }
    unsigned bytes = is_list ? property.count_type.bytes : property.type.bytes;
    element->least_bytes += header->is_text ? 1 : bytes;
    element->has_list |= is_list;
    return buffer_append(&element->properties, &property, sizeof property);
}

// Saves reading all of a large file to learn that it is cut short.
static bool check_length(input_file *input, const ply_header *header) {
    const ply_element *elements = header->elements.data;
    for (size_t i = 0; i < element_count(header); i++) {
        if (!input_may_hold(input, elements[i].count, elements[i].least_bytes)) {
            input->line = 0;
            return INPUT_FAIL(input,
                              "the file is cut short: its header declares %" PRId64
                              " of element %s, which cannot fit in %" PRId64 " bytes",
                              elements[i].count, elements[i].name, input->size);
        }
    }
    return true;
}

bool ply_read_header(input_file *input, int width, ply_header *header) {
    *header = (ply_header){0};
    bool has_format = false;
    bool ok = true;
    while (ok) {
        char *line = input_line(input);
        const char *keyword = line ? next_word(&line) : "";
        if (is_word(keyword, "end_header")) {
            return has_format ? check_length(input, header)
                              : INPUT_FAIL(input, "the header has no format line");
        }
        if (!line || input_at_end(input)) {
            return INPUT_FAIL(input, "the file is cut short: its header has no end_header");
        }
        if (is_word(keyword, "format")) {
            ok = has_format =
                element_count(header) == 0
                    ? parse_encoding(input, next_word(&line), header)
                    : INPUT_FAIL(input, "the format must come before the first element");
        } else if (is_word(keyword, "element")) {
            ok = parse_element(input, line, header);
        } else if (is_word(keyword, "property")) {
            ok = parse_property(input, line, width, header);
        } else if (*keyword && !is_word(keyword, "ply") && !is_word(keyword, "comment") &&
                   !is_word(keyword, "obj_info")) {
            ok = INPUT_FAIL(input, "\"%.40s\" is not a keyword of a PLY header", keyword);
        }
    }
    return false;
}
