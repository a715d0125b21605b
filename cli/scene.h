// A mesh and its tree on a device.
#ifndef CLI_SCENE_H
#define CLI_SCENE_H

#include "device.h"
#include "mesh/mesh.h"
#include "report.h"

#include <boxwood/solid.h>

typedef struct mesh_scene {
    bxw_device device;
    bxw_context *context;
    triangle_mesh mesh;
    bxw_tree *tree;
    uint32_t flags;       // of the geometry
    bool is_saved;        // the tree is a file's, and the mesh has its counts but no arrays
    double build_seconds; // or those of the load
} mesh_scene;

// Opens the device and reads the file. Close the scene even if this fails.
bool scene_open(mesh_scene *scene, const char *path, device_request request);

// Reads a mesh or a saved tree into a scene that has its context; "-" is standard input.
bool scene_read(mesh_scene *scene, const char *path);

// Trades a saved tree for its mesh. Does nothing to any other scene.
bool scene_unpack(mesh_scene *scene);

// Keeps a saved tree unless `custom`, and else builds one.
bool scene_prepare(mesh_scene *scene, const bxw_build_options *options, bool custom);

// Builds the tree of a scene, in place of any that it has.
bool scene_build(mesh_scene *scene, const bxw_build_options *options);

// The same, but a GPU builds twice, so that the time leaves out loading kernels and growing the
// pool.
bool scene_build_warm(mesh_scene *scene, const bxw_build_options *options);

bool scene_describe(const mesh_scene *scene, bxw_tree_info *info);

bool scene_report(const mesh_scene *scene, bxw_mesh_report *defects);

static inline bool is_closed(const bxw_mesh_report *defects) {
    return defects->open_edge_count == 0 && defects->flipped_face_count == 0;
}

// Frees all but the context, so that the scene can take another mesh.
void scene_clear(mesh_scene *scene);

void scene_close(mesh_scene *scene);

#endif
