// The inputs that queries derive from a scene. bench/README.md defines each.
#ifndef BENCH_QUERIES_INPUTS_H
#define BENCH_QUERIES_INPUTS_H

#include "trial.h"

#include <boxwood/scene.h>

float median_edge(const scene *input);

bxw_tree *subject_tree(const stage *self, subject kind, bxw_build_options how);

// These are for trial_input.
array make_boxes(const trial *self); // a lower and an upper corner a row
array make_ends(const trial *self);
array make_poses(const trial *self); // see poses_from_rows

// Each row is a position, a quaternion and a scale.
bxw_poses poses_from_rows(bxw_view rows);

// The rows of floats from a later column on.
bxw_view from_column(bxw_view rows, int column);

#endif
