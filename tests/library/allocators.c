// The caller's allocators get all their memory back, whichever allocation fails.
#include "ledger.h"

TEST(building_and_destroying_trees_leaks_nothing) {
    ledger *book = scratch(1, sizeof *book);
    const bxw_context_options options = options_with(book);
    const mesh shape = stacked_triangles(1);
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    const size_t mark = lifetime_mark();
    bxw_context *context = new_context(&options);
    const ledger start = *book;
    for (int i = 0; i < sized(20, on_gpu() ? 300 : 100000); i++) {
        const size_t round = lifetime_mark();
        build_on(context, geometry, &suite.build_options);
        assert_true(bytes_on_device(book) > bytes_on_device(&start));
        release_to(round);
        assert_true(same_bytes(book, &start));
    }
    release_to(mark);
    assert_true(book->host_bytes == 0 && book->device_bytes == 0);
}

TEST_ON(EVERY_TREE, a_tree_reports_the_bytes_that_it_holds) {
    enum { HANDLE_BYTES = 1024 }; // on the CPU, the handle comes from the same allocator
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const mesh shape = sphere(2000);
    const int64_t before = bytes_on_device(book);
    const bxw_tree *tree = build_on(context, geometry_of(&shape, PLAIN), &suite.build_options);
    const int64_t held = bytes_on_device(book) - before;
    const bxw_tree_info info = describe(tree);
    assert_int_equal(info.mesh_bytes > 0, is_compact());
    assert_in_range(info.bytes + info.mesh_bytes, held - (on_gpu() ? 0 : HANDLE_BYTES), held);
}

typedef struct job {
    bxw_geometry geometry;
    call calls[QUERY_KIND_COUNT];
} job;

// Every call that allocates, up to the first that fails.
static bxw_status run_job(const job *work, ledger *book) {
    const bxw_context_options options = options_with(book);
    bxw_context *context = NULL;
    bxw_tree *tree = NULL;
    bxw_workspace *workspace = NULL;
    bxw_tree_info info;
    double factor = 0;
    const bxw_tree_arrays arrays = {.row_capacity = INT32_MAX, .face_capacity = INT32_MAX};
    bxw_error *error = &last_error;
    const bool failed =
        bxw_context_create(&options, &context, error) ||
        bxw_tree_build(context, &work->geometry, &suite.build_options, &tree, error) ||
        bxw_tree_refit(context, tree, work->geometry.vertices, work->geometry.vertex_count,
                       error) ||
        bxw_tree_degradation(context, tree, &factor, error) ||
        bxw_workspace_create(context, tree, &workspace, error) ||
        bxw_tree_rebuild(context, tree, &work->geometry, workspace, error) ||
        bxw_tree_export(context, tree, &arrays, error) || bxw_tree_check(context, tree, error) ||
        bxw_tree_validate(context, tree, error) || bxw_tree_describe(context, tree, &info, error) ||
        issue_call(context, tree, &work->calls[RAYS], error) ||
        issue_call(context, tree, &work->calls[POINTS], error);
    bxw_context_destroy(context);
    bxw_tree_destroy(tree);
    bxw_workspace_destroy(workspace);
    return failed ? error->status : BXW_OK;
}

static void fail_each_allocation(int face_count, int point_count) {
    const mesh shape = soup(face_count);
    const batch rays = random_batch(RAYS, &shape, 8),
                points = random_batch(POINTS, &shape, point_count);
    const job work = {geometry_of(&shape, PLAIN),
                      {prepare_call(&rays, PLAIN), prepare_call(&points, PLAIN)}};
    ledger whole = {0};
    assert_ok(run_job(&work, &whole));
    assert_true(whole.allocation_count > 2 && whole.host_bytes == 0 && whole.device_bytes == 0);
    assert_same_answers(&points, read_answers(&work.calls[POINTS]),
                        baseline_answers(&shape, &points, PLAIN));
    for (int i = 1; i <= whole.allocation_count; i++) {
        note_case("allocation %d of %d", i, whole.allocation_count);
        ledger book = {.failing_allocation = i};
        assert_fails(run_job(&work, &book), BXW_ERROR_MEMORY, "memory");
        assert_true(book.host_bytes == 0 && book.device_bytes == 0);
    }
}

TEST_ON(EVERY_TREE, each_allocation_may_fail) {
    fail_each_allocation(20, 8);
}

TEST_ON(ONE_TREE, each_allocation_of_a_large_job_may_fail) {
    fail_each_allocation(sized(20, 5000), sized(40000, 100000));
}

TEST_ON(ONE_TREE, half_an_allocator_is_an_error) {
    bxw_context_options options = options_with(NULL);
    options.host_allocator.release = NULL;
    bxw_context *context = NULL;
    assert_fails(bxw_context_create(&options, &context, &last_error), BXW_ERROR_ARGUMENT, "alloc");
}
