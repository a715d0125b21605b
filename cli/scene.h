// A mesh and its tree on a device.
#ifndef CLI_SCENE_H
#define CLI_SCENE_H

#include "device.h"
#include "mesh/mesh.h"

typedef struct mesh_scene {
    bxw_device device;
    bxw_context *context;
    triangle_mesh mesh;
    bxw_tree *tree;
    double build_seconds;
} mesh_scene;

// Opens the device and reads the mesh. Close the scene even if this fails.
bool scene_open(mesh_scene *scene, const char *path, device_request request);

// Builds the tree of a scene that has its context and mesh, in place of any that it has.
bool scene_build(mesh_scene *scene, const bxw_build_options *options);

// The same, but a GPU builds twice, so that the time leaves out loading kernels and growing the
// pool.
bool scene_build_warm(mesh_scene *scene, const bxw_build_options *options);

bool scene_describe(const mesh_scene *scene, bxw_tree_info *info);

// Frees all but the context, so that the scene can take another mesh.
void scene_clear(mesh_scene *scene);

void scene_close(mesh_scene *scene);

// Reports the error of a library call that failed. Returns whether it succeeded.
bool succeeded(bxw_status status, const bxw_error *error);

// Seconds on a clock that never goes back.
double now(void);

#endif
