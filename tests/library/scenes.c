// Instances: their poses, what selects them, and the names of what they hold.
#include "model_reference.h"
#include "random.h"

static const query DOWN = {{0.25, 0.5, 5},   INFINITY, {0, 0, -1}, 0, -1, 0,
                           {-1, -1, -1, -1}, 255,      0,          -1};

static model *cubes(int count) {
    return scene_of((model *[]){model_of(part_of(unit_cube()))}, 1, count);
}

// Everything but spheres and capsules, so that any pose allows distances.
static model *angular_scene(int instance_count, pose_kind kind) {
    const part parts[] = {random_part(BXW_SHAPE_QUADS, 10), random_part(BXW_SHAPE_BOXES, 10),
                          random_part(BXW_SHAPE_POINTS, 3)};
    model *mixed = joined(parts, COUNT_OF(parts)),
          *ball = model_of(part_of(sphere(sized(100, 300))));
    mixed->parts->flags = BXW_ONE_SIDED;
    return random_scene((model *[]){mixed, ball, model_of(part_of(soup(2)))}, 3, instance_count,
                        kind);
}

TEST(an_id_a_mask_and_a_world_decide_what_is_seen) {
    model *scene = cubes(2);
    scene->instances[1] = (instance){scaled_pose(xyz(2, 2, 2), xyz(10, 0, 0)), 0, 1, 2, 1, 6, 0};
    const bxw_tree_info info = describe(build_model(scene));
    assert_true(info.instance_count == 2 && info.world_count == 2 && info.nesting == 1 &&
                info.face_count == 0);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        query seeing = ray(xyz(10.5, 1, 5), xyz(0, 0, -1));
        seeing.world = 1;
        seeing.limit = 4;
        const answer found = ask_model_one(scene, kind, seeing);
        assert_true(found.value == 3 && found.instances[0] == 1 && found.face == 3);
        query blind[] = {seeing, seeing, seeing, seeing};
        blind[0].mask = 1;
        blind[1].world = 0;
        blind[2].world = 2;
        blind[3].ignore_group = 6;
        for (int i = 0; i < COUNT_OF(blind); i++) {
            assert_exactly(ask_model_one(scene, kind, blind[i]).instances[0], -1);
        }
    }
}

TEST(any_invertible_pose_matches_the_reference) {
    for (pose_kind kind = 0; kind < POSE_KIND_COUNT; kind++) {
        note_case("pose kind %d", kind);
        model *angular = angular_scene(20, kind);
        model *round = random_scene((model *[]){every_shape(12)}, 1, 12, kind);
        build_model(angular);
        build_model(round);
        assert_model_is_right(angular, PLAIN);
        assert_kind_is_right(RAYS, round, PLAIN);
        if (kind <= EVEN) {
            assert_kind_is_right(POINTS, round, PLAIN);
        }
    }
}

TEST_ON(EVERY_TREE, open_levels_change_no_answer) {
    model *scene = angular_scene(sized(30, 100), SHEARED);
    label_instances(scene, 3);
    for (int i = 0; i < scene->instance_count; i++) {
        scene->instances[i].open_levels = random_below(3);
    }
    build_model_on(suite.context, scene, suite.build_options, RESIDENT);
    assert_model_is_right(scene, RESIDENT);
}

TEST(positions_quaternions_and_scales_make_poses) {
    model *scene = angular_scene(12, RIGID);
    build_model(scene);
    for (int form = 0; form < 4; form++) {
        note_case("form %d", form);
        stance stances[12];
        for (int i = 0; i < COUNT_OF(stances); i++) {
            stances[i] = random_stance(form < 2 ? UNEVEN : RIGID, 2);
            for (int k = 0; k < 4; k++) {
                const double any_length = ldexp(stances[i].quaternion[k], 20 * (i - 6));
                stances[i].quaternion[k] = form == 3 ? k == 3 : any_length;
            }
            scene->instances[i].pose = pose_of(stances[i]);
        }
        bxw_instances instances = instances_of(scene, PLAIN);
        instances.poses =
            stances_view(stances, COUNT_OF(stances), form % 2, form % 2 ? RESIDENT : IN_DOUBLE);
        instances.poses.scales.data = form < 2 ? instances.poses.scales.data : NULL;
        instances.poses.quaternions.data = form < 3 ? instances.poses.quaternions.data : NULL;
        scene->tree = build_scene(suite.context, instances, suite.build_options);
        for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
            const batch queries = model_batch(kind, scene, 200);
            assert_true(assert_right_model_answers(scene, &queries,
                                                   ask_model(scene, &queries, PLAIN), PLAIN) > 50);
        }
    }
}

TEST_ON(ONE_TREE, instances_and_selections_may_have_any_arrangement) {
    model *scene = nested_scene(2);
    for (arrangement order = 0; order < ARRANGEMENT_COUNT; order++) {
        note_case("arrangement %d", order);
        format how = {
            .integer = BXW_INT64, .arrangement = order, .placement = on_gpu() ? MIXED : ON_HOST};
        build_model_on(suite.context, scene, suite.build_options, how);
        assert_model_is_right(scene, how);
    }
}

TEST(nested_scenes_select_and_name_at_every_level) {
    for (int nesting = 1; nesting <= BXW_MAX_NESTING; nesting++) {
        note_case("nesting %d", nesting);
        model *scene = nested_scene(nesting);
        assert_int_equal(describe(build_model(scene)).nesting, nesting);
        assert_model_is_right(scene, PLAIN);
    }
    model *sheared = random_scene((model *[]){angular_scene(6, SHEARED)}, 1, 6, SHEARED);
    build_model(sheared);
    assert_model_is_right(sheared, PLAIN);
}

TEST(each_of_many_worlds_sees_its_own_instances_and_the_shared) {
    const int world_count = sized(150, 1000);
    model *scene = cubes(3 * world_count);
    for (int i = 0; i < scene->instance_count; i++) {
        scene->instances[i].pose = random_pose(RIGID, 1);
        scene->instances[i].world = i < 2 ? -1 : random_below(world_count);
    }
    build_model(scene);
    assert_model_is_right(scene, PLAIN);
}

TEST(a_tie_goes_to_the_lowest_instance_index_whatever_its_id_or_world) {
    model *inner = cubes(40), *scene = scene_of(&inner, 1, 40);
    for (int i = 0; i < 40; i++) {
        inner->instances[i].id = scene->instances[i].id = 100 - i;
        inner->instances[i].world = i % 2 - 1;
        scene->instances[i].world = -(i % 2);
        inner->instances[i].open_levels = i % 3;
    }
    build_model(scene);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const answer found = ask_model_one(scene, kind, DOWN);
        assert_true(found.face == 3 && found.instances[0] == 100 && found.instances[1] == 100);
    }
    query asked = DOWN;
    asked.ignore = 3;
    assert_exactly(ask_model_one(scene, RAYS, asked).face, 0);
    asked.ignore_instances[1] = 100;
    assert_exactly(ask_model_one(scene, RAYS, asked).instances[1], 99);
}

TEST(one_identity_instance_has_the_hits_of_its_mesh) {
    for (const mesh_kind *meshes = awkward_meshes; meshes->name; meshes++) {
        note_case("%s", meshes->name);
        const mesh shape = meshes->make(300);
        model *bare = model_of(part_of(shape)), *scene = scene_of(&bare, 1, 1);
        build_model(scene);
        const batch rays = random_batch(RAYS, &shape, sized(150, 1000));
        const answer *found = ask(scene->tree, &rays), *expected = ask(bare->tree, &rays);
        for (int i = 0; i < rays.count; i++) {
            assert_true(found[i].value == expected[i].value && found[i].face == expected[i].face);
        }
    }
}

// One instance of a wide8 mesh has a search of its own, and on a GPU so do several.
TEST(few_instances_of_a_mesh_have_poses_and_labels_too) {
    for (int round = 0; round < 2 * POSE_KIND_COUNT; round++) {
        for (int count = 1; count <= 3; count += 2) {
            note_case("round %d, %d instances", round, count);
            model *ball = model_of(part_of(sphere(sized(100, 300))));
            model *scene = random_scene(&ball, 1, count, round % POSE_KIND_COUNT);
            label_instances(scene, 3);
            scene->instances->world = round % 3 - 1;
            scene->instances->open_levels = round % 2;
            build_model(scene);
            assert_model_is_right(scene, round < POSE_KIND_COUNT ? PLAIN : IN_DOUBLE);
        }
    }
}

TEST(the_only_instance_may_be_inactive) {
    model *scene = cubes(1);
    scene->instances->pose = scaled_pose(xyz(1, NAN, 1), ZERO);
    assert_probes_find(build_model(scene), -1, INFINITY);
}

TEST(a_mirrored_instance_keeps_its_outside) {
    model *scene = cubes(1);
    scene->trees[0]->parts->flags = BXW_ONE_SIDED;
    scene->instances->pose = scaled_pose(xyz(1, 1, -2), ZERO);
    build_model(scene);
    const answer found = ask_model_one(scene, RAYS, DOWN);
    assert_true(found.value == 5 && found.face == 0 && found.front && found.normal.z == 1);
}

TEST(scenes_keep_their_digits_at_survey_coordinates) {
    for (int far_meshes = 0; far_meshes < 2; far_meshes++) {
        note_case("%s", far_meshes ? "the meshes are far away" : "the poses move them there");
        model *inner = angular_scene(8, UNEVEN), *scene = random_scene(&inner, 1, 3, RIGID);
        for (int i = 0; i < scene->instance_count; i++) {
            scene->instances[i].pose = compose(pose_at(SITE), scene->instances[i].pose);
        }
        if (far_meshes) {
            move_part(inner->trees[1]->parts, SITE);
            for (int i = 1; i < inner->instance_count; i += inner->tree_count) {
                inner->instances[i].pose =
                    compose(inner->instances[i].pose, pose_at(scale(SITE, -1)));
            }
        }
        build_model_on(suite.context, scene, suite.build_options, IN_DOUBLE);
        assert_model_is_right(scene, IN_DOUBLE);
    }
}

static void assert_no_distances(const model *scene) {
    const batch points = model_batch(POINTS, scene, 40);
    const call waiting = prepare_call(&points, PLAIN);
    assert_fails(issue_call(suite.context, scene->tree, &waiting, &last_error), BXW_ERROR_GEOMETRY,
                 "even");
    const answer *found =
        on_gpu() ? ask_as(scene->tree, &points, RESIDENT) : read_answers(&waiting);
    for (int i = 0; i < points.count; i++) {
        assert_true(isnan(found[i].value));
    }
}

TEST_ON(ONE_TREE, distances_need_an_even_scale_on_active_spheres_and_capsules) {
    for (bxw_shape shape = BXW_SHAPE_SPHERES; shape <= BXW_SHAPE_CAPSULES; shape++) {
        model *trees[] = {model_of(random_part(shape, 5)), model_of(part_of(unit_cube()))};
        model *inner = scene_of(trees, 2, 2), *outer = scene_of(&inner, 1, 1);
        inner->instances[1].pose = random_pose(SHEARED, 1);
        build_model(outer);
        for (int level = 0; level < 2; level++) {
            note_case("shape %d, level %d", shape, level);
            pose *changed = &(level ? inner : outer)->instances->pose;
            const double heights[] = {1.003, 1.0005, level ? 0 : -1, 1};
            for (int i = 0; i < COUNT_OF(heights); i++) {
                *changed = scaled_pose(xyz(1, 1, to_float32(heights[i])), ZERO);
                update_model(inner, PLAIN);
                update_model(outer, PLAIN);
                assert_kind_is_right(RAYS, outer, PLAIN);
                if (i == 0) {
                    assert_no_distances(outer);
                } else if (i == 1) {
                    assert_true(isfinite(ask_model_one(outer, POINTS, DOWN).value));
                } else {
                    assert_kind_is_right(POINTS, outer, PLAIN);
                }
            }
        }
    }
}

TEST_ON(ONE_TREE, an_uneven_sphere_stops_distances_only_where_it_can_be_seen) {
    model *scene = scene_of(
        (model *[]){model_of(single_face(BXW_SHAPE_SPHERES, &(vec){0.25, 0.5, 0}, 1))}, 1, 3);
    scene->instances[1].pose = scene->instances[2].pose = scaled_pose(xyz(1, 1, 2), ZERO);
    scene->instances[1].world = 1;
    scene->instances[2].mask = 0;
    build_model(scene);
    for (query asked = DOWN; asked.world < 3; asked.world++) {
        const double distance = ask_model_one(scene, POINTS, asked).value;
        assert_true(asked.world == 1 ? isnan(distance) : distance == 4);
    }
}

TEST_ON(ONE_TREE, hidden_instances_far_away_cost_a_float64_scene_no_precision) {
    model *scene = cubes(32);
    for (int i = 2; i < scene->instance_count; i++) {
        scene->instances[i].pose = pose_at(xyz(1e9, 1e9, 1e9));
        scene->instances[i].mask = 0;
    }
    build_model_on(suite.context, scene, suite.build_options, IN_DOUBLE);
    assert_exactly(ask_model_one(scene, RAYS, DOWN).value, 4);
    assert_exactly(ask_model_one(scene, RAYS, ray(xyz(1.5, 0.5, 5), xyz(0, 0, -1))).face, -1);
}

TEST_ON(ONE_TREE, a_float32_scene_refuses_float64_poses) {
    model *scene = cubes(2);
    build_model(scene);
    scene->instances->pose = pose_at(SITE);
    const bxw_poses poses = poses_of(scene, IN_DOUBLE);
    assert_fails(
        bxw_scene_update(suite.context, scene->tree, &poses, (bxw_view){0}, 2, &last_error),
        BXW_ERROR_ARGUMENT, "float64");
    assert_exactly(ask_model_one(scene, RAYS, DOWN).instances[0], 0);
}

TEST(bad_poses_are_inactive_until_an_update_mends_them) {
    model *scene = angular_scene(24, EVEN);
    label_instances(scene, 4);
    const pose bad[] = {scaled_pose(ZERO, ZERO),
                        scaled_pose(xyz(1, 0, 1), ZERO),
                        scaled_pose(xyz(1, NAN, 1), ZERO),
                        scaled_pose(xyz(INFINITY, 1, 1), ZERO),
                        pose_at(xyz(NAN, 0, 0)),
                        pose_at(xyz(0, 0, -1e37)),
                        {{{{1, 2, 3}, 0}, {{4, 5, 6}, 0}, {{7, 8, 9}, 0}}}};
    for (int round = 0; round < 3; round++) {
        note_case("round %d", round);
        for (int i = 0; i < COUNT_OF(bad); i++) {
            scene->instances[i].pose = round == 1 ? random_pose(EVEN, 20) : bad[i];
        }
        if (round) {
            update_model(scene, RESIDENT);
        } else {
            build_model(scene);
        }
        assert_int_equal(describe(scene->tree).inactive_count, round == 1 ? 0 : COUNT_OF(bad));
        assert_model_is_right(scene, PLAIN);
    }
}

TEST(empty_scenes_and_scenes_of_empty_trees_find_nothing) {
    model *none = scene_of(NULL, 0, 0), *no_faces = model_of((part){0}), *singular = cubes(2);
    singular->instances[0].pose = singular->instances[1].pose = (pose){0};
    model *scenes[] = {none, singular, scene_of((model *[]){none, no_faces, singular}, 3, 5)};
    for (int i = 0; i < COUNT_OF(scenes); i++) {
        note_case("scene %d", i);
        assert_probes_find(build_model(scenes[i]), -1, INFINITY);
        update_model(scenes[i], PLAIN);
        const bxw_tree_info info = describe(scenes[i]->tree);
        assert_true(info.lower[0] > info.upper[0]);
    }
}

// Positions and sizes from 2^-30 to 2^30, which would make a deep tree.
TEST_ON(EVERY_TREE, instances_in_geometric_progression_are_each_found) {
    model *scene = cubes(120);
    const batch rays = batch_with_room(RAYS, scene->instance_count);
    for (int i = 0; i < rays.count; i++) {
        const double size = to_float32(exp2(i / 2.0 - 30));
        scene->instances[i].pose = scaled_pose(xyz(size, size, size), xyz(8 * size, 0, 0));
        rays.queries[i] = ray(scale(xyz(8.25, 0.5, 1.25), size), xyz(0, 0, -size));
    }
    build_model(scene);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const answer *found = ask_model(scene, &(batch){rays.queries, rays.count, kind}, PLAIN);
        for (int i = 0; i < rays.count; i++) {
            assert_true(found[i].instances[0] == i && found[i].face == 3);
        }
    }
}
