// Meshes in host memory.
#ifndef CLI_MESH_MESH_H
#define CLI_MESH_MESH_H

#include "buffer.h"

#include <boxwood/boxwood.h>

// What the reader of a file format produces: the file's own faces, in its order.
typedef struct polygon_mesh {
    byte_buffer vertices;   // three doubles each
    byte_buffer corners;    // uint32_t: the vertices of each face in turn, all in range
    byte_buffer face_sizes; // uint32_t: the number of corners of each face
    bool is_float32;        // the file stores its coordinates so
} polygon_mesh;

void polygon_mesh_free(polygon_mesh *polygons);

typedef struct triangle_mesh {
    void *vertices; // (vertex_count, 3)
    bxw_type vertex_type;
    uint32_t *indices; // (triangle_count, 3)
    uint32_t *faces;   // the face that each triangle came from; NULL if they are the same
    int64_t vertex_count, triangle_count, face_count;
} triangle_mesh;

// Reads a file of any supported format. Free the mesh even if this fails.
bool mesh_load(triangle_mesh *mesh, const char *path);

// Takes over what it can of the polygons' memory. Free both, even if this fails.
bool mesh_from_polygons(triangle_mesh *mesh, polygon_mesh *polygons);

// A fluted knot of `rings` * `sides` quadrilaterals. Free the mesh even if this fails.
bool mesh_make_knot(triangle_mesh *mesh, uint32_t rings, uint32_t sides);

// Moves and scales the mesh into the unit ball, as float32. Vertices that no finite triangle uses
// become NaN.
bool mesh_normalize(triangle_mesh *mesh);

double mesh_coordinate(const triangle_mesh *mesh, int64_t vertex, int axis);

bxw_geometry mesh_geometry(const triangle_mesh *mesh);

// The file's face for a face of the tree. -1 stays -1.
static inline int64_t mesh_file_face(const triangle_mesh *mesh, int64_t triangle) {
    return mesh->faces && triangle >= 0 ? mesh->faces[triangle] : triangle;
}

void mesh_free(triangle_mesh *mesh);

#endif
