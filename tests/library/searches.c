// What the queries that give lists have in common, each on every kind of tree.
#include "searches.h"

#include "ledger.h"
#include "random.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument.
#define EACH_KIND(kind) for (search_kind kind = 0; kind < SEARCH_KIND_COUNT; kind++)

static void assert_searches_are_right(model *described, format how) {
    build_model_on(suite.context, described, suite.build_options, how);
    const bool takes_hits =
        described->part_count != 1 || described->parts->shape != BXW_SHAPE_POINTS;
    EACH_KIND(kind) {
        const size_t mark = lifetime_mark();
        note_case("search %d, shape %d", kind,
                  described->parts ? (int)described->parts->shape : -1);
        const search asked = random_search(kind, described, sized(70, 300));
        const int count = assert_search_is_right(described, asked, how).count;
        assert_true(kind != ALL_HITS || takes_hits ? count > asked.queries.count / 16 : !count);
        release_to(mark);
    }
}

TEST(searches_of_each_shape_match_the_reference) {
    for (int shape = 0; shape < BATCH_SHAPE_COUNT; shape++) {
        assert_searches_are_right(model_of(random_part(shape, sized(300, 1000))), PLAIN);
    }
}

TEST(searches_of_joined_trees_and_scenes_match_the_reference) {
    assert_searches_are_right(every_shape(50), PLAIN);
    assert_searches_are_right(sheared_scene(), PLAIN);
    assert_searches_are_right(nested_scene(1), PLAIN);
    assert_searches_are_right(nested_scene(BXW_MAX_NESTING), PLAIN);
}

TEST(searches_keep_their_digits_at_survey_coordinates) {
    for (int shape = 0; shape < BATCH_SHAPE_COUNT; shape++) {
        part moved = random_part(shape, 300);
        move_part(&moved, SITE);
        assert_searches_are_right(model_of(moved), IN_DOUBLE);
    }
    assert_searches_are_right(model_of(random_part(BXW_SHAPE_POINTS, 300)), IN_DOUBLE);
    assert_searches_are_right(nested_scene(2), IN_DOUBLE);
}

static model *built(bxw_shape shape, int face_count) {
    model *made = model_of(random_part(shape, face_count));
    build_model(made);
    return made;
}

// The shapes that have searches of their own.
static model *built_for(search_kind kind, int face_count) {
    return built(kind == NEAREST || kind == WITHIN ? BXW_SHAPE_POINTS : BXW_SHAPE_TRIANGLES,
                 face_count);
}

TEST_ON(ONE_TREE, a_batch_large_enough_to_be_ordered_keeps_its_rows) {
    EACH_KIND(kind) {
        const model *described = built_for(kind, 300);
        search asked = random_search(kind, described, 1 << 15);
        asked.radius = 0.125;
        assert_search_is_right(described, asked, RESIDENT);
    }
}

TEST_ON(ONE_TREE, every_type_and_arrangement_of_arrays_gives_the_same_lists) {
    EACH_KIND(kind) {
        const model *described = built_for(kind, 200);
        const search asked = random_search(kind, described, 50);
        const lists expected = search_model(described, asked, PLAIN);
        for (arrangement order = 0; order < ARRANGEMENT_COUNT; order++) {
            note_case("search %d, arrangement %d", kind, order);
            const format how = {.real_output = order % 2 ? BXW_FLOAT64 : BXW_FLOAT32,
                                .integer = order % 3 ? BXW_INT64 : BXW_INT32,
                                .arrangement = order,
                                .placement = on_gpu() ? MIXED : ON_HOST};
            assert_same_lists(search_model(described, asked, how), expected);
        }
    }
}

TEST(a_short_buffer_gets_the_first_items_and_the_true_total) {
    EACH_KIND(kind) {
        const model *described = built_for(kind, 300);
        const search asked = random_search(kind, described, 40);
        const lists all = search_model(described, asked, PLAIN);
        for (int room = 1; room < all.count && kind != NEAREST; room += 1 + room / 2) {
            note_case("search %d, room for %d", kind, room);
            const lists some = search_with_room(suite.context, described->tree, asked, room,
                                                named(described, RESIDENT));
            assert_int_equal(some.count, room);
            assert_same_lists(some, all);
        }
    }
}

typedef struct reservation {
    bxw_found found;
    int32_t *faces;
    int calls;
} reservation;

static bool reserve_faces(void *user, int64_t total) {
    reservation *made = user;
    made->faces = scratch(total, sizeof *made->faces);
    made->found.face = bxw_host_view(made->faces, BXW_INT32, 1);
    return ++made->calls == 1;
}

TEST_ON(ONE_TREE, reserve_makes_room_for_the_total_or_fails_the_call) {
    const model *cloud = built(BXW_SHAPE_POINTS, 200);
    const search asked = self_search(WITHIN, cloud);
    const lists expected = search_model(cloud, asked, PLAIN);
    reservation made = {0};
    int64_t total = 0;
    const bxw_list list = {.total = &total, .reserve = reserve_faces, .user = &made};
    for (int turn = 0; turn < 2; turn++) {
        assert_fails(bxw_tree_self_within(suite.context, cloud->tree, (bxw_view){0}, asked.radius,
                                          &list, &made.found, &last_error),
                     turn ? BXW_ERROR_MEMORY : BXW_OK, turn ? "reserve" : "");
        assert_int_equal(total, expected.count);
        for (int i = 0; i < total && !turn; i++) {
            assert_exactly(made.faces[i], expected.items[i].face);
        }
    }
}

TEST(no_faces_or_no_queries_give_no_items) {
    EACH_KIND(kind) {
        const model *described = built_for(kind, 20);
        search asked = random_search(kind, described, 10);
        const lists found = assert_search_is_right(built_for(kind, 0), asked, PLAIN);
        assert_int_equal(found.count, kind == NEAREST ? 10 * asked.k : 0);
        asked.queries.count = 0;
        assert_int_equal(search_model(described, asked, PLAIN).count, 0);
    }
}

TEST(inactive_faces_and_invalid_queries_find_nothing) {
    EACH_KIND(kind) {
        note_case("search %d", kind);
        model *described = built_for(kind, 300);
        const search asked = random_search(kind, described, 64);
        for (int face = 0; face < 300; face += 3) {
            corner(described->parts, face, 0)->y = face % 2 ? NAN : INFINITY;
        }
        update_model(described, PLAIN);
        asked.queries.queries[3].origin.x = NAN;
        asked.queries.queries[5].origin.z = INFINITY;
        const lists found = assert_search_is_right(described, asked, PLAIN);
        for (int row = 3; row <= 5; row += 2) {
            assert_true(kind == NEAREST ? is_miss(&found.items[(size_t)row * asked.k])
                                        : found.offsets[row] == found.offsets[row + 1]);
        }
    }
}

TEST_ON(ONE_TREE, an_uneven_scale_of_spheres_fails_all_but_rays) {
    model *balls = model_of(random_part(BXW_SHAPE_SPHERES, 5)), *scene = scene_of(&balls, 1, 2);
    scene->instances[1].pose = scaled_pose(xyz(1, 2, 1), ZERO);
    build_model(scene);
    EACH_KIND(kind) {
        const search_call prepared = prepare_search(random_search(kind, scene, 4), 9, PLAIN);
        assert_fails(issue_search(suite.context, scene->tree, &prepared, NULL),
                     kind == ALL_HITS ? BXW_OK : BXW_ERROR_GEOMETRY,
                     kind == ALL_HITS ? "" : "instance 1");
    }
}

static void assert_search_fails(const model *described, search_call prepared, const char *words) {
    assert_fails(issue_search(suite.context, described->tree, &prepared, NULL), BXW_ERROR_ARGUMENT,
                 words);
}

TEST_ON(ONE_TREE, bad_arguments_of_searches_are_named) {
    const model *faces = built(BXW_SHAPE_TRIANGLES, 9);
    EACH_KIND(kind) {
        const search_call good = prepare_search(random_search(kind, faces, 4), 9, PLAIN);
        search_call bad = good;
        assert_search_fails(&(model){0}, good, "tree");
        assert_search_fails(built(BXW_SHAPE_PROCEDURAL, 9), good, "procedural");
        assert_search_fails(built(BXW_SHAPE_TETRAHEDRA, 9), good, "bxw_tree_locate");
        bad.items.outputs[OUTPUT_FACE].view.type = BXW_FLOAT32;
        assert_search_fails(faces, bad, "face");
        bad = good;
        bad.offsets.view.type = BXW_INT32;
        bad.asked.k = 0;
        assert_search_fails(faces, bad, kind == NEAREST ? "k is 0" : "offsets must be int64");
        bad = good;
        bad.asked.self = true;
        bad.items.outputs[OUTPUT_STEPS] = bad.items.outputs[OUTPUT_FACE];
        bad.items.outputs[OUTPUT_VALUE].view = good.inputs.rays.origins;
        const char *about_points = kind >= IN_SPHERES ? "distance" : "of points";
        assert_search_fails(faces, bad, kind == ALL_HITS ? "steps" : about_points);
    }
    search_call bad = prepare_search(random_search(WITHIN, faces, 4), 9, PLAIN);
    bad.asked.radius = NAN;
    assert_search_fails(faces, bad, "radius is");
}

TEST_ON(ONE_TREE, a_search_without_memory_fails_and_leaks_nothing) {
    ledger *book;
    bxw_context *context = counted_context(&book);
    const ledger start = *book;
    EACH_KIND(kind) {
        const model *described = built_for(kind, 50);
        const search asked =
            kind == NEAREST ? self_search(kind, described) : random_search(kind, described, 20);
        const search_call prepared = prepare_search(asked, 100, named(described, PLAIN));
        int failing = 0;
        for (bxw_status status = BXW_ERROR_MEMORY; status != BXW_OK;) {
            note_case("search %d, allocation %d", kind, ++failing);
            book->failing_allocation = book->allocation_count + failing;
            status = issue_search(context, described->tree, &prepared, NULL);
            assert_int_equal(status, book->allocation_count < book->failing_allocation
                                         ? BXW_OK
                                         : BXW_ERROR_MEMORY);
            assert_true(same_bytes(book, &start));
        }
        assert_true(failing > 1);
        assert_same_lists(read_lists(&prepared), search_model(described, asked, PLAIN));
    }
}
