// Each shape of face, and the flags.
#include "model_reference.h"
#include "random.h"

static void check_each_shape(unsigned flags, vec offset, format how) {
    for (int shape = 0; shape < BATCH_SHAPE_COUNT; shape++) {
        note_case("shape %d", shape);
        model *faces = model_of(random_part(shape, sized(100, 500)));
        faces->parts->flags = flags;
        if (how.real == BXW_FLOAT64) {
            move_part(faces->parts, offset);
        }
        build_model_on(suite.context, faces, suite.build_options, how);
        assert_kind_is_right(POINTS, faces, how);
        if (shape != BXW_SHAPE_POINTS) {
            assert_kind_is_right(RAYS, faces, how);
        }
    }
}

TEST(each_shape_matches_the_reference) {
    check_each_shape(0, ZERO, PLAIN);
}

TEST(one_sided_faces_are_hit_only_from_the_front_and_found_from_anywhere) {
    check_each_shape(BXW_ONE_SIDED | BXW_OPAQUE, ZERO, RESIDENT);
}

TEST(each_shape_keeps_its_digits_at_survey_coordinates) {
    check_each_shape(0, SITE, IN_DOUBLE);
}

static model *built_face(bxw_shape shape, const vec *corners, double radius) {
    model *face = model_of(single_face(shape, corners, radius));
    build_model(face);
    return face;
}

TEST(solids_are_met_at_their_surface_from_outside_and_inside) {
    const model *solids[] = {built_face(BXW_SHAPE_SPHERES, (vec[]){{0, 0, 0}}, 2),
                             built_face(BXW_SHAPE_CAPSULES, (vec[]){{-1, 0, 0}, {3, 0, 0}}, 2),
                             built_face(BXW_SHAPE_CAPSULES, (vec[]){{0, 0, -1}, {0, 0, 1}}, 1),
                             built_face(BXW_SHAPE_BOXES, (vec[]){{-3, -3, -2}, {3, 3, 2}}, 0)};
    const double us[] = {0, 0.25, 1, 0};
    for (int i = 0; i < 2 * COUNT_OF(solids); i++) {
        note_case("solid %d, %s", i / 2, query_kind_names[i % 2]);
        const answer outside =
            ask_model_one(solids[i / 2], i % 2, ray(xyz(0, 0, 5), xyz(0, 0, -1)));
        const answer inside =
            ask_model_one(solids[i / 2], i % 2, ray(xyz(0, 0, 1.5), xyz(0, 0, 1)));
        assert_close(outside.value, 3);
        assert_close(inside.value, 0.5);
        assert_close(outside.u, us[i / 2]);
        assert_close(outside.normal.z, 1);
        assert_close(inside.normal.z, 1);
        assert_true(outside.front == (i % 2 == RAYS) && !inside.front);
    }
}

TEST(u_and_v_span_a_quad) {
    const model *quad =
        built_face(BXW_SHAPE_QUADS, (vec[]){{0, 0, 0}, {4, 0, 0}, {4, 8, 0}, {0, 8, 0}}, 0);
    assert_int_equal(describe(quad->tree).face_count, 2);
    for (int i = 0; i < 50; i++) {
        const int x = i / 2 % 5, y = i / 10;
        const answer found = ask_model_one(quad, i % 2, ray(xyz(x, 2 * y, 3), xyz(0, 0, -1)));
        assert_true(found.face == 0 && found.value == 3 && found.normal.z == 1);
        assert_true(found.u == x / 4.0 && found.v == y / 4.0);
    }
}

TEST(no_ray_hits_a_point_or_a_segment) {
    const vec ends[] = {{0, 0, 0}, {1, 0, 0}};
    for (bxw_shape shape = BXW_SHAPE_SPHERES; shape <= BXW_SHAPE_POINTS; shape++) {
        const model *face = built_face(shape, ends, 0);
        const answer found = ask_model_one(face, RAYS, ray(xyz(0, 0, 3), xyz(0, 0, -1)));
        assert_true(is_miss(&found) && !found.occluded);
        assert_close(ask_model_one(face, POINTS, point(xyz(0, 3, 4))).value, 5);
    }
}

TEST(a_tiny_sphere_is_hit_from_far_away) {
    const model *ball = built_face(BXW_SHAPE_SPHERES, (vec[]){{0, 0, 0}}, 0x1p-8);
    assert_close(ask_model_one(ball, RAYS, ray(xyz(0, 0, 1024), xyz(0, 0, -1))).value,
                 1024 - 0x1p-8);
    assert_exactly(ask_model_one(ball, RAYS, ray(xyz(0x1.1p-8, 0, 1024), xyz(0, 0, -1))).face, -1);
}

TEST_ON(ONE_TREE, each_shape_matches_the_reference_at_any_scale) {
    const double factors[] = {0x1p-70, 0x1p70};
    for (int i = 0; i < COUNT_OF(factors); i++) {
        note_case("scaled by %g", factors[i]);
        model *all = every_shape(30);
        for (part *each = all->parts; each < all->parts + all->part_count; each++) {
            transform_mesh(&(mesh){.vertices = each->vertices, .vertex_count = each->vertex_count},
                           factors[i], ZERO);
            for (int face = 0; each->radii && face < each->face_count; face++) {
                each->radii[face] *= factors[i];
            }
        }
        build_model(all);
        assert_model_is_right(all, PLAIN);
    }
}

TEST_ON(ONE_TREE, a_wrong_shape_flag_or_missing_radius_is_an_error) {
    const part balls = random_part(BXW_SHAPE_SPHERES, 4);
    const bxw_geometry good = part_geometry(&balls, PLAIN);
    bxw_geometry bad[] = {good, good, good, good};
    const char *const words[] = {"shape", "flags", "radii", "radii"};
    bad[0].shape = BXW_SHAPE_TETRAHEDRA + 1;
    bad[1].flags = 4;
    bad[2].radii.data = NULL;
    bad[3].radii.type = BXW_INT32;
    for (int i = 0; i < COUNT_OF(bad); i++) {
        assert_build_fails(bad[i], suite.build_options, BXW_ERROR_ARGUMENT, words[i]);
    }
}
