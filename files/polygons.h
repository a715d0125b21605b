// What the reader of a format produces: the file's own faces, in its order.
#ifndef FILES_POLYGONS_H
#define FILES_POLYGONS_H

#include "input.h"

#include <boxwood/files.h>

typedef struct polygon_mesh {
    byte_buffer vertices;   // three doubles each
    byte_buffer corners;    // uint32_t: the vertices of each face in turn, all in range
    byte_buffer face_sizes; // uint32_t: the number of corners of each face
    bool is_float32;        // the file stores its coordinates so
} polygon_mesh;

static inline int64_t polygons_vertex_count(const polygon_mesh *polygons) {
    return (int64_t)(polygons->vertices.bytes / sizeof(double[3]));
}

static inline int64_t polygons_face_count(const polygon_mesh *polygons) {
    return (int64_t)(polygons->face_sizes.bytes / sizeof(uint32_t));
}

static inline bool polygons_add_vertex(polygon_mesh *polygons, const double position[3]) {
    return buffer_append(&polygons->vertices, position, sizeof(double[3]));
}

// Adds the vertex whose coordinates are next on a line of text.
static inline bool polygons_read_vertex(polygon_mesh *polygons, input_file *input, char **line) {
    double position[3];
    return input_number(input, line, &position[0]) && input_number(input, line, &position[1]) &&
           input_number(input, line, &position[2]) && polygons_add_vertex(polygons, position);
}

static inline bool polygons_add_corner(polygon_mesh *polygons, uint32_t vertex) {
    return buffer_append(&polygons->corners, &vertex, sizeof vertex);
}

// Makes a face of the last `size` corners.
static inline bool polygons_add_face(polygon_mesh *polygons, uint32_t size) {
    return buffer_append(&polygons->face_sizes, &size, sizeof size);
}

// Takes over what it can of the polygons' memory. Free both, even if this fails.
bool polygons_to_triangles(polygon_mesh *polygons, bxw_file_mesh *mesh);

void polygons_free(polygon_mesh *polygons);

#endif
