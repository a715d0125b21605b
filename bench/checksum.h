// A summary of a batch's answers that different libraries can agree on.
#ifndef BENCH_CHECKSUM_H
#define BENCH_CHECKSUM_H

#include "workload.h"

#define FOUR_DIGITS 2e-4

typedef struct checksum {
    double found; // the share of queries with an answer
    double mean;  // of their magnitudes; 0 for occlusion
} checksum;

// One answer from the host's copy: infinity for none, 0 for an occluded ray, NaN for poison.
float answer_at(const array *answers, int64_t index);

// Covers the first `run` answers of every `period`, starting at `first`.
checksum checksum_of(const array *answers, int64_t first, int64_t run, int64_t period);

// From the host's copy of a list's offsets.
double pairs_a_face(const array *offsets);

// NaN agrees with nothing.
bool checksums_agree(checksum a, checksum b, double tolerance);

// Returns false for a scene that the peers were not run on.
bool checksum_recorded(const workload *work, const char *scene_name, checksum *recorded);

// Compares the first output of a query of queries/ with the peers' record, if there is one. Says on
// standard error what is wrong.
bool query_matches_peers(const char *name, const char *scene_name, const array *output);

#endif
