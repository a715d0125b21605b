// The geometries that a tree was built from, read back from what it keeps.
#ifndef BOXWOOD_API_SOURCE_H
#define BOXWOOD_API_SOURCE_H

#include "api/snapshot.h"

// The counts, the shape and the flags.
bxw_geometry bxw_source_outline(const bxw_tree *tree, uint32_t index);

// Fails if the tree was given an index that is out of range, which it has not kept.
bool bxw_source_snapshot(bxw_call *call, const bxw_tree *tree, bxw_snapshot *snapshot);

// Fills those views of the geometry that are there.
void bxw_source_fill(const bxw_tree *tree, const bxw_snapshot *snapshot, uint32_t index,
                     const bxw_geometry *geometry);

#endif
