// Winding numbers and signs: the library's, and those of a brute force in extended precision.
#ifndef TESTS_SIGNS_H
#define TESTS_SIGNS_H

#include "model_reference.h"

#include <boxwood/solid.h>

typedef struct signs {
    double winding, inside, distance, by_winding, by_side;
} signs;

enum { SIGN_OUTPUT_COUNT = 5 };

typedef struct sign_call {
    bxw_points points;
    array outputs[SIGN_OUTPUT_COUNT]; // in the order of `signs`
} sign_call;

sign_call prepare_signs(const batch *points, format how);
// Any thread may call this.
bxw_status issue_signs(bxw_context *context, const bxw_tree *tree, const sign_call *prepared,
                       bxw_error *error);
// Also fails unless the outputs agree with each other.
signs *read_signs(const sign_call *finished);
signs *ask_signs(const bxw_tree *tree, const batch *points, format how);
signs ask_sign(mesh shape, vec position);

// The tolerance for a closed mesh.
static const double EXACT = 1e-9;

double true_winding(const placed_faces *faces, const query *asked);
// Judges every point that is clear of the surface, and returns how many of those are inside.
int assert_right_signs(const model *described, const batch *points, const signs *found,
                       double tolerance);

// Half are near the faces, as in random_batch, and half are spread over [-size, size]^3.
batch points_around(const mesh *shape, int count, double size);
mesh without_faces(const mesh *shape, int first, int count);
void flip_faces(mesh *shape, int first, int count);
// A closed mesh with sharp ridges and valleys.
mesh spiky_ball(int face_count);

#endif
