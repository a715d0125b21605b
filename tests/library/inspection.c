// What a tree says of itself agrees with its exported arrays, and those with the mesh.
#include "export.h"

#include <string.h>

typedef struct box {
    double lower[3], upper[3];
} box;

static const box NO_BOX = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static box joined(box a, box b) {
    for (int axis = 0; axis < 3; axis++) {
        a.lower[axis] = fmin(a.lower[axis], b.lower[axis]);
        a.upper[axis] = fmax(a.upper[axis], b.upper[axis]);
    }
    return a;
}

static bool is_empty(box of) {
    return of.lower[0] > of.upper[0];
}

static double area(box of) {
    const double x = of.upper[0] - of.lower[0], y = of.upper[1] - of.lower[1],
                 z = of.upper[2] - of.lower[2];
    return is_empty(of) ? 0 : x * y + y * z + z * x;
}

static box point_box(vec at) {
    return (box){{at.x, at.y, at.z}, {at.x, at.y, at.z}};
}

static box face_box(triangle face) {
    const bool active = isfinite(length(face.a) + length(face.b) + length(face.c));
    return active ? joined(point_box(face.a), joined(point_box(face.b), point_box(face.c)))
                  : NO_BOX;
}

static box row_box(const exported *tree, int64_t row) {
    box found;
    memcpy(&found, tree->arrays.boxes[row], sizeof found);
    return is_empty(found) ? NO_BOX : found;
}

// Breadth first, each node's children follow those of the node before it, and share out its faces.
static void check_links(const exported *tree) {
    const bxw_tree_arrays *arrays = &tree->arrays;
    assert_int_equal(arrays->parents[0], -1);
    assert_int_equal(arrays->ranges[0][0], 0);
    assert_int_equal(faces_below(tree, 0), tree->info.face_count);
    int64_t next_row = 1, leaf_count = 0;
    for (int64_t row = 0; row < tree->row_count; row++) {
        assert_true(faces_below(tree, row) > 0);
        if (child_count(tree, row) == 0) {
            assert_int_equal(arrays->children[row][0], 0);
            leaf_count++;
            continue;
        }
        assert_int_equal(arrays->children[row][0], next_row);
        assert_in_range(child_count(tree, row), 1, tree->row_count - next_row);
        int64_t next_face = arrays->ranges[row][0];
        for (int i = 0; i < child_count(tree, row); i++, next_row++) {
            assert_int_equal(arrays->parents[next_row], row);
            assert_int_equal(arrays->ranges[next_row][0], next_face);
            next_face += faces_below(tree, next_row);
        }
        assert_int_equal(next_face, arrays->ranges[row][0] + faces_below(tree, row));
    }
    assert_int_equal(next_row, tree->row_count);
    assert_int_equal(leaf_count, tree->info.leaf_count);
}

static void check_faces(const exported *tree, const mesh *shape) {
    assert_int_equal(tree->info.face_count, shape->face_count);
    bool *seen = scratch(shape->face_count, sizeof *seen);
    for (int i = 0; i < shape->face_count; i++) {
        assert_in_range(tree->arrays.faces[i], 0, shape->face_count - 1);
        assert_false(seen[tree->arrays.faces[i]]);
        seen[tree->arrays.faces[i]] = true;
    }
}

static void check_boxes(const exported *tree, const mesh *shape, double tolerance) {
    for (int64_t row = 0; row < tree->row_count; row++) {
        const int64_t *faces = tree->arrays.faces + tree->arrays.ranges[row][0];
        box tight = NO_BOX;
        for (int i = 0; i < faces_below(tree, row); i++) {
            tight = joined(tight, face_box(mesh_triangle(shape, (int)faces[i])));
        }
        for (int axis = 0; axis < 3; axis++) {
            assert_near(row_box(tree, row).lower[axis], tight.lower[axis], tolerance);
            assert_near(row_box(tree, row).upper[axis], tight.upper[axis], tolerance);
        }
    }
    assert_memory_equal(tree->info.lower, tree->arrays.boxes[0][0], sizeof tree->info.lower);
    assert_memory_equal(tree->info.upper, tree->arrays.boxes[0][1], sizeof tree->info.upper);
}

// The library may take a box's sides in float32.
static void assert_share_of_root(const exported *tree, double found, double summed_area) {
    const double expected = summed_area / area(row_box(tree, 0));
    assert_near(found, expected, 1e-6 * expected);
}

static void check_levels(const exported *tree) {
    const bxw_tree_info *info = &tree->info;
    assert_int_equal(info->level_count, info->depth + 1);
    assert_int_equal(info->level_offsets[0], 0);
    int64_t level_size = 1;
    double cost = 0;
    for (int level = 0; level < info->level_count; level++) {
        const int64_t first = info->level_offsets[level], end = info->level_offsets[level + 1];
        assert_true(level_size > 0 && end - first == level_size);
        level_size = 0;
        double level_area = 0;
        for (int64_t row = first; row < end; row++) {
            const box own = row_box(tree, row);
            level_size += child_count(tree, row);
            level_area += area(own);
            cost += area(own) * (double)(child_count(tree, row) ? 1 : faces_below(tree, row));
            assert_share_of_root(tree, tree->arrays.joined_areas[row],
                                 row == first ? 0 : area(joined(own, row_box(tree, row - 1))));
        }
        assert_share_of_root(tree, info->level_areas[level], level_area);
    }
    assert_int_equal(info->level_offsets[info->level_count], tree->row_count);
    assert_share_of_root(tree, info->sah_cost, cost);
}

static void check_export(const bxw_tree *built, const mesh *shape, double tolerance) {
    const exported tree = export_tree(built);
    check_links(&tree);
    check_faces(&tree, shape);
    check_boxes(&tree, shape, tolerance);
    check_levels(&tree);
}

TEST_ON(EVERY_TREE, an_export_agrees_with_the_description_and_the_mesh) {
    const int counts[] = {1, 2, 3, 9, sized(700, 20000)};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        note_case("%d faces", counts[i]);
        const mesh shape = mixed_sizes(counts[i]);
        check_export(build(&shape), &shape, 0);
    }
}

TEST(an_export_follows_a_refit_and_a_rebuild_and_keeps_inactive_faces_out_of_its_boxes) {
    const mesh shape = soup(500), moved = soup(500), fewer = sphere(200);
    for (int i = 0; i < moved.vertex_count; i += 5) {
        moved.vertices[i].z = i % 2 ? NAN : INFINITY;
    }
    bxw_tree *tree = build(&shape);
    refit(tree, &moved, PLAIN);
    check_export(tree, &moved, 0);
    rebuild(tree, &moved, PLAIN, NULL);
    check_export(tree, &moved, 0);
    rebuild(tree, &fewer, PLAIN, NULL);
    check_export(tree, &fewer, 0);
}

TEST(a_float64_tree_exports_boxes_in_the_callers_coordinates) {
    mesh shape = sphere(300);
    transform_mesh(&shape, 1, xyz(500000.1, -5000000.2, 100));
    check_export(build_as(&shape, (format){.real = BXW_FLOAT64}), &shape, 1e-6);
}

TEST(the_bounds_of_a_float64_tree_hold_its_vertices) {
    mesh shape = unit_cube();
    transform_mesh(&shape, 1.4, xyz(-0.7, -0.7, -0.7));
    const bxw_tree_info info = describe(build_as(&shape, (format){.real = BXW_FLOAT64}));
    assert_true(info.lower[0] <= shape.vertices[0].x);
    assert_true(info.upper[0] >= shape.vertices[1].x);
}

TEST(an_empty_tree_exports_no_leaf) {
    const mesh empty = stacked_triangles(0);
    assert_int_equal(export_tree(build(&empty)).info.leaf_count, 0);
}

TEST_ON(EVERY_TREE, nodes_are_as_wide_as_their_layout) {
    static const int widths[] = {[BXW_LAYOUT_BINARY] = 2,
                                 [BXW_LAYOUT_WIDE4] = 4,
                                 [BXW_LAYOUT_WIDE8] = 8,
                                 [BXW_LAYOUT_COMPACT] = 8};
    const mesh shape = soup(1000);
    bxw_build_options options = suite.build_options;
    options.group_size = is_compact() ? 8 : 0;
    const exported tree = export_tree(build_with(&shape, options));
    assert_int_equal(most_children(&tree), widths[tree.info.layout]);
}

TEST_ON(ONE_TREE, an_export_with_too_little_room_is_an_error_and_stays_inside_it) {
    const mesh shape = soup(100);
    const bxw_tree *tree = build(&shape);
    const int64_t row_count = export_tree(tree).row_count;
    const struct {
        int64_t rows, faces;
        const char *words;
    } cases[] = {{row_count - 1, 100, "row_capacity"},
                 {0, 100, "row_capacity"},
                 {row_count, 99, "face_capacity"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const bxw_tree_arrays arrays = blank_arrays(cases[i].rows, cases[i].faces);
        assert_fails(bxw_tree_export(suite.context, tree, &arrays, &last_error), BXW_ERROR_ARGUMENT,
                     cases[i].words);
        assert_true(is_blank_from(&arrays, cases[i].rows, cases[i].faces));
    }
}

#define assert_exports_alone(field, count)                                                         \
    do {                                                                                           \
        const bxw_tree_arrays part = {.row_capacity = all.row_capacity,                            \
                                      .face_capacity = all.face_capacity,                          \
                                      .field = all.field};                                         \
        assert_ok(bxw_tree_export(suite.context, tree, &part, &last_error));                       \
        assert_memory_equal(part.field, whole.arrays.field, (count) * sizeof *part.field);         \
    } while (0)

TEST_ON(ONE_TREE, each_exported_array_is_optional_and_spare_room_is_left_alone) {
    const mesh shape = soup(100);
    const bxw_tree *tree = build(&shape);
    const exported whole = export_tree(tree);
    const bxw_tree_arrays all = blank_arrays(whole.row_count + 5, shape.face_count + 5);
    assert_exports_alone(boxes, whole.row_count);
    assert_exports_alone(parents, whole.row_count);
    assert_exports_alone(children, whole.row_count);
    assert_exports_alone(ranges, whole.row_count);
    assert_exports_alone(joined_areas, whole.row_count);
    assert_exports_alone(faces, shape.face_count);
    assert_true(is_blank_from(&all, whole.row_count, shape.face_count));
}

TEST(a_tree_describes_itself) {
    mesh shape = square_grid(16);
    transform_mesh(&shape, 1, xyz(1, 2, 3));
    const bxw_tree_info info = describe(build(&shape));
    assert_int_equal(info.device.kind, suite.context_options.device.kind);
    assert_int_equal(info.builder, suite.build_options.builder);
    assert_int_equal(info.layout, suite.build_options.layout);
    assert_int_equal(info.face_count, 512);
    assert_int_equal(info.inactive_count, 0);
    assert_in_range(info.node_count, info.depth, 511);
    assert_in_range(info.depth, 2, 18);
    // The root costs 1 and the faces 2; a level of inner nodes over a plane costs about 1.
    assert_true(info.sah_cost >= 3 && info.sah_cost < 32);
    assert_memory_equal(info.lower, ((double[]){1, 2, 3}), sizeof info.lower);
    assert_memory_equal(info.upper, ((double[]){17, 18, 3}), sizeof info.upper);
}

TEST_ON(EVERY_TREE, only_a_timed_build_reports_its_phases) {
    const mesh shape = soup(500);
    bxw_build_options options = suite.build_options;
    options.timed = true;
    const bxw_tree_info timed = describe(build_with(&shape, options)),
                        plain = describe(build(&shape));
    for (bxw_phase phase = 0; phase < BXW_PHASE_COUNT; phase++) {
        note_case("%s", bxw_phase_name(phase));
        const bool runs = phase == BXW_PHASE_HIERARCHY ||
                          (phase == BXW_PHASE_ORDER && timed.builder != BXW_BUILDER_SAH) ||
                          (phase == BXW_PHASE_IMPROVE && options.quality == BXW_QUALITY_HIGH) ||
                          (phase == BXW_PHASE_LAYOUT && timed.layout == BXW_LAYOUT_WIDE8);
        assert_true(runs ? timed.phase_ms[phase] > 0 : timed.phase_ms[phase] >= 0);
        assert_exactly(plain.phase_ms[phase], 0);
    }
}
