// All hits of a batch of rays. The walks are those of the first hit, with a range that never
// shrinks.
#ifndef BOXWOOD_QUERY_SEARCH_HITS_H
#define BOXWOOD_QUERY_SEARCH_HITS_H

#include "boxwood/detail/crossing.h"
#include "query/rays.h"
#include "query/search/items.h"

// An item ends with twice its primitive, plus one for the exit of a solid, and then its record.
BXW_SHARED uint32_t hits_words(bool precise, uint32_t nesting) {
    return item_measure_words(precise) + nesting + 2;
}

// As bxw_ray_triangle, but of the triangles around an edge or vertex it hits those that count.
BXW_SHARED bxw_contact hits_crossing(const bxw_ray_walk *walk, bxw_triangle triangle) {
    bxw_contact contact = bxw_ray_triangle(walk->line, triangle);
    const bool crosses = contact.measure >= walk->t_min &&
                         contact.measure <= walk->winner.measure &&
                         bxw_shadow_crossing(bxw_project(walk->line, triangle));
    contact.measure = crosses ? contact.measure : NAN;
    return contact;
}

// All about a hit, in the batch's precision.
BXW_SHARED bxw_surface64 hits_surface(const bxw_ray_job *job, uint32_t row, bxw_trail trail,
                                      bool leaves) {
    const bxw_tree_data *tree = job->batch.data;
    const bxw_ray ray = rays_listed(job, row);
    const bxw_primitive face = bxw_trail_primitive(&trail);
    const bxw_placement at = bxw_trail_placement(tree, &trail, ray.origin, ray.direction);
    const bxw_surface found = bxw_shape_is_flat(face.shape)
                                  ? bxw_ray_surface(tree, &trail, ray.origin, ray.direction)
                                  : bxw_hit_solid(&at, face, 0, !leaves);
    trail.measure = found.contact.measure;
    return job->batch.precise ? rays_surface64(job, row, &trail, &ray, found)
                              : batch_widen(&trail, found);
}

// ---- One wide8 mesh of two-sided triangles

// The walk is done at once if the sink wants nothing.
BXW_SHARED list_sink hits_start_bare(const bxw_ray_job *job, uint32_t row, bxw_ray_walk *walk) {
    const list_sink sink = list_open(&job->list, row, hits_words(false, 0));
    bxw_ray_stop(walk);
    if (list_is_wanted(&sink)) {
        rays_start_in_mesh(true, job, row, walk);
    }
    return sink;
}

BXW_SHARED list_item hits_bare_item(const bxw_tree_data *tree, float t, uint32_t record) {
    list_item item = item_of_float(t, tree->faces[record] << 1);
    item.words[2] = record;
    return item;
}

BXW_SHARED void hits_test_bare(const bxw_tree_data *tree, bxw_ray_walk *walk, list_sink *sink) {
    const uint32_t record = bxw_faces_take(&walk->faces);
    const float t = hits_crossing(walk, bxw_tree_triangle(BXW_LAYOUT_WIDE8, tree, record)).measure;
    if (!isnan(t) && tree->faces[record] != walk->ignored_face) {
        const list_item item = hits_bare_item(tree, t, record);
        list_put(sink, &item);
    }
}

// Counting needs no t in double.
BXW_SHARED bool hits_take_bare_search(const bxw_ray_job *job) {
    return batch_is_bare_wide8(&job->batch) && !(job->batch.precise && job->list.items);
}

// ---- Any tree

BXW_SHARED void hits_test(const bxw_ray_job *job, uint32_t row, bxw_cast_state *cast,
                          bxw_ray_walk *walk, list_sink *sink) {
    const bxw_batch *batch = &job->batch;
    bxw_trail *trail = &cast->scene.trail;
    const bxw_tree_data *mesh = trail->mesh;
    trail->record = bxw_faces_take(&walk->faces);
    const bxw_record record = bxw_tree_record(mesh->layout, mesh, trail->record);
    const bxw_primitive face = bxw_record_primitive(&record);
    bxw_contact contact = {NAN, 0, 0};
    float exit = NAN;
    if (bxw_shape_is_flat(face.shape)) {
        contact = hits_crossing(walk, face.corners);
    } else {
        const bxw_span span =
            bxw_ray_solid(walk->line.origin, cast->scene.frames[trail->depth].direction, face);
        contact.measure = span.enter <= span.exit ? span.enter : NAN;
        exit = span.exit;
    }
    for (uint32_t side = 0; side < 2 && !isnan(contact.measure); side++, contact.measure = exit) {
        if (bxw_cast_admits(cast, walk, trail->record, &record, contact, side != 0)) {
            const double t = batch->precise && !list_only_counts(sink)
                                 ? hits_surface(job, row, *trail, side != 0).contact.measure
                                 : contact.measure;
            list_item item =
                item_make(batch, item_measure_words(batch->precise), t, trail,
                          bxw_tree_face(mesh->layout, mesh, trail->record) << 1 | side);
            item.words[job->list.words - 1] = trail->record;
            list_put(sink, &item);
        }
    }
}

BXW_SHARED void hits_step(const bxw_ray_job *job, uint32_t row) {
    list_sink sink = list_open(&job->list, row, job->list.words);
    if (!list_is_wanted(&sink)) {
        return;
    }
    const bxw_ray ray = rays_listed(job, row);
    bxw_cast_state cast;
    cast.ignore = bxw_no_name();
    cast.scene.trail = bxw_no_trail();
    bxw_ray_walk walk;
    memset(&walk, 0, sizeof walk);
    bxw_stack stack;
    for (bxw_cast_start(&cast, &walk, job->batch.data, ray.origin, &ray); cast.scene.size;) {
        for (bool inside = bxw_cast_advance(BXW_ANY_MESH, &cast, &walk);
             inside && !bxw_ray_done(&walk);) {
            if (!walk.faces.pending) {
                bxw_cast_visit_node(BXW_ANY_MESH, &walk, &stack, cast.scene.trail.mesh);
            }
            while (walk.faces.pending) {
                hits_test(job, row, &cast, &walk, &sink);
            }
        }
    }
    list_close(&job->list, row, &sink);
}

// ---- Outputs

BXW_SHARED bool hits_want_surfaces(const bxw_ray_job *job) {
    return job->batch.uv.data || job->batch.normal.data || job->front.data;
}

// `surfaces` is a constant, since the rest is a small fraction of their code.
BXW_SHARED void hits_finish(bool surfaces, const bxw_ray_job *job, uint32_t place) {
    const bxw_batch *batch = &job->batch;
    if (!list_holds(&job->list, place)) {
        return;
    }
    const uint32_t *words = list_words_at(&job->list, place);
    const uint32_t measure_words = item_measure_words(batch->precise);
    const uint32_t *path = words + measure_words;
    const uint32_t last = path[batch->nesting];
    const bxw_trail trail = item_trail(batch, path, path[batch->nesting + 1]);
    array_set_real(&batch->measure, place, 0, item_measure(words, measure_words));
    batch_store_name(batch, place, bxw_primitive_name(batch->data, &trail, last >> 1));
    if (surfaces) {
        const bxw_surface64 surface =
            hits_surface(job, list_row_at(&job->list, place), trail, last & 1U);
        batch_store_surface(batch, place, surface);
        array_set_integer(&job->front, place, 0, surface.front);
    }
}

#endif
