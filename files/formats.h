// The reader of each format. One that fails without a fault of its input has run out of memory.
#ifndef FILES_FORMATS_H
#define FILES_FORMATS_H

#include "input.h"
#include "polygons.h"

typedef bool mesh_reader(input_file *input, polygon_mesh *polygons);

mesh_reader ply_read_mesh, obj_read_mesh, off_read_mesh, stl_read_mesh, assimp_read_mesh;

// Leaves the share as it is unless the file is binary and has faces.
bool ply_read_share(input_file *input, bxw_file_share *share, polygon_mesh *polygons);

// Whether the file has just the length that it would declare as binary STL.
bool stl_length_fits(input_file *input);

struct bxw_table {
    input_file input;
    int width;
    bool is_float32;   // the file stores its numbers so
    int64_t row_count; // -1 unless the file states it
    int64_t rows_read;
    int64_t first_offset, row_bytes; // where the rows lie; no bytes unless all have one length
    // Reads `*count` rows. Without a row count it may read fewer, at the end, and say so.
    bool (*read)(bxw_table *table, double *rows, int64_t *count);
    void *state;                  // from malloc
    void (*release)(void *state); // of what the state holds; optional
};

// Given the input and the width, these set the rest.
typedef bool table_opener(bxw_table *table);

table_opener ply_open_table, npy_open_table, text_open_table;

typedef struct file_format {
    mesh_reader *read_mesh;   // NULL if the file is no mesh
    table_opener *open_table; // NULL if its only table is a mesh's vertices
    bool is_tree;             // a saved one
} file_format;

// Looks at the first bytes, and then at the name. Fails for a known format that has no reader.
bool format_detect(input_file *input, file_format *format);

#endif
