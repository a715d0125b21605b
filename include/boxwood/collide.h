// A tree against another, or against itself: pairs of faces, clearance, and the pairs that a cloth
// solver needs. docs/collision.md has examples.
//
// Faces and vertices are counted through all the geometries of a tree, and a quad counts as its two
// triangles. Answers are judged on the caller's own coordinates, also float64, and have the same
// bits on every device and tree. Scenes are refused.
#ifndef BOXWOOD_COLLIDE_H
#define BOXWOOD_COLLIDE_H

#include "boxwood/scene.h"

#ifdef __cplusplus
extern "C" {
#endif

// Two trees on one device, of any layouts and precisions. Each pose maps `first` into the frame of
// `second`. Vertices are moved in double, by the same operations on every device, and all that
// follows is about the moved vertices. A face that comes out NaN or beyond BXW_MAX_COORDINATE is
// inactive in that pose.
typedef struct bxw_encounter {
    const bxw_tree *first;
    const bxw_tree *second; // NULL: `first` against itself, which takes no poses
    const bxw_poses *poses; // NULL: one pose, the identity
    int64_t pose_count;     // of `poses`
} bxw_encounter;

// ---- Pairs of faces
//
// There is a list for each pose and each face i of `first`, at pose * face_count + i. It holds
// faces j of `second` in rising order; within one tree, those with j > i. `faces` is (total) int32
// or int64, or NULL to count alone.

// Faces of any shape whose boxes touch. A moved triangle has the box of its moved vertices, and any
// other moved face that of the moved corners of its own box.
BXW_API bxw_status bxw_tree_candidate_pairs(bxw_context *context, const bxw_encounter *encounter,
                                            const bxw_list *list, const bxw_view *faces,
                                            bxw_error *error);

// Triangles that have a point in common, decided exactly; one without area is a segment or a point.
// Within one tree, a corner that both have, or the edge between two such, does not count. Corners
// are matched by position, so the mesh need not be welded.
BXW_API bxw_status bxw_tree_intersecting_pairs(bxw_context *context, const bxw_encounter *encounter,
                                               const bxw_list *list, const bxw_view *faces,
                                               bxw_error *error);

// ---- An answer for each pose, for trees of triangles or quads. Outputs are optional.
//
// Within one tree, faces that share a corner count only if they are an intersecting pair, and the
// first face is the lower.

// The least distance, computed in double. A tie goes to the lowest face of `first`, then of
// `second`. Points are in the frame of `second`; where the surfaces intersect, both are one point
// of both faces.
typedef struct bxw_clearance {
    // (poses) real: 0 just if the surfaces intersect; infinity if nothing is within the limit; NaN
    // for a pose that is not finite
    bxw_view distance;
    bxw_view first_face, second_face;   // (poses) int32 or int64; -1 if nothing is found
    bxw_view first_point, second_point; // (poses, 3) real; NaN if nothing is found
} bxw_clearance;

// `max_distance` is (poses) real; absent: infinity. Asked for the distance alone, a pose ends at
// its first intersection.
BXW_API bxw_status bxw_tree_clearance(bxw_context *context, const bxw_encounter *encounter,
                                      bxw_view max_distance, const bxw_clearance *clearance,
                                      bxw_error *error);

// Each is (poses) uint8.
typedef struct bxw_collisions {
    bxw_view surfaces; // 1 if bxw_tree_intersecting_pairs would find a pair
    // 1 if so, or if a connected part of either mesh is inside the other. The first vertex of a
    // part's lowest face stands for it, and is inside as bxw_tree_contains has it. It needs a
    // second tree, and the first call on a tree waits.
    bxw_view solids;
} bxw_collisions;

BXW_API bxw_status bxw_tree_collide(bxw_context *context, const bxw_encounter *encounter,
                                    const bxw_collisions *collisions, bxw_error *error);

// ---- Cloth
//
// Without ends, a pair is listed if its distance, computed in double, is at most the margin.
//
// With ends for either tree, each vertex moves in a straight line from its place in the tree to its
// end. A pair is then listed unless, along x, y or z, one of the two is ahead of the other by more
// than the margin both at the start and at the end. So no pair that comes within the margin on the
// way is missed. A vertex whose end is NaN or beyond BXW_MAX_COORDINATE is in no pair.
typedef struct bxw_proximity {
    const bxw_tree *first;  // of triangles or quads
    const bxw_tree *second; // NULL: `first` against itself, less pairs that share a vertex index
    double margin;
    bxw_view first_ends, second_ends; // (the tree's vertex count, 3) real; absent: it stays
} bxw_proximity;

// A vertex or an edge belongs to the lowest active face that has its indices. There is a list for
// each face of `first`, with the pairs of what belongs to it, sorted by the columns of `vertices`
// and then by face.
typedef struct bxw_near_pairs {
    bxw_view vertices; // (total, 4) int32 or int64: those of `first`, then those of `second`
    bxw_view faces;    // (total) int32 or int64: the face of `second`
} bxw_near_pairs;

// Each vertex of `first` with the triangles of `second`. Swap the trees for the other direction.
// `pairs` may be NULL, to count alone.
BXW_API bxw_status bxw_tree_vertex_face_pairs(bxw_context *context, const bxw_proximity *proximity,
                                              const bxw_list *list, const bxw_near_pairs *pairs,
                                              bxw_error *error);

// Each edge of `first` with the edges of `second`, each from its lower index to its higher. Within
// one tree a pair comes once, in the list of the lower face.
BXW_API bxw_status bxw_tree_edge_pairs(bxw_context *context, const bxw_proximity *proximity,
                                       const bxw_list *list, const bxw_near_pairs *pairs,
                                       bxw_error *error);

#ifdef __cplusplus
}
#endif

#endif
