#include "meter.h"

#include "../gpu.h"
#include "../support.h"

#include <stdlib.h>

static void *counted(meter *counts, void *pointer, size_t bytes) {
    counts->live_bytes += pointer ? bytes : 0;
    if (counts->live_bytes > counts->peak_bytes) {
        counts->peak_bytes = counts->live_bytes;
    }
    return pointer;
}

static void *allocate_on_host(void *user, size_t bytes, size_t alignment, void *stream) {
    (void)stream;
    size_t whole_bytes = (bytes + alignment - 1) / alignment * alignment;
    return counted(user, aligned_alloc(alignment, whole_bytes), bytes);
}

static void release_on_host(void *user, void *pointer, size_t bytes, void *stream) {
    (void)stream;
    ((meter *)user)->live_bytes -= bytes;
    free(pointer);
}

bxw_allocator metered_host_allocator(meter *counts) {
    return (bxw_allocator){allocate_on_host, release_on_host, counts};
}

#ifdef BENCH_CUDA
static void *allocate_on_gpu(void *user, size_t bytes, size_t alignment, void *stream) {
    (void)alignment;
    void *pointer;
    return cudaMallocAsync(&pointer, bytes, stream) == cudaSuccess ? counted(user, pointer, bytes)
                                                                   : NULL;
}

static void release_on_gpu(void *user, void *pointer, size_t bytes, void *stream) {
    ((meter *)user)->live_bytes -= bytes;
    cudaFreeAsync(pointer, stream);
}
#endif

bxw_context *metered_context(bxw_context_options settings, meter *counts) {
    if (settings.device.kind == BXW_DEVICE_CPU) {
        settings.host_allocator = metered_host_allocator(counts);
    }
#ifdef BENCH_CUDA
    if (settings.device.kind == BXW_DEVICE_CUDA) {
        ON_GPU(gpu_keep_pool_warm(settings.device.index));
        settings.device_allocator = (bxw_allocator){allocate_on_gpu, release_on_gpu, counts};
    }
#endif
    bxw_context *context;
    bxw_error error;
    require(bxw_context_create(&settings, &context, &error), &error);
    return context;
}
