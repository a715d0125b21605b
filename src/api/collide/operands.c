#include "api/collide/operands.h"

#include "build/layered.h"

static bool check_operand(bxw_call *call, const bxw_tree *tree, const char *name, bool flat) {
    if (!bxw_require(call, tree, name) || !bxw_check_device(call, tree->store->context, name)) {
        return false;
    }
    if (tree->scene) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "the %s is a scene; give one of its meshes, with poses", name);
    }
    return !flat || !(tree->traits & BXW_TRAIT_SOLIDS) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "the %s has faces that are neither triangles nor quads", name);
}

bool bxw_operands_check(bxw_call *call, const bxw_tree *first, const bxw_tree *second, bool flat) {
    return check_operand(call, first, "first tree", flat) &&
           (!second || check_operand(call, second, "second tree", flat));
}

operand bxw_operand_of(const bxw_tree *tree) {
    const bxw_plan *plan = &tree->store->plan;
    const uint32_t count = tree->site->count;
    return (operand){bxw_tree_data_of(tree), count,
                     plan->layout == BXW_LAYOUT_COMPACT ? layered_first_leaf(plan, count) : 0};
}

bool bxw_encounter_bind(bxw_call *call, const bxw_encounter *encounter, bool flat, int64_t *count,
                        bxw_pose_arrays *arrays, bxw_binding bindings[BXW_POSE_BINDINGS]) {
    if (!bxw_require(call, encounter, "encounter") ||
        !bxw_operands_check(call, encounter->first, encounter->second, flat)) {
        return false;
    }
    if (!encounter->poses) {
        *count = 1;
        return bxw_poses_bind(call, &(bxw_poses){0}, 0, arrays, bindings);
    }
    *count = encounter->pose_count;
    return (encounter->second ||
            bxw_fail(call, BXW_ERROR_ARGUMENT,
                     "poses need a second tree, which may be the first again")) &&
           bxw_check_count(call, "pose_count", *count, INT32_MAX) &&
           bxw_poses_bind(call, encounter->poses, *count, arrays, bindings);
}

bool bxw_corners_match(bxw_call *call, bxw_corner_job *job) {
    const size_t bytes = (size_t)job->mesh.count * CORNER_SLOTS_A_FACE * sizeof *job->slots;
    job->slots = bxw_scratch(call, BXW_MEMORY_DEVICE, bytes);
    return bxw_clear(call, job->slots, 0xff, bytes) &&
           BXW_RUN(call, corners_enter, job, job->mesh.count);
}
