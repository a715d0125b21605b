// Contexts, and which device does the work.
#include "calls.h"
#include "gpu.h"

TEST_ON(ONE_TREE, the_device_describes_itself) {
    bxw_device_info info;
    assert_ok(bxw_device_describe(suite.context_options.device, &info, &last_error));
    assert_true(info.name[0] != '\0' && info.processor_count > 0 && info.memory_bytes > 0);
}

TEST_ON(ONE_TREE, asking_for_a_gpu_that_is_not_there_is_an_error) {
    bxw_context_options options = bxw_context_defaults();
    options.device = (bxw_device){BXW_DEVICE_CUDA, -1};
    const bxw_status counted = bxw_cuda_device_count(&options.device.index, &last_error);
    assert_fails(counted, options.device.index == 0 ? BXW_ERROR_NO_DEVICE : BXW_OK, "");

    bxw_context *context = NULL;
    bxw_device_info info;
    assert_fails(bxw_context_create(&options, &context, &last_error), BXW_ERROR_NO_DEVICE, "");
    assert_null(context);
    assert_fails(bxw_device_describe(options.device, &info, &last_error), BXW_ERROR_NO_DEVICE, "");
}

TEST(a_tree_outlives_its_context) {
    const mesh shape = soup(2000);
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    bxw_context_options options = bxw_context_defaults();
    options.device = suite.context_options.device;
    bxw_context *context = NULL;
    assert_ok(bxw_context_create(&options, &context, &last_error));
    const bxw_tree *tree = build_on(context, geometry, &suite.build_options);
    bxw_context_destroy(context);
    assert_matches_baseline(suite.context, tree, &shape, 100);
}

static void assert_tree_is_refused(bxw_context *context, bxw_tree *tree, const mesh *shape) {
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = random_batch(kind, shape, 4);
        const call prepared = prepare_call(&queries, PLAIN);
        assert_fails(issue_call(context, tree, &prepared, &last_error), BXW_ERROR_ARGUMENT, "cuda");
    }
    assert_fails(
        bxw_tree_refit(context, tree, vertices_of(shape, PLAIN), shape->vertex_count, &last_error),
        BXW_ERROR_ARGUMENT, "cuda");
    const bxw_geometry geometry = geometry_of(shape, PLAIN);
    assert_fails(bxw_tree_rebuild(context, tree, &geometry, NULL, &last_error), BXW_ERROR_ARGUMENT,
                 "cuda");
    assert_fails(bxw_workspace_create(context, tree, &(bxw_workspace *){NULL}, &last_error),
                 BXW_ERROR_ARGUMENT, "cuda");
    assert_fails(bxw_tree_degradation(context, tree, &(double){0}, &last_error), BXW_ERROR_ARGUMENT,
                 "cuda");
    assert_fails(bxw_tree_validate(context, tree, &last_error), BXW_ERROR_ARGUMENT, "cuda");
}

TEST_ON(GPU_ONLY | ONE_TREE, trees_and_device_arrays_do_not_cross_between_cpu_and_gpu) {
    const mesh shape = unit_cube();
    bxw_context *cpu = new_context(NULL);
    bxw_tree *cpu_tree = build_on(cpu, geometry_of(&shape, PLAIN), &suite.build_options);
    assert_tree_is_refused(cpu, build(&shape), &shape);
    assert_tree_is_refused(suite.context, cpu_tree, &shape);
    const bxw_view vertices = vertices_of(&shape, (format){.placement = ON_DEVICE});
    assert_fails(bxw_tree_refit(cpu, cpu_tree, vertices, 8, &last_error), BXW_ERROR_ARGUMENT,
                 "vertices");
}

// The emulator has two GPUs.
TEST_ON(GPU_ONLY, a_second_gpu_keeps_its_trees_to_itself_and_is_never_left_current) {
    int count = 0;
    assert_ok(bxw_cuda_device_count(&count, &last_error));
    if (count < 2) {
        skip();
    }
    const mesh shape = soup(100);
    bxw_context_options options = bxw_context_defaults();
    options.device = (bxw_device){BXW_DEVICE_CUDA, 1};
    const size_t mark = lifetime_mark();
    bxw_context *second = new_context(&options);
    bxw_tree *tree = build_on(second, geometry_of(&shape, PLAIN), &suite.build_options);
    assert_int_equal(gpu.current_device(), 0);
    assert_matches_baseline(second, tree, &shape, 50);
    const bxw_view on_first = vertices_of(&shape, (format){.placement = ON_DEVICE});
    assert_fails(bxw_tree_refit(second, tree, on_first, shape.vertex_count, &last_error),
                 BXW_ERROR_ARGUMENT, "vertices");
    assert_int_equal(gpu.current_device(), 0);
    assert_tree_is_refused(suite.context, tree, &shape);
    release_to(mark);
    assert_int_equal(gpu.current_device(), 0);
}

TEST_ON(GPU_ONLY | ONE_TREE, a_view_must_say_where_its_array_is) {
    const mesh shape = unit_cube();
    bxw_tree *tree = build(&shape);
    const void *vertices = vertices_of(&shape, (format){.placement = ON_DEVICE}).data;
    assert_fails(bxw_tree_refit(suite.context, tree, bxw_host_view(vertices, BXW_FLOAT32, 3), 8,
                                &last_error),
                 BXW_ERROR_ARGUMENT, "device memory");
    assert_ok(bxw_tree_refit(suite.context, tree, bxw_device_view(vertices, BXW_FLOAT32, 3), 8,
                             &last_error));
    assert_matches_baseline(suite.context, tree, &shape, 50);
}
