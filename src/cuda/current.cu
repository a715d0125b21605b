// What a call changes about its thread, and puts back: the device, and the mode of captures.
#include "cuda/current.cuh"

#include <cuda.h>

namespace {

constexpr unsigned DRIVER_VERSION = 12000; // of the signatures

// The driver's errors have the numbers of the runtime's.
template <typename... Arguments> cudaError_t call_driver(void *function, Arguments... arguments) {
    return function ? static_cast<cudaError_t>(
                          reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...))
                    : cudaErrorInvalidValue;
}

void *driver_function(const char *name) {
    void *function = nullptr;
    (void)cudaGetDriverEntryPointByVersion(name, &function, DRIVER_VERSION, cudaEnableDefault,
                                           nullptr);
    return function;
}

// Not cudaSetDevice: the way back would set up the thread's own device, by default the first, and
// so take memory on a GPU that the process may never use.
cudaError_t push_device(int index) {
    static void *const get = driver_function("cuDeviceGet");
    static void *const retain = driver_function("cuDevicePrimaryCtxRetain");
    static void *const release = driver_function("cuDevicePrimaryCtxRelease");
    static void *const push = driver_function("cuCtxPushCurrent");
    CUdevice device = 0;
    CUcontext primary = nullptr;
    // From here on the runtime keeps the context alive.
    cudaError_t result = cudaInitDevice(index, 0, 0);
    result = result ? result : call_driver(get, &device, index);
    result = result ? result : call_driver(retain, &primary, device);
    if (result == cudaSuccess) {
        result = call_driver(push, primary);
        (void)call_driver(release, device);
    }
    return result;
}

void pop_device() {
    static void *const pop = driver_function("cuCtxPopCurrent");
    CUcontext popped = nullptr;
    (void)call_driver(pop, &popped);
}

} // namespace

// A capture in any thread forbids all threads to pin memory or to wait, unless their mode is
// relaxed. That is safe, as no graph depends on what a call does outside its stream.
bool bxw_cuda_enter(bxw_call *call, int index) {
    int outer = 0;
    if (!bxw_cuda_check(call, cudaGetDevice(&outer), "reading the current device") ||
        (outer != index && !bxw_cuda_check(call, push_device(index), "selecting the device"))) {
        return false;
    }
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    call->outer_capture_mode = mode;
    call->pushed_device = outer != index;
    return true;
}

void bxw_cuda_leave(bxw_call *call) {
    auto mode = static_cast<cudaStreamCaptureMode>(call->outer_capture_mode);
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    if (call->pushed_device) {
        pop_device();
    }
}
