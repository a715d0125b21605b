// Rays that other libraries get wrong.
#include "random.h"
#include "reference.h"

static const vec UP = {0, 0, 1}, DOWN = {0, 0, -1};

static answer cast(mesh shape, query asked) {
    return ask_one(build(&shape), RAYS, asked);
}

TEST(a_ray_along_a_box_face_hits) {
    assert_close(cast(square_grid(2), ray(xyz(1, 0.5, 3), DOWN)).value, 3);
    assert_close(cast(square_grid(2), ray(xyz(1, 1, 3), DOWN)).value, 3);
    assert_close(cast(square_grid(2), ray(xyz(0, 0.5, 3), DOWN)).value, 3);
    assert_close(cast(square_grid(2), ray(xyz(2, 2, 3), DOWN)).value, 3);
}

TEST(negative_zero_in_a_direction_hits) {
    const answer hit = cast(unit_cube(), ray(xyz(0.25, 0.5, 3), xyz(-0.0, -0.0, -1)));
    assert_close(hit.value, 2);
    assert_exactly(hit.face, 3);
}

TEST(a_hit_reports_barycentrics_normal_and_side) {
    const answer above = cast(stacked_triangles(1), ray(xyz(1, 2, 3), DOWN));
    const answer below = cast(stacked_triangles(1), ray(xyz(1, 2, -3), UP));
    assert_close(above.u, 0.25);
    assert_close(above.v, 0.5);
    assert_close(above.normal.z, 1);
    assert_close(below.normal.z, 1);
    assert_exactly(above.front, 1);
    assert_exactly(below.front, 0);
}

TEST(a_ray_through_a_shared_edge_hits) {
    const vec a = {0, 0, 0.7}, b = {1, 1, 0.5}, c = {1, 0, 0.9}, d = {0, 1, 0.8};
    mesh shape = mesh_with_room(2);
    add_triangle(&shape, (triangle){a, c, b});
    add_triangle(&shape, (triangle){b, d, a});
    assert_near(cast(shape, ray(xyz(0.2, 0.4, 2.62), xyz(0.1, 0, -1))).value, 2, 1e-6);
}

TEST(a_ray_through_two_corners_hits_each_in_turn) {
    query diagonal = ray(xyz(-1, -1, -1), xyz(1, 1, 1));
    assert_close(cast(unit_cube(), diagonal).value, 1);
    diagonal.t_min = 1.5;
    assert_close(cast(unit_cube(), diagonal).value, 2);
}

// Both meshes are convex, so each ray leaves at its target.
static void check_watertight(mesh shape, vec stretch, vec centre) {
    for (int i = 0; i < shape.vertex_count; i++) {
        const vec old = shape.vertices[i];
        shape.vertices[i] =
            rounded(add(centre, xyz(old.x * stretch.x, old.y * stretch.y, old.z * stretch.z)));
    }
    const batch rays = batch_with_room(RAYS, sized(1500, 60000));
    for (int i = 0; i < rays.count; i++) {
        const triangle face = mesh_triangle(&shape, random_below(shape.face_count));
        const double u = random_between(0, 1);
        const vec targets[] = {face.b, face.c, triangle_point(face, u, 0),
                               triangle_point(face, u, 1 - u)};
        const vec origin = rounded(along(centre, random_vec(), random_below(2) ? 0.25 : 0));
        rays.queries[i] = ray(origin, subtract(targets[i % 4], origin));
    }
    const answer *hits = ask(build(&shape), &rays);
    for (int i = 0; i < rays.count; i++) {
        if (!(fabs(hits[i].value - 1) < 1e-3 && hits[i].occluded == 1)) {
            print_answer(&rays, i, &hits[i]);
            fail_msg("%s", "a ray leaks out of a closed mesh");
        }
    }
}

TEST(no_ray_leaks_out_of_a_closed_mesh) {
    mesh cube = unit_cube();
    transform_mesh(&cube, 2, xyz(-1, -1, -1));
    check_watertight(cube, xyz(1, 0.7, 1.3), xyz(0.1, 0.2, 0.3));
    check_watertight(sphere(sized(600, 20000)), xyz(1, 1, 1), xyz(0, 0, 0));
    check_watertight(sphere(600), xyz(1, 30, 3), xyz(100, -200, 300));
}

// Each ray lies in a face's plane, within rounding, and passes beside the face through its box.
TEST(a_ray_in_the_plane_of_a_face_that_passes_beside_it_misses_it) {
    const mesh shape = soup(100);
    const batch rays = batch_with_room(RAYS, sized(1500, 50000));
    for (int i = 0; i < rays.count; i++) {
        const triangle face = mesh_triangle(&shape, i % shape.face_count);
        const double beside = 1 + exp2(random_between(-6, 0)), back = random_between(0, 8);
        rays.queries[i] = ray(triangle_point(face, beside + back, -back), subtract(face.c, face.b));
    }
    const answer *hits = ask(build(&shape), &rays);
    assert_right_answers(&shape, &rays, hits, BXW_FLOAT32);
    for (int i = 0; i < rays.count; i++) {
        assert_true(hits[i].face != i % shape.face_count);
    }
}

TEST(a_ray_exactly_in_line_with_a_face_that_passes_beside_it_misses_it) {
    mesh shape = mesh_with_room(2);
    add_triangle(&shape, (triangle){{0, 0, 0}, {4, 0, 4}, {0, 4, 4}});
    add_triangle(&shape, (triangle){{10, 0, 0}, {12, 2, 2}, {14, 4, 4}});
    assert_exactly(cast(shape, ray(xyz(7, -1, 6), xyz(-1, 1, 0))).face, -1);
    assert_exactly(cast(shape, ray(xyz(5, 0, 5), xyz(-3, 2.5, -0.5))).face, -1);
    assert_exactly(cast(shape, ray(xyz(10, 0, 1), xyz(1, 1, 1))).face, -1);
}

TEST(a_tiny_triangle_is_hit) {
    mesh shape = stacked_triangles(1);
    transform_mesh(&shape, 0x1p-18, xyz(0, 0, 0));
    assert_close(cast(shape, ray(xyz(0x1p-18, 0x1p-18, 1), DOWN)).value, 1);
}

TEST(survey_coordinates_keep_their_precision_in_float64) {
    const format wide = {.real = BXW_FLOAT64, .real_output = BXW_FLOAT64};
    mesh shape = unit_cube();
    transform_mesh(&shape, 0.125, xyz(500000, 5000000, 100));
    query asked = ray(UP, DOWN);
    asked.origin = xyz(500000.03125, 5000000.0625, 110);
    const answer *hit = ask_as(build_as(&shape, wide), &(batch){&asked, 1, RAYS}, wide);
    assert_near(hit->value, 9.875, 1e-13);
    assert_exactly(hit->face, 3);
}

// Float32 puts the ray's start on the face. In double it crosses the plane well behind that.
TEST(a_grazing_hit_that_is_held_at_t_min_has_the_uv_of_that_place) {
    mesh shape = mesh_with_room(1);
    add_triangle(&shape, (triangle){{0, 0, 0}, {4, 0, 4}, {0, 4, 0}});
    query asked = ray(UP, xyz(1, 0, 1 + 0x1p-20));
    asked.origin = xyz(1.5, 1, 1.5 + 0x1p-30);
    const answer *hit = ask_as(build_as(&shape, IN_DOUBLE), &(batch){&asked, 1, RAYS}, IN_DOUBLE);
    assert_exactly(hit->value, 0);
    assert_near(hit->u, 0.375, 1e-8);
    assert_near(hit->v, 0.25, 1e-8);
}

TEST(a_stray_face_at_zero_costs_survey_coordinates_no_precision) {
    const format wide = {.real = BXW_FLOAT64, .real_output = BXW_FLOAT64};
    const mesh cube = unit_cube();
    mesh shape = mesh_with_room(cube.face_count + 1);
    for (int face = 0; face < cube.face_count; face++) {
        add_triangle(&shape, mesh_triangle(&cube, face));
    }
    transform_mesh(&shape, 0.125, xyz(500000, 5000000, 100));
    add_triangle(&shape, mesh_triangle(&cube, 0));
    query asked = ray(UP, DOWN);
    asked.origin = xyz(500000.03125, 5000000.0625, 110);
    const answer *hit = ask_as(build_as(&shape, wide), &(batch){&asked, 1, RAYS}, wide);
    assert_near(hit->value, 9.875, 1e-13);
    assert_exactly(hit->face, 3);
}

TEST(a_ray_from_the_surface_hits_it_unless_it_ignores_the_face) {
    query asked = ray(xyz(0.25, 0.5, 1), UP);
    assert_exactly(cast(unit_cube(), asked).value, 0);
    asked.ignore = 3;
    assert_exactly(cast(unit_cube(), asked).face, -1);
    asked.direction = DOWN;
    const answer hit = cast(unit_cube(), asked);
    assert_close(hit.value, 1);
    assert_exactly(hit.face, 0);
}

TEST(t_counts_lengths_of_the_direction) {
    query asked = ray(xyz(0.25, 0.5, 3), xyz(0, 0, -4));
    assert_close(cast(unit_cube(), asked).value, 0.5);
    asked.limit = 0.4;
    assert_exactly(cast(unit_cube(), asked).face, -1);
}

TEST(a_negative_t_min_finds_nothing_behind_the_origin) {
    query asked = ray(xyz(1, 1, -0.75), DOWN);
    asked.t_min = -INFINITY;
    assert_close(cast(stacked_triangles(2), asked).value, 0.25);
}

TEST(invalid_rays_miss_at_once_and_leave_the_others_unchanged) {
    const struct {
        vec origin;
        double limit;
        vec direction;
        double t_min;
    } invalid[] = {
        {{0, 0, 0}, INFINITY, {0, 0, 0}, 0},
        {{0, 0, 0}, INFINITY, {NAN, 0, 1}, 0},
        {{0, 0, 0}, INFINITY, {NAN, NAN, NAN}, 0},
        {{0, 0, 0}, INFINITY, {1, INFINITY, 0}, 0},
        {{0, NAN, 0}, INFINITY, {0, 0, 1}, 0},
        {{0, 0, -INFINITY}, INFINITY, {0, 0, 1}, 0},
        {{0, 0, -1e37}, INFINITY, {0, 0, 1}, 0},
        {{0, 0, 0}, INFINITY, {0, 0, 1e37}, 0},
        {{0, 0, 0}, NAN, {0, 0, 1}, 0},
        {{0, 0, 0}, INFINITY, {0, 0, 1}, NAN},
    };
    const mesh shape = sphere(sized(4000, 100000));
    const bxw_tree *tree = build(&shape);
    const batch rays = random_batch(RAYS, &shape, 1000);
    answer *expected = ask(tree, &rays);
    for (int i = 0; i < rays.count; i += 7) {
        const int k = i % COUNT_OF(invalid);
        rays.queries[i] = ray(invalid[k].origin, invalid[k].direction);
        rays.queries[i].limit = invalid[k].limit;
        rays.queries[i].t_min = invalid[k].t_min;
        expected[i] = (answer){.value = INFINITY, .face = -1};
    }
    const answer *found = ask(tree, &rays);
    assert_same_answers(&rays, found, expected);
    for (int i = 0; i < rays.count; i += 7) {
        assert_in_range(found[i].steps, 0, 1);
    }
}
