// Decides whether a cell's time may be reported.
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include "cell.h"

// Validates a tree whose build or refit was timed, and compares the answers with the recorded
// checksum or, for a scene without one, with the CPU's. Says on standard error what is wrong.
bool cell_is_right(const cell *result);

#endif
