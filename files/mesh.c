#include "formats.h"

#include <inttypes.h>

static bool check_is_mesh(input_file *input, const polygon_mesh *polygons) {
    int64_t vertex_count = polygons_vertex_count(polygons);
    input->line = 0;
    if (vertex_count > BXW_MAX_VERTICES) {
        return INPUT_FAIL(input, "it has %" PRId64 " vertices; the limit is %" PRId64, vertex_count,
                          BXW_MAX_VERTICES);
    }
    return polygons_face_count(polygons) > 0 || vertex_count == 0 ||
           INPUT_FAIL(input, "this is a point cloud: it has %" PRId64 " vertices and no faces",
                      vertex_count);
}

static bool read_mesh(input_file *input, mesh_reader *reader, bxw_file_mesh *mesh) {
    polygon_mesh polygons = {0};
    bool ok = reader(input, &polygons) && check_is_mesh(input, &polygons) &&
              polygons_to_triangles(&polygons, mesh);
    polygons_free(&polygons);
    return ok;
}

// Nothing has been consumed, so the window grows until it is the whole file.
static bool read_tree(input_file *input, bxw_file_tree *tree) {
    while (input_fill(input, input->window.bytes - input->position + 1)) {
    }
    if (!input->failed) {
        tree->size = input->window.bytes;
        tree->data = buffer_take(&input->window);
    }
    return !input->failed;
}

static bool read_file(input_file *input, bxw_file_mesh *mesh, bxw_file_tree *tree) {
    file_format format;
    if (!input_fill(input, 1)) {
        return INPUT_FAIL(input, "the file is empty");
    }
    if (!format_detect(input, &format)) {
        return false;
    }
    if (format.is_tree && tree) {
        return read_tree(input, tree);
    }
    return format.read_mesh ? read_mesh(input, format.read_mesh, mesh)
                            : INPUT_FAIL(input, "this is %s, not a mesh file",
                                         format.is_tree ? "a saved tree" : "an array");
}

bxw_status bxw_file_read_mesh_or_tree(const char *path, bxw_file_mesh *mesh, bxw_file_tree *tree,
                                      bxw_error *error) {
    *mesh = (bxw_file_mesh){0};
    if (tree) {
        *tree = (bxw_file_tree){0};
    }
    input_file input;
    bool ok = input_open(&input, path) && read_file(&input, mesh, tree);
    bxw_status status = input_status(&input, ok, error);
    if (status != BXW_OK) {
        bxw_file_mesh_free(mesh);
    }
    input_close(&input);
    return status;
}

bxw_status bxw_file_read_mesh(const char *path, bxw_file_mesh *mesh, bxw_error *error) {
    return bxw_file_read_mesh_or_tree(path, mesh, NULL, error);
}

void bxw_file_mesh_free(bxw_file_mesh *mesh) {
    free(mesh->vertices);
    free(mesh->indices);
    free(mesh->faces);
    *mesh = (bxw_file_mesh){0};
}
