#include "contacts.h"

#include <stddef.h>
#include <string.h>

bxw_encounter encounter_of(const bxw_tree *first, const bxw_tree *second, pose *poses, int count,
                           format how) {
    bxw_poses *views = poses ? scratch(1, sizeof *views) : NULL;
    if (poses) {
        views->matrices = input_array((table){poses, sizeof *poses, count, 12}, how.real, how).view;
    }
    return (bxw_encounter){first, second, views, count};
}

static int pose_count_of(bxw_encounter encounter) {
    return encounter.poses ? (int)encounter.pose_count : 1;
}

// ---- Lists

void add_pair(pair_list *list, pair added) {
    if (list->count == list->room) {
        list->room = (2 * list->room) + 64;
        pair *larger = scratch(list->room, sizeof added);
        list->pairs =
            list->count ? memcpy(larger, list->pairs, list->count * sizeof added) : larger;
    }
    list->pairs[list->count++] = added;
}

static int compare_pairs(const void *one, const void *other) {
    const double *a = one, *b = other;
    for (size_t k = 0; k < sizeof(pair) / sizeof *a; k++) {
        if (a[k] != b[k]) {
            return a[k] < b[k] ? -1 : 1;
        }
    }
    return 0;
}

void sort_pairs(pair_list *list) {
    if (list->count) {
        qsort(list->pairs, list->count, sizeof(pair), compare_pairs);
    }
}

void assert_same_pairs(pair_list found, pair_list expected) {
    for (int i = 0; i < found.count && i < expected.count; i++) {
        const pair *a = &found.pairs[i], *b = &expected.pairs[i];
        if (compare_pairs(a, b)) {
            fail_msg("pair %d is row %g, face %g, vertex %g, and not row %g, face %g, vertex %g", i,
                     a->row, a->face, a->vertices[0], b->row, b->face, b->vertices[0]);
        }
    }
    assert_int_equal(found.count, expected.count);
}

static pair_call prepare_pairs_on(bxw_context *context, pair_query asked, int capacity,
                                  format how) {
    bxw_tree_info info;
    assert_ok(bxw_tree_describe(context, asked.encounter.first, &info, &last_error));
    pair_call made = {asked, (int)info.face_count * pose_count_of(asked.encounter),
                      .capacity = capacity};
    made.offsets = output_array((table){.rows = made.rows + 1, .columns = 1}, BXW_INT64, how);
    if (capacity) {
        made.faces = output_array((table){.rows = capacity, .columns = 1}, integer_type(how), how);
        made.vertices =
            output_array((table){.rows = capacity, .columns = 4}, integer_type(how), how);
    }
    return made;
}

pair_call prepare_pairs(pair_query asked, int capacity, format how) {
    return prepare_pairs_on(suite.context, asked, capacity, how);
}

bxw_status issue_pairs(bxw_context *context, const pair_call *prepared) {
    const pair_query *asked = &prepared->asked;
    const bxw_list list = {.offsets = prepared->offsets.view, .capacity = prepared->capacity};
    if (asked->kind < VERTEX_FACE) {
        return (asked->kind == CANDIDATES ? bxw_tree_candidate_pairs : bxw_tree_intersecting_pairs)(
            context, &asked->encounter, &list, prepared->capacity ? &prepared->faces.view : NULL,
            &last_error);
    }
    const bxw_proximity proximity = {asked->encounter.first, asked->encounter.second, asked->margin,
                                     asked->ends[0], asked->ends[1]};
    const bxw_near_pairs pairs = {prepared->vertices.view, prepared->faces.view};
    return (asked->kind == EDGE_EDGE ? bxw_tree_edge_pairs : bxw_tree_vertex_face_pairs)(
        context, &proximity, &list, prepared->capacity ? &pairs : NULL, &last_error);
}

double *read_offsets(const pair_call *finished) {
    double *offsets = scratch(finished->rows + 1, sizeof *offsets);
    read_array(&finished->offsets, (table){offsets, sizeof *offsets, finished->rows + 1, 1});
    return offsets;
}

pair_list read_pairs(const pair_call *finished) {
    const double *offsets = read_offsets(finished);
    const int count = (int)fmin(offsets[finished->rows], finished->capacity);
    pair *pairs = scratch(count + 1, sizeof *pairs);
    read_array(&finished->faces, (table){&pairs->face, sizeof *pairs, count, 1});
    read_array(&finished->vertices, (table){pairs->vertices, sizeof *pairs,
                                            finished->asked.kind < VERTEX_FACE ? 0 : count, 4});
    for (int i = 0, row = 0; i < count; i++) {
        while (offsets[row + 1] <= i) {
            row++;
        }
        pairs[i].row = row;
    }
    return (pair_list){pairs, count, count};
}

static double *finish_pairs(bxw_context *context, const pair_call *prepared) {
    assert_ok(issue_pairs(context, prepared));
    assert_ok(bxw_context_wait(context, &last_error));
    return read_offsets(prepared);
}

pair_list ask_pairs_on(bxw_context *context, pair_query asked, format how) {
    const pair_call counting = prepare_pairs_on(context, asked, 0, how);
    const double *counted = finish_pairs(context, &counting);
    const pair_call listing =
        prepare_pairs_on(context, asked, (int)counted[counting.rows] + 3, how);
    assert_memory_equal(finish_pairs(context, &listing), counted,
                        (counting.rows + 1) * sizeof *counted);
    return read_pairs(&listing);
}

pair_list ask_pairs(pair_query asked) {
    return ask_pairs_on(suite.context, asked, RESIDENT);
}

// ---- An answer for each pose

static const struct {
    size_t offset;
    int columns;
    enum { REAL, FACE, FLAG } kind;
} verdict_fields[VERDICT_OUTPUTS] = {
    {offsetof(verdict, distance), 1, REAL},  {offsetof(verdict, faces[0]), 1, FACE},
    {offsetof(verdict, faces[1]), 1, FACE},  {offsetof(verdict, points[0]), 3, REAL},
    {offsetof(verdict, points[1]), 3, REAL}, {offsetof(verdict, distance_alone), 1, REAL},
    {offsetof(verdict, surfaces), 1, FLAG},  {offsetof(verdict, solids), 1, FLAG},
};

// One tree has no `solids`.
static int output_count_of(bxw_encounter encounter) {
    return VERDICT_OUTPUTS - !encounter.second;
}

verdict_call prepare_verdicts(bxw_encounter encounter, double max_distance, format how) {
    verdict_call made = {.encounter = encounter, .count = pose_count_of(encounter)};
    if (max_distance != INFINITY) {
        made.max_distance =
            input_array((table){&max_distance, 0, made.count, 1}, BXW_FLOAT64, how).view;
    }
    const bxw_type types[] = {how.real_output, integer_type(how), BXW_UINT8};
    for (int k = 0; k < output_count_of(encounter); k++) {
        const table shape = {.rows = made.count, .columns = verdict_fields[k].columns};
        made.outputs[k] = output_array(shape, types[verdict_fields[k].kind], how);
    }
    return made;
}

bxw_status issue_verdicts(bxw_context *context, const verdict_call *prepared) {
    const bxw_encounter *encounter = &prepared->encounter;
    const array *out = prepared->outputs;
    const bxw_clearance all = {out[0].view, out[1].view, out[2].view, out[3].view, out[4].view};
    const bxw_clearance alone = {.distance = out[5].view};
    const bxw_collisions collisions = {out[6].view, out[7].view};
    const bool failed =
        bxw_tree_clearance(context, encounter, prepared->max_distance, &all, &last_error) ||
        bxw_tree_clearance(context, encounter, prepared->max_distance, &alone, &last_error) ||
        bxw_tree_collide(context, encounter, &collisions, &last_error);
    return failed ? last_error.status : BXW_OK;
}

verdict *read_verdicts(const verdict_call *finished) {
    verdict *verdicts = scratch(finished->count + 1, sizeof *verdicts);
    for (int k = 0; k < output_count_of(finished->encounter); k++) {
        read_array(&finished->outputs[k],
                   (table){(char *)verdicts + verdict_fields[k].offset, sizeof *verdicts,
                           finished->count, verdict_fields[k].columns});
    }
    return verdicts;
}

verdict *ask_verdicts(bxw_context *context, bxw_encounter encounter, double max_distance,
                      format how) {
    const verdict_call prepared = prepare_verdicts(encounter, max_distance, how);
    assert_ok(issue_verdicts(context, &prepared));
    assert_ok(bxw_context_wait(context, &last_error));
    return read_verdicts(&prepared);
}

void assert_same_verdicts(const verdict *found, const verdict *expected, int count) {
    assert_memory_equal(found, expected, count * sizeof *found);
}
