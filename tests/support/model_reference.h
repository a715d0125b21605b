// Judges answers about models by brute force in double precision, as reference.h does for meshes.
#ifndef TESTS_MODEL_REFERENCE_H
#define TESTS_MODEL_REFERENCE_H

#include "model.h"

// An active face, or half of a quad, in one chain of instances.
typedef struct placed_face {
    const part *owner;
    int geometry, face, depth;
    bool second_half;
    triangle corners; // in its own frame; a solid repeats its last
    double radius;
    const instance *path[BXW_MAX_NESTING];
    pose forward, inverse;
    // How much the poses magnify an error on the way to its frame, and there and back.
    double stretch, condition;
    vec centre; // of a ball around it in the scene's frame
    double reach;
} placed_face;

typedef struct placed_faces {
    placed_face *faces;
    int count;
    double spread; // what positions are rounded relative to; 0 in a float32 tree that is no scene
    bool in_double;
} placed_faces;

placed_faces place_faces(const model *described);
bool is_selected(const placed_face *face, const query *asked);
// The id of an instance on the way to the face, or -1 past the last.
double instance_id(const placed_face *face, int level);

// One answer to one query, on trial.
typedef struct trial {
    placed_faces all;
    mesh cube;
    query_kind kind;
    const query *asked;
    const answer *found;
} trial;

trial trial_of(const model *described, query_kind kind, format how);
// Before the poses magnify it.
double slack_of(const trial *test, const placed_face *face, bool fine);
// In the face's frame. Negative inside a solid, and convex.
double signed_distance(const placed_face *face, vec from);
double scene_distance(const trial *test, const placed_face *face);
bool surely_hit(const trial *test, const placed_face *face, double bound);
bool is_visible(const trial *test, const placed_face *face);
bool is_named(const answer *found, const placed_face *face, int nesting);
// Returns what is wrong, or NULL.
const char *judge_hit(const trial *test, const placed_face *face);

// As random_batch. Most queries select the face that they are near, and some have limits or ignore
// it.
batch model_batch(query_kind kind, const model *described, int count);
// As assert_right_answers, for the answers of ask_model.
int assert_right_model_answers(const model *described, const batch *queries, const answer *answers,
                               format how);
// Judges the model's tree on a random batch, and compares it with the baseline. The poses must
// have been given in `how.real`.
void assert_kind_is_right(query_kind kind, const model *described, format how);
void assert_model_is_right(const model *described, format how);

#endif
