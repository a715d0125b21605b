// A tree where the host can read it, until the call ends.
#ifndef BOXWOOD_API_SNAPSHOT_H
#define BOXWOOD_API_SNAPSHOT_H

#include "api/tree.h"

typedef struct bxw_snapshot {
    bxw_layout layout;

    bxw_tree_data view; // points into the header
    bxw_header header;
    size_t node_count, record_count;
} bxw_snapshot;

bool bxw_snapshot_take(bxw_call *call, const bxw_tree *tree, bxw_snapshot *snapshot);

// Whether all that a visit to the node reads is there.
bool bxw_snapshot_has_node(const bxw_snapshot *snapshot, uint32_t node);

#endif
