// Winding numbers, and the inside that they define.
#include "ledger.h"
#include "random.h"
#include "signs.h"

#include <pthread.h>

static const double OPEN = 0.01;

static int check_mesh(mesh shape, int point_count, double tolerance) {
    const batch points = points_around(&shape, point_count, 1.25);
    return assert_right_signs(model_of(part_of(shape)), &points,
                              ask_signs(build(&shape), &points, PLAIN), tolerance);
}

TEST(a_probe_that_grazes_an_edge_gets_the_right_sign) {
    assert_close(ask_sign(unit_cube(), xyz(-2, -2, -1)).by_winding, 3);
    assert_exactly(ask_sign(unit_cube(), xyz(0.25, 0.25, 0.25)).by_winding, -0.25);
    assert_exactly(ask_sign(unit_cube(), xyz(-1, 0, 0)).by_winding, 1);
    assert_exactly(ask_sign(unit_cube(), xyz(1, 1, 1)).by_winding, 0);
    assert_exactly(ask_sign(unit_cube(), xyz(0.25, 0.5, 1)).by_side, 0);
}

TEST(a_cube_without_its_top_still_has_an_inside) {
    const mesh cube = unit_cube();
    const signs found = ask_sign(without_faces(&cube, 2, 2), xyz(0.5, 0.5, 0.5));
    assert_near(found.winding, 5.0 / 6, 1e-6);
    assert_exactly(found.by_winding, -0.5);
}

TEST(a_cube_that_is_inside_out_still_has_an_inside) {
    mesh cube = unit_cube();
    flip_faces(&cube, 0, 12);
    const signs found = ask_sign(cube, xyz(0.5, 0.5, 0.5));
    assert_exactly(found.winding, -1);
    assert_exactly(found.by_winding, -0.5);
}

TEST(nothing_is_inside_an_empty_mesh) {
    const signs found = ask_sign(mesh_with_room(0), xyz(1, 2, 3));
    assert_true(found.winding == 0 && found.by_winding == INFINITY && found.by_side == INFINITY);
}

TEST_ON(EVERY_TREE, closed_meshes_have_exact_winding_numbers) {
    const mesh ball = spiky_ball(sized(300, 3000));
    assert_true(check_mesh(ball, sized(200, 400), EXACT) > 10);
    assert_true(check_mesh(shuffled_mesh(&ball), 200, EXACT) > 10);
}

// Every probe runs through edges and vertices, and along faces.
static mesh lattice_cubes(int count) {
    mesh cubes = mesh_with_room(12 * count);
    for (int i = 0; i < count; i++) {
        mesh cube = unit_cube();
        transform_mesh(&cube, 1 + random_below(3),
                       xyz(random_below(5) - 3, random_below(5) - 3, random_below(5) - 3));
        flip_faces(&cube, 0, i % 4 ? 0 : 12);
        for (int face = 0; face < 12; face++) {
            add_triangle(&cubes, mesh_triangle(&cube, face));
        }
    }
    return cubes;
}

TEST(probes_through_edges_and_vertices_of_overlapping_cubes_count_right) {
    const mesh cubes = lattice_cubes(12);
    const batch points = batch_with_room(POINTS, sized(600, 6000));
    for (int i = 0; i < points.count; i++) {
        points.queries[i] = point(
            scale(xyz(random_below(17) - 8, random_below(17) - 8, random_below(17) - 8), 0.5));
    }
    for (int missing = 0; missing < 30; missing += 7) {
        const mesh shape = without_faces(&cubes, 5, missing);
        assert_true(assert_right_signs(model_of(part_of(shape)), &points,
                                       ask_signs(build(&shape), &points, PLAIN),
                                       missing ? 1e-5 : EXACT) > 5);
    }
}

TEST(holes_and_flipped_faces_of_any_number_are_within_the_tolerance) {
    const mesh ball = spiky_ball(sized(600, 3000));
    for (int count = 1; count < ball.face_count; count *= 6) {
        note_case("%d faces", count);
        mesh shape = shuffled_mesh(&ball);
        check_mesh(without_faces(&shape, 0, count), sized(64, 400), OPEN);
        check_mesh(without_faces(&ball, 0, count), sized(64, 400), OPEN);
        flip_faces(&shape, 0, count);
        check_mesh(shape, sized(64, 400), OPEN);
    }
}

TEST(awkward_open_meshes_are_within_the_tolerance) {
    const mesh_kind *const lists[] = {awkward_meshes, uneven_meshes, degenerate_meshes};
    for (int list = 0; list < COUNT_OF(lists); list++) {
        for (const mesh_kind *kind = lists[list]; kind->name; kind++) {
            note_case("%s", kind->name);
            check_mesh(kind->make(sized(150, 2000)), sized(64, 300), OPEN);
        }
    }
}

// Just above a wide sheet the number is nearly a half, so a sign needs sum after finer sum.
TEST(points_whose_numbers_are_near_a_half_get_the_right_signs) {
    const mesh grid = square_grid(sized(12, 60));
    mesh sheet = mesh_with_room(grid.face_count);
    for (int face = 0; face < grid.face_count; face++) {
        // Each face is a little higher than the last, so all edges are of the boundary.
        const vec lift = xyz(0, 0, face * 0x1p-20);
        const triangle flat = mesh_triangle(&grid, face);
        add_triangle(&sheet, (triangle){add(flat.a, lift), add(flat.b, lift), add(flat.c, lift)});
    }
    const batch points = batch_with_room(POINTS, sized(200, 3000));
    for (int i = 0; i < points.count; i++) {
        const vec corner = mesh_triangle(&grid, random_below(grid.face_count)).a;
        points.queries[i] = point(rounded(along(corner, random_vec(), 0.5)));
    }
    assert_right_signs(model_of(part_of(sheet)), &points, ask_signs(build(&sheet), &points, PLAIN),
                       OPEN);
}

// The errors of its clusters all have one sign.
TEST(many_sheets_on_top_of_each_other_are_within_the_tolerance) {
    const mesh sheet = square_grid(4);
    mesh stack = mesh_with_room(sheet.face_count * 100);
    for (int face = 0; face < sheet.face_count * 100; face++) {
        add_triangle(&stack, mesh_triangle(&sheet, face % sheet.face_count));
    }
    transform_mesh(&stack, 0.125, ZERO);
    assert_true(check_mesh(stack, sized(64, 500), OPEN) > 10);
}

TEST(a_point_beside_long_thin_faces_is_within_the_tolerance) {
    enum { SIDES = 400 };
    const double radius = 0x1p-11;
    mesh tube = mesh_with_room(SIDES);
    for (int i = 0; i < SIDES; i++) {
        const double from = 2 * M_PI * i / SIDES, to = 2 * M_PI * (i + 0.9) / SIDES;
        add_triangle(&tube, (triangle){{radius * cos(from), radius * sin(from), -1},
                                       {radius * cos(to), radius * sin(to), -1},
                                       {radius * cos(from), radius * sin(from), 1}});
    }
    round_mesh(&tube);
    const batch points = batch_with_room(POINTS, 40);
    for (int i = 0; i < points.count; i++) {
        points.queries[i] =
            point(along(xyz(0, 0, random_between(-1, 1)), random_vec(), radius / 3));
    }
    assert_right_signs(model_of(part_of(tube)), &points, ask_signs(build(&tube), &points, PLAIN),
                       OPEN);
}

TEST(scaling_by_a_power_of_two_changes_no_winding_number) {
    const mesh ball = spiky_ball(400), mixed = shuffled_mesh(&ball);
    for (int missing = 0; missing < 200; missing = 30 * missing + 5) {
        mesh shape = without_faces(&mixed, 0, missing);
        batch points = points_around(&shape, 64, 1);
        const signs *expected = ask_signs(build(&shape), &points, PLAIN);
        for (int step = 0; step < 2; step++) {
            transform_mesh(&shape, step ? 0x1p80 : 0x1p-40, ZERO);
            transform_batch(&points, step ? 0x1p80 : 0x1p-40, ZERO);
            const signs *found = ask_signs(build(&shape), &points, PLAIN);
            for (int i = 0; i < points.count; i++) {
                assert_near(found[i].winding, expected[i].winding, missing > 100 ? 2 * OPEN : 0);
                assert_exactly(found[i].by_side, expected[i].by_side * (step ? 0x1p40 : 0x1p-40));
            }
        }
    }
}

// Such a batch is ordered, and most of its points take their sign from a neighbour.
TEST(a_large_batch_has_the_bits_of_another_tree_and_device) {
    const mesh ball = spiky_ball(300);
    const batch points = points_around(&ball, sized(33000, 200000), 1.5);
    for (int i = 0; i < points.count; i += 3) {
        points.queries[i].limit = 0.125;
    }
    if (suite.small && suite.build_options.layout != BXW_LAYOUT_WIDE8) {
        skip(); // slow on the emulator, and no step of it depends on the layout
    }
    const signs *found = ask_signs(build(&ball), &points, RESIDENT);
    bxw_context *context = cpu_context(1);
    const bxw_build_options options = baseline_options();
    const sign_call baseline = prepare_signs(&points, PLAIN);
    assert_ok(issue_signs(context, build_on(context, geometry_of(&ball, PLAIN), &options),
                          &baseline, &last_error));
    assert_memory_equal(found, read_signs(&baseline), points.count * sizeof *found);
}

TEST_ON(EVERY_TREE, winding_numbers_follow_refits_and_rebuilds) {
    const mesh ball = spiky_ball(300);
    mesh shape = shuffled_mesh(&ball);
    bxw_tree *tree = build(&shape);
    const batch points = points_around(&shape, 64, 1);
    for (int round = 0; round < 5; round++) {
        assert_right_signs(model_of(part_of(shape)), &points, ask_signs(tree, &points, PLAIN),
                           round % 4 ? OPEN : EXACT);
        // First a face goes missing, then the mesh tears apart, and then it is a smaller one.
        for (int i = 0; i < (round ? shape.vertex_count : 1); i++) {
            shape.vertices[i] =
                round ? rounded(along(shape.vertices[i], random_vec(), 0.05)) : xyz(NAN, 0, 0);
        }
        if (round < 2) {
            refit(tree, &shape, RESIDENT);
        } else {
            shape = round == 2 ? soup(100) : spiky_ball(100);
            rebuild(tree, &shape, RESIDENT, NULL);
        }
    }
}

TEST(float64_meshes_far_from_zero_have_the_right_inside) {
    const mesh ball = spiky_ball(300);
    for (int missing = 0; missing < 20; missing += 10) {
        const mesh shape = without_faces(&ball, 0, missing);
        batch points = points_around(&shape, 200, 1);
        part moved = part_of(shape);
        move_part(&moved, SITE);
        transform_batch(&points, 1, SITE);
        model *described = model_of(moved);
        assert_true(assert_right_signs(described, &points,
                                       ask_signs(build_model(described), &points, IN_DOUBLE),
                                       OPEN) > 10);
    }
}

static int check_model(const model *described) {
    const batch points = model_batch(POINTS, described, sized(100, 1000));
    for (int i = 0; i < points.count; i++) {
        points.queries[i].limit = INFINITY;
    }
    return assert_right_signs(described, &points,
                              ask_signs(described->tree, &points, named(described, PLAIN)), OPEN);
}

TEST(solids_and_quads_add_to_the_winding_number) {
    for (int count = 3; count < 100; count *= 20) {
        model *all = every_shape(count);
        build_model(all);
        assert_true(check_model(all) > 0);
    }
}

TEST(a_scene_adds_up_its_instances) {
    for (int variant = 0; variant < 3; variant++) {
        note_case("closed, opened and open: %d", variant);
        mesh shape = spiky_ball(150);
        model *parts[] = {model_of(part_of(variant == 2 ? without_faces(&shape, 0, 40) : shape)),
                          model_of(part_of(unit_cube()))};
        model *inner = random_scene(parts, 2, 5, SHEARED);
        for (int i = 0; i < inner->instance_count && variant == 1; i++) {
            inner->instances[i].open_levels = i % 3;
        }
        model *placed[] = {inner, parts[0]};
        model *scene = random_scene(placed, 2, 6, UNEVEN);
        label_instances(scene, 2);
        build_model(scene);
        assert_true(check_model(scene) > 3);

        // A mesh that tears open is then seen from afar.
        parts[1]->parts->vertices[0].x = NAN;
        update_model(parts[1], PLAIN);
        update_model(inner, PLAIN);
        update_model(scene, PLAIN);
        check_model(scene);
    }
}

TEST_ON(ONE_TREE, invalid_points_are_nowhere) {
    query asked[] = {point(xyz(NAN, 0, 0)), point(xyz(0.5, 0.5, 0.5)), point(xyz(0, INFINITY, 0))};
    asked[1].limit = 0.25;
    const mesh cube = unit_cube();
    const signs *found = ask_signs(build(&cube), &(batch){asked, 3, POINTS}, PLAIN);
    assert_true(isnan(found[0].winding) && isnan(found[2].winding));
    assert_true(found[0].by_winding == INFINITY && found[2].by_winding == INFINITY);
    assert_true(found[1].by_winding == -INFINITY && found[1].by_side == INFINITY);
}

TEST_ON(ONE_TREE, wrong_arguments_are_named) {
    const mesh cube = unit_cube();
    const bxw_tree *tree = build(&cube);
    const batch points = random_batch(POINTS, &cube, 2);
    points.queries[0].limit = 1;
    const sign_call asked = prepare_signs(&points, PLAIN);
    assert_fails(
        bxw_tree_contains(suite.context, tree, &asked.points, asked.outputs[1].view, &last_error),
        BXW_ERROR_ARGUMENT, "max_distance");
    assert_fails(bxw_tree_signed_distance(suite.context, tree, &asked.points, (bxw_sign)7,
                                          &(bxw_closest){0}, &last_error),
                 BXW_ERROR_ARGUMENT, "winding, side, none");
}

TEST_ON(ONE_TREE, a_failed_allocation_leaves_the_tree_usable) {
    const mesh shape = soup(200);
    const batch points = points_around(&shape, 16, 1);
    const sign_call asked = prepare_signs(&points, PLAIN);
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const ledger start = *book;
    int failures = 0;
    for (bool failed = true; failed; failures += failed) {
        const size_t mark = lifetime_mark();
        const bxw_tree *tree = build_on(context, geometry_of(&shape, PLAIN), NULL);
        book->failing_allocation = book->allocation_count + failures + 1;
        const bxw_status status = issue_signs(context, tree, &asked, &last_error);
        failed = status != BXW_OK;
        assert_true(!failed || status == BXW_ERROR_MEMORY);
        book->failing_allocation = 0;
        assert_ok(issue_signs(context, tree, &asked, &last_error));
        assert_right_signs(model_of(part_of(shape)), &points, read_signs(&asked), OPEN);
        release_to(mark);
        assert_true(same_bytes(book, &start));
    }
    assert_true(failures > 2);
}

typedef struct asker {
    const bxw_tree *tree;
    sign_call asked;
    bxw_status status;
} asker;

static void *ask_in_thread(void *argument) {
    asker *own = argument;
    own->status = issue_signs(suite.context, own->tree, &own->asked, NULL);
    return NULL;
}

TEST_ON(ONE_TREE, threads_may_all_be_the_first_to_ask) {
    enum { THREADS = 4 };
    const mesh shape = soup(sized(300, 5000));
    const batch points = points_around(&shape, 32, 1);
    const bxw_tree *tree = build(&shape);
    asker askers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        askers[i] = (asker){tree, prepare_signs(&points, PLAIN), BXW_OK};
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, ask_in_thread, &askers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_ok(askers[i].status);
        assert_right_signs(model_of(part_of(shape)), &points, read_signs(&askers[i].asked), OPEN);
    }
}
