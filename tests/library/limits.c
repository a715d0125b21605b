// The limits of docs/guarantees.md. A count past one is refused before any array is read, so the
// arrays here have one row.
#define _GNU_SOURCE

#include "ledger.h"

#include <boxwood/collide.h>
#include <boxwood/search.h>
#include <boxwood/solid.h>
#include <sys/mman.h>

static const float ROW[12];
static const uint32_t FACE[4];

static bxw_view repeated(const void *row, bxw_type type) {
    return (bxw_view){row, 0, sizeof(float), type, BXW_MEMORY_HOST};
}

static bxw_geometry many(bxw_shape shape, int64_t face_count, int64_t vertex_count) {
    return (bxw_geometry){.vertices = repeated(ROW, BXW_FLOAT32),
                          .vertex_count = vertex_count,
                          .indices = repeated(FACE, BXW_UINT32),
                          .face_count = face_count,
                          .shape = shape};
}

TEST_ON(ONE_TREE, a_build_past_a_limit_names_it_and_takes_no_memory) {
    const bxw_geometry half = many(BXW_SHAPE_TRIANGLES, BXW_MAX_FACES / 2 + 1, 1);
    const bxw_geometry rows = many(BXW_SHAPE_TRIANGLES, 1, (int64_t)1 << 31);
    const struct {
        bxw_geometry geometries[2];
        int64_t count;
        bxw_layout layout;
        const char *limit;
    } cases[] = {
        {{many(BXW_SHAPE_TRIANGLES, BXW_MAX_FACES + 1, 1)}, 1, 0, "1073741824"},
        {{many(BXW_SHAPE_QUADS, half.face_count, 1)}, 1, 0, "1073741824"},
        {{half, half}, 2, 0, "1073741824"},
        {{half}, 1, BXW_LAYOUT_COMPACT, "500000000"},
        {{many(BXW_SHAPE_TRIANGLES, 1, BXW_MAX_VERTICES + 1)}, 1, 0, "4294967295"},
        {{many(BXW_SHAPE_TETRAHEDRA, 1, BXW_MAX_VERTICES - 2)}, 1, 0, "4294967295"},
        {{rows, rows}, 2, 0, "4294967295"},
        {{rows}, BXW_MAX_GEOMETRIES + 1, 0, "134217728"},
    };
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const int allocations = book->allocation_count;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        note_case("%d", i);
        bxw_tree *tree = NULL;
        assert_fails(bxw_tree_build_joined(context, cases[i].geometries, cases[i].count,
                                           &(bxw_build_options){.layout = cases[i].layout}, &tree,
                                           &last_error),
                     BXW_ERROR_GEOMETRY, cases[i].limit);
        assert_int_equal(book->allocation_count, allocations);
    }
}

TEST_ON(ONE_TREE, a_query_past_a_limit_names_it) {
    const mesh cube = unit_cube();
    const bxw_tree *tree = build(&cube);
    const bxw_points points = {.count = 1, .positions = repeated(ROW, BXW_FLOAT32)};
    assert_fails(bxw_tree_nearest(suite.context, tree, &points, BXW_MAX_NEIGHBOURS + 1,
                                  &(bxw_found){0}, &last_error),
                 BXW_ERROR_ARGUMENT, "1073741824");
    const bxw_poses poses = {.matrices = repeated(ROW, BXW_FLOAT32)};
    assert_fails(bxw_tree_collide(suite.context, &(bxw_encounter){tree, tree, &poses, 1LL << 31},
                                  &(bxw_collisions){0}, &last_error),
                 BXW_ERROR_GEOMETRY, "2147483647");
    bxw_pattern *pattern = NULL;
    assert_fails(bxw_pattern_create(suite.context,
                                    &(bxw_pattern_options){.width = 1 << 16, .height = 1 << 16},
                                    &pattern, &last_error),
                 BXW_ERROR_ARGUMENT, "67108864");
}

static const size_t ALL_VERTICES_BYTES = (BXW_MAX_VERTICES + 2) * sizeof(float);

static void unmap_vertices(void *rows) {
    munmap(rows, ALL_VERTICES_BYTES);
}

// The rows overlap, and only the last page is touched.
TEST_ON(CPU_ONLY | ONE_TREE, a_face_may_use_the_last_of_the_most_vertices) {
    float *rows = mmap(NULL, ALL_VERTICES_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(rows != MAP_FAILED);
    defer(unmap_vertices, rows);
    const uint32_t last = BXW_MAX_VERTICES - 1, face[] = {0, last - 1, last};
    rows[last + 1ULL] = 4; // z of the one, and y of the other
    const bxw_geometry geometry = {
        .vertices = {rows, sizeof *rows, sizeof *rows, BXW_FLOAT32, BXW_MEMORY_HOST},
        .vertex_count = BXW_MAX_VERTICES,
        .indices = bxw_host_view(face, BXW_UINT32, 3),
        .face_count = 1};
    const bxw_tree *tree = build_on(suite.context, geometry, &suite.build_options);
    assert_exactly(ask_one(tree, RAYS, ray(xyz(3, 1, 1), xyz(-1, 0, 0))).value, 3);
}

// Returns the most memory that the call held.
static int64_t count_inside_cube(int side, int slabs) {
    const mesh cube = unit_cube();
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const double step = 2.0 / side, first = step / 2 - 0.5;
    const bxw_grid grid = {.origin = {first, first, first},
                           .spacing = {step, step, step},
                           .shape = {(int64_t)slabs * side, side, side}};
    const size_t cells = (size_t)slabs * side * side * side;
    float *found = scratch(cells, sizeof *found);
    assert_ok(bxw_tree_distance_grid(
        context, build_on(context, geometry_of(&cube, PLAIN), &suite.build_options), &grid,
        bxw_host_view(found, BXW_FLOAT32, 1), &last_error));
    int inside = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        inside += found[cell] < 0;
    }
    assert_int_equal(inside, side * side * side / 8);
    return book->peak_bytes;
}

TEST_ON(ONE_TREE, the_scratch_of_a_grid_stops_growing) {
    if (suite.small) {
        skip();
    }
    const size_t mark = lifetime_mark();
    const int64_t one = count_inside_cube(256, 1);
    release_to(mark);
    assert_true(count_inside_cube(256, 4) <= 3 * one); // a GPU holds up to three chunks of output
}

TEST_ON(CPU_ONLY | ONE_TREE, a_build_of_any_quality_holds_at_most_160_bytes_a_face) {
    const mesh shape = sphere(20000);
    for (bxw_quality quality = BXW_QUALITY_LOW; quality <= BXW_QUALITY_HIGH; quality++) {
        ledger *book = NULL;
        bxw_context *context = counted_context(&book);
        build_on(context, geometry_of(&shape, PLAIN), &(bxw_build_options){.quality = quality});
        assert_in_range(book->peak_bytes / shape.face_count, 48, 159);
    }
}
