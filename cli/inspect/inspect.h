// The three things that `info` can write. Each takes an open scene, and builds the trees.
#ifndef CLI_INSPECT_INSPECT_H
#define CLI_INSPECT_INSPECT_H

#include "options.h"

// The mesh and its tree. Fails, after writing all of it, if the tree is not valid.
bool inspect_describe(mesh_scene *scene, const command_options *options, output_file *output);

// Every kind of tree, with its build time, size and query speed.
bool inspect_compare(mesh_scene *scene, const command_options *options, output_file *output);

// The tree's nodes, or its order of triangles, as a table.
bool inspect_export(mesh_scene *scene, const command_options *options, output_file *output);

#endif
