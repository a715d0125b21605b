// Meshes in host memory.
#ifndef CLI_MESH_MESH_H
#define CLI_MESH_MESH_H

#include "allocate.h"
#include "transform.h"

#include <boxwood/files.h>

typedef bxw_file_mesh triangle_mesh;

// A fluted knot of `rings` * `sides` quadrilaterals. Free the mesh even if this fails.
bool mesh_make_knot(triangle_mesh *mesh, uint32_t rings, uint32_t sides);

// Moves and scales the mesh into the unit ball, as float32. Vertices that no finite triangle uses
// become NaN.
bool mesh_normalize(triangle_mesh *mesh);

// Moves the vertices, which become float64.
bool mesh_transform(triangle_mesh *mesh, const transform *map);

double mesh_coordinate(const triangle_mesh *mesh, int64_t vertex, int axis);

bxw_geometry mesh_geometry(const triangle_mesh *mesh);

// The file's face for a face of the tree. -1 stays -1.
static inline int64_t mesh_file_face(const triangle_mesh *mesh, int64_t triangle) {
    return mesh->faces && triangle >= 0 ? mesh->faces[triangle] : triangle;
}

#endif
