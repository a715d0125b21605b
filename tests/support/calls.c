#include "calls.h"

#include <boxwood/saved.h>
#include <string.h>

static void destroy_context(void *context) {
    bxw_context_destroy(context);
}

static void destroy_tree(void *tree) {
    bxw_tree_destroy(tree);
}

static void destroy_workspace(void *workspace) {
    bxw_workspace_destroy(workspace);
}

bxw_context *new_context(const bxw_context_options *options) {
    bxw_context *context = NULL;
    assert_ok(bxw_context_create(options, &context, &last_error));
    return defer(destroy_context, context);
}

bxw_context *cpu_context(int thread_count) {
    bxw_context_options options = bxw_context_defaults();
    options.thread_count = thread_count;
    return new_context(&options);
}

// The cap is read when a context is made, so the baseline's own contexts must not see it.
// NOLINTBEGIN(concurrency-mt-unsafe): only the main thread calls it.
bxw_context *context_capped_at(const char *instruction_set) {
    const char *outer = getenv("BOXWOOD_CPU");
    const char *kept = defer(free, strdup(outer ? outer : "avx512"));
    setenv("BOXWOOD_CPU", instruction_set, 1);
    bxw_context *context = cpu_context(0);
    setenv("BOXWOOD_CPU", kept, 1);
    return context;
}
// NOLINTEND(concurrency-mt-unsafe)

bxw_view vertices_of(const mesh *shape, format how) {
    const table vertices = {shape->vertices, sizeof(vec), shape->vertex_count, 3};
    return input_array(vertices, how.real, how).view;
}

bxw_geometry geometry_of(const mesh *shape, format how) {
    const table faces = {shape->faces, sizeof *shape->faces, shape->face_count, 3};
    const bxw_view indices = input_array(faces, integer_type(how), how).view;
    return (bxw_geometry){.vertices = vertices_of(shape, how),
                          .vertex_count = shape->vertex_count,
                          .indices = indices,
                          .face_count = shape->face_count};
}

bxw_tree *adopt(bxw_context *context, bxw_tree *tree) {
    defer(destroy_tree, tree);
    assert_ok(bxw_tree_validate(context, tree, &last_error));
    return tree;
}

bxw_tree *build_on(bxw_context *context, bxw_geometry geometry, const bxw_build_options *options) {
    bxw_tree *tree = NULL;
    assert_ok(bxw_tree_build(context, &geometry, options, &tree, &last_error));
    return adopt(context, tree);
}

bxw_workspace *new_workspace(bxw_context *context, bxw_tree *tree) {
    bxw_workspace *workspace = NULL;
    assert_ok(bxw_workspace_create(context, tree, &workspace, &last_error));
    return defer(destroy_workspace, workspace);
}

bxw_tree *build_with(const mesh *shape, bxw_build_options options) {
    return build_on(suite.context, geometry_of(shape, PLAIN), &options);
}

bxw_tree *build_as(const mesh *shape, format how) {
    return build_on(suite.context, geometry_of(shape, how), &suite.build_options);
}

bxw_tree *build(const mesh *shape) {
    return build_as(shape, PLAIN);
}

void assert_sound(const bxw_tree *tree) {
    assert_ok(bxw_tree_check(suite.context, tree, &last_error));
    assert_ok(bxw_tree_validate(suite.context, tree, &last_error));
}

void refit(bxw_tree *tree, const mesh *shape, format how) {
    const bxw_view vertices = vertices_of(shape, how);
    assert_ok(bxw_tree_refit(suite.context, tree, vertices, shape->vertex_count, &last_error));
    assert_sound(tree);
}

void rebuild(bxw_tree *tree, const mesh *shape, format how, bxw_workspace *workspace) {
    const bxw_geometry geometry = geometry_of(shape, how);
    assert_ok(bxw_tree_rebuild(suite.context, tree, &geometry, workspace, &last_error));
    assert_sound(tree);
}

bxw_tree_info describe(const bxw_tree *tree) {
    bxw_tree_info info;
    assert_ok(bxw_tree_describe(suite.context, tree, &info, &last_error));
    return info;
}

double sah_cost_with(const mesh *shape, bxw_build_options options) {
    return describe(build_with(shape, options)).sah_cost;
}

void assert_build_fails(bxw_geometry geometry, bxw_build_options options, bxw_status status,
                        const char *words) {
    bxw_tree *tree = (bxw_tree *)&options;
    assert_fails(bxw_tree_build(suite.context, &geometry, &options, &tree, &last_error), status,
                 words);
    assert_null(tree);
    assert_int_equal(bxw_tree_build(suite.context, &geometry, &options, &tree, NULL), status);
}

void assert_like_a_new_tree(const bxw_tree *tree, const mesh *shape) {
    const bxw_tree_info found = describe(tree), fresh = describe(build(shape));
    assert_int_equal(found.builder, fresh.builder);
    assert_int_equal(found.layout, fresh.layout);
    assert_int_equal(found.face_count, fresh.face_count);
    assert_int_equal(found.inactive_count, fresh.inactive_count);
    for (int axis = 0; axis < 3; axis++) {
        assert_exactly(found.lower[axis], fresh.lower[axis]);
        assert_exactly(found.upper[axis], fresh.upper[axis]);
    }
    assert_near(found.sah_cost, fresh.sah_cost, 0.02 * fresh.sah_cost);
}

enum { FOR_RAYS = 1 << RAYS, FOR_POINTS = 1 << POINTS, FOR_BOTH = FOR_RAYS | FOR_POINTS };

static const struct {
    size_t offset;
    int columns, kinds;
    enum { REAL, INTEGER, FLAG } element;
} output_fields[OUTPUT_COUNT] = {
    [OUTPUT_VALUE] = {offsetof(answer, value), 1, FOR_BOTH, REAL},
    [OUTPUT_FACE] = {offsetof(answer, face), 1, FOR_BOTH, INTEGER},
    [OUTPUT_UV] = {offsetof(answer, u), 2, FOR_BOTH, REAL},
    [OUTPUT_NORMAL] = {offsetof(answer, normal), 3, FOR_BOTH, REAL},
    [OUTPUT_POINT] = {offsetof(answer, point), 3, FOR_POINTS, REAL},
    [OUTPUT_FRONT] = {offsetof(answer, front), 1, FOR_RAYS, FLAG},
    [OUTPUT_OCCLUDED] = {offsetof(answer, occluded), 1, FOR_RAYS, FLAG},
    [OUTPUT_STEPS] = {offsetof(answer, steps), 1, FOR_RAYS, INTEGER},
    [OUTPUT_GEOMETRY] = {offsetof(answer, geometry), 1, FOR_BOTH, INTEGER},
    [OUTPUT_INSTANCES] = {offsetof(answer, instances), 0, FOR_BOTH, INTEGER},
};

// 0 for an output that the call does not have.
static int output_columns(const call *prepared, int index) {
    if (!(output_fields[index].kinds >> prepared->kind & 1) ||
        (index >= OUTPUT_GEOMETRY && !prepared->nesting)) {
        return 0;
    }
    return index == OUTPUT_INSTANCES ? prepared->nesting : output_fields[index].columns;
}

static bxw_view input_field(const batch *queries, size_t offset, int columns, format how) {
    const table values = {(char *)queries->queries + offset, sizeof(query), queries->count,
                          columns};
    return input_array(values, offset >= offsetof(query, ignore) ? integer_type(how) : how.real,
                       how)
        .view;
}

static bxw_view optional_field(const batch *queries, size_t offset, int columns, double absent,
                               format how) {
    for (int i = 0; i < queries->count * columns; i++) {
        if (((const double *)((const char *)&queries->queries[i / columns] +
                              offset))[i % columns] != absent) {
            return input_field(queries, offset, columns, how);
        }
    }
    return (bxw_view){0};
}

call prepare_outputs(query_kind kind, int rows, format how) {
    call made = {.kind = kind, .points.count = rows, .nesting = how.nesting};
    const bxw_type types[] = {[REAL] = how.real_output,
                              [INTEGER] = how.integer == BXW_INT64 ? BXW_INT64 : BXW_INT32,
                              [FLAG] = BXW_UINT8};
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (output_columns(&made, i) && !(how.omitted >> i & 1)) {
            const table shape = {.rows = rows, .columns = output_columns(&made, i)};
            made.outputs[i] = output_array(shape, types[output_fields[i].element], how);
        }
    }
    return made;
}

call prepare_call(const batch *queries, format how) {
    const bxw_view origins = input_field(queries, offsetof(query, origin), 3, how);
    const bxw_view limits = optional_field(queries, offsetof(query, limit), 1, INFINITY, how);
    call made = prepare_outputs(queries->kind, queries->count, how);
    made.rays = (bxw_rays){.count = queries->count, .origins = origins, .t_max = limits};
    made.points =
        (bxw_points){.count = queries->count, .positions = origins, .max_distance = limits};
    if (queries->kind == RAYS) {
        made.rays.directions = input_field(queries, offsetof(query, direction), 3, how);
        made.rays.t_min = optional_field(queries, offsetof(query, t_min), 1, 0, how);
        made.rays.ignore = optional_field(queries, offsetof(query, ignore), 1, -1, how);
        made.rays.ignore_geometry =
            optional_field(queries, offsetof(query, ignore_geometry), 1, 0, how);
    }
    if (how.nesting) {
        made.rays.ignore_instance =
            optional_field(queries, offsetof(query, ignore_instances), how.nesting, -1, how);
        made.rays.selections = made.points.selections =
            (bxw_selections){optional_field(queries, offsetof(query, mask), 1, 255, how),
                             optional_field(queries, offsetof(query, world), 1, 0, how),
                             optional_field(queries, offsetof(query, ignore_group), 1, -1, how)};
    }
    return made;
}

bxw_hits hits_of(const call *prepared) {
    const array *out = prepared->outputs;
    return (bxw_hits){out[OUTPUT_VALUE].view,    out[OUTPUT_FACE].view,     out[OUTPUT_UV].view,
                      out[OUTPUT_NORMAL].view,   out[OUTPUT_FRONT].view,    out[OUTPUT_STEPS].view,
                      out[OUTPUT_GEOMETRY].view, out[OUTPUT_INSTANCES].view};
}

bxw_status issue_call(bxw_context *context, const bxw_tree *tree, const call *prepared,
                      bxw_error *error) {
    const array *out = prepared->outputs;
    if (prepared->kind == POINTS) {
        const bxw_closest closest = {out[OUTPUT_VALUE].view,    out[OUTPUT_FACE].view,
                                     out[OUTPUT_POINT].view,    out[OUTPUT_UV].view,
                                     out[OUTPUT_NORMAL].view,   out[OUTPUT_GEOMETRY].view,
                                     out[OUTPUT_INSTANCES].view};
        return bxw_tree_closest_point(context, tree, &prepared->points, &closest, error);
    }
    // Steps are counted a ray at a time, so the other outputs get a call of their own.
    bxw_hits hits = hits_of(prepared);
    bxw_status status = BXW_OK;
    if (hits.steps.data) {
        status = bxw_tree_raycast(context, tree, &prepared->rays, &(bxw_hits){.steps = hits.steps},
                                  error);
        hits.steps.data = NULL;
    }
    status = status ? status : bxw_tree_raycast(context, tree, &prepared->rays, &hits, error);
    if (status != BXW_OK || !out[OUTPUT_OCCLUDED].block) {
        return status;
    }
    return bxw_tree_occluded(context, tree, &prepared->rays, out[OUTPUT_OCCLUDED].view, error);
}

answer *read_answers(const call *finished) {
    const int count = (int)finished->points.count;
    answer *answers = scratch(count, sizeof *answers);
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (finished->outputs[i].block) {
            read_array(&finished->outputs[i],
                       (table){(char *)answers + output_fields[i].offset, sizeof *answers, count,
                               output_columns(finished, i)});
        }
    }
    return answers;
}

answer *answers_to(bxw_context *context, const bxw_tree *tree, const call *prepared) {
    assert_ok(issue_call(context, tree, prepared, &last_error));
    if (prepared->points.positions.memory == BXW_MEMORY_DEVICE) {
        assert_ok(bxw_context_wait(context, &last_error));
    }
    return read_answers(prepared);
}

answer *ask_as(const bxw_tree *tree, const batch *queries, format how) {
    const call prepared = prepare_call(queries, how);
    return answers_to(suite.context, tree, &prepared);
}

answer *ask(const bxw_tree *tree, const batch *queries) {
    return ask_as(tree, queries, PLAIN);
}

answer ask_one(const bxw_tree *tree, query_kind kind, query asked) {
    const answer found = *ask(tree, &(batch){&asked, 1, kind});
    assert_exactly(found.occluded, kind == RAYS && !is_miss(&found));
    return found;
}

bxw_build_options baseline_options(void) {
    bxw_build_options options = bxw_build_defaults();
    options.builder = BXW_BUILDER_LBVH;
    options.layout = BXW_LAYOUT_BINARY;
    options.pairing = BXW_PAIRING_OFF;
    return options;
}

answer *baseline_answers(const mesh *shape, const batch *queries, format how) {
    const bxw_build_options options = baseline_options();
    bxw_context *context = cpu_context(1);
    const call prepared = prepare_call(queries, how);
    return answers_to(context, build_on(context, geometry_of(shape, how), &options), &prepared);
}

void assert_matches_baseline_in(bxw_type real, bxw_context *context, const bxw_tree *tree,
                                const mesh *shape, int query_count) {
    const format how = {.real = real, .real_output = real};
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const size_t mark = lifetime_mark();
        const batch queries = random_batch(kind, shape, query_count);
        const call prepared = prepare_call(&queries, how);
        assert_same_answers(&queries, answers_to(context, tree, &prepared),
                            baseline_answers(shape, &queries, how));
        release_to(mark);
    }
}

void assert_matches_baseline(bxw_context *context, const bxw_tree *tree, const mesh *shape,
                             int query_count) {
    assert_matches_baseline_in(BXW_FLOAT32, context, tree, shape, query_count);
}

void assert_probes_find(const bxw_tree *tree, int face, double value) {
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const answer found = ask_one(tree, kind, ray(xyz(1, 1, 3), xyz(0, 0, -1)));
        assert_exactly(found.face, face);
        assert_close(found.value, value);
    }
}
