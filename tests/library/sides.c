// The sign by the side of the surface.
#include "random.h"
#include "signs.h"

TEST(a_sheet_has_a_front_and_a_back) {
    assert_exactly(ask_sign(square_grid(2), xyz(1, 1, 3)).by_side, 3);
    assert_exactly(ask_sign(square_grid(2), xyz(1, 1, -3)).by_side, -3);
    assert_close(-ask_sign(square_grid(2), xyz(-4, 1, -3)).by_side, 5);
    assert_exactly(ask_sign(square_grid(2), xyz(1, 1, -3)).by_winding, 3);
}

// On a closed surface that does not cross itself, the two signs are one.
static void assert_sides_are_insides(const model *described, const batch *points, format how) {
    const placed_faces faces = place_faces(described);
    const signs *found = ask_signs(described->tree, points, how);
    int inside = 0;
    for (int i = 0; i < points->count; i++) {
        if (found[i].distance > 1e-4) {
            note_case("point %d", i);
            assert_true((found[i].by_side < 0) ==
                        (true_winding(&faces, &points->queries[i]) > 0.5));
            inside += found[i].by_side < 0;
        }
    }
    assert_true(inside > 0);
}

TEST(ridges_valleys_and_spikes_have_the_right_side_welded_or_not) {
    const mesh ball = spiky_ball(sized(300, 2000));
    const batch points = points_around(&ball, sized(500, 2000), 1.25);
    for (int welded = 0; welded < 2; welded++) {
        model *described = model_of(part_of(welded ? ball : shuffled_mesh(&ball)));
        build_model(described);
        assert_sides_are_insides(described, &points, PLAIN);
    }
}

// One side of a sharp pyramid is a fan of many faces, which would outvote the others by their
// number. The fan also makes T-junctions with the base, and one of its faces has no area.
TEST(faces_at_a_vertex_count_by_their_angles) {
    enum { FAN = 64 };
    const vec tip = {0, 0, 8}, base[] = {{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}};
    mesh pyramid = mesh_with_room(FAN + 4);
    add_triangle(&pyramid, (triangle){tip, tip, base[0]});
    for (int i = 0; i < FAN; i++) {
        add_triangle(
            &pyramid,
            (triangle){{-1 + 2.0 * i / FAN, -1, 0}, {-1 + 2.0 * (i + 1) / FAN, -1, 0}, tip});
    }
    add_triangle(&pyramid, (triangle){base[1], base[2], tip});
    add_triangle(&pyramid, (triangle){base[2], base[0], tip});
    add_triangle(&pyramid, (triangle){base[0], base[2], base[1]});
    const batch points = batch_with_room(POINTS, 600);
    for (int i = 0; i < points.count; i++) {
        points.queries[i] = point(add(i % 2 ? tip : xyz(0, -1, 0), random_vec()));
    }
    model *described = model_of(part_of(pyramid));
    build_model(described);
    assert_sides_are_insides(described, &points, PLAIN);
}

TEST(mirrored_and_sheared_instances_keep_their_sides) {
    model *ball = model_of(part_of(spiky_ball(150)));
    for (int turn = 0; turn < 4; turn++) {
        model *scene = random_scene(&ball, 1, 1, SHEARED);
        build_model(scene);
        const batch points = model_batch(POINTS, scene, 200);
        for (int i = 0; i < points.count; i++) {
            points.queries[i] = point(points.queries[i].origin);
        }
        assert_sides_are_insides(scene, &points, named(scene, PLAIN));
    }
}

TEST(the_back_of_a_solid_is_its_inside) {
    const vec corners[] = {{-0.5, -0.25, 0}, {0.5, 0.25, 0.5}};
    const bxw_shape shapes[] = {BXW_SHAPE_SPHERES, BXW_SHAPE_CAPSULES, BXW_SHAPE_BOXES};
    const batch points = batch_with_room(POINTS, 300);
    for (int i = 0; i < points.count; i++) {
        points.queries[i] = point(random_vec());
    }
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        model *solid = model_of(single_face(shapes[i], corners, 0.5));
        build_model(solid);
        assert_sides_are_insides(solid, &points, PLAIN);
    }
}

TEST(a_float64_point_that_float32_would_put_on_the_surface_has_its_own_sign) {
    mesh cube = unit_cube();
    transform_mesh(&cube, 10000.1, xyz(500000, 5000000, 100));
    const batch points = batch_with_room(POINTS, 200);
    for (int i = 0; i < points.count; i++) {
        points.queries[i] = point(xyz(0, 0, 0));
        points.queries[i].origin =
            xyz(500000 + random_between(100, 4000), 5000000 + random_between(5000, 9000),
                10100.1 + (i % 2 ? 1e-5 : -1e-5));
    }
    const bxw_tree *tree = build_as(&cube, IN_DOUBLE);
    const bxw_points asked = prepare_call(&points, IN_DOUBLE).points;
    double *found = scratch(points.count, sizeof *found);
    const bxw_closest closest = {.distance = bxw_host_view(found, BXW_FLOAT64, 1)};
    for (bxw_sign sign = BXW_SIGN_WINDING; sign <= BXW_SIGN_SIDE; sign++) {
        assert_ok(
            bxw_tree_signed_distance(suite.context, tree, &asked, sign, &closest, &last_error));
        for (int i = 0; i < points.count; i++) {
            assert_near(found[i], i % 2 ? 1e-5 : -1e-5, 1e-9);
        }
    }
    uint8_t *inside = scratch(points.count, 1);
    assert_ok(bxw_tree_contains(suite.context, tree, &asked, bxw_host_view(inside, BXW_UINT8, 1),
                                &last_error));
    for (int i = 0; i < points.count; i++) {
        assert_int_equal(inside[i], i % 2 == 0);
    }
}
