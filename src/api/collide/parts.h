// The connected parts of a mesh.
#ifndef BOXWOOD_API_COLLIDE_PARTS_H
#define BOXWOOD_API_COLLIDE_PARTS_H

#include "api/tree.h"

// Returns the `parts` of a bxw_corner_job, which may be in scratch, or NULL on failure. They may
// come out empty if `wanted`, on the device, is 0. The tree must have its shell.
const uint32_t *bxw_parts_of(bxw_call *call, const bxw_tree *tree, const uint32_t *wanted);

#endif
