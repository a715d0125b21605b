// The kernels of the queries. A kernel does `count` items of a job, and each back end defines it:
// mostly as name_step(job, item) for each item (cpu/kernel.h, cuda/gpu.cuh), and where it pays with
// a schedule of its own.
#ifndef BOXWOOD_QUERY_KERNELS_H
#define BOXWOOD_QUERY_KERNELS_H

#include "query/collide/kernels.h"
#include "query/search/kernels.h"
#include "query/solid/kernels.h"

#define BXW_KERNELS(X)                                                                             \
    X(rays) X(points) BXW_SEARCH_KERNELS(X) BXW_SOLID_KERNELS(X) BXW_COLLIDE_KERNELS(X)

#define BXW_KERNEL_ENUM(name) BXW_KERNEL_##name,
typedef enum bxw_kernel { BXW_KERNELS(BXW_KERNEL_ENUM) BXW_KERNEL_COUNT } bxw_kernel;

#endif
