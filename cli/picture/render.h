// Pictures of a mesh, made with batches of rays.
#ifndef CLI_PICTURE_RENDER_H
#define CLI_PICTURE_RENDER_H

#include "picture/camera.h"
#include "scene.h"

enum { RENDER_MAX_SIDE = 16384, RENDER_MAX_SAMPLES = 4096 };

typedef enum render_mode { RENDER_AO, RENDER_DEPTH, RENDER_NORMALS, RENDER_HEAT } render_mode;

typedef struct render_options {
    render_mode mode;
    int width, height;
    int samples; // occlusion rays a pixel, rounded up to a multiple of 4
    up_axis up;
} render_options;

// Queries of one kind, and the time that they spent in the library.
typedef struct query_tally {
    int64_t count;
    double seconds;
} query_tally;

// Counts queries that began at the time `start` and have just finished.
static inline void tally_add(query_tally *tally, int64_t count, double start) {
    tally->count += count;
    tally->seconds += now() - start;
}

typedef struct render_tally {
    query_tally camera, occlusion;
} render_tally;

// Fills `pixels` with rows of 8-bit RGB, from the top. The mesh must be float32 in the unit ball.
bool render(const mesh_scene *scene, const render_options *options, uint8_t *pixels,
            render_tally *tally);

#endif
