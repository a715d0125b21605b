// Winding numbers of a mesh whose faces are on many ranks.
#ifndef BOXWOOD_MPI_WINDING_H
#define BOXWOOD_MPI_WINDING_H

#include "search.h"

// Collective. Writes the number at each query's position; NaN at an invalid one. With `for_sign`,
// it need only be right about being inside. This changes the queries.
void bxw_winding_measure(rank_search *search, bool for_sign, double *numbers);

#endif
