// The caller's allocators get all their memory back, whichever allocation fails.
#include "calls.h"
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

typedef struct ledger {
    int64_t host_bytes, device_bytes;
    int allocation_count;
    int failing_allocation; // counted from 1; 0 for none
} ledger;

static bool admit(ledger *book, int64_t *live_bytes, size_t bytes) {
    if (++book->allocation_count == book->failing_allocation) {
        return false;
    }
    *live_bytes += (int64_t)bytes;
    return true;
}

static void *allocate_host(void *user, size_t bytes, size_t alignment, void *stream) {
    (void)stream;
    ledger *book = user;
    if (!admit(book, &book->host_bytes, bytes)) {
        return NULL;
    }
    // The memory is dirty, so that the library cannot rely on zeros.
    const size_t padded = (bytes / alignment + 1) * alignment;
    void *memory = aligned_alloc(alignment, padded);
    return memory ? memset(memory, 0xcd, padded) : NULL;
}

static void release_host(void *user, void *pointer, size_t bytes, void *stream) {
    (void)stream;
    ((ledger *)user)->host_bytes -= (int64_t)bytes;
    free(pointer);
}

static void *allocate_device(void *user, size_t bytes, size_t alignment, void *stream) {
    assert_ptr_equal(stream, suite.context_options.stream);
    assert_in_range(alignment, 1, 256);
    ledger *book = user;
    return admit(book, &book->device_bytes, bytes) ? gpu.allocate(bytes) : NULL;
}

static void release_device(void *user, void *pointer, size_t bytes, void *stream) {
    ((ledger *)user)->device_bytes -= (int64_t)bytes;
    gpu.wait(stream);
    gpu.release(pointer);
}

static bxw_context_options options_with(ledger *book) {
    bxw_context_options options = suite.context_options;
    options.host_allocator = (bxw_allocator){allocate_host, release_host, book};
    options.device_allocator = (bxw_allocator){allocate_device, release_device, book};
    return options;
}

static int64_t bytes_on_device(const ledger *book) {
    return on_gpu() ? book->device_bytes : book->host_bytes;
}

TEST(building_and_destroying_trees_leaks_nothing) {
    ledger *book = scratch(1, sizeof *book);
    const bxw_context_options options = options_with(book);
    const mesh shape = stacked_triangles(1);
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    const size_t mark = lifetime_mark();
    bxw_context *context = new_context(&options);
    const ledger start = *book;
    for (int i = 0; i < sized(20, on_gpu() ? 300 : 100000); i++) {
        const size_t round = lifetime_mark();
        build_on(context, geometry, &suite.build_options);
        assert_true(bytes_on_device(book) > bytes_on_device(&start));
        release_to(round);
        assert_true(book->host_bytes == start.host_bytes &&
                    book->device_bytes == start.device_bytes);
    }
    release_to(mark);
    assert_true(book->host_bytes == 0 && book->device_bytes == 0);
}

TEST(a_tree_reports_the_bytes_that_it_holds) {
    enum { HANDLE_BYTES = 1024 }; // on the CPU, the handle comes from the same allocator
    ledger *book = scratch(1, sizeof *book);
    const bxw_context_options options = options_with(book);
    bxw_context *context = new_context(&options);
    const mesh shape = sphere(2000);
    const int64_t before = bytes_on_device(book);
    const bxw_tree *tree = build_on(context, geometry_of(&shape, PLAIN), &suite.build_options);
    const int64_t held = bytes_on_device(book) - before;
    assert_in_range(describe(tree).bytes, held - (on_gpu() ? 0 : HANDLE_BYTES), held);
}

typedef struct job {
    bxw_geometry geometry;
    call calls[QUERY_KIND_COUNT];
} job;

// Every call that allocates, up to the first that fails.
static bxw_status run_job(const job *work, ledger *book) {
    const bxw_context_options options = options_with(book);
    bxw_context *context = NULL;
    bxw_tree *tree = NULL;
    bxw_tree_info info;
    bxw_error *error = &last_error;
    const bool failed =
        bxw_context_create(&options, &context, error) ||
        bxw_tree_build(context, &work->geometry, &suite.build_options, &tree, error) ||
        bxw_tree_refit(context, tree, work->geometry.vertices, work->geometry.vertex_count,
                       error) ||
        bxw_tree_check(context, tree, error) || bxw_tree_validate(context, tree, error) ||
        bxw_tree_describe(context, tree, &info, error) ||
        issue_call(context, tree, &work->calls[RAYS], error) ||
        issue_call(context, tree, &work->calls[POINTS], error);
    bxw_context_destroy(context);
    bxw_tree_destroy(tree);
    return failed ? error->status : BXW_OK;
}

static void fail_each_allocation(int face_count, int point_count) {
    const mesh shape = soup(face_count);
    const batch rays = random_batch(RAYS, &shape, 8),
                points = random_batch(POINTS, &shape, point_count);
    const job work = {geometry_of(&shape, PLAIN),
                      {prepare_call(&rays, PLAIN), prepare_call(&points, PLAIN)}};
    ledger whole = {0};
    assert_ok(run_job(&work, &whole));
    assert_true(whole.allocation_count > 2 && whole.host_bytes == 0 && whole.device_bytes == 0);
    assert_same_answers(&points, read_answers(&work.calls[POINTS]),
                        baseline_answers(&shape, &points, PLAIN));
    for (int i = 1; i <= whole.allocation_count; i++) {
        note_case("allocation %d of %d", i, whole.allocation_count);
        ledger book = {.failing_allocation = i};
        assert_fails(run_job(&work, &book), BXW_ERROR_MEMORY, "memory");
        assert_true(book.host_bytes == 0 && book.device_bytes == 0);
    }
}

TEST(each_allocation_may_fail) {
    fail_each_allocation(20, 8);
}

TEST(each_allocation_of_a_large_job_may_fail) {
    fail_each_allocation(sized(20, 5000), sized(40000, 100000));
}

TEST(half_an_allocator_is_an_error) {
    bxw_context_options options = options_with(NULL);
    options.host_allocator.release = NULL;
    bxw_context *context = NULL;
    assert_fails(bxw_context_create(&options, &context, &last_error), BXW_ERROR_ARGUMENT, "alloc");
}
