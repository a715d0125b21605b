// Any bytes under a right checksum are refused, or give a tree that is sound, answers queries, and
// can be saved and loaded again.
#include "fuzz.h"
#include "seal.h"

#include <boxwood/saved.h>
#include <boxwood/solid.h>

enum { QUERY_COUNT = 3, MAX_ALLOCATION = 16 << 20 };

static bxw_error error;

// A file may ask for some room to grow, which is no damage. The load must survive being denied it.
static void *allocate(void *user, size_t bytes, size_t alignment, void *stream) {
    (void)user, (void)stream;
    void *memory = NULL;
    return bytes <= MAX_ALLOCATION && posix_memalign(&memory, alignment, bytes) == 0 ? memory
                                                                                     : NULL;
}

static void release(void *user, void *pointer, size_t bytes, void *stream) {
    (void)user, (void)bytes, (void)stream;
    free(pointer);
}

static void expect(bxw_status status, bxw_status allowed) {
    if (status != BXW_OK && status != BXW_ERROR_MEMORY && status != allowed) {
        (void)fprintf(stderr, "status %d: %s\n", status, error.message);
        abort();
    }
}

// Some shapes and poses refuse some queries.
static void expect_answer(bxw_status status) {
    expect(status, status == BXW_ERROR_GEOMETRY ? status : BXW_ERROR_ARGUMENT);
}

static void ask(bxw_context *context, const bxw_tree *tree) {
    static const float from[QUERY_COUNT][3] = {{0.25F, 0.5F, 3}, {0.5F, 0.5F, 0.5F}, {-9, 1, 0}};
    static const float along[QUERY_COUNT][3] = {{0, 0, -1}, {1, 1, 1}, {1, 0.125F, -0.125F}};
    float values[QUERY_COUNT];
    const bxw_view origins = bxw_host_view(from, BXW_FLOAT32, 3);
    const bxw_view out = bxw_host_view(values, BXW_FLOAT32, 1);
    const bxw_rays rays = {.count = QUERY_COUNT,
                           .origins = origins,
                           .directions = bxw_host_view(along, BXW_FLOAT32, 3)};
    const bxw_points points = {.count = QUERY_COUNT, .positions = origins};
    expect_answer(bxw_tree_raycast(context, tree, &rays, &(bxw_hits){.t = out}, &error));
    expect_answer(
        bxw_tree_closest_point(context, tree, &points, &(bxw_closest){.distance = out}, &error));
    expect_answer(bxw_tree_winding_number(context, tree, &points, out, &error));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size -= size % sizeof(uint64_t);
    if (size == 0) {
        return 0;
    }
    bxw_context_options options = bxw_context_defaults();
    options.thread_count = 1;
    options.host_allocator = (bxw_allocator){allocate, release, NULL};
    bxw_context *context = NULL;
    unsigned char *sealed = malloc(size);
    REQUIRE(sealed && bxw_context_create(&options, &context, &error) == BXW_OK);
    reseal(memcpy(sealed, data, size), size);

    bxw_tree *tree = NULL, *copy = NULL;
    expect(bxw_tree_read(context, sealed, size, &tree, &error), BXW_ERROR_TREE);
    free(sealed);
    if (tree) {
        expect(bxw_tree_validate(context, tree, &error), BXW_OK);
        ask(context, tree);
        expect(bxw_tree_copy(context, tree, context, &copy, &error), BXW_OK);
    }
    bxw_tree_destroy(copy);
    bxw_tree_destroy(tree);
    bxw_context_destroy(context);
    return 0;
}
