// Host arrays that are large enough to stream to a GPU, through many buffers and several chunks.
#include "gpu.h"
#include "ledger.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

// More chunks than have room on the device at once, and a ragged one.
enum { RAY_COUNT = (4 << 19) + 12345, FACE_COUNT = 3 };

typedef struct ray_row {
    float origin[3], direction[3];
} ray_row;

typedef struct hit_row {
    float t, untouched;
    int32_t face;
} hit_row;

typedef struct cast {
    const bxw_tree *tree;
    bxw_context *context;
    bxw_rays rays;
    bxw_hits hits;
    int shift;
    bxw_status status;
} cast;

static void *pageable(size_t bytes) {
    return scratch(bytes, 1);
}

static void *pinned(size_t bytes) {
    return memset(defer(gpu.release_pinned, gpu.allocate_pinned(bytes)), 0, bytes);
}

static void *row_of(bxw_view view, int64_t row) {
    return (char *)view.data + (row * view.row_stride);
}

// Each ray starts at a height of its own, over the faces or, one in 61, under the first.
static float height_of(const cast *work, int64_t row) {
    return row % 61 ? (float)(row + work->shift) : -0.25F;
}

// Few rays are aimed at the faces, which keeps the emulator quick.
static bool is_aimed(int64_t row) {
    return row % 7 == 0 || !suite.small;
}

static cast cast_in(void *(*allocate)(size_t), bool interleaved, int shift) {
    const mesh shape = stacked_triangles(FACE_COUNT);
    cast work = {.tree = build(&shape), .context = suite.context, .shift = shift};
    float *inputs = allocate(RAY_COUNT * sizeof(ray_row));
    float *outputs = allocate(RAY_COUNT * sizeof(hit_row));
    const int64_t apart = interleaved ? 1 : RAY_COUNT;
    work.rays = (bxw_rays){
        .count = RAY_COUNT,
        .origins = bxw_host_view(inputs, BXW_FLOAT32, interleaved ? 6 : 3),
        .directions = bxw_host_view(inputs + (3 * apart), BXW_FLOAT32, interleaved ? 6 : 3)};
    work.hits =
        (bxw_hits){.t = bxw_host_view(outputs, BXW_FLOAT32, interleaved ? 3 : 1),
                   .face = bxw_host_view(outputs + (2 * apart), BXW_INT32, interleaved ? 3 : 1)};
    for (int64_t row = 0; row < RAY_COUNT; row++) {
        const ray_row own = {{1, 1, height_of(&work, row)}, {0, 0, is_aimed(row) ? -1 : 0}};
        memcpy(row_of(work.rays.origins, row), own.origin, sizeof own.origin);
        memcpy(row_of(work.rays.directions, row), own.direction, sizeof own.direction);
    }
    return work;
}

static void *run_cast(void *argument) {
    cast *work = argument;
    work->status = bxw_tree_raycast(work->context, work->tree, &work->rays, &work->hits, NULL);
    return NULL;
}

static void assert_all_hit(const cast *work) {
    assert_int_equal(work->status, BXW_OK);
    const int64_t apart =
        ((const float *)work->hits.face.data - (const float *)work->hits.t.data) / 2;
    int64_t right = 0;
    for (int64_t row = 0; row < work->rays.count; row++) {
        const float height = height_of(work, row), *t = row_of(work->hits.t, row);
        const int face = is_aimed(row) ? height < 0 : -1;
        right += *(const int32_t *)row_of(work->hits.face, row) == face && t[apart] == 0 &&
                 *t == (face < 0 ? INFINITY : height + (float)face);
    }
    assert_int_equal(right, work->rays.count);
}

TEST_ON(GPU_ONLY | ONE_TREE, rows_come_back_in_their_places_from_any_host_memory) {
    for (int way = 0; way < 4; way++) {
        note_case("%s, %s", way & 1 ? "pinned" : "pageable", way & 2 ? "interleaved" : "packed");
        const size_t mark = lifetime_mark();
        cast work = cast_in(way & 1 ? pinned : pageable, way & 2, way);
        run_cast(&work);
        assert_all_hit(&work);
        release_to(mark);
    }
}

TEST_ON(GPU_ONLY | ONE_TREE, host_arrays_mix_with_repeated_values_and_device_arrays) {
    cast work = cast_in(pageable, false, 0);
    const size_t bytes = RAY_COUNT * sizeof(float[3]);
    void *directions = defer(gpu.release, gpu.allocate(bytes));
    gpu.copy(directions, work.rays.directions.data, bytes);
    work.rays.directions = bxw_device_view(directions, BXW_FLOAT32, 3);
    const double t_max = 1e9;
    work.rays.t_max = (bxw_view){.data = &t_max, .type = BXW_FLOAT64};
    run_cast(&work);
    assert_all_hit(&work);
}

TEST_ON(GPU_ONLY | ONE_TREE, a_call_follows_the_streams_own_copy_into_its_input) {
    cast work = cast_in(pinned, true, 0);
    work.rays.count = 1000;
    const size_t bytes = RAY_COUNT * sizeof(ray_row);
    void *inputs = (void *)work.rays.origins.data, *saved = defer(gpu.release, gpu.allocate(bytes));
    gpu.copy(saved, inputs, bytes);
    memset(inputs, 0, bytes);
    gpu.queue_copy(inputs, saved, bytes, suite.context_options.stream);
    run_cast(&work);
    assert_all_hit(&work);
}

TEST_ON(ONE_TREE, threads_stream_through_one_context_at_once) {
    cast works[3];
    pthread_t threads[COUNT_OF(works)];
    for (int k = 0; k < COUNT_OF(works); k++) {
        works[k] = cast_in(pageable, k == 1, k);
        works[k].tree = works[0].tree;
        works[k].rays.count = sized(RAY_COUNT / 4, RAY_COUNT);
    }
    for (int k = 0; k < COUNT_OF(works); k++) {
        assert_int_equal(pthread_create(&threads[k], NULL, run_cast, &works[k]), 0);
    }
    for (int k = 0; k < COUNT_OF(works); k++) {
        pthread_join(threads[k], NULL);
    }
    for (int k = 0; k < COUNT_OF(works); k++) {
        assert_all_hit(&works[k]);
    }
}

static bool stop_at_third(void *user) {
    return ++*(int *)user == 3;
}

TEST_ON(GPU_ONLY | ONE_TREE, a_stream_that_is_stopped_or_trimmed_leaves_the_context_whole) {
    ledger *book;
    cast work = cast_in(pageable, false, 0);
    work.context = counted_context(&book);
    const ledger before = *book;
    book->failing_allocation = book->allocation_count + 1;
    run_cast(&work);
    assert_int_equal(work.status, BXW_ERROR_MEMORY);
    int asked = 0;
    bxw_context_set_stop_hook(work.context, stop_at_third, &asked);
    run_cast(&work);
    assert_int_equal(work.status, BXW_ERROR_STOPPED);
    assert_true(same_bytes(book, &before));
    // What the stopped call had in flight must not land in the next one.
    work.hits = cast_in(pageable, true, 0).hits;
    run_cast(&work);
    assert_all_hit(&work);
    assert_ok(bxw_context_trim(work.context, &last_error));
    work.hits = cast_in(pageable, false, 0).hits;
    work.rays.count = 1000;
    run_cast(&work);
    assert_all_hit(&work);
}

TEST_ON(GPU_ONLY | ONE_TREE, a_mesh_that_fills_many_buffers_arrives_whole) {
    enum { VERTEX_COUNT = 1500000, STEP = 1499 };
    const mesh faces = stacked_triangles(VERTEX_COUNT / 3 / STEP);
    mesh shape = {scratch(VERTEX_COUNT, sizeof(vec)), faces.faces, VERTEX_COUNT, faces.face_count};
    for (int k = 0; k < 3 * faces.face_count; k++) {
        shape.vertices[(size_t)k * STEP] = faces.vertices[k];
        shape.faces[k / 3][k % 3] = k * STEP;
    }
    for (arrangement how = PACKED; how <= FORTRAN_ORDER; how++) {
        const size_t mark = lifetime_mark();
        assert_matches_baseline(suite.context, build_as(&shape, (format){.arrangement = how}),
                                &shape, 300);
        release_to(mark);
    }
}
