// What the larger examples share: a device, its memory, a clock and simple meshes. An example
// cannot go on after an error, so errors end it.
#ifndef EXAMPLES_EXAMPLE_H
#define EXAMPLES_EXAMPLE_H

#include <boxwood/box.h>

#ifdef EXAMPLE_CUDA
#include <cuda_runtime_api.h>
#define ON_GPU(call) require_cuda(call)
void require_cuda(cudaError_t status);
#else
#define ON_GPU(call) fail("built without CUDA")
#endif

_Noreturn void fail(const char *message);
void require(bxw_status status, const bxw_error *error);

typedef struct example {
    bool on_gpu;
    int64_t size;
    void *stream;
    bxw_context *context;
} example;

typedef struct example_sizes {
    const char *name;
    int64_t on_cpu, on_gpu, most;
} example_sizes;

// Reads `cpu|cuda [SIZE]`. If the device is not there, it exits with status 77.
example example_start(int argc, char **argv, example_sizes sizes);
void example_wait(const example *run);
void example_finish(example *run);

// Zeroed host memory, for free().
void *allocate(size_t bytes);

// The array that the device works on: a copy on a GPU, and `host` itself on the CPU.
void *device_borrow(const example *run, void *host, size_t bytes);
// Waits, brings `host` up to date, and frees any copy.
void device_return(const example *run, void *host, void *device, size_t bytes);
// Rows that are `row_bytes` apart in such an array.
bxw_view device_rows(const example *run, const void *first, bxw_type type, size_t row_bytes);

double now_ms(void);

// The median of 21 times from a call of `work` until the device is idle.
double median_ms(const example *run, void (*work)(void *state), void *state);

// A mesh of triangles (count, 3) int32, at high quality.
bxw_tree *mesh_build(const example *run, const bxw_vec *vertices, int vertex_count,
                     const int32_t *indices, int face_count);

// A closed mesh with its front outside: a profile in (x, z), turned about z. The profile runs from
// the axis at the bottom to the axis at the top.
bxw_tree *lathe_build(const example *run, const bxw_vec *profile, int profile_count,
                      int side_count);

// 960 triangles, within 1% of an ellipsoid about z.
bxw_tree *ellipsoid_build(const example *run, float radius, float half_height);

int64_t tree_bytes(const example *run, const bxw_tree *tree);

#endif
