// The tests' own use of the CUDA runtime, real or emulated. In a build without CUDA, where no test
// runs on a GPU, the functions are NULL.
#ifndef TESTS_GPU_H
#define TESTS_GPU_H

#include <stddef.h>

typedef struct gpu_runtime {
    void *(*allocate)(size_t bytes);
    void (*release)(void *pointer);
    void *(*allocate_pinned)(size_t bytes);
    void (*release_pinned)(void *pointer);
    // In either direction, and finished on return. It does not wait for non-blocking streams.
    void (*copy)(void *to, const void *from, size_t bytes);
    void (*queue_copy)(void *to, const void *from, size_t bytes, void *stream);
    void *(*create_stream)(void); // non-blocking
    void (*destroy_stream)(void *stream);
    void (*wait)(void *stream);
    int (*current_device)(void);
    void (*set_device)(int device);
} gpu_runtime;

extern const gpu_runtime gpu;

#define assert_cuda(call) assert_string_equal(cudaGetErrorString(call), "no error")

#endif
