// The tree handle.
#ifndef BOXWOOD_API_TREE_H
#define BOXWOOD_API_TREE_H

#include "api/call.h"
#include "build/order.h"

struct bxw_tree {
    bxw_context *context; // that built it, and frees it
    bxw_builder builder;
    bxw_layout layout;
    uint32_t face_count, vertex_count;
    bxw_type vertex_type;
    size_t node_capacity;
    bxw_block handle_block, data_block, node_block;

    // On the device.
    bxw_header *header;
    void *nodes;
    bxw_record *records;
    uint32_t *faces;
    uint32_t *joints, *seats; // the binary layout's
    bxw_vec64 *vertices;      // a float64 mesh's
};

static inline size_t bxw_node_bytes(bxw_layout layout) {
    return layout == BXW_LAYOUT_BINARY ? sizeof(bxw_binary_node) : sizeof(bxw_wide_node);
}

// Begins a call on a tree, which must be on the context's device.
bool bxw_tree_call_begin(bxw_call *call, bxw_context *context, const bxw_tree *tree,
                         bxw_error *error);

// Reads the header, and fails if the build found a fault in the geometry.
bool bxw_tree_read_header(bxw_call *call, const bxw_tree *tree, bxw_header *header);

// Runs an ordering with scratch of its own.
bool bxw_order(bxw_call *call, bxw_order_job *job);

#endif
