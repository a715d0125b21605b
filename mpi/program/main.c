// Rank 0 runs the command as `boxwood` would, and writes all output. The others follow its orders.
#include "commands/commands.h"
#include "orders.h"
#include "program.h"

static const command *const COMMANDS[] = {&RAYCAST_COMMAND, &DISTANCE_COMMAND, NULL};

const program PROGRAM = {
    .name = "boxwood-mpi",
    .summary = "Ray and distance queries on a mesh that the ranks of an MPI job share",
    .commands = COMMANDS,
    .groups = OPTIONS_RANKS,
};

int main(int argc, char **argv) {
    int threads = 0, rank = 0, status = EXIT_SUCCESS;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threads);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        status = program_run(argc, argv);
        orders_end();
    } else {
        orders_follow();
    }
    MPI_Finalize();
    return status;
}
