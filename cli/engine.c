#include "engine.h"

bxw_status engine_open_table(const char *path, bxw_table_kind kind, bxw_table **table,
                             bxw_error *error) {
    return bxw_table_open(path, kind, table, error);
}

void engine_read(bxw_table *table, query_chunk *chunk, bxw_error *error) {
    bxw_table_read(table, chunk->queries, CHUNK_ROWS, &chunk->count, error);
}

bool engine_open(mesh_scene *scene, const command_options *options) {
    return scene_open(scene, options->operands[0], options->device) &&
           scene_prepare(scene, &options->build, options->custom_build);
}

bxw_status engine_answer(const mesh_scene *scene, const question *asked, const query_chunk *chunk,
                         bxw_error *error) {
    posed_question call = question_pose(asked, chunk);
    return asked->kind == BXW_TABLE_RAYS
               ? bxw_tree_raycast(scene->context, scene->tree, &call.rays, &call.hits, error)
               : bxw_tree_signed_distance(scene->context, scene->tree, &call.points, asked->sign,
                                          &call.closest, error);
}

bool engine_report(const mesh_scene *scene, bxw_mesh_report *defects) {
    return scene_report(scene, defects);
}

bool engine_sample(const mesh_scene *scene, double (*points)[3], double (*normals)[3]) {
    bxw_samples samples = {
        .count = PROBE_COUNT,
        .point = bxw_host_view(points, BXW_FLOAT64, 3),
        .normal = bxw_host_view(normals, BXW_FLOAT64, 3),
    };
    bxw_error error;
    return succeeded(bxw_tree_sample(scene->context, scene->tree, &samples, &error), &error);
}

bool engine_wind(const mesh_scene *scene, const bxw_points *points, bxw_view windings) {
    bxw_error error;
    return succeeded(bxw_tree_winding_number(scene->context, scene->tree, points, windings, &error),
                     &error);
}

bool engine_occlude(const mesh_scene *scene, const bxw_rays *rays, bxw_view occluded) {
    bxw_error error;
    return succeeded(bxw_tree_occluded(scene->context, scene->tree, rays, occluded, &error),
                     &error);
}
