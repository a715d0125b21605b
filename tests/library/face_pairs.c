// Candidate and intersecting pairs of faces.
#include "contacts.h"
#include "model.h"
#include "random.h"

// Without `second`, the first against itself.
static pair_list brute_force(pair_kind kind, const mesh *first, const mesh *second,
                             const pose *poses, int pose_count) {
    pair_list found = {0};
    const mesh *other = second ? second : first;
    for (int row = 0; row < first->face_count * (poses ? pose_count : 1); row++) {
        const triangle own = mesh_triangle(first, row % first->face_count);
        const triangle s = poses ? moved_triangle(poses[row / first->face_count], own) : own;
        for (int face = second ? 0 : row + 1; face < other->face_count; face++) {
            const triangle t = mesh_triangle(other, face);
            if (kind == CANDIDATES ? box_gap(s, t) <= 0 : lattice_triangles_meet(s, t, !second)) {
                add_pair(&found, (pair){.row = row, .face = face});
            }
        }
    }
    return found;
}

static pair_list pairs_of(pair_kind kind, const bxw_tree *first, const bxw_tree *second) {
    return ask_pairs((pair_query){kind, .encounter = {.first = first, .second = second}});
}

static int intersections_between(mesh first, mesh second) {
    return pairs_of(INTERSECTING, build(&first), build(&second)).count;
}

static int intersections_within(mesh shape) {
    return pairs_of(INTERSECTING, build(&shape), NULL).count;
}

static const triangle TRI = {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}};

TEST(a_point_a_coplanar_neighbour_and_an_inner_cube_intersect_nothing) {
    const vec away = {4, 5, 1}, on_top = {0.25, 0.5, 1};
    assert_int_equal(
        intersections_between(unit_cube(), triangle_mesh((triangle){away, away, away})), 0);
    assert_int_equal(
        intersections_between(unit_cube(), triangle_mesh((triangle){on_top, on_top, on_top})), 1);
    const mesh beside = triangle_mesh((triangle){{3, 3, 0}, {5, 3, 0}, {3, 5, 0}});
    assert_int_equal(intersections_between(triangle_mesh(TRI), beside), 0);
    mesh inner = unit_cube();
    transform_mesh(&inner, 0.5, xyz(0.25, 0.25, 0.25));
    assert_int_equal(intersections_between(unit_cube(), inner), 0);
}

TEST(neighbours_are_no_self_intersection) {
    const mesh grid = square_grid(2), cube = unit_cube(), ball = sphere(sized(300, 5000));
    for (int i = 0; i < grid.vertex_count; i++) {
        grid.vertices[i].z = (grid.vertices[i].x / 4) + (grid.vertices[i].y / 2);
    }
    assert_int_equal(intersections_within(grid), 0);
    assert_int_equal(intersections_within(shuffled_mesh(&cube)), 0);
    assert_int_equal(intersections_within(shuffled_mesh(&ball)), 0);
}

TEST_ON(ONE_TREE, neighbours_that_fold_pierce_or_repeat_intersect) {
    const triangle others[] = {{TRI.b, TRI.a, {1, 1, 0}},
                               {TRI.a, {1, 1, -1}, {1, 1, 1}},
                               {TRI.a, {1, 2, 0}, {2, 1, 0}},
                               {TRI.c, TRI.b, TRI.a}};
    for (int i = 0; i < COUNT_OF(others); i++) {
        note_case("neighbour %d", i);
        mesh both = mesh_with_room(2);
        add_triangle(&both, TRI);
        add_triangle(&both, others[i]);
        assert_int_equal(intersections_within(both), 1);
    }
}

TEST(a_list_without_room_has_the_first_pairs_and_the_true_total) {
    vec corners[100][2];
    for (int i = 0; i < 100; i++) {
        corners[i][0] = ZERO;
        corners[i][1] = xyz(1, 1, 1);
    }
    const bxw_geometry boxes = {.vertices = bxw_host_view(corners, BXW_FLOAT64, 3),
                                .vertex_count = 200,
                                .face_count = 100,
                                .shape = BXW_SHAPE_BOXES};
    const bxw_tree *tree = build_on(suite.context, boxes, &suite.build_options);
    const pair_call small =
        prepare_pairs((pair_query){.encounter.first = tree}, 10, (format){.arrangement = SEALED});
    assert_ok(issue_pairs(suite.context, &small));
    assert_exactly(read_offsets(&small)[100], 4950);
    const pair_list written = read_pairs(&small);
    for (int i = 0; i < 10; i++) {
        assert_exactly(written.pairs[i].face, i + 1);
    }
}

TEST_ON(EVERY_TREE, pairs_within_a_lattice_mesh_are_exact) {
    const int sizes[][2] = {{2, 2}, {6, 3}, {1000, 300}};
    for (int k = 0; k < 2 * COUNT_OF(sizes); k++) {
        const pair_kind kind = k % 2 ? INTERSECTING : CANDIDATES;
        note_case("side %d, kind %d", sizes[k / 2][0], kind);
        const mesh shape = lattice_mesh(sized(70, 250), sizes[k / 2][0], sizes[k / 2][1]);
        const pair_list expected = brute_force(kind, &shape, NULL, NULL, 0);
        assert_true(expected.count > 0);
        assert_same_pairs(pairs_of(kind, build(&shape), NULL), expected);
    }
}

// The two trees differ in layout, and each precision meets each.
TEST(pairs_between_posed_lattice_meshes_are_exact) {
    enum { POSES = 5 };
    for (int k = 0; k < 8; k++) {
        const pair_kind kind = k % 2 ? INTERSECTING : CANDIDATES;
        note_case("round %d", k);
        const mesh first = lattice_mesh(sized(30, 150), 6, 3);
        const mesh second = lattice_mesh(sized(60, 200), 8, 3);
        pose poses[POSES];
        for (int i = 0; i < POSES; i++) {
            poses[i] = lattice_pose(8);
        }
        poses[1].rows[2].axis = ZERO;
        poses[2].rows[0].axis = xyz(2, 1, 0);
        const bxw_tree *moving = build_as(&first, k & 2 ? IN_DOUBLE : PLAIN);
        const bxw_tree *fixed =
            build_on(suite.context, geometry_of(&second, k & 4 ? IN_DOUBLE : PLAIN), NULL);
        const format how = {.integer = k % 3 ? BXW_INT32 : BXW_INT64,
                            .arrangement = (arrangement)(k % ARRANGEMENT_COUNT),
                            .placement = on_gpu() ? MIXED : ON_HOST};
        const pair_query asked = {kind,
                                  .encounter = encounter_of(moving, fixed, poses, POSES, how)};
        assert_same_pairs(ask_pairs_on(suite.context, asked, how),
                          brute_force(kind, &first, &second, poses, POSES));
        assert_same_pairs(pairs_of(kind, fixed, moving),
                          brute_force(kind, &second, &first, NULL, 0));
    }
}

// A map of determinant 1 with huge entries keeps every answer and every volume, but makes the
// volumes vanish beside their terms, so rounded arithmetic gets their signs wrong.
TEST_ON(ONE_TREE, pairs_stay_exact_where_doubles_cannot_hold_the_determinants) {
    const pose up = {{{{1, 40503, 77773}, 0}, {{0, 1, 65521}, 0}, {{0, 0, 1}, 0}}};
    const pose down = {{{{1, 0, 0}, 1e15}, {{91121, 1, 0}, -3e14}, {{52919, 30011, 1}, 7}}};
    const double scales[] = {1, 0x1p-150, 0x1p60};
    for (int k = 0; k < COUNT_OF(scales); k++) {
        note_case("scale %g", scales[k]);
        const mesh shape = lattice_mesh(sized(60, 300), 4 + k, 3);
        mesh skewed = copied_mesh(&shape);
        for (int i = 0; i < shape.vertex_count; i++) {
            skewed.vertices[i] = map_point(down, map_point(up, shape.vertices[i]));
        }
        transform_mesh(&skewed, scales[k], ZERO);
        const bxw_tree *tree = build_as(&skewed, IN_DOUBLE);
        assert_same_pairs(pairs_of(INTERSECTING, tree, NULL),
                          brute_force(INTERSECTING, &shape, NULL, NULL, 0));
        assert_same_pairs(pairs_of(INTERSECTING, tree, tree),
                          brute_force(INTERSECTING, &shape, &shape, NULL, 0));
    }
}

TEST(float64_faces_that_float32_cannot_part_are_apart) {
    mesh sheets = stacked_triangles(3);
    for (int i = 0; i < sheets.vertex_count; i++) {
        sheets.vertices[i].z = i < 3 ? 1000 : 1 + (i < 6 ? 0 : 0x1p-40);
    }
    transform_mesh(&sheets, 1, SITE);
    const bxw_tree *tree = build_as(&sheets, IN_DOUBLE);
    assert_int_equal(pairs_of(CANDIDATES, tree, NULL).count, 0);
    assert_int_equal(pairs_of(INTERSECTING, tree, tree).count, 3);
}

TEST(candidates_of_awkward_meshes_match_brute_force) {
    const mesh_kind *const lists[] = {awkward_meshes, uneven_meshes, degenerate_meshes};
    for (int k = 0; k < COUNT_OF(lists); k++) {
        for (const mesh_kind *kind = lists[k]; kind->name; kind++) {
            note_case("%s", kind->name);
            const size_t mark = lifetime_mark();
            const mesh shape = kind->make(sized(70, 600));
            shape.vertices[(int)shape.faces[5][0]] = xyz(NAN, NAN, NAN);
            const pair_list found = pairs_of(CANDIDATES, build(&shape), NULL);
            const pair_list all = brute_force(CANDIDATES, &shape, NULL, NULL, 0);
            pair_list active = {0};
            for (int i = 0; i < all.count; i++) {
                if (!isnan(
                        length(triangle_normal(mesh_triangle(&shape, (int)all.pairs[i].row))) +
                        length(triangle_normal(mesh_triangle(&shape, (int)all.pairs[i].face))))) {
                    add_pair(&active, all.pairs[i]);
                }
            }
            assert_same_pairs(found, active);
            release_to(mark);
        }
    }
}

// A triangle from corner to corner has the box of each solid.
TEST(solids_are_candidates_by_their_boxes) {
    const int count = sized(60, 400);
    const mesh ends = lattice_mesh(count, 20, 3);
    double *radii = scratch(count, sizeof *radii);
    mesh diagonals = mesh_with_room(count);
    for (int i = 0; i < count; i++) {
        const triangle face = mesh_triangle(&ends, i);
        radii[i] = random_below(3);
        const vec reach = xyz(radii[i], radii[i], radii[i]);
        const vec upper = add(upper_of(face.a, face.b), reach);
        add_triangle(&diagonals,
                     (triangle){subtract(lower_of(face.a, face.b), reach), upper, upper});
    }
    bxw_geometry capsules = geometry_of(&ends, PLAIN);
    capsules.shape = BXW_SHAPE_CAPSULES;
    capsules.radii = bxw_host_view(radii, BXW_FLOAT64, 1);
    const bxw_tree *tree = build_on(suite.context, capsules, &suite.build_options);
    assert_same_pairs(pairs_of(CANDIDATES, tree, NULL),
                      brute_force(CANDIDATES, &diagonals, NULL, NULL, 0));
    pose poses[] = {lattice_pose(20), pose_at(xyz(1, 2, 3))};
    assert_same_pairs(
        ask_pairs((pair_query){.encounter = encounter_of(tree, tree, poses, 2, PLAIN)}),
        brute_force(CANDIDATES, &diagonals, &diagonals, poses, 2));
}

TEST(faces_are_counted_through_geometries_and_quads) {
    const mesh square = square_grid(1);
    const mesh spike = triangle_mesh((triangle){{0.9, 0.8, -1}, {0.9, 0.8, 1}, {0.8, 0.9, 1}});
    const int32_t quad[4] = {0, 1, 3, 2};
    const bxw_geometry parts[] = {geometry_of(&spike, PLAIN),
                                  {.vertices = vertices_of(&square, PLAIN),
                                   .vertex_count = 4,
                                   .indices = bxw_host_view(quad, BXW_INT32, 4),
                                   .face_count = 1,
                                   .shape = BXW_SHAPE_QUADS}};
    bxw_tree *tree = NULL;
    assert_ok(
        bxw_tree_build_joined(suite.context, parts, 2, &suite.build_options, &tree, &last_error));
    assert_same_pairs(pairs_of(INTERSECTING, adopt(suite.context, tree), NULL),
                      (pair_list){&(pair){.row = 0, .face = 2}, 1, 1});
}

TEST(empty_trees_and_invalid_poses_have_no_pairs) {
    const mesh cube = unit_cube(), nothing = mesh_with_room(0);
    const bxw_tree *some = build(&cube), *none = build(&nothing);
    pose poses[] = {pose_at(xyz(NAN, 0, 0)), scaled_pose(xyz(1e38, 1e38, 1e38), xyz(2e36, 0, 0))};
    for (pair_kind kind = CANDIDATES; kind <= EDGE_EDGE; kind++) {
        assert_int_equal(pairs_of(kind, none, NULL).count, 0);
        assert_int_equal(pairs_of(kind, none, some).count, 0);
        assert_int_equal(pairs_of(kind, some, none).count, 0);
    }
    for (int k = 0; k < 4; k++) {
        const pair_query asked = {k % 2 ? INTERSECTING : CANDIDATES,
                                  .encounter = encounter_of(some, some, poses, k / 2 * 2, PLAIN)};
        assert_int_equal(ask_pairs(asked).count, 0);
    }
}

// The lists go in chunks of 2^24 rows, and the second starts within a pose.
TEST_ON(ONE_TREE, a_pose_may_straddle_two_chunks) {
    if (suite.small) {
        skip();
    }
    enum { FACES = 1000, POSES = 16780, STRADDLING = (1 << 24) / FACES };
    const mesh shape = lattice_mesh(FACES, 30, 3);
    pose *poses = scratch(POSES, sizeof *poses);
    for (int i = 0; i < POSES; i++) {
        poses[i] = pose_at(xyz(i == STRADDLING ? 1 : 100, 0, 0));
    }
    const bxw_tree *tree = build(&shape);
    const pair_list expected = brute_force(CANDIDATES, &shape, &shape, &poses[STRADDLING], 1);
    for (int i = 0; i < expected.count; i++) {
        expected.pairs[i].row += STRADDLING * FACES;
    }
    const pair_query asked = {.encounter = encounter_of(tree, tree, poses, POSES, RESIDENT)};
    const pair_call listing = prepare_pairs(asked, expected.count + 1, RESIDENT);
    assert_ok(issue_pairs(suite.context, &listing));
    assert_ok(bxw_context_wait(suite.context, &last_error));
    assert_same_pairs(read_pairs(&listing), expected);
}
