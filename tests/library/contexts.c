// Shared contexts, and calls that are stopped.
#include "gpu.h"
#include "ledger.h"

#include <boxwood/solid.h>

static void destroy_context(void *context) {
    bxw_context_destroy(context);
}

static bxw_context *share(bxw_context *context) {
    bxw_context *shared = NULL;
    assert_ok(bxw_context_share(context, &shared, &last_error));
    return defer(destroy_context, shared);
}

TEST_ON(ONE_TREE, a_shared_context_outlives_the_first_and_gives_all_back) {
    const mesh shape = soup(2000);
    ledger *book = scratch(1, sizeof *book);
    const bxw_context_options options = options_with(book);
    const size_t mark = lifetime_mark();
    bxw_context *first = NULL;
    assert_ok(bxw_context_create(&options, &first, &last_error));
    bxw_context *shared = share(share(first));
    bxw_context_destroy(first);
    const bxw_tree *tree = build_on(shared, geometry_of(&shape, PLAIN), &suite.build_options);
    assert_matches_baseline(shared, tree, &shape, 1000);
    release_to(mark);
    assert_true(book->allocation_count > 0 && same_bytes(book, &(ledger){0}));
}

TEST_ON(GPU_ONLY | ONE_TREE, a_tree_outlives_the_stream_that_its_context_has_left) {
    const mesh shape = soup(2000);
    bxw_context *shared = share(suite.context);
    void *stream = gpu.create_stream();
    bxw_context_set_stream(shared, stream);
    const bxw_tree *tree = build_on(shared, geometry_of(&shape, PLAIN), &suite.build_options);
    bxw_context_set_stream(shared, NULL);
    assert_ok(bxw_context_wait_device(shared, &last_error));
    gpu.destroy_stream(stream);
    assert_ok(bxw_context_trim(shared, &last_error));
    assert_matches_baseline(suite.context, tree, &shape, 100);
}

static bool is_out_of_patience(void *patience) {
    return --*(int *)patience < 0;
}

TEST(a_stopped_build_leaves_no_tree_and_no_memory) {
    const mesh shape = soup(sized(200, 2000));
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const ledger before = *book;
    int *patience = scratch(1, sizeof *patience);
    bxw_context_set_stop_hook(context, is_out_of_patience, patience);
    int stops = 0;
    for (bxw_tree *tree = NULL; !tree; stops += !tree) {
        *patience = stops;
        const bxw_status status =
            bxw_tree_build(context, &geometry, &suite.build_options, &tree, &last_error);
        assert_fails(status, tree ? BXW_OK : BXW_ERROR_STOPPED, "");
        bxw_tree_destroy(tree);
        assert_true(same_bytes(book, &before));
    }
    assert_true(stops > 1);
}

TEST(a_query_can_be_stopped_each_time_that_it_asks) {
    const mesh shape = soup(500);
    const bxw_tree *tree = build(&shape);
    bxw_context *context = share(suite.context);
    int *patience = scratch(1, sizeof *patience);
    bxw_context_set_stop_hook(context, is_out_of_patience, patience);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = random_batch(kind, &shape, sized(300, 3000));
        const call prepared = prepare_call(&queries, PLAIN);
        int stops = 0;
        for (*patience = 0; issue_call(context, tree, &prepared, &last_error);
             *patience = ++stops) {
            assert_int_equal(last_error.status, BXW_ERROR_STOPPED);
            assert_int_equal(*patience, -1);
        }
        assert_true(stops > 0);
        assert_same_answers(&queries, read_answers(&prepared), ask(tree, &queries));
    }
}

TEST_ON(ONE_TREE, refits_and_rebuilds_are_never_stopped) {
    const mesh shape = soup(500);
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    bxw_tree *tree = build(&shape);
    assert_ok(bxw_tree_prepare_winding(suite.context, tree, &last_error));
    bxw_context *context = share(suite.context);
    bxw_context_set_stop_hook(context, is_out_of_patience, scratch(1, sizeof(int)));
    assert_ok(bxw_tree_refit(context, tree, geometry.vertices, shape.vertex_count, &last_error));
    assert_ok(bxw_tree_rebuild(context, tree, &geometry, NULL, &last_error));
}
