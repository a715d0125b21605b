// Random numbers that repeat from run to run.
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include "vec.h"

// Starts the sequence of suite.seed again.
void random_restart(void);
double random_between(double low, double high);
int random_below(int count);
// In [-1, 1]^3.
vec random_vec(void);
// A permutation of 0 to count - 1.
int *random_order(int count);

#endif
