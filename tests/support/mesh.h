// Meshes to test on. Coordinates are doubles that float32 holds exactly, unless a test moves them.
#ifndef TESTS_MESH_H
#define TESTS_MESH_H

#include "vec.h"

typedef struct mesh {
    vec *vertices;
    double (*faces)[3]; // doubles, so that a test can store an index that no one integer type holds
    int vertex_count, face_count;
} mesh;

// An empty mesh with room for this many faces, and three times as many vertices.
mesh mesh_with_room(int face_count);
void add_triangle(mesh *shape, triangle face);
triangle mesh_triangle(const mesh *shape, int face);
// Multiplies, then adds, in double precision.
void transform_mesh(mesh *shape, double factor, vec offset);
void round_mesh(mesh *shape);
// The same faces in a random order, each with vertices of its own.
mesh shuffled_mesh(const mesh *shape);

// (0,0,0) (4,0,0) (0,4,0), at z = 0, -1, -2 and so on.
mesh stacked_triangles(int count);
// [0,1]^3 with outward faces. Faces 0 and 1 are at z = 0; 2 and 3 are at z = 1.
mesh unit_cube(void);
// Unit squares at z = 0, each cut along its rising diagonal.
mesh square_grid(int side);

// These make about `face_count` faces.
mesh soup(int face_count);
mesh mixed_sizes(int face_count); // a soup in which a few faces are far larger than most
mesh sphere(int face_count);      // closed, of radius 1, with shared vertices

typedef struct mesh_kind {
    const char *name;
    mesh (*make)(int face_count);
} mesh_kind;

// Faces that strain the arithmetic, arrangements that strain a builder's keys, and ones that give
// its costs nothing to choose by. Each ends with no name.
extern const mesh_kind awkward_meshes[], uneven_meshes[], degenerate_meshes[];

#endif
