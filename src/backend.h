// What the API asks of a device. Functions that return bool report failure through the call.
#ifndef BOXWOOD_BACKEND_H
#define BOXWOOD_BACKEND_H

#include "build/job.h"
#include "query/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

// One public call: where it runs, how it stands, and the scratch memory that it will give back.
typedef struct bxw_call bxw_call;

typedef struct bxw_backend {
    size_t state_bytes;
    bool (*describe)(bxw_call *call, int index, bxw_device_info *info);
    // Sets the context's state, and its device allocator if the user gave none.
    bool (*open)(bxw_call *call);
    void (*close)(bxw_context *context);
    // Around every call on an open context.
    bool (*enter)(bxw_call *call);
    void (*leave)(bxw_call *call);

    // Fails unless the array `name` is in `memory`, and the device can use it there.
    bool (*check_memory)(bxw_call *call, const char *name, const void *pointer, bxw_memory memory);
    // In any direction, in the order of the stream.
    bool (*copy)(bxw_call *call, void *target, const void *source, size_t bytes);
    // Sets bytes of the device's memory, likewise.
    bool (*clear)(bxw_call *call, void *target, uint8_t byte, size_t bytes);
    bool (*wait)(bxw_call *call);
    bool (*wait_device)(bxw_call *call);
    // Empties the cache of the back end's own allocator.
    bool (*trim)(bxw_call *call);
    // Whether work goes into a CUDA graph, and cannot be waited for.
    bool (*is_capturing)(const bxw_context *context);

    // The most threads or blocks that use the team's scratch in a job of `count` items.
    uint32_t (*team_parts)(const bxw_context *context, uint32_t count);
    bool (*stage)(bxw_call *call, bxw_stage stage, const bxw_build_job *job);
    // Each mesh gets a team of one part.
    bool (*build_many)(bxw_call *call, const bxw_many_job *many);

    bool (*run)(bxw_call *call, bxw_kernel kernel, const void *job, uint32_t count);
} bxw_backend;

extern const bxw_backend bxw_cpu_backend;
extern const bxw_backend bxw_cuda_backend;
bool bxw_cuda_count(bxw_call *call, int *count);

typedef struct bxw_block {
    void *pointer;
    size_t bytes;
    bxw_memory memory;
} bxw_block;

struct bxw_context {
    bxw_context_options options; // with both allocators filled in
    const bxw_backend *backend;
    void *state;     // the back end's
    bxw_block block; // holds the context and the state
    int references;
    bxw_context *owner; // of the state, if it is shared
    bxw_stop_hook *stop_hook;
    void *stop_user;
};

enum { BXW_CALL_BLOCKS = 32 };

struct bxw_call {
    bxw_context *context;
    bxw_error *error;
    bxw_status status;
    bool entered;
    bool stoppable; // giving up would harm no tree
    // The back end's.
    bool pushed_device;
    int outer_capture_mode;
    uintptr_t checked_pages[2];

    int block_count;
    bxw_block blocks[BXW_CALL_BLOCKS];
};

// Records the call's first failure. Returns false.
bool bxw_fail(bxw_call *call, bxw_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Whether the call still stands, after asking the stop hook.
bool bxw_call_goes_on(bxw_call *call);

// On a CPU context, device memory is host memory.
bool bxw_allocate(bxw_call *call, bxw_block *block, bxw_memory memory, size_t bytes);
void bxw_release(const bxw_context *context, bxw_block block);

#ifdef __cplusplus
}
#endif

#endif
