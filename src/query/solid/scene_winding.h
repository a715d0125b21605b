// The winding number of a point in any tree: the sum over its instances.
#ifndef BOXWOOD_QUERY_SOLID_SCENE_WINDING_H
#define BOXWOOD_QUERY_SOLID_SCENE_WINDING_H

#include "boxwood/detail/closest.h"
#include "query/solid/winding.h"

// Steps on to the next mesh, wherever it is, and to each only once. Where a task has a node, it
// here has a place among its world's entries.
BXW_SHARED bool winding_advance_anywhere(bxw_scene_walk *walk) {
    while (walk->size) {
        const uint32_t task = walk->tasks[--walk->size].first;
        const uint32_t level = task >> BXW_TASK_LEVEL;
        const uint32_t place = task & bxw_bits_below(BXW_TASK_SHARED);
        const bxw_tree_data *scene = walk->frames[level].tree;
        const bxw_world *world = bxw_scene_world(walk, scene, task);
        if (place + 1 < world->count) {
            bxw_scene_push(walk, task + 1, 0);
        }
        const uint32_t entry = scene->entries[world->first + place];
        const bxw_instance *instance = &scene->instances[bxw_entry_instance(entry)];
        if (entry >> BXW_ENTRY_SLOTS || !bxw_gate_admits(&instance->gate, walk->selection)) {
            continue;
        }
        bxw_frame_enter(BXW_PROBE_POINT, &walk->frames[level + 1], &walk->frames[level],
                        &instance->gate, instance);
        if (!instance->gate.tree->worlds) {
            walk->trail.depth = level + 1;
            return true;
        }
        bxw_scene_open(walk, instance->gate.tree, level + 1);
    }
    return false;
}

// For a valid point.
BXW_SHARED float winding_in_tree(const bxw_tree_data *tree, bxw_vec point, bxw_selection selection,
                                 winding_need need) {
    const bool anywhere = tree->worlds && tree->shell->edge_count;
    bxw_winding sum = {0, 0};
    float tolerance = winding_first_tolerance(need);
    while (tolerance >= 0) {
        bxw_scene_walk walk;
        bxw_scene_start(&walk, tree, point, bxw_vec_make(0, 0, 0), selection, true);
        // Instances come in an order that depends on the tree, so they are summed as integers.
        int64_t total = 0;
        sum.error = 0;
        while (anywhere ? winding_advance_anywhere(&walk) : bxw_closest_advance(&walk, 0)) {
            const bxw_tree_data *mesh = walk.frames[walk.trail.depth].tree;
            const bxw_vec own = walk.frames[walk.trail.depth].position;
            if (bxw_in_range(own)) {
                const bxw_winding far = winding_of_clusters(mesh->layout, mesh, own, tolerance,
                                                            false, shell_has_clusters(mesh->shell));
                const float exact =
                    winding_exact_part(mesh->layout, mesh, own, mesh->shell->has_solids);
                total += (int64_t)((exact + far.number) * WINDING_UNITS);
                sum.error += far.error;
            }
        }
        sum.number = (float)total * (1 / WINDING_UNITS);
        tolerance = winding_next_tolerance(sum, tolerance, need);
    }
    return sum.number;
}

#endif
