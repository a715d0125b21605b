// Takes a tree's hierarchy out of its nodes, and makes nodes from one.
#ifndef BOXWOOD_API_SAVED_HIERARCHY_H
#define BOXWOOD_API_SAVED_HIERARCHY_H

#include "api/saved/format.h"
#include "api/snapshot.h"

// Sets the fields of `saved` that are about the hierarchy.
void bxw_hierarchy_outline(const bxw_tree *tree, const bxw_snapshot *snapshot, saved_tree *saved);
bool bxw_hierarchy_extract(bxw_call *call, const bxw_tree *tree, const bxw_snapshot *snapshot,
                           const bxw_hierarchy *hierarchy);

// In place of bxw_run_build. It fails unless the hierarchy is a tree over the site's faces, within
// the limits of the layout.
bool bxw_hierarchy_restore(bxw_call *call, const bxw_plan *plan, const bxw_site *site,
                           const bxw_hierarchy *hierarchy);

#endif
