// One mesh or cloud over the ranks of an MPI job. This is the library `boxwood_mpi`.
//
// A query gives the bits that one tree of all faces, in the order of their ids, would give. Its
// arguments are those of the call of boxwood.h, search.h or solid.h, but:
// - Each rank gives its own queries, or a count of 0, and gets their answers.
// - Every array is in host memory, whatever the device.
// - A face is named by its id, also in `ignore`.
// - `steps`, `ignore_geometry`, `ignore_instance` and `selections` are refused.
//
// Every call but bxw_mpi_defaults and bxw_mpi_tree_describe is collective, and takes one thread of
// each rank. If it fails on one rank it fails on all, with the same message, and the tree still
// works. A failure of MPI itself goes to the communicator's error handler.
#ifndef BOXWOOD_MPI_H
#define BOXWOOD_MPI_H

#include "boxwood/search.h"
#include "boxwood/solid.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

// As bxw_context_create, for ranks that share a machine. A CUDA index of -1 takes the GPUs in turn,
// by the rank on the machine. A thread count of 0 takes an even share of the cores.
BXW_API bxw_status bxw_mpi_context_create(MPI_Comm communicator, const bxw_context_options *options,
                                          bxw_context **context, bxw_error *error);

// ---- Trees

// It changes speed and memory, never an answer.
typedef enum bxw_mpi_placement {
    BXW_MPI_AUTO,      // REPLICATE if that takes under a quarter of each rank's memory, else CURVE
    BXW_MPI_REPLICATE, // every rank has all faces, and answers its own queries
    BXW_MPI_CURVE,     // each rank gets an even share, along a space-filling curve
    BXW_MPI_AS_GIVEN,  // each rank keeps its faces, which should lie together
} bxw_mpi_placement;

typedef struct bxw_mpi_options {
    bxw_mpi_placement placement; // the same on all ranks
    bxw_build_options build;     // of the rank's tree; not deferred
    // About the most that a rank sends or receives at a time, up to 2^30. A query's memory is a
    // multiple of it. 0 takes the default of 16 MiB.
    int64_t round_bytes;
    bxw_allocator allocator; // for all but the context's trees; called with a NULL stream
} bxw_mpi_options;

typedef struct bxw_mpi_tree bxw_mpi_tree;

BXW_API bxw_mpi_options bxw_mpi_defaults(void);

// Each rank gives its part of the triangles or points, which may be empty. The parts have one
// shape, flags and type of vertex. `ids` is (face_count) integer, distinct and not negative. If it
// is absent on all ranks, the faces are numbered from 0 through the ranks in turn. The tree copies
// what it needs. NULL options mean the defaults. On failure *tree is NULL.
BXW_API bxw_status bxw_mpi_tree_build(MPI_Comm communicator, bxw_context *context,
                                      const bxw_geometry *part, bxw_view ids,
                                      const bxw_mpi_options *options, bxw_mpi_tree **tree,
                                      bxw_error *error);

// Before MPI_Finalize. NULL is allowed.
BXW_API void bxw_mpi_tree_destroy(bxw_mpi_tree *tree);

// What this rank has done since the build began.
typedef struct bxw_mpi_traffic {
    int64_t query_count;
    int64_t forwarded_count; // of those, the ones that went to another rank
    int64_t visit_count;     // how often one went to a rank, be it this one
    int64_t sent_bytes;      // of faces, queries and answers, to other ranks
    int64_t round_count;
} bxw_mpi_traffic;

typedef struct bxw_mpi_info {
    bxw_mpi_placement placement;        // never AUTO
    int64_t face_count, own_face_count; // active ones: in all, and on this rank
    bxw_mpi_traffic traffic;
} bxw_mpi_info;

BXW_API bxw_mpi_info bxw_mpi_tree_describe(const bxw_mpi_tree *tree);

// ---- Queries

BXW_API bxw_status bxw_mpi_raycast(bxw_mpi_tree *tree, const bxw_rays *rays, const bxw_hits *hits,
                                   bxw_error *error);
BXW_API bxw_status bxw_mpi_occluded(bxw_mpi_tree *tree, const bxw_rays *rays, bxw_view occluded,
                                    bxw_error *error);
BXW_API bxw_status bxw_mpi_closest_point(bxw_mpi_tree *tree, const bxw_points *points,
                                         const bxw_closest *closest, bxw_error *error);

// All ranks give the same `sign`. As between two trees, the winding number of an open mesh may
// differ from that of one process, and so may a sign on its surface, or where the number's size is
// within 0.01 of 0.5.
BXW_API bxw_status bxw_mpi_signed_distance(bxw_mpi_tree *tree, const bxw_points *points,
                                           bxw_sign sign, const bxw_closest *closest,
                                           bxw_error *error);
BXW_API bxw_status bxw_mpi_winding_number(bxw_mpi_tree *tree, const bxw_points *points,
                                          bxw_view winding, bxw_error *error);

// All ranks give positions of one type, and the same `k`.
BXW_API bxw_status bxw_mpi_nearest(bxw_mpi_tree *tree, const bxw_points *points, int64_t k,
                                   const bxw_found *found, bxw_error *error);
BXW_API bxw_status bxw_mpi_within(bxw_mpi_tree *tree, const bxw_points *points, double radius,
                                  const bxw_list *list, const bxw_found *found, bxw_error *error);

// Sets open_edge_count and flipped_face_count, and the other counts to -1. Both are 0 exactly if
// the mesh is closed. At an edge of three or more faces, they may depend on the placement.
BXW_API bxw_status bxw_mpi_report(bxw_mpi_tree *tree, bxw_mesh_report *report, bxw_error *error);

#ifdef __cplusplus
}
#endif

#endif
