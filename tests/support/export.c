#include "export.h"

#include <string.h>

enum { BLANK = 0xff };

static void *blank(int64_t capacity, size_t size) {
    return memset(scratch(capacity + 1, size), BLANK, (capacity + 1) * size);
}

bxw_tree_arrays blank_arrays(int64_t row_capacity, int64_t face_capacity) {
    bxw_tree_arrays made = {.row_capacity = row_capacity, .face_capacity = face_capacity};
    made.boxes = blank(row_capacity, sizeof *made.boxes);
    made.parents = blank(row_capacity, sizeof *made.parents);
    made.children = blank(row_capacity, sizeof *made.children);
    made.ranges = blank(row_capacity, sizeof *made.ranges);
    made.joined_areas = blank(row_capacity, sizeof *made.joined_areas);
    made.faces = blank(face_capacity, sizeof *made.faces);
    return made;
}

static bool is_blank(const void *rows, size_t size, int64_t first, int64_t capacity) {
    for (size_t i = first * size; i < (capacity + 1) * size; i++) {
        if (((const uint8_t *)rows)[i] != BLANK) {
            return false;
        }
    }
    return true;
}

bool is_blank_from(const bxw_tree_arrays *arrays, int64_t row, int64_t face) {
    const int64_t rows = arrays->row_capacity;
    return is_blank(arrays->boxes, sizeof *arrays->boxes, row, rows) &&
           is_blank(arrays->parents, sizeof *arrays->parents, row, rows) &&
           is_blank(arrays->children, sizeof *arrays->children, row, rows) &&
           is_blank(arrays->ranges, sizeof *arrays->ranges, row, rows) &&
           is_blank(arrays->joined_areas, sizeof *arrays->joined_areas, row, rows) &&
           is_blank(arrays->faces, sizeof *arrays->faces, face, arrays->face_capacity);
}

exported export_tree(const bxw_tree *tree) {
    exported made = {.info = describe(tree)};
    made.row_count = made.info.node_count + made.info.leaf_count;
    made.arrays = blank_arrays(made.row_count, made.info.face_count);
    assert_ok(bxw_tree_export(suite.context, tree, &made.arrays, &last_error));
    assert_true(is_blank_from(&made.arrays, made.row_count, made.info.face_count));
    return made;
}

int64_t most_children(const exported *tree) {
    int64_t most = 0;
    for (int64_t row = 0; row < tree->row_count; row++) {
        most = child_count(tree, row) > most ? child_count(tree, row) : most;
    }
    return most;
}
