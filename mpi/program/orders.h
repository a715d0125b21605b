// The engine of `boxwood-mpi`. For each of its calls, rank 0 has all ranks carry out one order.
#ifndef MPI_PROGRAM_ORDERS_H
#define MPI_PROGRAM_ORDERS_H

#include <boxwood/mpi.h>

// On the other ranks. It returns once rank 0 has called the second.
void orders_follow(void);
void orders_end(void);

#endif
