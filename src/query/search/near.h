// The faces near a point, in any tree: the k nearest, all within a radius, and those that meet a
// sphere. They differ only in the room of the sink, and in whether an item has a distance.
#ifndef BOXWOOD_QUERY_SEARCH_NEAR_H
#define BOXWOOD_QUERY_SEARCH_NEAR_H

#include "boxwood/detail/closest.h"
#include "query/search/job.h"

// Faces that are measured in double are still culled in float32, where they and the query have
// moved by a few roundings of their positions. This much of a position is added to a bound.
#define NEAR_MARGIN 0x1p-20F

typedef struct near_query {
    uint32_t row;
    uint32_t own;     // the face to leave out, or BXW_NONE
    bxw_vec position; // in the frame of the search
    double limit;     // negative if the query is not valid
    float bound;      // no face beyond it can still be kept, but for the margin
} near_query;

BXW_SHARED float near_bound(bool in_double, double distance) {
    return in_double ? (float)distance * (1 + NEAR_MARGIN) : (float)distance;
}

BXW_SHARED near_query near_read(bool in_double, const bxw_search_job *job, uint32_t turn) {
    near_query query;
    query.row = search_row(job, turn);
    query.own = job->self ? (uint32_t)job->list.first_row + query.row : BXW_NONE;
    query.position = bxw_array_position(&job->positions, query.row, job->batch.tree.mesh.origin);
    const double limit = bxw_array_real(&job->max_distance, query.row, 0);
    query.limit =
        bxw_in_range(query.position) && limit >= 0 ? fabs(bxw_min64(limit, job->radius)) : -1;
    query.bound = near_bound(in_double, query.limit);
    return query;
}

// A sink that is full of distances keeps nothing beyond its greatest.
BXW_SHARED void near_put(uint32_t measure_words, near_query *query, list_sink *sink,
                         const list_item *item, bool may_shrink) {
    list_put(sink, item);
    if (may_shrink && list_is_full(sink)) {
        const list_item greatest = list_greatest(sink);
        query->bound = near_bound(measure_words == 2, item_measure(greatest.words, measure_words));
    }
}

// A sphere is searched in double too, though its items have no distance.
BXW_SHARED bool near_is_in_double(const bxw_search_job *job) {
    return job->measure_words != 1;
}

// ---- What the searches of one mesh share. `in_double` is a constant.

BXW_SHARED float near_margin(bool in_double, const near_query *query) {
    return in_double ? NEAR_MARGIN * bxw_magnitude(query->position) : 0;
}

BXW_SHARED list_sink near_open(bool in_double, const bxw_search_job *job, const near_query *query) {
    return list_open(&job->list, query->row, in_double ? job->list.words : 2);
}

// Takes an item of a distance and a face.
BXW_SHARED void near_keep(bool in_double, const bxw_search_job *job, near_query *query,
                          list_sink *sink, list_item item) {
    item.words[0] = in_double && !job->measure_words ? item.words[2] : item.words[0];
    near_put(item_measure_words(in_double), query, sink, &item, job->list.length != 0);
}

// A walk of one mesh, which is over at once if there is nothing to find.
BXW_SHARED bxw_nearest_walk near_start(const list_sink *sink, const near_query *query) {
    const bxw_nearest_walk walk = {
        list_is_wanted(sink) && query->limit >= 0 ? 0 : BXW_NONE, 0, {0, 0, 0}};
    return walk;
}

// With the bits of bxw_point_axis.
BXW_SHARED float near_length(bxw_vec gap) {
    const float shrink = bxw_normaliser(bxw_magnitude(gap));
    return bxw_length(bxw_scale(gap, shrink)) * bxw_normaliser(shrink);
}

// ---- One wide8 mesh of triangles

// A sphere surely meets a triangle if it holds a corner by more than the margin.
BXW_SHARED bool near_holds_corner(const near_query *query, bxw_triangle triangle, float margin) {
    const bxw_vec a = bxw_subtract(triangle.a, query->position);
    const bxw_vec b = bxw_subtract(triangle.b, query->position);
    const bxw_vec c = bxw_subtract(triangle.c, query->position);
    const float least = bxw_min(bxw_min(bxw_dot(a, a), bxw_dot(b, b)), bxw_dot(c, c));
    const float inner = fmaf(bxw_magnitude3(a, b, c), -BXW_PAD_PER_SIZE, query->bound - margin);
    return inner > 0 && least + FLT_MIN < inner * inner * (1 - BXW_PAD_PER_SIZE);
}

// As near_try. `in_double` is a constant.
BXW_SHARED void near_try_bare(bool in_double, const bxw_search_job *job, near_query *query,
                              list_sink *sink, uint32_t index) {
    const bxw_tree_data *tree = &job->batch.tree;
    const bxw_record record = bxw_tree_record(BXW_LAYOUT_WIDE8, tree, index);
    const bxw_triangle triangle = bxw_record_triangle(&record);
    list_item item;
    if (!in_double) {
        const float distance = bxw_point_triangle(query->position, triangle).measure;
        if (!(distance <= query->bound)) {
            return;
        }
        item = item_of_float(distance, tree->faces[index]);
    } else {
        const double distance = bxw_point_triangle64(bxw_array_vec64(&job->positions, query->row),
                                                     batch_record64(&tree->mesh, record).corners)
                                    .measure;
        if (!(distance <= query->limit)) {
            return;
        }
        item = item_of_double(distance, tree->faces[index]);
    }
    near_keep(in_double, job, query, sink, item);
}

BXW_SHARED void near_search_bare(bool in_double, const bxw_search_job *job, uint32_t turn) {
    const bxw_tree_data *tree = &job->batch.tree;
    near_query query = near_read(in_double, job, turn);
    const float margin = near_margin(in_double, &query);
    list_sink sink = near_open(in_double, job, &query);
    bxw_stack stack;
    uint32_t waiting[SEARCH_WAITING];
    for (bxw_nearest_walk walk = near_start(&sink, &query); search_goes_on(&walk);) {
        uint32_t count = 0;
        while (count < SEARCH_WAITING && search_goes_on(&walk)) {
            if (!walk.faces.pending) {
                bxw_nearest_step(BXW_LAYOUT_WIDE8, &walk, &stack, tree, query.position,
                                 query.bound + margin, 1);
            }
            while (count < SEARCH_WAITING && walk.faces.pending) {
                const uint32_t index = bxw_faces_take(&walk.faces);
                const bxw_triangle triangle = bxw_tree_triangle(BXW_LAYOUT_WIDE8, tree, index);
                waiting[count] = index;
                if (in_double && !job->measure_words &&
                    near_holds_corner(&query, triangle, margin)) {
                    search_put_face(&sink, tree, index);
                } else {
                    count += !isnan(triangle.a.x) &&
                             bxw_nearest_screen(triangle, query.position, query.bound + margin, 1);
                }
            }
        }
        for (uint32_t k = 0; k < count; k++) {
            near_try_bare(in_double, job, &query, &sink, waiting[k]);
        }
    }
    list_close(&job->list, query.row, &sink);
}

// ---- Any tree

typedef struct near_walk {
    bool in_double;
    bxw_placement at;
    bxw_placement64 at64;
    bxw_scene_walk scene;
} near_walk;

// The bound with its margin, in the scene's units, for a tree this many instances down.
BXW_SHARED float near_reach(const near_walk *walk, const near_query *query, uint32_t depth) {
    const bxw_frame *frames = walk->scene.frames;
    float lengths = 0;
    for (uint32_t level = 0; walk->in_double && level <= depth; level++) {
        lengths += bxw_magnitude(frames[level].position) / frames[level].stretch;
    }
    return fmaf(lengths, NEAR_MARGIN * frames[depth].anisotropy, query->bound);
}

BXW_SHARED bool near_is_inside(bxw_vec64 point, bxw_primitive64 solid) {
    const bxw_vec64 offset = bxw_subtract64(point, solid.corners.a);
    if (bxw_shape_is_box(solid.shape)) {
        const bxw_vec64 room = bxw_least64(offset, bxw_subtract64(solid.corners.b, point));
        return room.x >= 0 && room.y >= 0 && room.z >= 0;
    }
    const bxw_vec64 axis = bxw_subtract64(solid.corners.b, solid.corners.a);
    return !bxw_shape_is_flat(solid.shape) &&
           bxw_point_edge64(offset, axis).measure <= solid.radius * solid.radius;
}

// NaN if the record is inactive, or beyond the limit.
BXW_SHARED double near_measure(const bxw_search_job *job, const near_walk *walk,
                               const near_query *query, const bxw_record *record) {
    if (!walk->in_double) {
        const float distance =
            bxw_nearest_on(&walk->at, bxw_record_primitive(record)).contact.measure;
        return distance <= (float)query->limit ? distance : NAN;
    }
    if (isnan(record->corners[0].position.x)) {
        return NAN;
    }
    const bxw_primitive64 face = batch_record64(&walk->scene.trail.mesh->mesh, *record);
    const double distance = !job->measure_words && near_is_inside(walk->at64.position, face)
                                ? 0
                                : bxw_nearest_on64(&walk->at64, face).contact.measure;
    return distance <= query->limit ? distance : NAN;
}

// Of a quad's halves the nearer is listed, or on a tie the first.
BXW_SHARED void near_try(const bxw_search_job *job, const near_walk *walk, near_query *query,
                         list_sink *sink, uint32_t index) {
    const bxw_trail *trail = &walk->scene.trail;
    bxw_record record = bxw_tree_record(trail->mesh->layout, trail->mesh, index);
    const bxw_primitive face = bxw_record_primitive(&record);
    if (bxw_shape_is_flat(face.shape) &&
        !bxw_nearest_screen(face.corners, walk->at.position,
                            near_reach(walk, query, trail->depth) * walk->at.stretch,
                            bxw_closest_slack(&walk->scene))) {
        return;
    }
    const search_half half = search_half_of(trail->mesh, index);
    double distances[2] = {NAN, NAN};
    for (int turn = 0; turn < 2; turn++) {
        distances[turn] = near_measure(job, walk, query, &record);
        if (turn || half.other == BXW_NONE || isnan(distances[0])) {
            break;
        }
        record = bxw_mesh_record(&trail->mesh->mesh, half.other);
    }
    const bool loses =
        half.other == half.first ? distances[1] <= distances[0] : distances[1] < distances[0];
    if (!isnan(distances[0]) && !loses && half.first != query->own) {
        const list_item item =
            item_make(&job->batch, job->measure_words, distances[0], trail, half.first);
        near_put(job->measure_words, query, sink, &item, job->list.length != 0);
    }
}

BXW_SHARED void near_in_mesh(const bxw_search_job *job, near_walk *walk, near_query *query,
                             list_sink *sink) {
    const bxw_trail *trail = &walk->scene.trail;
    walk->at = bxw_closest_placement(&walk->scene);
    if (walk->in_double) {
        walk->at64 =
            batch_placement64(job->batch.data, trail, bxw_array_vec64(&job->positions, query->row),
                              bxw_vec_make64(0, 0, 0));
    }
    const bxw_start start = bxw_scene_mesh_start(BXW_ANY_MESH, &walk->scene);
    bxw_nearest_walk mesh = {start.node, 0, start.faces};
    bxw_stack stack;
    while (search_goes_on(&mesh)) {
        if (!mesh.faces.pending) {
            const float reach = near_reach(walk, query, trail->depth) * walk->at.stretch;
#define NEAR_VISIT(layout)                                                                         \
    bxw_nearest_step(layout, &mesh, &stack, trail->mesh, walk->at.position, reach,                 \
                     bxw_closest_slack(&walk->scene))
            BXW_FOR_LAYOUT(trail->mesh->layout, NEAR_VISIT);
        }
        while (mesh.faces.pending) {
            near_try(job, walk, query, sink, bxw_faces_take(&mesh.faces));
        }
    }
}

BXW_SHARED void near_step(const bxw_search_job *job, uint32_t turn) {
    near_walk walk;
    memset(&walk.at64, 0, sizeof walk.at64);
    walk.in_double = near_is_in_double(job);
    near_query query = near_read(walk.in_double, job, turn);
    list_sink sink = list_open(&job->list, query.row, job->list.words);
    const bool searches =
        list_is_wanted(&sink) && !search_is_undefined(job, query.row, &sink) && query.limit >= 0;
    bxw_scene_walk *scene = &walk.scene;
    scene->trail = bxw_no_trail();
    bxw_scene_start(scene, job->batch.data, query.position, bxw_vec_make(0, 0, 0),
                    batch_selection(&job->batch, query.row), searches);
    while (scene->size) {
        const uint32_t level = scene->tasks[scene->size - 1].first >> BXW_TASK_LEVEL;
        if (bxw_scene_step(BXW_PROBE_POINT, scene, 0, near_reach(&walk, &query, level))) {
            near_in_mesh(job, &walk, &query, &sink);
        }
    }
    list_close(&job->list, query.row, &sink);
}

#endif
