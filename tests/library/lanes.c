// The CPU's vector code gives the bits of its plain code, with every instruction set.
#include "random.h"
#include "sets.h"
#include "signs.h"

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

// Instances 0 and 3 coincide, so they tie. Only the points with x > 1 differ in what they select.
TEST_ON(CPU_ONLY | ONE_TREE, packets_of_points_in_a_scene_have_the_bits_of_single_points) {
    model *meshes[] = {model_of(part_of(sphere(300))), model_of(part_of(soup(2))),
                       model_of(part_of(square_grid(6)))};
    for (pose_kind kind = 0; kind < POSE_KIND_COUNT; kind++) {
        note_case("pose kind %d", kind);
        model *scene = random_scene(meshes, COUNT_OF(meshes), 9, kind);
        scene->instances[3].pose = scene->instances[0].pose;
        scene->instances[5].mask = 1;
        for (int i = 0; i < scene->instance_count; i++) {
            scene->instances[i].open_levels = random_below(3);
        }
        const batch points = model_batch(POINTS, scene, 4200);
        for (query *own = points.queries; own < points.queries + points.count; own++) {
            own->mask = own->origin.x > 1 ? 1 + random_below(2) : 2;
            own->world = 0;
            own->ignore_group = -1;
        }
        points.queries[7].origin.y = NAN;
        points.queries[40].limit = -1;
        const answer *expected = model_baseline(scene, &points, PLAIN);
        for (int i = 0; i < SET_COUNT; i++) {
            bxw_context *context = context_capped_at(instruction_sets[i]);
            const bxw_tree *tree = build_model_on(context, scene, suite.build_options, PLAIN);
            const call prepared = prepare_call(&points, named(scene, PLAIN));
            assert_same_answers(&points, answers_to(context, tree, &prepared), expected);
        }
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
    for (int i = 0; i < SET_COUNT; i++) {
        assert_memory_equal(signs_on(context_capped_at(instruction_sets[i]), tree, points),
                            expected, points->count * sizeof *expected);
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

// Close points share fields of far faces or, if the boundary is short, the sums of leaders. Some
// lie in one plane or one place, and the numbers of many are near a half.
TEST_ON(CPU_ONLY | ONE_TREE, crowded_points_have_the_signs_of_single_points) {
    const mesh ball = sphere(1500), mixed = shuffled_mesh(&ball);
    const mesh shapes[] = {without_faces(&mixed, 0, mixed.face_count / 2),
                           without_faces(&ball, 0, ball.face_count / 2)};
    for (int k = 0; k < COUNT_OF(shapes); k++) {
        note_case("mesh %d", k);
        const batch points = batch_with_room(POINTS, sized(1200, 9000));
        vec centre = ZERO;
        for (int i = 0; i < points.count; i++) {
            const int crowd = i / 300;
            centre = i % 300 ? centre : scale(random_vec(), crowd % 2 ? 1.1 : 0.1);
            vec offset = scale(random_vec(), crowd == 2 ? 0 : 0.1);
            offset.z = crowd % 4 == 3 ? 0 : offset.z;
            points.queries[i] = point(add(centre, offset));
        }
        assert_signs_as_in_parts(&shapes[k], &points, 100);
    }
}
