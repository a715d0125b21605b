// Trees of any shapes, and scenes, as the tests describe them.
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "calls.h"
#include "pose.h"

// Procedural faces are not for the batch calls.
enum { BATCH_SHAPE_COUNT = BXW_SHAPE_PROCEDURAL };

// One geometry.
typedef struct part {
    bxw_shape shape;
    unsigned flags;
    bxw_type real;
    vec *vertices;
    double *indices; // NULL: the vertices in order
    double *radii;   // NULL for a shape without
    int vertex_count, face_count;
} part;

typedef struct instance {
    pose pose;
    double tree, id, mask, world, group, open_levels;
} instance;

// Parts, or else instances of other models.
typedef struct model {
    part *parts;
    struct model **trees;
    instance *instances;
    int part_count, tree_count, instance_count;
    bxw_tree *tree; // from the latest build_model
} model;

// ---- Describing

int corner_count(bxw_shape shape);
vec *corner(const part *of, int face, int index);
// Takes the arrays of the mesh.
part part_of(mesh shape);
// One face. Float32 must hold its numbers.
part single_face(bxw_shape shape, const vec *corners, double radius);
// In about [-1, 1]^3, with shuffled vertices. Some faces are tiny, flat or have no radius.
part random_part(bxw_shape shape, int face_count);
// Adds in double precision, and makes the part float64.
void move_part(part *moved, vec offset);

model *joined(const part *parts, int count);
model *model_of(part only);
// Geometry i has shape i.
model *every_shape(int faces_each);
// Instance i places tree i % tree_count where it is, and has the library's defaults.
model *scene_of(model *const *trees, int tree_count, int instance_count);
// The same with random poses, which overlap.
model *random_scene(model *const *trees, int tree_count, int instance_count, pose_kind kind);
// Random distinct ids, masks, groups 0 to 2, and worlds below `world_count`.
void label_instances(model *scene, int world_count);
// Labelled instances of every shape and a mesh, at each depth up to `nesting`.
model *nested_scene(int nesting);
// Labelled and opened instances of boxes and a mesh.
model *sheared_scene(void);
int nesting_of(const model *described);

// ---- Calls

// The part's own type of real overrides that of `how`.
bxw_geometry part_geometry(const part *of, format how);
bxw_geometry *geometries_of(const model *described, format how);
bxw_poses poses_of(const model *scene, format how);
// Its trees must have been built. An array is absent if it would hold only defaults.
bxw_instances instances_of(const model *scene, format how);
// Those of the tree under test that a scene takes.
bxw_build_options scene_options(bxw_build_options options);
bxw_tree *build_scene(bxw_context *context, bxw_instances instances, bxw_build_options options);
// Builds a model and all that it places.
bxw_tree *build_model_on(bxw_context *context, model *described, bxw_build_options options,
                         format how);
bxw_tree *build_model(model *described);
// Gives the model's own tree its present vertices and radii, or its poses and masks.
void update_model(const model *described, format how);

// `how`, with the names and selections that the model has.
format named(const model *described, format how);
answer *ask_model(const model *described, const batch *queries, format how);
answer ask_model_one(const model *described, query_kind kind, query asked);
// Fixed trees that are entered at their roots, and their answers from one CPU thread.
bxw_tree *baseline_tree(bxw_context *context, const model *described, format how);
answer *model_baseline(const model *described, const batch *queries, format how);

#endif
