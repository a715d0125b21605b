// Stands in for the CUDA back end in a build without nvcc. No context can open on it.
#include "bus.h"

static bool refuse(bxw_call *call) {
    return bxw_fail(call, BXW_ERROR_NO_DEVICE,
                    "this Boxwood was built without CUDA; install nvcc and build it again");
}

static bool describe(bxw_call *call, int index, bxw_device_info *info) {
    (void)index;
    (void)info;
    return refuse(call);
}

bool bxw_cuda_count(bxw_call *call, int *count) {
    *count = 0;
    return refuse(call);
}

const bxw_backend bxw_cuda_backend = {.describe = describe, .open = refuse};
const bxw_bus bxw_cuda_bus = {0};
