// Distance grids.
#include "signs.h"

static int cell_count(const bxw_grid *grid) {
    return (int)(grid->shape[0] * grid->shape[1] * grid->shape[2]);
}

static vec cell_position(const bxw_grid *grid, int row) {
    const int64_t index[] = {row / grid->shape[2] / grid->shape[1],
                             row / grid->shape[2] % grid->shape[1], row % grid->shape[2]};
    return xyz(grid->origin[0] + (double)index[0] * grid->spacing[0],
               grid->origin[1] + (double)index[1] * grid->spacing[1],
               grid->origin[2] + (double)index[2] * grid->spacing[2]);
}

static double *ask_grid(bxw_context *context, const bxw_tree *tree, const bxw_grid *grid,
                        format how) {
    const table values = {scratch(cell_count(grid), sizeof(double)), sizeof(double),
                          cell_count(grid), 1};
    const array result = output_array(values, how.real_output, how);
    assert_ok(bxw_tree_distance_grid(context, tree, grid, result.view, &last_error));
    assert_ok(bxw_context_wait(context, &last_error));
    read_array(&result, values);
    return values.first;
}

static void assert_like_points(const bxw_tree *tree, bxw_grid grid, format how, int world) {
    const batch points = batch_with_room(POINTS, cell_count(&grid));
    for (int row = 0; row < points.count; row++) {
        points.queries[row] = point(ZERO);
        points.queries[row].origin = cell_position(&grid, row);
        points.queries[row].world = world;
    }
    const signs *expected = ask_signs(tree, &points, how);
    for (int variant = 0; variant < 6; variant++) {
        grid.sign = (bxw_sign)(variant / 2);
        grid.band = variant % 2 * 0.125;
        const double *found = ask_grid(suite.context, tree, &grid, how);
        const double limit = grid.band > 0 ? grid.band : INFINITY;
        for (int row = 0; row < points.count; row++) {
            const double by_sign[] = {expected[row].by_winding, expected[row].by_side,
                                      expected[row].distance};
            assert_exactly(found[row], fmin(fmax(by_sign[grid.sign], -limit), limit));
        }
    }
}

TEST(a_grid_has_the_answers_of_its_points) {
    const mesh ball = spiky_ball(200), mixed = shuffled_mesh(&ball);
    const mesh open = without_faces(&mixed, 0, 60);
    const bxw_grid grids[] = {
        {.origin = {-1.1, -1, 1}, .spacing = {0.3, 0.35, -0.2}, .shape = {7, 6, 11}},
        {.origin = {0, -1, -1}, .spacing = {0, 0.2, 0.2}, .shape = {1, 9, 10}},
        {.origin = {-1, -1, 0}, .spacing = {0.2, 0.2, 1}, .shape = {10, 9, 1}},
    };
    for (int i = 0; i < COUNT_OF(grids); i++) {
        assert_like_points(build(&ball), grids[i], RESIDENT, 0);
    }
    assert_like_points(build(&open), grids[0], (format){.arrangement = REVERSED_ROWS}, 0);
}

TEST_ON(ONE_TREE, a_float64_grid_far_from_zero_keeps_its_digits) {
    mesh ball = spiky_ball(200);
    transform_mesh(&ball, 1, SITE);
    const bxw_grid grid = {.origin = {SITE.x - 1, SITE.y - 1, SITE.z - 1},
                           .spacing = {0.3, 0.3, 0.3},
                           .shape = {6, 6, 6}};
    assert_like_points(build_as(&ball, IN_DOUBLE), grid, IN_DOUBLE, 0);
}

TEST_ON(ONE_TREE, a_grid_sees_one_world_of_a_scene) {
    model *ball = model_of(part_of(spiky_ball(100)));
    model *scene = scene_of(&ball, 1, 2);
    scene->instances[0].world = 0;
    scene->instances[1].world = 1;
    scene->instances[1].pose = pose_at(xyz(0.5, 0, 0));
    const int32_t world = 1;
    const bxw_grid grid = {.origin = {-1, -1, -1},
                           .spacing = {0.4, 0.4, 0.4},
                           .shape = {6, 5, 5},
                           .selections.worlds = bxw_host_view(&world, BXW_INT32, 1)};
    assert_like_points(build_model(scene), grid, named(scene, PLAIN), world);
}

// At full size on a GPU, the longer one takes two chunks.
TEST_ON(ONE_TREE, an_eighth_of_a_big_grid_is_inside_the_cube) {
    const mesh cube = unit_cube();
    const int side = sized(16, on_gpu() ? 256 : 128);
    const double step = 2.0 / side, first = step / 2 - 0.5;
    for (int before = 0; before < 4; before += 3) {
        const size_t mark = lifetime_mark();
        const bxw_grid grid = {.origin = {first - before * side * step / 4, first, first},
                               .spacing = {step, step, step},
                               .shape = {side + before * side / 4, side, side}};
        const double *found = ask_grid(suite.context, build(&cube), &grid, RESIDENT);
        int inside = 0;
        for (int row = 0; row < cell_count(&grid); row++) {
            const vec offset = absolute(subtract(cell_position(&grid, row), xyz(0.5, 0.5, 0.5)));
            const double depth = fmax(offset.x, fmax(offset.y, offset.z)) - 0.5;
            assert_true(depth < 0 ? found[row] == depth : found[row] >= depth);
            inside += found[row] < 0;
        }
        assert_int_equal(inside, side * side * side / 8);
        release_to(mark);
    }
}

TEST_ON(ONE_TREE, a_wrong_grid_is_named_and_an_empty_one_is_fine) {
    const mesh cube = unit_cube();
    const bxw_tree *tree = build(&cube);
    float cell = 7;
    const bxw_view result = bxw_host_view(&cell, BXW_FLOAT32, 1);
    const struct {
        bxw_grid grid;
        bxw_status status;
        const char *words;
    } cases[] = {
        {{.shape = {1, -1, 1}}, BXW_ERROR_ARGUMENT, "negative"},
        {{.shape = {1, 1 << 20, 1 << 20}}, BXW_ERROR_GEOMETRY, "limit"},
        {{.shape = {1, 1, 1}, .spacing = {0, NAN, 0}}, BXW_ERROR_ARGUMENT, "axis 1"},
        {{.shape = {1, 1, 1}, .band = -1}, BXW_ERROR_ARGUMENT, "band"},
        {{.shape = {5, 0, 5}}, BXW_OK, ""},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(
            bxw_tree_distance_grid(suite.context, tree, &cases[i].grid, result, &last_error),
            cases[i].status, cases[i].words);
    }
    assert_exactly(cell, 7);
}
