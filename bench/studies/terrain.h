// A generated mesh of any size, and rays whose answers are known without a tree.
#ifndef BENCH_STUDIES_TERRAIN_H
#define BENCH_STUDIES_TERRAIN_H

#include "../options.h"

enum {
    TILE_COLUMNS = 20,
    TILE_ROWS = 25,
    TILE_FACES = 2 * TILE_COLUMNS * TILE_ROWS,
    TILE_VERTICES = (TILE_COLUMNS + 1) * (TILE_ROWS + 1),
};

// Hills over a square of tiles. Each tile has its own run of vertices and of faces.
typedef struct terrain {
    int64_t tile_count;
    bxw_device_kind device;
    array vertices, faces;
} terrain;

// Has the faces of --faces or else `default_face_count`, rounded up to whole tiles.
terrain terrain_create(const options *settings, int64_t default_face_count);
void terrain_destroy(terrain *land);

// Rays from above, each steeper than any slope, so that it first hits the point that it is aimed
// at. The terrain's faces are cut into equal parts, one a tree, and each part has its own run of
// rays.
typedef struct probes {
    int64_t part_face_count, part_ray_count;
    array rays, t, faces;
} probes;

probes probes_create(const terrain *land, int64_t part_count, int64_t part_ray_count);
void probes_destroy(probes *aimed);

// Queues one part's rays on the tree of that part.
void probes_cast(const probes *aimed, int64_t part, bxw_context *context, const bxw_tree *tree);

// Whether every ray hit its face at its distance. Says on standard error what is wrong.
bool probes_are_right(const probes *aimed);

#endif
