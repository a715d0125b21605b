// Trees over parts of a mesh.
#include "calls.h"

#include <boxwood/part.h>

static bxw_origin origin_of(const mesh *shape, bxw_type type) {
    int64_t ranges[BXW_ORIGIN_SAMPLES][2];
    triangle samples[BXW_ORIGIN_SAMPLES];
    bxw_origin_ranges(shape->face_count, ranges);
    for (int k = 0; k < BXW_ORIGIN_SAMPLES; k++) {
        samples[k] = mesh_triangle(shape, (int)ranges[k][0]);
    }
    return bxw_origin_choose((const double *)samples, type);
}

// Many queries aim at edges and vertices, where another origin would name another face.
static void assert_part_answers_as_whole(bxw_type type, vec offset, bool has_origin) {
    mesh whole = sphere(sized(400, 4000));
    batch queries[] = {random_batch(RAYS, &whole, 400), random_batch(POINTS, &whole, 400)};
    transform_mesh(&whole, 50, offset);
    if (type == BXW_FLOAT32) {
        round_mesh(&whole);
    }
    const format how = {.real = type};
    const bxw_origin origin = origin_of(&whole, type);
    assert_true(origin.present == has_origin);
    bxw_geometry half = geometry_of(&whole, how);
    half.face_count /= 2;
    bxw_tree *part = NULL;
    assert_ok(bxw_tree_build_part(suite.context, &half, &suite.build_options, origin, &part,
                                  &last_error));
    adopt(suite.context, part);
    for (batch *each = queries; each < queries + COUNT_OF(queries); each++) {
        transform_batch(each, 50, offset);
        const answer *expected = ask_as(build_as(&whole, how), each, IN_DOUBLE);
        answer *found = ask_as(part, each, IN_DOUBLE);
        int compared = 0;
        for (int k = 0; k < each->count; k++) {
            const bool is_in_part = expected[k].face < (double)half.face_count;
            found[k] = is_in_part ? found[k] : expected[k];
            compared += is_in_part && !is_miss(&expected[k]);
        }
        assert_true(compared > 50);
        assert_same_answers(each, found, expected);
    }
}

TEST(a_part_answers_as_the_whole_does) {
    assert_part_answers_as_whole(BXW_FLOAT64, xyz(500000, 5000000, 100), true);
    assert_part_answers_as_whole(BXW_FLOAT32, xyz(500000, 50000, 100), true);
    assert_part_answers_as_whole(BXW_FLOAT32, xyz(5, 0, 0), false);
}

TEST_ON(ONE_TREE, ranges_lie_within_a_mesh_of_any_size) {
    const int64_t counts[] = {0, 1, 17, (int64_t)1 << 40, INT64_MAX};
    for (int n = 0; n < COUNT_OF(counts); n++) {
        int64_t ranges[BXW_ORIGIN_SAMPLES][2];
        int64_t last = 0;
        bxw_origin_ranges(counts[n], ranges);
        for (int k = 0; k < BXW_ORIGIN_SAMPLES; k++) {
            assert_true(0 <= ranges[k][0] && ranges[k][0] <= ranges[k][1]);
            last = ranges[k][1] > last ? ranges[k][1] : last;
        }
        assert_true(last == counts[n]);
    }
}

TEST_ON(ONE_TREE, a_part_needs_a_finite_origin_and_a_build_that_waits) {
    const mesh cube = unit_cube();
    const bxw_geometry geometry = geometry_of(&cube, PLAIN);
    const bxw_origin nowhere = {true, {0, NAN, 0}};
    const bxw_build_options deferred = {.deferred = true};
    bxw_tree *tree = NULL;
    assert_fails(bxw_tree_build_part(suite.context, &geometry, NULL, nowhere, &tree, &last_error),
                 BXW_ERROR_ARGUMENT, "origin");
    assert_fails(bxw_tree_build_part(suite.context, &geometry, &deferred, (bxw_origin){0}, &tree,
                                     &last_error),
                 BXW_ERROR_ARGUMENT, "deferred");
}
