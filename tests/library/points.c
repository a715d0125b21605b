// Closest points that other libraries get wrong.
#include "random.h"
#include "reference.h"

// The brute force checks the outputs that the caller does not.
static answer closest(mesh shape, vec position) {
    query asked = point(position);
    const answer found = ask_one(build(&shape), POINTS, asked);
    assert_right_answers(&shape, &(batch){&asked, 1, POINTS}, &found, BXW_FLOAT32);
    return found;
}

static mesh only(triangle face) {
    mesh shape = mesh_with_room(1);
    add_triangle(&shape, face);
    return shape;
}

TEST(a_face_with_no_area_has_a_closest_point) {
    assert_close(closest(only((triangle){{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}), xyz(1.5, 3, 4)).value,
                 5);
    assert_close(closest(only((triangle){{7, 7, 7}, {7, 7, 7}, {7, 7, 7}}), xyz(7, 10, 11)).value,
                 5);
}

TEST(a_point_on_the_surface_is_at_distance_zero) {
    assert_exactly(closest(unit_cube(), xyz(1, 1, 1)).value, 0);
    assert_exactly(closest(unit_cube(), xyz(0.5, 0, 0)).value, 0);
    assert_exactly(closest(unit_cube(), xyz(0.25, 0.5, 1)).value, 0);
}

TEST(corners_edges_and_faces_are_found_from_both_sides) {
    assert_close(closest(unit_cube(), xyz(-2, -2, -1)).value, 3);
    assert_close(closest(unit_cube(), xyz(-3, 0.5, -4)).value, 5);
    assert_close(closest(unit_cube(), xyz(-1, 0, 0)).value, 1);
    assert_close(closest(unit_cube(), xyz(0.25, 0.25, 0.25)).value, 0.25);
    assert_close(closest(square_grid(2), xyz(1, 1, 3)).value, 3);
    assert_close(closest(square_grid(2), xyz(1, 1, -3)).value, 3);
}

TEST(a_thin_face_is_right_at_any_scale_in_any_vertex_order) {
    static const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                     {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    for (int trial = 0; trial < sized(18, 180); trial++) {
        const double size = exp2(random_between(-40, 40)), width = exp2(random_between(-24, 0));
        const vec a = random_vec(), b = random_vec();
        const vec corners[] = {
            a, b, along(along(a, subtract(b, a), random_below(3) * 0.5), random_vec(), width)};
        const int *order = orders[trial % 6];
        const mesh shape =
            only((triangle){scale(corners[order[0]], size), scale(corners[order[1]], size),
                            scale(corners[order[2]], size)});
        const batch points = random_batch(POINTS, &shape, 100);
        assert_right_answers(&shape, &points, ask(build(&shape), &points), BXW_FLOAT32);
    }
}

// No box can be passed over there, so a traversal's stack gets as full as it can.
TEST(the_centre_of_a_sphere_finds_its_closest_face) {
    const mesh shape = sphere(sized(2000, 100000));
    assert_near(closest(shape, xyz(0, 0, 0)).value, 1, 0.01);
}

static void check_crowd_at_the_origin(const mesh *shape, bxw_build_options options, double spread) {
    const batch points = batch_with_room(POINTS, 40);
    for (int i = 0; i < points.count; i++) {
        points.queries[i] = point(scale(random_vec(), spread));
    }
    assert_same_answers(&points, ask(build_with(shape, options), &points),
                        baseline_answers(shape, &points, PLAIN));
}

// On a GPU, a warp's queries share one heap of branches, which these fill.
TEST(many_points_that_can_pass_over_no_box_find_their_closest_faces) {
    bxw_build_options options = suite.build_options;
    options.group_size = is_compact() ? 2 : 0;
    const mesh ball = sphere(sized(4000, 100000));
    check_crowd_at_the_origin(&ball, options, 0x1p-20);

    // A wide tree must be deep to fill the heap. All these faces meet at the origin.
    mesh fan = mesh_with_room(3000);
    for (int i = 0; i < 3000; i++) {
        const double size = exp2(i / 30.0 - 50);
        add_triangle(&fan,
                     (triangle){{0, 0, 0}, scale(random_vec(), size), scale(random_vec(), size)});
    }
    check_crowd_at_the_origin(&fan, options, 0);
}

// On a GPU, some points of so large a batch are searched first, and the others start from their
// answers. Many of those have none.
TEST(points_that_start_from_the_answers_of_others_find_their_own) {
    if (suite.small && suite.build_options.layout != BXW_LAYOUT_WIDE8) {
        skip(); // slow on the emulator, and the start does not depend on the layout
    }
    const mesh shape = sphere(400);
    const batch points = random_batch(POINTS, &shape, sized(33001, 400001));
    for (int i = 0; i < points.count; i++) {
        query *own = &points.queries[i];
        own->limit = own->origin.x > 0 ? INFINITY : 0.0625 * (random_below(6) - 1);
        own->origin.y = i % 37 == 1 ? NAN : own->origin.y;
    }
    assert_same_answers(&points, ask(build(&shape), &points),
                        baseline_answers(&shape, &points, PLAIN));
}

TEST(invalid_points_find_nothing_and_leave_the_others_unchanged) {
    const query invalid[] = {
        {.origin = {NAN, 0, 0}, .limit = INFINITY},
        {.origin = {0, -INFINITY, 0}, .limit = INFINITY},
        {.origin = {0, 0, 1e37}, .limit = INFINITY},
        {.origin = {0, 0, 1}, .limit = -1},
    };
    const mesh shape = sphere(2000);
    const bxw_tree *tree = build(&shape);
    const batch points = random_batch(POINTS, &shape, 500);
    answer *expected = ask(tree, &points);
    for (int i = 0; i < points.count; i += 7) {
        points.queries[i] = invalid[i % COUNT_OF(invalid)];
        expected[i] = (answer){.value = INFINITY, .face = -1, .point = {NAN, NAN, NAN}};
    }
    assert_same_answers(&points, ask(tree, &points), expected);
}
