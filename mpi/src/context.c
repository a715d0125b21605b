// Shares a machine's GPUs and cores among its ranks.
#include "ranks.h"

#include <sched.h>

// The ranks of a machine that may run on a core of this one. A launcher that binds ranks has
// shared the cores already.
static int count_rivals(rank_group *ranks, MPI_Comm machine) {
    int size = 1;
    MPI_Comm_size(machine, &size);
    cpu_set_t own;
    if (sched_getaffinity(0, sizeof own, &own) != 0) {
        memset(&own, 0xff, sizeof own);
    }
    cpu_set_t *all = bxw_ranks_allocate(ranks, size, sizeof own);
    const bool known = ranks_agree(ranks) && all &&
                       bxw_ranks_check(ranks, MPI_Allgather(&own, sizeof own, MPI_BYTE, all,
                                                            sizeof own, MPI_BYTE, machine));
    int count = 0;
    for (int rank = 0; known && rank < size; rank++) {
        CPU_AND(&all[rank], &all[rank], &own);
        count += CPU_COUNT(&all[rank]) > 0;
    }
    return count ? count : 1;
}

static void choose(rank_group *ranks, MPI_Comm machine, bxw_context_options *options) {
    const int rivals = count_rivals(ranks, machine);
    bxw_device_info cpu;
    if (!options->thread_count &&
        RANKS_CALL(ranks, bxw_device_describe, (bxw_device){BXW_DEVICE_CPU, 0}, &cpu)) {
        options->thread_count = cpu.processor_count > rivals ? cpu.processor_count / rivals : 1;
    }
    int gpu_count = 0;
    if (options->device.kind == BXW_DEVICE_CUDA && options->device.index == -1 &&
        RANKS_CALL(ranks, bxw_cuda_device_count, &gpu_count)) {
        MPI_Comm_rank(machine, &options->device.index);
        options->device.index %= gpu_count;
    }
}

bxw_status bxw_mpi_context_create(MPI_Comm communicator, const bxw_context_options *options,
                                  bxw_context **context, bxw_error *error) {
    rank_group ranks = bxw_ranks_open(communicator);
    bxw_context_options chosen = options ? *options : bxw_context_defaults();
    bxw_context *made = NULL;
    MPI_Comm machine = MPI_COMM_NULL;
    if (!ranks.stopped &&
        bxw_ranks_check(&ranks, MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0,
                                                    MPI_INFO_NULL, &machine))) {
        choose(&ranks, machine, &chosen);
        MPI_Comm_free(&machine);
    }
    const bool created =
        RANKS_NEED(&ranks, context) && RANKS_CALL(&ranks, bxw_context_create, &chosen, &made);
    if (!ranks_agree(&ranks) && created) {
        bxw_context_destroy(made);
        made = NULL;
    }
    if (context) {
        *context = made;
    }
    bxw_ranks_close(&ranks);
    return bxw_ranks_finish(&ranks, error);
}
