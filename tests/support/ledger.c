#include "ledger.h"

#include "gpu.h"

#include <stdlib.h>
#include <string.h>

static bool admit(ledger *book, int64_t *live_bytes, size_t bytes) {
    if (++book->allocation_count == book->failing_allocation) {
        return false;
    }
    *live_bytes += (int64_t)bytes;
    const int64_t held = book->host_bytes + book->device_bytes;
    book->peak_bytes = held > book->peak_bytes ? held : book->peak_bytes;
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

bxw_context_options options_with(ledger *book) {
    bxw_context_options options = suite.context_options;
    options.host_allocator = (bxw_allocator){allocate_host, release_host, book};
    options.device_allocator = (bxw_allocator){allocate_device, release_device, book};
    return options;
}

int64_t bytes_on_device(const ledger *book) {
    return on_gpu() ? book->device_bytes : book->host_bytes;
}

bxw_context *counted_context(ledger **book) {
    *book = scratch(1, sizeof **book);
    const bxw_context_options options = options_with(*book);
    return new_context(&options);
}

bool same_bytes(const ledger *book, const ledger *other) {
    return book->host_bytes == other->host_bytes && book->device_bytes == other->device_bytes;
}
