// Bounds from the caller change a tree's speed at most.
#include "calls.h"

static bxw_build_options within(vec lower, vec upper) {
    bxw_build_options options = suite.build_options;
    options.has_bounds = true;
    const vec corners[] = {lower, upper};
    for (int side = 0; side < 2; side++) {
        double *to = side ? options.upper : options.lower;
        to[0] = corners[side].x;
        to[1] = corners[side].y;
        to[2] = corners[side].z;
    }
    return options;
}

TEST(any_bounds_give_the_same_answers) {
    static const struct {
        const char *name;
        vec lower, upper;
    } cases[] = {
        {"tight", {-1, -1, -1}, {1, 1, 1}},
        {"loose", {-100, -3, -1}, {7, 50, 1000}},
        {"vast", {-1e36, -1e36, -1e36}, {1e36, 1e36, 1e36}},
        {"too small", {0, 0, 0}, {0.75, 0.75, 0.75}},
        {"elsewhere", {10, 10, -20}, {11, 11, -19}},
        {"flat", {-1, 0, -1}, {1, 0, 1}},
        {"a point", {0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}},
        {"denormal", {0, 0, 0}, {1e-44, 1e-44, 1e-44}},
    };
    const mesh ball = sphere(sized(600, 10000)), shape = shuffled_mesh(&ball);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        note_case("%s", cases[i].name);
        const bxw_tree *tree = build_with(&shape, within(cases[i].lower, cases[i].upper));
        assert_matches_baseline(suite.context, tree, &shape, sized(60, 300));
        const bxw_tree_info info = describe(tree);
        assert_true(info.lower[2] == -1 && info.upper[2] == 1);
    }
}

TEST(tight_bounds_far_from_the_origin_give_as_good_a_tree_as_none) {
    const vec site = {500000, -5000000, 100}, half = {1, 1, 1};
    const format wide = {.real = BXW_FLOAT64};
    const mesh ball = sphere(sized(1000, 10000));
    mesh shape = shuffled_mesh(&ball);
    transform_mesh(&shape, 1, site);
    const bxw_build_options options = within(subtract(site, half), add(site, half));
    const bxw_tree *tree = build_on(suite.context, geometry_of(&shape, wide), &options);
    assert_true(describe(tree).sah_cost < 1.2 * describe(build_as(&shape, wide)).sah_cost);
}

TEST(a_mesh_may_leave_its_bounds_in_a_refit_or_a_rebuild) {
    mesh shape = sphere(500);
    bxw_tree *tree = build_with(&shape, within(xyz(-1, -1, -1), xyz(1, 1, 1)));
    transform_mesh(&shape, 4, xyz(0, 0, 0));
    refit(tree, &shape, PLAIN);
    assert_matches_baseline(suite.context, tree, &shape, 60);
    transform_mesh(&shape, -4, xyz(0, 0, 0));
    rebuild(tree, &shape, PLAIN, NULL);
    assert_matches_baseline(suite.context, tree, &shape, 60);
}

TEST_ON(ONE_TREE, nan_or_reversed_bounds_are_an_error_only_when_they_are_used) {
    static const vec cases[][2] = {
        {{NAN, 0, 0}, {1, 1, 1}}, {{0, 0, 0}, {1, 1, NAN}}, {{0, 2, 0}, {1, 1, 1}}};
    const mesh shape = stacked_triangles(3);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        note_case("bounds %d", i);
        bxw_build_options options = within(cases[i][0], cases[i][1]);
        assert_build_fails(geometry_of(&shape, PLAIN), options, BXW_ERROR_ARGUMENT, "lower");
        options.has_bounds = false;
        assert_probes_find(build_with(&shape, options), 0, 3);
    }
}
