// Devices and contexts.
#include <stdlib.h>

#include "api/call.h"
#include "system.h"

// A large block is often fresh from the system, and a fault for each small page of it would cost
// more than the build that fills it.
enum { LARGE_BLOCK = 2 * BXW_HUGE_PAGE };

// Not aligned_alloc: glibc's seldom reuses a large block, and fresh pages cost more than a small
// build.
static void *host_allocate(void *user, size_t bytes, size_t alignment, void *stream) {
    (void)user;
    (void)stream;
    const bool large = bytes >= LARGE_BLOCK && bytes < SIZE_MAX / 2;
    if (large) {
        alignment = BXW_HUGE_PAGE;
        const size_t rest = -bytes % BXW_HUGE_PAGE;
        bytes += rest <= bytes / 8 ? rest : 0;
    }
    char *block = malloc(bytes + alignment);
    if (!block) {
        return NULL;
    }
    void **aligned = (void **)(block + alignment - ((uintptr_t)block % alignment));
    aligned[-1] = block;
    if (large) {
        bxw_prefer_huge_pages((void *)aligned, bytes);
    }
    return (void *)aligned;
}

static void host_release(void *user, void *pointer, size_t bytes, void *stream) {
    (void)user;
    (void)bytes;
    (void)stream;
    free(((void **)pointer)[-1]);
}

static const bxw_backend *backend_of(bxw_call *call, bxw_device device) {
    if (device.kind == BXW_DEVICE_CUDA) {
        return &bxw_cuda_backend;
    }
    if (device.kind != BXW_DEVICE_CPU) {
        bxw_fail(call, BXW_ERROR_ARGUMENT, "device kind %d is neither CPU nor CUDA",
                 (int)device.kind);
        return NULL;
    }
    if (device.index != 0) {
        bxw_fail(call, BXW_ERROR_NO_DEVICE, "the CPU is device 0, not %d", device.index);
        return NULL;
    }
    return &bxw_cpu_backend;
}

bxw_status bxw_cuda_device_count(int *count, bxw_error *error) {
    bxw_call call;
    bxw_call_init(&call, error);
    if (bxw_require(&call, count, "count")) {
        *count = 0;
        bxw_cuda_count(&call, count);
    }
    return call.status;
}

bxw_status bxw_device_describe(bxw_device device, bxw_device_info *info, bxw_error *error) {
    bxw_call call;
    bxw_call_init(&call, error);
    const bxw_backend *backend = backend_of(&call, device);
    if (backend && bxw_require(&call, info, "info")) {
        backend->describe(&call, device.index, info);
    }
    return call.status;
}

bxw_context_options bxw_context_defaults(void) {
    return (bxw_context_options){.device = {BXW_DEVICE_CPU, 0}};
}

static bool check_allocator(bxw_call *call, const bxw_allocator *allocator, const char *name) {
    return !allocator->allocate == !allocator->release ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "%s needs both allocate and release", name);
}

static bool check_options(bxw_call *call, const bxw_context_options *options) {
    if (options->thread_count < 0) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "thread_count is %d; it must not be negative",
                        options->thread_count);
    }
    return check_allocator(call, &options->host_allocator, "host_allocator") &&
           check_allocator(call, &options->device_allocator, "device_allocator");
}

bxw_status bxw_context_create(const bxw_context_options *options, bxw_context **context,
                              bxw_error *error) {
    bxw_call call;
    bxw_call_init(&call, error);
    if (!bxw_require(&call, (const void *)context, "context")) {
        return call.status;
    }
    *context = NULL;
    bxw_context draft = {.options = options ? *options : bxw_context_defaults(), .references = 1};
    draft.backend = backend_of(&call, draft.options.device);
    if (!draft.backend || !check_options(&call, &draft.options)) {
        return call.status;
    }
    if (!draft.options.host_allocator.allocate) {
        draft.options.host_allocator = (bxw_allocator){host_allocate, host_release, NULL};
    }
    call.context = &draft;
    if (!bxw_allocate(&call, &draft.block, BXW_MEMORY_HOST,
                      sizeof draft + draft.backend->state_bytes)) {
        return call.status;
    }
    call.context = draft.block.pointer;
    *call.context = draft;
    call.context->state = call.context + 1;
    if (draft.backend->open(&call)) {
        *context = call.context;
    } else {
        bxw_release(&draft, draft.block);
    }
    return call.status;
}

bxw_status bxw_context_share(bxw_context *context, bxw_context **shared, bxw_error *error) {
    bxw_call call;
    bxw_call_init(&call, error);
    call.context = context;
    if (!bxw_require(&call, (const void *)shared, "shared")) {
        return call.status;
    }
    *shared = NULL;
    bxw_block block;
    if (bxw_require(&call, context, "context") &&
        bxw_allocate(&call, &block, BXW_MEMORY_HOST, sizeof *context)) {
        *shared = block.pointer;
        **shared = (bxw_context){.options = context->options,
                                 .backend = context->backend,
                                 .state = context->state,
                                 .block = block,
                                 .references = 1,
                                 .owner = context->owner ? context->owner : context,
                                 .stop_hook = context->stop_hook,
                                 .stop_user = context->stop_user};
        bxw_context_retain((*shared)->owner);
    }
    return call.status;
}

void bxw_context_set_stream(bxw_context *context, void *stream) {
    context->options.stream = stream;
}

void bxw_context_set_stop_hook(bxw_context *context, bxw_stop_hook *hook, void *user) {
    context->stop_hook = hook;
    context->stop_user = user;
}

bxw_status bxw_context_wait(bxw_context *context, bxw_error *error) {
    bxw_call call;
    if (bxw_call_begin(&call, context, error)) {
        context->backend->wait(&call);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_context_wait_device(bxw_context *context, bxw_error *error) {
    bxw_call call;
    if (bxw_call_begin(&call, context, error)) {
        context->backend->wait_device(&call);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_context_trim(bxw_context *context, bxw_error *error) {
    bxw_call call;
    if (bxw_call_begin(&call, context, error) && context->backend->wait_device(&call)) {
        context->backend->trim(&call);
    }
    return bxw_call_end(&call);
}

void bxw_context_retain(bxw_context *context) {
    __atomic_fetch_add(&context->references, 1, __ATOMIC_RELAXED);
}

void bxw_context_destroy(bxw_context *context) {
    if (context && __atomic_sub_fetch(&context->references, 1, __ATOMIC_ACQ_REL) == 0) {
        if (!context->owner) {
            context->backend->close(context);
        }
        const bxw_context last = *context;
        bxw_release(&last, last.block);
        bxw_context_destroy(last.owner);
    }
}

void bxw_release_with_context(bxw_context *context, const bxw_block *blocks, size_t count) {
    bxw_call call;
    bxw_call_begin(&call, context, NULL);
    for (size_t k = 0; k < count; k++) {
        bxw_release(context, blocks[k]);
    }
    bxw_call_end(&call);
    bxw_context_destroy(context);
}
