// The PLY format (Turk, "The PLY Polygon File Format", 1994).
#ifndef FILES_PLY_H
#define FILES_PLY_H

#include "input.h"
#include "polygons.h"
#include "scalar.h"

// What a property means to us. A vertex's position and direction are numbered as their columns.
typedef enum ply_role { PLY_DIRECTION = 3, PLY_CORNERS = 6, PLY_IGNORED = 7 } ply_role;

typedef struct ply_property {
    scalar_type type;
    scalar_type count_type; // of a list; no bytes for a scalar
    ply_role role;
} ply_property;

typedef struct ply_element {
    char name[32];
    int64_t count;
    byte_buffer properties; // ply_property
    unsigned roles;         // bit r is set if a property has role r
    size_t least_bytes;     // of a row
    bool has_list;
} ply_element;

typedef struct ply_header {
    bool is_text, big_endian;
    byte_buffer elements; // ply_element
} ply_header;

// Leaves the input at the first byte of data. `width` is 3, or 6 to look for directions too. Free
// the header even if this fails.
bool ply_read_header(input_file *input, int width, ply_header *header);
void ply_header_free(ply_header *header);

// The element of that name, or NULL.
const ply_element *ply_find_element(const ply_header *header, const char *name);

#endif
