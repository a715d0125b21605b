// A CUDA device: finding it, its memory and its stream.
#include <stdio.h>
#include <stdlib.h>

#include "cuda/bus.cuh"
#include "cuda/current.cuh"

bool bxw_cuda_check(bxw_call *call, cudaError_t result, const char *action) {
    if (result == cudaSuccess) {
        return true;
    }
    // The runtime also keeps the error for its next caller, who may be the user.
    (void)cudaGetLastError();
    return bxw_fail(call, result == cudaErrorMemoryAllocation ? BXW_ERROR_MEMORY : BXW_ERROR_DEVICE,
                    "CUDA failed while %s: %s", action, cudaGetErrorString(result));
}

bool bxw_cuda_count(bxw_call *call, int *count) {
    const cudaError_t result = cudaGetDeviceCount(count);
    if (result == cudaSuccess && *count > 0) {
        return true;
    }
    (void)cudaGetLastError();
    *count = 0;
    int driver = 0;
    (void)cudaDriverGetVersion(&driver);
    return bxw_fail(call, BXW_ERROR_NO_DEVICE, "no CUDA device: %s",
                    driver ? cudaGetErrorString(result ? result : cudaErrorNoDevice)
                           : "no NVIDIA driver is installed");
}

namespace {

bool enter(bxw_call *call) {
    return bxw_cuda_enter(call, call->context->options.device.index);
}

// Loads only if this build has code for the device.
__global__ void probe_kernel() {}

bool describe(bxw_call *call, int index, bxw_device_info *info) {
    int count = 0;
    if (!bxw_cuda_count(call, &count)) {
        return false;
    }
    if (index < 0 || index >= count) {
        return bxw_fail(call, BXW_ERROR_NO_DEVICE, "there is no CUDA device %d: the last is %d",
                        index, count - 1);
    }
    cudaDeviceProp properties;
    if (!bxw_cuda_check(call, cudaGetDeviceProperties(&properties, index),
                        "describing the device") ||
        !bxw_cuda_enter(call, index)) {
        return false;
    }
    (void)snprintf(info->name, sizeof info->name, "%.*s", static_cast<int>(sizeof info->name) - 1,
                   properties.name);
    info->processor_count = properties.multiProcessorCount;
    info->memory_bytes = static_cast<int64_t>(properties.totalGlobalMem);
    cudaFuncAttributes attributes;
    const cudaError_t result = cudaFuncGetAttributes(&attributes, probe_kernel);
    (void)cudaGetLastError();
    bxw_cuda_leave(call);
    return result == cudaSuccess ||
           bxw_fail(call, BXW_ERROR_NO_DEVICE,
                    "this build cannot run on CUDA device %d (%s, sm_%d%d): %s", index, info->name,
                    properties.major, properties.minor, cudaGetErrorString(result));
}

void *pool_allocate(void *user, size_t bytes, size_t /*alignment*/, void *stream) {
    void *pointer = nullptr;
    if (cudaMallocFromPoolAsync(&pointer, bytes, static_cast<bxw_cuda_state *>(user)->gpu.pool,
                                static_cast<cudaStream_t>(stream)) != cudaSuccess) {
        (void)cudaGetLastError();
        return nullptr;
    }
    return pointer;
}

// A stream that is being captured frees only what its graph has allocated. Other memory, as of a
// tree that is destroyed meanwhile, is kept until the device is next known to be idle.
void pool_release(void *user, void *pointer, size_t /*bytes*/, void *stream) {
    if (cudaFreeAsync(pointer, static_cast<cudaStream_t>(stream)) == cudaSuccess) {
        return;
    }
    (void)cudaGetLastError();
    if (auto *stray = static_cast<bxw_stray *>(malloc(sizeof(bxw_stray)))) {
        bxw_stray **strays = &static_cast<bxw_cuda_state *>(user)->strays;
        *stray = {pointer, __atomic_load_n(strays, __ATOMIC_RELAXED)};
        while (!__atomic_compare_exchange_n(strays, &stray->next, stray, true, __ATOMIC_RELEASE,
                                            __ATOMIC_RELAXED)) {
        }
    }
}

bool is_capturing(const bxw_context *context) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(stream_of(context), &status) != cudaSuccess) {
        (void)cudaGetLastError(); // the call's next step fails for the same reason
    }
    return status != cudaStreamCaptureStatusNone;
}

void free_strays(const bxw_context *context) {
    bxw_stray **strays = &static_cast<bxw_cuda_state *>(context->state)->strays;
    bxw_stray *stray = __atomic_exchange_n(strays, nullptr, __ATOMIC_ACQUIRE);
    const bool idle = stray && !is_capturing(context) && cudaDeviceSynchronize() == cudaSuccess;
    while (stray) {
        const bxw_stray own = *stray;
        if (idle) {
            (void)cudaFree(own.pointer);
        }
        free(stray);
        stray = own.next;
    }
}

// The pool keeps what it has had until the context ends: getting memory from the driver again would
// take longer than most builds.
bool open_pool(bxw_call *call) {
    bxw_context_options *options = &call->context->options;
    cudaMemPool_t *pool = &gpu_of(call->context)->pool;
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = options->device.index;
    if (!bxw_cuda_check(call, cudaMemPoolCreate(pool, &properties), "creating a memory pool")) {
        return false;
    }
    uint64_t keep = UINT64_MAX;
    (void)cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &keep);
    options->device_allocator = {pool_allocate, pool_release, call->context->state};
    return true;
}

bool open_context(bxw_call *call) {
    const bxw_context_options *options = &call->context->options;
    bxw_device_info info;
    if (!describe(call, options->device.index, &info) || !enter(call)) {
        return false;
    }
    *gpu_of(call->context) = {static_cast<uint32_t>(info.processor_count), nullptr};
    static_cast<bxw_cuda_state *>(call->context->state)->strays = nullptr;
    const bool opened = options->device_allocator.allocate || open_pool(call);
    bxw_cuda_leave(call);
    bxw_harbour_open(call->context);
    return opened;
}

void close_context(bxw_context *context) {
    // Freeing pinned memory would set up whatever device is current.
    bxw_call call = {};
    call.context = context;
    const bool entered = enter(&call);
    bxw_harbour_close(context);
    free_strays(context);
    if (gpu_of(context)->pool) {
        (void)cudaMemPoolDestroy(gpu_of(context)->pool);
    }
    if (entered) {
        bxw_cuda_leave(&call);
    }
}

bool check_memory(bxw_call *call, const char *name, const void *pointer, bxw_memory memory) {
    // Asking the driver about each of thousands of small arrays would take longer than their build.
    // It maps device memory in whole pages of 2 MiB.
    const uintptr_t page = (reinterpret_cast<uintptr_t>(pointer) >> 21) + 1;
    uintptr_t *checked = call->checked_pages;
    if (memory == BXW_MEMORY_DEVICE && (page == checked[0] || page == checked[1])) {
        return true;
    }
    cudaPointerAttributes attributes;
    if (!bxw_cuda_check(call, cudaPointerGetAttributes(&attributes, pointer),
                        "looking up an array")) {
        return false;
    }
    const bool on_device = attributes.type == cudaMemoryTypeDevice;
    if (memory == BXW_MEMORY_HOST ? on_device : attributes.type == cudaMemoryTypeUnregistered) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "%s is in %s memory, but its view says %s memory",
                        name, on_device ? "device" : "host", on_device ? "host" : "device");
    }
    if (on_device) {
        checked[1] = checked[0];
        checked[0] = page;
    }
    const int index = call->context->options.device.index;
    return !on_device || attributes.device == index ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "%s is on device cuda:%d, but the context is on cuda:%d", name,
                    attributes.device, index);
}

bool copy(bxw_call *call, void *target, const void *source, size_t bytes) {
    return bxw_cuda_check(
        call, cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_of(call->context)),
        "copying memory");
}

bool clear(bxw_call *call, void *target, uint8_t byte, size_t bytes) {
    return bxw_cuda_check(call, cudaMemsetAsync(target, byte, bytes, stream_of(call->context)),
                          "clearing memory");
}

bool wait(bxw_call *call) {
    return bxw_cuda_check(call, cudaStreamSynchronize(stream_of(call->context)),
                          "waiting for the stream");
}

bool wait_device(bxw_call *call) {
    return bxw_cuda_check(call, cudaDeviceSynchronize(), "waiting for the device");
}

bool trim(bxw_call *call) {
    bxw_harbour_trim(call->context);
    free_strays(call->context);
    cudaMemPool_t pool = gpu_of(call->context)->pool;
    return !pool || bxw_cuda_check(call, cudaMemPoolTrimTo(pool, 0), "trimming the memory pool");
}

uint32_t team_parts(const bxw_context *context, uint32_t count) {
    return bxw_umin(blocks_for(count, TEAM_THREADS), gpu_of(context)->multiprocessor_count);
}

#define LIST_KERNEL(name) bxw_cuda_##name,

bool run(bxw_call *call, bxw_kernel kernel, const void *job, uint32_t count) {
    static bool (*const kernels[])(bxw_call *, const void *, uint32_t) = {BXW_KERNELS(LIST_KERNEL)};
    return kernels[kernel](call, job, count);
}

} // namespace

const bxw_backend bxw_cuda_backend = {
    .state_bytes = sizeof(bxw_cuda_state),
    .describe = describe,
    .open = open_context,
    .close = close_context,
    .enter = enter,
    .leave = bxw_cuda_leave,
    .check_memory = check_memory,
    .copy = copy,
    .clear = clear,
    .wait = wait,
    .wait_device = wait_device,
    .trim = trim,
    .is_capturing = is_capturing,
    .team_parts = team_parts,
    .stage = bxw_cuda_stage,
    .build_many = bxw_cuda_build_many,
    .run = run,
};
