// One pattern of rays, cast from many poses.
#include "sensors.h"

#include "model_reference.h"
#include "random.h"

enum { SENSOR_COUNT = 6 };

static const bxw_pattern_options CAMERA = {.kind = BXW_PATTERN_PINHOLE,
                                           .width = 13,
                                           .height = 9,
                                           .focal = {8, 7},
                                           .centre = {6, 5.25},
                                           .z_depth = true};

static answer *sense(const model *scene, const rig *prepared) {
    assert_ok(issue_rig(suite.context, scene->tree, prepared));
    assert_ok(bxw_context_wait(suite.context, &last_error));
    return read_rig(prepared);
}

static void assert_senses_right(const model *scene, const rig *prepared, format how) {
    const int hit_count =
        assert_right_model_answers(scene, &prepared->rays, sense(scene, prepared), how);
    assert_true(hit_count > prepared->rays.count / 16);
}

static bxw_view random_rows(int count, vec offset) {
    vec *rows = scratch(count, sizeof *rows);
    for (int i = 0; i < count; i++) {
        rows[i] = add(random_vec(), offset);
    }
    return bxw_host_view(rows, BXW_FLOAT64, 3);
}

TEST(each_pattern_matches_the_reference_and_the_baseline) {
    bxw_pattern_options patterns[] = {
        CAMERA,
        CAMERA,
        {.kind = BXW_PATTERN_LIDAR,
         .width = 32,
         .height = 4,
         .lower = {-M_PI, -0.5},
         .upper = {M_PI, 0.25}},
        {.kind = BXW_PATTERN_LIDAR,
         .width = 35,
         .height = 1,
         .lower = {2, -0.5},
         .upper = {-1, 0.25}},
        {.kind = BXW_PATTERN_LIDAR, .width = 1, .height = 17, .lower = {1, -1}, .upper = {2, 1}},
        {.kind = BXW_PATTERN_GRID,
         .width = 7,
         .height = 11,
         .lower = {-1, -0.5},
         .upper = {0.5, 1}},
        {.kind = BXW_PATTERN_GRID, .width = 1, .height = 33, .lower = {-1, -1}, .upper = {2, 1}},
        {.kind = BXW_PATTERN_CUSTOM,
         .width = 10,
         .height = 5,
         .origins = random_rows(50, ZERO),
         .directions = random_rows(50, ZERO)},
        {.kind = BXW_PATTERN_CUSTOM,
         .width = 50,
         .height = 1,
         .directions = random_rows(50, xyz(0, 0, 2)),
         .z_depth = true}};
    patterns[1].z_depth = false;
    model *scenes[] = {nested_scene(1), every_shape(60)};
    for (int s = 0; s < COUNT_OF(scenes); s++) {
        bxw_context *cpu = cpu_context(1);
        const bxw_tree *baseline = build_model_on(cpu, scenes[s], baseline_options(), PLAIN);
        build_model(scenes[s]);
        for (int i = 0; i < COUNT_OF(patterns); i++) {
            note_case("scene %d, pattern %d", s, i);
            sensor *sensors = random_sensors(SENSOR_COUNT, i % 2 ? EVEN : RIGID);
            const format how =
                named(scenes[s], i % 3 ? RESIDENT : (format){.arrangement = COLUMN_SLICE});
            const rig tested = rig_of(suite.context, &patterns[i], sensors, SENSOR_COUNT, how);
            const rig expected =
                rig_of(cpu, &patterns[i], sensors, SENSOR_COUNT, named(scenes[s], PLAIN));
            assert_senses_right(scenes[s], &tested, how);
            assert_ok(issue_rig(cpu, baseline, &expected));
            assert_same_answers(&tested.rays, read_rig(&tested), read_rig(&expected));
        }
    }
}

TEST_ON(ONE_TREE, sensors_take_quaternions_and_ranges_and_write_a_miss_value) {
    model *scene = nested_scene(1);
    build_model(scene);
    sensor *sensors = random_sensors(SENSOR_COUNT, RIGID);
    stance stances[SENSOR_COUNT];
    for (int i = 0; i < SENSOR_COUNT; i++) {
        stances[i] = random_stance(EVEN, 1);
        sensors[i].pose = pose_of(stances[i]);
    }
    rig limited = rig_of(suite.context, &CAMERA, sensors, SENSOR_COUNT, named(scene, RESIDENT));
    limited.sensors.poses = stances_view(stances, SENSOR_COUNT, true, RESIDENT);
    limited.sensors.min_range = 0.75;
    limited.sensors.max_range = 2;
    for (int i = 0; i < limited.rays.count; i++) {
        limited.rays.queries[i].t_min = 0.75;
        limited.rays.queries[i].limit = 2;
    }
    assert_senses_right(scene, &limited, PLAIN);

    answer *expected = read_rig(&limited);
    for (int i = 0; i < limited.rays.count; i++) {
        expected[i].value = is_miss(&expected[i]) ? -7 : expected[i].value;
    }
    limited.sensors.has_miss_value = true;
    limited.sensors.miss_value = -7;
    assert_same_answers(&limited.rays, sense(scene, &limited), expected);
}

TEST_ON(ONE_TREE, an_inactive_sensor_keeps_its_outputs_and_a_bad_pose_misses) {
    model *scene = nested_scene(2);
    build_model(scene);
    const format formats[] = {PLAIN, RESIDENT, {.arrangement = FORTRAN_ORDER}};
    for (int f = 0; f < COUNT_OF(formats); f++) {
        note_case("format %d", f);
        const format how = named(scene, formats[f]);
        const rig first = rig_of(suite.context, &CAMERA, random_sensors(3, RIGID), 3, how);
        answer *expected = sense(scene, &first);
        sensor *sensors = random_sensors(3, RIGID);
        sensors[0].pose.rows[1].shift = NAN;
        rig second = rig_of(suite.context, &CAMERA, sensors, 3, how);
        second.sensors.active.data = NULL;
        const answer *moved = sense(scene, &second);
        const int each = CAMERA.width * CAMERA.height;
        for (int i = 0; i < each; i++) {
            assert_true(is_miss(&moved[i]));
            expected[i] = moved[i];
            expected[2 * each + i] = moved[2 * each + i];
        }
        sensors[1].active = 0;
        second = rig_of(suite.context, &CAMERA, sensors, 3, how);
        second.outputs = first.outputs;
        assert_same_answers(&second.rays, sense(scene, &second), expected);
    }
}

TEST_ON(ONE_TREE, a_custom_pattern_copies_arrays_from_the_devices_memory) {
    model *cube = model_of(part_of(unit_cube()));
    build_model(cube);
    bxw_pattern_options pattern = {
        .kind = BXW_PATTERN_CUSTOM, .width = 20, .height = 1, .directions = random_rows(20, ZERO)};
    sensor inside = {pose_at(xyz(0.5, 0.25, 0.75)), 255, 0, -1, 1};
    rig prepared = rig_of(suite.context, &pattern, &inside, 1, named(cube, PLAIN));
    pattern.directions = input_array((table){(void *)pattern.directions.data, sizeof(vec), 20, 3},
                                     BXW_FLOAT32, RESIDENT)
                             .view;
    prepared.sensors.pattern = new_pattern(suite.context, &pattern);
    assert_ok(bxw_context_wait(suite.context, &last_error));
    spoil_rows(pattern.directions, 20);
    assert_senses_right(cube, &prepared, PLAIN);
}

TEST_ON(ONE_TREE, a_sensor_keeps_its_digits_at_survey_coordinates) {
    model *ground = model_of(part_of(square_grid(8)));
    move_part(ground->parts, SITE);
    build_model(ground);
    sensor below = {pose_at(add(SITE, xyz(4.01, 4.01, -2.1))), 255, 0, -1, 1};
    const rig prepared = rig_of(suite.context, &CAMERA, &below, 1, named(ground, IN_DOUBLE));
    assert_senses_right(ground, &prepared, PLAIN);
}

TEST_ON(ONE_TREE, wrong_patterns_and_sensors_are_errors) {
    bxw_pattern_options bad[] = {CAMERA, CAMERA, CAMERA, CAMERA, CAMERA};
    const char *const words[] = {"kind", "width", "67108864", "focal", "directions"};
    bad[0].kind = BXW_PATTERN_CUSTOM + 1;
    bad[1].width = -1;
    bad[2].width = bad[2].height = 1 << 16;
    bad[3].focal[1] = 0;
    bad[4].kind = BXW_PATTERN_CUSTOM;
    for (int i = 0; i < COUNT_OF(bad); i++) {
        bxw_pattern *pattern = (bxw_pattern *)bad;
        assert_fails(bxw_pattern_create(suite.context, &bad[i], &pattern, &last_error),
                     BXW_ERROR_ARGUMENT, words[i]);
        assert_null(pattern);
    }
    const bxw_tree *tree = build_model(every_shape(1));
    const rig good = rig_of(suite.context, &CAMERA, random_sensors(1, RIGID), 1, PLAIN);
    rig rigs[] = {good, good, good, good};
    const char *const rig_words[] = {"count", "pattern", "pos", "range"};
    rigs[0].sensors.count = -1;
    rigs[1].sensors.pattern = NULL;
    rigs[2].sensors.poses.matrices.data = NULL;
    rigs[3].sensors.max_range = NAN;
    for (int i = 0; i < COUNT_OF(rigs); i++) {
        assert_fails(issue_rig(suite.context, tree, &rigs[i]), BXW_ERROR_ARGUMENT, rig_words[i]);
    }
    rigs[0].sensors.count = 0;
    assert_ok(issue_rig(suite.context, tree, &rigs[0]));
}
