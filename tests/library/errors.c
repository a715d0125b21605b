// A bad argument is an error whose message names it.
#include "calls.h"

// Each of these spoils one field of a fresh copy of good arguments.
#define assert_bad_build(change, status, words)                                                    \
    do {                                                                                           \
        struct {                                                                                   \
            bxw_geometry geometry;                                                                 \
            bxw_build_options options;                                                             \
        } bad = {good, suite.build_options};                                                       \
        (void)(change);                                                                            \
        assert_build_fails(bad.geometry, bad.options, status, words);                              \
    } while (0)

#define assert_bad_query(change, words)                                                            \
    do {                                                                                           \
        call bad = good;                                                                           \
        (void)(change);                                                                            \
        assert_fails(issue_call(suite.context, tree, &bad, &last_error), BXW_ERROR_ARGUMENT,       \
                     words);                                                                       \
    } while (0)

TEST(a_build_names_its_bad_argument) {
    const mesh shape = unit_cube();
    const bxw_geometry good = geometry_of(&shape, PLAIN);
    assert_bad_build(bad.geometry.vertices.data = NULL, BXW_ERROR_ARGUMENT, "vertices");
    assert_bad_build(bad.geometry.vertices.type = BXW_INT32, BXW_ERROR_ARGUMENT, "vertices");
    assert_bad_build(bad.geometry.vertices.type = 99, BXW_ERROR_ARGUMENT, "vertices");
    assert_bad_build(bad.geometry.vertices.memory = 99, BXW_ERROR_ARGUMENT, "vertices");
    assert_bad_build(bad.geometry.vertices.row_stride = 13, BXW_ERROR_ARGUMENT, "vertices");
    assert_bad_build(bad.geometry.vertices.column_stride = 2, BXW_ERROR_ARGUMENT, "vertices");
    assert_bad_build(bad.geometry.indices.type = BXW_FLOAT32, BXW_ERROR_ARGUMENT, "indices");
    assert_bad_build(bad.geometry.indices.data = (const char *)good.indices.data + 1,
                     BXW_ERROR_ARGUMENT, "indices");
    assert_bad_build(bad.geometry.face_count = -1, BXW_ERROR_ARGUMENT, "face");
    assert_bad_build(bad.geometry.vertex_count = -1, BXW_ERROR_ARGUMENT, "vert");
    assert_bad_build(bad.options.quality = 99, BXW_ERROR_ARGUMENT, "quality");
    assert_bad_build(bad.options.builder = 99, BXW_ERROR_ARGUMENT, "builder");
    assert_bad_build(bad.options.layout = 99, BXW_ERROR_ARGUMENT, "layout");
    assert_bad_build(bad.geometry.face_count = BXW_MAX_FACES + 1, BXW_ERROR_GEOMETRY, "face");
    assert_bad_build(bad.geometry.vertex_count = BXW_MAX_VERTICES + 1, BXW_ERROR_GEOMETRY, "vert");
    assert_bad_build(bad.geometry.indices.data = NULL, BXW_ERROR_GEOMETRY, "8");
}

TEST_ON(ONE_TREE, a_ray_query_names_its_bad_argument) {
    const mesh shape = unit_cube();
    const bxw_tree *tree = build(&shape);
    const batch rays = random_batch(RAYS, &shape, 4);
    const call good = prepare_call(&rays, PLAIN);
    const bxw_view reals = good.rays.origins, integers = good.outputs[OUTPUT_FACE].view;
    assert_bad_query(bad.rays.count = -1, "count");
    assert_bad_query(bad.rays.origins.data = NULL, "origins");
    assert_bad_query(bad.rays.directions.data = NULL, "directions");
    assert_bad_query(bad.rays.directions.type = BXW_INT32, "directions");
    assert_bad_query(bad.rays.t_min = integers, "t_min");
    assert_bad_query(bad.rays.t_max = integers, "t_max");
    assert_bad_query(bad.rays.ignore = reals, "ignore");
    assert_bad_query(bad.outputs[OUTPUT_FACE].view.type = BXW_INT16, "face");
    assert_bad_query(bad.outputs[OUTPUT_UV].view.type = BXW_INT32, "uv");
    assert_bad_query(bad.outputs[OUTPUT_NORMAL].view.row_stride = 0, "normal");
    assert_bad_query(bad.outputs[OUTPUT_FRONT].view = integers, "front");
    assert_bad_query(bad.outputs[OUTPUT_STEPS].view.type = BXW_FLOAT32, "steps");
    assert_bad_query(bad.outputs[OUTPUT_OCCLUDED].view = integers, "occluded");
}

TEST_ON(ONE_TREE, a_point_query_names_its_bad_argument) {
    const mesh shape = unit_cube();
    const bxw_tree *tree = build(&shape);
    const batch points = random_batch(POINTS, &shape, 4);
    const call good = prepare_call(&points, PLAIN);
    assert_bad_query(bad.points.count = -1, "count");
    assert_bad_query(bad.points.positions.data = NULL, "positions");
    assert_bad_query(bad.points.max_distance = good.outputs[OUTPUT_FACE].view, "max_distance");
    assert_bad_query(bad.outputs[OUTPUT_VALUE].view.type = BXW_INT32, "distance");
    assert_bad_query(bad.outputs[OUTPUT_POINT].view.column_stride = 0, "point");
    // Host memory that is said to be on a device.
    assert_bad_query(bad.points.positions.memory = BXW_MEMORY_DEVICE, "positions");
}

TEST(a_refit_needs_the_vertex_count_and_type_of_the_build) {
    const mesh shape = unit_cube();
    bxw_tree *tree = build(&shape);
    const bxw_view narrow = vertices_of(&shape, PLAIN),
                   wide = vertices_of(&shape, (format){.real = BXW_FLOAT64});
    assert_fails(bxw_tree_refit(suite.context, tree, narrow, 7, &last_error), BXW_ERROR_ARGUMENT,
                 "7");
    assert_fails(bxw_tree_refit(suite.context, tree, wide, 8, &last_error), BXW_ERROR_ARGUMENT,
                 "float");
    assert_fails(bxw_tree_refit(suite.context, tree, (bxw_view){0}, 8, &last_error),
                 BXW_ERROR_ARGUMENT, "vertices");
    assert_matches_baseline(suite.context, tree, &shape, 50);
}

#define assert_null_is_refused(function, ...)                                                      \
    assert_fails(function(__VA_ARGS__, &last_error), BXW_ERROR_ARGUMENT, "NULL")

TEST_ON(ONE_TREE, a_null_handle_or_struct_is_an_error) {
    const mesh shape = unit_cube();
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    bxw_context *context = suite.context;
    bxw_tree *tree = build(&shape), *built = NULL;
    assert_null_is_refused(bxw_context_create, NULL, NULL);
    assert_null_is_refused(bxw_context_wait, NULL);
    assert_null_is_refused(bxw_device_describe, suite.context_options.device, NULL);
    assert_null_is_refused(bxw_cuda_device_count, NULL);
    assert_null_is_refused(bxw_tree_build, NULL, &geometry, NULL, &built);
    assert_null_is_refused(bxw_tree_build, context, NULL, NULL, &built);
    assert_null_is_refused(bxw_tree_build, context, &geometry, NULL, NULL);
    assert_null_is_refused(bxw_tree_refit, context, NULL, geometry.vertices, 8);
    assert_null_is_refused(bxw_tree_check, context, NULL);
    assert_null_is_refused(bxw_tree_validate, NULL, tree);
    assert_null_is_refused(bxw_tree_describe, context, tree, NULL);
    assert_null_is_refused(bxw_tree_raycast, context, NULL, &(bxw_rays){0}, &(bxw_hits){0});
    assert_null_is_refused(bxw_tree_raycast, context, tree, NULL, &(bxw_hits){0});
    assert_null_is_refused(bxw_tree_occluded, context, tree, NULL, (bxw_view){0});
    assert_null_is_refused(bxw_tree_closest_point, context, tree, NULL, &(bxw_closest){0});
    assert_null_is_refused(bxw_tree_build_many, NULL, &geometry, 1, NULL, &built);
    assert_null_is_refused(bxw_tree_build_many, context, NULL, 1, NULL, &built);
    assert_null_is_refused(bxw_tree_build_many, context, &geometry, 1, NULL, NULL);
    assert_null_is_refused(bxw_tree_rebuild, context, NULL, &geometry, NULL);
    assert_null_is_refused(bxw_tree_rebuild, context, tree, NULL, NULL);
    assert_null_is_refused(bxw_tree_degradation, context, NULL, &(double){0});
    assert_null_is_refused(bxw_tree_degradation, context, tree, NULL);
    assert_null_is_refused(bxw_workspace_create, context, NULL, &(bxw_workspace *){NULL});
    assert_null_is_refused(bxw_workspace_create, context, tree, NULL);
    assert_null_is_refused(bxw_tree_export, context, NULL, &(bxw_tree_arrays){0});
    assert_null_is_refused(bxw_tree_export, context, tree, NULL);
    bxw_workspace_destroy(NULL);
    bxw_tree_destroy(NULL);
    bxw_context_destroy(NULL);
}

TEST_ON(ONE_TREE, a_context_names_its_bad_option) {
    bxw_context *context = NULL;
    bxw_context_options options = suite.context_options;
    options.thread_count = -1;
    assert_fails(bxw_context_create(&options, &context, &last_error), BXW_ERROR_ARGUMENT, "thread");
    options = suite.context_options;
    options.device.kind = 99;
    assert_fails(bxw_context_create(&options, &context, &last_error), BXW_ERROR_ARGUMENT, "device");
    assert_null(context);
}
