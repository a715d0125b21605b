// Describes, validates and exports a tree, by walking a copy of it on the host.
#include <inttypes.h>

#include "api/scene.h"
#include "api/snapshot.h"
#include "api/solid.h"
#include "build/site.h"
#include "query/batch.h"

// The faces below a row: as the search holds them, and in the caller's frame and precision.
typedef struct extent {
    bxw_box box;
    bxw_vec64 lower, upper;
} extent;

typedef struct survey {
    bxw_call *call;
    bxw_snapshot tree;
    bool *seen; // each face
    int64_t seen_count;
    double weighted_area;
    bxw_tree_info info;
    int64_t level_sizes[BXW_MAX_LEVELS + 1]; // so far
    // For an export, which follows a survey that found the levels and the bounds.
    bxw_tree_arrays arrays;
    extent latest[BXW_MAX_LEVELS];
    double root_area;
} survey;

// An inner node or a leaf.
typedef struct row {
    int level;
    int64_t parent;
    bxw_link link;
} row;

static extent no_extent(void) {
    return (extent){
        bxw_box_empty(), {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static extent join(extent a, extent b) {
    return (extent){bxw_box_union(a.box, b.box), bxw_least64(a.lower, b.lower),
                    bxw_greatest64(a.upper, b.upper)};
}

static extent extent_of(const bxw_tree_data *tree, uint32_t record) {
    const bxw_record stored = bxw_tree_record(tree->layout, tree, record);
    const bxw_box box = bxw_record_box(&stored);
    if (bxw_box_is_empty(box)) {
        return no_extent();
    }
    const bxw_primitive64 face = batch_primitive64(&(bxw_trail){.mesh = tree, .record = record});
    const bool flat = bxw_shape_is_flat(face.shape);
    const bxw_triangle64 corners = {face.corners.a, face.corners.b,
                                    flat ? face.corners.c : face.corners.b};
    const double radius = flat ? 0 : face.radius;
    const bxw_vec64 reach = {radius, radius, radius};
    return (extent){
        box, bxw_subtract64(bxw_least64(bxw_least64(corners.a, corners.b), corners.c), reach),
        bxw_add64(bxw_greatest64(bxw_greatest64(corners.a, corners.b), corners.c), reach)};
}

static double area(extent faces) {
    const bxw_vec64 size = bxw_subtract64(faces.upper, faces.lower);
    return bxw_box_is_empty(faces.box) ? 0 : (size.x * (size.y + size.z)) + (size.y * size.z);
}

static double share(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static void store_box(extent faces, double lower[3], double upper[3]) {
    for (int axis = 0; axis < 3; axis++) {
        lower[axis] = bxw_component64(faces.lower, axis);
        upper[axis] = bxw_component64(faces.upper, axis);
    }
}

static bool damaged(survey *state, uint32_t node, const char *how) {
    return bxw_fail(state->call, BXW_ERROR_TREE, "node %" PRIu32 " %s", node, how);
}

static bool survey_leaf(survey *state, bxw_link leaf, extent *box) {
    const bxw_snapshot *tree = &state->tree;
    for (uint32_t record = leaf.first; record < leaf.first + leaf.count; record++) {
        const uint32_t face = record < tree->record_count
                                  ? bxw_tree_face(tree->layout, &tree->view, record)
                                  : BXW_NONE;
        if (face >= state->info.face_count || state->seen[face]) {
            return bxw_fail(state->call, BXW_ERROR_TREE,
                            "record %" PRIu32 " is out of range, or its face is in the tree twice",
                            record);
        }
        if (state->arrays.faces) {
            state->arrays.faces[state->seen_count] = face;
        }
        state->seen[face] = true;
        state->seen_count++;
        const extent own = extent_of(&tree->view, record);
        state->info.inactive_count += bxw_box_is_empty(own.box);
        *box = join(*box, own);
    }
    return true;
}

// Whether queries at the corners of `box` see the slot's box around them.
static bool slot_covers(const bxw_snapshot *tree, uint32_t node, uint32_t slot, bxw_box box) {
    bool covers = true;
    for (int side = 0; side < 2; side++) {
        bxw_children children = {0};
        bxw_children_load(tree->layout, &children, &tree->view, node, side ? box.upper : box.lower,
                          1);
        covers &= (children.present & bxw_slot_bits(slot)) != 0;
        for (int axis = 0; axis < 3; axis++) {
            covers &=
                bxw_children_plane(tree->layout, &children, axis, side, slot, side ? -1 : 1) <= 0;
        }
    }
    return covers;
}

static bool survey_row(survey *state, row self, extent *box);

// `below` gives the level and the parent of the node's children. Unlike a query, the survey also
// enters the slots where all faces are inactive.
// NOLINTNEXTLINE(misc-no-recursion): the depth limit bounds it.
static bool survey_node(survey *state, uint32_t node, row below, extent *box) {
    const bxw_snapshot *tree = &state->tree;
    const bool binary = tree->layout == BXW_LAYOUT_BINARY;
    if (!bxw_snapshot_has_node(tree, node)) {
        return damaged(state, node, "reaches beyond the last node");
    }
    if (below.level >= (binary ? BXW_BINARY_MAX_DEPTH : BXW_WIDE_MAX_DEPTH + 1)) {
        return damaged(state, node, "is beyond the depth limit");
    }
    bxw_children children = {0};
    bxw_children_load(tree->layout, &children, &tree->view, node, bxw_vec_make(0, 0, 0), 1);
    for (uint32_t slot = 0; slot < bxw_layout_width(tree->layout); slot++) {
        if (binary ? !((const bxw_binary_node *)tree->view.nodes)[node].children[slot % 2].count
                   : !(children.wide.present & bxw_slot_bits(slot)) || !state->info.face_count) {
            continue;
        }
        below.link = bxw_children_link(tree->layout, &children, slot);
        extent own = no_extent();
        if (!survey_row(state, below, &own)) {
            return false;
        }
        if (!bxw_box_is_empty(own.box) && !slot_covers(tree, node, slot, own.box)) {
            return damaged(state, node, "has a child whose box does not hold its faces");
        }
        *box = join(*box, own);
    }
    return true;
}

// A depth-first walk meets the rows of each level in breadth-first order.
static int64_t next_row(const survey *state, int level) {
    return state->info.level_offsets[level] + state->level_sizes[level];
}

static void export_row(survey *state, row self, extent box, int64_t first_child,
                       int64_t first_place) {
    const bxw_tree_arrays *arrays = &state->arrays;
    const int64_t index = next_row(state, self.level);
    if (arrays->boxes) {
        store_box(box, arrays->boxes[index][0], arrays->boxes[index][1]);
    }
    if (arrays->parents) {
        arrays->parents[index] = self.parent;
    }
    if (arrays->children) {
        arrays->children[index][1] = next_row(state, self.level + 1) - first_child;
        arrays->children[index][0] = arrays->children[index][1] ? first_child : 0;
    }
    if (arrays->ranges) {
        arrays->ranges[index][0] = first_place;
        arrays->ranges[index][1] = state->seen_count - first_place;
    }
    if (arrays->joined_areas) {
        const double joined = area(join(box, state->latest[self.level]));
        arrays->joined_areas[index] =
            state->level_sizes[self.level] ? share(joined, state->root_area) : 0;
    }
    state->latest[self.level] = box;
}

// NOLINTNEXTLINE(misc-no-recursion): see survey_node.
static bool survey_row(survey *state, row self, extent *box) {
    bxw_tree_info *info = &state->info;
    const int64_t first_child = next_row(state, self.level + 1);
    const int64_t first_place = state->seen_count;
    const row below = {self.level + 1, next_row(state, self.level), {0, 0}};
    if (self.link.count ? !survey_leaf(state, self.link, box)
                        : !survey_node(state, self.link.first, below, box)) {
        return false;
    }

    export_row(state, self, *box, first_child, first_place);
    state->level_sizes[self.level]++;
    state->weighted_area += area(*box) * bxw_umax(self.link.count, 1);
    info->level_areas[self.level] += area(*box);
    info->leaf_count += self.link.count != 0;
    info->node_count += self.link.count == 0;
    info->depth = bxw_imax(info->depth, self.link.count ? 0 : below.level);
    return true;
}

// Node 0 of a binary tree only seats the root, and a tree without faces has no root.
static bool survey_tree(survey *state, extent *bounds) {
    const row root = {0, -1, {0, 0}};
    *bounds = no_extent();
    memset(state->seen, 0, (size_t)state->info.face_count);
    memset(state->level_sizes, 0, sizeof state->level_sizes);
    state->seen_count = 0;
    const bool walked = state->tree.layout == BXW_LAYOUT_BINARY || !state->info.face_count
                            ? survey_node(state, 0, root, bounds)
                            : survey_row(state, root, bounds);
    return walked && (state->seen_count == state->info.face_count ||
                      bxw_fail(state->call, BXW_ERROR_TREE,
                               "the tree reaches %" PRId64 " of its %" PRId64 " faces",
                               state->seen_count, state->info.face_count));
}

// A tree that was built alone also holds its report and the ends of its blocks.
static void count_bytes(const bxw_tree *tree, bxw_tree_info *info) {
    const bxw_store *store = tree->store;
    bxw_build_job job = {.plan = store->plan};
    bxw_arena mesh = {0};
    site_divide_mesh(tree->site, &job, &mesh);
    info->mesh_bytes = store->plan.layout == BXW_LAYOUT_COMPACT ? (int64_t)mesh.used : 0;
    const size_t bytes = store->tree_count == 1
                             ? store->data.bytes + store->nodes.bytes + store->grown.bytes
                             : site_divide_tree(tree->site, &job);
    const bxw_shell_handle *shell = bxw_shell_of(tree);
    info->bytes = (int64_t)(bytes + (shell ? shell->data.bytes : 0)) - info->mesh_bytes;
}

static bool describe(bxw_call *call, const bxw_tree *tree, survey *state) {
    const bxw_store *store = tree->store;
    *state = (survey){.call = call,
                      .seen = bxw_scratch(call, BXW_MEMORY_HOST, tree->site->count + 1ULL)};
    bxw_tree_info *info = &state->info;
    info->device = store->context->options.device;
    info->builder = store->plan.builder;
    info->layout = store->plan.layout;
    info->geometry_count = tree->site->geometry_count;
    info->face_count = tree->site->count;
    count_bytes(tree, info);
    memcpy(info->phase_ms, store->phase_ms, tree->timed ? sizeof info->phase_ms : 0);
    extent bounds;
    if (!state->seen || !bxw_snapshot_take(call, tree, &state->tree) ||
        !survey_tree(state, &bounds)) {
        return false;
    }

    state->root_area = area(bounds);
    info->pair_count = store->plan.pairs ? state->tree.header.pair_count : 0;
    info->sah_cost = share(state->weighted_area, state->root_area);
    store_box(bounds, info->lower, info->upper);
    for (int level = 0; state->level_sizes[level]; info->level_count = ++level) {
        info->level_offsets[level + 1] = next_row(state, level);
        info->level_areas[level] = share(info->level_areas[level], state->root_area);
    }
    return true;
}

bxw_status bxw_tree_describe(bxw_context *context, const bxw_tree *tree, bxw_tree_info *info,
                             bxw_error *error) {
    bxw_call call;
    survey state;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, info, "info") &&
        (tree->scene ? bxw_scene_describe(&call, tree, &state.info)
                     : describe(&call, tree, &state))) {
        *info = state.info;
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_validate(bxw_context *context, const bxw_tree *tree, bxw_error *error) {
    bxw_tree_info info;
    return bxw_tree_describe(context, tree, &info, error);
}

static bool check_room(bxw_call *call, const char *name, bool wanted, int64_t capacity,
                       int64_t count) {
    return !wanted || capacity >= count ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "%s is %" PRId64 ", but the tree needs %" PRId64,
                    name, capacity, count);
}

bxw_status bxw_tree_export(bxw_context *context, const bxw_tree *tree,
                           const bxw_tree_arrays *arrays, bxw_error *error) {
    bxw_call call;
    survey state;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, arrays, "arrays") &&
        bxw_check_not_scene(&call, tree, "it on the trees that the scene places") &&
        describe(&call, tree, &state) &&
        check_room(&call, "row_capacity",
                   arrays->boxes || arrays->parents || arrays->children || arrays->ranges ||
                       arrays->joined_areas,
                   arrays->row_capacity, state.info.node_count + state.info.leaf_count) &&
        check_room(&call, "face_capacity", arrays->faces, arrays->face_capacity,
                   state.info.face_count)) {
        extent bounds;
        state.arrays = *arrays;
        survey_tree(&state, &bounds);
    }
    return bxw_call_end(&call);
}
