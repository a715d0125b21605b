#include "scene.h"

#include "report.h"

#include <time.h>

bool succeeded(bxw_status status, const bxw_error *error) {
    return status == BXW_OK || FAIL("%s", error->message);
}

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (1e-9 * (double)time.tv_nsec);
}

bool scene_open(mesh_scene *scene, const char *path, device_request request) {
    *scene = (mesh_scene){0};
    return device_open(request, &scene->device, &scene->context) && mesh_load(&scene->mesh, path);
}

bool scene_build(mesh_scene *scene, const bxw_build_options *options) {
    bxw_geometry geometry = mesh_geometry(&scene->mesh);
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

void scene_clear(mesh_scene *scene) {
    bxw_tree_destroy(scene->tree);
    mesh_free(&scene->mesh);
    *scene = (mesh_scene){.device = scene->device, .context = scene->context};
}

void scene_close(mesh_scene *scene) {
    scene_clear(scene);
    bxw_context_destroy(scene->context);
}
