#include "mesh/ply.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

static bool is(const char *word, const char *name) {
    return strcasecmp(word, name) == 0;
}

static size_t element_count(const ply_header *header) {
    return header->elements.bytes / sizeof(ply_element);
}

const ply_element *ply_find_element(const ply_header *header, const char *name) {
    const ply_element *elements = header->elements.data;
    for (size_t i = 0; i < element_count(header); i++) {
        if (is(elements[i].name, name)) {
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

static bool parse_encoding(input_file *input, const char *word, ply_encoding *encoding) {
    static const char *const names[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (is(word, names[i])) {
            *encoding = (ply_encoding)i;
            return true;
        }
    }
    return INPUT_FAIL(input, "unknown PLY format \"%.40s\"", word);
}

static bool parse_type(input_file *input, const char *word, ply_type *type) {
    static const struct {
        const char *name, *sized_name;
        ply_type type;
    } types[] = {
        {"char", "int8", {PLY_SIGNED, 1}},   {"uchar", "uint8", {PLY_UNSIGNED, 1}},
        {"short", "int16", {PLY_SIGNED, 2}}, {"ushort", "uint16", {PLY_UNSIGNED, 2}},
        {"int", "int32", {PLY_SIGNED, 4}},   {"uint", "uint32", {PLY_UNSIGNED, 4}},
        {"int64", "int64", {PLY_SIGNED, 8}}, {"uint64", "uint64", {PLY_UNSIGNED, 8}},
        {"float", "float32", {PLY_REAL, 4}}, {"double", "float64", {PLY_REAL, 8}},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (is(word, types[i].name) || is(word, types[i].sized_name)) {
            *type = types[i].type;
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
    if ((is(element.name, "vertex") || is(element.name, "face")) &&
        ply_find_element(header, element.name)) {
        return INPUT_FAIL(input, "element %s is declared twice", element.name);
    }
    return buffer_append(&header->elements, &element, sizeof element);
}

static ply_role find_role(const ply_element *element, const char *name, bool is_list) {
    static const char *const axes[] = {"x", "y", "z"};
    if (is_list) {
        bool corners = is(name, "vertex_indices") || is(name, "vertex_index");
        return corners && is(element->name, "face") ? PLY_CORNERS : PLY_IGNORED;
    }
    for (size_t axis = 0; axis < COUNT_OF(axes); axis++) {
        if (is(name, axes[axis]) && is(element->name, "vertex")) {
            return (ply_role)axis;
        }
    }
    return PLY_IGNORED;
}

static bool parse_property(input_file *input, char *line, ply_header *header) {
    if (element_count(header) == 0) {
        return INPUT_FAIL(input, "a property comes before the first element");
    }
    ply_element *element = (ply_element *)header->elements.data + element_count(header) - 1;
    ply_property property = {0};
    const char *word = next_word(&line);
    bool is_list = is(word, "list");
    if (is_list && !parse_type(input, next_word(&line), &property.count_type)) {
        return false;
    }
    if (!parse_type(input, is_list ? next_word(&line) : word, &property.type)) {
        return false;
    }
    const char *name = next_word(&line);
    property.role = find_role(element, name, is_list);
    if (property.role != PLY_IGNORED) {
        if (element->roles & (1U << property.role)) {
            return INPUT_FAIL(input, "property %s is declared twice", name);
        }
        element->roles |= 1U << property.role;
    }
    return buffer_append(&element->properties, &property, sizeof property);
}

bool ply_read_header(input_file *input, ply_header *header) {
    *header = (ply_header){0};
    bool has_format = false;
    bool ok = true;
    while (ok) {
        char *line = input_line(input);
        const char *keyword = line ? next_word(&line) : "";
        if (is(keyword, "end_header")) {
            return has_format || INPUT_FAIL(input, "the header has no format line");
        }
        if (!line || input_at_end(input)) {
            return INPUT_FAIL(input, "the file is cut short: its header has no end_header");
        }
        if (is(keyword, "format")) {
            ok = has_format = parse_encoding(input, next_word(&line), &header->encoding);
        } else if (is(keyword, "element")) {
            ok = parse_element(input, line, header);
        } else if (is(keyword, "property")) {
            ok = parse_property(input, line, header);
        } else if (*keyword && !is(keyword, "ply") && !is(keyword, "comment") &&
                   !is(keyword, "obj_info")) {
            ok = INPUT_FAIL(input, "\"%.40s\" is not a keyword of a PLY header", keyword);
        }
    }
    return false;
}
