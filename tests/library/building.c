// Meshes that strain a builder, and faults in the geometry.
#include "random.h"
#include "reference.h"

#include <string.h>

TEST_ON(EVERY_TREE, an_empty_mesh_is_missed) {
    const mesh empty = stacked_triangles(0);
    bxw_tree *tree = build(&empty);
    assert_probes_find(tree, -1, INFINITY);
    refit(tree, &empty, PLAIN);
    assert_probes_find(tree, -1, INFINITY);
    const bxw_tree_info info = describe(tree);
    assert_int_equal(info.face_count, 0);
    assert_true(info.lower[0] > info.upper[0]);
    assert_probes_find(build_on(suite.context, (bxw_geometry){0}, &suite.build_options), -1,
                       INFINITY);
}

TEST(an_empty_batch_writes_nothing_and_later_calls_work) {
    const mesh shape = stacked_triangles(1);
    const bxw_tree *tree = build(&shape);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch none = batch_with_room(kind, 0);
        ask(tree, &none);
        assert_ok(issue_call(suite.context, tree, &(call){.kind = kind}, &last_error));
    }
    assert_probes_find(tree, 0, 3);
}

TEST_ON(EVERY_TREE, one_to_nine_faces_build_and_refit) {
    for (int count = 1; count <= 9; count++) {
        note_case("%d faces", count);
        mesh shape = stacked_triangles(count);
        bxw_tree *tree = build(&shape);
        assert_probes_find(tree, 0, 3);
        transform_mesh(&shape, 1, xyz(0, 0, -2));
        refit(tree, &shape, PLAIN);
        assert_probes_find(tree, 0, 5);
    }
}

static void check_face_count(int count) {
    note_case("%d faces", count);
    const size_t mark = lifetime_mark();
    mesh shape = soup(count);
    bxw_tree *tree = build(&shape);
    transform_mesh(&shape, -2, xyz(0, 0, 0));
    refit(tree, &shape, PLAIN);
    assert_matches_reference(tree, &shape, 32);
    release_to(mark);
}

TEST_ON(EVERY_TREE, ten_to_seventy_faces_build_and_refit) {
    for (int count = 10; count <= 70; count++) {
        check_face_count(count);
    }
}

TEST_ON(EVERY_TREE, face_counts_around_each_power_of_two_build_and_refit) {
    for (int power = 128; power <= sized(4096, 32768); power *= 2) {
        for (int count = power - 1; count <= power + 1; count++) {
            check_face_count(count);
        }
    }
}

TEST_ON(EVERY_TREE, coincident_faces_make_a_shallow_tree) {
    const int count = sized(3000, 100000);
    const mesh one = stacked_triangles(1);
    mesh shape = mesh_with_room(count);
    for (int i = 0; i < count; i++) {
        add_triangle(&shape, mesh_triangle(&one, 0));
    }
    const bxw_tree *tree = build(&shape);
    assert_probes_find(tree, 0, 3);
    assert_in_range(describe(tree).depth, 1, 2 * log2(count));
}

// A builder that cannot tell shuffled faces apart makes rays visit a fixed share of them all.
// The compact layout's one grid resolves only the flat mesh.
TEST_ON(EVERY_TREE, uneven_meshes_take_few_steps_a_ray) {
    for (const mesh_kind *kind = uneven_meshes; kind->name; kind++) {
        if (is_compact() && strcmp(kind->name, "flat") != 0) {
            continue;
        }
        note_case("%s", kind->name);
        const size_t mark = lifetime_mark();
        const mesh shape = kind->make(sized(6000, 100000));
        const batch rays = random_batch(RAYS, &shape, 500);
        const answer *hits = ask(build(&shape), &rays);
        double steps = 0;
        for (int i = 0; i < rays.count; i++) {
            steps += hits[i].steps;
        }
        assert_in_range(steps / rays.count, 2, 12 * log2(shape.face_count));
        release_to(mark);
    }
}

// Each face halves the last one's distance from the origin along one axis in turn, which splits off
// one face at every level. The rays and points at the origin lie in or near all the boxes.
TEST_ON(EVERY_TREE, a_chain_of_ever_smaller_faces_hides_none_of_them) {
    mesh shape = mesh_with_room(240);
    for (int i = 0; i < 240; i++) {
        const double size = ldexp(1, 40 - i / 3);
        const vec far = xyz(i % 3 == 0, i % 3 == 1, i % 3 == 2), side = xyz(far.y, far.z, far.x);
        add_triangle(&shape, (triangle){scale(far, size), scale(side, size / 8),
                                        scale(cross(far, side), size / 8)});
    }
    const bxw_tree *tree = build(&shape);
    assert_matches_reference(tree, &shape, 1000);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = batch_with_room(kind, 64);
        for (int i = 0; i < queries.count; i++) {
            queries.queries[i] = ray(scale(random_vec(), 0x1p-45), random_vec());
        }
        assert_true(assert_right_answers(&shape, &queries, ask(tree, &queries), BXW_FLOAT32) > 0);
    }
}

TEST_ON(EVERY_TREE, faces_with_a_nan_or_infinite_vertex_are_left_out_and_counted) {
    const mesh shape = stacked_triangles(3);
    shape.vertices[4] = xyz(4, NAN, 1);
    shape.vertices[8] = xyz(0, 4, INFINITY);
    const bxw_tree *tree = build(&shape);
    assert_probes_find(tree, 0, 3);
    const bxw_tree_info info = describe(tree);
    assert_int_equal(info.inactive_count, 2);
    assert_exactly(info.lower[2], 0);
    assert_exactly(info.upper[2], 0);

    shape.vertices[0].x = -INFINITY;
    tree = build(&shape);
    assert_probes_find(tree, -1, INFINITY);
    assert_int_equal(describe(tree).inactive_count, 3);
}

TEST(a_vertex_that_no_face_uses_does_not_count) {
    mesh shape = stacked_triangles(2);
    shape.face_count = 1;
    shape.vertices[3] = xyz(NAN, 0, 0);
    shape.vertices[4] = xyz(1e30, 0, 0);
    const bxw_tree *tree = build(&shape);
    assert_probes_find(tree, 0, 3);
    assert_exactly(describe(tree).upper[0], 4);
}

// The plain build fails; the deferred one leaves the face out and keeps the message.
static void assert_refused(const mesh *shape, format how, const char *words) {
    how.placement = RESIDENT.placement;
    const bxw_geometry geometry = geometry_of(shape, how);
    bxw_build_options options = suite.build_options;
    assert_build_fails(geometry, options, BXW_ERROR_GEOMETRY, words);

    options.deferred = true;
    const bxw_tree *tree = build_on(suite.context, geometry, &options);
    assert_fails(bxw_tree_check(suite.context, tree, &last_error), BXW_ERROR_GEOMETRY, words);
    assert_probes_find(tree, 0, 3);
}

TEST(an_index_out_of_range_is_an_error_that_names_the_first_such_face) {
    static const struct {
        double index;
        bxw_type type;
    } cases[] = {{900, BXW_INT32}, {-1, BXW_INT32},      {-1, BXW_INT16},        {-1, BXW_UINT32},
                 {-1, BXW_UINT64}, {-0x1p32, BXW_INT64}, {0x1p32 + 2, BXW_INT64}};
    const mesh shape = stacked_triangles(300);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        note_case("index %.0f", cases[i].index);
        shape.faces[123][2] = shape.faces[277][0] = cases[i].index;
        assert_refused(&shape, (format){.integer = cases[i].type}, " 123 ");
    }
}

TEST_ON(EVERY_TREE, a_coordinate_beyond_the_limit_is_an_error) {
    const mesh shape = stacked_triangles(2);
    shape.vertices[4].x = 2 * BXW_MAX_COORDINATE;
    assert_refused(&shape, PLAIN, "1e+36");
}

TEST_ON(EVERY_TREE, coordinates_up_to_the_limit_are_answered) {
    mesh shape = sphere(200);
    transform_mesh(&shape, 0x1p112, xyz(0, 0, 0));
    assert_matches_reference(build(&shape), &shape, 200);
}

TEST_ON(EVERY_TREE, a_deferred_build_gives_the_same_answers) {
    const mesh shape = soup(sized(1500, 30000));
    bxw_build_options options = suite.build_options;
    options.deferred = true;
    const bxw_tree *tree = build_on(suite.context, geometry_of(&shape, RESIDENT), &options);
    assert_ok(bxw_tree_check(suite.context, tree, &last_error));
    assert_matches_baseline(suite.context, tree, &shape, 300);
}

TEST(a_tree_outlives_the_arrays_that_it_was_built_from) {
    const mesh shape = sphere(300);
    const bxw_geometry geometry = geometry_of(&shape, RESIDENT);
    bxw_tree *tree = build_on(suite.context, geometry, &suite.build_options);
    spoil_rows(geometry.vertices, shape.vertex_count);
    spoil_rows(geometry.indices, shape.face_count);
    assert_matches_baseline(suite.context, tree, &shape, 100);
    refit(tree, &shape, PLAIN);
    assert_matches_baseline(suite.context, tree, &shape, 100);
}
