// An allocator that counts the bytes that a context holds on its device.
#ifndef BENCH_STUDIES_METER_H
#define BENCH_STUDIES_METER_H

#include <boxwood/boxwood.h>

typedef struct meter {
    size_t live_bytes, peak_bytes;
} meter;

// The meter must outlive them.
bxw_allocator metered_host_allocator(meter *counts);
bxw_context *metered_context(bxw_context_options settings, meter *counts);

#endif
