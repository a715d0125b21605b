// A scene in memory, and the names of the faces in it.
#ifndef BOXWOOD_DETAIL_INSTANCES_H
#define BOXWOOD_DETAIL_INSTANCES_H

#include "boxwood/detail/nodes.h"
#include "boxwood/single.h"

// Scenes are shallower than meshes, so that nested ones share one small stack.
enum { BXW_SCENE_MAX_DEPTH = 32 };

// A ray or point that enters an instance moves by some roundings times the condition of the pose,
// so a scene's boxes get this many times the padding. The box of an instance whose condition is
// worse than the limit holds everything.
#define BXW_SCENE_SLACK 256.0F
#define BXW_CONDITION_LIMIT 128.0

// Its first 64 bytes are all that a ray reads.
typedef struct BXW_ALIGN16 bxw_gate {
    // From the frame of the scene's search to that of the tree's: inverse * (position -
    // translation).
    bxw_matrix inverse;
    bxw_vec translation;
    const bxw_tree_data *tree;
    uint32_t mask; // 0 while the instance is inactive
    int32_t group;
} bxw_gate;

typedef struct BXW_ALIGN16 bxw_instance {
    bxw_gate gate;
    bxw_matrix64 matrix; // the pose, as the caller gave it
    bxw_vec64 translation;
    float stretch;    // at least the most that the inverse lengthens a vector
    float anisotropy; // at least the longest of the pose's axes over the shortest
    float condition;
    uint32_t id;
    uint32_t world;     // its place in `worlds`
    int32_t tree_index; // as the caller gave it, and so are the next two
    uint8_t open_levels, mask;
    bool active;
    bool needs_even; // its tree has shapes whose distance an uneven scale would bend
} bxw_instance;

// An entry is an instance, the levels to go down in its mesh, and a slot for each.
enum { BXW_ENTRY_LEVELS = 24, BXW_ENTRY_SLOTS = 26 };

BXW_SHARED uint32_t bxw_entry_instance(uint32_t entry) {
    return entry & bxw_bits_below(BXW_ENTRY_LEVELS);
}

// A wide8 tree over the entries of one world, or over those that all worlds share.
typedef struct BXW_ALIGN16 bxw_world {
    const bxw_wide8_node *nodes;
    const uint32_t *faces; // of each record: its entry, from `first`
    uint32_t first, count;
} bxw_world;

// The first instance that leaves the distances in a world undefined, or BXW_NONE.
BXW_SHARED uint32_t bxw_first_uneven(const bxw_tree_data *tree, int32_t world) {
    if (!tree->uneven) {
        return BXW_NONE;
    }
    return bxw_umin(tree->uneven[1],
                    (uint32_t)world < tree->world_count ? tree->uneven[2 + world] : BXW_NONE);
}

BXW_SHARED bxw_vec64 bxw_tree_anchor(const bxw_tree_data *tree) {
    return tree->mesh.origin ? *tree->mesh.origin : bxw_vec_make64(0, 0, 0);
}

// A position in the frame of a tree's search.
BXW_SHARED bxw_vec bxw_tree_position(const bxw_tree_data *tree, bxw_vec64 anchor,
                                     bxw_vec position) {
    return bxw_narrow(
        bxw_add64(bxw_subtract64(anchor, bxw_tree_anchor(tree)), bxw_widen(position)));
}

BXW_SHARED uint32_t bxw_tree_tag(const bxw_tree_data *mesh, uint32_t primitive) {
    return mesh->mesh.tags ? mesh->mesh.tags[primitive] : mesh->tag;
}

// The first primitive of a face, or BXW_NONE if there is no such face.
BXW_SHARED uint32_t bxw_face_primitive(const bxw_tree_data *mesh, int32_t geometry, int32_t face) {
    if (face < 0 || (uint32_t)geometry >= mesh->geometry_count) {
        return BXW_NONE;
    }
    if (!mesh->firsts) {
        return (uint32_t)face;
    }
    const uint32_t first = mesh->firsts[geometry];
    const uint32_t count = mesh->firsts[geometry + 1] - first;
    const uint32_t place = count ? (uint32_t)face * bxw_tag_halves(mesh->mesh.tags[first]) : 0;
    return place < count ? first + place : BXW_NONE;
}

// A primitive's place in its geometry.
BXW_SHARED uint32_t bxw_primitive_place(const bxw_tree_data *mesh, uint32_t primitive,
                                        uint32_t tag) {
    return mesh->firsts ? primitive - mesh->firsts[bxw_tag_geometry(tag)] : primitive;
}

BXW_SHARED bxw_trail bxw_no_trail(void) {
    const bxw_trail trail = {NULL, INFINITY, BXW_NONE, 0, {0, 0, 0, 0}};
    return trail;
}

// The name of a primitive in the mesh that a trail leads to.
BXW_SHARED bxw_name bxw_primitive_name(const bxw_tree_data *tree, const bxw_trail *trail,
                                       uint32_t primitive) {
    bxw_name name = bxw_no_name();
    BXW_UNROLL
    for (uint32_t level = 0; level < BXW_MAX_NESTING; level++) {
        if (level < trail->depth) {
            const bxw_instance *instance = &tree->instances[trail->path[level]];
            name.instances[level] = (int32_t)instance->id;
            tree = instance->gate.tree;
        }
    }
    const uint32_t tag = bxw_tree_tag(tree, primitive);
    name.geometry = (int32_t)bxw_tag_geometry(tag);
    name.face = (int32_t)(bxw_primitive_place(tree, primitive, tag) / bxw_tag_halves(tag));
    return name;
}

BXW_SHARED bxw_name bxw_trail_name(const bxw_tree_data *tree, const bxw_trail *trail) {
    return trail->record == BXW_NONE
               ? bxw_no_name()
               : bxw_primitive_name(tree, trail,
                                    bxw_tree_face(trail->mesh->layout, trail->mesh, trail->record));
}

// The second half of a quad (a, b, c, d) is (c, d, b), whose u and v run backwards.
BXW_SHARED bool bxw_is_second_half(const bxw_tree_data *mesh, uint32_t record) {
    if (!mesh->firsts) {
        return false;
    }
    const uint32_t primitive = bxw_tree_face(mesh->layout, mesh, record);
    const uint32_t tag = bxw_tree_tag(mesh, primitive);
    return bxw_primitive_place(mesh, primitive, tag) % bxw_tag_halves(tag) != 0;
}

// The contact with a record, as one with its face. Under nvcc a plain difference could be fused
// with the product that made u.
BXW_SHARED bxw_contact bxw_face_contact(const bxw_trail *trail, bxw_contact contact) {
    if (bxw_is_second_half(trail->mesh, trail->record)) {
#if defined(__CUDA_ARCH__) && (defined(__NVCC__) || defined(__CUDACC_RTC__))
        contact.u = __fsub_rn(1, contact.u);
        contact.v = __fsub_rn(1, contact.v);
#else
        contact.u = 1 - contact.u;
        contact.v = 1 - contact.v;
#endif
    }
    return contact;
}

// Takes a query that is in the scene's frame through one instance.
BXW_SHARED void bxw_placement_enter(bxw_placement *at, const bxw_instance *instance) {
    const bxw_gate *gate = &instance->gate;
    const bxw_matrix forward = bxw_narrow_matrix(instance->matrix);
    at->position = bxw_apply(gate->inverse, bxw_subtract(at->position, gate->translation));
    at->direction = bxw_apply(gate->inverse, at->direction);
    at->forward = at->moved ? bxw_compose(at->forward, forward) : forward;
    at->inverse = at->moved ? bxw_compose(gate->inverse, at->inverse) : gate->inverse;
    at->stretch *= instance->stretch;
    at->moved = true;
}

BXW_SHARED bxw_placement bxw_unplaced(bxw_vec position, bxw_vec direction) {
    const bxw_placement at = {position, direction, false, bxw_identity(), bxw_identity(), 1};
    return at;
}

BXW_SHARED bxw_placement bxw_trail_placement(const bxw_tree_data *tree, const bxw_trail *trail,
                                             bxw_vec position, bxw_vec direction) {
    bxw_placement at = bxw_unplaced(position, direction);
    for (uint32_t level = 0; level < trail->depth; level++) {
        bxw_placement_enter(&at, &tree->instances[trail->path[level]]);
        tree = tree->instances[trail->path[level]].gate.tree;
    }
    return at;
}

// The rule behind every answer in a scene: the least measure, and on a tie the lowest instances and
// then the lowest face. `here` is not above `best`.
BXW_SHARED void bxw_trail_offer(bxw_trail *best, const bxw_trail *here) {
    bool wins = here->measure < best->measure || best->record == BXW_NONE;
    if (!wins) {
        uint32_t level = 0;
        while (level < here->depth && here->path[level] == best->path[level]) {
            level++;
        }
        const bxw_tree_data *mesh = here->mesh;
        wins = level < here->depth ? here->path[level] < best->path[level]
                                   : bxw_tree_face(mesh->layout, mesh, here->record) <
                                         bxw_tree_face(mesh->layout, mesh, best->record);
    }
    if (wins) {
        *best = *here;
    }
}

#endif
