// Describes and validates a tree, by walking a copy of it on the host.
#include <inttypes.h>

#include "api/tree.h"
#include "boxwood/detail/children.h"

typedef struct survey {
    bxw_call *call;
    const bxw_tree *tree;
    bxw_tree_view copy;
    bool *seen; // each face
    int64_t seen_count;
    double weighted_area;
    bxw_tree_info info;
} survey;

// In double, because a float area overflows long before the coordinates do.
static double area(bxw_box box) {
    const bxw_vec64 size = bxw_widen(bxw_box_size(box));
    return bxw_box_is_empty(box) ? 0 : (size.x * (size.y + size.z)) + (size.y * size.z);
}

static bool damaged(survey *state, uint32_t node, const char *how) {
    return bxw_fail(state->call, BXW_ERROR_TREE, "node %" PRIu32 " %s", node, how);
}

static bool survey_leaf(survey *state, uint32_t node, bxw_link leaf, bxw_box *box) {
    const uint32_t face_count = state->tree->face_count;
    if (leaf.first > face_count || leaf.count > face_count - leaf.first) {
        return damaged(state, node, "has a leaf beyond the last face");
    }
    for (uint32_t record = leaf.first; record < leaf.first + leaf.count; record++) {
        const uint32_t face = state->copy.faces[record];
        if (face >= face_count || state->seen[face]) {
            return damaged(state, node, "has a face that is out of range or in the tree twice");
        }
        state->seen[face] = true;
        state->seen_count++;
        const bxw_box own = record_box(&state->copy.records[record]);
        state->info.inactive_count += bxw_box_is_empty(own);
        *box = bxw_box_union(*box, own);
    }
    state->weighted_area += area(*box) * leaf.count;
    return true;
}

// Whether queries at the corners of `box` see the slot's box around them.
static bool slot_covers(const survey *state, uint32_t node, uint32_t slot, bxw_box box) {
    const bxw_layout layout = state->tree->layout;
    bool covers = true;
    for (int side = 0; side < 2; side++) {
        bxw_children children = {0};
        bxw_children_load(layout, &children, state->copy, node, side ? box.upper : box.lower);
        covers &= (children.present & bxw_slot_bits(slot)) != 0;
        for (int axis = 0; axis < 3; axis++) {
            covers &= bxw_children_plane(layout, &children, axis, side, slot, side ? -1 : 1) <= 0;
        }
    }
    return covers;
}

// Unlike a query, the survey also enters the slots where all faces are inactive.
static bool slot_in_use(const survey *state, uint32_t node, uint32_t slot) {
    if (state->tree->layout == BXW_LAYOUT_BINARY) {
        return ((const bxw_binary_node *)state->copy.nodes)[node].children[slot].count != 0;
    }
    return (((const bxw_wide_node *)state->copy.nodes)[node].links.present & bxw_slot_bits(slot)) !=
           0;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth limit bounds it.
static bool survey_node(survey *state, uint32_t node, int depth, bxw_box *box) {
    const bxw_layout layout = state->tree->layout;
    const bool binary = layout == BXW_LAYOUT_BINARY;
    if (node >= state->tree->node_capacity) {
        return damaged(state, node, "is beyond the last node");
    }
    if (depth >= (binary ? BXW_BINARY_MAX_DEPTH : BXW_WIDE_MAX_DEPTH)) {
        return damaged(state, node, "is beyond the depth limit");
    }
    bxw_children children = {0};
    bxw_children_load(layout, &children, state->copy, node, bxw_vec_make(0, 0, 0));
    for (uint32_t slot = 0; slot < bxw_layout_width(layout); slot++) {
        if (!slot_in_use(state, node, slot)) {
            continue;
        }
        const bxw_link link = bxw_children_link(layout, &children, slot);
        bxw_box below = bxw_box_empty();
        if (link.count ? !survey_leaf(state, node, link, &below)
                       : !survey_node(state, link.first, depth + 1, &below)) {
            return false;
        }
        if (!bxw_box_is_empty(below) && !slot_covers(state, node, slot, below)) {
            return damaged(state, node, "has a child whose box does not hold its faces");
        }
        *box = bxw_box_union(*box, below);
    }
    // Node 0 of a binary tree only seats the root.
    if (!binary || node) {
        state->info.node_count++;
        state->info.depth = bxw_imax(state->info.depth, binary ? depth : depth + 1);
        state->weighted_area += area(*box);
    }
    return true;
}

static bool fetch(survey *state, bxw_header *header) {
    bxw_call *call = state->call;
    const bxw_tree *tree = state->tree;
    const size_t count = tree->face_count;
    char *nodes = NULL;
    bxw_record *records = NULL;
    uint32_t *faces = NULL;
    const bxw_part parts[] = {BXW_PART(nodes, tree->node_capacity * bxw_node_bytes(tree->layout)),
                              BXW_PART(records, count), BXW_PART(faces, count),
                              BXW_PART(state->seen, count + 1)};
    if (!bxw_allocate_parts(call, NULL, BXW_MEMORY_HOST, parts, BXW_LENGTH(parts)) ||
        !bxw_copy_now(call, header, tree->header, sizeof *header)) {
        return false;
    }
    memset(state->seen, 0, parts[3].bytes);
    state->copy = (bxw_tree_view){nodes, records, faces};
    return bxw_copy_now(call, nodes, tree->nodes, parts[0].bytes) &&
           bxw_copy_now(call, records, tree->records, parts[1].bytes) &&
           bxw_copy_now(call, faces, tree->faces, parts[2].bytes);
}

static bool describe(bxw_call *call, const bxw_tree *tree, bxw_tree_info *info) {
    survey state = {.call = call, .tree = tree};
    state.info = (bxw_tree_info){
        .device = tree->context->options.device,
        .builder = tree->builder,
        .layout = tree->layout,
        .face_count = tree->face_count,
        .bytes = (int64_t)(tree->data_block.bytes + tree->node_block.bytes),
    };
    bxw_header header;
    bxw_box bounds = bxw_box_empty();
    if (!fetch(&state, &header) || !survey_node(&state, 0, 0, &bounds)) {
        return false;
    }
    if (state.seen_count != tree->face_count) {
        return bxw_fail(call, BXW_ERROR_TREE,
                        "the tree reaches %" PRId64 " of its %" PRIu32 " faces", state.seen_count,
                        tree->face_count);
    }
    *info = state.info;
    info->sah_cost = area(bounds) > 0 ? state.weighted_area / area(bounds) : 0;
    for (int axis = 0; axis < 3; axis++) {
        info->lower[axis] =
            bxw_component64(header.origin, axis) + bxw_component(bounds.lower, axis);
        info->upper[axis] =
            bxw_component64(header.origin, axis) + bxw_component(bounds.upper, axis);
    }
    return true;
}

bxw_status bxw_tree_describe(bxw_context *context, const bxw_tree *tree, bxw_tree_info *info,
                             bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, info, "info")) {
        describe(&call, tree, info);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_validate(bxw_context *context, const bxw_tree *tree, bxw_error *error) {
    bxw_tree_info info;
    return bxw_tree_describe(context, tree, &info, error);
}
