// A rank's hold on a tree.
#ifndef BOXWOOD_MPI_TREE_H
#define BOXWOOD_MPI_TREE_H

#include "curve.h"

// The edges of the whole mesh that do not cancel; see boundary.c.
typedef struct mesh_boundary {
    bool is_known;
    bool is_short; // then every rank has all edges, and otherwise each has some
    item_list edges;
    bxw_mesh_report report;
} mesh_boundary;

struct bxw_mpi_tree {
    rank_group ranks; // of the build, whose blocks are the tree's memory
    bxw_context *context;
    bxw_mpi_info info;
    face_kind kind;
    int64_t greatest_id;
    region bounds; // of all ranks
    space_curve curve;
    face_list faces; // the active ones of this rank, by id
    bxw_tree *own;
    bxw_tree *two_sided;    // the same for counting crossings, if `own` is one-sided
    struct top_node *nodes; // NULL if it is replicated or empty
    mesh_boundary boundary;
};

static inline bool is_replicated(const bxw_mpi_tree *tree) {
    return tree->info.placement == BXW_MPI_REPLICATE;
}

// Moves the faces to where the placement wants them. Collective.
bool bxw_place_faces(bxw_mpi_tree *tree);

#endif
