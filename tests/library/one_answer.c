// An answer depends on the geometry and the query alone, to the last bit.
#include "random.h"
#include "reference.h"

typedef void promise(const mesh *shape, const bxw_tree *tree, batch *queries);

static void check_on(const mesh_kind *kinds, promise *check, int face_count, int query_count) {
    for (const mesh_kind *meshes = kinds; meshes->name; meshes++) {
        const size_t mark = lifetime_mark();
        const mesh shape = meshes->make(face_count);
        const bxw_tree *tree = build(&shape);
        for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
            note_case("%s, %s", meshes->name, query_kind_names[kind]);
            batch queries = random_batch(kind, &shape, query_count);
            check(&shape, tree, &queries);
        }
        release_to(mark);
    }
}

static void repeats_the_baseline(const mesh *shape, const bxw_tree *tree, batch *queries) {
    assert_same_answers(queries, ask(tree, queries), baseline_answers(shape, queries, PLAIN));
}

TEST_ON(EVERY_TREE, every_device_and_tree_gives_the_same_bits) {
    check_on(awkward_meshes, repeats_the_baseline, sized(600, 3000), sized(400, 4000));
    check_on(uneven_meshes, repeats_the_baseline, sized(600, 3000), sized(400, 4000));
}

static void is_the_least_over_faces(const mesh *shape, const bxw_tree *tree, batch *queries) {
    answer *least = scratch(queries->count, sizeof *least);
    bxw_context *context = cpu_context(1);
    const call prepared = prepare_call(queries, PLAIN);
    // That keeps a tiny face in the frame of its mesh, though by itself it is far from zero.
    bxw_build_options options = suite.build_options;
    options.deferred = true;
    for (int face = 0; face < shape->face_count; face++) {
        const size_t mark = lifetime_mark();
        mesh alone = mesh_with_room(1);
        add_triangle(&alone, mesh_triangle(shape, face));
        const answer *found =
            answers_to(context, build_on(context, geometry_of(&alone, PLAIN), &options), &prepared);
        for (int i = 0; i < queries->count; i++) {
            if (face == 0 || found[i].value < least[i].value) {
                least[i] = found[i];
                least[i].face = is_miss(&found[i]) ? -1 : face;
            }
        }
        release_to(mark);
    }
    assert_same_answers(queries, ask(tree, queries), least);
}

TEST_ON(ONE_TREE, a_tree_gives_the_least_answer_of_its_faces_taken_alone) {
    check_on(awkward_meshes, is_the_least_over_faces, 100, sized(200, 600));
}

TEST(ties_go_to_the_lowest_face) {
    const mesh shape = soup(sized(200, 2000));
    mesh repeated = mesh_with_room(5 * shape.face_count);
    for (int i = 0; i < 5 * shape.face_count; i++) {
        add_triangle(&repeated, mesh_triangle(&shape, i % shape.face_count));
    }
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = random_batch(kind, &shape, sized(300, 3000));
        assert_same_answers(&queries, ask(build(&repeated), &queries),
                            ask(build(&shape), &queries));
    }
}

TEST(a_tie_at_a_shared_vertex_goes_to_the_lowest_face) {
    const mesh grid = square_grid(2), shape = shuffled_mesh(&grid);
    int lowest = 0;
    while (distance_to_triangle(xyz(1, 1, 0), mesh_triangle(&shape, lowest)) > 0) {
        lowest++;
    }
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        assert_exactly(ask_one(build(&shape), kind, ray(xyz(1, 1, 4), xyz(0, 0, -1))).face, lowest);
    }
}

static void scales_exactly(const mesh *shape, const bxw_tree *tree, batch *queries) {
    static const double factors[] = {0x1p-40, 0x1p-13, 0x1p40};
    const answer *original = ask(tree, queries);
    answer *expected = scratch(queries->count, sizeof *expected);
    mesh scaled_shape = mesh_with_room(shape->face_count);
    const batch scaled = batch_with_room(queries->kind, queries->count);
    for (int f = 0; f < COUNT_OF(factors); f++) {
        const double by = factors[f];
        scaled_shape.vertex_count = scaled_shape.face_count = 0;
        for (int i = 0; i < shape->face_count; i++) {
            const triangle face = mesh_triangle(shape, i);
            add_triangle(&scaled_shape,
                         (triangle){scale(face.a, by), scale(face.b, by), scale(face.c, by)});
        }
        for (int i = 0; i < queries->count; i++) {
            // A direction that is scaled too leaves t as it was.
            const double speed = queries->kind == RAYS && i % 2 ? by : 1;
            scaled.queries[i] = ray(scale(queries->queries[i].origin, by),
                                    scale(queries->queries[i].direction, speed));
            expected[i] = original[i];
            expected[i].value *= by / speed;
            expected[i].point = scale(expected[i].point, by);
        }
        assert_same_answers(&scaled, ask(build(&scaled_shape), &scaled), expected);
    }
}

TEST(scaling_by_a_power_of_two_scales_the_answers_exactly) {
    check_on(awkward_meshes, scales_exactly, sized(200, 1000), sized(150, 2000));
}

static void limits_are_inclusive(const mesh *shape, const bxw_tree *tree, batch *queries) {
    (void)shape;
    const answer *unlimited = ask(tree, queries);
    for (int i = 0; i < queries->count; i++) {
        queries->queries[i].t_min = is_miss(&unlimited[i]) ? 0 : unlimited[i].value;
        queries->queries[i].limit = unlimited[i].value;
    }
    assert_same_answers(queries, ask(tree, queries), unlimited);

    for (int i = 0; i < queries->count; i++) {
        const float value = (float)unlimited[i].value;
        const bool from_beyond = queries->kind == RAYS && i % 2;
        queries->queries[i].t_min = from_beyond ? nextafterf(value, INFINITY) : 0;
        queries->queries[i].limit = from_beyond ? INFINITY : nextafterf(value, -INFINITY);
    }
    const answer *excluded = ask(tree, queries);
    for (int i = 0; i < queries->count; i++) {
        const bool hit = !is_miss(&excluded[i]);
        if ((hit &&
             (isfinite(queries->queries[i].limit) || excluded[i].value <= unlimited[i].value)) ||
            excluded[i].occluded != (hit && queries->kind == RAYS)) {
            print_answer(queries, i, &excluded[i]);
            fail_msg("the range should exclude %.17g", unlimited[i].value);
        }
    }
}

TEST(a_limit_admits_the_computed_value_and_not_the_next) {
    check_on(awkward_meshes, limits_are_inclusive, sized(300, 2000), sized(300, 3000));
}

TEST(ignoring_a_face_is_the_same_as_removing_it) {
    const mesh shape = soup(30);
    const bxw_tree *tree = build(&shape);
    const batch rays = random_batch(RAYS, &shape, sized(500, 5000));
    shape.vertices[(int)shape.faces[7][0]].x = NAN;
    const answer *expected = ask(build(&shape), &rays);
    for (int i = 0; i < rays.count; i++) {
        rays.queries[i].ignore = 7;
    }
    assert_same_answers(&rays, ask(tree, &rays), expected);
}

// The large batch repeats the small one in a random order, with some queries limited or invalid.
TEST(the_size_and_order_of_a_batch_change_nothing) {
    const mesh shape = sphere(sized(100, 5000));
    const bxw_tree *tree = build(&shape);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch few = random_batch(kind, &shape, sized(500, 5000));
        for (int i = 0; i < few.count; i += 10) {
            few.queries[i].limit = 0.125;
        }
        few.queries[1].origin.y = NAN;
        few.queries[2].origin.x = 0x1p60;
        const answer *known = ask(tree, &few);
        const int counts[] = {1, 2, 15, 17, 31, 33, 257, sized(40003, 200003)};
        for (int c = 0; c < COUNT_OF(counts); c++) {
            note_case("%d %s", counts[c], query_kind_names[kind]);
            const batch many = batch_with_room(kind, counts[c]);
            answer *expected = scratch(many.count, sizeof *expected);
            for (int i = 0; i < many.count; i++) {
                const int source = random_below(few.count);
                many.queries[i] = few.queries[source];
                expected[i] = known[source];
            }
            assert_same_answers(&many, ask(tree, &many), expected);
        }
    }
}
