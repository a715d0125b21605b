// The part of Warp's runtime that its builders call, on one context and its default stream. Warp's
// own also holds its kernel compiler, and needs libraries that the package has no headers for.
#include "../gpu.h"

#include <warp.h>

#include <apic.h>
#include <apic_internal.h>
#include <cub/device/device_radix_sort.cuh>
#include <cuda_util.h>
#include <sort.h>

// NOLINTBEGIN(misc-use-internal-linkage, readability-inconsistent-declaration-parameter-name)

void *wp_alloc_host(size_t bytes, const char *) {
    return malloc(bytes);
}

void wp_free_host(void *memory) {
    free(memory);
}

void *wp_alloc_device(void *, size_t bytes, const char *) {
    void *memory;
    gpu_require(cudaMallocAsync(&memory, bytes, nullptr));
    return memory;
}

void wp_free_device(void *, void *memory) {
    if (memory) {
        gpu_require(cudaFreeAsync(memory, nullptr));
    }
}

void free_device_on_stream(void *context, void *memory, void *) {
    wp_free_device(context, memory);
}

bool check_cuda_result(cudaError_t status, const char *, const char *, int) {
    gpu_require(status);
    return true;
}

bool wp_memcpy_h2d(void *, void *to, void *from, size_t bytes, void *) {
    return check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice));
}

bool wp_memcpy_d2h(void *, void *to, void *from, size_t bytes, void *) {
    return check_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost));
}

bool wp_memcpy_d2d(void *, void *to, void *from, size_t bytes, void *) {
    return check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
}

bool wp_memset_device(void *, void *memory, int value, size_t bytes, void *) {
    return check_cuda(cudaMemsetAsync(memory, value, bytes));
}

// CUB's sort, as in Warp's sort.cu, which compiles it for a dozen more types. Both arrays have room
// for twice the count.
bool radix_sort_pairs_device(void *, uint64_t *keys, int *values, int count, int begin_bit,
                             int end_bit) {
    cub::DoubleBuffer<uint64_t> key_halves(keys, keys + count);
    cub::DoubleBuffer<int> value_halves(values, values + count);
    size_t bytes = 0;
    const auto sort = [&](void *scratch) {
        gpu_require(cub::DeviceRadixSort::SortPairs(scratch, bytes, key_halves, value_halves, count,
                                                    begin_bit, end_bit));
    };
    sort(nullptr);
    void *scratch = wp_alloc_device(nullptr, bytes);
    sort(scratch);
    wp_free_device(nullptr, scratch);
    return key_halves.selector == 0 ||
           (wp_memcpy_d2d(nullptr, keys, key_halves.Current(), count * sizeof *keys) &&
            wp_memcpy_d2d(nullptr, values, value_halves.Current(), count * sizeof *values));
}

// ---- With null for the context, the stream and the recorder, and its timers off, Warp switches no
// context and records no event.

// NOLINTNEXTLINE(bugprone-throwing-static-initialization, cert-err58-cpp): it allocates nothing
static CudaTimingState timers_off(0, nullptr);
CudaTimingState *g_cuda_timing_state = &timers_off;
bool ContextGuard::always_restore = false;

void *wp_cuda_context_get_current() {
    return nullptr;
}

void *wp_cuda_stream_get_current() {
    return nullptr;
}

int wp_cuda_stream_is_capturing(void *) {
    return false;
}

APICState *wp_apic_get_cuda_recording_state(void *) {
    return nullptr;
}

// It still names these calls.

CUcontext get_current_context() {
    abort();
}

bool check_cu_result(CUresult, const char *, const char *, int) {
    abort();
}

CUresult cuCtxGetCurrent_f(CUcontext *) {
    abort();
}

CUresult cuCtxSetCurrent_f(CUcontext) {
    abort();
}

CUresult cuEventCreate_f(CUevent *, unsigned) {
    abort();
}

CUresult cuEventRecord_f(CUevent, CUstream) {
    abort();
}

void apic_record_mesh_refit(APICState *, uint64_t) {
    abort();
}

// NOLINTEND(misc-use-internal-linkage, readability-inconsistent-declaration-parameter-name)
