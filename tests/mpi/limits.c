// Traffic, memory, and errors, which must come back on all ranks.
#include "ledger.h"
#include "random.h"
#include "signs.h"
#include "world.h"

#include <stdio.h>

static const setup CURVE = {.options.placement = BXW_MPI_CURVE, .faces = IN_TURN};

static bool is_last(void) {
    return world_rank == world_size - 1;
}

static batch points_near(vec centre, double reach, int count) {
    const batch points = batch_with_room(POINTS, count);
    for (int k = 0; k < count; k++) {
        points.queries[k] = point(centre.x ? along(centre, random_vec(), reach)
                                           : scale(unit(random_vec()), 1 + reach));
    }
    return points;
}

TEST_ON(ONE_TREE, a_curve_gives_even_shares_and_few_visits_despite_a_stray_face) {
    const mesh ball = sphere(8000);
    mesh shape = mesh_with_room(ball.face_count + 1);
    for (int face = 0; face < ball.face_count; face++) {
        add_triangle(&shape, mesh_triangle(&ball, face));
    }
    add_triangle(&shape, (triangle){xyz(1e20, 0, 0), xyz(1e20, 1, 0), xyz(1e20, 0, 1)});
    const tree_pair trees = build_pair(&shape, CURVE);
    const batch points = points_near(xyz(0, 0, 0), 0.01, 1000);
    assert_same_winners(&trees, &points);
    const bxw_mpi_info info = bxw_mpi_tree_describe(trees.shared);
    assert_near((double)info.own_face_count, (double)shape.face_count / world_size, 2);
    assert_int_equal(world_total(info.traffic.query_count, MPI_SUM), points.count);
    assert_in_range(world_total(info.traffic.visit_count, MPI_SUM), 1000, 1300);
    assert_true((world_total(info.traffic.forwarded_count, MPI_SUM) > 0) == (world_size > 1));
}

TEST_ON(ONE_TREE, a_mesh_that_fits_is_replicated_and_its_queries_send_nothing) {
    const mesh shape = sphere(400);
    const tree_pair trees = build_pair(&shape, (setup){0});
    const bxw_mpi_info before = bxw_mpi_tree_describe(trees.shared);
    assert_int_equal(before.placement, BXW_MPI_REPLICATE);
    assert_int_equal(before.own_face_count, shape.face_count);
    const batch points = random_batch(POINTS, &shape, 100);
    assert_same_signs(&trees, &points, 0);
    assert_same_neighbours(&trees, (search){NEAREST, points, .k = 3}, 0);
    assert_int_equal(bxw_mpi_tree_describe(trees.shared).traffic.sent_bytes,
                     before.traffic.sent_bytes);
}

typedef struct gauge {
    int64_t bytes, peak;
} gauge;

static void *gauge_allocate(void *user, size_t bytes, size_t alignment, void *stream) {
    (void)alignment, (void)stream;
    gauge *meter = user;
    meter->bytes += (int64_t)bytes;
    meter->peak = meter->bytes > meter->peak ? meter->bytes : meter->peak;
    return malloc(bytes);
}

static void gauge_release(void *user, void *pointer, size_t bytes, void *stream) {
    (void)stream;
    ((gauge *)user)->bytes -= (int64_t)bytes;
    free(pointer);
}

// From the centre, every rank has a face to offer.
TEST_ON(ONE_TREE | CPU_ONLY, memory_is_bounded_when_all_ask_one_rank_or_every_rank) {
    enum { ROUND = 1 << 14, COUNT = 8000 };
    gauge *meter = scratch(1, sizeof *meter);
    setup plan = CURVE;
    plan.options.round_bytes = ROUND;
    plan.options.allocator = (bxw_allocator){gauge_allocate, gauge_release, meter};
    const mesh shape = sphere(2000);
    const tree_pair trees = build_pair(&shape, plan);
    const int64_t held = meter->peak = meter->bytes;
    const batch corner = points_near(xyz(0.6, 0.6, 0.6), 0.05, COUNT);
    const batch centre = points_near(xyz(1e-9, 0, 0), 0.001, COUNT / 4);
    assert_same_winners(&trees, &corner);
    assert_same_winners(&trees, &centre);
    assert_same_neighbours(&trees, (search){NEAREST, centre, .k = 16}, 0);
    assert_same_neighbours(&trees, (search){WITHIN, corner, .radius = 0.2}, -1);
    assert_in_range(meter->peak - held, ROUND, (20 * ROUND) + (COUNT * sizeof(int64_t)));
    assert_int_equal(meter->bytes, held);
}

static bxw_status ask_everything(bxw_mpi_tree *tree, const call *rays, const call *points) {
    int64_t faces[64] = {0};
    const bxw_found found = {.face = bxw_host_view(faces, BXW_INT64, 1)};
    const bxw_hits hits = {.t = rays->outputs[OUTPUT_VALUE].view};
    const bxw_closest closest = {.distance = hits.t};
    const bxw_list list = {.capacity = COUNT_OF(faces)};
    bxw_error *error = &last_error;
    bxw_status status = bxw_mpi_raycast(tree, &rays->rays, &hits, error);
    for (bxw_sign sign = BXW_SIGN_WINDING; sign <= BXW_SIGN_SIDE && !status; sign++) {
        status = bxw_mpi_signed_distance(tree, &points->points, sign, &closest, error);
    }
    status = status ? status : bxw_mpi_winding_number(tree, &points->points, hits.t, error);
    status = status ? status : bxw_mpi_nearest(tree, &points->points, 2, &found, error);
    return status ? status : bxw_mpi_within(tree, &points->points, 0.5, &list, &found, error);
}

// Of the tree's own allocations and of its context's, on the last rank alone.
TEST_ON(ONE_TREE | CPU_ONLY, each_allocation_may_fail) {
    const mesh cube = unit_cube();
    const mesh shape = without_faces(&cube, 0, 1);
    const batch rays = random_batch(RAYS, &shape, 4);
    const batch points = random_batch(POINTS, &shape, 4);
    const call ray_call = prepare_call(&rays, IN_DOUBLE);
    const call point_call = prepare_call(&points, IN_DOUBLE);
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const ledger before = *book;
    char culprit[32];
    snprintf(culprit, sizeof culprit, world_size > 1 ? "(rank %d)" : "%.0d", world_size - 1);
    const bxw_mpi_placement placements[] = {BXW_MPI_CURVE, BXW_MPI_AUTO};
    for (int k = 0; k < COUNT_OF(placements); k++) {
        const bxw_mpi_options options = {placements[k],
                                         .allocator = options_with(book).host_allocator};
        const rank_part own = own_part(&shape, CURVE);
        bool refused = true;
        for (int failing = 1; refused; failing += sized(3, 1)) {
            note_case("placement %d, allocation %d", k, failing);
            book->allocation_count = 0;
            book->failing_allocation = is_last() ? failing : 0;
            bxw_mpi_tree *tree = NULL;
            bxw_status status = bxw_mpi_tree_build(MPI_COMM_WORLD, context, &own.geometry, own.ids,
                                                   &options, &tree, &last_error);
            status = status ? status : ask_everything(tree, &ray_call, &point_call);
            refused = world_total(is_last() && book->allocation_count >= failing, MPI_MAX);
            assert_fails(status, refused ? BXW_ERROR_MEMORY : BXW_OK, culprit);
            book->failing_allocation = 0;
            if (tree && failing % 16 == 0) {
                assert_ok(ask_everything(tree, &ray_call, &point_call));
            }
            bxw_mpi_tree_destroy(tree);
            assert_true(same_bytes(book, &before));
        }
    }
}

static void assert_build_is_refused(rank_part own, bxw_mpi_options options, bxw_status status,
                                    const char *words) {
    bxw_mpi_tree *tree = (bxw_mpi_tree *)&own;
    assert_fails(bxw_mpi_tree_build(MPI_COMM_WORLD, suite.context, &own.geometry, own.ids, &options,
                                    &tree, &last_error),
                 status, words);
    assert_null(tree);
}

TEST_ON(ONE_TREE, a_bad_part_on_one_rank_fails_the_build_on_all) {
    const mesh cube = unit_cube();
    const rank_part good = own_part(&cube, CURVE);
    rank_part own = good;
    own.geometry.vertex_count = is_last() ? 1 : own.geometry.vertex_count;
    assert_build_is_refused(own, CURVE.options, BXW_ERROR_GEOMETRY, "but the part has 1");
    own = good;
    own.geometry.shape = is_last() ? BXW_SHAPE_QUADS : BXW_SHAPE_TRIANGLES;
    assert_build_is_refused(own, CURVE.options, BXW_ERROR_ARGUMENT, "triangles or points");
    bxw_mpi_options options = CURVE.options;
    options.build.bin_count = is_last() ? 1000 : 0;
    assert_build_is_refused(good, options, BXW_ERROR_ARGUMENT, "bin_count");
    if (world_size > 1) {
        options = (bxw_mpi_options){.placement = is_last() ? BXW_MPI_REPLICATE : BXW_MPI_CURVE};
        assert_build_is_refused(good, options, BXW_ERROR_ARGUMENT, "differ in their placement");
        setup mixed = CURVE;
        mixed.vertex_type = is_last() ? BXW_FLOAT64 : BXW_FLOAT32;
        assert_build_is_refused(own_part(&cube, mixed), CURVE.options, BXW_ERROR_ARGUMENT, "type");
    }
    int64_t *last_id = (int64_t *)good.ids.data + good.geometry.face_count - 1;
    *last_id = is_last() ? 0 : *last_id;
    assert_build_is_refused(good, CURVE.options, BXW_ERROR_ARGUMENT, "two faces have the id 0");
    *last_id = is_last() ? -5 : *last_id;
    assert_build_is_refused(good, CURVE.options, BXW_ERROR_ARGUMENT, "negative id -5");
}

typedef struct growing {
    bxw_found found;
    bool refuses;
} growing;

static bool grow(void *user, int64_t total) {
    growing *list = user;
    list->found.face = bxw_host_view(scratch((size_t)total, sizeof(int64_t)), BXW_INT64, 1);
    return !list->refuses;
}

TEST_ON(ONE_TREE, a_bad_query_on_one_rank_fails_on_all_and_the_tree_still_works) {
    const mesh cube = unit_cube();
    for (bxw_mpi_placement way = BXW_MPI_REPLICATE; way <= BXW_MPI_CURVE; way++) {
        const tree_pair trees = build_pair(&cube, (setup){.options.placement = way, .named = true});
        bxw_mpi_tree *tree = trees.shared;
        bxw_error *error = &last_error;
        const batch queries = random_batch(POINTS, &cube, 10);
        const bxw_points points = prepare_call(&queries, PLAIN).points;
        const bxw_points missing = {.count = is_last()};
        int32_t narrow[10] = {0};
        const bxw_closest short_ids = {.face =
                                           bxw_host_view(is_last() ? narrow : NULL, BXW_INT32, 1)};
        const bxw_closest resident = {
            .distance = bxw_device_view(is_last() ? narrow : NULL, BXW_FLOAT32, 1)};
        assert_fails(bxw_mpi_closest_point(tree, &missing, &(bxw_closest){0}, error),
                     BXW_ERROR_ARGUMENT, "positions is NULL");
        assert_fails(bxw_mpi_closest_point(tree, &points, &short_ids, error), BXW_ERROR_ARGUMENT,
                     "face must be int64");
        assert_fails(bxw_mpi_closest_point(tree, &points, &resident, error), BXW_ERROR_ARGUMENT,
                     "host memory");
        assert_fails(bxw_mpi_nearest(tree, &points, !is_last(), &(bxw_found){0}, error),
                     BXW_ERROR_ARGUMENT, "k is 0");
        if (world_size > 1) {
            assert_fails(bxw_mpi_nearest(tree, &points, 1 + is_last(), &(bxw_found){0}, error),
                         BXW_ERROR_ARGUMENT, "differ in k");
            assert_fails(is_last() ? bxw_mpi_occluded(tree, &(bxw_rays){0}, (bxw_view){0}, error)
                                   : bxw_mpi_closest_point(tree, &points, &(bxw_closest){0}, error),
                         BXW_ERROR_ARGUMENT, "differ in the call");
        }
        growing room = {.refuses = is_last()};
        const bxw_list list = {.reserve = grow, .user = &room};
        assert_fails(bxw_mpi_within(tree, &points, INFINITY, &list, &room.found, error),
                     BXW_ERROR_MEMORY, "reserve");
        room.refuses = false;
        assert_ok(bxw_mpi_within(tree, &points, INFINITY, &list, &room.found, error));
        assert_true(((const int64_t *)room.found.face.data)[(10 * 12) - 1] >= (int64_t)1 << 40);
        assert_same_winners(&trees, &queries);
    }
}

TEST_ON(ONE_TREE, ranks_take_the_devices_in_turn_or_all_fail) {
    bxw_context_options options = {
        .device = {suite.context_options.device.kind, on_gpu() ? -1 : 0}};
    bxw_context *context = NULL;
    assert_ok(bxw_mpi_context_create(MPI_COMM_WORLD, &options, &context, &last_error));
    int count = 1;
    assert_true(!on_gpu() || bxw_cuda_device_count(&count, NULL) == BXW_OK);
    const size_t mark = lifetime_mark();
    bxw_tree_info info;
    assert_ok(
        bxw_tree_describe(context, build_on(context, (bxw_geometry){0}, NULL), &info, &last_error));
    assert_int_equal(info.device.index, world_rank % count);
    release_to(mark);
    bxw_context_destroy(context);
    options.device = is_last() ? (bxw_device){BXW_DEVICE_CUDA, 1000} : options.device;
    assert_fails(bxw_mpi_context_create(MPI_COMM_WORLD, &options, &context, &last_error),
                 BXW_ERROR_NO_DEVICE, "");
    assert_null(context);
}
