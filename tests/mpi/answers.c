// A tree over ranks answers as one process does.
#include "random.h"
#include "signs.h"
#include "world.h"

#define SURVEY xyz(500000, 5000000, 100)

enum { SETUP_COUNT = 6 };

// Each placement, dealing and kind of array comes up, and rounds of a few records.
static setup setup_number(int number) {
    const setup plans[SETUP_COUNT] = {
        {.options.placement = BXW_MPI_CURVE},
        {.options.placement = BXW_MPI_AS_GIVEN, .faces = IN_TURN, .named = true, .how = IN_DOUBLE},
        {.options.placement = BXW_MPI_REPLICATE, .faces = IN_TURN, .named = true, .how.nesting = 1},
        {.options = {BXW_MPI_CURVE, .round_bytes = 6000},
         .faces = TO_LAST,
         .queries = TO_LAST,
         .named = true,
         .how.arrangement = REVERSED_ROWS},
        {.options.placement = BXW_MPI_AS_GIVEN,
         .faces = TO_LAST,
         .queries = IN_TURN,
         .how = {.real = BXW_FLOAT64, .arrangement = FORTRAN_ORDER}},
        {.options = {BXW_MPI_AS_GIVEN, .round_bytes = 20000}, .faces = IN_TURN, .how.nesting = 1},
    };
    return plans[number % SETUP_COUNT];
}

typedef struct trial_queries {
    batch rays, points;
} trial_queries;

// Some have limits, some ignore a face, and some are invalid.
static trial_queries queries_for(const mesh *shape, int count) {
    const trial_queries made = {random_batch(RAYS, shape, count),
                                random_batch(POINTS, shape, count)};
    const double spoilt[] = {NAN, INFINITY, -3e37};
    for (int k = 0; k < count; k++) {
        query *ray = &made.rays.queries[k];
        query *point = &made.points.queries[k];
        ray->ignore = k % 3 ? -1 : random_below(shape->face_count);
        ray->t_min = k % 5 ? 0 : to_float32(random_between(-1, 1));
        ray->limit = point->limit = k % 4 ? INFINITY : to_float32(random_between(-0.1, 1));
    }
    for (int k = 0; k < COUNT_OF(spoilt); k++) {
        made.rays.queries[k].origin.y = made.points.queries[k].origin.z = spoilt[k];
        made.rays.queries[10 + k].direction.x = spoilt[k];
        made.rays.queries[20 + k].limit = made.points.queries[20 + k].limit = spoilt[k];
    }
    made.rays.queries[30].direction = xyz(0, 0, 0);
    return made;
}

static void assert_same_searches(const tree_pair *trees, const trial_queries *queries,
                                 double radius) {
    assert_same_winners(trees, &queries->rays);
    assert_same_winners(trees, &queries->points);
    assert_same_neighbours(trees, (search){NEAREST, queries->points, .k = 7}, 0);
    assert_same_neighbours(trees, (search){WITHIN, queries->points, .radius = radius}, -1);
}

TEST_ON(ONE_TREE, every_kind_of_mesh_gets_the_bits_of_one_process) {
    const mesh_kind *const groups[] = {awkward_meshes, uneven_meshes, degenerate_meshes};
    int number = (int)suite.seed;
    for (int list = 0; list < COUNT_OF(groups); list++) {
        for (const mesh_kind *kind = groups[list]; kind->name; kind++, number++) {
            note_case("%s, setup %d", kind->name, number % SETUP_COUNT);
            const mesh shape = kind->make(sized(100, 600));
            const trial_queries queries = queries_for(&shape, sized(40, 200));
            const tree_pair trees = build_pair(&shape, setup_number(number));
            assert_same_searches(&trees, &queries, 0.1);
            release_to(0);
        }
    }
}

// Each face is there twice, so every answer is a tie, and the first faces are inactive.
static mesh doubled_ball(void) {
    const mesh ball = spiky_ball(sized(100, 800));
    mesh both = mesh_with_room((2 * ball.face_count) + 3);
    for (int face = 0; face < 3; face++) {
        add_triangle(&both,
                     (triangle){xyz(0, 0, face ? NAN : INFINITY), xyz(1, 0, 0), xyz(0, 1, 0)});
    }
    for (int face = 0; face < 2 * ball.face_count; face++) {
        add_triangle(&both, mesh_triangle(&ball, face / 2));
    }
    return both;
}

TEST_ON(ONE_TREE, ties_and_signs_are_the_same_near_zero_and_at_survey_coordinates) {
    for (int turn = 0; turn < 3 * SETUP_COUNT; turn += sized(5, 1)) {
        const int frame = turn / SETUP_COUNT;
        note_case("frame %d, setup %d", frame, turn % SETUP_COUNT);
        mesh shape = doubled_ball();
        const mesh ball = spiky_ball(sized(100, 800));
        trial_queries queries = queries_for(&ball, sized(60, 400));
        setup plan = setup_number(turn);
        if (frame) {
            transform_mesh(&shape, 50, SURVEY);
            transform_batch(&queries.rays, 50, SURVEY);
            transform_batch(&queries.points, 50, SURVEY);
            plan.vertex_type = frame == 1 ? BXW_FLOAT64 : BXW_FLOAT32;
            plan.how.real = turn % 3 ? BXW_FLOAT64 : BXW_FLOAT32;
        }
        plan.flags = turn % 4 == 1 ? BXW_ONE_SIDED : 0;
        const tree_pair trees = build_pair(&shape, plan);
        assert_int_equal(bxw_mpi_tree_describe(trees.shared).face_count, shape.face_count - 3);
        assert_same_searches(&trees, &queries, frame ? 10 : 0.2);
        assert_true(assert_same_signs(&trees, &queries.points, 0) > 2);
        release_to(0);
    }
}

TEST_ON(ONE_TREE, points_that_float32_would_put_on_the_surface_keep_their_side) {
    for (int turn = 0; turn < 2; turn++) {
        mesh shape = spiky_ball(sized(100, 800));
        transform_mesh(&shape, turn ? 50 : 1, turn ? SURVEY : xyz(0, 0, 0));
        const batch points = batch_with_room(POINTS, shape.face_count);
        for (int k = 0; k < points.count; k++) {
            const triangle face = mesh_triangle(&shape, k);
            points.queries[k] = point(xyz(0, 0, 0));
            points.queries[k].origin = along(triangle_point(face, 0.3, k % 3 ? 0.3 : 0),
                                             unit(triangle_normal(face)), k % 2 ? 2e-8 : -2e-8);
        }
        setup plan = setup_number(1);
        plan.vertex_type = turn ? BXW_FLOAT64 : BXW_FLOAT32;
        const tree_pair trees = build_pair(&shape, plan);
        assert_true(assert_same_signs(&trees, &points, 0) > points.count / 4);
    }
}

TEST_ON(ONE_TREE, a_ray_that_ignores_its_first_hit_finds_the_twin) {
    const mesh shape = doubled_ball();
    const mesh ball = spiky_ball(sized(100, 800));
    const batch rays = random_batch(RAYS, &ball, 100);
    const answer *first = ask(build(&shape), &rays);
    for (int k = 0; k < rays.count; k++) {
        rays.queries[k].ignore = first[k].face;
    }
    for (int number = 1; number <= 3; number++) {
        const tree_pair trees = build_pair(&shape, setup_number(number));
        assert_same_winners(&trees, &rays);
    }
}

TEST_ON(ONE_TREE, rays_and_points_from_afar_reach_every_rank_that_they_may) {
    const mesh shape = sphere(sized(200, 2000));
    const batch rays = random_batch(RAYS, &shape, 200);
    const batch points = random_batch(POINTS, &shape, 200);
    for (int k = 0; k < rays.count; k++) {
        query *asked = &rays.queries[k];
        const double far = ldexp(1, k % 30) / length(asked->direction);
        points.queries[k].origin = asked->origin =
            rounded(along(asked->origin, asked->direction, -far));
    }
    const tree_pair trees = build_pair(&shape, setup_number(0));
    assert_same_winners(&trees, &rays);
    assert_same_winners(&trees, &points);
    assert_same_neighbours(&trees, (search){NEAREST, points, .k = 3}, 0);
}

// Points of a lattice have ways out through vertices and along edges, also those of the boundary.
static batch points_on_and_around(const mesh *shape) {
    const batch points = points_around(shape, sized(100, 600), 1.5);
    for (int k = 0; k < points.count; k += 3) {
        const vec corner = shape->vertices[random_below(shape->vertex_count)];
        points.queries[k] = point(add(corner, xyz(0, 0, k % 2 ? 0.0625 : -0.0625)));
    }
    return points;
}

static void assert_same_report(const tree_pair *trees) {
    bxw_mesh_report found;
    bxw_mesh_report expected;
    assert_ok(bxw_mpi_report(trees->shared, &found, &last_error));
    assert_ok(bxw_tree_report(suite.context, trees->whole, &expected, (bxw_view){0}, &last_error));
    assert_int_equal(found.open_edge_count, expected.open_edge_count);
    assert_int_equal(found.flipped_face_count, expected.flipped_face_count);
}

TEST_ON(ONE_TREE, open_meshes_get_their_signs_and_their_report) {
    for (int turn = 0; turn < 10; turn++) {
        note_case("turn %d", turn);
        mesh shape = sphere(sized(600, 2000));
        const mesh holed[] = {shape, without_faces(&shape, 40, 60), square_grid(12), soup(300),
                              shape};
        shape = holed[turn % 5];
        if (turn % 5 == 4) {
            flip_faces(&shape, 100, 50);
        }
        const batch points = points_on_and_around(&shape);
        const tree_pair trees = build_pair(&shape, setup_number(turn));
        assert_same_report(&trees);
        assert_same_signs(&trees, &points, turn % 5 ? 0.01 : 0);
        release_to(0);
    }
}

TEST_ON(ONE_TREE, a_long_boundary_leaves_the_inside_negative) {
    const mesh ball = sphere(4000);
    mesh sieve = mesh_with_room(ball.face_count);
    for (int face = 0; face < ball.face_count; face++) {
        if (face % 7) {
            add_triangle(&sieve, mesh_triangle(&ball, face));
        }
    }
    const batch points = points_on_and_around(&sieve);
    const tree_pair trees = build_pair(&sieve, setup_number(0));
    assert_true(assert_same_signs(&trees, &points, 0.01) > points.count / 10);
}

TEST_ON(ONE_TREE, clouds_give_short_long_and_cut_lists) {
    const mesh shape = doubled_ball();
    const mesh ball = spiky_ball(100);
    for (int number = 0; number < SETUP_COUNT; number++) {
        note_case("setup %d", number);
        setup plan = setup_number(number);
        plan.shape = BXW_SHAPE_POINTS;
        plan.vertex_type = number % 2 ? BXW_FLOAT64 : BXW_FLOAT32;
        trial_queries queries = queries_for(&ball, 40);
        const tree_pair trees = build_pair(&shape, plan);
        assert_same_searches(&trees, &queries, 0.3);
        assert_same_neighbours(&trees, (search){WITHIN, queries.points, .radius = 0.5}, 0);
        assert_same_neighbours(&trees, (search){WITHIN, queries.points, .radius = 0.5}, 77);
        queries.points.count = 8;
        assert_same_neighbours(&trees, (search){WITHIN, queries.points, .radius = INFINITY}, -1);
        assert_same_neighbours(&trees, (search){NEAREST, queries.points, .k = shape.face_count + 5},
                               0);
    }
}

TEST_ON(ONE_TREE, there_may_be_fewer_faces_than_ranks_or_none) {
    const mesh cube = unit_cube();
    const trial_queries queries = queries_for(&cube, 40);
    for (int turn = 0; turn < 2 * SETUP_COUNT; turn++) {
        note_case("turn %d", turn);
        mesh few = cube;
        few.face_count = turn / SETUP_COUNT;
        const tree_pair trees = build_pair(&few, setup_number(turn));
        assert_same_searches(&trees, &queries, 2);
        assert_same_signs(&trees, &queries.points, 0.01);
        assert_same_winners(&trees, &(batch){NULL, 0, RAYS});
    }
}
