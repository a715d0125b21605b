// Reads meshes, points and rays from users' files; docs/cli.md has the formats. This is the static
// library `boxwood_files`, which is not installed.
//
// A NULL path is standard input. A failure is BXW_ERROR_FILE or BXW_ERROR_MEMORY, and its message
// names the file. It may quote bytes of the file that are not UTF-8. `error` may be NULL.
#ifndef BOXWOOD_FILES_H
#define BOXWOOD_FILES_H

#include "boxwood/boxwood.h"

#ifdef __cplusplus
extern "C" {
#endif

// Vertices and triangles are in the file's order, and a polygon's triangles follow each other. The
// arrays are from malloc, and an empty one may be NULL.
typedef struct bxw_file_mesh {
    void *vertices;       // (vertex_count, 3)
    bxw_type vertex_type; // float32 if the file stores that in binary and lies near zero
    uint32_t *indices;    // (triangle_count, 3), all in range
    uint32_t *faces;      // the file's face for each triangle; NULL if they are the same
    int64_t vertex_count, triangle_count, face_count;
} bxw_file_mesh;

// Refuses a point cloud. On failure the mesh is all zeros.
bxw_status bxw_file_read_mesh(const char *path, bxw_file_mesh *mesh, bxw_error *error);

// The bytes of a saved tree, for bxw_tree_read. The data is from malloc.
typedef struct bxw_file_tree {
    void *data;
    size_t size;
} bxw_file_tree;

// The same, but if the file is a saved tree, this sets `tree` in place of the mesh. The other of
// the two is all zeros.
bxw_status bxw_file_read_mesh_or_tree(const char *path, bxw_file_mesh *mesh, bxw_file_tree *tree,
                                      bxw_error *error);

// Reads a table of points, or the vertices of a mesh, as a mesh without faces.
bxw_status bxw_file_read_points(const char *path, bxw_file_mesh *points, bxw_error *error);

void bxw_file_mesh_free(bxw_file_mesh *mesh);

// ---- One of several even shares of a binary PLY mesh, for readers that work side by side

typedef struct bxw_file_share {
    // Set these three, and zero the rest.
    int index, count;
    // Read through the faces before this share's, in place of seeking as if all were as long as the
    // first. A share that seeks fails if they are not, and then no other is sound.
    bool scans;

    bool is_shared; // false, with no error and nothing read, for any other file
    bxw_type vertex_type;
    int64_t file_vertex_count;
    double *vertices;     // this share's
    uint32_t *face_sizes; // (face_count)
    uint32_t *corners;    // (corner_count), among all the file's vertices
    int64_t first_face, face_count, corner_count;
} bxw_file_share;

// The first of `total` rows that a share has.
static inline int64_t bxw_share_start(int64_t total, int index, int count) {
    return (total / count * index) + (total % count * index / count);
}

// Free the share even if this fails.
bxw_status bxw_file_read_share(const char *path, bxw_file_share *share, bxw_error *error);

// Makes a mesh of a share's faces, which count from its first. It takes over `positions`, which is
// (corner_count, 3) from malloc. False if memory runs out. Free the mesh even then.
bool bxw_file_share_mesh(bxw_file_share *share, double *positions, bxw_file_mesh *mesh);

void bxw_file_share_free(bxw_file_share *share);

// ---- Tables, a chunk of rows at a time

// The value is the number of columns.
typedef enum bxw_table_kind {
    BXW_TABLE_POINTS = 3,
    BXW_TABLE_MATRIX = 4,
    BXW_TABLE_RAYS = 6, // the origin, then the direction
} bxw_table_kind;

typedef struct bxw_table bxw_table;

// The path must outlive the table. On failure *table is NULL.
bxw_status bxw_table_open(const char *path, bxw_table_kind kind, bxw_table **table,
                          bxw_error *error);

// Reads up to `capacity` rows. A count below that means that the table has ended.
bxw_status bxw_table_read(bxw_table *table, double *rows, int64_t capacity, int64_t *count,
                          bxw_error *error);

// The count of rows of a table in which bxw_table_seek works, or else -1. Those are NPY and binary
// PLY in a regular file.
int64_t bxw_table_seekable_rows(const bxw_table *table);

// Goes to one of those rows.
bxw_status bxw_table_seek(bxw_table *table, int64_t row, bxw_error *error);

// The share that has been read, from 0 to 1, or NaN if the length is unknown.
double bxw_table_progress(const bxw_table *table);

// NULL is allowed.
void bxw_table_close(bxw_table *table);

#ifdef __cplusplus
}
#endif

#endif
