// The tetrahedron that holds a point.
#include "locations.h"
#include "random.h"

static double volume(vec a, vec b, vec c, vec d) {
    return dot(cross(subtract(b, a), subtract(c, a)), subtract(d, a));
}

// Its sign is exact for small multiples of a power of two. NaN without a volume.
static double least_weight(const part *of, int face, vec at) {
    const vec a = *corner(of, face, 0), b = *corner(of, face, 1), c = *corner(of, face, 2),
              d = *corner(of, face, 3);
    const double whole = volume(a, b, c, d);
    return fabs(whole) > 0 ? fmin(fmin(volume(at, b, c, d) / whole, volume(a, at, c, d) / whole),
                                  fmin(volume(a, b, at, d) / whole, volume(a, b, c, at) / whole))
                           : NAN;
}

static int first_holder(const part *of, vec at) {
    for (int face = 0; face < of->face_count; face++) {
        if (least_weight(of, face, at) >= 0) {
            return face;
        }
    }
    return -1;
}

static void assert_weights(const part *of, const location *found, vec at, double tolerance) {
    vec offset = ZERO;
    double sum = 0;
    for (int k = 0; k < 4; k++) {
        const double weight = found->weights[k];
        assert_true(found->name.face < 0 ? weight == 0 : weight >= 0);
        if (weight > 0) {
            offset = along(offset, subtract(*corner(of, (int)found->name.face, k), at), weight);
        }
        sum += weight;
    }
    assert_near(sum, found->name.face >= 0, tolerance);
    assert_near(length(offset), 0, tolerance);
}

static int assert_locations_are_right(const model *described, const batch *points, format how) {
    const location *found = locate(described, points, how);
    int held = 0;
    for (int i = 0; i < points->count; i++) {
        const vec at = points->queries[i].origin;
        note_case("point %d", i);
        assert_exactly(found[i].name.face, first_holder(described->parts, at));
        assert_weights(described->parts, &found[i], at,
                       how.real_output == BXW_FLOAT64 ? 1e-12 : 1e-6);
        held += found[i].name.face >= 0;
    }
    return held;
}

static batch points_in(double low, double high, int count) {
    const batch made = batch_with_room(POINTS, count);
    for (int i = 0; i < count; i++) {
        made.queries[i] = point(
            xyz(random_between(low, high), random_between(low, high), random_between(low, high)));
    }
    return made;
}

TEST(a_point_on_a_side_edge_or_vertex_gets_the_first_tetrahedron) {
    model *grid = model_of(tetrahedral_grid(3, 0));
    build_model(grid);
    const batch points = points_in(-1, 14, sized(500, 3000));
    for (int i = 0; i < points.count; i++) {
        vec *at = &points.queries[i].origin;
        *at = scale(xyz(floor(at->x), floor(at->y), floor(at->z)), 0.25);
    }
    assert_in_range(assert_locations_are_right(grid, &points, PLAIN), 1, points.count - 1);
}

TEST(overlapping_flat_and_inactive_tetrahedra_match_the_reference_through_a_refit) {
    model *soup = model_of(random_part(BXW_SHAPE_TETRAHEDRA, 100));
    build_model(soup);
    const batch points = points_in(-1, 1, sized(500, 3000));
    for (int turn = 0; turn < 2; turn++) {
        for (int i = 0; i < soup->parts->vertex_count; i++) {
            soup->parts->vertices[i] = rounded(random_vec());
        }
        corner(soup->parts, turn, 3)->x = NAN;
        *corner(soup->parts, 2, 1) = *corner(soup->parts, 2, 0);
        points.queries[0].origin = *corner(soup->parts, 2, 0);
        points.queries[1].origin.y = NAN;
        update_model(soup, PLAIN);
        assert_true(assert_locations_are_right(soup, &points, PLAIN) > points.count / 8);
    }
}

TEST(no_point_falls_between_neighbours) {
    model *grid = model_of(tetrahedral_grid(5, 0.15));
    build_model(grid);
    const batch points = batch_with_room(POINTS, sized(1000, 1 << 15));
    for (int i = 0; i < points.count; i++) {
        const int face = random_below(grid->parts->face_count);
        const triangle side = {*corner(grid->parts, face, 0), *corner(grid->parts, face, 1),
                               *corner(grid->parts, face, 3)};
        points.queries[i] = point(ZERO);
        points.queries[i].origin = triangle_point(side, i % 2 * 0.3, random_between(0.1, 0.6));
    }
    const location *found = locate(grid, &points, IN_DOUBLE);
    for (int i = 0; i < points.count; i++) {
        assert_true(found[i].name.face >= 0);
        assert_weights(grid->parts, &found[i], points.queries[i].origin, 1e-12);
    }
}

TEST(tetrahedra_keep_their_digits_at_survey_coordinates_and_at_any_scale) {
    const double factors[] = {1, 0x1p-40, 0x1p40};
    for (int k = 0; k < COUNT_OF(factors); k++) {
        part grid = tetrahedral_grid(3, 0.15);
        batch points = points_in(-0.5, 3.5, 300);
        model *described = model_of(grid);
        build_model(described);
        const location *expected = locate(described, &points, IN_DOUBLE);
        const vec offset = k ? ZERO : SITE;
        transform_mesh(&(mesh){.vertices = grid.vertices, .vertex_count = grid.vertex_count},
                       factors[k], offset);
        transform_batch(&points, factors[k], offset);
        described->parts->real = k ? BXW_FLOAT32 : BXW_FLOAT64;
        build_model(described);
        const location *found = locate(described, &points, IN_DOUBLE);
        for (int i = 0; i < points.count; i++) {
            assert_exactly(found[i].name.face, expected[i].name.face);
            assert_near(found[i].weights[1], expected[i].weights[1], 1e-8);
        }
    }
}

TEST(a_scene_names_the_first_instance_that_holds_a_point) {
    const part parts[] = {part_of(sphere(50)), tetrahedral_grid(2, 0.15)};
    model *inner = joined(parts, 2), *scene = random_scene(&inner, 1, 12, SHEARED);
    label_instances(scene, 2);
    build_model(scene);
    const batch points = points_in(-3, 3, sized(300, 2000));
    const location *found = locate(scene, &points, IN_DOUBLE);
    int held = 0;
    for (int i = 0; i < points.count; i++) {
        int face = -1;
        for (int k = 0; k < scene->instance_count && face < 0; k++) {
            const instance *placed = &scene->instances[k];
            const vec at = map_point(invert(placed->pose), points.queries[i].origin);
            face = placed->mask && placed->world <= 0 ? first_holder(&parts[1], at) : -1;
            if (face >= 0) {
                assert_exactly(found[i].name.instances[0], placed->id);
                assert_exactly(found[i].name.geometry, 1);
                assert_weights(&parts[1], &found[i], at, 1e-5);
                held++;
            }
        }
        assert_exactly(found[i].name.face, face);
    }
    assert_true(held > points.count / 30);
}

TEST_ON(ONE_TREE, only_locate_takes_tetrahedra) {
    model *grid = model_of(tetrahedral_grid(1, 0));
    const mesh cube = unit_cube();
    const batch points = points_in(0, 1, 2);
    const location_call good = prepare_locations(&points, PLAIN);
    assert_fails(issue_locations(build(&cube), &good), BXW_ERROR_ARGUMENT, "no tetrahedra");
    assert_fails(issue_call(suite.context, build_model(grid), &good.names, &last_error),
                 BXW_ERROR_ARGUMENT, "bxw_tree_locate");
    points.queries->limit = 1;
    const location_call limited = prepare_locations(&points, PLAIN);
    assert_fails(issue_locations(grid->tree, &limited), BXW_ERROR_ARGUMENT, "max_distance");
}

TEST(a_tetrahedron_with_an_index_out_of_range_is_named) {
    const part grid = tetrahedral_grid(1, 0);
    grid.indices[4 * 5 + 3] = 8;
    assert_build_fails(part_geometry(&grid, PLAIN), suite.build_options, BXW_ERROR_GEOMETRY,
                       "5 uses vertex 8");
}
