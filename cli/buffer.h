// Allocation that reports its own failure. Free everything with free().
#ifndef CLI_BUFFER_H
#define CLI_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Zeroed room for `count` items, or NULL. A count of 0 is allowed.
void *allocate(size_t count, size_t item_bytes);

// Bytes that grow at the end. All zeros is an empty buffer.
typedef struct byte_buffer {
    void *data;
    size_t bytes, capacity;
} byte_buffer;

// Makes the capacity at least `bytes`, which may move the data.
bool buffer_reserve(byte_buffer *buffer, size_t bytes);

static inline bool buffer_append(byte_buffer *buffer, const void *item, size_t bytes) {
    if (buffer->bytes + bytes > buffer->capacity &&
        !buffer_reserve(buffer, buffer->bytes + bytes)) {
        return false;
    }
    memcpy((char *)buffer->data + buffer->bytes, item, bytes);
    buffer->bytes += bytes;
    return true;
}

#endif
