// Takes the rows of host arrays to a GPU and back.
//
// A call opens a port, queues copies on it, and closes it. The rows pass through the port's pinned
// buffers, which the context's threads fill and drain while the bus carries the buffers before.
#ifndef BOXWOOD_BUS_H
#define BOXWOOD_BUS_H

#include "backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bxw_port bxw_port;

// Rows on the host, and the place of their packed copy on the device. That is from an arena, and
// its padding may be written.
typedef struct bxw_cargo {
    bxw_array host;
    int64_t rows;
    int columns;
    char *device;
} bxw_cargo;

// A failure is left in the call, and what follows it does nothing.
typedef struct bxw_bus {
    // Waits for the context's stream, whose work may be writing the host's rows. Copies then go on
    // that stream or, if they `overlap` with it, on one of their own each way. NULL if it fails.
    bxw_port *(*open)(bxw_call *call, bool overlap);
    void (*send)(bxw_port *port, const bxw_cargo *cargo);
    void (*receive)(bxw_port *port, const bxw_cargo *cargo);
    // Puts all the copies and kernels so far before all that follow.
    void (*join)(bxw_port *port);
    // Waits for all of them, and returns whether the call still stands.
    bool (*close)(bxw_port *port);
} bxw_bus;

extern const bxw_bus bxw_cuda_bus;

#ifdef __cplusplus
}
#endif

#endif
