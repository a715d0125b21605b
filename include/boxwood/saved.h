// Trees in files and in bytes, and on other devices. docs/saved-trees.md has the format.
//
// A scene is saved with the trees that it places. Bytes from one device load on any other, and in
// every later release. A loaded tree is an ordinary one: it can be refitted and rebuilt. It owns
// its arrays, even if the saved one borrowed them. These calls wait.
//
// It keeps its capacity too. Room for millions more faces than the bytes hold is taken only by its
// first workspace or rebuild, as for a tree that was built without a capacity.
#ifndef BOXWOOD_SAVED_H
#define BOXWOOD_SAVED_H

#include "boxwood/boxwood.h"

#ifdef __cplusplus
extern "C" {
#endif

// The first eight bytes of a saved tree.
#define BXW_SAVED_MAGIC "\211BXW\r\n\032\n"

// Replaces the file at once when all is written. If it fails, a file that was there is as it was.
BXW_API bxw_status bxw_tree_save(bxw_context *context, const bxw_tree *tree, const char *path,
                                 bxw_error *error);

// Makes a tree on the context's device, and checks all of it: damage is BXW_ERROR_TREE. On failure
// *tree is NULL.
BXW_API bxw_status bxw_tree_load(bxw_context *context, const char *path, bxw_tree **tree,
                                 bxw_error *error);

// Takes the bytes of a file, in order and in pieces. False fails the call with BXW_ERROR_FILE.
typedef struct bxw_writer {
    bool (*write)(void *user, const void *bytes, size_t size);
    void *user;
} bxw_writer;

BXW_API bxw_status bxw_tree_write(bxw_context *context, const bxw_tree *tree, bxw_writer writer,
                                  bxw_error *error);

// As bxw_tree_load, from a file's bytes in host memory.
BXW_API bxw_status bxw_tree_read(bxw_context *context, const void *bytes, size_t size,
                                 bxw_tree **tree, bxw_error *error);

// Copies a tree from the device of `context` to that of `target`.
BXW_API bxw_status bxw_tree_copy(bxw_context *context, const bxw_tree *tree, bxw_context *target,
                                 bxw_tree **copy, bxw_error *error);

// Gives a tree a copy of some numbers in host memory, which it only keeps and saves. The command
// line and Python keep there which polygon of a file each triangle is part of. No other call may
// use the tree meanwhile.
BXW_API bxw_status bxw_tree_set_labels(bxw_context *context, bxw_tree *tree, const uint32_t *labels,
                                       int64_t count, bxw_error *error);
// NULL, with a count of 0, if it has none.
BXW_API const uint32_t *bxw_tree_labels(const bxw_tree *tree, int64_t *count);

// ---- What a tree was made from

// What is known of a tree without waiting. A scene has no geometries of its own.
typedef struct bxw_tree_outline {
    bxw_device device;
    bool precise; // it has float64 vertices or poses
    int nesting;  // as in bxw_tree_info
    int64_t geometry_count, instance_count, tree_count;
} bxw_tree_outline;

BXW_API bxw_tree_outline bxw_tree_outline_of(const bxw_tree *tree);

// Sets the counts, the shape and the flags of each of the tree's geometries, and fills those of its
// views that are there. So call it once with none, and again with host arrays of the right sizes;
// indices take 32 or 64 bits. A vertex that no active face uses may come back as NaN.
BXW_API bxw_status bxw_tree_geometries(bxw_context *context, const bxw_tree *tree,
                                       bxw_geometry *geometries, bxw_error *error);

// One of the `trees` that a scene was given, or NULL if there is no such one. Destroy it after use.
BXW_API bxw_tree *bxw_scene_tree(const bxw_tree *scene, int64_t index);

#ifdef __cplusplus
}
#endif

#endif
