// The k nearest faces, and those within a radius.
#include "random.h"
#include "searches.h"

static vec THREE[] = {{0, 0, 0}, {3, 4, 0}, {0, 0, 2}};

TEST(rows_past_the_last_point_are_misses) {
    assert_items(search_one(model_of(cloud_of(THREE, 3)), (search){NEAREST, .k = 5}, point(ZERO)),
                 5, (int[]){0, 2, 1, -1, -1}, (double[]){0, 2, 5, INFINITY, INFINITY});
}

TEST(a_point_at_the_limit_is_within_it) {
    model *cloud = model_of(cloud_of(THREE, 3));
    query asked = point(ZERO);
    assert_items(search_one(cloud, (search){WITHIN, .radius = 5}, asked), 3, (int[]){0, 2, 1},
                 (double[]){0, 2, 5});
    assert_items(search_one(cloud, (search){WITHIN, .radius = 0}, asked), 1, (int[]){0}, NULL);
    asked.limit = 2;
    assert_items(search_one(cloud, (search){WITHIN, .radius = 5}, asked), 2, (int[]){0, 2}, NULL);
    assert_items(search_one(cloud, (search){NEAREST, .k = 3}, asked), 3, (int[]){0, 2, -1}, NULL);
    asked.limit = -1;
    assert_items(search_one(cloud, (search){NEAREST, .k = 1}, asked), 1, (int[]){-1}, NULL);
}

typedef enum spread { UNIFORM, LATTICE, COINCIDENT, PROGRESSION, OUTLIER, SPREAD_COUNT } spread;

static vec spread_point(spread kind, int index) {
    switch (kind) {
    case LATTICE:
        return scale(xyz(random_below(7), random_below(7), random_below(7)), 0.125);
    case COINCIDENT:
        return index % 4 ? xyz(0.5, 0.25, 0) : random_vec();
    case PROGRESSION:
        return scale(random_vec(), exp2(-(index % 100)));
    default:
        return scale(random_vec(), kind == OUTLIER && !index ? 1e30 : 1);
    }
}

static model *spread_cloud(spread kind, int count) {
    vec *points = scratch(count, sizeof *points);
    for (int i = 0; i < count; i++) {
        points[i] = rounded(spread_point(kind, i));
    }
    model *cloud = model_of(cloud_of(points, count));
    build_model(cloud);
    return cloud;
}

// Ties, and squares that underflow or overflow, must not change the order.
TEST(any_number_of_neighbours_is_right_in_awkward_clouds) {
    static const int counts[] = {1,  2,  4,   7,   8,   9,   16,  17,  32, 33,
                                 64, 65, 128, 200, 256, 257, 512, 513, 700};
    for (spread kind = 0; kind < SPREAD_COUNT; kind++) {
        const model *cloud = spread_cloud(kind, 600);
        search asked = random_search(NEAREST, cloud, sized(37, 100));
        asked.queries.queries[1].origin = xyz(0x1p100, 0, 0);
        for (int i = 0; i < COUNT_OF(counts); i++) {
            const size_t mark = lifetime_mark();
            note_case("cloud %d, k = %d", kind, asked.k = counts[i]);
            assert_search_is_right(cloud, asked, PLAIN);
            release_to(mark);
        }
    }
}

TEST(a_cloud_against_itself_leaves_out_each_point_but_not_its_duplicates) {
    for (spread kind = 0; kind < SPREAD_COUNT; kind++) {
        note_case("cloud %d", kind);
        const model *cloud = spread_cloud(kind, sized(150, 500));
        search asked = self_search(NEAREST, cloud);
        asked.queries.queries[2].limit = 0.125;
        for (asked.k = 1; asked.k < 100; asked.k *= 7) {
            assert_search_is_right(cloud, asked, PLAIN);
        }
        asked.kind = WITHIN;
        assert_true(assert_search_is_right(cloud, asked, PLAIN).count > 0);
    }
}

// A GPU searches for so many a query at a time, each within a bound from the one before.
TEST_ON(ONE_TREE, hundreds_of_neighbours_do_not_depend_on_the_query_before) {
    bxw_context *context = cpu_context(0);
    for (spread kind = 0; kind < SPREAD_COUNT; kind++) {
        const size_t mark = lifetime_mark();
        note_case("cloud %d", kind);
        const model *cloud = spread_cloud(kind, sized(400, 9000));
        search asked = self_search(NEAREST, cloud);
        asked.k = 70 + 20 * (int)kind;
        for (int i = 0; i < asked.queries.count; i += 5) {
            asked.queries.queries[i].limit = 0.125 * (random_below(6) - 1);
        }
        const format how = kind % 2 ? IN_DOUBLE : PLAIN;
        const bxw_tree *fixed = baseline_tree(context, cloud, PLAIN);
        assert_same_lists(search_on(suite.context, cloud->tree, asked, how),
                          search_on(context, fixed, asked, how));
        asked.self = false;
        assert_same_lists(search_on(suite.context, cloud->tree, asked, how),
                          search_on(context, fixed, asked, how));
        release_to(mark);
    }
}

TEST(a_cloud_at_survey_coordinates_finds_its_own_neighbours) {
    part points = random_part(BXW_SHAPE_POINTS, 300);
    move_part(&points, SITE);
    model *cloud = model_of(points);
    build_model(cloud);
    assert_search_is_right(cloud, self_search(NEAREST, cloud), IN_DOUBLE);
    assert_search_is_right(cloud, self_search(WITHIN, cloud), IN_DOUBLE);
}

TEST(the_nearest_face_is_that_of_the_closest_point) {
    model *models[] = {spread_cloud(LATTICE, 300), model_of(part_of(sphere(300))), nested_scene(2)};
    for (int k = 0; k < COUNT_OF(models); k++) {
        build_model(models[k]);
        search asked = random_search(NEAREST, models[k], 200);
        asked.k = 1;
        const format names = {.omitted = 1 << OUTPUT_UV | 1 << OUTPUT_NORMAL | 1 << OUTPUT_POINT};
        assert_same_answers(&asked.queries, search_model(models[k], asked, PLAIN).items,
                            ask_model(models[k], &asked.queries, names));
    }
}

TEST_ON(ONE_TREE, a_large_cloud_has_the_same_neighbours_on_any_tree) {
    const model *cloud = spread_cloud(UNIFORM, sized(3000, 50000));
    bxw_context *context = cpu_context(1);
    const bxw_tree *fixed = baseline_tree(context, cloud, PLAIN);
    search asked = self_search(NEAREST, cloud);
    for (asked.k = 8; asked.k <= 32; asked.k *= 2) {
        assert_same_lists(search_on(suite.context, cloud->tree, asked, RESIDENT),
                          search_on(context, fixed, asked, PLAIN));
    }
    asked.kind = WITHIN;
    asked.radius = 0.1;
    assert_same_lists(search_on(suite.context, cloud->tree, asked, RESIDENT),
                      search_on(context, fixed, asked, PLAIN));
}

// Only a batch that fills a GPU is searched 32 queries at a time. They are far apart, or share a
// place, and some have limits or are not valid. In the largest, most start from the answers of
// others.
TEST_ON(ONE_TREE, queries_that_are_searched_together_keep_their_own_neighbours) {
    bxw_context *context = cpu_context(0);
    for (spread kind = 0; kind < SPREAD_COUNT; kind++) {
        const size_t mark = lifetime_mark();
        note_case("cloud %d", kind);
        const model *cloud = spread_cloud(kind, kind == UNIFORM ? 5000 : 200);
        const bxw_tree *fixed = baseline_tree(context, cloud, PLAIN);
        const int count = kind == UNIFORM ? sized(33001, 400001) : sized(3100, 140000);
        search asked = {NEAREST, batch_with_room(POINTS, count), .k = 5 + 3 * (int)kind};
        for (int i = 0; i < asked.queries.count; i++) {
            query *own = &asked.queries.queries[i];
            *own = point(rounded(spread_point(kind, i)));
            own->limit = i % 5 ? INFINITY : 0.0625 * (random_below(6) - 1);
            own->origin.y = i % 37 == 1 ? NAN : own->origin.y;
        }
        assert_same_lists(search_on(suite.context, cloud->tree, asked, RESIDENT),
                          search_on(context, fixed, asked, PLAIN));
        release_to(mark);
    }
}
