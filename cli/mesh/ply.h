// The PLY format (Turk, "The PLY Polygon File Format", 1994).
#ifndef CLI_MESH_PLY_H
#define CLI_MESH_PLY_H

#include "io/input.h"
#include "mesh/mesh.h"

typedef enum ply_encoding { PLY_ASCII, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } ply_encoding;
typedef enum ply_kind { PLY_SIGNED, PLY_UNSIGNED, PLY_REAL } ply_kind;

typedef struct ply_type {
    ply_kind kind;
    unsigned bytes;
} ply_type;

// What a property means to us. The coordinates are numbered as axes.
typedef enum ply_role { PLY_X, PLY_Y, PLY_Z, PLY_CORNERS, PLY_IGNORED } ply_role;

typedef struct ply_property {
    ply_type type;
    ply_type count_type; // of a list; no bytes for a scalar
    ply_role role;
} ply_property;

typedef struct ply_element {
    char name[32];
    int64_t count;
    byte_buffer properties; // ply_property
    unsigned roles;         // bit r is set if a property has role r
} ply_element;

typedef struct ply_header {
    ply_encoding encoding;
    byte_buffer elements; // ply_element
} ply_header;

// Leaves the input at the first byte of data. Free the header even if this fails.
bool ply_read_header(input_file *input, ply_header *header);
void ply_header_free(ply_header *header);

// The element of that name, or NULL.
const ply_element *ply_find_element(const ply_header *header, const char *name);

bool ply_read_mesh(input_file *input, polygon_mesh *polygons);

#endif
