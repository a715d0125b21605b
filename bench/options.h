// The timing program's command line.
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "workload.h"

typedef struct options {
    bxw_context_options context;
    uint64_t chosen;     // bit i selects workloads[i]
    bxw_builder builder; // AUTO leaves each workload its own
    bxw_layout layout;   // likewise
    char **folders;      // of the scenes; ends with NULL
} options;

options options_parse(int argc, char **argv);

#endif
