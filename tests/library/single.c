// Single queries: the exported functions of single.h, and device.h in each way that it is compiled.
#include "probes.h"

#include "model_reference.h"
#include "random.h"

TEST(single_queries_have_the_bits_of_the_batch_calls) {
    model *models[] = {every_shape(50), sheared_scene(), nested_scene(BXW_MAX_NESTING)};
    for (int i = 0; i < COUNT_OF(models); i++) {
        with_each_runner(assert_runner_matches_batches, models[i], PLAIN);
    }
    for (const mesh_kind *meshes = awkward_meshes; meshes->name; meshes++) {
        with_each_runner(assert_runner_matches_batches, model_of(part_of(meshes->make(300))),
                         PLAIN);
    }
}

static void is_right_from_an_anchor(probe_runner *run, const model *described) {
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = model_batch(kind, described, 200);
        const probe *finished =
            run_probes(run, described->tree, probes_of(&queries, SITE), queries.count);
        answer *found = answers_of(described, finished, queries.count);
        const answer *expected = ask_model(described, &queries, IN_DOUBLE);
        assert_true(assert_right_model_answers(described, &queries, found, PLAIN) > 50);
        for (int i = 0; kind == POINTS && i < queries.count; i++) {
            if (found[i].face == expected[i].face && !is_miss(&found[i])) {
                assert_near(distance(found[i].point, queries.queries[i].origin), expected[i].value,
                            1e-4);
            }
        }
    }
}

TEST_ON(ONE_TREE, an_anchor_keeps_the_digits_of_survey_coordinates) {
    model *ball = model_of(part_of(sphere(200))), *scene = sheared_scene();
    move_part(ball->parts, SITE);
    for (int i = 0; i < scene->instance_count; i++) {
        scene->instances[i].pose = compose(pose_at(SITE), scene->instances[i].pose);
    }
    with_each_runner(is_right_from_an_anchor, ball, IN_DOUBLE);
    with_each_runner(is_right_from_an_anchor, scene, IN_DOUBLE);
}

TEST(a_view_stays_valid_through_rebuilds_and_updates) {
    mesh shape = soup(200);
    model *faces = model_of(part_of(shape)), *scene = random_scene(&faces, 1, 4, RIGID);
    build_model(scene);
    const bxw_tree_view views[] = {bxw_tree_view_of(faces->tree), bxw_tree_view_of(scene->tree)};
    shape = sphere(100);
    *faces->parts = part_of(shape);
    rebuild(faces->tree, &shape, PLAIN, NULL);
    update_model(scene, PLAIN);
    assert_ptr_equal(views[0].data, bxw_tree_view_of(faces->tree).data);
    assert_ptr_equal(views[1].data, bxw_tree_view_of(scene->tree).data);
    assert_runner_matches_batches(inline_runner(), faces);
    assert_runner_matches_batches(inline_runner(), scene);
}

// ---- Hooks

// What the hooks should turn the model under test into.
static model *twin;

static void rejects_as_if_removed(probe_runner *run, const model *described) {
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = model_batch(kind, described, sized(200, 1000));
        probe *probes = probes_of(&queries, ZERO);
        for (int i = 0; i < queries.count; i++) {
            probes[i].rejects_odd_faces = true;
        }
        assert_same_answers(&queries,
                            answers_of(described,
                                       run_probes(run, described->tree, probes, queries.count),
                                       queries.count),
                            ask_model(twin, &queries, PLAIN));
    }
}

TEST(rejecting_a_face_is_the_same_as_removing_it_unless_it_is_opaque) {
    model *scenes[2];
    for (int i = 0; i < 2; i++) {
        random_restart();
        const part parts[] = {random_part(BXW_SHAPE_TRIANGLES, 40),
                              random_part(BXW_SHAPE_CAPSULES, 40), random_part(BXW_SHAPE_BOXES, 20),
                              random_part(BXW_SHAPE_QUADS, 20)};
        scenes[i] = random_scene((model *[]){joined(parts, COUNT_OF(parts))}, 1, 5, EVEN);
        scenes[i]->trees[0]->parts[2].flags = BXW_OPAQUE;
    }
    twin = scenes[1];
    for (const part *each = twin->trees[0]->parts; each < twin->trees[0]->parts + 4; each++) {
        for (int face = 1; face < each->face_count && !each->flags; face += 2) {
            corner(each, face, 1)->x = NAN;
        }
    }
    build_model(twin);
    with_each_runner(rejects_as_if_removed, scenes[0], PLAIN);
    twin = twin->trees[0];
    with_each_runner(rejects_as_if_removed, scenes[0]->trees[0], PLAIN);
}

static void measures_like_spheres(probe_runner *run, const model *described) {
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = batch_with_room(kind, 300);
        for (int i = 0; i < queries.count; i++) {
            const vec origin = scale(random_vec(), 3);
            queries.queries[i] = ray(origin, subtract(random_vec(), origin));
        }
        const answer *found = answers_of(
            described, run_probes(run, described->tree, probes_of(&queries, ZERO), queries.count),
            queries.count);
        const answer *expected = ask_model(twin, &queries, PLAIN);
        int found_count = 0;
        for (int i = 0; i < queries.count; i++) {
            assert_near(found[i].value, expected[i].value, is_miss(&expected[i]) ? 0 : 1e-4);
            assert_true(found[i].face == expected[i].face &&
                        found[i].instances[0] == expected[i].instances[0]);
            assert_exactly(found[i].occluded, expected[i].occluded);
            found_count += !is_miss(&found[i]);
        }
        assert_true(found_count > queries.count / 8);
    }
}

TEST(the_measure_hook_decides_procedural_faces_and_instances) {
    part balls = random_part(BXW_SHAPE_SPHERES, 40), boxes = random_part(BXW_SHAPE_PROCEDURAL, 40);
    for (int face = 0; face < balls.face_count; face++) {
        balls.radii[face] = 0.125 * (1 + face % 3);
        for (int side = 0; side < 2; side++) {
            *corner(&boxes, face, side) =
                along(*corner(&balls, face, 0), xyz(1, 1, 1), (2 * side - 1) * balls.radii[face]);
        }
    }
    model *procedural = model_of(boxes),
          *unit_ball = model_of(single_face(BXW_SHAPE_SPHERES, &ZERO, 1));
    twin = model_of(balls);
    build_model(twin);
    with_each_runner(measures_like_spheres, procedural, PLAIN);

    twin = random_scene((model *[]){twin, unit_ball}, 2, 6, EVEN);
    model *scene = scene_of(&procedural, 1, twin->instance_count);
    for (int i = 0; i < scene->instance_count; i++) {
        scene->instances[i].pose = twin->instances[i].pose;
        scene->instances[i].tree = -(i % 2);
    }
    build_model(twin);
    with_each_runner(measures_like_spheres, scene, PLAIN);
}

static bool keep_candidate(void *user, const bxw_candidate *candidate) {
    *(bxw_candidate *)user = *candidate;
    return true;
}

TEST_ON(CPU_ONLY, a_hook_sees_the_query_in_the_frame_of_the_mesh) {
    model *scene = scene_of((model *[]){model_of(part_of(stacked_triangles(1)))}, 1, 1);
    scene->instances->pose = scaled_pose(xyz(2, 2, 2), xyz(10, 0, 0));
    scene->instances->id = 9;
    const bxw_ray down = bxw_ray_make(narrow(xyz(12, 4, 6)), narrow(xyz(0, 0, -1)));
    bxw_candidate seen = {0};
    bxw_answer found;
    assert_ok(bxw_single_raycast(build_model(scene), &down,
                                 &(bxw_hooks){keep_candidate, NULL, &seen}, &found, &last_error));
    assert_true(seen.name.face == 0 && seen.name.instances[0] == 9 && seen.name.instances[1] == -1);
    assert_true(seen.measure == 6 && seen.u == 0.25 && seen.v == 0.5 && seen.box.upper.y == 4);
    assert_exactly(distance(widen(seen.position), xyz(1, 2, 3)), 0);
    assert_exactly(distance(widen(seen.direction), xyz(0, 0, -0.5)), 0);
    assert_exactly(distance(widen(found.point), xyz(12, 4, 0)), 0);
}

TEST_ON(CPU_ONLY, without_a_hook_a_procedural_instance_is_its_box) {
    model *scene = scene_of(NULL, 0, 1);
    scene->instances->pose = scaled_pose(xyz(2, 2, 2), xyz(0, 0, 1));
    const bxw_ray down = bxw_ray_make(narrow(xyz(1.75, 1.75, 8)), narrow(xyz(0, 0, -1)));
    const bxw_point above = bxw_point_make(down.origin);
    bxw_answer hit, closest;
    assert_ok(bxw_single_raycast(build_model(scene), &down, NULL, &hit, &last_error));
    assert_ok(bxw_single_closest_point(scene->tree, &above, NULL, &closest, &last_error));
    assert_close(hit.measure, 5);
    assert_close(closest.measure, 5);
    assert_true(hit.name.face == 0 && hit.name.instances[0] == 0);
}

TEST_ON(ONE_TREE, the_exported_functions_need_a_tree_on_the_cpu_and_their_arguments) {
    const bxw_tree *tree = build_model(every_shape(1));
    const bxw_ray down = bxw_ray_make(narrow(ZERO), narrow(xyz(0, 0, -1)));
    bxw_answer found;
    assert_null(bxw_tree_view_of(NULL).data);
    assert_fails(bxw_single_raycast(NULL, &down, NULL, &found, &last_error), BXW_ERROR_ARGUMENT,
                 "tree");
    assert_fails(bxw_single_raycast(tree, on_gpu() ? &down : NULL, NULL, &found, &last_error),
                 BXW_ERROR_ARGUMENT, on_gpu() ? "GPU" : "query");
}
