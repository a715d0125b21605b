// The library that is timed beside Boxwood. Each timing program links one: Embree, Warp or none.
#ifndef BENCH_PEERS_PEER_H
#define BENCH_PEERS_PEER_H

#include "../cell.h"
#include "../options.h"

typedef struct peer peer;

// NULL if the program has no peer for the device. The scene's mesh must outlive the peer, which
// keeps its trees for all the cells of that mesh.
peer *peer_create(const scene *input, const options *settings);
void peer_destroy(peer *self);

// The milliseconds of the peer's fastest mode for the work that Boxwood has just done, whose
// answers the peer's must agree with. 0 if there is no peer, or it lacks the feature.
double peer_cell_ms(peer *self, const cell *ours);
// For a query of queries/, with Boxwood's first output.
double peer_query_ms(peer *self, const char *name, const scene *input, const array *ours);

#endif
