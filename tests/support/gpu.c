#include "gpu.h"

#include "suite.h"

#include <cuda_runtime_api.h>

static void *allocate(size_t bytes) {
    void *pointer = NULL;
    assert_cuda(cudaMalloc(&pointer, bytes));
    return pointer;
}

static void release(void *pointer) {
    assert_cuda(cudaFree(pointer));
}

static void *allocate_pinned(size_t bytes) {
    void *pointer = NULL;
    assert_cuda(cudaHostAlloc(&pointer, bytes, cudaHostAllocDefault));
    return pointer;
}

static void release_pinned(void *pointer) {
    assert_cuda(cudaFreeHost(pointer));
}

static void wait_for(void *stream) {
    assert_cuda(cudaStreamSynchronize(stream));
}

static void copy(void *to, const void *from, size_t bytes) {
    assert_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    wait_for(NULL);
}

static void queue_copy(void *to, const void *from, size_t bytes, void *stream) {
    assert_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

static void *create_stream(void) {
    cudaStream_t stream = NULL;
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void destroy_stream(void *stream) {
    wait_for(stream);
    assert_cuda(cudaStreamDestroy(stream));
}

static int current_device(void) {
    int device = -1;
    assert_cuda(cudaGetDevice(&device));
    return device;
}

static void set_device(int device) {
    assert_cuda(cudaSetDevice(device));
}

const gpu_runtime gpu = {allocate, release,        allocate_pinned, release_pinned,
                         copy,     queue_copy,     create_stream,   destroy_stream,
                         wait_for, current_device, set_device};
