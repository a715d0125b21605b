// The queries of the table that a study also times.
#ifndef BENCH_QUERIES_CALLS_H
#define BENCH_QUERIES_CALLS_H

#include "trial.h"

bxw_status ask_surfaces(trial *self);
bxw_status ask_solids(trial *self);
bxw_status ask_clearance(trial *self);
bxw_status ask_intersections(trial *self);

#endif
