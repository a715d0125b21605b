// A scene for studies that are given none.
#ifndef BENCH_STUDIES_GENERATED_H
#define BENCH_STUDIES_GENERATED_H

#include "../options.h"

// The terrain, with query sets like those of scenes.py: four rays and one point for each face.
scene generated_scene(const options *settings);

#endif
