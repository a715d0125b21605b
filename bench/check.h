// Decides whether a cell's time may be reported.
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include "cell.h"

// Compares the answers with the recorded checksum or, for a scene without one, with the CPU's. Says
// on standard error what is wrong.
bool answers_are_right(const cell *result);

// Compare with the answers of another cell: each to within a distance, or their checksums.
bool answers_match(const cell *result, const cell *reference, float tolerance);
bool checksums_match(const cell *result, const cell *reference);

// Also validates the tree, unless only its queries were timed.
bool cell_is_right(const cell *result);

#endif
