// The library builds the hierarchy. The walk is ours, since it pads the boxes for each query, and
// passes over whole subtrees of a rank that has been asked.
#include "top.h"

#include "exchange.h"
#include "keys.h"

#include <float.h>

// A share of a curve is ragged and may be in pieces, so its one box would be mostly empty. A rank
// has a box for each cell that it has faces in, at the finest level with fewer cells than this.
enum { MOST_CELLS = 256 };

typedef struct top_node {
    region box;
    int32_t first_child, child_count;
    int32_t rank; // of all boxes below; -1 if they differ
} top_node;

typedef struct cell_table {
    int64_t cells[MOST_CELLS]; // in order
    region boxes[MOST_CELLS];
    int count, dropped_bits;
} cell_table;

static void coarsen(cell_table *table) {
    int count = 0;
    for (int k = 0; k < table->count; k++) {
        if (count && table->cells[count - 1] == table->cells[k] >> 1) {
            region_merge(&table->boxes[count - 1], &table->boxes[k]);
        } else {
            table->cells[count] = table->cells[k] >> 1;
            table->boxes[count++] = table->boxes[k];
        }
    }
    table->count = count;
    table->dropped_bits++;
}

static void add_box(cell_table *table, uint64_t finest, const region *box) {
    const int64_t cell = (int64_t)(finest >> table->dropped_bits);
    const int64_t place = bxw_keys_below(table->cells, table->count, cell);
    if (place == table->count || table->cells[place] != cell) {
        const size_t later = (size_t)(table->count++ - place);
        memmove(table->cells + place + 1, table->cells + place, later * sizeof cell);
        memmove(table->boxes + place + 1, table->boxes + place, later * sizeof *box);
        table->cells[place] = cell;
        table->boxes[place] = *box;
    }
    region_merge(&table->boxes[place], box);
    while (table->count == MOST_CELLS) {
        coarsen(table);
    }
}

// Faces are padded one by one, so that a stray one does not swell its cell on all sides.
static void box_cells(bxw_mpi_tree *tree, item_list *leaves) {
    cell_table table = {0};
    for (int64_t k = 0; k < faces_count(&tree->faces); k++) {
        region box = faces_region(&tree->faces, k);
        const uint64_t cell = bxw_curve_cell(&tree->curve, &box);
        const double slack = slack_of(&box, tree->kind.origin.position);
        for (int axis = 0; axis < 3; axis++) {
            box.lower[axis] -= slack;
            box.upper[axis] += slack;
        }
        add_box(&table, cell, &box);
    }
    for (int k = 0; k < table.count; k++) {
        items_add(&tree->ranks, leaves,
                  &(top_node){.box = table.boxes[k], .rank = tree->ranks.rank});
    }
}

// Children come after their parents.
static void join_nodes(bxw_mpi_tree *tree, const top_node *leaves, const bxw_tree_arrays *arrays) {
    for (int64_t row = arrays->row_capacity - 1; row >= 0; row--) {
        top_node *node = &tree->nodes[row];
        *node = leaves[arrays->faces[arrays->ranges[row][0]]];
        node->first_child = (int32_t)arrays->children[row][0];
        node->child_count = (int32_t)arrays->children[row][1];
        for (int32_t k = 0; k < node->child_count; k++) {
            const top_node *child = &tree->nodes[node->first_child + k];
            region_merge(&node->box, &child->box);
            node->rank = child->rank == node->rank ? node->rank : -1;
        }
    }
}

static void build_hierarchy(bxw_mpi_tree *tree, const item_list *leaves) {
    rank_group *ranks = &tree->ranks;
    region *boxes = bxw_ranks_allocate(ranks, leaves->count, sizeof *boxes);
    for (int64_t k = 0; boxes && k < leaves->count; k++) {
        const region *box = &((const top_node *)leaves->items)[k].box;
        for (int axis = 0; axis < 3; axis++) {
            // Halved, as the padding may have taken them past the largest coordinate.
            boxes[k].lower[axis] = box->lower[axis] / 2;
            boxes[k].upper[axis] = box->upper[axis] / 2;
        }
    }
    const bxw_geometry geometry = {.vertices = bxw_host_view(boxes, BXW_FLOAT64, 3),
                                   .vertex_count = 2 * leaves->count,
                                   .face_count = leaves->count,
                                   .shape = BXW_SHAPE_BOXES};
    const bxw_build_options options = {
        .builder = BXW_BUILDER_SAH, .layout = BXW_LAYOUT_BINARY, .max_leaf_size = 1};
    bxw_tree *top = NULL;
    bxw_tree_info info;
    if (RANKS_CALL(ranks, bxw_tree_build, tree->context, &geometry, &options, &top) &&
        RANKS_CALL(ranks, bxw_tree_describe, tree->context, top, &info)) {
        const int64_t rows = info.node_count + info.leaf_count;
        const bxw_tree_arrays arrays = {
            .row_capacity = rows,
            .face_capacity = leaves->count,
            .children = bxw_ranks_allocate(ranks, rows, sizeof *arrays.children),
            .ranges = bxw_ranks_allocate(ranks, rows, sizeof *arrays.ranges),
            .faces = bxw_ranks_allocate(ranks, leaves->count, sizeof *arrays.faces)};
        tree->nodes = bxw_ranks_allocate(ranks, rows, sizeof *tree->nodes);
        if (RANKS_CALL(ranks, bxw_tree_export, tree->context, top, &arrays)) {
            join_nodes(tree, leaves->items, &arrays);
        }
        bxw_ranks_release(ranks, arrays.children);
        bxw_ranks_release(ranks, arrays.ranges);
        bxw_ranks_release(ranks, arrays.faces);
    }
    bxw_tree_destroy(top);
    bxw_ranks_release(ranks, boxes);
}

void bxw_top_build(bxw_mpi_tree *tree) {
    item_list leaves = {.item_bytes = sizeof(top_node)};
    box_cells(tree, &leaves);
    if (bxw_exchange_all(&tree->ranks, &leaves) && leaves.count) {
        build_hierarchy(tree, &leaves);
    }
    items_clear(&tree->ranks, &leaves);
}

// ---- Routes

typedef struct top_walk {
    const top_node *nodes;
    bool is_ray, nearest;
    // The position, moved by its slack so that boxes seem larger, for their lower and upper sides.
    double for_lower[3], for_upper[3];
    double inverse[3], start;
    double reach; // a t, or a squared distance
    bool *marks;
    int *listed, count;
} top_walk;

// In the units of the reach; NaN if a ray misses.
static double entry_of(const top_walk *walk, const region *box) {
    double entry = walk->is_ray ? walk->start : 0;
    double exit = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const double lower = box->lower[axis] - walk->for_lower[axis];
        const double upper = box->upper[axis] - walk->for_upper[axis];
        if (walk->is_ray) {
            const double inverse = walk->inverse[axis];
            entry = greater(entry, lesser(lower * inverse, upper * inverse));
            exit = lesser(exit, greater(lower * inverse, upper * inverse));
        } else {
            const double gap = greater(greater(lower, -upper), 0);
            entry += gap * gap;
        }
    }
    return entry <= exit ? entry : NAN;
}

static void visit(top_walk *walk, const top_node *node, double entry) {
    if (!(entry <= walk->reach) || (node->rank >= 0 && walk->marks[node->rank])) {
        return;
    }
    if (node->child_count) {
        const top_node *children = &walk->nodes[node->first_child];
        const bool pair = node->child_count > 1;
        const double entries[2] = {entry_of(walk, &children[0].box),
                                   pair ? entry_of(walk, &children[1].box) : NAN};
        const bool first = entries[1] < entries[0];
        visit(walk, &children[first], entries[first]);
        visit(walk, &children[!first], entries[!first]);
    } else if (walk->nearest) {
        walk->listed[0] = node->rank;
        walk->count = 1;
        walk->reach = entry - (entry * DBL_EPSILON) - DBL_MIN;
    } else {
        walk->listed[walk->count++] = node->rank;
        walk->marks[node->rank] = true;
    }
}

// Limits and directions are rounded as the search rounds them. A query that is invalid there may
// still be routed, but none that is valid is left out.
int bxw_top_route(const bxw_mpi_tree *tree, const rank_query *query, bool is_ray, bool nearest,
                  bool *marks, int *listed) {
    const double slack = slack_at(query->position, tree->kind.origin.position);
    const double limit = (greater(query->limit, 0) * (1 + FLT_EPSILON)) + FLT_MIN;
    top_walk walk = {.nodes = tree->nodes,
                     .is_ray = is_ray,
                     .nearest = nearest,
                     .start = greater((query->t_min * (1 - FLT_EPSILON)) - FLT_MIN, 0),
                     .reach = is_ray ? limit : limit * limit,
                     .marks = marks,
                     .listed = listed};
    bool valid = tree->nodes && (float)query->limit >= 0;
    for (int axis = 0; axis < 3; axis++) {
        const double step = (float)query->direction[axis];
        valid &= isfinite(query->position[axis]) && isfinite(step);
        walk.for_lower[axis] = query->position[axis] + slack;
        walk.for_upper[axis] = query->position[axis] - slack;
        walk.inverse[axis] = step != 0 ? 1 / step : 0x1p600;
    }
    if (valid) {
        visit(&walk, tree->nodes, entry_of(&walk, &tree->nodes->box));
    }
    if (nearest && walk.count) {
        marks[listed[0]] = true;
    }
    return walk.count;
}
