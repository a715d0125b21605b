// Every rank runs each test, and makes the same meshes and queries. It gives the tree over ranks
// its share of them, and compares the answers with those of its own tree of the whole.
#ifndef TESTS_MPI_WORLD_H
#define TESTS_MPI_WORLD_H

#include "searches.h"

#include <boxwood/mpi.h>

extern int world_rank, world_size;

// Which rank gives which faces, or asks which queries.
typedef enum dealing {
    IN_RUNS,
    IN_TURN, // so that neighbours, and faces that tie, are on different ranks
    TO_LAST, // the others have none
    DEALING_COUNT,
} dealing;

// All zero means float32 triangles, in runs, with the default options and ids.
typedef struct setup {
    bxw_mpi_options options;
    dealing faces, queries;
    bool named;      // ids are far apart and above 2^32, and a rank gives them in descending order
    bxw_shape shape; // for points, the first corner of each face
    uint32_t flags;
    bxw_type vertex_type;
    format how; // of the queries
} setup;

typedef struct rank_part {
    bxw_geometry geometry;
    bxw_view ids;
} rank_part;

typedef struct tree_pair {
    setup plan;
    bxw_tree *whole;
    bxw_mpi_tree *shared;
} tree_pair;

rank_part own_part(const mesh *shape, setup plan);
tree_pair build_pair(const mesh *shape, setup plan);
batch share_of(const batch *queries, dealing way);

// These take all ranks' queries, and compare bit for bit.
void assert_same_winners(const tree_pair *trees, const batch *queries);
// `capacity` is for WITHIN; -1 leaves room for all.
void assert_same_neighbours(const tree_pair *trees, search asked, int capacity);
// Winding numbers may differ by `tolerance`, and signs where that leaves them open. Returns how
// many points of all ranks are inside.
int assert_same_signs(const tree_pair *trees, const batch *points, double tolerance);

int64_t world_total(int64_t value, MPI_Op how);

#endif
