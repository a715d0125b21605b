// The compact layout's size, and its use of the caller's arrays.
#include "ledger.h"

static bxw_build_options compact(bool borrow) {
    bxw_build_options options = bxw_build_defaults();
    options.layout = BXW_LAYOUT_COMPACT;
    options.borrow = borrow;
    return options;
}

static bxw_tree *borrowing(bxw_geometry geometry) {
    const bxw_build_options options = compact(true);
    bxw_tree *tree = build_on(suite.context, geometry, &options);
    assert_int_equal(describe(tree).mesh_bytes, 0);
    return tree;
}

// The allocator is the witness, and sees the handle too.
static void check_sizes(const mesh_kind *kinds) {
    const bxw_build_options options = compact(true);
    for (const mesh_kind *kind = kinds; kind->name; kind++) {
        note_case("%s", kind->name);
        const size_t mark = lifetime_mark();
        const mesh shape = kind->make(10100);
        ledger *book = NULL;
        bxw_context *context = counted_context(&book);
        const int64_t before = bytes_on_device(book);
        const bxw_tree *tree = build_on(context, geometry_of(&shape, RESIDENT), &options);
        assert_in_range(describe(tree).bytes, 16 * shape.face_count, 24 * shape.face_count);
        assert_in_range(bytes_on_device(book) - before, describe(tree).bytes,
                        24 * shape.face_count);
        release_to(mark);
    }
}

TEST_ON(ONE_TREE, a_compact_tree_takes_at_most_24_bytes_a_face) {
    check_sizes(awkward_meshes);
    check_sizes(uneven_meshes);
    check_sizes(degenerate_meshes);
}

TEST_ON(ONE_TREE, room_for_the_worst_case_is_within_24_bytes_a_face_too) {
    const mesh shape = soup(10000);
    bxw_build_options options = compact(false);
    options.deferred = true;
    assert_in_range(describe(build_with(&shape, options)).bytes, 16 * shape.face_count,
                    24 * shape.face_count);
}

TEST_ON(ONE_TREE, borrowed_arrays_may_have_any_strides_and_types) {
    static const bxw_type integers[] = {BXW_UINT8,  BXW_INT16, BXW_UINT16, BXW_INT32,
                                        BXW_UINT32, BXW_INT64, BXW_UINT64};
    const mesh shape = sphere(300);
    format how = RESIDENT;
    for (int i = 0; i < COUNT_OF(integers); i++) {
        how.integer = integers[i];
        for (how.arrangement = 0; how.arrangement < ARRANGEMENT_COUNT; how.arrangement++) {
            how.real = (i + how.arrangement) % 2 ? BXW_FLOAT64 : BXW_FLOAT32;
            note_case("types %d and %d, arrangement %d", how.real, how.integer, how.arrangement);
            const size_t mark = lifetime_mark();
            assert_matches_baseline_in(how.real, suite.context, borrowing(geometry_of(&shape, how)),
                                       &shape, 30);
            release_to(mark);
        }
    }
}

TEST_ON(ONE_TREE, vertices_without_indices_may_be_borrowed) {
    const mesh shape = soup(300);
    bxw_geometry geometry = geometry_of(&shape, RESIDENT);
    geometry.indices = (bxw_view){0};
    assert_matches_baseline(suite.context, borrowing(geometry), &shape, 100);
}

TEST_ON(ONE_TREE, a_refit_or_rebuild_borrows_its_arrays_and_lets_go_of_the_old_ones) {
    for (bxw_type real = BXW_FLOAT32; real <= BXW_FLOAT64; real++) {
        note_case("type %d", real);
        format how = RESIDENT;
        how.real = real;
        mesh shape = sphere(300);
        const bxw_geometry first = geometry_of(&shape, how);
        bxw_tree *tree = borrowing(first);

        transform_mesh(&shape, -4, xyz(0, 0, 0));
        how.arrangement = FORTRAN_ORDER;
        refit(tree, &shape, how);
        spoil_rows(first.vertices, shape.vertex_count);
        assert_matches_baseline_in(real, suite.context, tree, &shape, 100);

        const mesh other = soup(40);
        how.arrangement = REVERSED_ROWS;
        how.integer = BXW_UINT16;
        rebuild(tree, &other, how, NULL);
        spoil_rows(first.indices, shape.face_count);
        assert_matches_baseline_in(real, suite.context, tree, &other, 100);
        assert_int_equal(describe(tree).mesh_bytes, 0);
    }
}

TEST_ON(ONE_TREE, a_borrowed_index_out_of_range_is_never_followed) {
    const mesh shape = stacked_triangles(50);
    shape.faces[0][1] = 2e9;
    bxw_build_options options = compact(true);
    options.deferred = true;
    const bxw_tree *tree = build_on(suite.context, geometry_of(&shape, RESIDENT), &options);
    assert_fails(bxw_tree_check(suite.context, tree, &last_error), BXW_ERROR_GEOMETRY, "face 0 ");
    assert_probes_find(tree, 1, 4);
}

TEST_ON(GPU_ONLY | ONE_TREE, a_gpu_cannot_borrow_host_arrays) {
    const mesh shape = sphere(100);
    const bxw_geometry host = geometry_of(&shape, PLAIN), device = geometry_of(&shape, RESIDENT);
    bxw_geometry mixed[] = {device, device};
    mixed[0].vertices = host.vertices;
    mixed[1].indices = host.indices;
    bxw_tree *tree = borrowing(device);
    for (int i = 0; i < COUNT_OF(mixed); i++) {
        assert_build_fails(mixed[i], compact(true), BXW_ERROR_ARGUMENT, "borrow");
        assert_fails(bxw_tree_rebuild(suite.context, tree, &mixed[i], NULL, &last_error),
                     BXW_ERROR_ARGUMENT, "borrow");
    }
    assert_fails(
        bxw_tree_refit(suite.context, tree, host.vertices, shape.vertex_count, &last_error),
        BXW_ERROR_ARGUMENT, "borrow");
    assert_matches_baseline(suite.context, tree, &shape, 50);
}
