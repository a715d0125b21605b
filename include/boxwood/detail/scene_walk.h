// Walks the instances of a scene, at any nesting, and hands out the meshes that a query may touch,
// nearest first. A tree that is no scene is handed out itself. What happens inside a mesh is the
// query's own business.
#ifndef BOXWOOD_DETAIL_SCENE_WALK_H
#define BOXWOOD_DETAIL_SCENE_WALK_H

#include "boxwood/detail/instances.h"
#include "boxwood/detail/nearest.h"
#include "boxwood/detail/ray.h"

// Callers pass one of each as a constant.
typedef enum bxw_probe { BXW_PROBE_RAY, BXW_PROBE_POINT, BXW_PROBE_BOX } bxw_probe;
// The second is for meshes that are all two-sided triangles in the wide8 layout, and no hooks.
typedef enum bxw_meshes { BXW_ANY_MESH, BXW_WIDE8_TRIANGLES } bxw_meshes;

// Solids are tested with more roundings than triangles.
#define BXW_SOLID_SLACK 4.0F

// The query in one tree's frame.
typedef struct bxw_frame {
    const bxw_tree_data *tree;
    bxw_vec position;
    bxw_vec direction;         // of a box, its half size
    float stretch, anisotropy; // of a point, over all the instances so far
} bxw_frame;

// A task's `first` is a node, with these above it. Its `bits` are the slots still to try, or 0 for
// a world of one entry, which needs no node.
enum { BXW_TASK_SHARED = 29, BXW_TASK_LEVEL = 30 };

typedef struct bxw_scene_walk {
    bxw_selection selection;
    uint32_t size;
    uint32_t entry;  // of the mesh handed out,
    bxw_trail trail; // and the way to it; its frame is at `depth`
    bxw_frame frames[BXW_MAX_NESTING + 1];
    bxw_branch tasks[BXW_MAX_NESTING * (BXW_SCENE_MAX_DEPTH + 2)];
} bxw_scene_walk;

BXW_SHARED void bxw_scene_push(bxw_scene_walk *walk, uint32_t first, uint32_t bits) {
    const bxw_branch task = {first, bits};
    walk->tasks[walk->size++] = task;
}

BXW_SHARED const bxw_world *bxw_scene_world(const bxw_scene_walk *walk, const bxw_tree_data *scene,
                                            uint32_t task) {
    return &scene->worlds[task >> BXW_TASK_SHARED & 1U ? 0 : walk->selection.world + 1];
}

// The query's own world goes first: it is mostly small and near.
BXW_SHARED void bxw_scene_open(bxw_scene_walk *walk, const bxw_tree_data *scene, uint32_t level) {
    const uint32_t worlds = (uint32_t)walk->selection.world < scene->world_count ? 2 : 1;
    for (uint32_t turn = 0; turn < worlds; turn++) {
        const uint32_t task = level << BXW_TASK_LEVEL | (turn ^ 1U) << BXW_TASK_SHARED;
        const uint32_t count = bxw_scene_world(walk, scene, task)->count;
        if (count) {
            bxw_scene_push(walk, task, count > 1 ? ~0U : 0);
        }
    }
}

// The walk goes on while its size is not 0.
BXW_SHARED void bxw_scene_start(bxw_scene_walk *walk, const bxw_tree_data *tree, bxw_vec position,
                                bxw_vec direction, bxw_selection selection, bool valid) {
    walk->selection = selection;
    walk->size = 0;
    walk->frames[0].tree = tree;
    walk->frames[0].position = position;
    walk->frames[0].direction = direction;
    walk->frames[0].stretch = walk->frames[0].anisotropy = 1;
    if (valid && tree->worlds) {
        bxw_scene_open(walk, tree, 0);
    } else if (valid) {
        bxw_scene_push(walk, 0, 0);
    }
}

// The slots whose boxes meet the one of half size `reach` around the children's own zero.
BXW_SHARED uint32_t bxw_box_children(bxw_layout layout, const bxw_children *children,
                                     bxw_vec reach) {
    uint32_t slots = 0;
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < bxw_layout_width(layout); slot++) {
        bool meets = true;
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const int32_t limit = bxw_float_rank(bxw_component(reach, axis) * (1 + 0x1p-12F));
            meets &= bxw_children_plane(layout, children, axis, 0, slot, 1) <= limit;
            meets &= bxw_children_plane(layout, children, axis, 1, slot, -1) <= limit;
        }
        slots |= meets ? bxw_slot_bits(slot) : 0;
    }
    return slots & children->present;
}

// The slots that the query touches between `from` and `to`, each with a key that is least for the
// nearest.
BXW_SHARED uint32_t bxw_scene_children(bxw_probe probe, const bxw_frame *frame,
                                       bxw_children *children, float from, float to,
                                       int32_t keys[BXW_WIDE_SLOTS]) {
    const bxw_layout layout = BXW_LAYOUT_WIDE8;
    if (probe == BXW_PROBE_RAY) {
        const float longest = bxw_magnitude(frame->direction);
        const bxw_vec slopes = bxw_scale(frame->direction, bxw_rough_divide(1, longest));
        const bxw_vec inverse = bxw_vec_make(bxw_inverse_slope(slopes.x, BXW_DEPTH_UNIT),
                                             bxw_inverse_slope(slopes.y, BXW_DEPTH_UNIT),
                                             bxw_inverse_slope(slopes.z, BXW_DEPTH_UNIT));
        return bxw_ray_children(layout, inverse, from * longest, to * longest, children, keys);
    }
    const int32_t limit = bxw_nearest_limit(to * frame->stretch);
    uint32_t slots = 0;
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
        keys[slot] = bxw_nearest_key(layout, children, slot, 0);
        slots |= keys[slot] <= limit ? bxw_slot_bits(slot) : 0;
    }
    return probe == BXW_PROBE_POINT ? slots & children->present
                                    : bxw_box_children(layout, children, frame->direction);
}

// What a visit to a node leaves to do. A task whose bits are 0 is none.
typedef struct bxw_scene_choice {
    bxw_branch rest, child;
    uint32_t place; // among the world's entries, if the nearest slot is a leaf; or BXW_NONE
} bxw_scene_choice;

// Takes the nearest slot that is left. The others are tested again when their turn comes: by then a
// hit may rule them out, and a box test costs less than entering an instance.
BXW_SHARED bxw_scene_choice bxw_scene_choose(bxw_probe probe, const bxw_frame *frame,
                                             bxw_branch task, const bxw_world *world, float from,
                                             float to) {
    const uint32_t node = task.first & bxw_bits_below(BXW_TASK_SHARED);
    const float slack =
        probe == BXW_PROBE_POINT ? BXW_SCENE_SLACK * frame->anisotropy : BXW_SCENE_SLACK;
    bxw_children children;
    int32_t keys[BXW_WIDE_SLOTS];
    bxw_wide8_children(&children, world->nodes + node, frame->position, slack);
    const uint32_t slots = bxw_scene_children(probe, frame, &children, from, to, keys) & task.bits;
    const uint32_t slot = bxw_least_slot(BXW_LAYOUT_WIDE8, keys, slots);
    const bxw_link link = bxw_wide_link(children.wide, slot);
    const bxw_scene_choice choice = {
        {task.first, slots & ~bxw_slot_bits(slot)},
        {task.first - node + link.first, slots && !link.count ? ~0U : 0},
        slots && link.count ? world->faces[link.first] : BXW_NONE};
    return choice;
}

BXW_SHARED uint32_t bxw_scene_visit(bxw_probe probe, bxw_scene_walk *walk, bxw_branch task,
                                    const bxw_world *world, float from, float to) {
    const bxw_scene_choice choice =
        bxw_scene_choose(probe, &walk->frames[task.first >> BXW_TASK_LEVEL], task, world, from, to);
    if (choice.rest.bits) {
        bxw_scene_push(walk, choice.rest.first, choice.rest.bits);
    }
    if (choice.child.bits) {
        bxw_scene_push(walk, choice.child.first, choice.child.bits);
    }
    return choice.place;
}

BXW_SHARED bool bxw_gate_admits(const bxw_gate *gate, bxw_selection selection) {
    return gate->mask & selection.mask &&
           (gate->group < 0 || gate->group != selection.ignore_group);
}

BXW_SHARED void bxw_frame_enter(bxw_probe probe, bxw_frame *inner, const bxw_frame *outer,
                                const bxw_gate *gate, const bxw_instance *instance) {
    const bxw_vec offset = bxw_subtract(outer->position, gate->translation);
    inner->tree = gate->tree;
    inner->position = bxw_apply(gate->inverse, offset);
    if (probe == BXW_PROBE_RAY) {
        inner->direction = bxw_apply(gate->inverse, outer->direction);
    } else if (probe == BXW_PROBE_POINT) {
        inner->stretch = outer->stretch * instance->stretch;
        inner->anisotropy = outer->anisotropy * instance->anisotropy;
    } else {
        const bxw_vec lengths = bxw_add(
            bxw_add(bxw_absolute(offset), bxw_absolute(gate->translation)), outer->direction);
        inner->direction = bxw_apply(bxw_matrix_absolute(gate->inverse),
                                     bxw_add_scaled(outer->direction, lengths, 0x1p-21F));
        inner->stretch = inner->anisotropy = 1;
        if (!bxw_in_range(inner->direction)) {
            // A box too large for this frame's numbers becomes one that holds everything.
            const float all = 2 * (float)BXW_MAX_COORDINATE;
            inner->position = bxw_vec_make(0, 0, 0);
            inner->direction = bxw_vec_make(all, all, all);
        }
    }
}

// Does one task, and returns whether that hands out a mesh. A ray looks from t = `from` to `to`,
// and a point up to the distance `to`.
BXW_SHARED bool bxw_scene_step(bxw_probe probe, bxw_scene_walk *walk, float from, float to) {
    const bxw_branch task = walk->tasks[--walk->size];
    uint32_t level = task.first >> BXW_TASK_LEVEL;
    const bxw_tree_data *tree = walk->frames[level].tree;
    uint32_t entry = 0;
    if (tree->worlds) {
        const bxw_world *world = bxw_scene_world(walk, tree, task.first);
        const uint32_t place = task.bits ? bxw_scene_visit(probe, walk, task, world, from, to) : 0;
        if (place == BXW_NONE) {
            return false;
        }
        entry = tree->entries[world->first + place];
        const bxw_instance *instance = &tree->instances[bxw_entry_instance(entry)];
        bxw_gate gate;
        bxw_load(&gate, &instance->gate, sizeof gate);
        if (!bxw_gate_admits(&gate, walk->selection)) {
            return false;
        }
        walk->trail.path[level] = bxw_entry_instance(entry);
        bxw_frame_enter(probe, &walk->frames[level + 1], &walk->frames[level], &gate, instance);
        tree = gate.tree;
        level++;
    }
    if (tree->worlds) {
        bxw_scene_open(walk, tree, level);
        return false;
    }
    walk->entry = entry;
    walk->trail.mesh = tree;
    walk->trail.depth = level;
    return true;
}

// Offers what a search of the mesh handed out has found.
BXW_SHARED void bxw_scene_offer(bxw_scene_walk *walk, bxw_trail *best, bxw_winner winner) {
    if (winner.record != BXW_NONE) {
        walk->trail.measure = winner.measure;
        walk->trail.record = winner.record;
        bxw_trail_offer(best, &walk->trail);
    }
}

// What a hook is told about a record of the mesh handed out.
BXW_SHARED bxw_candidate bxw_scene_candidate(bxw_scene_walk *walk, uint32_t index,
                                             const bxw_record *record, bxw_vec direction) {
    walk->trail.record = index;
    const bxw_candidate candidate = {bxw_trail_name(walk->frames[0].tree, &walk->trail),
                                     walk->frames[walk->trail.depth].position,
                                     direction,
                                     bxw_tree_anchor(walk->trail.mesh),
                                     bxw_record_box(record),
                                     0,
                                     0,
                                     0,
                                     0,
                                     0};
    return candidate;
}

// Whether the user lets a contact with that record count.
BXW_SHARED bool bxw_scene_accepts(const bxw_scene_walk *walk, bxw_hooks hooks,
                                  bxw_candidate *candidate, uint32_t tag, bxw_contact contact) {
    if (!hooks.accept || bxw_tag_flags(tag) & BXW_OPAQUE) {
        return true;
    }
    contact = bxw_face_contact(&walk->trail, contact);
    candidate->measure = contact.measure;
    candidate->u = contact.u;
    candidate->v = contact.v;
    return hooks.accept(hooks.user, candidate);
}

// Where an entry starts in its mesh: at a node, or at the faces of a leaf, or nowhere. It is found
// by slots and not kept, so that it follows a rebuild of the mesh.
BXW_SHARED bxw_start bxw_entry_start(bxw_layout layout, const bxw_tree_data *mesh, uint32_t entry) {
    bxw_start start = bxw_root_start();
    for (uint32_t level = 0; level < (entry >> BXW_ENTRY_LEVELS & 3U); level++) {
        const uint32_t slot = entry >> (BXW_ENTRY_SLOTS + (3 * level)) & 7U;
        if (start.node == BXW_NONE) {
            start.faces.pending = slot ? 0 : start.faces.pending;
            continue;
        }
        bxw_children children;
        bxw_children_load(layout, &children, mesh, start.node, bxw_vec_make(0, 0, 0), 1);
        const uint32_t slots = children.present & bxw_slot_bits(slot);
        start.node =
            slots & BXW_INNER_BITS ? bxw_children_link(layout, &children, slot).first : BXW_NONE;
        start.faces = bxw_children_faces(layout, &children, slots);
    }
    return start;
}

// use(constant), for the layout of a mesh.
#define BXW_FOR_MESH(meshes, mesh, use)                                                            \
    ((meshes) == BXW_WIDE8_TRIANGLES ? use(BXW_LAYOUT_WIDE8) : BXW_FOR_LAYOUT((mesh)->layout, use))

BXW_SHARED bxw_start bxw_scene_mesh_start(bxw_meshes meshes, const bxw_scene_walk *walk) {
#define BXW_ENTRY_START(layout) bxw_entry_start(layout, walk->trail.mesh, walk->entry)
    return walk->entry >> BXW_ENTRY_LEVELS ? BXW_FOR_MESH(meshes, walk->trail.mesh, BXW_ENTRY_START)
                                           : bxw_root_start();
}

#endif
