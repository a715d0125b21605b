#include "device.hpp"

#include <algorithm>
#include <cstdarg>
#include <map>
#include <vector>

namespace boxwood {

namespace {

struct Home {
    bxw_context *context;
    std::vector<Resource> retired;
};

// The GIL guards this. It is never destroyed: at exit, CUDA may be gone and threads still at work.
std::map<int, Home> &homes() {
    static auto *all = new std::map<int, Home>;
    return *all;
}

bxw_device device_of(int device) {
    return device == CPU ? bxw_device{BXW_DEVICE_CPU, 0} : bxw_device{BXW_DEVICE_CUDA, device};
}

bxw_context *create_context(int device, int thread_count) {
    bxw_context_options options = bxw_context_defaults();
    options.device = device_of(device);
    options.thread_count = thread_count;
    bxw_context *context = nullptr;
    bxw_error error;
    bxw_context_create(&options, &context, &error);
    check(error);
    return context;
}

void set_threads(int count) {
    bxw_context *context = create_context(CPU, count);
    bxw_context_destroy(std::exchange(homes()[CPU].context, context));
}

void empty_cache() {
    for (auto &[device, home] : homes()) {
        collect(device);
        if (device != CPU && home.context) {
            check(call_released(bxw_context_trim, home.context));
        }
    }
}

int gpu_count() {
    int count = 0;
    bxw_cuda_device_count(&count, nullptr);
    return count;
}

nb::tuple describe_device(int device) {
    bxw_device_info info;
    bxw_error error;
    bxw_device_describe(device_of(device), &info, &error);
    check(error);
    return nb::make_tuple(nb::str(info.name), info.processor_count, info.memory_bytes);
}

} // namespace

std::string device_name(int device) {
    return device == CPU ? "cpu" : "cuda:" + std::to_string(device);
}

void fail(PyObject *type, const char *format, ...) { // NOLINT(cert-dcl50-cpp): Python formats it
    va_list arguments;
    va_start(arguments, format);
    PyErr_FormatV(type, format, arguments);
    va_end(arguments);
    throw nb::python_error();
}

void check(const bxw_error &error) {
    switch (error.status) {
    case BXW_OK:
        return;
    case BXW_ERROR_ARGUMENT:
    case BXW_ERROR_GEOMETRY:
    case BXW_ERROR_TREE:
        fail(PyExc_ValueError, "%s", error.message);
    case BXW_ERROR_MEMORY:
        fail(PyExc_MemoryError, "%s", error.message);
    case BXW_ERROR_FILE:
        fail(PyExc_OSError, "%s", error.message);
    default:
        fail(PyExc_RuntimeError, "%s", error.message);
    }
}

Context share_context(int device) {
    Home &home = homes()[device];
    if (!home.context) {
        home.context = create_context(device, 0);
    }
    bxw_context *shared = nullptr;
    bxw_error error;
    bxw_context_share(home.context, &shared, &error);
    check(error);
    return {shared, bxw_context_destroy};
}

void retire(const Resource &resource) {
    if (resource.device == CPU) {
        resource.destroy(resource.handle);
    } else {
        homes()[resource.device].retired.push_back(resource);
    }
}

void collect(int device) {
    Home &home = homes()[device];
    const std::vector<Resource> retired = std::exchange(home.retired, {});
    bxw_error error = {};
    if (std::any_of(retired.begin(), retired.end(),
                    [](const Resource &resource) { return resource.left_default_stream; })) {
        error = call_released(bxw_context_wait_device, home.context);
    }
    if (error.status != BXW_OK) {
        home.retired.insert(home.retired.end(), retired.begin(), retired.end());
        check(error);
    }
    for (const Resource &resource : retired) {
        resource.destroy(resource.handle);
    }
}

void bind_devices(nb::module_ &module) {
    module.attr("CPU") = static_cast<int>(CPU);
    module.attr("ANY_GPU") = static_cast<int>(ANY_GPU);
    module.attr("ANY_DEVICE") = static_cast<int>(ANY_DEVICE);
    module.def("set_threads", set_threads);
    module.def("empty_cache", empty_cache);
    module.def("gpu_count", gpu_count);
    module.def("describe_device", describe_device);
}

} // namespace boxwood
