// Float32 meshes far from zero, whose coordinates have coarser steps than their queries.
#include "ledger.h"
#include "random.h"
#include "saved.h"
#include "searches.h"
#include "signs.h"

#include <boxwood/collide.h>

// Float32 has steps of 1/32, 1/2 and 1/131072 there.
#define SURVEY xyz(500000, 5000000, 100)
#define GAP 0.01

static mesh cube_at(vec corner) {
    mesh shape = unit_cube();
    transform_mesh(&shape, 100, corner);
    return shape;
}

static query exactly_at(vec position, vec direction) {
    query asked = ray(xyz(0, 0, 0), direction);
    asked.origin = position;
    return asked;
}

// Asks just inside and just outside the cube's side at its least y.
static void assert_resolves_cube(const bxw_tree *tree, vec corner) {
    for (int side = -1; side <= 1; side += 2) {
        query asked = exactly_at(add(corner, xyz(30, side * GAP, 60)), xyz(0, 0, 1));
        const signs found = *ask_signs(tree, &(batch){&asked, 1, POINTS}, IN_DOUBLE);
        assert_exactly(found.inside, side > 0);
        assert_near(found.by_winding, -side * GAP, 1e-8);
        assert_near(found.by_side, -side * GAP, 1e-8);
        const batch rays = {&asked, 1, RAYS};
        assert_exactly(ask_as(tree, &rays, IN_DOUBLE)->value, side > 0 ? 40 : INFINITY);
        asked.direction = xyz(0, 1, 0);
        assert_near(ask_as(tree, &rays, IN_DOUBLE)->value, side > 0 ? 100 - GAP : GAP, 1e-8);
    }
    // Rounded, this would lie on that side, and not nearest to the top.
    query asked = exactly_at(add(corner, xyz(30, 0.2, 99.9)), xyz(0, 0, 1));
    assert_near(ask_as(tree, &(batch){&asked, 1, POINTS}, IN_DOUBLE)->value, 0.1, 1e-8);
}

static mesh far_sphere(void) {
    mesh shape = sphere(sized(400, 4000));
    transform_mesh(&shape, 50, SURVEY);
    round_mesh(&shape);
    return shape;
}

static batch queries_near_sphere(query_kind kind) {
    const mesh original = sphere(400);
    batch queries = random_batch(kind, &original, sized(200, 2000));
    transform_batch(&queries, 50, SURVEY);
    return queries;
}

TEST(float64_queries_keep_their_digits) {
    const mesh shape = cube_at(SURVEY);
    assert_resolves_cube(build(&shape), SURVEY);
    const bxw_tree *tree = build_as(&shape, RESIDENT);
    assert_resolves_cube(tree, SURVEY);
    assert_false(bxw_tree_outline_of(tree).precise);
}

TEST_ON(EVERY_TREE, the_answers_are_those_of_the_same_mesh_in_float64) {
    const mesh shape = far_sphere();
    const bxw_tree *tree = build(&shape);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = queries_near_sphere(kind);
        assert_same_answers(&queries, ask_as(tree, &queries, IN_DOUBLE),
                            baseline_answers(&shape, &queries, IN_DOUBLE));
        assert_same_answers(&queries, ask(tree, &queries),
                            baseline_answers(&shape, &queries, PLAIN));
    }
}

TEST(the_nearest_point_of_a_cloud_is_found) {
    vec points[] = {SURVEY, add(SURVEY, xyz(0.25, 0.5, 0)), add(SURVEY, xyz(90, 0, 0))};
    const part cloud = {
        .shape = BXW_SHAPE_POINTS, .vertices = points, .vertex_count = 3, .face_count = 3};
    const bxw_tree *tree = build_model(model_of(cloud));
    query asked = exactly_at(add(SURVEY, xyz(0.25, 0.24, 0)), xyz(0, 0, 1));
    const search nearest = {.kind = NEAREST, .queries = {&asked, 1, POINTS}, .k = 1};
    const lists found = search_on(suite.context, tree, nearest, IN_DOUBLE);
    assert_exactly(found.items->face, 1);
    assert_near(found.items->value, 0.26, 1e-8);
}

TEST(stray_and_inactive_faces_do_not_hide_where_a_mesh_is) {
    const mesh cube = cube_at(SURVEY);
    mesh shape = mesh_with_room(40);
    add_triangle(&shape, (triangle){xyz(0, 0, 0), xyz(0, 0, 0), xyz(0, 0, 0)});
    for (int face = 0; face < 39; face++) {
        triangle corners = mesh_triangle(&cube, face % 12);
        corners.a.x = face < 12 ? corners.a.x : NAN;
        add_triangle(&shape, corners);
    }
    assert_resolves_cube(build(&shape), SURVEY);
}

TEST(refits_and_rebuilds_take_float32_and_may_go_anywhere) {
    const mesh shape = cube_at(SURVEY);
    bxw_tree *tree = build(&shape);
    const vec corners[] = {xyz(-7e6, 3e6, 0), xyz(0, 0, 0), xyz(4e6, -2e6, 50)};
    for (int k = 0; k < COUNT_OF(corners); k++) {
        const mesh moved = cube_at(corners[k]);
        refit(tree, &moved, RESIDENT);
        assert_resolves_cube(tree, corners[k]);
        assert_resolves_cube(reloaded(tree), corners[k]);
    }
    rebuild(tree, &shape, PLAIN, NULL);
    assert_resolves_cube(tree, SURVEY);
    assert_fails(bxw_tree_refit(suite.context, tree, vertices_of(&shape, IN_DOUBLE),
                                shape.vertex_count, &last_error),
                 BXW_ERROR_ARGUMENT, "must be float32");
}

TEST(a_saved_tree_gives_the_same_answers_on_any_device) {
    const mesh shape = far_sphere();
    bxw_build_options options = suite.build_options;
    for (int deferred = 0; deferred < 2; deferred++) {
        options.deferred = deferred;
        const bxw_tree *tree = build_with(&shape, options);
        bxw_context *cpu = cpu_context(1);
        const bxw_tree *copy = tree_from(cpu, bytes_of(suite.context, tree));
        assert_false(bxw_tree_outline_of(copy).precise);
        for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
            const batch queries = queries_near_sphere(kind);
            const call prepared = prepare_call(&queries, IN_DOUBLE);
            const answer *expected = ask_as(tree, &queries, IN_DOUBLE);
            assert_same_answers(&queries, answers_to(cpu, copy, &prepared), expected);
            assert_same_answers(&queries, ask_as(reloaded(tree), &queries, IN_DOUBLE), expected);
        }
    }
}

TEST(each_of_many_meshes_is_searched_where_it_is) {
    const vec corners[] = {xyz(0, 0, 0), SURVEY, xyz(-50, 0, 0), xyz(3e6, -4e6, 0)};
    bxw_geometry geometries[COUNT_OF(corners)];
    bxw_tree *trees[COUNT_OF(corners)];
    for (int k = 0; k < COUNT_OF(corners); k++) {
        const mesh shape = cube_at(corners[k]);
        geometries[k] = geometry_of(&shape, PLAIN);
    }
    assert_ok(bxw_tree_build_many(suite.context, geometries, COUNT_OF(corners),
                                  &suite.build_options, trees, &last_error));
    for (int k = 0; k < COUNT_OF(corners); k++) {
        assert_resolves_cube(adopt(suite.context, trees[k]), corners[k]);
    }
}

TEST(joined_geometries_and_scenes_keep_the_digits_too) {
    const vec other = add(SURVEY, xyz(200, 0, 0));
    const part parts[] = {part_of(cube_at(SURVEY)), part_of(cube_at(other))};
    model *const meshes[] = {model_of(parts[0]), model_of(parts[1])};
    model *const models[] = {joined(parts, 2), scene_of(meshes, 2, 2)};
    for (int k = 0; k < COUNT_OF(models); k++) {
        const bxw_tree *tree = build_model(models[k]);
        update_model(models[k], PLAIN);
        assert_false(bxw_tree_outline_of(tree).precise);
        assert_resolves_cube(tree, SURVEY);
        assert_resolves_cube(reloaded(tree), other);
    }
}

static double clearance_of(const bxw_tree *first, const bxw_tree *second) {
    double distance = NAN;
    const bxw_encounter encounter = {.first = first, .second = second};
    const bxw_clearance gaps = {.distance = bxw_host_view(&distance, BXW_FLOAT64, 1)};
    assert_ok(bxw_tree_clearance(suite.context, &encounter, (bxw_view){0}, &gaps, &last_error));
    return distance;
}

TEST(clearance_is_measured_to_near_and_far_meshes) {
    const mesh shapes[] = {cube_at(SURVEY), cube_at(add(SURVEY, xyz(0, 100.5, 0))),
                           cube_at(xyz(0, 0, 0))};
    const bxw_tree *tree = build(&shapes[0]);
    assert_exactly(clearance_of(tree, build(&shapes[1])), 0.5);
    assert_close(clearance_of(build(&shapes[2]), tree), hypot(499900, 4999900));
}

TEST(a_cup_in_a_room_is_built_once_and_holds_no_more) {
    ledger *books[2];
    for (int placed = 0; placed < 2; placed++) {
        mesh cup = sphere(400);
        transform_mesh(&cup, 0.05, scale(xyz(6, 4, 1), placed));
        build_on(counted_context(&books[placed]), geometry_of(&cup, PLAIN), &suite.build_options);
    }
    assert_int_equal(books[0]->allocation_count, books[1]->allocation_count);
}

TEST(any_failed_allocation_leaves_nothing) {
    const mesh shape = cube_at(SURVEY);
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    ledger *book;
    bxw_context *context = counted_context(&book);
    const ledger before = *book;
    bxw_tree *tree = NULL;
    for (int turn = 1; !tree; turn++) {
        book->failing_allocation = book->allocation_count + turn;
        const bxw_status status =
            bxw_tree_build(context, &geometry, &suite.build_options, &tree, &last_error);
        assert_true(tree || (status == BXW_ERROR_MEMORY && same_bytes(book, &before)));
    }
    book->failing_allocation = 0;
    assert_resolves_cube(adopt(context, tree), SURVEY);
}
