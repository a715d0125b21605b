#include "inspect/inspect.h"
#include "io/table.h"

#include <stdlib.h>

static bool write_nodes(output_file *output, const bxw_tree_arrays *tree) {
    table_writer table;
    bool ok = table_begin(&table, output,
                          "parent,first_child,child_count,first_place,triangle_count,joined_area,"
                          "lower_x,lower_y,lower_z,upper_x,upper_y,upper_z");
    for (int64_t i = 0; ok && i < tree->row_capacity; i++) {
        double row[12] = {
            (double)tree->parents[i],   (double)tree->children[i][0], (double)tree->children[i][1],
            (double)tree->ranges[i][0], (double)tree->ranges[i][1],   tree->joined_areas[i],
        };
        memcpy(row + 6, tree->boxes[i], sizeof tree->boxes[i]);
        ok = table_write(&table, row, 1);
    }
    return ok && table_finish(&table);
}

static bool write_order(output_file *output, const bxw_tree_arrays *tree,
                        const triangle_mesh *mesh) {
    table_writer table;
    bool ok = table_begin(&table, output, "triangle,face");
    for (int64_t i = 0; ok && i < tree->face_capacity; i++) {
        double row[] = {(double)tree->faces[i], (double)mesh_file_face(mesh, tree->faces[i])};
        ok = table_write(&table, row, 1);
    }
    return ok && table_finish(&table);
}

bool inspect_export(mesh_scene *scene, const command_options *options, output_file *output) {
    bxw_tree_info info;
    if (!scene_prepare(scene, &options->build, options->custom_build) ||
        !scene_describe(scene, &info)) {
        return false;
    }
    size_t row_count = (size_t)(info.node_count + info.leaf_count);
    bxw_tree_arrays tree = {
        .row_capacity = (int64_t)row_count,
        .face_capacity = info.face_count,
        .boxes = allocate(row_count, sizeof *tree.boxes),
        .parents = allocate(row_count, sizeof *tree.parents),
        .children = allocate(row_count, sizeof *tree.children),
        .ranges = allocate(row_count, sizeof *tree.ranges),
        .joined_areas = allocate(row_count, sizeof *tree.joined_areas),
        .faces = allocate((size_t)info.face_count, sizeof *tree.faces),
    };
    bxw_error error;
    bool ok = tree.boxes && tree.parents && tree.children && tree.ranges && tree.joined_areas &&
              tree.faces &&
              succeeded(bxw_tree_export(scene->context, scene->tree, &tree, &error), &error) &&
              (options->table == TABLE_NODES ? write_nodes(output, &tree)
                                             : write_order(output, &tree, &scene->mesh));
    free(tree.boxes);
    free(tree.parents);
    free(tree.children);
    free(tree.ranges);
    free(tree.joined_areas);
    free(tree.faces);
    return ok;
}
