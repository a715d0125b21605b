// The least distance between two meshes, and whether they collide.
#include "contacts.h"
#include "random.h"

static verdict verdict_of(mesh first, mesh second) {
    const bxw_encounter encounter = {.first = build(&first), .second = build(&second)};
    return *ask_verdicts(suite.context, encounter, INFINITY, IN_DOUBLE);
}

static mesh cube_at(double size, vec corner) {
    mesh cube = unit_cube();
    transform_mesh(&cube, size, corner);
    return cube;
}

static triangle speck(vec point) {
    return (triangle){point, point, point};
}

// `slack` is for the reference's own rounding.
static void assert_verdict_is_right(verdict found, const mesh *first, const mesh *second, pose map,
                                    double slack) {
    const triangle s = moved_triangle(map, mesh_triangle(first, (int)found.faces[0]));
    const triangle t = mesh_triangle(second, (int)found.faces[1]);
    assert_near(triangle_distance(s, t), found.distance, slack);
    assert_near(distance(found.points[0], found.points[1]), found.distance, slack);
    assert_near(triangle_distance(speck(found.points[0]), s), 0, slack);
    assert_near(triangle_distance(speck(found.points[1]), t), 0, slack);
    assert_exactly(found.distance_alone, found.distance);
    assert_exactly(found.surfaces, found.distance == 0);
    for (int i = 0; i < first->face_count && found.distance > 0; i++) {
        const triangle moved = moved_triangle(map, mesh_triangle(first, i));
        for (int j = 0; j < second->face_count; j++) {
            const triangle other = mesh_triangle(second, j);
            assert_true(box_gap(moved, other) > found.distance ||
                        triangle_distance(moved, other) >= found.distance - slack);
        }
    }
}

// Also compares with one CPU thread on fixed trees, bit for bit.
static verdict *checked_verdicts(const mesh *first, const mesh *second, pose *poses, int count,
                                 format meshes, double slack) {
    const format how = {BXW_FLOAT64, BXW_FLOAT64, .placement = RESIDENT.placement};
    const bxw_tree *fixed = build_on(suite.context, geometry_of(second, meshes), NULL);
    verdict *found =
        ask_verdicts(suite.context, encounter_of(build_as(first, meshes), fixed, poses, count, how),
                     INFINITY, how);
    for (int i = 0; i < count; i++) {
        assert_verdict_is_right(found[i], first, second, poses[i], slack);
    }
    bxw_context *cpu = cpu_context(1);
    const bxw_build_options options = baseline_options();
    const bxw_encounter baseline =
        encounter_of(build_on(cpu, geometry_of(first, meshes), &options),
                     build_on(cpu, geometry_of(second, meshes), &options), poses, count, IN_DOUBLE);
    assert_same_verdicts(found, ask_verdicts(cpu, baseline, INFINITY, IN_DOUBLE), count);
    return found;
}

TEST(a_point_and_a_coplanar_triangle_keep_their_distance) {
    const verdict point = verdict_of(unit_cube(), triangle_mesh(speck(xyz(4, 5, 1))));
    assert_exactly(point.distance, 5);
    assert_exactly(distance(point.points[0], xyz(1, 1, 1)), 0);
    assert_exactly(point.faces[0], 2);
    assert_exactly(point.solids, 0);
    const mesh beside = triangle_mesh((triangle){{3, 3, 0}, {5, 3, 0}, {3, 5, 0}});
    assert_near(verdict_of(stacked_triangles(1), beside).distance, sqrt(2), 1e-15);
}

TEST(a_cube_inside_another_overlaps_it_from_a_distance) {
    const mesh cubes[] = {unit_cube(), cube_at(0.5, xyz(0.25, 0.25, 0.25))};
    for (int k = 0; k < 2; k++) {
        const verdict found = verdict_of(cubes[k], cubes[1 - k]);
        assert_exactly(found.distance, 0.25);
        assert_exactly(found.surfaces, 0);
        assert_exactly(found.solids, 1);
    }
}

TEST(distances_under_every_kind_of_pose_match_brute_force) {
    const int count = sized(5, 30);
    const mesh ball = sphere(sized(60, 300)), heap = soup(sized(60, 300));
    pose *poses = scratch(count, sizeof *poses);
    for (int i = 0; i < count; i++) {
        poses[i] = random_pose((pose_kind)(i % POSE_KIND_COUNT), 4);
    }
    poses[count - 1].rows[1].axis = ZERO;
    checked_verdicts(&ball, &heap, poses, count, PLAIN, 1e-7);
    checked_verdicts(&heap, &ball, poses, count, IN_DOUBLE, 1e-7);
}

TEST(distances_to_awkward_meshes_match_brute_force) {
    for (const mesh_kind *kind = awkward_meshes; kind->name; kind++) {
        note_case("%s", kind->name);
        const size_t mark = lifetime_mark();
        const mesh shape = kind->make(sized(30, 200));
        pose poses[] = {random_pose(RIGID, 1), random_pose(RIGID, 5)};
        checked_verdicts(&shape, &shape, poses, sized(1, 2), PLAIN, 1e-7);
        release_to(mark);
    }
}

// There is more work than one task's share, and much of it ties.
TEST(one_pose_of_nested_spheres_is_shared_among_tasks) {
    const mesh ball = sphere(sized(150, 3000));
    pose poses[] = {scaled_pose(xyz(0.875, 0.875, 0.875), ZERO)};
    assert_exactly(checked_verdicts(&ball, &ball, poses, 1, PLAIN, 1e-9)->solids, 1);
}

TEST(a_tie_goes_to_the_lowest_faces) {
    const mesh sheet = square_grid(sized(6, 40));
    pose poses[] = {pose_at(xyz(0, 0, 3)), pose_at(ZERO)};
    const verdict *found = checked_verdicts(&sheet, &sheet, poses, 2, PLAIN, 1e-12);
    assert_true(found[0].faces[0] + found[0].faces[1] + found[1].faces[0] + found[1].faces[1] == 0);
}

TEST(lattice_meshes_collide_exactly_where_a_pair_meets) {
    const int count = sized(12, 300);
    const mesh first = lattice_mesh(6, 4, 3), second = lattice_mesh(12, 6, 3);
    pose *poses = scratch(count, sizeof *poses);
    for (int i = 0; i < count; i++) {
        poses[i] = lattice_pose(6);
    }
    const verdict *found = checked_verdicts(&first, &second, poses, count, PLAIN, 1e-7);
    int colliding = 0;
    for (int i = 0; i < count; i++) {
        int k = 0;
        while (k < 6 * 12 &&
               !lattice_triangles_meet(moved_triangle(poses[i], mesh_triangle(&first, k / 12)),
                                       mesh_triangle(&second, k % 12), false)) {
            k++;
        }
        assert_exactly(found[i].surfaces, k < 6 * 12);
        assert_true(k == 6 * 12 || (found[i].faces[0] * 12) + found[i].faces[1] == k);
        colliding += k < 6 * 12;
    }
    assert_in_range(colliding, 1, count - 1);
}

TEST(distances_hold_far_from_the_origin_and_at_any_scale) {
    const double scales[] = {0x1p-40, 1, 0x1p40};
    for (int k = 0; k < COUNT_OF(scales); k++) {
        note_case("scale %g", scales[k]);
        const vec site = scale(SITE, scales[k]);
        mesh ball = sphere(sized(40, 200));
        transform_mesh(&ball, scales[k], site);
        pose turn = random_pose(RIGID, 0);
        turn = compose(pose_at(along(site, xyz(2, 1, 1), scales[k])),
                       compose(turn, pose_at(scale(site, -1))));
        checked_verdicts(&ball, &ball, &turn, 1, IN_DOUBLE, 1e-7 * scales[k]);
    }
}

TEST(a_limit_a_bad_pose_or_an_empty_tree_finds_nothing) {
    const mesh cube = unit_cube(), nothing = mesh_with_room(0);
    const bxw_tree *tree = build(&cube), *empty = build(&nothing);
    pose poses[] = {pose_at(xyz(3, 0, 0)), pose_at(xyz(3.25, 0, 0)), pose_at(xyz(0, NAN, 0))};
    const format how = {.integer = BXW_INT64, .arrangement = COLUMN_SLICE};
    const verdict *found =
        ask_verdicts(suite.context, encounter_of(tree, tree, poses, 3, how), 2, how);
    assert_exactly(found[0].distance, 2);
    assert_true(found[1].distance == INFINITY && found[1].faces[0] == -1 &&
                found[1].faces[1] == -1 && isnan(found[1].points[0].x) &&
                isnan(found[1].points[1].z));
    assert_true(isnan(found[2].distance) && found[2].surfaces == 0 && found[2].solids == 0);
    for (int k = 0; k < 2; k++) {
        const bxw_encounter encounter = {.first = k ? tree : empty, .second = k ? empty : tree};
        found = ask_verdicts(suite.context, encounter, INFINITY, PLAIN);
        assert_true(found->distance == INFINITY && found->solids == 0);
    }
}

TEST(inactive_faces_are_passed_over) {
    const mesh stack = stacked_triangles(9), above = cube_at(1, xyz(0, 0, 1));
    for (int face = 0; face < 5; face++) {
        stack.vertices[(size_t)3 * face].y = face % 2 ? NAN : INFINITY;
    }
    assert_exactly(verdict_of(stack, above).distance, 6);
    assert_exactly(verdict_of(above, stack).faces[1], 5);
}

// Three small unwelded cubes in a row, against a large one. Boxes overlap if their intervals do.
TEST(solids_overlap_if_any_part_is_inside) {
    const int count = sized(12, 200);
    mesh row = mesh_with_room(36);
    for (int k = 0; k < 36; k++) {
        const mesh cube = cube_at(0.25, xyz(8 * (k % 3), 0, 0));
        add_triangle(&row, mesh_triangle(&cube, k / 3));
    }
    const mesh large = cube_at(4, ZERO);
    pose *poses = scratch(2 * (size_t)count, sizeof *poses), *inverses = poses + count;
    for (int i = 0; i < count; i++) {
        poses[i] = pose_at(xyz(4.5 - (22.0 * i / count), 1.5, 2.25));
        inverses[i] = invert(poses[i]);
    }
    const bxw_tree *parts = build(&row), *whole = build_as(&large, IN_DOUBLE);
    const verdict *found =
        ask_verdicts(suite.context, encounter_of(parts, whole, poses, count, IN_DOUBLE), 0, PLAIN);
    const verdict *swapped = ask_verdicts(
        suite.context, encounter_of(whole, parts, inverses, count, IN_DOUBLE), 0, PLAIN);
    for (int i = 0; i < count; i++) {
        bool overlaps = false;
        for (int k = 0; k < 3; k++) {
            const double x = poses[i].rows[0].shift + (8 * k);
            overlaps |= x >= -0.25 && x <= 4;
        }
        assert_exactly(found[i].solids, overlaps);
        assert_exactly(swapped[i].solids, overlaps);
    }
}

// More specks in a row than a warp has lanes, and a ball with so many holes that it has clusters.
TEST(one_of_many_parts_is_found_inside_an_open_mesh) {
    enum { SPECKS = 70, POSES = 2 * SPECKS };
    mesh row = mesh_with_room(SPECKS);
    for (int k = 0; k < SPECKS; k++) {
        add_triangle(&row, speck(xyz(8 * k, 0, 0)));
    }
    const mesh ball = sphere(2000);
    mesh sieve = mesh_with_room(ball.face_count);
    for (int k = 0; k < ball.face_count; k++) {
        if (k % 7) {
            add_triangle(&sieve, mesh_triangle(&ball, k));
        }
    }
    pose poses[POSES], inverses[POSES];
    for (int i = 0; i < POSES; i++) {
        poses[i] = pose_at(xyz(-4 * i, 0.25, 0));
        inverses[i] = invert(poses[i]);
    }
    const bxw_tree *parts = build(&row), *whole = build(&sieve);
    const verdict *found =
        ask_verdicts(suite.context, encounter_of(parts, whole, poses, POSES, PLAIN), 0, PLAIN);
    const verdict *swapped =
        ask_verdicts(suite.context, encounter_of(whole, parts, inverses, POSES, PLAIN), 0, PLAIN);
    for (int i = 0; i < POSES; i++) {
        assert_exactly(found[i].surfaces, 0);
        assert_exactly(found[i].solids, i % 2 == 0);
        assert_exactly(swapped[i].solids, i % 2 == 0);
    }
}

// Two faces start joined at a corner. Then the later one moves inside, as a part of its own.
TEST(parts_follow_a_refit) {
    const mesh large = cube_at(4, ZERO);
    mesh pieces = mesh_with_room(2);
    add_triangle(&pieces, (triangle){{8, 1, 1}, {9, 1, 1}, {8, 2, 1}});
    add_triangle(&pieces, (triangle){{8, 1, 1}, {8, 1, 2}, {8, 2, 2}});
    bxw_tree *tree = build(&pieces);
    const bxw_encounter encounter = {.first = tree, .second = build(&large)};
    assert_exactly(ask_verdicts(suite.context, encounter, 0, PLAIN)->solids, 0);
    for (int corner = 3; corner < 6; corner++) {
        pieces.vertices[corner].x = 2;
    }
    assert_ok(bxw_tree_refit(suite.context, tree, vertices_of(&pieces, PLAIN), pieces.vertex_count,
                             &last_error));
    assert_exactly(ask_verdicts(suite.context, encounter, 0, PLAIN)->solids, 1);
}

static bool share_a_corner(triangle s, triangle t) {
    const vec own[] = {s.a, s.b, s.c}, other[] = {t.a, t.b, t.c};
    bool shared = false;
    for (int k = 0; k < 9; k++) {
        shared |= distance(own[k / 3], other[k % 3]) == 0;
    }
    return shared;
}

static verdict verdict_within(const mesh *shape) {
    const bxw_encounter alone = {.first = build(shape)};
    return *ask_verdicts(suite.context, alone, INFINITY, IN_DOUBLE);
}

TEST(the_gap_within_a_mesh_passes_over_neighbours) {
    const mesh shapes[] = {unit_cube(), sphere(sized(60, 600))};
    for (int k = 0; k < COUNT_OF(shapes); k++) {
        double least = INFINITY;
        for (int i = 0; i < shapes[k].face_count; i++) {
            for (int j = 0; j < i; j++) {
                const triangle s = mesh_triangle(&shapes[k], i), t = mesh_triangle(&shapes[k], j);
                if (!share_a_corner(s, t) && box_gap(s, t) < least) {
                    least = fmin(least, triangle_distance(s, t));
                }
            }
        }
        const verdict found = verdict_within(&shapes[k]);
        assert_near(found.distance, least, 1e-9);
        assert_near(distance(found.points[0], found.points[1]), least, 1e-9);
        assert_exactly(found.distance_alone, found.distance);
        assert_true(found.faces[0] < found.faces[1] && found.surfaces == 0);
    }
}

TEST(a_mesh_meets_itself_at_its_first_intersecting_pair) {
    int meeting = 0;
    for (int turn = 0; turn < 40; turn++) {
        const mesh shape = lattice_mesh(2 + (turn % 4), 4, 3);
        const pair_list pairs =
            ask_pairs((pair_query){INTERSECTING, .encounter.first = build(&shape)});
        const verdict found = verdict_within(&shape);
        assert_exactly(found.surfaces, pairs.count > 0);
        assert_exactly(found.distance == 0, pairs.count > 0);
        assert_true(!pairs.count ||
                    (found.faces[0] == pairs.pairs->row && found.faces[1] == pairs.pairs->face));
        meeting += pairs.count > 0;
    }
    assert_in_range(meeting, 1, 39);
}

TEST_ON(ONE_TREE, positions_and_quaternions_are_poses_too) {
    enum { COUNT = 4 };
    const mesh ball = sphere(60);
    const bxw_tree *tree = build(&ball);
    stance stances[COUNT];
    for (int i = 0; i < COUNT; i++) {
        stances[i] = random_stance(UNEVEN, 5);
    }
    const bxw_poses poses = stances_view(stances, COUNT, true, PLAIN);
    const verdict *found = ask_verdicts(suite.context, (bxw_encounter){tree, tree, &poses, COUNT},
                                        INFINITY, IN_DOUBLE);
    for (int i = 0; i < COUNT; i++) {
        assert_verdict_is_right(found[i], &ball, &ball, pose_of(stances[i]), 1e-7);
    }
}
