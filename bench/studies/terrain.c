#include "terrain.h"

#include "../support.h"

#include <math.h>
#include <stdio.h>

// A ray falls DROP to its target, and moves at most half as far along x and along y.
static const double DROP = 1000, T_TOLERANCE = 1e-4;

// No slope along x or y exceeds 1/2.
static float height(float x, float y) {
    return 200 * sinf(x / 800) * sinf(y / 800) + 2 * sinf(x / 8) * sinf(y / 8);
}

static void fill_tile(const void *state, int64_t tile) {
    const terrain *land = state;
    enum { PITCH = TILE_COLUMNS + 1 };
    static const int32_t corners[2][3] = {{0, 1, PITCH + 1}, {0, PITCH + 1, PITCH}};
    int64_t side = (int64_t)ceil(sqrt((double)land->tile_count));
    float (*vertices)[3] = (float (*)[3])land->vertices.host + tile * TILE_VERTICES;
    for (int i = 0; i < TILE_VERTICES; i++) {
        int64_t x = tile % side * TILE_COLUMNS + i % PITCH, y = tile / side * TILE_ROWS + i / PITCH;
        vertices[i][0] = (float)x;
        vertices[i][1] = (float)y;
        vertices[i][2] = height((float)x, (float)y);
    }
    int32_t (*faces)[3] = (int32_t (*)[3])land->faces.host + tile * TILE_FACES;
    for (int i = 0; i < TILE_FACES; i++) {
        int square = i / 2;
        int32_t first = (int32_t)tile * TILE_VERTICES + square + square / TILE_COLUMNS;
        for (int k = 0; k < 3; k++) {
            faces[i][k] = first + corners[i % 2][k];
        }
    }
}

terrain terrain_create(const options *settings, int64_t default_face_count) {
    int64_t face_count = settings->face_count ? settings->face_count : default_face_count;
    terrain land = {.tile_count = (face_count + TILE_FACES - 1) / TILE_FACES,
                    .device = settings->context.device.kind};
    land.vertices = array_create(land.tile_count * TILE_VERTICES, 3, BXW_FLOAT32, land.device);
    land.faces = array_create(land.tile_count * TILE_FACES, 3, BXW_INT32, land.device);
    in_parallel(options_thread_count(settings), land.tile_count, fill_tile, &land);
    array_upload(&land.vertices);
    array_upload(&land.faces);
    return land;
}

void terrain_destroy(terrain *land) {
    array_destroy(&land->vertices);
    array_destroy(&land->faces);
}

// Counted from the first face of the ray's part.
static int64_t target_face(const probes *aimed, int64_t ray) {
    return (int64_t)(random_share(3 * ray) * (double)aimed->part_face_count);
}

// The target is the face's centroid, far from any edge, and lies at t = 1.
static void aim(const probes *aimed, const terrain *land, int64_t ray) {
    int64_t face = ray / aimed->part_ray_count * aimed->part_face_count + target_face(aimed, ray);
    const int32_t *corners = (const int32_t *)land->faces.host + 3 * face;
    const float (*vertices)[3] = (const float (*)[3])land->vertices.host;
    float *row = (float *)aimed->rays.host + 6 * ray;
    for (int axis = 0; axis < 3; axis++) {
        double sum = (double)vertices[corners[0]][axis] + vertices[corners[1]][axis] +
                     vertices[corners[2]][axis];
        row[3 + axis] =
            (float)(axis == 2 ? -DROP : DROP * (random_share(3 * ray + 1 + axis) - 0.5));
        row[axis] = (float)(sum / 3 - row[3 + axis]);
    }
}

probes probes_create(const terrain *land, int64_t part_count, int64_t part_ray_count) {
    int64_t count = part_count * part_ray_count;
    probes aimed = {
        .part_face_count = land->faces.row_count / part_count,
        .part_ray_count = part_ray_count,
        .rays = array_create(count, 6, BXW_FLOAT32, land->device),
        .t = array_create(count, 1, BXW_FLOAT32, land->device),
        .faces = array_create(count, 1, BXW_INT32, land->device),
    };
    for (int64_t ray = 0; ray < count; ray++) {
        aim(&aimed, land, ray);
    }
    array_upload(&aimed.rays);
    array_poison(&aimed.t);
    return aimed;
}

void probes_destroy(probes *aimed) {
    array_destroy(&aimed->rays);
    array_destroy(&aimed->t);
    array_destroy(&aimed->faces);
}

void probes_cast(const probes *aimed, int64_t part, bxw_context *context, const bxw_tree *tree) {
    int64_t first = part * aimed->part_ray_count;
    bxw_rays rays = rays_from_rows(array_view_from(&aimed->rays, first), aimed->part_ray_count);
    bxw_hits hits = {.t = array_view_from(&aimed->t, first),
                     .face = array_view_from(&aimed->faces, first)};
    bxw_error error;
    require(bxw_tree_raycast(context, tree, &rays, &hits, &error), &error);
}

bool probes_are_right(const probes *aimed) {
    array_download(&aimed->t);
    array_download(&aimed->faces);
    const float *t = aimed->t.host;
    const int32_t *faces = aimed->faces.host;
    for (int64_t ray = 0; ray < aimed->rays.row_count; ray++) {
        if (faces[ray] != target_face(aimed, ray) || !(fabsf(t[ray] - 1) < T_TOLERANCE)) {
            fprintf(stderr, "FAILED on the terrain: ray %lld hit face %d at %.9g, not %lld at 1\n",
                    (long long)ray, faces[ray], t[ray], (long long)target_face(aimed, ray));
            return false;
        }
    }
    return true;
}
