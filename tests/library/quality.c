// Builders and options shape a tree as they say, judged by its arrays and its cost.
#include "export.h"
#include "random.h"

static const bxw_builder SPLITTING_BUILDERS[] = {BXW_BUILDER_LBVH, BXW_BUILDER_PLOC,
                                                 BXW_BUILDER_SAH};

static bxw_build_options pair(bxw_builder builder, bxw_layout layout) {
    bxw_build_options options = bxw_build_defaults();
    options.builder = builder;
    options.layout = layout;
    return options;
}

static void check_each_pair(void (*check)(const mesh *shape, bxw_build_options options),
                            const mesh *shape) {
    for (int i = 0; i < COUNT_OF(SPLITTING_BUILDERS); i++) {
        for (bxw_layout layout = BXW_LAYOUT_BINARY; layout < BXW_LAYOUT_COMPACT; layout++) {
            note_case("%s, %s", bxw_builder_name(SPLITTING_BUILDERS[i]), bxw_layout_name(layout));
            const size_t mark = lifetime_mark();
            check(shape, pair(SPLITTING_BUILDERS[i], layout));
            release_to(mark);
        }
    }
}

static void assert_cheaper(const mesh *shape, bxw_build_options better, bxw_build_options worse) {
    const double low = sah_cost_with(shape, better), high = sah_cost_with(shape, worse);
    if (!(low < high)) {
        fail_msg("the cost %g should be below %g", low, high);
    }
}

static void beats_lbvh(const mesh *shape, bxw_build_options options) {
    if (options.builder != BXW_BUILDER_LBVH) {
        assert_cheaper(shape, options, pair(BXW_BUILDER_LBVH, options.layout));
    }
}

TEST_ON(ONE_TREE, ploc_and_sah_cost_less_than_lbvh_on_faces_of_mixed_sizes) {
    const mesh shape = mixed_sizes(sized(1500, 20000));
    check_each_pair(beats_lbvh, &shape);
}

static void improves_at_high_quality(const mesh *shape, bxw_build_options medium) {
    bxw_build_options high = medium;
    high.quality = BXW_QUALITY_HIGH;
    assert_cheaper(shape, high, medium);
    assert_matches_baseline(suite.context, build_with(shape, high), shape, sized(50, 500));
}

TEST_ON(ONE_TREE, high_quality_lowers_the_cost_of_each_builder_and_changes_no_answer) {
    const mesh shape = mixed_sizes(sized(500, 5000));
    check_each_pair(improves_at_high_quality, &shape);
    improves_at_high_quality(&shape, bxw_build_defaults());
}

// The two devices have schedules of their own for most stages.
TEST_ON(GPU_ONLY | EVERY_TREE, the_cpu_and_the_gpu_build_equally_good_trees) {
    const mesh shapes[] = {sphere(sized(1500, 20000)), mixed_sizes(sized(1500, 20000))};
    const double slack = suite.build_options.quality == BXW_QUALITY_HIGH ? 1.05 : 1.01;
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        const bxw_geometry geometry = geometry_of(&shapes[i], PLAIN);
        const double gpu = describe(build(&shapes[i])).sah_cost;
        bxw_context *context = cpu_context(0);
        bxw_tree_info cpu;
        const bxw_tree *tree = build_on(context, geometry, &suite.build_options);
        assert_int_equal(bxw_tree_describe(context, tree, &cpu, NULL), BXW_OK);
        if (!(cpu.sah_cost < slack * gpu && gpu < slack * cpu.sah_cost)) {
            fail_msg("mesh %d costs %g on the CPU and %g on the GPU", i, cpu.sah_cost, gpu);
        }
    }
}

// A needle's best partner points the same way, and is seldom the next in order.
static mesh crossed_needles(int count) {
    const vec reaches[] = {{0.3, 0, 0}, {0, 0.3, 0}, {0, 0, 0.3}};
    mesh shape = mesh_with_room(count);
    for (int i = 0; i < count; i++) {
        const vec centre = random_vec(), reach = reaches[i % 3];
        add_triangle(&shape, (triangle){subtract(centre, reach), add(centre, reach),
                                        add(centre, xyz(1e-3, 1e-3, 1e-3))});
    }
    return shape;
}

TEST_ON(ONE_TREE, a_wider_search_and_more_bins_lower_the_cost) {
    const mesh shape = crossed_needles(sized(1500, 20000));
    bxw_build_options few = pair(BXW_BUILDER_PLOC, BXW_LAYOUT_BINARY), many = few;
    few.search_radius = 1;
    for (many.search_radius = 16; many.search_radius <= 64; many.search_radius *= 4) {
        assert_cheaper(&shape, many, few);
    }
    few = many = pair(BXW_BUILDER_SAH, BXW_LAYOUT_BINARY);
    few.bin_count = 2;
    many.bin_count = 128;
    assert_cheaper(&shape, many, few);
}

static int largest_leaf_allowed(bxw_layout layout) {
    return layout == BXW_LAYOUT_BINARY ? 16 : 3;
}

static void keeps_together_all_that_fits(const mesh *shape, bxw_build_options options) {
    const int sizes[] = {1, 2, largest_leaf_allowed(options.layout)};
    options.cost_limit = 1e-6F;
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        options.max_leaf_size = sizes[i];
        const exported tree = export_tree(build_with(shape, options));
        for (int64_t row = 0; row < tree.row_count; row++) {
            assert_int_equal(child_count(&tree, row) == 0, faces_below(&tree, row) <= sizes[i]);
        }
    }
}

TEST_ON(ONE_TREE, under_a_tiny_cost_limit_all_that_fits_the_leaf_size_is_a_leaf) {
    const mesh shape = soup(sized(400, 5000));
    check_each_pair(keeps_together_all_that_fits, &shape);
}

static void splits_more_as_the_limit_rises(const mesh *shape, bxw_build_options options) {
    // A wide node costs as much as its largest leaf, so only a limit above 1 splits any.
    const float limits[] = {1e-6F, options.layout == BXW_LAYOUT_BINARY ? 1 : 1.5F, 1e6F};
    options.max_leaf_size = largest_leaf_allowed(options.layout);
    int64_t leaf_count = 0;
    for (int i = 0; i < COUNT_OF(limits); i++) {
        options.cost_limit = limits[i];
        const int64_t fewer = leaf_count;
        leaf_count = describe(build_with(shape, options)).leaf_count;
        assert_true(leaf_count > fewer);
    }
    assert_int_equal(leaf_count, shape->face_count);
}

TEST_ON(ONE_TREE, a_higher_cost_limit_splits_more_leaves_down_to_single_faces) {
    const mesh shape = soup(sized(400, 5000));
    check_each_pair(splits_more_as_the_limit_rises, &shape);
}

static bxw_build_options groups_of(int size, bool fixed) {
    bxw_build_options options = pair(BXW_BUILDER_LAYERED, BXW_LAYOUT_COMPACT);
    options.group_size = size;
    options.fixed_groups = fixed;
    return options;
}

TEST_ON(ONE_TREE, the_largest_group_has_the_group_size) {
    const mesh shape = soup(sized(1000, 10000));
    for (int size = 2; size <= 8; size++) {
        const exported tree = export_tree(build_with(&shape, groups_of(size, false)));
        assert_int_equal(most_children(&tree), size);
    }
}

TEST_ON(ONE_TREE, fixed_groups_are_full_but_for_the_last_of_each_level) {
    const mesh shape = soup(sized(1003, 10007));
    for (int size = 2; size <= 8; size++) {
        note_case("groups of %d", size);
        const exported tree = export_tree(build_with(&shape, groups_of(size, true)));
        const int64_t *offsets = tree.info.level_offsets;
        for (int level = 0; level < tree.info.depth; level++) {
            for (int64_t row = offsets[level]; row < offsets[level + 1]; row++) {
                assert_in_range(child_count(&tree, row), row + 1 < offsets[level + 1] ? size : 1,
                                size);
            }
        }
    }
}

TEST_ON(ONE_TREE, groups_cut_at_jumps_cost_less_than_fixed_ones) {
    const mesh shapes[] = {sphere(sized(3000, 50000)), soup(sized(3000, 50000))};
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        for (int size = 0; size <= 8; size += 4) {
            note_case("mesh %d, group size %d", i, size);
            assert_cheaper(&shapes[i], groups_of(size, false), groups_of(size, true));
        }
    }
}
