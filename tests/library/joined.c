// Several geometries in one tree.
#include "ledger.h"
#include "model_reference.h"
#include "random.h"

TEST_ON(EVERY_TREE, a_tree_of_every_shape_matches_the_reference) {
    model *all = every_shape(sized(50, 300));
    all->parts[BXW_SHAPE_QUADS].flags = all->parts[BXW_SHAPE_CAPSULES].flags = BXW_ONE_SIDED;
    const bxw_tree_info info = describe(build_model(all));
    assert_int_equal(info.geometry_count, BATCH_SHAPE_COUNT);
    assert_int_equal(info.face_count, (BATCH_SHAPE_COUNT + 1) * all->parts->face_count);
    assert_true(info.inactive_count == 0 && info.nesting == 0);
    assert_model_is_right(all, PLAIN);
}

TEST_ON(ONE_TREE, geometries_may_have_any_arrangement_and_no_indices) {
    model *all = every_shape(20);
    all->parts[BXW_SHAPE_QUADS].indices = all->parts[BXW_SHAPE_SPHERES].indices = NULL;
    for (arrangement order = 0; order < ARRANGEMENT_COUNT; order++) {
        note_case("arrangement %d", order);
        const format how = {.integer = order % 2 ? BXW_INT64 : BXW_INT16,
                            .arrangement = order,
                            .placement = on_gpu() ? MIXED : ON_HOST};
        build_model_on(suite.context, all, suite.build_options, how);
        assert_ok(bxw_context_wait(suite.context, &last_error));
        assert_model_is_right(all, (format){.integer = how.integer, .arrangement = order});
    }
}

TEST(empty_geometries_keep_their_ids) {
    const part none = {0}, no_quads = random_part(BXW_SHAPE_QUADS, 0);
    const part parts[] = {
        none, random_part(BXW_SHAPE_QUADS, 9), no_quads, none, part_of(sphere(50)), no_quads};
    model *some = joined(parts, COUNT_OF(parts));
    assert_int_equal(describe(build_model(some)).geometry_count, COUNT_OF(parts));
    assert_model_is_right(some, PLAIN);

    assert_probes_find(build_model(joined(parts + 2, 2)), -1, INFINITY);
    assert_probes_find(build_model(joined(parts, 0)), -1, INFINITY);
}

TEST(many_small_geometries_keep_their_ids) {
    part parts[300];
    for (int i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = random_part(i % BATCH_SHAPE_COUNT, random_below(3));
    }
    model *all = joined(parts, COUNT_OF(parts));
    build_model(all);
    assert_model_is_right(all, PLAIN);
}

TEST(float32_and_float64_geometries_mix) {
    model *all = every_shape(40);
    for (int i = 1; i < all->part_count; i += 2) {
        move_part(&all->parts[i], xyz(0.1, 0.2, 0.3));
    }
    build_model(all);
    assert_model_is_right(all, (format){.real_output = BXW_FLOAT64});
}

TEST(a_tie_goes_to_the_lowest_geometry) {
    const part shape = part_of(stacked_triangles(2)),
               lower = single_face(BXW_SHAPE_TRIANGLES, shape.vertices + 3, 0);
    const part top = single_face(BXW_SHAPE_TRIANGLES, shape.vertices, 0);
    model *all = joined((part[]){lower, shape, top, shape}, 4);
    build_model(all);
    query asked = ray(xyz(1, 1, 3), xyz(0, 0, -1));
    assert_exactly(ask_model_one(all, RAYS, asked).geometry, 1);
    assert_exactly(ask_model_one(all, POINTS, asked).geometry, 1);
    asked.ignore = 0;
    asked.ignore_geometry = 1;
    assert_exactly(ask_model_one(all, RAYS, asked).geometry, 2);
}

// Eight faces, of which a quad counts as two.
static void spoil_faces(model *all) {
    corner(&all->parts[BXW_SHAPE_TRIANGLES], 0, 2)->x = NAN;
    corner(&all->parts[BXW_SHAPE_QUADS], 1, 1)->y = INFINITY;
    all->parts[BXW_SHAPE_SPHERES].radii[2] = -0.5;
    all->parts[BXW_SHAPE_SPHERES].radii[3] = INFINITY;
    all->parts[BXW_SHAPE_CAPSULES].radii[0] = NAN;
    corner(&all->parts[BXW_SHAPE_POINTS], 1, 0)->z = -INFINITY;
    corner(&all->parts[BXW_SHAPE_BOXES], 2, 0)->y = 5;
}

TEST(inactive_faces_are_counted_until_a_refit_makes_them_valid) {
    random_restart();
    model *spoilt = every_shape(6);
    random_restart();
    model *whole = every_shape(6);
    spoil_faces(spoilt);
    whole->tree = build_model(spoilt);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(describe(spoilt->tree).inactive_count, 8);
        for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
            const batch queries = model_batch(kind, whole, 300);
            assert_right_model_answers(spoilt, &queries, ask_model(spoilt, &queries, PLAIN), PLAIN);
        }
        update_model(whole, PLAIN);
        assert_int_equal(describe(whole->tree).inactive_count, 0);
        assert_model_is_right(whole, PLAIN);
        update_model(spoilt, RESIDENT);
    }
}

TEST(an_index_out_of_range_names_its_geometry_and_face) {
    model *all = every_shape(9);
    build_model(all);
    all->parts[BXW_SHAPE_CAPSULES].indices[2 * 7 + 1] = 18;
    const bxw_geometry *geometries = geometries_of(all, RESIDENT);
    bxw_tree *tree = all->tree;
    const char *const words[] = {"geometry 3", " 7 ", "vertex 18"};
    for (int i = 0; i < COUNT_OF(words); i++) {
        assert_fails(bxw_tree_build_joined(suite.context, geometries, all->part_count,
                                           &suite.build_options, &tree, &last_error),
                     BXW_ERROR_GEOMETRY, words[i]);
        assert_null(tree);
        assert_ok(bxw_tree_rebuild_joined(suite.context, all->tree, geometries, all->part_count,
                                          NULL, &last_error));
        assert_fails(bxw_tree_check(suite.context, all->tree, &last_error), BXW_ERROR_GEOMETRY,
                     words[i]);
    }
}

TEST_ON(ONE_TREE, a_wrong_count_or_array_names_its_geometry) {
    model *all = every_shape(4);
    bxw_tree *tree = build_model(all), *other = NULL;
    bxw_geometry *geometries = geometries_of(all, PLAIN);
    bxw_context *context = suite.context;
    assert_fails(bxw_tree_refit_joined(context, tree, geometries, 2, &last_error),
                 BXW_ERROR_ARGUMENT, "geometr");
    geometries[4].vertex_count--;
    assert_fails(bxw_tree_refit_joined(context, tree, geometries, all->part_count, &last_error),
                 BXW_ERROR_ARGUMENT, "geometry 4");
    geometries[2].radii.data = NULL;
    assert_fails(bxw_tree_build_joined(context, geometries, 3, NULL, &other, &last_error),
                 BXW_ERROR_ARGUMENT, "geometry 2");
    assert_fails(bxw_tree_build_joined(context, geometries, -1, NULL, &other, &last_error),
                 BXW_ERROR_ARGUMENT, "count");
    assert_model_is_right(all, PLAIN);
}

TEST_ON(EVERY_TREE, a_refit_moves_what_it_is_given_without_allocating) {
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    model *all = every_shape(sized(30, 200));
    build_model_on(context, all, suite.build_options, PLAIN);
    const int count = all->parts->face_count;
    part *quads = &all->parts[BXW_SHAPE_QUADS], *capsules = &all->parts[BXW_SHAPE_CAPSULES];
    quads->vertices = random_part(BXW_SHAPE_QUADS, count).vertices;
    capsules->radii = random_part(BXW_SHAPE_CAPSULES, count).radii;
    const bxw_geometry *full = geometries_of(all, RESIDENT);
    bxw_geometry given[BATCH_SHAPE_COUNT] = {0};
    for (int i = 0; i < BATCH_SHAPE_COUNT; i++) {
        given[i].vertex_count = full[i].vertex_count;
    }
    given[BXW_SHAPE_QUADS].vertices = full[BXW_SHAPE_QUADS].vertices;
    given[BXW_SHAPE_CAPSULES].radii = full[BXW_SHAPE_CAPSULES].radii;
    const int before = book->allocation_count;
    assert_ok(bxw_tree_refit_joined(context, all->tree, given, BATCH_SHAPE_COUNT, &last_error));
    assert_int_equal(book->allocation_count, before);
    assert_sound(all->tree);
    assert_model_is_right(all, PLAIN);
}

TEST(a_plain_refit_moves_any_shape_and_keeps_its_radii) {
    for (bxw_shape shape = BXW_SHAPE_QUADS; shape <= BXW_SHAPE_CAPSULES; shape++) {
        model *faces = model_of(random_part(shape, 40));
        build_model(faces);
        faces->parts->vertices = random_part(shape, 40).vertices;
        const bxw_geometry moved = part_geometry(faces->parts, RESIDENT);
        assert_ok(bxw_tree_refit(suite.context, faces->tree, moved.vertices, moved.vertex_count,
                                 &last_error));
        assert_model_is_right(faces, PLAIN);
    }
}

TEST_ON(EVERY_TREE, a_rebuild_takes_other_counts_of_each_geometry) {
    model *all = every_shape(60);
    bxw_workspace *workspace = new_workspace(suite.context, build_model(all));
    for (int round = 0; round < 2; round++) {
        for (int shape = 0; shape < BATCH_SHAPE_COUNT; shape++) {
            all->parts[shape] = random_part(shape, shape == round ? 0 : 1 + random_below(60));
        }
        assert_ok(bxw_tree_rebuild_joined(suite.context, all->tree, geometries_of(all, RESIDENT),
                                          all->part_count, round ? workspace : NULL, &last_error));
        assert_sound(all->tree);
        update_model(all, PLAIN);
        assert_model_is_right(all, PLAIN);
    }
    assert_fails(bxw_tree_rebuild_joined(suite.context, all->tree,
                                         geometries_of(every_shape(61), PLAIN), all->part_count,
                                         workspace, &last_error),
                 BXW_ERROR_ARGUMENT, "capacity");
    assert_model_is_right(all, PLAIN);
}

TEST(build_many_makes_a_tree_of_each_shape) {
    const model *all = every_shape(40);
    all->parts[BXW_SHAPE_BOXES].flags = BXW_ONE_SIDED;
    bxw_tree *trees[BATCH_SHAPE_COUNT];
    assert_ok(bxw_tree_build_many(suite.context, geometries_of(all, RESIDENT), all->part_count,
                                  &suite.build_options, trees, &last_error));
    for (int shape = 0; shape < BATCH_SHAPE_COUNT; shape++) {
        note_case("shape %d", shape);
        model *one = model_of(all->parts[shape]);
        one->tree = adopt(suite.context, trees[shape]);
        assert_kind_is_right(POINTS, one, PLAIN);
        if (shape != BXW_SHAPE_POINTS) {
            assert_kind_is_right(RAYS, one, PLAIN);
        }
    }
}
