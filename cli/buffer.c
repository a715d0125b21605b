#include "buffer.h"

#include "report.h"

#include <stdlib.h>

static void *checked(void *pointer, size_t bytes) {
    if (!pointer) {
        report("out of memory: cannot allocate %zu bytes", bytes);
    }
    return pointer;
}

void *allocate(size_t count, size_t item_bytes) {
    return checked(calloc(count ? count : 1, item_bytes), count * item_bytes);
}

bool buffer_reserve(byte_buffer *buffer, size_t bytes) {
    if (bytes <= buffer->capacity) {
        return true;
    }
    size_t capacity = bytes > 2 * buffer->capacity ? bytes : 2 * buffer->capacity;
    void *data = checked(realloc(buffer->data, capacity), capacity);
    if (!data) {
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}
