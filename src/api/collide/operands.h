// What the collision queries share on the host: checking their trees and poses, and preparing them.
#ifndef BOXWOOD_API_COLLIDE_OPERANDS_H
#define BOXWOOD_API_COLLIDE_OPERANDS_H

#include "api/tree.h"
#include "api/views.h"
#include "boxwood/collide.h"
#include "query/collide/corners.h"

// `second` may be NULL. With `flat`, the trees must hold only triangles and quads.
bool bxw_operands_check(bxw_call *call, const bxw_tree *first, const bxw_tree *second, bool flat);
operand bxw_operand_of(const bxw_tree *tree);

// Checks its trees and the form of its poses. Without poses the bindings are absent, and count 1.
bool bxw_encounter_bind(bxw_call *call, const bxw_encounter *encounter, bool flat, int64_t *count,
                        bxw_pose_arrays *arrays, bxw_binding bindings[BXW_POSE_BINDINGS]);

// Makes the job's table, in scratch.
bool bxw_corners_match(bxw_call *call, bxw_corner_job *job);

#endif
