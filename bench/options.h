// The timing program's command line.
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "workload.h"

struct study;

enum { MOST_QUERY_COUNTS = 8 };

typedef struct options {
    bxw_context_options context;
    uint64_t chosen;           // bit i selects name i of workloads[] and then queries[]
    const struct study *study; // runs in place of the workloads, unless NULL
    int64_t face_count;        // of a generated mesh; 0 leaves each study its own
    int pose_count;            // the most in the study of poses
    int query_counts[MOST_QUERY_COUNTS + 1]; // of the study of sizes; ends with 0
    int run_count;
    bxw_build_options overrides; // AUTO and 0 leave each workload its own
    bool overrides_quality;
    char **folders; // of the scenes; ends with NULL
} options;

options options_parse(int argc, char **argv);

bool options_choose(const options *settings, const char *name);

// The build options `own`, with those of the command line in their place.
bxw_build_options with_overrides(bxw_build_options own, const options *settings);

// The threads of a context on the CPU.
int options_thread_count(const options *settings);

#endif
