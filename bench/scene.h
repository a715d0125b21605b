// The inputs of one scene, from a folder that scenes.py wrote.
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "array.h"

#include <boxwood/box.h>

typedef enum query_set { SET_SCAN, SET_BOUNCE, SET_FAR, SET_NEAR, SET_COUNT } query_set;

typedef struct scene {
    char name[64];
    bxw_device_kind device; // where timed calls find the arrays
    array vertices;
    // The mesh at twice its size. A tree built on it has the mesh's own topology, and gives wrong
    // answers until it is refitted.
    array doubled_vertices;
    array faces;
    bxw_box bounds;
    array sets[SET_COUNT];
} scene;

scene scene_read(const char *folder, bxw_device_kind device);
// Takes over the two arrays, and has no queries yet.
scene scene_of_mesh(const char *name, array vertices, array faces, bxw_device_kind device);
// Shares the host's arrays, for calls that take them in place of the GPU's.
scene scene_on_host(scene input);
void scene_destroy_queries(scene *input);
void scene_destroy(scene *input);

#endif
