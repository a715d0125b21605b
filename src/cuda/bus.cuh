// What a context keeps for the bus.
#ifndef BOXWOOD_CUDA_BUS_CUH
#define BOXWOOD_CUDA_BUS_CUH

#include "bus.h"
#include "cuda/gpu.cuh"

extern "C" {
#include "cpu/pool.h"
}

struct bxw_harbour {
    bxw_pool pool;
    bxw_crew crew;
    pthread_mutex_t lock;
    bxw_port *idle; // a list, of as many as there have been calls at one time
};

// A list of memory that could not be freed when it was released.
struct bxw_stray {
    void *pointer;
    bxw_stray *next;
};

// A context's state. Kernels need only the first part.
struct bxw_cuda_state {
    bxw_gpu gpu;
    bxw_harbour harbour;
    bxw_stray *strays;
};

void bxw_harbour_open(const bxw_context *context);
// Frees the idle ports.
void bxw_harbour_trim(const bxw_context *context);
void bxw_harbour_close(const bxw_context *context);

#endif
