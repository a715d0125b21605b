// A tree that is saved and loaded is the tree that it was.
#include "export.h"
#include "ledger.h"
#include "locations.h"
#include "random.h"
#include "saved.h"
#include "seal.h"
#include "signs.h"

static void assert_same_shape(const bxw_tree *loaded, const bxw_tree *original) {
    const exported found = export_tree(loaded), expected = export_tree(original);
    assert_true(found.info.builder == expected.info.builder &&
                found.info.layout == expected.info.layout &&
                found.info.pair_count == expected.info.pair_count &&
                found.info.inactive_count == expected.info.inactive_count);
    assert_int_equal(found.row_count, expected.row_count);
    assert_memory_equal(found.arrays.boxes, expected.arrays.boxes,
                        found.row_count * sizeof *found.arrays.boxes);
    assert_memory_equal(found.arrays.faces, expected.arrays.faces,
                        found.info.face_count * sizeof *found.arrays.faces);
}

static void assert_survives(const mesh *shape) {
    const size_t mark = lifetime_mark();
    const bxw_tree *tree = build(shape), *loaded = reloaded(tree);
    assert_same_shape(loaded, tree);
    assert_matches_baseline(suite.context, loaded, shape, 100);
    assert_same_bytes(bytes_of(suite.context, loaded), bytes_of(suite.context, tree));
    release_to(mark);
}

TEST_ON(EVERY_TREE, a_mesh_keeps_its_hierarchy_and_its_answers) {
    const mesh_kind *lists[] = {uneven_meshes, degenerate_meshes, awkward_meshes};
    for (int list = 0; list < sized(1, COUNT_OF(lists)); list++) {
        for (const mesh_kind *kind = lists[list]; kind->name; kind++) {
            note_case("%s", kind->name);
            const mesh shape = kind->make(sized(60, 1500));
            assert_survives(&shape);
        }
    }
    const int counts[] = {1, 2, 3, 9, sized(700, 40000)};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        note_case("%d faces", counts[i]);
        const mesh shape = soup(counts[i]);
        assert_survives(&shape);
    }
}

TEST(empty_trees_and_scenes_are_saved) {
    model *empties[] = {model_of(part_of(mesh_with_room(0))), joined(NULL, 0),
                        scene_of(NULL, 0, 0)};
    for (int i = 0; i < COUNT_OF(empties); i++) {
        assert_probes_find(reloaded(build_model(empties[i])), -1, INFINITY);
    }
}

TEST(shapes_and_scenes_keep_their_answers) {
    model *distant = every_shape(20), *distant_mesh = model_of(part_of(sphere(100)));
    for (int i = 0; i < distant->part_count; i++) {
        move_part(&distant->parts[i], xyz(4e6, 5e6, 100));
    }
    move_part(distant_mesh->parts, xyz(4e6, 5e6, 100));
    distant->parts[0].flags = BXW_ONE_SIDED;
    const struct {
        model *described;
        format how;
    } cases[] = {{every_shape(30), PLAIN}, {distant, IN_DOUBLE},     {distant_mesh, IN_DOUBLE},
                 {nested_scene(3), PLAIN}, {sheared_scene(), PLAIN}, {sheared_scene(), IN_DOUBLE}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        note_case("case %d", i);
        model *described = cases[i].described;
        const bytes saved =
            bytes_of(suite.context,
                     build_model_on(suite.context, described, suite.build_options, cases[i].how));
        described->tree = tree_from(suite.context, saved);
        assert_model_is_right(described, cases[i].how);
        assert_same_bytes(bytes_of(suite.context, described->tree), saved);
    }
}

TEST(tetrahedra_are_saved) {
    model *grid = model_of(tetrahedral_grid(3, 0.2));
    build_model(grid);
    const batch points = batch_with_room(POINTS, 200);
    for (int i = 0; i < points.count; i++) {
        points.queries[i] = point(along(xyz(1.5, 1.5, 1.5), random_vec(), 1.7));
    }
    const location *expected = locate(grid, &points, PLAIN);
    grid->tree = reloaded(grid->tree);
    assert_memory_equal(locate(grid, &points, PLAIN), expected, points.count * sizeof *expected);
}

TEST_ON(ONE_TREE, a_tree_that_many_scenes_place_is_saved_once) {
    enum { COUNT = 100 };
    model *shared = model_of(part_of(sphere(2000)));
    const bxw_tree *scenes[COUNT];
    const size_t alone = bytes_of(suite.context, build_model(shared)).size;
    for (int i = 0; i < COUNT; i++) {
        scenes[i] = build_scene(suite.context, instances_of(scene_of(&shared, 1, 1), PLAIN),
                                suite.build_options);
    }
    bxw_instances instances = instances_of(scene_of(&shared, 1, 1), PLAIN);
    instances.trees = scenes;
    instances.tree_count = COUNT;
    const bytes all =
        bytes_of(suite.context, build_scene(suite.context, instances, suite.build_options));
    assert_true(all.size < 2 * alone);

    const bxw_tree *loaded = tree_from(suite.context, all);
    const bxw_tree *first = adopt(suite.context, bxw_scene_tree(loaded, 0));
    const bxw_tree *last = adopt(suite.context, bxw_scene_tree(loaded, COUNT - 1));
    assert_true(first != last && adopt(suite.context, bxw_scene_tree(first, 0)) ==
                                     adopt(suite.context, bxw_scene_tree(last, 0)));
    assert_true(!bxw_scene_tree(loaded, COUNT) && !bxw_scene_tree(shared->tree, 0));
}

TEST_ON(ONE_TREE, scenes_hold_each_other_to_a_limit) {
    const bxw_tree *inner = build_model(model_of(part_of(unit_cube())));
    const bxw_instances holder = {.trees = &inner, .tree_count = 1};
    for (int i = 0; i < 64; i++) {
        inner = build_scene(suite.context, holder, suite.build_options);
    }
    assert_int_equal(bxw_tree_outline_of(reloaded(inner)).tree_count, 1);
    bxw_tree *scene = NULL;
    assert_fails(bxw_scene_build(suite.context, &holder, NULL, &scene, &last_error),
                 BXW_ERROR_GEOMETRY, "more than 64 deep");
}

TEST(a_refitted_tree_is_saved_as_it_now_is_and_refits_on) {
    mesh shape = sphere(300);
    bxw_tree *tree = build(&shape);
    transform_mesh(&shape, 2, xyz(0, 0, 0));
    const vec kept[] = {shape.vertices[5], shape.vertices[50]};
    shape.vertices[5].x = NAN;
    shape.vertices[50].y = 1e37;
    refit(tree, &shape, PLAIN);
    bxw_tree *loaded = reloaded(tree);
    assert_true(describe(loaded).inactive_count > 0);
    assert_int_equal(describe(loaded).inactive_count, describe(tree).inactive_count);
    assert_exactly(describe(loaded).upper[2], describe(tree).upper[2]);

    loaded = reloaded(loaded);
    shape.vertices[5] = kept[0];
    shape.vertices[50] = kept[1];
    refit(loaded, &shape, PLAIN);
    assert_matches_baseline(suite.context, loaded, &shape, 200);
}

TEST(a_loaded_tree_measures_refits_and_keeps_its_capacity) {
    mesh large = sphere(500);
    const mesh small = soup(30);
    bxw_tree *tree = build(&large), *loaded = reloaded(tree);
    double factor = 0;
    transform_mesh(&large, 4, xyz(0, 0, 0));
    refit(loaded, &large, PLAIN);
    assert_ok(bxw_tree_degradation(suite.context, loaded, &factor, &last_error));
    assert_near(factor, 1, 0.1);

    rebuild(tree, &small, PLAIN, NULL);
    loaded = reloaded(tree);
    rebuild(loaded, &large, PLAIN, NULL);
    assert_like_a_new_tree(loaded, &large);
}

// The bytes of one tree, as if it had been built with room for this many faces and vertices.
static bytes with_capacity(const bxw_tree *tree, int64_t faces, int64_t vertices) {
    enum { CAPACITIES_AT = 16 + 104 };
    const bytes saved = bytes_of(suite.context, tree);
    memcpy(saved.data + CAPACITIES_AT, (int64_t[]){faces, vertices}, 2 * sizeof faces);
    reseal(saved.data, saved.size);
    return saved;
}

TEST(a_small_file_takes_little_memory_whatever_its_capacity) {
    const mesh shape = soup(30);
    const bytes saved = with_capacity(build(&shape), BXW_MAX_COMPACT_FACES, BXW_MAX_VERTICES);
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const bxw_tree *loaded = tree_from(context, saved);
    assert_matches_baseline(context, loaded, &shape, 100);
    assert_ok(bxw_tree_prepare_winding(context, loaded, &last_error));
    assert_true(bytes_on_device(book) < 1 << 20);
    assert_same_bytes(bytes_of(context, loaded), saved);
}

// Each of its allocations fails in turn.
static void make_room(bxw_context *context, ledger *book, const model *faces, const model *scene) {
    bxw_workspace *workspace = NULL;
    for (int i = 1; !workspace; i++) {
        book->failing_allocation = book->allocation_count + i;
        const bxw_status status = bxw_workspace_create(context, faces->tree, &workspace, NULL);
        book->failing_allocation = 0;
        assert_int_equal(status, workspace ? BXW_OK : BXW_ERROR_MEMORY);
        assert_model_is_right(scene, PLAIN);
    }
    bxw_workspace_destroy(workspace);
}

TEST_ON(EVERY_TREE, a_loaded_tree_takes_a_large_capacity_when_it_is_first_needed) {
    for (int round = 0; round < 4; round++) {
        note_case("round %d", round);
        const size_t mark = lifetime_mark();
        const bool gathered = round & 1, by_workspace = round & 2;
        const format how = {.real = by_workspace == gathered ? BXW_FLOAT64 : BXW_FLOAT32};
        const part parts[] = {part_of(sphere(40)), random_part(BXW_SHAPE_SPHERES, 5)};
        model *faces = joined(parts, 1 + gathered), *scene = random_scene(&faces, 1, 3, RIGID);
        faces->parts->real = how.real;
        ledger *book = NULL;
        bxw_context *context = counted_context(&book);
        faces->tree = tree_from(context, with_capacity(build_model(faces), 1000, 3000000));
        scene->tree = build_scene(suite.context, instances_of(scene, PLAIN),
                                  scene_options(suite.build_options));
        assert_ok(bxw_tree_prepare_winding(context, scene->tree, &last_error));
        const int64_t held = describe(faces->tree).bytes;
        if (by_workspace) {
            make_room(context, book, faces, scene);
            update_model(faces, PLAIN);
            assert_sound(faces->tree);
        }

        *faces->parts = part_of(sphere(900));
        faces->parts->real = how.real;
        assert_ok(bxw_tree_rebuild_joined(context, faces->tree, geometries_of(faces, PLAIN),
                                          faces->part_count, NULL, &last_error));
        update_model(scene, PLAIN);
        assert_sound(faces->tree);
        assert_true(describe(faces->tree).bytes > held);
        assert_model_is_right(scene, PLAIN);
        const batch points = model_batch(POINTS, scene, 50);
        assert_true(
            assert_right_signs(scene, &points, ask_signs(scene->tree, &points, PLAIN), EXACT) > 0);
        release_to(mark);
    }
}

TEST_ON(ONE_TREE, a_borrowed_mesh_is_saved_with_its_tree) {
    const mesh shape = soup(50);
    const bxw_build_options options = {.layout = BXW_LAYOUT_COMPACT, .borrow = true};
    format how = RESIDENT;
    how.arrangement = REVERSED_ROWS;
    const size_t mark = lifetime_mark();
    bxw_tree *copy = NULL;
    assert_ok(bxw_tree_copy(suite.context,
                            build_on(suite.context, geometry_of(&shape, how), &options),
                            suite.context, &copy, &last_error));
    release_to(mark);
    assert_matches_baseline(suite.context, adopt(suite.context, copy), &shape, 100);
}

TEST_ON(ONE_TREE, labels_are_saved_with_each_tree) {
    model *cube = model_of(part_of(unit_cube())), *scene = scene_of(&cube, 1, 2);
    build_model(scene);
    const uint32_t labels[] = {7, UINT32_MAX, 9};
    for (int count = 3; count >= 0; count--) {
        assert_ok(bxw_tree_set_labels(suite.context, cube->tree, labels, count, &last_error));
        const bxw_tree *loaded = reloaded(scene->tree);
        int64_t found = -1;
        assert_null(bxw_tree_labels(loaded, NULL));
        const uint32_t *kept =
            bxw_tree_labels(adopt(suite.context, bxw_scene_tree(loaded, 0)), &found);
        assert_int_equal(found, count);
        assert_memory_equal(kept, labels, count * sizeof *labels);
    }
}

TEST(trees_move_between_devices) {
    model *scene = nested_scene(2);
    bxw_context *cpu = cpu_context(2);
    bxw_tree *there = NULL, *back = NULL;
    assert_ok(bxw_tree_copy(suite.context, build_model(scene), cpu, &there, &last_error));
    assert_int_equal(bxw_tree_outline_of(adopt(cpu, there)).device.kind, BXW_DEVICE_CPU);
    assert_ok(bxw_tree_copy(cpu, there, suite.context, &back, &last_error));
    scene->tree = adopt(suite.context, back);
    assert_model_is_right(scene, PLAIN);
}

static void assert_gives_back(const model *described) {
    bxw_geometry *found = scratch(described->part_count, sizeof *found);
    assert_ok(bxw_tree_geometries(suite.context, described->tree, found, &last_error));
    for (int i = 0; i < described->part_count; i++) {
        const part *own = &described->parts[i];
        assert_true(found[i].vertex_count == own->vertex_count &&
                    found[i].face_count == own->face_count && found[i].shape == own->shape &&
                    found[i].flags == own->flags);
        found[i].vertices = bxw_host_view(scratch(own->vertex_count, sizeof(vec)), BXW_FLOAT64, 3);
        found[i].indices = bxw_host_view(scratch(own->face_count, 4 * sizeof(int64_t)), BXW_INT64,
                                         corner_count(own->shape));
        found[i].radii = bxw_host_view(scratch(own->face_count, sizeof(double)), BXW_FLOAT64, 1);
    }
    assert_ok(bxw_tree_geometries(suite.context, described->tree, found, &last_error));
    for (int i = 0; i < described->part_count; i++) {
        const part *own = &described->parts[i];
        assert_memory_equal(found[i].vertices.data, own->vertices, own->vertex_count * sizeof(vec));
        for (int k = 0; k < own->face_count * corner_count(own->shape); k++) {
            assert_int_equal(((const int64_t *)found[i].indices.data)[k], own->indices[k]);
        }
        assert_memory_equal(found[i].radii.data, own->radii,
                            own->radii ? own->face_count * sizeof(double) : 0);
    }
}

TEST(a_tree_gives_back_its_geometries) {
    model *models[] = {every_shape(10), model_of(random_part(BXW_SHAPE_TRIANGLES, 20)),
                       model_of(random_part(BXW_SHAPE_TRIANGLES, 20)),
                       model_of(tetrahedral_grid(2, 0))};
    move_part(models[1]->parts, xyz(1e7, 0.1, 0));
    models[2]->parts->flags = BXW_OPAQUE;
    for (int i = 0; i < COUNT_OF(models); i++) {
        note_case("model %d", i);
        build_model(models[i]);
        assert_gives_back(models[i]);
    }
    bxw_geometry narrow = {.indices = bxw_host_view(scratch(60, 1), BXW_UINT8, 3)};
    assert_fails(bxw_tree_geometries(suite.context, models[1]->tree, &narrow, &last_error),
                 BXW_ERROR_ARGUMENT, "32 or 64 bits");
}

TEST(a_tree_with_a_bad_index_is_not_saved) {
    const mesh good = soup(10), bad = soup(10);
    bad.faces[3][1] = 99;
    bxw_tree *tree = build(&good), *copy = tree;
    const bxw_geometry geometry = geometry_of(&bad, PLAIN);
    assert_ok(bxw_tree_rebuild(suite.context, tree, &geometry, NULL, &last_error));
    assert_fails(bxw_tree_copy(suite.context, tree, suite.context, &copy, &last_error),
                 BXW_ERROR_GEOMETRY, "face 3 uses vertex 99");
    assert_null(copy);
}

TEST(each_allocation_of_a_copy_may_fail) {
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    bxw_tree *tree = build_model_on(context, nested_scene(1), suite.build_options, PLAIN);
    assert_ok(bxw_tree_set_labels(context, tree, &(uint32_t){1}, 1, &last_error));
    const ledger start = *book;
    for (int failing = 1;; failing++) {
        note_case("allocation %d", failing);
        book->failing_allocation = book->allocation_count + failing;
        bxw_tree *copy = NULL;
        const bxw_status status = bxw_tree_copy(context, tree, context, &copy, &last_error);
        bxw_tree_destroy(copy);
        assert_true(same_bytes(book, &start));
        if (book->allocation_count < book->failing_allocation) {
            assert_true(status == BXW_OK && failing > 10);
            return;
        }
        assert_fails(status, BXW_ERROR_MEMORY, "memory");
    }
}
