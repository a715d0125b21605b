#include "commands/commands.h"
#include "inspect/inspect.h"

static bool inspect(mesh_scene *scene, const command_options *options, output_file *output) {
    if (options->exports) {
        return inspect_export(scene, options, output);
    }
    return (options->compare ? inspect_compare : inspect_describe)(scene, options, output);
}

static bool run_info(const command_options *options, output_file *output) {
    mesh_scene scene;
    bool ok = scene_open(&scene, options->operands[0], options->device) &&
              inspect(&scene, options, output);
    scene_close(&scene);
    return ok;
}

const command INFO_COMMAND = {
    .name = "info",
    .synopsis = " MESH",
    .summary = "Describe a mesh and its tree, or compare trees",
    .details =
        "Shows the mesh's counts, bounds and defects; the tree's size, levels and SAH cost;\n"
        "the time of each phase of its build; and whether it is valid.\n",
    .min_operands = 1,
    .max_operands = 1,
    .groups = OPTIONS_TREE | OPTIONS_INFO,
    .run = run_info,
};
