#include "array.h"

#include "gpu.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static size_t row_bytes(int column_count, bxw_type type) {
    static const size_t bytes[] = {
        [BXW_FLOAT32] = 4, [BXW_UINT8] = 1, [BXW_INT32] = 4, [BXW_INT64] = 8};
    return (size_t)column_count * bytes[type];
}

size_t array_bytes(const array *values) {
    return (size_t)values->row_count * row_bytes(values->column_count, values->type);
}

array array_create(int64_t row_count, int column_count, bxw_type type, bxw_device_kind device) {
    array values = {.row_count = row_count, .column_count = column_count, .type = type};
    values.host = allocate(array_bytes(&values));
    if (device == BXW_DEVICE_CUDA) {
        ON_GPU(cudaMalloc(&values.gpu, array_bytes(&values)));
    }
    return values;
}

array array_read(const char *path, int column_count, bxw_type type, bxw_device_kind device) {
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0) {
        die("cannot open %s; bench/run.py generates the scenes", path);
    }
    size_t bytes = (size_t)status.st_size;
    size_t row_count = bytes / row_bytes(column_count, type);
    if (row_count == 0) {
        die("%s is empty", path);
    }
    array values = array_create((int64_t)row_count, column_count, type, device);
    if (fread(values.host, 1, array_bytes(&values), file) != bytes) {
        die("cannot read %s as rows of %d numbers", path, column_count);
    }
    fclose(file);
    array_upload(&values);
    return values;
}

void array_destroy(array *values) {
    if (values->gpu) {
        ON_GPU(cudaFree(values->gpu));
    }
    free(values->host);
    *values = (array){0};
}

bxw_view array_view(const array *values) {
    return values->gpu ? bxw_device_view(values->gpu, values->type, values->column_count)
                       : bxw_host_view(values->host, values->type, values->column_count);
}

bxw_view array_view_from(const array *values, int64_t first_row) {
    bxw_view view = array_view(values);
    view.data = (const char *)view.data + first_row * view.row_stride;
    return view;
}

void array_fill(const array *values, int byte) {
    if (values->gpu) {
        ON_GPU(cudaMemset(values->gpu, byte, array_bytes(values)));
    } else if (values->host) {
        memset(values->host, byte, array_bytes(values));
    }
}

void array_poison(const array *values) {
    array_fill(values, 0xff);
}

bool arrays_equal(const array *first, const array *second) {
    const size_t bytes = array_bytes(first);
    bool equal = bytes == array_bytes(second);
    if (equal && first->gpu) {
        ON_GPU(gpu_compare(first->gpu, second->gpu, bytes, &equal));
    } else if (equal && bytes) {
        equal = memcmp(first->host, second->host, bytes) == 0;
    }
    return equal;
}

array array_on_host(array values) {
    values.gpu = NULL;
    return values;
}

void array_upload(const array *values) {
    if (values->gpu) {
        ON_GPU(cudaMemcpy(values->gpu, values->host, array_bytes(values), cudaMemcpyHostToDevice));
    }
}

void array_download(const array *values) {
    if (values->gpu) {
        ON_GPU(cudaMemcpy(values->host, values->gpu, array_bytes(values), cudaMemcpyDeviceToHost));
    }
}
