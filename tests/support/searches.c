#include "searches.h"

#include "random.h"

#include <string.h>

search_call prepare_search(search asked, int capacity, format how) {
    const int rows = asked.queries.count;
    format inputs = how;
    inputs.omitted = ~0U;
    capacity = asked.kind == NEAREST ? rows * asked.k : capacity;
    how.omitted |= 1U << OUTPUT_STEPS | 1U << OUTPUT_OCCLUDED | (capacity ? 0 : ~0U);
    if (asked.kind != ALL_HITS) {
        how.omitted |= 1U << OUTPUT_UV | 1U << OUTPUT_NORMAL | 1U << OUTPUT_FRONT;
        how.omitted |= (unsigned)(asked.kind >= IN_SPHERES) << OUTPUT_VALUE;
    }
    return (search_call){
        asked, prepare_call(&asked.queries, inputs), prepare_outputs(RAYS, capacity, how),
        output_array((table){.rows = rows + 1, .columns = 1}, BXW_INT64, how), capacity};
}

bxw_status issue_search(bxw_context *context, const bxw_tree *tree, const search_call *prepared,
                        const bxw_list *list) {
    const search asked = prepared->asked;
    const bxw_rays *rays = &prepared->inputs.rays;
    const bxw_points *points = &prepared->inputs.points;
    const bxw_boxes boxes = {rays->count, rays->origins, rays->directions, asked.face_boxes,
                             rays->selections};
    const bxw_hits hits = hits_of(&prepared->items);
    const bxw_found found = {hits.face, hits.t, hits.geometry, hits.instance};
    const bxw_list own = {.offsets = prepared->offsets.view, .capacity = prepared->capacity};
    bxw_error *error = &last_error;
    list = list ? list : &own;
    switch (asked.kind) {
    case ALL_HITS:
        return bxw_tree_all_hits(context, tree, rays, list, &hits, error);
    case NEAREST:
        return asked.self ? bxw_tree_self_nearest(context, tree, points->max_distance, asked.k,
                                                  &found, error)
                          : bxw_tree_nearest(context, tree, points, asked.k, &found, error);
    case WITHIN:
        return asked.self
                   ? bxw_tree_self_within(context, tree, points->max_distance, asked.radius, list,
                                          &found, error)
                   : bxw_tree_within(context, tree, points, asked.radius, list, &found, error);
    case IN_SPHERES:
        return bxw_tree_overlap_spheres(context, tree, points, asked.radius, list, &found, error);
    default:
        return bxw_tree_overlap_boxes(context, tree, &boxes, list, &found, error);
    }
}

lists read_lists(const search_call *finished) {
    const search asked = finished->asked;
    const int rows = asked.queries.count;
    lists found = {scratch(rows + 1, sizeof(double)), NULL, rows, 0};
    if (asked.kind == NEAREST) {
        for (int row = 0; row <= rows; row++) {
            found.offsets[row] = row * asked.k;
        }
    } else {
        read_array(&finished->offsets, (table){found.offsets, sizeof(double), rows + 1, 1});
    }
    call written = finished->items;
    written.points.count = found.count = (int)fmin(found.offsets[rows], finished->capacity);
    found.items = read_answers(&written);
    return found;
}

lists search_with_room(bxw_context *context, const bxw_tree *tree, search asked, int capacity,
                       format how) {
    const search_call prepared = prepare_search(asked, capacity, how);
    assert_ok(issue_search(context, tree, &prepared, NULL));
    assert_ok(bxw_context_wait(context, &last_error));
    return read_lists(&prepared);
}

lists search_on(bxw_context *context, const bxw_tree *tree, search asked, format how) {
    const lists counted = search_with_room(context, tree, asked, 0, how);
    if (asked.kind == NEAREST) {
        return counted;
    }
    const lists found =
        search_with_room(context, tree, asked, (int)counted.offsets[counted.rows] + 3, how);
    assert_same_lists(counted, found);
    return found;
}

lists search_model(const model *described, search asked, format how) {
    return search_on(suite.context, described->tree, asked, named(described, how));
}

lists search_one(model *described, search asked, query only) {
    build_model(described);
    asked.queries = (batch){&only, 1, RAYS};
    return search_model(described, asked, PLAIN);
}

void assert_same_lists(lists found, lists expected) {
    assert_int_equal(found.rows, expected.rows);
    for (int row = 0; row <= found.rows; row++) {
        assert_exactly(found.offsets[row], expected.offsets[row]);
    }
    assert_true(found.count <= expected.count);
    for (int i = 0; i < found.count; i++) {
        const answer *own = &found.items[i], *other = &expected.items[i];
        if (memcmp((const void *)own, (const void *)other, sizeof *own) != 0) {
            fail_msg("item %d is face %.0f at %.17g, and should be face %.0f at %.17g", i,
                     own->face, own->value, other->face, other->value);
        }
    }
}

void assert_items(lists found, int count, const int *faces, const double *values) {
    assert_int_equal(found.count, count);
    for (int i = 0; i < count; i++) {
        assert_exactly(found.items[i].face, faces[i]);
        assert_true(!values || found.items[i].value == values[i]);
    }
}

query box_query(vec lower, vec upper) {
    return ray(lower, upper);
}

search random_search(search_kind kind, const model *described, int count) {
    const search made = {
        kind, model_batch(kind == ALL_HITS || kind == IN_BOXES ? RAYS : POINTS, described, count),
        .k = 5, .radius = 0.5};
    for (int i = 0; i < count && kind >= WITHIN; i++) {
        query *asked = &made.queries.queries[i];
        const double size = i % 16 ? exp2(random_between(-6, 0)) : 0;
        const vec sides = rounded(scale(absolute(random_vec()), size));
        asked->limit = kind != IN_BOXES && i % 4 ? to_float32(size) : INFINITY;
        asked->direction = add(asked->origin, sides);
        if (distance(asked->origin, rounded(asked->origin)) == 0) {
            asked->direction = rounded(asked->direction);
        }
    }
    return made;
}

search self_search(search_kind kind, const model *cloud) {
    const search made = {kind, batch_with_room(POINTS, cloud->parts->face_count), .k = 5,
                         .radius = 0.25, .self = true};
    for (int i = 0; i < made.queries.count; i++) {
        made.queries.queries[i] = point(ZERO);
        made.queries.queries[i].origin = *corner(cloud->parts, i, 0);
    }
    return made;
}

part cloud_of(vec *points, int count) {
    return (part){
        .shape = BXW_SHAPE_POINTS, .vertices = points, .vertex_count = count, .face_count = count};
}
