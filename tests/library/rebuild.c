// A tree is built again in its own memory.
#include "ledger.h"

static bxw_build_options with_room_for(int face_count) {
    bxw_build_options options = suite.build_options;
    options.face_capacity = face_count;
    options.vertex_capacity = (int64_t)3 * face_count;
    return options;
}

static bxw_status try_rebuild(bxw_tree *tree, const mesh *shape, bxw_workspace *workspace) {
    const bxw_geometry geometry = geometry_of(shape, PLAIN);
    return bxw_tree_rebuild(suite.context, tree, &geometry, workspace, &last_error);
}

static void assert_holds(const bxw_tree *tree, const mesh *shape) {
    const size_t mark = lifetime_mark();
    assert_like_a_new_tree(tree, shape);
    if (shape->face_count) {
        assert_matches_baseline(suite.context, tree, shape, sized(40, 300));
    } else {
        assert_probes_find(tree, -1, INFINITY);
    }
    release_to(mark);
}

TEST_ON(EVERY_TREE, a_rebuild_with_any_count_up_to_the_capacity_equals_a_new_build) {
    const int capacity = sized(1200, 20000), counts[] = {capacity, 1, 0, 37, 2, capacity / 2};
    const mesh first = sphere(100);
    bxw_tree *tree = build_with(&first, with_room_for(capacity));
    bxw_workspace *workspace = new_workspace(suite.context, tree);
    assert_holds(tree, &first);
    for (int i = 0; i < COUNT_OF(counts); i++) {
        note_case("%d faces", counts[i]);
        mesh shape = mixed_sizes(counts[i]);
        rebuild(tree, &shape, i % 2 ? PLAIN : RESIDENT, i % 3 == 2 ? NULL : workspace);
        assert_holds(tree, &shape);
        transform_mesh(&shape, -2, xyz(0, 0, 0));
        refit(tree, &shape, PLAIN);
    }
}

// Faces that coincide share leaves, so the first tree has few nodes.
TEST_ON(EVERY_TREE, a_rebuild_may_need_more_nodes_than_the_build_did) {
    const int count = sized(300, 5000);
    const mesh same = degenerate_meshes[0].make(count);
    bxw_tree *tree = build(&same);
    for (const mesh_kind *kind = degenerate_meshes + 1; kind->name; kind++) {
        note_case("%s", kind->name);
        const mesh shape = kind->make(count);
        rebuild(tree, &shape, PLAIN, NULL);
        assert_matches_baseline(suite.context, tree, &shape, 8);
    }
}

TEST(an_empty_tree_with_room_may_be_filled) {
    const mesh empty = stacked_triangles(0), shape = soup(200);
    bxw_tree *tree = build_with(&empty, with_room_for(200));
    rebuild(tree, &shape, PLAIN, NULL);
    assert_holds(tree, &shape);
}

TEST(a_rebuild_keeps_the_options_of_the_build) {
    bxw_build_options *options = &suite.build_options;
    if (is_compact()) {
        options->group_size = 2;
    } else {
        options->max_leaf_size = 3;
        options->cost_limit = 1e-6F;
    }
    const mesh shape = soup(500), other = mixed_sizes(500);
    bxw_tree *tree = build(&shape);
    rebuild(tree, &other, PLAIN, NULL);
    assert_holds(tree, &other);
}

TEST(a_float64_tree_is_rebuilt_far_from_where_it_was_and_only_in_float64) {
    const format wide = {.real = BXW_FLOAT64};
    const mesh first = soup(300);
    mesh shape = sphere(300);
    transform_mesh(&shape, 100, xyz(500000.1, -5000000.2, 100));
    bxw_tree *tree = build_as(&first, wide);
    rebuild(tree, &shape, wide, NULL);
    assert_fails(try_rebuild(tree, &first, NULL), BXW_ERROR_ARGUMENT, "float64");
    assert_matches_baseline_in(BXW_FLOAT64, suite.context, tree, &shape, 100);
}

TEST(a_rebuild_beyond_the_capacity_is_an_error_and_changes_nothing) {
    const mesh shape = sphere(200), more_faces = sphere(300), more_vertices = soup(100);
    bxw_build_options options = suite.build_options;
    options.vertex_capacity = more_vertices.vertex_count - 1;
    options.face_capacity = more_faces.face_count - 1;
    bxw_tree *tree = build_with(&shape, options), *exact = build(&shape);
    assert_fails(try_rebuild(tree, &more_faces, NULL), BXW_ERROR_ARGUMENT, "face_capacity");
    assert_fails(try_rebuild(tree, &more_vertices, NULL), BXW_ERROR_ARGUMENT, "vertex_capacity");
    assert_fails(try_rebuild(exact, &more_faces, NULL), BXW_ERROR_ARGUMENT, "capacity");
    assert_holds(tree, &shape);
    assert_holds(exact, &shape);
}

TEST_ON(EVERY_TREE, a_rebuild_with_a_workspace_and_a_refit_allocate_nothing) {
    const int capacity = sized(1200, 50000);
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    for (bxw_type real = BXW_FLOAT32; real <= BXW_FLOAT64; real++) {
        format how = RESIDENT;
        how.real = real;
        const mesh first = sphere(100), shape = soup(real == BXW_FLOAT32 ? capacity : 90);
        const bxw_geometry small = geometry_of(&first, how), other = geometry_of(&shape, how);
        const bxw_build_options options = with_room_for(capacity);
        bxw_tree *tree = build_on(context, small, &options);
        int before = book->allocation_count;
        assert_ok(bxw_tree_refit(context, tree, small.vertices, small.vertex_count, &last_error));
        assert_int_equal(book->allocation_count, before);

        bxw_workspace *workspace = new_workspace(context, tree);
        before = book->allocation_count;
        assert_ok(bxw_tree_rebuild(context, tree, &other, workspace, &last_error));
        assert_ok(bxw_tree_refit(context, tree, other.vertices, other.vertex_count, &last_error));
        assert_int_equal(book->allocation_count, before);
        assert_matches_baseline_in(real, context, tree, &shape, 30);
    }
}

TEST(a_workspace_serves_smaller_trees_and_refuses_larger_ones) {
    const mesh small = soup(100), large = soup(3000), other = mixed_sizes(100);
    // A low-quality or binary tree is rebuilt in its own memory, so any workspace may serve it.
    suite.build_options.quality = BXW_QUALITY_HIGH;
    if (suite.build_options.layout == BXW_LAYOUT_BINARY) {
        suite.build_options.layout = BXW_LAYOUT_WIDE8;
    }
    bxw_tree *small_tree = build(&small), *large_tree = build(&large);
    rebuild(small_tree, &other, PLAIN, new_workspace(suite.context, large_tree));
    assert_holds(small_tree, &other);
    const mesh scattered = shuffled_mesh(&large);
    assert_fails(try_rebuild(large_tree, &scattered, new_workspace(suite.context, small_tree)),
                 BXW_ERROR_ARGUMENT, "workspace");
    assert_holds(large_tree, &large);
}

TEST_ON(GPU_ONLY | ONE_TREE, a_workspace_from_another_device_is_an_error) {
    const mesh shape = soup(100), large = soup(5000), other = soup(100);
    bxw_context *cpu = cpu_context(1);
    bxw_tree *tree = build(&shape),
             *cpu_tree = build_on(cpu, geometry_of(&large, PLAIN), &suite.build_options);
    assert_fails(try_rebuild(tree, &other, new_workspace(cpu, cpu_tree)), BXW_ERROR_ARGUMENT,
                 "workspace");
    assert_holds(tree, &shape);
}

TEST_ON(EVERY_TREE, a_rebuild_that_runs_out_of_memory_leaves_the_tree_as_it_was) {
    const mesh shape = soup(150), other = mixed_sizes(120);
    const bxw_geometry geometry = geometry_of(&other, PLAIN);
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const ledger start = *book;
    bool failed = true;
    for (int i = 1; failed; i++) {
        note_case("allocation %d", i);
        const size_t mark = lifetime_mark();
        bxw_tree *tree = build_on(context, geometry_of(&shape, PLAIN), &suite.build_options);
        book->failing_allocation = book->allocation_count + i;
        const bxw_status status = bxw_tree_rebuild(context, tree, &geometry, NULL, &last_error);
        failed = book->allocation_count >= book->failing_allocation;
        book->failing_allocation = 0;
        assert_true(failed || i > 1);
        assert_fails(status, failed ? BXW_ERROR_MEMORY : BXW_OK, "memory");
        assert_ok(bxw_context_wait(context, &last_error));
        assert_holds(tree, failed ? &shape : &other);
        release_to(mark);
        assert_true(same_bytes(book, &start));
    }
}

TEST(a_rebuild_keeps_its_faults_for_the_check_and_a_good_one_clears_them) {
    const mesh good = stacked_triangles(40), bad_index = stacked_triangles(40),
               too_large = stacked_triangles(40);
    bad_index.faces[0][2] = 120;
    too_large.vertices[1].x = 2 * BXW_MAX_COORDINATE;
    const mesh *faulty[] = {&bad_index, &too_large};
    const char *words[] = {"face 0 uses vertex 120", "1e+36"};
    bxw_tree *tree = build(&good);
    for (int i = 0; i < COUNT_OF(faulty); i++) {
        assert_ok(try_rebuild(tree, faulty[i], NULL));
        assert_probes_find(tree, 1, 4);
        assert_int_equal(describe(tree).inactive_count, 1);
        assert_fails(bxw_tree_check(suite.context, tree, &last_error), BXW_ERROR_GEOMETRY,
                     words[i]);
        rebuild(tree, &good, PLAIN, NULL);
        assert_probes_find(tree, 0, 3);
    }
}
