// What all batch queries share.
#ifndef BOXWOOD_QUERY_BATCH_H
#define BOXWOOD_QUERY_BATCH_H

#include "boxwood/detail/answer.h"
#include "boxwood/detail/scene_walk.h"
#include "query/output.h"

// A batch is searched in float32. If more is wanted than the search knows, a second pass works it
// out for the winners, which keeps the search small.
typedef struct bxw_batch {
    uint32_t count;
    int64_t first; // the chunk's first query
    // The tree is one mesh of two-sided triangles, and the search needs no scene around it.
    bool bare;
    bxw_meshes meshes;         // if it is not
    bxw_tree_data tree;        // a copy of what does not change on the device
    const bxw_tree_data *data; // on the device
    // A copy for the one mesh that a search that is not bare can reach, if there is no other and it
    // is BXW_WIDE8_TRIANGLES. Otherwise it has no nodes.
    bxw_tree_data sole;
    uint32_t face_count; // or a scene's instances
    uint32_t nesting;
    bool precise;      // the tree has an origin, or the query is float64
    bool detailed;     // the second pass needs more than the winner's name
    uint32_t *winners; // see batch_winner_words; NULL if there is no second pass

    bxw_array masks, worlds, ignore_groups;
    double miss; // for the measure
    bxw_array measure, face, geometry, instance, uv, normal;
} bxw_batch;

// A winner is its record and, unless the search is bare, its measure and its path.
BXW_SHARED uint32_t batch_winner_words(const bxw_batch *batch) {
    return batch->bare ? 1 : 2 + batch->nesting;
}

// Whether the search itself can name the face.
BXW_SHARED bool batch_names_early(const bxw_batch *batch) {
    return batch->bare && !batch->tree.firsts;
}

BXW_SHARED bool batch_is_bare_wide8(const bxw_batch *batch) {
    return batch->bare && batch->tree.layout == BXW_LAYOUT_WIDE8;
}

// -1 stands for a number that is out of range, too.
BXW_SHARED int32_t batch_number(const bxw_array *array, int64_t row, int column, int32_t absent) {
    const int64_t number = array->data ? bxw_array_integer(array, row, column) : absent;
    return (uint64_t)number <= INT32_MAX ? (int32_t)number : -1;
}

BXW_SHARED bxw_selection batch_selection(const bxw_batch *batch, uint32_t row) {
    const bxw_selection selection = {
        batch->masks.data ? (uint8_t)bxw_array_integer(&batch->masks, row, 0) : 255U,
        batch_number(&batch->worlds, row, 0, 0), batch_number(&batch->ignore_groups, row, 0, -1)};
    return selection;
}

// Whether a query is in the world of a scene's only instance.
BXW_SHARED bool batch_in_sole_world(const bxw_batch *batch, bxw_selection selection) {
    const uint32_t worlds = batch->tree.world_count;
    return !worlds || (uint32_t)selection.world == worlds - 1;
}

// A winner in a mesh that is the tree itself, or that this instance of it places.
BXW_SHARED bxw_trail batch_flat_trail(const bxw_batch *batch, uint32_t instance,
                                      bxw_winner winner) {
    const bxw_trail trail = {
        NULL, winner.measure, winner.record, batch->nesting, {instance, 0, 0, 0}};
    return trail;
}

BXW_SHARED void batch_store_measure(const bxw_batch *batch, uint32_t query, bool found,
                                    float measure) {
    if (!batch->precise) {
        array_set_real(&batch->measure, query, 0, found ? measure : batch->miss);
    }
}

BXW_SHARED void batch_store_winner(bxw_layout layout, const bxw_batch *batch, uint32_t query,
                                   bxw_winner winner) {
    const bool found = winner.record != BXW_NONE;
    batch_store_measure(batch, query, found, winner.measure);
    if (batch->winners) {
        batch->winners[query] = winner.record;
    } else if (batch->face.data) {
        array_set_integer(&batch->face, query, 0,
                          found ? (int32_t)bxw_tree_face(layout, &batch->tree, winner.record) : -1);
    }
}

BXW_SHARED void batch_store_trail(const bxw_batch *batch, uint32_t query, const bxw_trail *trail) {
    batch_store_measure(batch, query, trail->record != BXW_NONE, trail->measure);
    if (batch->winners) {
        uint32_t *words = batch->winners + ((size_t)query * batch_winner_words(batch));
        words[0] = trail->record;
        words[1] = bxw_float_bits(trail->measure);
        BXW_UNROLL
        for (uint32_t level = 0; level < BXW_MAX_NESTING; level++) {
            if (trail->record != BXW_NONE && level < trail->depth) {
                words[2 + level] = trail->path[level];
            }
        }
    }
}

// The trail to a mesh, from the indices of its instances. Words past those are not read.
BXW_SHARED void batch_follow(bxw_trail *trail, const uint32_t *path) {
    BXW_UNROLL
    for (uint32_t level = 0; level < BXW_MAX_NESTING; level++) {
        if (trail->record != BXW_NONE && trail->mesh->worlds) {
            trail->path[level] = path[level];
            trail->mesh = trail->mesh->instances[trail->path[level]].gate.tree;
            trail->depth++;
        }
    }
}

BXW_SHARED void batch_store_name(const bxw_batch *batch, uint32_t row, bxw_name name) {
    array_set_integer(&batch->face, row, 0, name.face);
    array_set_integer(&batch->geometry, row, 0, name.geometry);
    BXW_UNROLL
    for (int level = 0; level < BXW_MAX_NESTING; level++) {
        if (!level || (uint32_t)level < batch->nesting) {
            array_set_integer(&batch->instance, row, level, name.instances[level]);
        }
    }
}

// The second pass starts with this: it reads a winner back, and stores its name.
BXW_SHARED bxw_trail batch_name_winner(const bxw_batch *batch, uint32_t query) {
    const uint32_t *words = batch->winners + ((size_t)query * batch_winner_words(batch));
    bxw_trail trail = {
        batch->data, batch->bare ? 0 : bxw_bits_float(words[1]), words[0], 0, {0, 0, 0, 0}};
    batch_follow(&trail, words + (batch->bare ? 0 : 2));
    batch_store_name(batch, query, bxw_trail_name(batch->data, &trail));
    return trail;
}

// In the caller's frame, as the caller gave it.
BXW_SHARED bxw_primitive64 batch_record64(const bxw_mesh *mesh, bxw_record record) {
    const bxw_primitive face = bxw_record_primitive(&record);
    bxw_vec64 vertices[3];
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        const bxw_corner corner = record.corners[k];
        vertices[k] = mesh->origin ? bxw_array_vec64(&mesh->vertices, corner.vertex)
                                   : bxw_widen(corner.position);
    }
    const bxw_primitive64 precise = {
        face.shape,
        {vertices[0], vertices[1], vertices[2]},
        mesh->origin && bxw_shape_has_radius(face.shape) ? vertices[2].x : face.radius};
    return precise;
}

BXW_SHARED bxw_primitive64 batch_primitive64(const bxw_trail *trail) {
    return batch_record64(&trail->mesh->mesh,
                          bxw_tree_record(trail->mesh->layout, trail->mesh, trail->record));
}

// From the caller's frame of the scene to that of the mesh.
BXW_SHARED bxw_placement64 batch_placement64(const bxw_tree_data *tree, const bxw_trail *trail,
                                             bxw_vec64 position, bxw_vec64 direction) {
    bxw_placement64 at = {position,         direction,        trail->depth != 0,
                          bxw_identity64(), bxw_identity64(), 1};
    for (uint32_t level = 0; level < trail->depth; level++) {
        const bxw_instance *instance = &tree->instances[trail->path[level]];
        const bxw_matrix64 inverse = bxw_invert64(instance->matrix);
        at.position = bxw_apply64(inverse, bxw_subtract64(at.position, instance->translation));
        at.direction = bxw_apply64(inverse, at.direction);
        at.forward = bxw_compose64(at.forward, instance->matrix);
        at.inverse = bxw_compose64(inverse, at.inverse);
        tree = instance->gate.tree;
    }
    // Only an even scale needs it.
    at.stretch = bxw_length64(at.inverse.x);
    return at;
}

BXW_SHARED bxw_surface64 batch_miss(const bxw_batch *batch) {
    const bxw_surface64 surface = {{batch->miss, 0, 0}, {0, 0, 0}, {NAN, NAN, NAN}, false};
    return surface;
}

BXW_SHARED bxw_surface64 batch_widen(const bxw_trail *trail, bxw_surface surface) {
    const bxw_contact contact = bxw_face_contact(trail, surface.contact);
    const bxw_surface64 wide = {{contact.measure, contact.u, contact.v},
                                bxw_widen(surface.normal),
                                bxw_widen(surface.point),
                                surface.front};
    return wide;
}

// As bxw_face_contact.
BXW_SHARED void batch_face_contact64(const bxw_trail *trail, bxw_contact64 *contact) {
    if (bxw_is_second_half(trail->mesh, trail->record)) {
        contact->u = 1 - contact->u;
        contact->v = 1 - contact->v;
    }
}

BXW_SHARED void batch_store_surface(const bxw_batch *batch, uint32_t query, bxw_surface64 surface) {
    if (batch->precise) {
        array_set_real(&batch->measure, query, 0, surface.contact.measure);
    }
    array_set_real(&batch->uv, query, 0, surface.contact.u);
    array_set_real(&batch->uv, query, 1, surface.contact.v);
    array_set_vec(&batch->normal, query, surface.normal);
}

#endif
