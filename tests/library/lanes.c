// The CPU's vector code gives the bits of its plain code, with every instruction set.
#include "random.h"
#include "signs.h"

static const char *const sets[] = {"baseline", "avx2", "avx512"};

static void assert_each_set_agrees(const mesh *shape, const batch *queries, format how) {
    const answer *expected = baseline_answers(shape, queries, how);
    for (int i = 0; i < COUNT_OF(sets); i++) {
        const size_t mark = lifetime_mark();
        bxw_context *context = context_capped_at(sets[i]);
        const bxw_tree *tree = build_on(context, geometry_of(shape, PLAIN), NULL);
        const call prepared = prepare_call(queries, how);
        assert_same_answers(queries, answers_to(context, tree, &prepared), expected);
        release_to(mark);
    }
}

// Row by row, around a face. A pinhole's rays have every octant and axis; the others are parallel.
static batch image_of(const mesh *shape, int width, int height, bool pinhole) {
    const triangle face = mesh_triangle(shape, shape->face_count / 2);
    const double size = length(subtract(face.b, face.a)) + length(subtract(face.c, face.a));
    const batch rays = batch_with_room(RAYS, width * height);
    for (int i = 0; i < rays.count; i++) {
        const int row = i / width;
        const vec pixel = xyz(4.0 * (i % width) / width - 2, 4.0 * row / height - 2, -1);
        rays.queries[i] = pinhole ? ray(along(face.a, xyz(0, 0, 1), size), pixel)
                                  : ray(along(face.a, pixel, size), xyz(0, 0, 1));
    }
    return rays;
}

static void vary(const batch *rays, const mesh *shape) {
    for (int i = 0; i < rays->count; i++) {
        query *own = &rays->queries[i];
        own->t_min = random_below(4) ? 0 : to_float32(random_between(0, 2));
        own->limit = random_below(4) ? INFINITY : to_float32(random_between(0, 4));
        own->origin.x = random_below(50) ? own->origin.x : NAN;
        own->ignore = i < rays->count / 2 ? -1 : shape->face_count / 2 + random_below(3);
    }
}

TEST_ON(CPU_ONLY | ONE_TREE, images_of_rays_have_the_bits_of_single_rays) {
    const format t_alone = {.omitted = ~(1U << OUTPUT_VALUE | 1U << OUTPUT_OCCLUDED)};
    const mesh_kind *lists[] = {awkward_meshes, uneven_meshes, degenerate_meshes};
    for (int list = 0; list < COUNT_OF(lists); list++) {
        for (const mesh_kind *kind = lists[list]; kind->name; kind++) {
            for (int pinhole = 0; pinhole < 2; pinhole++) {
                note_case("%s, pinhole %d", kind->name, pinhole);
                const size_t mark = lifetime_mark();
                const mesh shape = kind->make(300);
                const batch rays = image_of(&shape, pinhole ? 131 : 64, pinhole ? 70 : 64, pinhole);
                assert_each_set_agrees(&shape, &rays, t_alone);
                vary(&rays, &shape);
                assert_each_set_agrees(&shape, &rays, PLAIN);
                release_to(mark);
            }
        }
    }
}

// Such packets take too long, and hand their rays to the stream with what they have found.
TEST_ON(CPU_ONLY | ONE_TREE, a_coarse_image_of_a_fine_mesh_is_right) {
    const mesh shape = soup(100000);
    const batch rays = batch_with_room(RAYS, 48 * 48);
    for (int i = 0; i < rays.count; i++) {
        const int row = i / 48;
        rays.queries[i] = ray(xyz(0, 0, -2), xyz((i % 48 + 1) / 64.0, (row + 1) / 64.0, 1));
    }
    assert_each_set_agrees(&shape, &rays, PLAIN);
}

TEST_ON(CPU_ONLY | ONE_TREE, packets_of_points_have_the_bits_of_single_points) {
    const mesh_kind *lists[] = {awkward_meshes, uneven_meshes, degenerate_meshes};
    for (int list = 0; list < COUNT_OF(lists); list++) {
        for (const mesh_kind *kind = lists[list]; kind->name; kind++) {
            for (int faces = 100; faces <= 2500; faces *= 5) {
                note_case("%s, %d faces", kind->name, faces);
                const size_t mark = lifetime_mark();
                const mesh shape = kind->make(faces);
                const batch points = random_batch(POINTS, &shape, 1111);
                points.queries[7].origin.y = NAN;
                points.queries[40].limit = -1;
                points.queries[41].limit = 0;
                assert_each_set_agrees(&shape, &points, PLAIN);
                release_to(mark);
            }
        }
    }
}

// Moves some points onto vertices, edges and faces.
static void put_on_faces(const batch *points, const mesh *shape) {
    for (int i = 0; i < points->count; i += 5) {
        const triangle face = mesh_triangle(shape, random_below(shape->face_count));
        const vec on_edge = along(face.a, subtract(face.b, face.a), random_below(2) / 2.0);
        points->queries[i] =
            point(along(on_edge, subtract(face.c, on_edge), random_below(2) / 2.0));
    }
}

// At either end, the squares that estimates need are beyond float32.
TEST_ON(CPU_ONLY | ONE_TREE, packets_of_points_keep_their_ties_at_any_scale) {
    for (int power = -100; power <= 100; power += 10) {
        note_case("times 2^%d", power);
        mesh shape = power % 20 ? square_grid(16) : sphere(600);
        batch points = points_around(&shape, 1100, 4);
        put_on_faces(&points, &shape);
        for (int i = 1; i < 200; i += 5) {
            points.queries[i] = point(ZERO);
        }
        transform_mesh(&shape, ldexp(1, power), ZERO);
        transform_batch(&points, ldexp(1, power), ZERO);
        assert_each_set_agrees(&shape, &points, PLAIN);
    }
}

static signs *signs_on(bxw_context *context, const bxw_tree *tree, const batch *points) {
    const sign_call prepared = prepare_signs(points, PLAIN);
    assert_ok(issue_signs(context, tree, &prepared, &last_error));
    return read_signs(&prepared);
}

static void assert_signs_as_in_parts(const mesh *shape, const batch *points, int size) {
    const size_t start = lifetime_mark();
    const bxw_tree *tree = build(shape);
    signs *expected = scratch(points->count, sizeof *expected);
    for (int i = 0; i < points->count; i += size) {
        const size_t mark = lifetime_mark();
        const batch some = {&points->queries[i], size, POINTS};
        memcpy(&expected[i], signs_on(suite.context, tree, &some), size * sizeof *expected);
        release_to(mark);
    }
    for (int i = 0; i < COUNT_OF(sets); i++) {
        assert_memory_equal(signs_on(context_capped_at(sets[i]), tree, points), expected,
                            points->count * sizeof *expected);
    }
    release_to(start);
}

TEST_ON(CPU_ONLY, an_open_mesh_winds_a_point_alike_in_a_batch_and_alone) {
    const mesh ball = spiky_ball(1500);
    const mesh shapes[] = {without_faces(&ball, 100, 30), soup(1000), square_grid(8)};
    for (int k = 0; k < COUNT_OF(shapes); k++) {
        note_case("mesh %d", k);
        const batch points = points_around(&shapes[k], 300, 1.25);
        assert_signs_as_in_parts(&shapes[k], &points, 1);
    }
}

// Such a batch is ordered, and most of its signs come from the rough sums of groups.
TEST_ON(CPU_ONLY | ONE_TREE, a_group_of_points_has_the_signs_of_single_points) {
    const mesh ball = spiky_ball(1200), mixed = shuffled_mesh(&ball);
    const mesh_kind *lists[] = {awkward_meshes, uneven_meshes, degenerate_meshes};
    for (int list = 0; list < COUNT_OF(lists) && !suite.small; list++) {
        for (const mesh_kind *kind = lists[list]; kind->name; kind++) {
            note_case("%s", kind->name);
            const mesh shape = kind->make(300);
            const batch points = points_around(&shape, 1100, 1.25);
            assert_signs_as_in_parts(&shape, &points, 100);
        }
    }
    for (int power = -70; power <= 70; power += 35) {
        note_case("a sieve, times 2^%d", power);
        mesh shape = without_faces(&mixed, 0, mixed.face_count / 3);
        batch points = points_around(&shape, sized(1100, 2000), 1.25);
        put_on_faces(&points, &shape);
        transform_mesh(&shape, ldexp(1, power), ZERO);
        transform_batch(&points, ldexp(1, power), ZERO);
        assert_signs_as_in_parts(&shape, &points, 100);
    }
}

TEST(an_image_of_rays_has_the_same_bits_on_any_device_and_tree) {
    const mesh shape = sphere(500);
    const batch rays = image_of(&shape, 45, 30, true);
    assert_same_answers(&rays, ask(build(&shape), &rays), baseline_answers(&shape, &rays, PLAIN));
}
