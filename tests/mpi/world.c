#include "world.h"

#include "signs.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

int world_rank, world_size;

static void name_the_case(int signal_number) {
    (void)signal_number;
    // NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): it returns a pointer.
    const char *name = noted_case();
    if (write(STDERR_FILENO, name, strlen(name)) < 0) {
        _exit(EXIT_FAILURE);
    }
}

static void leave_world(void) {
    MPI_Finalize();
}

// A rank that fails a test must end the job, as the others would wait for it.
__attribute__((constructor)) static void join_world(void) {
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    signal(SIGABRT, name_the_case);
    atexit(leave_world);
}

int64_t world_total(int64_t value, MPI_Op how) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, how, MPI_COMM_WORLD);
    return value;
}

static bool is_own(int index, int count, dealing way) {
    const int owners[] = {[IN_RUNS] = (int)((int64_t)index * world_size / count),
                          [IN_TURN] = index % world_size,
                          [TO_LAST] = world_size - 1};
    return owners[way] == world_rank;
}

static double id_of(setup plan, double face) {
    return plan.named && face >= 0 ? 0x1p40 + (face * 1000003) : face;
}

static bxw_geometry shaped(const mesh *shape, setup plan) {
    bxw_geometry geometry = geometry_of(shape, (format){.real = plan.vertex_type});
    geometry.shape = plan.shape;
    geometry.flags = plan.flags;
    return geometry;
}

rank_part own_part(const mesh *shape, setup plan) {
    mesh own = *shape;
    own.faces = scratch(shape->face_count, sizeof *own.faces);
    own.face_count = 0;
    int64_t *ids = scratch(shape->face_count, sizeof *ids);
    for (int turn = 0; turn < shape->face_count; turn++) {
        const int face = plan.named ? shape->face_count - 1 - turn : turn;
        if (is_own(face, shape->face_count, plan.faces)) {
            ids[own.face_count] = (int64_t)id_of(plan, face);
            memcpy(own.faces[own.face_count++], shape->faces[face], sizeof *own.faces);
        }
    }
    if (!own.face_count) {
        return (rank_part){.geometry.shape = plan.shape};
    }
    const bool needs_ids = plan.named || plan.faces == IN_TURN;
    return (rank_part){shaped(&own, plan), bxw_host_view(needs_ids ? ids : NULL, BXW_INT64, 1)};
}

static void destroy_shared(void *tree) {
    bxw_mpi_tree_destroy(tree);
}

tree_pair build_pair(const mesh *shape, setup plan) {
    const rank_part own = own_part(shape, plan);
    plan.options.build = suite.build_options;
    tree_pair trees = {plan, build_on(suite.context, shaped(shape, plan), NULL), NULL};
    trees.plan.how.integer = plan.named ? BXW_INT64 : plan.how.integer;
    trees.plan.how.omitted |= 1U << OUTPUT_STEPS;
    assert_ok(bxw_mpi_tree_build(MPI_COMM_WORLD, suite.context, &own.geometry, own.ids,
                                 &plan.options, &trees.shared, &last_error));
    defer(destroy_shared, trees.shared);
    return trees;
}

batch share_of(const batch *queries, dealing way) {
    batch own = {scratch(queries->count, sizeof(query)), 0, queries->kind};
    for (int k = 0; k < queries->count; k++) {
        if (is_own(k, queries->count, way)) {
            own.queries[own.count++] = queries->queries[k];
        }
    }
    return own;
}

static void rename_faces(setup plan, answer *answers, int count) {
    for (int k = 0; k < count; k++) {
        answers[k].face = id_of(plan, answers[k].face);
    }
}

void assert_same_winners(const tree_pair *trees, const batch *queries) {
    const batch own = share_of(queries, trees->plan.queries);
    answer *expected = ask_as(trees->whole, &own, trees->plan.how);
    rename_faces(trees->plan, expected, own.count);
    for (int k = 0; k < own.count; k++) {
        own.queries[k].ignore = id_of(trees->plan, own.queries[k].ignore);
    }
    const call asked = prepare_call(&own, trees->plan.how);
    const bxw_hits hits = hits_of(&asked);
    const bxw_closest closest = {hits.t,       hits.face,   asked.outputs[OUTPUT_POINT].view,
                                 hits.uv,      hits.normal, hits.geometry,
                                 hits.instance};
    if (own.kind == RAYS) {
        assert_ok(bxw_mpi_raycast(trees->shared, &asked.rays, &hits, &last_error));
        assert_ok(bxw_mpi_occluded(trees->shared, &asked.rays, asked.outputs[OUTPUT_OCCLUDED].view,
                                   &last_error));
    } else {
        assert_ok(bxw_mpi_closest_point(trees->shared, &asked.points, &closest, &last_error));
    }
    assert_same_answers(&own, read_answers(&asked), expected);
}

void assert_same_neighbours(const tree_pair *trees, search asked, int capacity) {
    asked.queries = share_of(&asked.queries, trees->plan.queries);
    const lists expected = search_on(suite.context, trees->whole, asked, trees->plan.how);
    rename_faces(trees->plan, expected.items, expected.count);
    capacity = capacity < 0 ? expected.count + 3 : capacity;
    const search_call prepared = prepare_search(asked, capacity, trees->plan.how);
    const bxw_hits hits = hits_of(&prepared.items);
    const bxw_found found = {hits.face, hits.t, hits.geometry, hits.instance};
    const bxw_points *points = &prepared.inputs.points;
    int64_t total = expected.count;
    const bxw_list list = {.offsets = prepared.offsets.view, .capacity = capacity, .total = &total};
    assert_ok(
        asked.kind == NEAREST
            ? bxw_mpi_nearest(trees->shared, points, asked.k, &found, &last_error)
            : bxw_mpi_within(trees->shared, points, asked.radius, &list, &found, &last_error));
    assert_int_equal(total, expected.count);
    assert_same_lists(read_lists(&prepared), expected);
}

int assert_same_signs(const tree_pair *trees, const batch *points, double tolerance) {
    const batch own = share_of(points, trees->plan.queries);
    const signs *expected = ask_signs(trees->whole, &own, trees->plan.how);
    sign_call asked = prepare_signs(&own, trees->plan.how);
    signs *found = scratch(own.count, sizeof *found);
    const table by_winding = {&found->by_winding, sizeof *found, own.count, 1};
    const table by_side = {&found->by_side, sizeof *found, own.count, 1};
    const bxw_closest closest = {.distance = asked.outputs[0].view};
    for (bxw_sign sign = BXW_SIGN_WINDING; sign <= BXW_SIGN_SIDE; sign++) {
        assert_ok(
            bxw_mpi_signed_distance(trees->shared, &asked.points, sign, &closest, &last_error));
        read_array(asked.outputs, sign == BXW_SIGN_SIDE ? by_side : by_winding);
    }
    asked.points.max_distance = (bxw_view){0};
    assert_ok(bxw_mpi_winding_number(trees->shared, &asked.points, closest.distance, &last_error));
    read_array(asked.outputs, (table){&found->winding, sizeof *found, own.count, 1});
    int inside = 0;
    for (int k = 0; k < own.count; k++) {
        const double winding = expected[k].winding;
        // An open mesh's number has no one value on the surface.
        const bool is_open_surface = tolerance > 0 && expected[k].distance < 1e-5;
        assert_exactly(found[k].by_side, expected[k].by_side);
        assert_exactly(fabs(found[k].by_winding), expected[k].distance);
        if (isnan(winding)) {
            assert_true(isnan(found[k].winding));
        } else if (!is_open_surface) {
            assert_near(found[k].winding, winding, tolerance);
        }
        if (!is_open_surface && !(fabs(fabs(winding) - 0.5) < 2 * tolerance)) {
            assert_exactly(found[k].by_winding, expected[k].by_winding);
        }
        inside += found[k].by_winding < 0;
    }
    return (int)world_total(inside, MPI_SUM);
}
