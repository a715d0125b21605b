// Warp's meshes and queries, for C. Pointers are to GPU memory, and work goes to the default
// stream.
#ifndef BENCH_PEERS_WARP_CALLS_H
#define BENCH_PEERS_WARP_CALLS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum warp_query {
    WARP_FIRST_HIT,
    WARP_OCCLUDED,
    WARP_CLOSEST,
    WARP_SIDE,
    WARP_PAIRS, // the count for each face
    // These need a mesh from warp_add_winding.
    WARP_SIGNED,
    WARP_CONTAINS,
    WARP_WINDING,
} warp_query;

// The mesh borrows both arrays. `sah` builds on the CPU; the other builder is linear.
uint64_t warp_build(void *vertices, int vertex_count, void *faces, int face_count, bool sah,
                    int leaf_size);
void warp_refit(uint64_t mesh);
void warp_destroy(uint64_t mesh);

// A second handle to the same tree, with the data for winding numbers, which spares a second build.
// 0 if that data does not fit the GPU.
uint64_t warp_add_winding(uint64_t mesh);
void warp_drop_winding(uint64_t mesh);

// Writes a byte a query for WARP_OCCLUDED and WARP_CONTAINS, and else a float.
void warp_ask(warp_query query, uint64_t mesh, const void *queries, int count, void *answers);

#ifdef __cplusplus
}
#endif

#endif
