// A mesh's file, as a tree over the ranks.
#ifndef MPI_PROGRAM_SHARD_H
#define MPI_PROGRAM_SHARD_H

#include "engine.h"
#include "ranks.h"

typedef struct surface_samples {
    double points[PROBE_COUNT][3], normals[PROBE_COUNT][3];
} surface_samples;

typedef struct mesh_shard {
    bxw_mpi_tree *tree;
    // An id is a triangle's place above its face in the low 32 bits, if rank 0 read all faces.
    // Otherwise each face has as many ids as the one with the most triangles.
    bool was_whole;
    int64_t ids_a_face;
    surface_samples samples;
} mesh_shard;

typedef struct shard_request {
    const char *path;    // NULL if only rank 0 can read it
    const char *operand; // on rank 0
    device_request device;
    bxw_mpi_options tree;
    bool samples;
} shard_request;

// Collective. A fault that rank 0 has reported leaves an empty message.
void shard_open(rank_group *ranks, mesh_shard *shard, const shard_request *request);

static inline int64_t shard_file_face(const mesh_shard *shard, int64_t id) {
    if (id < 0) {
        return -1;
    }
    return shard->was_whole ? id & UINT32_MAX : id / shard->ids_a_face;
}

// ---- Its steps, which are collective too

// Reads this rank's run of the faces of a binary PLY file. False, with no error, for another file.
bool share_read(rank_group *ranks, const char *path, triangle_mesh *mesh, int64_t *first_face);

// Those that bxw_tree_sample would draw from the ranks' meshes, one after another.
void samples_draw(rank_group *ranks, const triangle_mesh *mesh, surface_samples *samples);

#endif
