// Bytes that grow at the end. Free the data with free().
#ifndef FILES_BUFFER_H
#define FILES_BUFFER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define BUFFER_FIRST_BYTES 256
#define BUFFER_MAX_BYTES (SIZE_MAX / 8)

// All zeros is an empty buffer.
typedef struct byte_buffer {
    void *data;
    size_t bytes, capacity;
} byte_buffer;

// Makes the capacity at least `bytes`, which may move the data. False if memory has run out.
static inline bool buffer_reserve(byte_buffer *buffer, size_t bytes) {
    if (buffer->data && bytes <= buffer->capacity) {
        return true;
    }
    size_t capacity = buffer->capacity ? 2 * buffer->capacity : BUFFER_FIRST_BYTES;
    capacity = bytes > capacity ? bytes : capacity;
    void *data = capacity <= BUFFER_MAX_BYTES ? realloc(buffer->data, capacity) : NULL;
    if (!data) {
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

// Adds `bytes` that are not yet set, and returns their start, or NULL.
static inline void *buffer_extend(byte_buffer *buffer, size_t bytes) {
    size_t used = buffer->bytes;
    if (bytes > BUFFER_MAX_BYTES || !buffer_reserve(buffer, used + bytes)) {
        return NULL;
    }
    buffer->bytes += bytes;
    return (char *)buffer->data + used;
}

static inline bool buffer_append(byte_buffer *buffer, const void *item, size_t bytes) {
    void *end = buffer_extend(buffer, bytes);
    if (end) {
        memcpy(end, item, bytes);
    }
    return end != NULL;
}

// Hands over the data without its spare room, and leaves the buffer empty.
static inline void *buffer_take(byte_buffer *buffer) {
    void *data = realloc(buffer->data, buffer->bytes ? buffer->bytes : 1);
    data = data ? data : buffer->data;
    *buffer = (byte_buffer){0};
    return data;
}

#endif
