// Running sums in 64 bits. api/scan.h runs the kernel.
#ifndef BOXWOOD_QUERY_SCAN_H
#define BOXWOOD_QUERY_SCAN_H

#include "boxwood/detail/array.h"

enum { SCAN_TILES = 1024 }; // the most that a GPU cuts the values into

typedef struct bxw_scan_job {
    bxw_array values; // int64
    int64_t *carry;   // or NULL
    int64_t *sums;    // scratch: the carry, and then the sum of each tile
} bxw_scan_job;

BXW_SHARED int64_t *scan_value(const bxw_scan_job *job, uint64_t index) {
    return (int64_t *)bxw_array_element(&job->values, (int64_t)index, 0);
}

// The kernel's last value is only a place for the total.
BXW_SHARED int64_t scan_read(const bxw_scan_job *job, uint64_t index, uint32_t count) {
    return index + 1 < count ? *scan_value(job, index) : 0;
}

#endif
