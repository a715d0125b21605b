// Updating scenes, their memory, and their errors.
#include "ledger.h"
#include "model_reference.h"
#include "random.h"

static void move_instances(model *scene) {
    for (int i = 0; i < scene->instance_count; i++) {
        scene->instances[i].pose = random_pose(EVEN, 4);
        scene->instances[i].mask = i % 3 ? 255 : random_below(256);
    }
}

TEST_ON(EVERY_TREE, an_update_moves_and_masks_without_allocating) {
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    model *scene = random_scene((model *[]){every_shape(3)}, 1, sized(80, 400), EVEN);
    label_instances(scene, 3);
    build_model_on(context, scene, suite.build_options, PLAIN);
    move_instances(scene);
    const bxw_instances moved = instances_of(scene, RESIDENT);
    const int before = book->allocation_count;
    assert_ok(bxw_scene_update(context, scene->tree, NULL, moved.masks, moved.count, &last_error));
    assert_ok(bxw_scene_update(context, scene->tree, &moved.poses, (bxw_view){0}, moved.count,
                               &last_error));
    assert_int_equal(book->allocation_count, before);
    assert_sound(scene->tree);
    assert_model_is_right(scene, PLAIN);
}

static void refresh(const model *scene) {
    assert_ok(bxw_scene_update(suite.context, scene->tree, NULL, (bxw_view){0},
                               scene->instance_count, &last_error));
    assert_sound(scene->tree);
}

// A rebuild changes the shape of the nodes that open instances enter at.
TEST(an_update_follows_refitted_and_rebuilt_meshes) {
    const int face_counts[] = {300, 1, 20, 300};
    for (bxw_type real = BXW_FLOAT32; real <= BXW_FLOAT64; real++) {
        const format how = {.real = real};
        model *faces = model_of(part_of(soup(face_counts[0])));
        model *inner = random_scene(&faces, 1, 6, SHEARED),
              *outer = random_scene(&inner, 1, 2, RIGID);
        faces->parts->real = real;
        for (int i = 0; i < inner->instance_count; i++) {
            inner->instances[i].open_levels = i % 3;
        }
        build_model(outer);
        for (int round = 0; round < COUNT_OF(face_counts); round++) {
            note_case("type %d, round %d", real, round);
            mesh shape = soup(face_counts[round]);
            transform_mesh(&shape, round % 2 ? 4 : 2, xyz(0, 0, 0));
            *faces->parts = part_of(shape);
            faces->parts->real = real;
            if (round) {
                rebuild(faces->tree, &shape, how, NULL);
            } else {
                refit(faces->tree, &shape, how);
            }
            refresh(inner);
            refresh(outer);
            for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
                const batch queries = model_batch(kind, outer, sized(100, 500));
                assert_true(assert_right_model_answers(
                                outer, &queries, ask_model(outer, &queries, PLAIN), PLAIN) > 20);
            }
        }
    }
}

TEST_ON(ONE_TREE, a_scene_keeps_its_trees_and_their_context_alive) {
    ledger *book = scratch(1, sizeof *book);
    model *scene = nested_scene(2);
    const bxw_context_options options = options_with(book);
    const size_t mark = lifetime_mark();
    bxw_context *context = new_context(&options);
    build_model_on(context, scene, suite.build_options, PLAIN);
    const bxw_instances instances = instances_of(scene, PLAIN);
    assert_ok(bxw_scene_build(context, &instances, NULL, &scene->tree, &last_error));
    release_to(mark);

    adopt(suite.context, scene->tree);
    move_instances(scene);
    update_model(scene, PLAIN);
    assert_model_is_right(scene, PLAIN);
    release_to(mark);
    assert_true(book->host_bytes == 0 && book->device_bytes == 0);
}

TEST_ON(ONE_TREE, a_scene_holds_no_copy_of_its_meshes) {
    int64_t held[2];
    for (int i = 0; i < 2; i++) {
        ledger *book = NULL;
        bxw_context *context = counted_context(&book);
        model *ball = model_of(part_of(sphere(i ? 4000 : 40)));
        build_model_on(context, ball, suite.build_options, PLAIN);
        const int64_t before = bytes_on_device(book);
        const bxw_tree *scene =
            build_scene(context, instances_of(scene_of(&ball, 1, 50), PLAIN), suite.build_options);
        held[i] = bytes_on_device(book) - before;
        assert_in_range(describe(scene).bytes, held[i] / 2, held[i]);
    }
    assert_int_equal(held[0], held[1]);
}

// Every call that allocates, up to the first that fails.
static bxw_status run_job(const model *scene, const call *calls, ledger *book) {
    const bxw_context_options options = options_with(book);
    const bxw_geometry *geometries = geometries_of(scene->trees[0], PLAIN);
    const int count = scene->trees[0]->part_count;
    const bxw_build_options for_scene = scene_options(suite.build_options);
    const bxw_pattern_options grid = {.kind = BXW_PATTERN_GRID, .width = 1, .height = 1};
    const bxw_hits hits = hits_of(&calls[RAYS]);
    bxw_instances instances = instances_of(scene, PLAIN);
    bxw_context *context = NULL;
    bxw_tree *faces = NULL, *tree = NULL;
    bxw_pattern *pattern = NULL;
    bxw_tree_info info;
    bxw_error *error = &last_error;
    instances.trees = (const bxw_tree *const *)&faces;
    const bool failed =
        bxw_context_create(&options, &context, error) ||
        bxw_tree_build_joined(context, geometries, count, &suite.build_options, &faces, error) ||
        bxw_scene_build(context, &instances, &for_scene, &tree, error) ||
        bxw_tree_refit_joined(context, faces, geometries, count, error) ||
        bxw_tree_rebuild_joined(context, faces, geometries, count, NULL, error) ||
        bxw_scene_update(context, tree, &instances.poses, instances.masks, instances.count,
                         error) ||
        bxw_tree_validate(context, tree, error) || bxw_tree_describe(context, tree, &info, error) ||
        issue_call(context, tree, &calls[RAYS], error) ||
        issue_call(context, tree, &calls[POINTS], error) ||
        bxw_pattern_create(context, &grid, &pattern, error) ||
        bxw_tree_sense(context, tree,
                       &(bxw_sensors){.count = 1, .pattern = pattern, .poses = instances.poses},
                       &hits, error);
    bxw_context_destroy(context);
    bxw_tree_destroy(faces);
    bxw_tree_destroy(tree);
    bxw_pattern_destroy(pattern);
    return failed ? error->status : BXW_OK;
}

TEST(each_allocation_of_a_scene_may_fail) {
    model *scene = random_scene((model *[]){every_shape(2)}, 1, 8, EVEN);
    label_instances(scene, 2);
    scene->instances->open_levels = 1;
    const batch rays = model_batch(RAYS, scene, 8), points = model_batch(POINTS, scene, 8);
    const call calls[] = {prepare_call(&rays, named(scene, PLAIN)),
                          prepare_call(&points, named(scene, PLAIN))};
    ledger whole = {0};
    assert_ok(run_job(scene, calls, &whole));
    assert_true(whole.allocation_count > 4 && whole.host_bytes == 0 && whole.device_bytes == 0);
    for (int i = 1; i <= whole.allocation_count; i++) {
        note_case("allocation %d of %d", i, whole.allocation_count);
        const size_t mark = lifetime_mark();
        ledger book = {.failing_allocation = i};
        assert_fails(run_job(scene, calls, &book), BXW_ERROR_MEMORY, "memory");
        assert_true(book.host_bytes == 0 && book.device_bytes == 0);
        release_to(mark);
    }
}

static void assert_scene_fails(bxw_instances instances, bxw_status status, const char *words) {
    bxw_tree *scene = (bxw_tree *)&instances;
    assert_fails(bxw_scene_build(suite.context, &instances, NULL, &scene, &last_error), status,
                 words);
    assert_null(scene);
}

TEST_ON(ONE_TREE, a_label_past_its_limit_names_the_instance_and_the_limit) {
    model *scene = nested_scene(1);
    instance *odd = &scene->instances[17];
    const struct {
        double *label, last, too_low;
        const char *limit;
    } cases[] = {{&odd->id, BXW_MAX_INSTANCES - 1, -1, "1677721"},
                 {&odd->mask, 255, -1, "255"},
                 {&odd->world, BXW_MAX_WORLDS - 1, -2, "104857"},
                 {&odd->open_levels, 2, -1, "2"},
                 {&odd->tree, 1, -2, "tree"}};
    build_model(scene);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        note_case("label %d", i);
        const double usual = *cases[i].label,
                     wrong[] = {cases[i].last + 1, cases[i].too_low, 0x1p32};
        for (int k = 0; k < COUNT_OF(wrong); k++) {
            *cases[i].label = wrong[k];
            const bxw_instances instances = instances_of(
                scene, (format){.integer = BXW_INT64, .placement = RESIDENT.placement});
            assert_scene_fails(instances, BXW_ERROR_GEOMETRY, "instance 17");
            assert_scene_fails(instances, BXW_ERROR_GEOMETRY, cases[i].limit);
        }
        *cases[i].label = usual;
    }
}

TEST_ON(ONE_TREE, the_last_world_is_usable) {
    model *scene = scene_of((model *[]){model_of(part_of(unit_cube()))}, 1, 1);
    query asked = ray(xyz(0.25, 0.5, 3), xyz(0, 0, -1));
    scene->instances->world = asked.world = sized(5000, BXW_MAX_WORLDS) - 1;
    build_model(scene);
    assert_exactly(ask_model_one(scene, RAYS, asked).value, 2);
    asked.world--;
    assert_exactly(ask_model_one(scene, RAYS, asked).face, -1);
}

TEST_ON(ONE_TREE, nesting_past_the_limit_names_the_instance_and_the_limit) {
    model *trees[] = {model_of(part_of(unit_cube())), nested_scene(BXW_MAX_NESTING)};
    build_model(trees[0]);
    build_model(trees[1]);
    const bxw_instances instances = instances_of(scene_of(trees, 2, 2), PLAIN);
    assert_scene_fails(instances, BXW_ERROR_GEOMETRY, "instance 1");
    assert_scene_fails(instances, BXW_ERROR_GEOMETRY, "4");
}

TEST_ON(ONE_TREE, wrong_arguments_for_a_scene_are_errors) {
    model *scene = nested_scene(1);
    bxw_tree *tree = build_model(scene), *made = NULL;
    const bxw_instances good = instances_of(scene, PLAIN);
    bxw_instances bad[] = {good, good, good, good, good};
    const char *const words[] = {"count", "pos", "ids", "tree", "tree"};
    bad[0].count = -1;
    bad[1].poses.matrices.data = NULL;
    bad[2].ids.type = BXW_FLOAT32;
    bad[3].trees = (const bxw_tree *[]){NULL, NULL};
    bad[4].trees = NULL;
    for (int i = 0; i < COUNT_OF(bad); i++) {
        note_case("case %d", i);
        assert_scene_fails(bad[i], BXW_ERROR_ARGUMENT, words[i]);
    }
    bad[0].count = BXW_MAX_INSTANCES + 1;
    assert_scene_fails(bad[0], BXW_ERROR_GEOMETRY, "16777216");

    bxw_context *context = suite.context;
    const bxw_build_options layered = {.builder = BXW_BUILDER_LAYERED};
    const bxw_geometry geometry = part_geometry(scene->trees[1]->parts, PLAIN);
    const bxw_view absent = {0};
    bxw_error *error = &last_error;
    assert_fails(bxw_scene_build(context, &good, &layered, &made, error), BXW_ERROR_ARGUMENT,
                 "builder");
    assert_fails(bxw_scene_update(context, tree, NULL, absent, good.count - 1, error),
                 BXW_ERROR_ARGUMENT, "30");
    assert_fails(bxw_scene_update(context, scene->trees[1]->tree, NULL, absent, 0, error),
                 BXW_ERROR_ARGUMENT, "scene");
    assert_fails(bxw_tree_refit(context, tree, geometry.vertices, geometry.vertex_count, error),
                 BXW_ERROR_ARGUMENT, "scene");
    assert_fails(bxw_tree_rebuild(context, tree, &geometry, NULL, error), BXW_ERROR_ARGUMENT,
                 "scene");
    assert_fails(bxw_tree_export(context, tree, &(bxw_tree_arrays){0}, error), BXW_ERROR_ARGUMENT,
                 "scene");
    assert_model_is_right(scene, PLAIN);
}

TEST_ON(ONE_TREE | GPU_ONLY, a_scene_refuses_trees_of_another_device) {
    model *cube = model_of(part_of(unit_cube()));
    build_model_on(cpu_context(1), cube, suite.build_options, PLAIN);
    assert_scene_fails(instances_of(scene_of(&cube, 1, 1), PLAIN), BXW_ERROR_ARGUMENT, "tree");
}
