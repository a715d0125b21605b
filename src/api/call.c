#include "api/call.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { ALIGNMENT = 256 };

void bxw_call_init(bxw_call *call, bxw_error *error) {
    call->context = NULL;
    call->error = error;
    call->status = BXW_OK;
    call->entered = call->stoppable = false;
    call->checked_pages[0] = call->checked_pages[1] = 0;
    call->block_count = 0;
    if (error) {
        error->status = BXW_OK;
        error->message[0] = '\0';
    }
}

bool bxw_call_begin(bxw_call *call, bxw_context *context, bxw_error *error) {
    bxw_call_init(call, error);
    call->context = context;
    call->entered = bxw_require(call, context, "context") && context->backend->enter(call);
    return call->entered;
}

void bxw_call_rewind(bxw_call *call, int block_count) {
    while (call->block_count > block_count) {
        bxw_release(call->context, call->blocks[--call->block_count]);
    }
}

bxw_status bxw_call_end(bxw_call *call) {
    bxw_call_rewind(call, 0);
    if (call->entered) {
        call->context->backend->leave(call);
    }
    return call->status;
}

bool bxw_fail(bxw_call *call, bxw_status status, const char *format, ...) {
    if (call->status != BXW_OK) {
        return false;
    }
    call->status = status;
    if (call->error) {
        call->error->status = status;
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(call->error->message, sizeof call->error->message, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool bxw_call_goes_on(bxw_call *call) {
    const bxw_context *context = call->context;
    return call->status == BXW_OK &&
           (!call->stoppable || !context->stop_hook || !context->stop_hook(context->stop_user) ||
            bxw_fail(call, BXW_ERROR_STOPPED, "the call was stopped"));
}

bool bxw_blame(bxw_call *call, const char *name, int64_t index) {
    if (call->error) {
        const bxw_error cause = *call->error;
        (void)snprintf(call->error->message, sizeof cause.message, "%.12s %" PRId64 ": %.220s",
                       name, index, cause.message);
    }
    return false;
}

bool bxw_check_count(bxw_call *call, const char *name, int64_t count, int64_t limit) {
    if (count < 0) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "%s is %" PRId64 "; it must not be negative",
                        name, count);
    }
    return count <= limit ||
           bxw_fail(call, BXW_ERROR_GEOMETRY, "%s is %" PRId64 ", but the limit is %" PRId64, name,
                    count, limit);
}

static const bxw_allocator *allocator_of(const bxw_context *context, bxw_memory memory) {
    return memory == BXW_MEMORY_HOST ? &context->options.host_allocator
                                     : &context->options.device_allocator;
}

static size_t aligned(size_t bytes) {
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

bool bxw_allocate(bxw_call *call, bxw_block *block, bxw_memory memory, size_t bytes) {
    const bxw_context_options *options = &call->context->options;
    const bxw_allocator *allocator = allocator_of(call->context, memory);
    *block = (bxw_block){NULL, aligned(bytes), memory};
    if (!bytes) {
        return true;
    }
    block->pointer = allocator->allocate(allocator->user, block->bytes, ALIGNMENT, options->stream);
    const bool on_gpu = memory == BXW_MEMORY_DEVICE && options->device.kind == BXW_DEVICE_CUDA;
    return block->pointer || bxw_fail(call, BXW_ERROR_MEMORY, "out of %s memory: %zu bytes needed",
                                      on_gpu ? "device" : "host", block->bytes);
}

void bxw_release(const bxw_context *context, bxw_block block) {
    if (block.pointer) {
        const bxw_allocator *allocator = allocator_of(context, block.memory);
        allocator->release(allocator->user, block.pointer, block.bytes, context->options.stream);
    }
}

void *bxw_scratch(bxw_call *call, bxw_memory memory, size_t bytes) {
    bxw_block *block = &call->blocks[call->block_count++];
    return bxw_allocate(call, block, memory, bytes) ? block->pointer : NULL;
}

bool bxw_call_has_scratch(const bxw_call *call) {
    bool found = false;
    for (int k = 0; k < call->block_count; k++) {
        found |= call->blocks[k].pointer != NULL;
    }
    return found;
}

bool bxw_run(bxw_call *call, bxw_kernel kernel, const void *job, uint32_t count) {
    return bxw_call_goes_on(call) &&
           (!count || call->context->backend->run(call, kernel, job, count));
}

bool bxw_clear(bxw_call *call, void *target, uint8_t byte, size_t bytes) {
    return call->status == BXW_OK &&
           (!bytes || call->context->backend->clear(call, target, byte, bytes));
}

bool bxw_copy_now(bxw_call *call, void *target, const void *source, size_t bytes) {
    const bxw_backend *backend = call->context->backend;
    return !bytes || (backend->copy(call, target, source, bytes) && backend->wait(call));
}
