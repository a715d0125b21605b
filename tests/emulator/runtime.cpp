// Errors and devices.
#include "emulator.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace {

thread_local cudaError_t last_error;
thread_local int current_device;

cudaError_t check_device(int device) {
    return device >= 0 && device < emulator::DEVICE_COUNT ? cudaSuccess
                                                          : emulator::fail(cudaErrorInvalidDevice);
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

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    *properties = {"Emulated GPU", size_t{1} << 32, 9, 0, emulator::MULTIPROCESSOR_COUNT};
    return check_device(device);
}
