// Capturing the stream under test in a CUDA graph.
#ifndef TESTS_GRAPHS_H
#define TESTS_GRAPHS_H

#include "calls.h"
#include "gpu.h"

#include <cuda_runtime_api.h>

static const format ON_GPU = {.placement = ON_DEVICE};

static inline void copy_vertices(bxw_view to, bxw_view from, int count) {
    assert_cuda(cudaMemcpyAsync((void *)to.data, from.data, count * sizeof(float[3]),
                                cudaMemcpyDeviceToDevice, suite.context_options.stream));
}

static inline void destroy_graph(void *graph) {
    cudaGraphDestroy(graph);
}

static inline void destroy_executable(void *executable) {
    cudaGraphExecDestroy(executable);
}

static inline void begin_capture(void) {
    assert_cuda(cudaStreamBeginCapture(suite.context_options.stream, cudaStreamCaptureModeGlobal));
}

// `failed` says whether a captured call did. The graph lives until the test ends.
static inline cudaGraphExec_t end_capture(bool failed) {
    cudaGraph_t graph = NULL;
    const cudaError_t ended = cudaStreamEndCapture(suite.context_options.stream, &graph);
    assert_ok(failed ? last_error.status : BXW_OK);
    assert_cuda(ended);
    cudaGraphExec_t executable = NULL;
    assert_cuda(cudaGraphInstantiate(&executable, defer(destroy_graph, graph), 0));
    return defer(destroy_executable, executable);
}

#endif
