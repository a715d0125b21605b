#include "allocate.h"

#include "report.h"

void *allocate(size_t count, size_t item_bytes) {
    void *pointer = calloc(count ? count : 1, item_bytes);
    if (!pointer) {
        report("out of memory: cannot allocate %zu bytes", count * item_bytes);
    }
    return pointer;
}
