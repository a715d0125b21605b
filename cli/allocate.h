// Allocation that reports its own failure. Free everything with free().
#ifndef CLI_ALLOCATE_H
#define CLI_ALLOCATE_H

#include "files/buffer.h"

// Zeroed room for `count` items, or NULL. A count of 0 is allowed.
void *allocate(size_t count, size_t item_bytes);

#endif
