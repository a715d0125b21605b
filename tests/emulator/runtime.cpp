// Errors and devices.
#include "cuda.h"
#include "emulator.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

struct CUctx_st {
    int device;
};

namespace {

thread_local cudaError_t last_error;
thread_local int current_device;
thread_local std::vector<int> outer_devices;

cudaError_t check_device(int device) {
    return device >= 0 && device < emulator::DEVICE_COUNT ? cudaSuccess
                                                          : emulator::fail(cudaErrorInvalidDevice);
}

CUresult get_device(CUdevice *device, int index) {
    *device = index;
    return CUDA_SUCCESS;
}

CUresult retain_primary(CUcontext *context, CUdevice device) {
    static CUctx_st primaries[emulator::DEVICE_COUNT] = {{0}, {1}};
    *context = &primaries[device];
    return CUDA_SUCCESS;
}

CUresult release_primary(CUdevice /*device*/) {
    return CUDA_SUCCESS;
}

CUresult push_context(CUcontext context) {
    outer_devices.push_back(std::exchange(current_device, context->device));
    return CUDA_SUCCESS;
}

CUresult pop_context(CUcontext *context) {
    if (outer_devices.empty()) {
        emulator::die("no context was pushed");
    }
    retain_primary(context, std::exchange(current_device, outer_devices.back()));
    outer_devices.pop_back();
    return CUDA_SUCCESS;
}

} // namespace

cudaError_t emulator::fail(cudaError_t error) {
    return last_error = error;
}

// NOLINTNEXTLINE(cert-dcl50-cpp): the compiler checks the format
void emulator::die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("emulated GPU: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

const char *cudaGetErrorString(cudaError_t error) {
    switch (error) {
    case cudaSuccess:
        return "no error";
    case cudaErrorMemoryAllocation:
        return "out of memory";
    case cudaErrorInvalidConfiguration:
        return "invalid configuration argument";
    case cudaErrorInvalidDevice:
        return "invalid device ordinal";
    case cudaErrorCooperativeLaunchTooLarge:
        return "too many blocks in cooperative launch";
    default:
        return "invalid argument";
    }
}

cudaError_t cudaGetLastError() {
    return std::exchange(last_error, cudaSuccess);
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = 13000;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = emulator::DEVICE_COUNT;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
    *device = current_device;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    const cudaError_t status = check_device(device);
    if (status == cudaSuccess) {
        current_device = device;
    }
    return status;
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
    return check_device(device);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function,
                                             unsigned /*version*/, unsigned long long /*flags*/,
                                             void * /*result*/) {
    const std::map<std::string_view, void *> functions = {
        {"cuDeviceGet", reinterpret_cast<void *>(get_device)},
        {"cuDevicePrimaryCtxRetain", reinterpret_cast<void *>(retain_primary)},
        {"cuDevicePrimaryCtxRelease", reinterpret_cast<void *>(release_primary)},
        {"cuCtxPushCurrent", reinterpret_cast<void *>(push_context)},
        {"cuCtxPopCurrent", reinterpret_cast<void *>(pop_context)},
    };
    *function = functions.at(name);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    *properties = {"Emulated GPU", size_t{1} << 32, 9, 0, emulator::MULTIPROCESSOR_COUNT};
    return check_device(device);
}
