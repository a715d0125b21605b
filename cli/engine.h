// All that `raycast`, `distance` and the choice of a sign ask of a mesh and a table. engine.c does
// it in this process, and `boxwood-mpi` links another that has all ranks do it.
#ifndef CLI_ENGINE_H
#define CLI_ENGINE_H

#include "options.h"
#include "question.h"

// As bxw_table_open.
bxw_status engine_open_table(const char *path, bxw_table_kind kind, bxw_table **table,
                             bxw_error *error);

// Sets the count of a chunk that has its first row. Its queries may come only with its answers.
// This alone may run on another thread.
void engine_read(bxw_table *table, query_chunk *chunk, bxw_error *error);

// Reads the mesh and builds its tree. Close the scene even if this fails.
bool engine_open(mesh_scene *scene, const command_options *options);

bxw_status engine_answer(const mesh_scene *scene, const question *asked, const query_chunk *chunk,
                         bxw_error *error);

// These report their own failures. The first sets at least the open edges and the flipped faces,
// and the second the points and the normals of PROBE_COUNT samples.
enum { PROBE_COUNT = 512 };

bool engine_report(const mesh_scene *scene, bxw_mesh_report *defects);
bool engine_sample(const mesh_scene *scene, double (*points)[3], double (*normals)[3]);
bool engine_wind(const mesh_scene *scene, const bxw_points *points, bxw_view windings);
bool engine_occlude(const mesh_scene *scene, const bxw_rays *rays, bxw_view occluded);

#endif
