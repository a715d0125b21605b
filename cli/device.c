#include "device.h"

#include "report.h"

#include <stdio.h>

device_text device_name(bxw_device device) {
    device_text name = {"cpu"};
    if (device.kind == BXW_DEVICE_CUDA) {
        snprintf(name.text, sizeof name.text, "cuda:%d", device.index);
    }
    return name;
}

bool device_describe(bxw_device device, device_text *description, bxw_error *error) {
    bxw_device_info info;
    if (bxw_device_describe(device, &info, error) != BXW_OK) {
        return false;
    }
    snprintf(description->text, sizeof description->text, "%s, %d %s%s, %.1f GiB", info.name,
             info.processor_count, device.kind == BXW_DEVICE_CPU ? "core" : "multiprocessor",
             info.processor_count == 1 ? "" : "s", (double)info.memory_bytes / 0x1p30);
    return true;
}

static bool create_context(bxw_device device, bxw_context **context, bxw_error *error) {
    bxw_context_options options = bxw_context_defaults();
    options.device = device;
    return bxw_context_create(&options, context, error) == BXW_OK;
}

bool device_open(device_request request, bxw_device *device, bxw_context **context) {
    bxw_error error;
    int gpu_count = 0;
    if (request.automatic) {
        bxw_cuda_device_count(&gpu_count, NULL); // No GPU is no fault here.
    }
    for (int index = 0; index < gpu_count; index++) {
        *device = (bxw_device){BXW_DEVICE_CUDA, index};
        if (create_context(*device, context, &error)) {
            return true;
        }
        report("warning: passing over %s: %s", device_name(*device).text, error.message);
    }
    *device = request.automatic ? (bxw_device){BXW_DEVICE_CPU, 0} : request.device;
    return create_context(*device, context, &error) ||
           FAIL("cannot use %s: %s", device_name(*device).text, error.message);
}
