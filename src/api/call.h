// The frame of a public call: entering the device, errors, and memory.
#ifndef BOXWOOD_API_CALL_H
#define BOXWOOD_API_CALL_H

#include "backend.h"

// For a call that has no open context.
void bxw_call_init(bxw_call *call, bxw_error *error);
bool bxw_call_begin(bxw_call *call, bxw_context *context, bxw_error *error);
// Releases the scratch. Follows every bxw_call_begin, whatever that returned.
bxw_status bxw_call_end(bxw_call *call);

// Puts "name index: " before the message of a failure. Returns false.
bool bxw_blame(bxw_call *call, const char *name, int64_t index);

bool bxw_check_count(bxw_call *call, const char *name, int64_t count, int64_t limit);

static inline bool bxw_require(bxw_call *call, const void *pointer, const char *name) {
    if (!pointer) {
        bxw_fail(call, BXW_ERROR_ARGUMENT, "%s is NULL", name);
    }
    return pointer != NULL;
}

#define BXW_LENGTH(array) (sizeof(array) / sizeof *(array))

// Memory until the call ends. NULL if it fails, or for no bytes.
void *bxw_scratch(bxw_call *call, bxw_memory memory, size_t bytes);

// Refits and updates take scratch only for host arrays, and must then wait.
bool bxw_call_has_scratch(const bxw_call *call);

// Releases the scratch that was allocated since the call had `block_count` blocks.
void bxw_call_rewind(bxw_call *call, int block_count);

// Queues a kernel of query/kernels.h, unless the call has failed. Returns whether it still stands.
#define BXW_RUN(call, name, job, count) bxw_run(call, BXW_KERNEL_##name, job, count)
bool bxw_run(bxw_call *call, bxw_kernel kernel, const void *job, uint32_t count);
// Sets bytes of the device's memory, likewise.
bool bxw_clear(bxw_call *call, void *target, uint8_t byte, size_t bytes);

// Copies in any direction, and waits.
bool bxw_copy_now(bxw_call *call, void *target, const void *source, size_t bytes);

void bxw_context_retain(bxw_context *context);
// Releases the blocks of an object, and then its hold on the context.
void bxw_release_with_context(bxw_context *context, const bxw_block *blocks, size_t count);

#endif
