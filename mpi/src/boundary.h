// The boundary of the whole mesh. That of a rank's faces is mostly seams, which cancel.
#ifndef BOXWOOD_MPI_BOUNDARY_H
#define BOXWOOD_MPI_BOUNDARY_H

#include "search.h"

// In the frame of the search, where its coordinates are float32.
typedef struct boundary_edge {
    float from[3], to[3];
    int64_t count; // the faces that run along it, less those that run against it
} boundary_edge;

// Collective. Sets the tree's boundary, unless it is known.
bool bxw_boundary_find(rank_search *search);

static inline void to_frame(const bxw_mpi_tree *tree, const double position[3], float framed[3]) {
    for (int axis = 0; axis < 3; axis++) {
        framed[axis] = (float)(position[axis] - tree->kind.origin.position[axis]);
    }
}

#endif
