#include "cuda/bus.cuh"

#include <stdlib.h>

extern "C" {
#include "cpu/rows.h"
}

namespace {

// A buffer takes long enough to cross the bus that queueing it costs little, and a ring of them
// holds most of a chunk.
constexpr size_t BUFFER_BYTES = 4 << 20;
constexpr uint32_t RING_BUFFERS = 4;
constexpr uint32_t BUFFER_ARRAYS = 8;
// An array is cut at a multiple of these, so that each part is aligned.
constexpr size_t CUT_ROWS = 128;
// A smaller array is copied to a buffer sooner than the driver can say whether it is pinned.
constexpr size_t DIRECT_BYTES = 1 << 16;
// More would add nothing to the memory's speed.
constexpr int MOST_THREADS = 8;

// Neighbours on the device share a buffer, and cross the bus as one.
struct buffer {
    char *pinned;
    cudaEvent_t crossed;
    bool queued;
    char *device;
    size_t bytes;
    bxw_row_copy drains[BUFFER_ARRAYS]; // what the host does with it once it has come back
    uint32_t drain_count;
};

// One direction.
struct lane {
    buffer ring[RING_BUFFERS];
    uint32_t turn; // the buffers so far in this call
    cudaStream_t own_stream;
    cudaEvent_t joined;
};

enum direction { UP, DOWN };

} // namespace

// It outlives the call, so it does not come from the user's allocator. Its parts are made on first
// need, since pinning is slow.
struct bxw_port {
    lane lanes[2];
    cudaEvent_t joined; // of the context's stream
    bxw_call *call;
    bool overlaps;
    bxw_port *next;
};

namespace {

bxw_harbour *harbour_of(const bxw_context *context) {
    return &static_cast<bxw_cuda_state *>(context->state)->harbour;
}

bool stands(const bxw_port *port) {
    return port->call->status == BXW_OK;
}

bool check(const bxw_port *port, cudaError_t result) {
    return bxw_cuda_check(port->call, result, "copying a host array");
}

cudaStream_t stream_for(const bxw_port *port, direction way) {
    return port->overlaps ? port->lanes[way].own_stream : stream_of(port->call->context);
}

bool make_event(const bxw_port *port, cudaEvent_t *event) {
    return *event || check(port, cudaEventCreateWithFlags(event, cudaEventDisableTiming));
}

void queue_copy(const bxw_port *port, direction way, char *host, char *device, size_t bytes) {
    check(port, cudaMemcpyAsync(way == UP ? device : host, way == UP ? host : device, bytes,
                                cudaMemcpyDefault, stream_for(port, way)));
}

// ---- Buffers

buffer *present_buffer(bxw_port *port, direction way) {
    return &port->lanes[way].ring[port->lanes[way].turn % RING_BUFFERS];
}

// Queues the present buffer, if it has been begun, and turns to the next.
void dispatch(bxw_port *port, direction way) {
    buffer *own = present_buffer(port, way);
    if (own->bytes && !own->queued && stands(port)) {
        queue_copy(port, way, own->pinned, own->device, own->bytes);
        own->queued = check(port, cudaEventRecord(own->crossed, stream_for(port, way)));
        port->lanes[way].turn++;
    }
}

// Waits until the buffer has crossed, and leaves it empty.
void drain(bxw_port *port, buffer *own) {
    if (own->queued) {
        check(port, cudaEventSynchronize(own->crossed));
    }
    for (uint32_t k = 0; k < own->drain_count && stands(port); k++) {
        bxw_rows_copy(&harbour_of(port->call->context)->pool, &own->drains[k]);
    }
    own->queued = false;
    own->bytes = own->drain_count = 0;
}

// A buffer with room for `bytes` that belong at `device`. NULL if it fails.
buffer *buffer_for(bxw_port *port, direction way, char *device, size_t bytes) {
    buffer *own = present_buffer(port, way);
    bxw_arena taken = {};
    arena_take(&taken, own->bytes);
    if (own->bytes && !own->queued && device == own->device + taken.used &&
        taken.used + bytes <= BUFFER_BYTES && own->drain_count < BUFFER_ARRAYS) {
        return own;
    }
    dispatch(port, way);
    own = present_buffer(port, way);
    drain(port, own);
    own->device = device;
    return stands(port) && make_event(port, &own->crossed) &&
                   (own->pinned ||
                    bxw_cuda_check(port->call,
                                   cudaHostAlloc(reinterpret_cast<void **>(&own->pinned),
                                                 BUFFER_BYTES, cudaHostAllocDefault),
                                   "pinning host memory"))
               ? own
               : nullptr;
}

// ---- Copies

bool is_pinned(const char *address) {
    cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
           attributes.type == cudaMemoryTypeHost;
}

template <direction way> void carry(bxw_port *port, const bxw_cargo *cargo) {
    const bxw_array &host = cargo->host;
    const size_t row_bytes = cargo->columns * bxw_type_bytes(host.type);
    const size_t bytes = cargo->rows * row_bytes;
    // Outputs that are asked for cross while these inputs are packed.
    if (way == UP) {
        dispatch(port, DOWN);
    }
    if (stands(port) && bytes >= DIRECT_BYTES &&
        bxw_rows_are_packed(&host, cargo->rows, cargo->columns) && is_pinned(host.data) &&
        is_pinned(host.data + bytes - 1)) {
        queue_copy(port, way, host.data, cargo->device, bytes);
        return;
    }
    for (size_t done = 0; done < bytes && stands(port);) {
        const size_t left = bytes - done;
        const size_t cut = CUT_ROWS * row_bytes;
        buffer *own = buffer_for(port, way, cargo->device + done, left < cut ? left : cut);
        if (!own) {
            return;
        }
        const size_t start = cargo->device + done - own->device;
        const size_t room = BUFFER_BYTES - start;
        const auto rows =
            static_cast<uint32_t>((left <= room ? left : room / cut * cut) / row_bytes);
        const bxw_array packed = bxw_array_packed(own->pinned + start, host.type, cargo->columns);
        bxw_array callers = host;
        callers.data += static_cast<int64_t>(done / row_bytes) * host.row_stride;
        if (way == UP) {
            const bxw_row_copy fill = {packed, callers, rows, cargo->columns};
            bxw_rows_copy(&harbour_of(port->call->context)->pool, &fill);
        } else {
            own->drains[own->drain_count++] = {callers, packed, rows, cargo->columns};
        }
        own->bytes = start + (rows * row_bytes);
        done += rows * row_bytes;
    }
}

// The host also waits for the kernels before the latest join, so that a call that is stopped has
// few more queued.
void join(bxw_port *port) {
    dispatch(port, UP);
    dispatch(port, DOWN);
    cudaStream_t stream = stream_of(port->call->context);
    if (!port->overlaps || !stands(port) || !check(port, cudaEventSynchronize(port->joined)) ||
        !check(port, cudaEventRecord(port->joined, stream))) {
        return;
    }
    for (const lane &own : port->lanes) {
        check(port, cudaEventRecord(own.joined, own.own_stream));
    }
    for (const direction way : {UP, DOWN}) {
        const lane &own = port->lanes[way];
        check(port, cudaStreamWaitEvent(stream, own.joined, 0));
        check(port, cudaStreamWaitEvent(own.own_stream, port->joined, 0));
        check(port, cudaStreamWaitEvent(own.own_stream, port->lanes[1 - way].joined, 0));
    }
}

// ---- Ports

bool close_port(bxw_port *port) {
    bxw_call *call = port->call;
    dispatch(port, UP);
    dispatch(port, DOWN);
    for (const direction way : {DOWN, UP}) {
        lane &own = port->lanes[way];
        for (uint32_t k = 0; k < RING_BUFFERS; k++) {
            drain(port, &own.ring[(own.turn + k) % RING_BUFFERS]);
        }
        own.turn = 0;
        if (port->overlaps) {
            check(port, cudaStreamSynchronize(own.own_stream));
        }
    }
    call->context->backend->wait(call);
    bxw_harbour *harbour = harbour_of(call->context);
    pthread_mutex_lock(&harbour->lock);
    port->next = harbour->idle;
    harbour->idle = port;
    pthread_mutex_unlock(&harbour->lock);
    return call->status == BXW_OK;
}

// NULL if there is none.
bxw_port *take_idle(bxw_harbour *harbour) {
    pthread_mutex_lock(&harbour->lock);
    bxw_port *port = harbour->idle;
    harbour->idle = port ? port->next : nullptr;
    pthread_mutex_unlock(&harbour->lock);
    return port;
}

bool make_streams(bxw_port *port) {
    bool made = make_event(port, &port->joined);
    for (lane &own : port->lanes) {
        made = made && make_event(port, &own.joined) &&
               (own.own_stream ||
                check(port, cudaStreamCreateWithFlags(&own.own_stream, cudaStreamNonBlocking)));
    }
    return made;
}

bxw_port *open_port(bxw_call *call, bool overlap) {
    if (call->status != BXW_OK || !call->context->backend->wait(call)) {
        return nullptr;
    }
    bxw_port *port = take_idle(harbour_of(call->context));
    port = port ? port : static_cast<bxw_port *>(calloc(1, sizeof *port));
    if (!port) {
        bxw_fail(call, BXW_ERROR_MEMORY, "out of host memory: %zu bytes needed", sizeof *port);
        return nullptr;
    }
    port->call = call;
    port->overlaps = overlap && make_streams(port);
    return port;
}

void destroy_event(cudaEvent_t event) {
    if (event) {
        (void)cudaEventDestroy(event);
    }
}

void destroy_port(bxw_port *port) {
    for (const lane &own : port->lanes) {
        for (const buffer &each : own.ring) {
            (void)cudaFreeHost(each.pinned);
            destroy_event(each.crossed);
        }
        if (own.own_stream) {
            (void)cudaStreamDestroy(own.own_stream);
        }
        destroy_event(own.joined);
    }
    destroy_event(port->joined);
    free(port);
}

} // namespace

void bxw_harbour_open(const bxw_context *context) {
    bxw_harbour *harbour = harbour_of(context);
    bxw_pool_open(&harbour->pool, &harbour->crew, &context->options);
    harbour->pool.thread_count = harbour->crew.thread_count =
        bxw_imin(harbour->pool.thread_count, MOST_THREADS);
    pthread_mutex_init(&harbour->lock, nullptr);
    harbour->idle = nullptr;
}

void bxw_harbour_trim(const bxw_context *context) {
    while (bxw_port *port = take_idle(harbour_of(context))) {
        destroy_port(port);
    }
}

void bxw_harbour_close(const bxw_context *context) {
    bxw_harbour_trim(context);
    bxw_crew_close(&harbour_of(context)->crew);
    pthread_mutex_destroy(&harbour_of(context)->lock);
}

const bxw_bus bxw_cuda_bus = {open_port, carry<UP>, carry<DOWN>, join, close_port};
