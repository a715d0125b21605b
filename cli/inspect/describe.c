#include "inspect/inspect.h"
#include "io/record.h"

static void put_mesh(record *out, const triangle_mesh *mesh, const bxw_tree_info *tree) {
    record_number(out, "vertices", (double)mesh->vertex_count);
    record_string(out, "vertex_type", mesh->vertex_type == BXW_FLOAT32 ? "float32" : "float64");
    record_number(out, "faces", (double)mesh->face_count);
    record_number(out, "triangles", (double)mesh->triangle_count);
    record_number(out, "inactive_triangles", (double)tree->inactive_count);
    bool has_bounds = tree->lower[0] <= tree->upper[0];
    record_numbers(out, "lower", has_bounds ? tree->lower : NULL, 3);
    record_numbers(out, "upper", has_bounds ? tree->upper : NULL, 3);
}

static void put_defects(record *out, const bxw_mesh_report *defects) {
    record_number(out, "edges", (double)defects->edge_count);
    record_number(out, "open_edges", (double)defects->open_edge_count);
    record_number(out, "branched_edges", (double)defects->branched_edge_count);
    record_number(out, "flipped_faces", (double)defects->flipped_face_count);
    record_number(out, "zero_area_faces", (double)defects->zero_area_face_count);
    record_flag(out, "closed", is_closed(defects));
}

static void put_tree(record *out, const bxw_tree_info *tree) {
    record_string(out, "device", device_name(tree->device).text);
    record_string(out, "builder", bxw_builder_name(tree->builder));
    record_string(out, "layout", bxw_layout_name(tree->layout));
    record_number(out, "pairs", (double)tree->pair_count);
    record_number(out, "nodes", (double)tree->node_count);
    record_number(out, "leaves", (double)tree->leaf_count);
    record_number(out, "bytes", (double)tree->bytes);
    if (tree->layout == BXW_LAYOUT_COMPACT) {
        record_number(out, "mesh_bytes", (double)tree->mesh_bytes);
    }
    record_number(out, "depth", tree->depth);
    record_number(out, "sah_cost", three_decimals(tree->sah_cost));
}

static void put_levels(record *out, const bxw_tree_info *tree) {
    double values[BXW_MAX_LEVELS + 1];
    for (int level = 0; level <= tree->level_count; level++) {
        values[level] = (double)tree->level_offsets[level];
    }
    record_numbers(out, "level_offsets", values, tree->level_count + 1);
    for (int level = 0; level < tree->level_count; level++) {
        values[level] = three_decimals(tree->level_areas[level]);
    }
    record_numbers(out, "level_areas", values, tree->level_count);
}

static void put_times(record *out, const mesh_scene *scene, const bxw_tree_info *tree) {
    record_number(out, scene->is_saved ? "load_ms" : "build_ms",
                  three_decimals(1e3 * scene->build_seconds));
    for (bxw_phase phase = 0; !scene->is_saved && phase < BXW_PHASE_COUNT; phase++) {
        char key[32];
        snprintf(key, sizeof key, "%s_ms", bxw_phase_name(phase));
        record_number(out, key, three_decimals(tree->phase_ms[phase]));
    }
}

bool inspect_describe(mesh_scene *scene, const command_options *options, output_file *output) {
    bxw_build_options timed = options->build;
    timed.timed = true;
    bxw_tree_info tree;
    bxw_mesh_report defects;
    bool keeps_tree = scene->is_saved && !options->custom_build;
    if (!(keeps_tree || scene_build_warm(scene, &timed)) || !scene_describe(scene, &tree) ||
        !scene_report(scene, &defects)) {
        return false;
    }
    bxw_error error;
    bxw_status validity = bxw_tree_validate(scene->context, scene->tree, &error);
    if (validity == BXW_OK || validity == BXW_ERROR_TREE) {
        record out = {.stream = output->stream, .json = options->json};
        record_open(&out, NULL, '{');
        put_mesh(&out, &scene->mesh, &tree);
        put_defects(&out, &defects);
        put_tree(&out, &tree);
        put_levels(&out, &tree);
        put_times(&out, scene, &tree);
        record_flag(&out, "valid", validity == BXW_OK);
        record_close(&out, '}');
    }
    return succeeded(validity, &error);
}
