// Meshes, options, contexts and histories drawn at random together. --rounds draws more.
#include "random.h"
#include "reference.h"
#include "saved.h"
#include "searches.h"
#include "signs.h"

static int random_size(int low, int high) {
    return (int)(low * pow((high + 1.0) / low, random_between(0, 1)));
}

// 0 takes the default.
static int random_option(int low, int high) {
    return random_below(2) ? random_size(low, high) : 0;
}

static bxw_build_options random_options(void) {
    bxw_build_options options = {.builder = BXW_BUILDER_LBVH + random_below(4)};
    options.quality = random_below(BXW_QUALITY_HIGH + 1);
    if (options.builder == BXW_BUILDER_LAYERED) {
        options.layout = BXW_LAYOUT_COMPACT;
        options.group_size = random_option(2, 8);
        options.fixed_groups = random_below(2);
        return options;
    }
    options.layout = BXW_LAYOUT_BINARY + random_below(3);
    options.pairing = random_below(BXW_PAIRING_ON + 1);
    options.search_radius = options.builder == BXW_BUILDER_PLOC ? random_option(1, 64) : 0;
    options.bin_count = options.builder == BXW_BUILDER_SAH ? random_option(2, 128) : 0;
    options.max_leaf_size = random_option(1, options.layout == BXW_LAYOUT_BINARY ? 16 : 3);
    options.cost_limit = (float)random_option(1, 64) / 8;
    return options;
}

static const mesh_kind *random_kind(const mesh_kind *kinds) {
    int count = 0;
    while (kinds[count].name) {
        count++;
    }
    return &kinds[random_below(count)];
}

// Only the awkward meshes have room in float32 to be scaled.
static mesh random_mesh(int max_faces) {
    const mesh_kind *const families[] = {awkward_meshes, uneven_meshes, degenerate_meshes};
    const mesh_kind *family = families[random_below(COUNT_OF(families))];
    mesh shape = random_kind(family)->make(random_size(40, max_faces));
    transform_mesh(&shape, family == awkward_meshes ? exp2(random_below(81) - 40) : 1, ZERO);
    return shape;
}

static bxw_context *random_context(void) {
    static const char *const sets[] = {"baseline", "avx2", "avx512"};
    if (on_gpu()) {
        return suite.context;
    }
    return random_below(2) ? cpu_context(random_size(1, 8))
                           : context_capped_at(sets[random_below(COUNT_OF(sets))]);
}

static void swap_some_vertices(mesh *shape) {
    for (int swaps = random_size(1, shape->vertex_count); swaps > 0; swaps--) {
        vec *one = &shape->vertices[random_below(shape->vertex_count)];
        vec *other = &shape->vertices[random_below(shape->vertex_count)];
        const vec kept = *one;
        *one = *other;
        *other = kept;
    }
}

static void check_mesh(bxw_context *context, const bxw_tree *tree, const mesh *shape) {
    assert_ok(bxw_tree_validate(context, tree, &last_error));
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = random_batch(kind, shape, random_size(1, sized(300, 1000)));
        const call prepared = prepare_call(&queries, PLAIN);
        const answer *found = answers_to(context, tree, &prepared);
        assert_right_answers(shape, &queries, found, BXW_FLOAT32);
        assert_same_answers(&queries, found, baseline_answers(shape, &queries, PLAIN));
    }
}

static void check_a_history(int history) {
    const int max_faces = sized(1000, 5000);
    bxw_context *context = random_context();
    bxw_build_options options = random_options();
    options.face_capacity = 2LL * max_faces;
    options.vertex_capacity = 3 * options.face_capacity;
    mesh shape = random_mesh(max_faces);
    bxw_tree *tree = build_on(context, geometry_of(&shape, PLAIN), &options);
    for (int step = 0; step < 4; step++) {
        note_case("history %d, step %d", history, step);
        const int change = step ? random_below(3) : -1;
        if (change == 0) {
            swap_some_vertices(&shape);
            assert_ok(bxw_tree_refit(context, tree, vertices_of(&shape, PLAIN), shape.vertex_count,
                                     &last_error));
        } else if (change == 1) {
            shape = random_mesh(max_faces);
            const bxw_geometry geometry = geometry_of(&shape, PLAIN);
            assert_ok(bxw_tree_rebuild(context, tree, &geometry, NULL, &last_error));
        } else if (change == 2) {
            tree = tree_from(context, bytes_of(context, tree));
        }
        check_mesh(context, tree, &shape);
    }
}

TEST_ON(ONE_TREE, a_tree_answers_as_a_new_one_after_any_refits_rebuilds_and_saves) {
    for (int history = 0; history < sized(8, 20); history++) {
        const size_t mark = lifetime_mark();
        check_a_history(history);
        release_to(mark);
    }
}

static model *random_model(int nesting) {
    if (nesting == 0) {
        part parts[3];
        const int count = 1 + random_below(COUNT_OF(parts));
        for (int i = 0; i < count; i++) {
            const bxw_shape shape = random_below(BATCH_SHAPE_COUNT);
            parts[i] = random_part(shape, random_size(1, 60));
        }
        return joined(parts, count);
    }
    model *trees[2];
    trees[0] = random_model(nesting - 1);
    trees[1] = random_model(random_below(nesting));
    model *scene = random_scene(trees, COUNT_OF(trees), random_size(2, 6), EVEN);
    label_instances(scene, 2);
    return scene;
}

TEST_ON(ONE_TREE, any_shapes_in_any_scene_give_the_brute_force_answers_and_lists) {
    for (int draw = 0; draw < sized(4, 10); draw++) {
        const size_t mark = lifetime_mark();
        note_case("draw %d", draw);
        model *described = random_model(random_below(3));
        build_model_on(suite.context, described, random_options(), PLAIN);
        for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
            const batch queries = model_batch(kind, described, random_size(1, 300));
            const answer *found = ask_model(described, &queries, PLAIN);
            assert_right_model_answers(described, &queries, found, PLAIN);
            assert_same_answers(&queries, found, model_baseline(described, &queries, PLAIN));
        }
        for (search_kind kind = 0; kind < SEARCH_KIND_COUNT; kind++) {
            assert_search_is_right(described, random_search(kind, described, 50), PLAIN);
        }
        release_to(mark);
    }
}

TEST_ON(ONE_TREE, a_closed_mesh_of_any_size_has_the_brute_force_inside) {
    for (int draw = 0; draw < sized(4, 10); draw++) {
        const size_t mark = lifetime_mark();
        note_case("draw %d", draw);
        const double size = exp2(random_below(81) - 40);
        mesh ball = spiky_ball(random_size(40, 1000));
        transform_mesh(&ball, size, ZERO);
        model *described = model_of(part_of(ball));
        const bxw_tree *tree = build_model_on(suite.context, described, random_options(), PLAIN);
        const batch points = points_around(&ball, 100, size);
        assert_right_signs(described, &points, ask_signs(tree, &points, PLAIN), EXACT);
        release_to(mark);
    }
}
