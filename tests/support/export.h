// A tree as the plain arrays of bxw_tree_export.
#ifndef TESTS_EXPORT_H
#define TESTS_EXPORT_H

#include "calls.h"

typedef struct exported {
    bxw_tree_info info;
    int64_t row_count;
    bxw_tree_arrays arrays;
} exported;

// Every array, with these capacities. Their bytes, and one more row's, are all 0xff.
bxw_tree_arrays blank_arrays(int64_t row_capacity, int64_t face_capacity);
// Whether the arrays are still blank from this row and this face on.
bool is_blank_from(const bxw_tree_arrays *arrays, int64_t row, int64_t face);

// Gives the arrays no spare room, and fails if anything is written past them.
exported export_tree(const bxw_tree *tree);

int64_t most_children(const exported *tree);

static inline int64_t child_count(const exported *tree, int64_t row) {
    return tree->arrays.children[row][1];
}

static inline int64_t faces_below(const exported *tree, int64_t row) {
    return tree->arrays.ranges[row][1];
}

#endif
