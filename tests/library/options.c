// Which build options go together, and their limits.
#include "calls.h"

#define WITH(...) ((bxw_build_options){.quality = BXW_QUALITY_MEDIUM, __VA_ARGS__})
#define LBVH .builder = BXW_BUILDER_LBVH
#define PLOC .builder = BXW_BUILDER_PLOC
#define SAH .builder = BXW_BUILDER_SAH
#define LAYERED .builder = BXW_BUILDER_LAYERED
#define BINARY .layout = BXW_LAYOUT_BINARY
#define WIDE4 .layout = BXW_LAYOUT_WIDE4
#define WIDE8 .layout = BXW_LAYOUT_WIDE8
#define COMPACT .layout = BXW_LAYOUT_COMPACT

// The message must hold each of the words, which end with NULL.
static void check_refused(bxw_build_options options, const char *const *words) {
    const mesh shape = unit_cube();
    for (; *words; words++) {
        assert_build_fails(geometry_of(&shape, RESIDENT), options, BXW_ERROR_ARGUMENT, *words);
    }
}

#define assert_refused(options, ...)                                                               \
    (note_case("%s", #options), check_refused(options, (const char *[]){__VA_ARGS__, NULL}))

TEST_ON(ONE_TREE, each_choice_has_a_name_and_the_value_past_the_last_has_none) {
    static const char *const qualities[] = {"low", "medium", "high"};
    static const char *const builders[] = {"auto", "lbvh", "ploc", "sah", "layered"};
    static const char *const layouts[] = {"auto", "binary", "wide4", "wide8", "compact"};
    static const char *const phases[] = {"order", "hierarchy", "improve", "layout"};
#define assert_names(name_of, names)                                                               \
    for (int i = 0; i < COUNT_OF(names); i++) {                                                    \
        assert_string_equal(name_of(i), (names)[i]);                                               \
    }                                                                                              \
    assert_true(!name_of(COUNT_OF(names)) && !name_of(-1))
    assert_names(bxw_quality_name, qualities);
    assert_names(bxw_builder_name, builders);
    assert_names(bxw_layout_name, layouts);
    assert_names(bxw_phase_name, phases);
}

TEST_ON(ONE_TREE, an_unknown_choice_is_an_error_that_lists_the_known_ones) {
    assert_refused((bxw_build_options){.quality = BXW_QUALITY_HIGH + 1}, "quality", "low", "medium",
                   "high");
    assert_refused(WITH(.builder = BXW_BUILDER_LAYERED + 1), "builder", "lbvh", "ploc", "sah",
                   "layered");
    assert_refused(WITH(.layout = BXW_LAYOUT_COMPACT + 1), "layout", "binary", "wide4", "wide8",
                   "compact");
}

TEST_ON(ONE_TREE, a_builder_with_the_wrong_layout_is_an_error_that_names_the_right_ones) {
    assert_refused(WITH(LBVH, COMPACT), "lbvh", "binary", "wide4", "wide8");
    assert_refused(WITH(PLOC, COMPACT), "ploc", "binary", "wide4", "wide8");
    assert_refused(WITH(SAH, COMPACT), "sah", "binary", "wide4", "wide8");
    assert_refused(WITH(LAYERED, BINARY), "layered", "compact");
    assert_refused(WITH(LAYERED, WIDE4), "layered", "compact");
    assert_refused(WITH(LAYERED, WIDE8), "layered", "compact");
}

TEST_ON(ONE_TREE, a_number_out_of_range_is_an_error_that_names_the_range) {
    assert_refused(WITH(PLOC, .search_radius = -1), "search_radius", "1 to 64");
    assert_refused(WITH(PLOC, .search_radius = 65), "search_radius", "1 to 64");
    assert_refused(WITH(SAH, .bin_count = 1), "bin_count", "2 to 128");
    assert_refused(WITH(SAH, .bin_count = 129), "bin_count", "2 to 128");
    assert_refused(WITH(BINARY, .max_leaf_size = -1), "max_leaf_size", "1 to 16");
    assert_refused(WITH(BINARY, .max_leaf_size = 17), "max_leaf_size", "1 to 16");
    assert_refused(WITH(WIDE4, .max_leaf_size = 4), "max_leaf_size", "1 to 3");
    assert_refused(WITH(WIDE8, .max_leaf_size = 4), "max_leaf_size", "1 to 3");
    assert_refused(WITH(LAYERED, .group_size = 1), "group_size", "2 to 8");
    assert_refused(WITH(LAYERED, .group_size = 9), "group_size", "2 to 8");
    assert_refused(WITH(SAH, .cost_limit = -1), "cost_limit", "above 0");
    assert_refused(WITH(SAH, .cost_limit = NAN), "cost_limit", "above 0");
    assert_refused(WITH(.face_capacity = -1), "face_capacity");
    assert_refused(WITH(.face_capacity = 11), "face_capacity", "12");
    assert_refused(WITH(.face_capacity = BXW_MAX_FACES + 1), "face_capacity");
    assert_refused(WITH(.vertex_capacity = -1), "vertex_capacity");
    assert_refused(WITH(.vertex_capacity = 7), "vertex_capacity", "8");
    assert_refused(WITH(.vertex_capacity = BXW_MAX_VERTICES + 1), "vertex_capacity");
}

TEST_ON(ONE_TREE, an_option_of_no_use_is_an_error_that_names_what_it_is_for) {
    assert_refused(WITH(LBVH, .search_radius = 8), "search_radius", "ploc");
    assert_refused(WITH(SAH, .search_radius = 8), "search_radius", "ploc");
    assert_refused(WITH(LAYERED, .search_radius = 8), "search_radius", "ploc");
    assert_refused(WITH(LBVH, .bin_count = 16), "bin_count", "sah");
    assert_refused(WITH(PLOC, .bin_count = 16), "bin_count", "sah");
    assert_refused(WITH(LAYERED, .bin_count = 16), "bin_count", "sah");
    assert_refused(WITH(COMPACT, .max_leaf_size = 1), "max_leaf_size");
    assert_refused(WITH(COMPACT, .cost_limit = 1), "cost_limit");
    assert_refused(WITH(SAH, .group_size = 4), "group_size", "layered");
    assert_refused(WITH(PLOC, .fixed_groups = true), "fixed_groups", "layered");
    assert_refused(WITH(WIDE8, .borrow = true), "borrow", "compact");
    assert_refused(WITH(.timed = true, .deferred = true), "timed", "deferred");
}

TEST_ON(ONE_TREE, what_is_left_to_choose_is_chosen_to_fit_what_is_named) {
    const mesh shape = soup(100);
    bxw_build_options options = bxw_build_defaults();
    for (options.quality = 0; bxw_quality_name(options.quality); options.quality++) {
        // One is named at a time. Builders and layouts are equally many.
        for (int i = 0; bxw_builder_name(i / 2); i++) {
            options.builder = i % 2 ? i / 2 : BXW_BUILDER_AUTO;
            options.layout = i % 2 ? BXW_LAYOUT_AUTO : i / 2;
            note_case("%s, %s, %s", bxw_quality_name(options.quality),
                      bxw_builder_name(options.builder), bxw_layout_name(options.layout));
            const bxw_tree *tree = build_with(&shape, options);
            const bxw_tree_info info = describe(tree);
            assert_true(info.builder != BXW_BUILDER_AUTO && info.layout != BXW_LAYOUT_AUTO);
            assert_true(options.builder == BXW_BUILDER_AUTO || info.builder == options.builder);
            assert_true(options.layout == BXW_LAYOUT_AUTO || info.layout == options.layout);
            assert_int_equal(info.builder == BXW_BUILDER_LAYERED,
                             info.layout == BXW_LAYOUT_COMPACT);
            assert_matches_baseline(suite.context, tree, &shape, 30);
        }
    }
}

TEST_ON(ONE_TREE, no_options_mean_medium_quality) {
    const mesh shape = soup(300);
    suite.build_options = (bxw_build_options){.quality = BXW_QUALITY_MEDIUM};
    assert_like_a_new_tree(build_on(suite.context, geometry_of(&shape, PLAIN), NULL), &shape);
    assert_int_equal(bxw_build_defaults().quality, BXW_QUALITY_MEDIUM);
}

TEST_ON(ONE_TREE, options_at_their_limits_change_no_answer) {
    const bxw_build_options *extremes[] = {
        &WITH(PLOC, BINARY, .search_radius = 1),
        &WITH(PLOC, WIDE8, .search_radius = 16),
        &WITH(PLOC, WIDE4, .search_radius = 17),
        &WITH(PLOC, WIDE8, .search_radius = 64),
        &WITH(SAH, BINARY, .bin_count = 2),
        &WITH(SAH, WIDE4, .bin_count = 33),
        &WITH(SAH, WIDE8, .bin_count = 128),
        &WITH(LBVH, BINARY, .max_leaf_size = 16, .cost_limit = 1e-30F),
        &WITH(PLOC, BINARY, .max_leaf_size = 16, .cost_limit = 1e-30F),
        &WITH(SAH, BINARY, .max_leaf_size = 16, .cost_limit = 1e-30F),
        &WITH(SAH, BINARY, .max_leaf_size = 16, .cost_limit = 1e30F),
        &WITH(LBVH, WIDE4, .max_leaf_size = 1),
        &WITH(PLOC, WIDE8, .max_leaf_size = 1),
        &WITH(PLOC, WIDE4, .max_leaf_size = 3, .cost_limit = 1e30F),
        &WITH(SAH, WIDE8, .max_leaf_size = 3, .cost_limit = 1e-30F),
        &WITH(LAYERED, .group_size = 2),
        &WITH(LAYERED, .group_size = 8),
        &WITH(LAYERED, .group_size = 2, .fixed_groups = true),
        &WITH(LAYERED, .group_size = 8, .fixed_groups = true),
    };
    const int counts[] = {1, 13, sized(1300, 20000)};
    for (int c = 0; c < COUNT_OF(counts); c++) {
        const mesh shape = mixed_sizes(counts[c]), moved = soup(counts[c]);
        for (int i = 0; i < COUNT_OF(extremes); i++) {
            note_case("options %d, %d faces", i, counts[c]);
            const size_t mark = lifetime_mark();
            bxw_build_options options = *extremes[i];
            options.deferred = c == 1;
            bxw_tree *tree = build_with(&shape, options);
            assert_matches_baseline(suite.context, tree, &shape, sized(60, 1000));
            refit(tree, &moved, PLAIN);
            assert_matches_baseline(suite.context, tree, &moved, 8);
            release_to(mark);
        }
    }
}
