// Trees that are built in one call are ordinary trees.
#include "ledger.h"
#include "random.h"

typedef struct forest {
    int count;
    mesh *shapes;
    bxw_geometry *geometries;
    bxw_tree **trees;
} forest;

static void destroy_trees(void *argument) {
    const forest *self = argument;
    for (int i = 0; i < self->count; i++) {
        bxw_tree_destroy(self->trees[i]);
    }
}

// The meshes differ in place and size, and their arrays in type, arrangement and memory.
static forest *forest_of(const int *face_counts, int count) {
    forest *made = scratch(1, sizeof *made);
    *made = (forest){count, scratch(count, sizeof(mesh)), scratch(count, sizeof(bxw_geometry)),
                     scratch(count, sizeof(bxw_tree *))};
    for (int i = 0; i < count; i++) {
        const format how = {.real = i % 3 == 1 ? BXW_FLOAT64 : BXW_FLOAT32,
                            .integer = i % 2 ? BXW_INT64 : BXW_UINT32,
                            .arrangement = i % ARRANGEMENT_COUNT,
                            .placement = on_gpu() ? MIXED : ON_HOST};
        mesh *shape = &made->shapes[i];
        *shape = mixed_sizes(face_counts[i]);
        const double size = exp2(random_below(21) - 10);
        transform_mesh(shape, size, scale(random_vec(), 8 * size));
        round_mesh(shape);
        made->geometries[i] = geometry_of(shape, how);
        if (i % 4 == 3) {
            made->geometries[i].indices = (bxw_view){0};
        }
    }
    return defer(destroy_trees, made);
}

static bxw_status plant(bxw_context *context, const forest *wood) {
    return bxw_tree_build_many(context, wood->geometries, wood->count, &suite.build_options,
                               wood->trees, &last_error);
}

static void check_tree(bxw_context *context, const forest *wood, int index) {
    note_case("mesh %d", index);
    const bxw_tree *tree = wood->trees[index];
    const mesh *shape = &wood->shapes[index];
    assert_ok(bxw_tree_check(context, tree, &last_error));
    assert_int_equal(describe(tree).face_count, shape->face_count);
    if (shape->face_count) {
        assert_matches_baseline_in(wood->geometries[index].vertices.type, context, tree, shape, 30);
    } else {
        assert_probes_find(tree, -1, INFINITY);
    }
}

static void check_forest(const int *face_counts, int count) {
    const forest *wood = forest_of(face_counts, count);
    assert_ok(plant(suite.context, wood));
    for (int i = 0; i < count; i++) {
        const size_t mark = lifetime_mark();
        check_tree(suite.context, wood, i);
        // A tree of a few faces may differ by chance.
        const double alone =
            describe(build_on(suite.context, wood->geometries[i], &suite.build_options)).sah_cost;
        assert_true(face_counts[i] < 100 || describe(wood->trees[i]).sah_cost < 1.1 * alone);
        release_to(mark);
    }
}

TEST_ON(EVERY_TREE, meshes_of_mixed_sizes_and_types_get_the_answers_and_costs_of_single_builds) {
    const int counts[] = {0, 1, 300, 2, sized(2500, 100003), 0, 0, 33, 1025, 1, 517, 0};
    check_forest(counts, COUNT_OF(counts));
}

TEST(hundreds_of_small_meshes_build_in_one_call) {
    int counts[300];
    for (int i = 0; i < COUNT_OF(counts); i++) {
        counts[i] = random_below(40);
    }
    check_forest(counts, sized(70, COUNT_OF(counts)));
}

TEST(one_mesh_or_only_empty_ones_build_in_one_call) {
    check_forest((int[]){200}, 1);
    check_forest((int[]){0, 0, 0}, 3);
}

TEST_ON(ONE_TREE, no_meshes_need_no_arrays_and_a_negative_count_is_an_error) {
    assert_ok(bxw_tree_build_many(suite.context, NULL, 0, NULL, NULL, &last_error));
    const forest *wood = forest_of((int[]){5}, 1);
    assert_fails(
        bxw_tree_build_many(suite.context, wood->geometries, -1, NULL, wood->trees, &last_error),
        BXW_ERROR_ARGUMENT, "count");
}

// Each tree changes and goes in turn, and those that are left must not notice.
TEST(each_tree_is_refitted_rebuilt_and_destroyed_on_its_own) {
    static const int counts[] = {200, 1, 0, 350, 40, 200};
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const ledger start = *book;
    const forest *wood = forest_of(counts, COUNT_OF(counts));
    assert_ok(plant(context, wood));
    const int *order = random_order(wood->count);
    for (int turn = 0; turn < wood->count; turn++) {
        const int i = order[turn];
        const format how = {.real = wood->geometries[i].vertices.type};
        transform_mesh(&wood->shapes[i], -2, xyz(0, 0, 0));
        refit(wood->trees[i], &wood->shapes[i], how);
        check_tree(context, wood, i);
        wood->shapes[i] = soup(counts[i]);
        rebuild(wood->trees[i], &wood->shapes[i], how,
                turn % 2 ? new_workspace(suite.context, wood->trees[i]) : NULL);
        for (int later = turn; later < wood->count; later++) {
            check_tree(context, wood, order[later]);
        }
        bxw_tree_destroy(wood->trees[i]);
        wood->trees[i] = NULL;
    }
    assert_true(same_bytes(book, &start));
}

static void assert_planting_fails(bxw_context *context, const forest *wood, bxw_status expected,
                                  const char *words) {
    for (int i = 0; i < wood->count; i++) {
        wood->trees[i] = (bxw_tree *)wood;
    }
    const bxw_status status = plant(context, wood);
    int left_count = 0;
    for (int i = 0; i < wood->count; i++) {
        left_count += wood->trees[i] != NULL;
        wood->trees[i] = NULL;
    }
    assert_fails(status, expected, words);
    assert_int_equal(left_count, 0);
}

static forest *forest_with_a_bad_index_in_mesh_2(void) {
    forest *wood = forest_of((int[]){30, 0, 50, 20, 10}, 5);
    wood->shapes[2].faces[17][1] = 150;
    wood->geometries[2] = geometry_of(&wood->shapes[2], PLAIN);
    return wood;
}

TEST(an_error_names_the_mesh_and_leaves_no_tree) {
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const ledger start = *book;
    const forest *wood = forest_with_a_bad_index_in_mesh_2();
    assert_planting_fails(context, wood, BXW_ERROR_GEOMETRY, "mesh 2");
    assert_planting_fails(context, wood, BXW_ERROR_GEOMETRY, "face 17 uses vertex 150");
    wood->geometries[2] = wood->geometries[0];
    wood->geometries[4].vertices.type = BXW_INT32;
    assert_planting_fails(context, wood, BXW_ERROR_ARGUMENT, "mesh 4");
    assert_true(same_bytes(book, &start));
}

TEST(a_deferred_fault_stays_with_its_own_tree) {
    suite.build_options.deferred = true;
    const forest *wood = forest_with_a_bad_index_in_mesh_2();
    assert_ok(plant(suite.context, wood));
    for (int i = 0; i < wood->count; i++) {
        assert_fails(bxw_tree_check(suite.context, wood->trees[i], &last_error),
                     i == 2 ? BXW_ERROR_GEOMETRY : BXW_OK, "face 17 ");
        assert_int_equal(describe(wood->trees[i]).inactive_count, i == 2);
    }
}

TEST(each_allocation_of_a_build_of_many_may_fail) {
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const forest *whole = forest_of((int[]){20, 0, 70}, 3);
    forest wood = *whole;
    wood.trees = scratch(wood.count, sizeof(bxw_tree *));
    const int first = book->allocation_count;
    assert_ok(plant(context, whole));
    const ledger start = *book;
    assert_true(start.allocation_count > first);
    for (int i = 1; i <= start.allocation_count - first; i++) {
        note_case("allocation %d", i);
        book->failing_allocation = book->allocation_count + i;
        assert_planting_fails(context, &wood, BXW_ERROR_MEMORY, "memory");
        assert_true(same_bytes(book, &start));
    }
}
