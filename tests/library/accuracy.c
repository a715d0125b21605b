// Answers against the brute force.
#include "random.h"
#include "reference.h"

static void check_kinds(const mesh_kind *kinds) {
    for (const mesh_kind *kind = kinds; kind->name; kind++) {
        note_case("%s", kind->name);
        const mesh shape = kind->make(sized(600, 4000));
        assert_matches_reference(build(&shape), &shape, sized(400, 3000));
    }
}

TEST(awkward_faces_give_the_brute_force_answers) {
    check_kinds(awkward_meshes);
}

TEST_ON(EVERY_TREE, uneven_meshes_give_the_brute_force_answers) {
    check_kinds(uneven_meshes);
}

TEST(a_large_mesh_gives_the_brute_force_answers) {
    const mesh shape = soup(sized(20000, 300000));
    const bxw_tree *tree = build(&shape);
    assert_matches_reference(tree, &shape, 50);
    assert_matches_baseline(suite.context, tree, &shape, sized(500, 20000));
}

TEST(a_small_mesh_is_found_from_far_away) {
    const mesh shape = sphere(400);
    const bxw_tree *tree = build(&shape);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = batch_with_room(kind, sized(200, 2000));
        for (int i = 0; i < queries.count; i++) {
            const vec origin = scale(unit(random_vec()), exp2(random_between(1, 18)));
            queries.queries[i] = ray(origin, subtract(scale(random_vec(), 0.4), origin));
        }
        assert_int_equal(assert_right_answers(&shape, &queries, ask(tree, &queries), BXW_FLOAT32),
                         queries.count);
    }
}

TEST(ranges_and_ignored_faces_give_the_brute_force_answers) {
    const mesh shape = soup(sized(600, 4000));
    const bxw_tree *tree = build(&shape);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = random_batch(kind, &shape, sized(500, 5000));
        const answer *unlimited = ask(tree, &queries);
        for (int i = 0; i < queries.count; i++) {
            const double value = is_miss(&unlimited[i]) ? 1 : unlimited[i].value;
            queries.queries[i].t_min = to_float32(value * random_between(-1, 2));
            queries.queries[i].limit = to_float32(value * exp2(random_between(-1, 4)));
            queries.queries[i].ignore = i % 3 ? -1 : unlimited[i].face;
        }
        assert_in_range(assert_right_answers(&shape, &queries, ask(tree, &queries), BXW_FLOAT32),
                        queries.count / 8, queries.count * 7 / 8);
    }
}

static void check_in_double(double size, vec offset, bxw_type mesh_type, bxw_type query_type) {
    const mesh original = sphere(sized(400, 4000));
    mesh shape = shuffled_mesh(&original);
    transform_mesh(&shape, size, offset);
    const format mesh_format = {.real = mesh_type};
    const format query_format = {.real = query_type, .real_output = BXW_FLOAT64};
    const bxw_tree *tree = build_as(&shape, mesh_format);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        batch queries = random_batch(kind, &original, sized(300, 2000));
        if (query_type == BXW_FLOAT64) {
            transform_batch(&queries, size * (1 + 0x1p-30), offset);
        }
        for (int i = 0; i < queries.count; i += 4) {
            queries.queries[i].t_min = to_float32(size / 64);
            queries.queries[i].limit = to_float32(size / 4);
        }
        const answer *found = ask_as(tree, &queries, query_format);
        assert_true(assert_right_answers(&shape, &queries, found, BXW_FLOAT64) > queries.count / 2);
        if (mesh_type == query_type) {
            assert_same_answers(&queries, found, baseline_answers(&shape, &queries, query_format));
        }
    }
}

TEST(float64_far_from_the_origin_is_answered_in_double) {
    check_in_double(0.3, xyz(500000.1, -5000000.2, 1e8), BXW_FLOAT64, BXW_FLOAT64);
}

TEST(a_float64_mesh_answers_float32_queries_in_double) {
    check_in_double(1 + 0x1p-28, xyz(1e-9, 0, 0), BXW_FLOAT64, BXW_FLOAT32);
}

TEST(a_float32_mesh_answers_float64_queries_in_double) {
    check_in_double(1, xyz(0, 0, 0), BXW_FLOAT32, BXW_FLOAT64);
}
