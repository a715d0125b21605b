#include "commands/commands.h"
#include "io/number.h"

// Named values, as aligned lines or as one JSON object. No value needs escaping.
typedef struct record {
    FILE *stream;
    bool json;
    int count;
} record;

static void put(record *out, const char *key, const char *value, bool is_string) {
    if (out->json) {
        const char *quote = is_string ? "\"" : "";
        fprintf(out->stream, "%s\n  \"%s\": %s%s%s", out->count++ ? "," : "{", key, quote, value,
                quote);
    } else {
        fprintf(out->stream, "%-20s%s\n", key, value);
    }
}

static void put_missing(record *out, const char *key) {
    put(out, key, out->json ? "null" : "none", false);
}

static void put_number(record *out, const char *key, double value) {
    char text[NUMBER_MAX_BYTES];
    *number_format(text, value) = '\0';
    if (isfinite(value)) {
        put(out, key, text, false);
    } else {
        put_missing(out, key);
    }
}

static void put_point(record *out, const char *key, const double point[3]) {
    char text[4 * NUMBER_MAX_BYTES];
    char *end = stpcpy(text, out->json ? "[" : "");
    for (int axis = 0; axis < 3; axis++) {
        end = stpcpy(end, axis ? ", " : "");
        end = number_format(end, point[axis]);
    }
    stpcpy(end, out->json ? "]" : "");
    put(out, key, text, false);
}

static void put_info(record *out, const triangle_mesh *mesh, const bxw_tree_info *tree) {
    put_number(out, "vertices", (double)mesh->vertex_count);
    put(out, "vertex_type", mesh->vertex_type == BXW_FLOAT32 ? "float32" : "float64", true);
    put_number(out, "faces", (double)mesh->face_count);
    put_number(out, "triangles", (double)mesh->triangle_count);
    put_number(out, "inactive_triangles", (double)tree->inactive_count);
    if (tree->lower[0] <= tree->upper[0]) {
        put_point(out, "lower", tree->lower);
        put_point(out, "upper", tree->upper);
    } else {
        put_missing(out, "lower");
        put_missing(out, "upper");
    }
    put(out, "device", device_name(tree->device).text, true);
    put(out, "builder", bxw_builder_name(tree->builder), true);
    put(out, "layout", bxw_layout_name(tree->layout), true);
    put_number(out, "nodes", (double)tree->node_count);
    put_number(out, "bytes", (double)tree->bytes);
    put_number(out, "depth", tree->depth);
    put_number(out, "sah_cost", tree->sah_cost);
    fputs(out->json ? "\n}\n" : "", out->stream);
}

static bool run_info(const command_options *options, output_file *output) {
    mesh_scene scene;
    bxw_tree_info info;
    bxw_error error;
    bool ok = scene_open(&scene, options->operands[0], options->device, &options->build) &&
              succeeded(bxw_tree_describe(scene.context, scene.tree, &info, &error), &error);
    if (ok) {
        put_info(&(record){.stream = output->stream, .json = options->json}, &scene.mesh, &info);
    }
    scene_close(&scene);
    return ok;
}

const command INFO_COMMAND = {
    .name = "info",
    .synopsis = " MESH",
    .summary = "Describe a mesh and its tree",
    .details = "Shows the mesh's counts and bounds, and the tree's size, depth and SAH cost.\n",
    .min_operands = 1,
    .max_operands = 1,
    .groups = OPTIONS_TREE | OPTIONS_JSON,
    .run = run_info,
};
