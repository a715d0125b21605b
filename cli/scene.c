#include "scene.h"

#include "report.h"

#include <boxwood/saved.h>

bool scene_open(mesh_scene *scene, const char *path, device_request request) {
    *scene = (mesh_scene){0};
    return device_open(request, &scene->device, &scene->context) && scene_read(scene, path);
}

// Labels are the file's faces if there is one for each triangle.
static bool take_file_faces(mesh_scene *scene) {
    triangle_mesh *mesh = &scene->mesh;
    int64_t count = 0;
    const uint32_t *labels = bxw_tree_labels(scene->tree, &count);
    if (!labels || count != mesh->triangle_count) {
        return true;
    }
    mesh->faces = allocate((size_t)count, sizeof *labels);
    mesh->face_count = 0;
    for (int64_t k = 0; k < count; k++) {
        mesh->face_count = labels[k] < mesh->face_count ? mesh->face_count : labels[k] + 1LL;
    }
    return mesh->faces && memcpy(mesh->faces, labels, (size_t)count * sizeof *labels);
}

static bool load_tree(mesh_scene *scene, const char *name, bxw_file_tree file) {
    bxw_error error;
    double start = now();
    if (bxw_tree_read(scene->context, file.data, file.size, &scene->tree, &error) != BXW_OK) {
        return FAIL("%s: %s", name, error.message);
    }
    scene->build_seconds = now() - start;
    scene->is_saved = true;
    bxw_tree_outline outline = bxw_tree_outline_of(scene->tree);
    bxw_geometry geometry = {0};
    if (outline.geometry_count == 1 &&
        !succeeded(bxw_tree_geometries(scene->context, scene->tree, &geometry, &error), &error)) {
        return false;
    }
    scene->flags = geometry.flags;
    scene->mesh = (triangle_mesh){
        .vertex_type = outline.precise ? BXW_FLOAT64 : BXW_FLOAT32,
        .vertex_count = geometry.vertex_count,
        .triangle_count = geometry.face_count,
        .face_count = geometry.face_count,
    };
    return outline.geometry_count == 1 && geometry.shape == BXW_SHAPE_TRIANGLES
               ? take_file_faces(scene)
               : FAIL("%s: this tree is not one mesh of triangles; load it from C or Python", name);
}

bool scene_read(mesh_scene *scene, const char *path) {
    bxw_file_tree file;
    bxw_error error;
    bool ok = succeeded(bxw_file_read_mesh_or_tree(input_path(path), &scene->mesh, &file, &error),
                        &error) &&
              (!file.data || load_tree(scene, input_name(path), file));
    free(file.data);
    return ok;
}

bool scene_unpack(mesh_scene *scene) {
    if (!scene->is_saved) {
        return true;
    }
    triangle_mesh *mesh = &scene->mesh;
    mesh->vertices =
        allocate((size_t)mesh->vertex_count,
                 mesh->vertex_type == BXW_FLOAT32 ? sizeof(float[3]) : sizeof(double[3]));
    mesh->indices = allocate((size_t)mesh->triangle_count, sizeof(uint32_t[3]));
    bxw_geometry geometry = mesh_geometry(mesh);
    bxw_error error;
    bool ok =
        mesh->vertices && mesh->indices &&
        succeeded(bxw_tree_geometries(scene->context, scene->tree, &geometry, &error), &error);
    bxw_tree_destroy(scene->tree);
    scene->tree = NULL;
    scene->is_saved = false;
    return ok;
}

bool scene_prepare(mesh_scene *scene, const bxw_build_options *options, bool custom) {
    return (scene->is_saved && !custom) || scene_build(scene, options);
}

bool scene_build(mesh_scene *scene, const bxw_build_options *options) {
    if (!scene_unpack(scene)) {
        return false;
    }
    bxw_geometry geometry = mesh_geometry(&scene->mesh);
    geometry.flags = scene->flags;
    bxw_error error;
    bxw_tree_destroy(scene->tree);
    double start = now();
    bxw_status status = bxw_tree_build(scene->context, &geometry, options, &scene->tree, &error);
    scene->build_seconds = now() - start;
    return status == BXW_OK || FAIL("cannot build the tree: %s", error.message);
}

bool scene_build_warm(mesh_scene *scene, const bxw_build_options *options) {
    bool warm = scene->device.kind == BXW_DEVICE_CPU || scene_build(scene, options);
    return warm && scene_build(scene, options);
}

bool scene_describe(const mesh_scene *scene, bxw_tree_info *info) {
    bxw_error error;
    return succeeded(bxw_tree_describe(scene->context, scene->tree, info, &error), &error);
}

bool scene_report(const mesh_scene *scene, bxw_mesh_report *defects) {
    bxw_error error;
    return succeeded(bxw_tree_report(scene->context, scene->tree, defects, (bxw_view){0}, &error),
                     &error);
}

void scene_clear(mesh_scene *scene) {
    bxw_tree_destroy(scene->tree);
    bxw_file_mesh_free(&scene->mesh);
    *scene = (mesh_scene){.device = scene->device, .context = scene->context};
}

void scene_close(mesh_scene *scene) {
    scene_clear(scene);
    bxw_context_destroy(scene->context);
}
