// However arrays are typed, strided or placed, the answers are those of packed host arrays.
#include "calls.h"

#include <string.h>
#include <sys/mman.h>

static void check_format(const mesh *shape, format how) {
    const format packed = {.real = how.real, .real_output = how.real_output};
    bxw_tree *tree = build_as(shape, how);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = random_batch(kind, shape, 70);
        for (int i = 0; i < queries.count; i += 3) {
            queries.queries[i].t_min = 0.0625;
            queries.queries[i].limit = 0.5;
            queries.queries[i].ignore = i;
        }
        assert_same_answers(&queries, ask_as(tree, &queries, how),
                            baseline_answers(shape, &queries, packed));
        refit(tree, shape, how);
    }
}

static void check_arrangements(placement where) {
    const mesh shape = sphere(150);
    for (arrangement order = 0; order < ARRANGEMENT_COUNT; order++) {
        note_case("arrangement %d", order);
        check_format(&shape, (format){.arrangement = order, .placement = where});
        check_format(&shape, (format){BXW_FLOAT64, BXW_FLOAT64, BXW_INT64, order, where, 0, 0});
    }
}

TEST(strided_and_read_only_host_arrays_work) {
    check_arrangements(ON_HOST);
}

TEST_ON(GPU_ONLY, strided_device_arrays_work) {
    check_arrangements(ON_DEVICE);
}

TEST_ON(GPU_ONLY, host_and_device_arrays_mix_in_one_call) {
    check_arrangements(MIXED);
}

TEST_ON(ONE_TREE, a_stride_of_zero_repeats_one_value) {
    const mesh shape = sphere(150);
    const bxw_tree *tree = build(&shape);
    const batch rays = random_batch(RAYS, &shape, 100);
    const vec origin = {0.25, 0.25, 0.25};
    for (int i = 0; i < rays.count; i++) {
        rays.queries[i] = (query){.origin = origin,
                                  .limit = 1,
                                  .direction = rays.queries[i].direction,
                                  .t_min = 0.25,
                                  .ignore = 9};
    }
    call prepared = prepare_call(&rays, PLAIN);
    const float quarter = 0.25F;
    const double one = 1;
    const int16_t nine = 9;
    prepared.rays.origins = prepared.rays.t_min = (bxw_view){.data = &quarter};
    prepared.rays.t_max = (bxw_view){.data = &one, .type = BXW_FLOAT64};
    prepared.rays.ignore = (bxw_view){.data = &nine, .type = BXW_INT16};
    assert_same_answers(&rays, answers_to(suite.context, tree, &prepared), ask(tree, &rays));
}

TEST_ON(ONE_TREE, outputs_may_interleave_in_one_array_of_records) {
    const mesh shape = stacked_triangles(2);
    const float origins[2][3] = {{1, 1, 3}, {1, 1, -0.5F}}, down[3] = {0, 0, -1};
    struct {
        float t;
        int32_t own, face;
    } records[2] = {{.own = 7}, {.own = 8}};
    const bxw_rays rays = {.count = 2,
                           .origins = bxw_host_view(origins, BXW_FLOAT32, 3),
                           .directions = {down, 0, sizeof(float), BXW_FLOAT32, BXW_MEMORY_HOST}};
    const bxw_hits hits = {
        .t = {&records->t, sizeof *records, 0, BXW_FLOAT32, BXW_MEMORY_HOST},
        .face = {&records->face, sizeof *records, 0, BXW_INT32, BXW_MEMORY_HOST}};
    assert_ok(bxw_tree_raycast(suite.context, build(&shape), &rays, &hits, &last_error));
    for (int i = 0; i < 2; i++) {
        assert_close(records[i].t, i == 0 ? 3 : 0.5);
        assert_int_equal(records[i].face, i);
        assert_int_equal(records[i].own, 7 + i);
    }
}

// Unused vertices come first, so that the indices reach the type's top bit.
TEST(every_index_type_works) {
    static const struct {
        bxw_type type;
        int vertex_count;
    } cases[] = {{BXW_UINT8, 256},    {BXW_INT16, 32768}, {BXW_UINT16, 65536}, {BXW_INT32, 70000},
                 {BXW_UINT32, 70000}, {BXW_INT64, 70000}, {BXW_UINT64, 70000}};
    const mesh original = soup(50);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        note_case("type %d", cases[i].type);
        mesh shape = mesh_with_room(cases[i].vertex_count);
        shape.vertex_count = cases[i].vertex_count - original.vertex_count;
        for (int face = 0; face < original.face_count; face++) {
            add_triangle(&shape, mesh_triangle(&original, face));
        }
        assert_matches_baseline(suite.context, build_as(&shape, (format){.integer = cases[i].type}),
                                &original, 100);
    }
}

TEST(without_indices_each_three_vertices_are_a_face) {
    mesh shape = soup(300);
    bxw_geometry geometry = geometry_of(&shape, PLAIN);
    geometry.indices = (bxw_view){0};
    bxw_tree *tree = build_on(suite.context, geometry, &suite.build_options);
    assert_matches_baseline(suite.context, tree, &shape, 100);
    transform_mesh(&shape, -2, xyz(0, 0, 0));
    refit(tree, &shape, PLAIN);
    assert_matches_baseline(suite.context, tree, &shape, 100);
}

TEST_ON(ONE_TREE, an_ignored_face_beyond_32_bits_is_no_face) {
    const mesh shape = stacked_triangles(2);
    query asked = ray(xyz(1, 1, 3), xyz(0, 0, -1));
    asked.ignore = 0x1p32;
    assert_exactly(
        ask_as(build(&shape), &(batch){&asked, 1, RAYS}, (format){.integer = BXW_INT64})->face, 0);
}

TEST_ON(ONE_TREE, float64_outputs_round_to_the_float32_ones) {
    const mesh shape = soup(200);
    const bxw_tree *tree = build(&shape);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = random_batch(kind, &shape, 200);
        answer *wide = ask_as(tree, &queries, (format){.real_output = BXW_FLOAT64});
        for (answer *found = wide; found < wide + queries.count; found++) {
            found->value = to_float32(found->value);
            found->u = to_float32(found->u);
            found->v = to_float32(found->v);
            found->normal = rounded(found->normal);
            found->point = rounded(found->point);
        }
        assert_same_answers(&queries, wide, ask(tree, &queries));
    }
}

// One call for each output in turn must fill in what one call for all of them does.
TEST_ON(ONE_TREE, each_output_is_optional) {
    const mesh shape = soup(200);
    const bxw_tree *tree = build(&shape);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const batch queries = random_batch(kind, &shape, 100);
        const call whole = prepare_call(&queries, PLAIN);
        for (int i = 0; i < OUTPUT_COUNT; i++) {
            call part = {.kind = kind, .rays = whole.rays, .points = whole.points};
            part.outputs[i] = whole.outputs[i];
            assert_ok(issue_call(suite.context, tree, &part, &last_error));
        }
        assert_same_answers(&queries, read_answers(&whole), ask(tree, &queries));
    }
}

enum { FAR_ROW_COUNT = 3 };
static const int64_t FAR_STRIDE = ((int64_t)1 << 31) + 4096;

static void unmap_far_rows(void *start) {
    munmap(start, FAR_ROW_COUNT * FAR_STRIDE);
}

// Only the touched pages take memory.
TEST(offsets_beyond_32_bits_work) {
    char *rows = mmap(NULL, FAR_ROW_COUNT * FAR_STRIDE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(rows != MAP_FAILED);
    defer(unmap_far_rows, rows);
    const mesh shape = soup(1);
    bxw_geometry geometry = geometry_of(&shape, PLAIN);
    for (int row = 0; row < FAR_ROW_COUNT; row++) {
        memcpy(rows + row * FAR_STRIDE,
               (const char *)geometry.vertices.data + row * sizeof(float[3]), sizeof(float[3]));
    }
    geometry.vertices.data = rows;
    geometry.vertices.row_stride = FAR_STRIDE;
    assert_matches_baseline(suite.context, build_on(suite.context, geometry, &suite.build_options),
                            &shape, 50);
}

enum { FENCE_BYTES = 1 << 16 };

static void unmap_fenced(void *start) {
    munmap(start, (size_t)2 * FENCE_BYTES);
}

// A copy that ends where memory that cannot be read begins.
static const void *before_a_fence(const void *data, size_t bytes) {
    char *start =
        mmap(NULL, (size_t)2 * FENCE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(start != MAP_FAILED);
    defer(unmap_fenced, start);
    assert_int_equal(mprotect(start, FENCE_BYTES, PROT_READ | PROT_WRITE), 0);
    return memcpy(start + FENCE_BYTES - bytes, data, bytes);
}

TEST_ON(CPU_ONLY, nothing_is_read_past_the_last_vertex_or_index) {
    const mesh shape = sphere(300);
    for (bxw_type real = BXW_FLOAT32; real <= BXW_FLOAT64; real++) {
        bxw_geometry geometry = geometry_of(&shape, (format){.real = real});
        bxw_view *vertices = &geometry.vertices, *indices = &geometry.indices;
        vertices->data = before_a_fence(vertices->data, vertices->row_stride * shape.vertex_count);
        indices->data = before_a_fence(indices->data, indices->row_stride * shape.face_count);
        bxw_tree *tree = build_on(suite.context, geometry, &suite.build_options);
        assert_int_equal(bxw_tree_refit(suite.context, tree, *vertices, shape.vertex_count, NULL),
                         BXW_OK);
        assert_matches_baseline_in(real, suite.context, tree, &shape, 50);
    }
}

// The library works through a batch of this size in pieces. All the rays are one, but for `ignore`.
TEST_ON(ONE_TREE, a_batch_of_many_millions_keeps_its_rows_in_step) {
    const int count = sized(1000, 1 << 24) + 77;
    const mesh shape = stacked_triangles(1);
    query asked = ray(xyz(1, 1, 3), xyz(0, 0, -1));
    bxw_rays rays = prepare_call(&(batch){&asked, 1, RAYS}, PLAIN).rays;
    uint8_t *ignored = scratch(count, 1), *occluded = memset(scratch(count, 1), 2, count);
    for (int i = 0; i < count; i += 7) {
        ignored[i] = 1;
    }
    rays.count = count;
    rays.origins.row_stride = rays.directions.row_stride = 0;
    rays.ignore = bxw_host_view(ignored, BXW_UINT8, 1);
    assert_ok(bxw_tree_occluded(suite.context, build(&shape), &rays,
                                bxw_host_view(occluded, BXW_UINT8, 1), &last_error));
    assert_true(memcmp(occluded, ignored, count) == 0);
}
