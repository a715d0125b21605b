// What a tree that is a scene holds. Its site has the data, and counts the instances.
#ifndef BOXWOOD_API_SCENE_H
#define BOXWOOD_API_SCENE_H

#include "api/tree.h"
#include "boxwood/scene.h"

typedef struct bxw_scene {
    bxw_build_job job; // for the stages that pose and place
    bxw_tree_data data;
    uint32_t entry_count;
    bxw_tree **held; // the caller's trees, and last the box of procedural instances, or NULL
    uint32_t held_count, tree_count; // with the box, and without
    int height;                      // of the scenes that it holds, placed or not, and itself
    const bxw_tree *sole;            // what the instance places, if there is only one
    bxw_tree **worlds;               // a tree for each world of two entries or more
    uint32_t world_tree_count;
    bxw_site *small_sites; // theirs, on the device
} bxw_scene;

// NULL if it fails. `precise` says whether the poses count as float64.
bxw_tree *bxw_scene_make(bxw_call *call, const bxw_instances *instances, bxw_build_options options,
                         bool precise);

// Poses the instances and boxes the entries. `poses` may be NULL.
bool bxw_scene_place(bxw_call *call, const bxw_tree *tree, const bxw_poses *poses, bxw_view masks);

bool bxw_scene_describe(bxw_call *call, const bxw_tree *tree, bxw_tree_info *info);

#endif
