// Embree 4, the CPU's peer.
#ifndef BENCH_PEERS_EMBREE_H
#define BENCH_PEERS_EMBREE_H

#include "../cell.h"

typedef struct embree embree;

// The scene must outlive the peer, which keeps its trees and times for all the scene's cells.
embree *embree_create(const scene *input, int thread_count);
void embree_destroy(embree *peer);

// The time of Embree's fastest mode for the cell's work. Dies if their answers differ.
double embree_best_ms(embree *peer, const cell *ours);

#endif
