// Meshes on which a builder's costs tie, vanish, overflow, or lead it into a chain.
#include "random.h"
#include "reference.h"

// A query may have to visit every face of these, so they are few.
static void check_degenerate_meshes(bxw_build_options options, int face_count) {
    for (const mesh_kind *kind = degenerate_meshes; kind->name; kind++) {
        note_case("%s", kind->name);
        const size_t mark = lifetime_mark();
        mesh shape = kind->make(face_count);
        bxw_tree *tree = build_with(&shape, options);
        assert_matches_baseline(suite.context, tree, &shape, 8);
        transform_mesh(&shape, -2, xyz(0, 0, 0));
        refit(tree, &shape, PLAIN);
        release_to(mark);
    }
}

TEST_ON(EVERY_TREE, degenerate_meshes_stay_within_the_depth_limit_and_change_no_answer) {
    check_degenerate_meshes(suite.build_options, sized(1100, 30000));
}

TEST(degenerate_meshes_stay_within_the_depth_limit_at_high_quality) {
    bxw_build_options options = suite.build_options;
    options.quality = BXW_QUALITY_HIGH;
    check_degenerate_meshes(options, sized(300, 3000));
}

TEST_ON(ONE_TREE, degenerate_meshes_stay_within_the_depth_limit_with_the_narrowest_choices) {
    const bxw_build_options narrow[] = {
        {.builder = BXW_BUILDER_PLOC,
         .layout = BXW_LAYOUT_WIDE4,
         .search_radius = 1,
         .max_leaf_size = 1},
        {.builder = BXW_BUILDER_SAH,
         .layout = BXW_LAYOUT_BINARY,
         .bin_count = 2,
         .max_leaf_size = 1},
        {.builder = BXW_BUILDER_LAYERED, .group_size = 2},
    };
    for (int i = 0; i < COUNT_OF(narrow); i++) {
        check_degenerate_meshes(narrow[i], sized(1100, 10000));
    }
}

// Each holds all before it, so clustering makes one chain, of more than 64 wide nodes.
TEST_ON(EVERY_TREE, a_chain_of_nested_faces_gives_way_to_a_shallow_tree) {
    const int count = 1000;
    mesh shape = mesh_with_room(count);
    for (int i = 0; i < count; i++) {
        const double size = to_float32(pow(1.02, i));
        add_triangle(&shape, (triangle){xyz(0, 0, 0), xyz(size, 0, size), xyz(0, size, 0)});
    }
    bxw_tree *tree = build(&shape);
    const bxw_tree_info info = describe(tree);
    assert_true(info.depth <= (info.layout == BXW_LAYOUT_BINARY ? 128 : 64));
    assert_matches_baseline(suite.context, tree, &shape, 20);
    transform_mesh(&shape, -2, xyz(0, 0, 0));
    refit(tree, &shape, PLAIN);
    assert_matches_baseline(suite.context, tree, &shape, 20);
}

TEST_ON(EVERY_TREE, a_few_active_faces_are_found_among_many_inactive_ones) {
    const mesh active = soup(40);
    const int period = sized(30, 500), count = period * active.face_count;
    mesh shape = mesh_with_room(count);
    for (int i = 0; i < count; i++) {
        triangle face = mesh_triangle(&active, i / period);
        if (i % period != period / 2) {
            face.b.y = random_below(2) ? NAN : -INFINITY;
        }
        add_triangle(&shape, face);
    }
    const bxw_tree *tree = build(&shape);
    assert_int_equal(describe(tree).inactive_count, count - active.face_count);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = random_batch(kind, &active, 100);
        assert_same_answers(&queries, ask(tree, &queries),
                            baseline_answers(&shape, &queries, PLAIN));
        assert_true(assert_right_answers(&shape, &queries, ask(tree, &queries), BXW_FLOAT32) > 50);
    }
}

// At these scales, about 1e30 and 1e-30, no area fits a float.
TEST_ON(EVERY_TREE, a_huge_or_tiny_mesh_gets_as_good_a_tree_and_right_answers) {
    const mesh original = mixed_sizes(sized(600, 5000));
    const double cost = sah_cost_with(&original, suite.build_options);
    for (int exponent = -100; exponent <= 100; exponent += 200) {
        note_case("scaled by 2^%d", exponent);
        mesh shape = shuffled_mesh(&original);
        transform_mesh(&shape, ldexp(1, exponent), xyz(0, 0, 0));
        round_mesh(&shape);
        const bxw_tree *tree = build(&shape);
        assert_near(describe(tree).sah_cost, cost, 0.05 * cost);
        assert_matches_reference(tree, &shape, 40);
        assert_matches_baseline(suite.context, tree, &shape, 40);
    }
}

// Two bins split off one stray face a level, until the ball is left to be split by position.
TEST_ON(CPU_ONLY | ONE_TREE, shuffled_faces_below_the_deepest_split_take_few_steps_a_ray) {
    const int strays = 120;
    const mesh ball = sphere(6000), mixed = shuffled_mesh(&ball);
    mesh shape = mesh_with_room(mixed.face_count + strays);
    for (int i = 0; i < mixed.face_count; i++) {
        add_triangle(&shape, mesh_triangle(&mixed, i));
    }
    for (int i = 0; i < strays; i++) {
        const vec far = scale(xyz(i % 3 == 0, i % 3 == 1, i % 3 == 2), 8 * pow(2.5, i / 3.0));
        add_triangle(&shape, (triangle){far, add(far, xyz(0, 1, 1)), add(far, xyz(1, 0, 1))});
    }
    round_mesh(&shape);
    const bxw_build_options options = {
        .builder = BXW_BUILDER_SAH, .layout = BXW_LAYOUT_BINARY, .bin_count = 2};
    const batch rays = random_batch(RAYS, &ball, 200);
    const answer *hits = ask(build_with(&shape, options), &rays);
    double steps = 0;
    for (int i = 0; i < rays.count; i++) {
        steps += hits[i].steps;
    }
    assert_in_range(steps / rays.count, 2, ball.face_count / 10);
}
