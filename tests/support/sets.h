// The CPU's instruction sets.
#ifndef TESTS_SETS_H
#define TESTS_SETS_H

#include "calls.h"

enum { SET_COUNT = 3 };

extern const char *const instruction_sets[SET_COUNT];

// With the baseline's answers.
void assert_each_set_agrees(const mesh *shape, const batch *queries, format how);

#endif
