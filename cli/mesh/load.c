// Chooses the reader for a mesh file.
#include "mesh/mesh.h"
#include "mesh/ply.h"

#include <strings.h>

// The name of a format that has no reader, judged by the suffix, or NULL.
static const char *foreign_format(const char *path) {
    static const char *const formats[] = {"STL", "OBJ", "OFF", "glTF", "GLB", "FBX", "DAE", "3MF"};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(formats); i++) {
        if (strcasecmp(suffix + 1, formats[i]) == 0) {
            return formats[i];
        }
    }
    return NULL;
}

static bool read_polygons(input_file *input, polygon_mesh *polygons) {
    if (input_starts_with(input, "ply") || input_starts_with(input, "PLY")) {
        return ply_read_mesh(input, polygons);
    }
    if (!input_fill(input, 1)) {
        return INPUT_FAIL(input, "the file is empty");
    }
    const char *format = foreign_format(input->name);
    if (format) {
        return INPUT_FAIL(input, "%s files are not supported; convert the mesh to PLY", format);
    }
    return INPUT_FAIL(input, "not a PLY file: a mesh must be PLY, and not compressed");
}

bool mesh_load(triangle_mesh *mesh, const char *path) {
    *mesh = (triangle_mesh){0};
    input_file input;
    polygon_mesh polygons = {0};
    bool ok = input_open(&input, path) && read_polygons(&input, &polygons) &&
              mesh_from_polygons(mesh, &polygons);
    polygon_mesh_free(&polygons);
    input_close(&input);
    return ok;
}
