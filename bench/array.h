// An array on the host, with a twin in GPU memory when the run is on the GPU.
#ifndef BENCH_ARRAY_H
#define BENCH_ARRAY_H

#include <boxwood/boxwood.h>

typedef struct array {
    int64_t row_count;
    int column_count;
    bxw_type type; // float32, int32, int64 or uint8
    void *host;
    void *gpu; // NULL in a run on the CPU
} array;

array array_create(int64_t row_count, int column_count, bxw_type type, bxw_device_kind device);
array array_read(const char *path, int column_count, bxw_type type, bxw_device_kind device);
void array_destroy(array *values);

size_t array_bytes(const array *values);

// The copy that timed calls use: the GPU's if there is one.
bxw_view array_view(const array *values);
bxw_view array_view_from(const array *values, int64_t first_row);

// These work on that copy. Poison sets every bit, which is no query's answer: NaN, or 255 for a
// flag.
void array_fill(const array *values, int byte);
void array_poison(const array *values);
bool arrays_equal(const array *first, const array *second);

// Shares the host's copy, and has no twin.
array array_on_host(array values);

// These return when the copy is complete, and do nothing without a twin.
void array_upload(const array *values);
void array_download(const array *values);

#endif
