// A seeded batch of queries that times one tree after another, and holds them to the same answers.
#ifndef CLI_INSPECT_TRIAL_H
#define CLI_INSPECT_TRIAL_H

#include "scene.h"

typedef enum trial_kind {
    TRIAL_RAYS,   // from random triangles, in random directions
    TRIAL_POINTS, // spread over 1.2 times the bounds
    TRIAL_KIND_COUNT,
} trial_kind;

typedef struct trial {
    trial_kind kind;
    int64_t count;
    bxw_type type;   // the mesh's
    void *queries;   // an origin and a direction, or a position
    float *answers;  // t or distance
    float *expected; // the first tree's
} trial;

// Sizes the batch for the scene's device, and answers it with the scene's tree, which `tree`
// describes and which must have an active triangle. Free the trial even if this fails.
bool trial_create(trial *batch, trial_kind kind, const mesh_scene *scene,
                  const bxw_tree_info *tree);
void trial_free(trial *batch);

// The queries a second of the scene's tree.
bool trial_time(const trial *batch, const mesh_scene *scene, double *rate);

// Whether the latest answers are those of the first tree.
bool trial_agrees(const trial *batch);

// How many of the queries the first tree found a triangle for.
int64_t trial_found_count(const trial *batch);

#endif
