// One query at a time: the types that device.h shares, and exported functions for trees on the CPU.
// The rules of the batch queries hold, and float32 answers have the same bits.
#ifndef BOXWOOD_SINGLE_H
#define BOXWOOD_SINGLE_H

#include "boxwood/box.h"

#ifdef __cplusplus
extern "C" {
#endif

// A tree for a kernel or a loop on its own device. It is valid until the tree is destroyed, through
// refits, rebuilds and updates.
typedef struct bxw_tree_view {
    const struct bxw_tree_data *data;
} bxw_tree_view;

// A face. Nothing is -1 throughout.
typedef struct bxw_name {
    int32_t face, geometry;
    int32_t instances[BXW_MAX_NESTING]; // their ids, outermost first, and then -1
} bxw_name;

// See bxw_selections.
typedef struct bxw_selection {
    uint32_t mask;
    int32_t world, ignore_group;
} bxw_selection;

// A position is `anchor` plus its own value, so that float64 coordinates keep their digits.
typedef struct bxw_ray {
    bxw_vec origin, direction;
    float t_min, t_max;
    bxw_selection selection;
    bxw_name ignore;
    bxw_vec64 anchor;
} bxw_ray;

typedef struct bxw_point {
    bxw_vec position;
    float max_distance;
    bxw_selection selection;
    bxw_vec64 anchor;
} bxw_point;

typedef struct bxw_region {
    bxw_box box;
    bxw_selection selection;
    bxw_vec64 anchor;
} bxw_region;

// Private: where in a tree an answer is.
typedef struct bxw_trail {
    const struct bxw_tree_data *mesh;
    float measure;
    uint32_t record, depth;
    uint32_t path[BXW_MAX_NESTING];
} bxw_trail;

// A first hit, or a closest point. A procedural face gives only `measure`, `name` and a ray's
// `point`.
typedef struct bxw_answer {
    bool found;
    bool front;    // rays only
    float measure; // t or the distance; infinity if nothing is found
    bxw_name name;
    float u, v;
    bxw_vec point; // from the query's anchor
    bxw_vec normal;
    bxw_trail trail;
} bxw_answer;

// A face that a hook is asked about, with the query in the frame of the face's own mesh. There a
// ray has the same t, and positions are from `anchor`, which is 0 unless the mesh has an origin.
typedef struct bxw_candidate {
    bxw_name name;
    bxw_vec position, direction;
    bxw_vec64 anchor;
    bxw_box box;         // of the face
    float t_min, t_max;  // for a ray: what can still win
    float measure, u, v; // for `accept`
} bxw_candidate;

// The user's code; any may be NULL. A query may ask about faces in any order, also about some that
// a nearer one will beat.
typedef struct bxw_hooks {
    // Whether a hit or a closest point counts. Not asked about opaque geometry.
    bool (*accept)(void *user, const bxw_candidate *candidate);
    // For a procedural face, the least t in the range or the distance in the mesh's frame; infinity
    // for none. The place must be in the face's box. Without this hook, the face is its box.
    float (*measure)(void *user, const bxw_candidate *candidate);
    void *user;
} bxw_hooks;

// Gets each face that an overlap query finds. False ends the query.
typedef bool bxw_visitor(void *user, const bxw_name *name);

// Queries with no limit that see all instances of world 0, and ignore nothing.
BXW_SHARED bxw_name bxw_no_name(void) {
    const bxw_name name = {-1, -1, {-1, -1, -1, -1}};
    return name;
}

BXW_SHARED bxw_ray bxw_ray_make(bxw_vec origin, bxw_vec direction) {
    const bxw_ray ray = {origin, direction, 0, INFINITY, {255, 0, -1}, bxw_no_name(), {0, 0, 0}};
    return ray;
}

BXW_SHARED bxw_point bxw_point_make(bxw_vec position) {
    const bxw_point point = {position, INFINITY, {255, 0, -1}, {0, 0, 0}};
    return point;
}

BXW_SHARED bxw_region bxw_region_make(bxw_box box) {
    const bxw_region region = {box, {255, 0, -1}, {0, 0, 0}};
    return region;
}

BXW_SHARED bxw_hooks bxw_no_hooks(void) {
    const bxw_hooks hooks = {NULL, NULL, NULL};
    return hooks;
}

#ifndef __CUDACC_RTC__

// Its data is NULL for a NULL tree.
BXW_API bxw_tree_view bxw_tree_view_of(const bxw_tree *tree);

// The functions of device.h, for a tree on the CPU. `hooks` may be NULL.
BXW_API bxw_status bxw_single_raycast(const bxw_tree *tree, const bxw_ray *ray,
                                      const bxw_hooks *hooks, bxw_answer *answer, bxw_error *error);
BXW_API bxw_status bxw_single_occluded(const bxw_tree *tree, const bxw_ray *ray,
                                       const bxw_hooks *hooks, bool *occluded, bxw_error *error);
BXW_API bxw_status bxw_single_closest_point(const bxw_tree *tree, const bxw_point *point,
                                            const bxw_hooks *hooks, bxw_answer *answer,
                                            bxw_error *error);
BXW_API bxw_status bxw_single_overlap(const bxw_tree *tree, const bxw_region *region,
                                      bxw_visitor *visit, void *user, bxw_error *error);

#endif

#ifdef __cplusplus
}
#endif

#endif
