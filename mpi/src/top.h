// The top tree, which every rank has: a few boxes of each rank, that tell where a query must go.
#ifndef BOXWOOD_MPI_TOP_H
#define BOXWOOD_MPI_TOP_H

#include "tree.h"

// A ray or a point, as it travels. A point is cut off after its limit.
typedef struct rank_query {
    int32_t row, asker;
    double position[3];
    double limit; // t_max or max_distance; it shrinks as faces are found
    double direction[3], t_min;
    int64_t ignore;
} rank_query;

// Collective.
void bxw_top_build(bxw_mpi_tree *tree);

// Lists the ranks that may have a face within the query's limit, or just the nearest of them, and
// returns their count. It passes over those that are marked, and marks those that it lists.
int bxw_top_route(const bxw_mpi_tree *tree, const rank_query *query, bool is_ray, bool nearest,
                  bool *marks, int *listed);

#endif
