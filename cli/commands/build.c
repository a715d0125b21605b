#include "commands/commands.h"

#include <boxwood/saved.h>

static bool write_bytes(void *output, const void *bytes, size_t size) {
    return output_write(output, bytes, size);
}

static bool save(const mesh_scene *scene, output_file *output) {
    bxw_error error;
    const triangle_mesh *mesh = &scene->mesh;
    bxw_status status = bxw_tree_set_labels(scene->context, scene->tree, mesh->faces,
                                            mesh->faces ? mesh->triangle_count : 0, &error);
    status = status ? status
                    : bxw_tree_write(scene->context, scene->tree, (bxw_writer){write_bytes, output},
                                     &error);
    return status != BXW_ERROR_FILE && succeeded(status, &error); // The output reports its own.
}

static bool run_build(const command_options *options, output_file *output) {
    mesh_scene scene;
    bool ok = scene_open(&scene, options->operands[0], options->device) &&
              scene_prepare(&scene, &options->build, options->custom_build) && save(&scene, output);
    scene_close(&scene);
    return ok;
}

const command BUILD_COMMAND = {
    .name = "build",
    .synopsis = " MESH -o TREE.bxw",
    .summary = "Build a mesh's tree and save it",
    .details = "Every command takes the saved tree in place of the mesh, on any device.\n",
    .min_operands = 1,
    .max_operands = 1,
    .groups = OPTIONS_TREE,
    .needs_output = true,
    .run = run_build,
};
