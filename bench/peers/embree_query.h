// Times Embree's queries on one tree.
#ifndef BENCH_PEERS_EMBREE_QUERY_H
#define BENCH_PEERS_EMBREE_QUERY_H

#include "../cell.h"

#include <embree4/rtcore.h>

// The time for the cell's whole batch, scaled up from a sample; for rays, the better of single rays
// and packets. Dies if the answers differ from the cell's.
double embree_query_ms(RTCScene tree, const cell *ours, int thread_count);

#endif
