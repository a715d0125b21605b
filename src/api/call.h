// The frame of a public call: entering the device, errors, and memory.
#ifndef BOXWOOD_API_CALL_H
#define BOXWOOD_API_CALL_H

#include "backend.h"

// For a call that has no open context.
void bxw_call_init(bxw_call *call, bxw_error *error);
bool bxw_call_begin(bxw_call *call, bxw_context *context, bxw_error *error);
// Releases the scratch. Follows every bxw_call_begin, whatever that returned.
bxw_status bxw_call_end(bxw_call *call);

bool bxw_require(bxw_call *call, const void *pointer, const char *name);

// One array of a block. `address` is that of the pointer to set; without bytes, it stays NULL.
typedef struct bxw_part {
    void *address;
    size_t bytes;
} bxw_part;

#define BXW_PART(pointer, count) {(void *)&(pointer), (size_t)(count) * sizeof *(pointer)}
#define BXW_LENGTH(array) (sizeof(array) / sizeof *(array))

// Several arrays in one allocation. With a NULL block they are scratch, until the call ends.
bool bxw_allocate_parts(bxw_call *call, bxw_block *block, bxw_memory memory, const bxw_part *parts,
                        size_t part_count);

// Releases the scratch that was allocated since the call had `block_count` blocks.
void bxw_call_rewind(bxw_call *call, int block_count);

// Copies in any direction, and waits.
bool bxw_copy_now(bxw_call *call, void *target, const void *source, size_t bytes);

void bxw_context_retain(bxw_context *context);

#endif
