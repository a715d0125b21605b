// Inputs for studies that are given none.
#ifndef BENCH_STUDIES_GENERATED_H
#define BENCH_STUDIES_GENERATED_H

#include "../options.h"

// Gives the scene new query sets, like those of scenes.py. Any earlier ones stay the caller's.
void generate_queries(scene *input, int64_t ray_count, int64_t point_count,
                      const options *settings);

// The terrain, with four rays and one point for each face.
scene generated_scene(const options *settings);

#endif
