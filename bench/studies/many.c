// Many small meshes in one call, against one mesh of the same triangles.
#include "../support.h"
#include "study.h"
#include "terrain.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_MESH_COUNT = 4096, RAYS_PER_TILE = 64 };

typedef struct batch {
    bxw_context *context;
    bxw_build_options options;
    int64_t count;
    bxw_geometry *geometries;
    bxw_tree **trees;
} batch;

static void destroy_trees(void *state) {
    batch *self = state;
    for (int64_t i = 0; i < self->count; i++) {
        bxw_tree_destroy(self->trees[i]);
        self->trees[i] = NULL;
    }
    wait_until_idle(self->context);
}

static void build_trees(void *state) {
    batch *self = state;
    if (self->count == 1) {
        self->trees[0] = build_or_die(self->context, self->geometries[0], &self->options);
    } else {
        bxw_error error;
        require(bxw_tree_build_many(self->context, self->geometries, self->count, &self->options,
                                    self->trees, &error),
                &error);
    }
    wait_until_idle(self->context);
}

static bool trees_are_right(const batch *self, const terrain *land) {
    probes aimed = probes_create(land, self->count, RAYS_PER_TILE * land->tile_count / self->count);
    bool right = true;
    for (int64_t i = 0; right && i < self->count; i++) {
        probes_cast(&aimed, i, self->context, self->trees[i]);
        bxw_error error;
        if (bxw_tree_validate(self->context, self->trees[i], &error) != BXW_OK) {
            fprintf(stderr, "FAILED mesh %lld: %s\n", (long long)i, error.message);
            right = false;
        }
    }
    wait_until_idle(self->context);
    right = right && probes_are_right(&aimed);
    probes_destroy(&aimed);
    return right;
}

// Cuts the terrain into `count` meshes, each with its own indices, and times their build.
static double build_ms(const bench *self, const terrain *land, int64_t count) {
    int64_t vertex_count = land->vertices.row_count / count;
    int64_t face_count = land->faces.row_count / count;
    array faces = array_create(land->faces.row_count, 3, BXW_INT32, land->device);
    for (int64_t i = 0; i < 3 * faces.row_count; i++) {
        ((int32_t *)faces.host)[i] = ((const int32_t *)land->faces.host)[i] % (int32_t)vertex_count;
    }
    array_upload(&faces);

    batch meshes = {
        .context = self->context,
        .options = with_overrides(bxw_build_defaults(), &self->settings),
        .count = count,
        .geometries = allocate((size_t)count * sizeof(bxw_geometry)),
        .trees = allocate((size_t)count * sizeof(bxw_tree *)),
    };
    for (int64_t i = 0; i < count; i++) {
        meshes.geometries[i] = (bxw_geometry){
            .vertices = array_view_from(&land->vertices, i * vertex_count),
            .vertex_count = vertex_count,
            .indices = array_view_from(&faces, i * face_count),
            .face_count = face_count,
        };
    }
    double ms = median_ms(destroy_trees, build_trees, &meshes);
    ms = trees_are_right(&meshes, land) ? ms : NAN;
    destroy_trees(&meshes);
    free(meshes.trees);
    free(meshes.geometries);
    array_destroy(&faces);
    return ms;
}

static bool run_many(const bench *self) {
    terrain land = terrain_create(&self->settings, DEFAULT_MESH_COUNT * TILE_FACES);
    double many_ms = build_ms(self, &land, land.tile_count), one_ms = build_ms(self, &land, 1);
    char name[32];
    snprintf(name, sizeof name, "%lldx%d", (long long)land.tile_count, TILE_FACES);
    terrain_destroy(&land);
    double figures[] = {many_ms, one_ms, many_ms / one_ms};
    return study_print(self, "terrain", name, figures, COUNT_OF(figures));
}

const study MANY_STUDY = {.name = "many", .columns = "many\tone\tratio", .run_alone = run_many};
