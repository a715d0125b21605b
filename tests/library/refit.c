// A refitted tree answers as a new one would, and reports how much slower.
#include "random.h"
#include "reference.h"

TEST_ON(EVERY_TREE, a_refit_gives_the_answers_of_a_rebuild) {
    // From a ripple to a jumble, then far smaller and far larger than the build.
    static const struct {
        double noise, factor;
    } moves[] = {{0.01, 1}, {0.3, 1}, {0, 0x1p-20}, {0, 0x1p50}};
    const mesh original = sphere(sized(600, 5000));
    mesh shape = sphere(sized(600, 5000));
    bxw_tree *tree = build(&shape);
    for (int m = 0; m < COUNT_OF(moves); m++) {
        note_case("move %d", m);
        for (int i = 0; i < shape.vertex_count; i++) {
            shape.vertices[i] = rounded(
                scale(along(original.vertices[i], random_vec(), moves[m].noise), moves[m].factor));
        }
        refit(tree, &shape, PLAIN);
        assert_matches_baseline(suite.context, tree, &shape, sized(200, 2000));
    }
}

TEST(a_float64_refit_is_answered_in_double) {
    const format wide = {.real = BXW_FLOAT64, .real_output = BXW_FLOAT64};
    const vec site = {4e6, 5e6, 100}, step = {0.1, 0.2, 0.3};
    mesh shape = sphere(500);
    batch queries = random_batch(RAYS, &shape, 300);
    transform_mesh(&shape, 1, site);
    bxw_tree *tree = build_as(&shape, wide);
    transform_mesh(&shape, 1, step);
    transform_batch(&queries, 1, add(site, step));
    refit(tree, &shape, wide);
    for (queries.kind = 0; queries.kind < QUERY_KIND_COUNT; queries.kind++) {
        assert_true(assert_right_answers(&shape, &queries, ask_as(tree, &queries, wide),
                                         BXW_FLOAT64) > 150);
    }
}

static double degradation(const bxw_tree *tree) {
    double factor = NAN;
    assert_ok(bxw_tree_degradation(suite.context, tree, &factor, &last_error));
    return factor;
}

TEST_ON(EVERY_TREE, scattering_faces_degrades_a_tree_until_it_is_rebuilt) {
    const mesh shape = soup(sized(1500, 20000)), scattered = shuffled_mesh(&shape);
    bxw_tree *tree = build(&shape);
    assert_near(degradation(tree), 1, 1e-4);
    refit(tree, &scattered, PLAIN);
    assert_true(degradation(tree) > 4);
    refit(tree, &shape, PLAIN);
    assert_near(degradation(tree), 1, 0.01); // a refit rounds wide boxes outwards again

    const mesh other = mixed_sizes(shape.face_count);
    refit(tree, &other, PLAIN);
    rebuild(tree, &other, PLAIN, NULL);
    assert_near(degradation(tree), 1, 1e-4);
    const mesh other_scattered = shuffled_mesh(&other);
    refit(tree, &other_scattered, PLAIN);
    assert_true(degradation(tree) > 4);
}

TEST(a_face_that_flies_off_does_not_hide_that_the_others_are_scattered) {
    const mesh shape = soup(sized(1500, 20000)), scattered = shuffled_mesh(&shape);
    for (int corner = 0; corner < 3; corner++) {
        scattered.vertices[corner] = rounded(add(scattered.vertices[corner], xyz(1e4, 1e4, 1e4)));
    }
    bxw_tree *tree = build(&shape);
    refit(tree, &scattered, PLAIN);
    assert_true(degradation(tree) > 4);
}

TEST(moving_or_scaling_a_whole_mesh_does_not_degrade_its_tree) {
    static const double factors[] = {1, 3, 1e30, 1e-30};
    const mesh original = sphere(2000);
    bxw_tree *tree = build(&original);
    for (int i = 0; i < COUNT_OF(factors); i++) {
        note_case("scaled by %g", factors[i]);
        mesh shape = sphere(2000);
        transform_mesh(&shape, factors[i], scale(xyz(5, -20, 7), factors[i]));
        refit(tree, &shape, PLAIN);
        assert_near(degradation(tree), 1, 0.02);
    }
}

TEST(a_tree_with_no_area_is_not_degraded) {
    for (int count = 0; count <= 20; count += 20) {
        mesh shape = stacked_triangles(count);
        transform_mesh(&shape, 0, xyz(1, 2, 3));
        assert_exactly(degradation(build(&shape)), 1);
    }
}

// Spoils one vertex in every `period` faces of a copy of a mesh that shares no vertices.
static mesh with_inactive_faces(const mesh *whole, int period, int phase) {
    mesh shape = *whole;
    shape.vertices = scratch(whole->vertex_count, sizeof(vec));
    for (int i = 0; i < whole->vertex_count; i++) {
        const bool spoiled = i / 3 % period == phase && i % 3 == i / 7 % 3;
        shape.vertices[i] = whole->vertices[i];
        shape.vertices[i].y += spoiled ? NAN : 0;
    }
    return shape;
}

TEST_ON(EVERY_TREE, a_refit_revives_and_deactivates_faces) {
    const mesh whole = soup(sized(600, 6000));
    for (int period = 1; period <= 3; period += 2) {
        note_case("one face in %d", period);
        const mesh first = with_inactive_faces(&whole, period, 0);
        bxw_tree *tree = build(&first);
        assert_int_equal(describe(tree).inactive_count, whole.face_count / period);

        refit(tree, &whole, PLAIN);
        assert_int_equal(describe(tree).inactive_count, 0);
        assert_matches_baseline(suite.context, tree, &whole, 200);

        const mesh second = with_inactive_faces(&whole, period, period - 1);
        refit(tree, &second, PLAIN);
        assert_int_equal(describe(tree).inactive_count, whole.face_count / period);
        for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
            const batch queries = random_batch(kind, &whole, 200);
            assert_right_answers(&second, &queries, ask(tree, &queries), BXW_FLOAT32);
        }
    }
}

TEST(to_a_refit_a_coordinate_beyond_the_limit_is_infinite) {
    const mesh shape = stacked_triangles(20);
    bxw_tree *tree = build(&shape);
    shape.vertices[1].x = 2 * BXW_MAX_COORDINATE;
    refit(tree, &shape, PLAIN);
    assert_int_equal(describe(tree).inactive_count, 1);
    assert_exactly(ask_one(tree, POINTS, point(xyz(1, 1, 3))).face, 1);
}

// Face i spans [2i, 2i + 1] x [0, 1] x [0, 1] and passes through the centre of that box. A node
// that is fitted before its children keeps a box from the last round, where no face is now.
static void check_repeated_refits(int face_count, int round_count, int query_period) {
    mesh shape = mesh_with_room(face_count);
    batch centres = batch_with_room(POINTS, face_count);
    for (int i = 0; i < face_count; i++) {
        const double x = 2.0 * i;
        add_triangle(&shape, (triangle){{x, 0, 0}, {x + 1, 1, 0}, {x + 0.5, 0.5, 1}});
        centres.queries[i] = point(xyz(x + 0.5, 0.5, 0.5));
        centres.queries[i].limit = 0.25;
    }
    bxw_tree *tree = build(&shape);
    for (int round = 1; round <= round_count; round++) {
        note_case("%d faces, round %d", face_count, round);
        const size_t mark = lifetime_mark();
        transform_mesh(&shape, 1, xyz(0, 10, 0));
        transform_batch(&centres, 1, xyz(0, 10, 0));
        refit(tree, &shape, PLAIN);
        if (round % query_period == 0) {
            const answer *found = ask_as(tree, &centres, (format){.omitted = ~(1U << OUTPUT_FACE)});
            for (int i = 0; i < face_count; i++) {
                assert_exactly(found[i].face, i);
            }
        }
        release_to(mark);
    }
}

TEST(repeated_refits_leave_no_stale_box) {
    check_repeated_refits(255, sized(5, 200), 1);
    check_repeated_refits(257, sized(5, 200), 1);
    check_repeated_refits(sized(5003, 100003), sized(3, 200), sized(3, 50));
}
