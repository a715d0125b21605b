#include "scene.h"

#include "support.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>

static const struct {
    const char *file;
    int column_count;
} set_files[SET_COUNT] = {
    [SET_SCAN] = {"scan.f32", 6},
    [SET_BOUNCE] = {"bounce.f32", 6},
    [SET_FAR] = {"far.f32", 3},
    [SET_NEAR] = {"near.f32", 3},
};

static array read_file(const char *folder, const char *file, int column_count, bxw_type type,
                       bxw_device_kind device) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    return array_read(path, column_count, type, device);
}

static array doubled(const array *vertices, bxw_device_kind device) {
    array result = array_create(vertices->row_count, 3, BXW_FLOAT32, device);
    const float *from = vertices->host;
    float *to = result.host;
    for (int64_t i = 0; i < 3 * vertices->row_count; i++) {
        to[i] = 2 * from[i];
    }
    array_upload(&result);
    return result;
}

scene scene_of_mesh(const char *name, array vertices, array faces, bxw_device_kind device) {
    scene input = {.device = device, .vertices = vertices, .faces = faces};
    snprintf(input.name, sizeof input.name, "%s", name);
    input.doubled_vertices = doubled(&vertices, device);
    input.bounds = bxw_box_empty();
    for (int64_t i = 0; i < vertices.row_count; i++) {
        input.bounds = bxw_box_extend(input.bounds, ((const bxw_vec *)vertices.host)[i]);
    }
    return input;
}

scene scene_read(const char *folder, bxw_device_kind device) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", folder);
    array vertices = read_file(folder, "vertices.f32", 3, BXW_FLOAT32, device);
    array faces = read_file(folder, "faces.i32", 3, BXW_INT32, device);
    scene input = scene_of_mesh(basename(path), vertices, faces, device);
    for (int set = 0; set < SET_COUNT; set++) {
        input.sets[set] = read_file(folder, set_files[set].file, set_files[set].column_count,
                                    BXW_FLOAT32, device);
    }
    return input;
}

scene scene_on_host(scene input) {
    input.device = BXW_DEVICE_CPU;
    input.vertices = array_on_host(input.vertices);
    input.doubled_vertices = array_on_host(input.doubled_vertices);
    input.faces = array_on_host(input.faces);
    for (int set = 0; set < SET_COUNT; set++) {
        input.sets[set] = array_on_host(input.sets[set]);
    }
    return input;
}

void scene_destroy_queries(scene *input) {
    for (int set = 0; set < SET_COUNT; set++) {
        array_destroy(&input->sets[set]);
    }
}

void scene_destroy(scene *input) {
    array_destroy(&input->vertices);
    array_destroy(&input->doubled_vertices);
    array_destroy(&input->faces);
    scene_destroy_queries(input);
}
