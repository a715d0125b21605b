// What differs between `boxwood` and `boxwood-mpi`, beside their engines.
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "options.h"

typedef struct program {
    const char *name, *summary;
    const command *const *commands; // then NULL
    unsigned groups;                // option_group bits that all its commands take
} program;

// Each defines it, beside its `main`.
extern const program PROGRAM;

// Returns the exit status.
int program_run(int argc, char **argv);

#endif
