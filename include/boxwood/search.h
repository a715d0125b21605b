// Queries that find many faces: all hits of a ray, neighbours and overlaps. Also the tetrahedron
// that holds a point.
//
// The rules of boxwood.h's queries hold. "By name" means by the indices of the instances, outermost
// first, then by geometry, then by face. Every output is optional, and so is a list's `hits` or
// `found` as a whole.
#ifndef BOXWOOD_SEARCH_H
#define BOXWOOD_SEARCH_H

#include "boxwood/boxwood.h"

#ifdef __cplusplus
extern "C" {
#endif

// Lists every crossing of each ray, by t and then by name. `hits` has a row for each, and no
// `steps`. A crossing at a shared edge or vertex counts once and a graze twice or not at all, so a
// ray from inside a closed mesh has an odd count. A ray through an open edge may count or not. A
// solid gives its entry and its exit.
BXW_API bxw_status bxw_tree_all_hits(bxw_context *context, const bxw_tree *tree,
                                     const bxw_rays *rays, const bxw_list *list,
                                     const bxw_hits *hits, bxw_error *error);

// A row for each face that is found. In a cloud of BXW_SHAPE_POINTS, a face is a point.
typedef struct bxw_found {
    bxw_view face;               // int32 or int64
    bxw_view distance;           // real; not for overlaps
    bxw_view geometry, instance; // as in bxw_hits
} bxw_found;

// ---- Neighbours
//
// They come by distance and then by name. The distance is that of bxw_tree_closest_point, and one
// that equals a limit is within it. If the tree or the query is float64, faces are chosen and
// ordered by their distance in double. Where an uneven scale leaves distances undefined, a query
// finds one face of -1 at a distance of NaN, and fails as bxw_tree_closest_point does.

#define BXW_MAX_NEIGHBOURS (1 << 30)

// Finds the k nearest faces of each point. `found` has count * k rows, of which query i has those
// from i * k. Rows that are left over get -1 and infinity.
BXW_API bxw_status bxw_tree_nearest(bxw_context *context, const bxw_tree *tree,
                                    const bxw_points *points, int64_t k, const bxw_found *found,
                                    bxw_error *error);

// Lists the faces within `radius` of each point, and within its max_distance. For a radius a query,
// give those as max_distance, and INFINITY here.
BXW_API bxw_status bxw_tree_within(bxw_context *context, const bxw_tree *tree,
                                   const bxw_points *points, double radius, const bxw_list *list,
                                   const bxw_found *found, bxw_error *error);

// The same two for a tree of one geometry of points, with a query at each of them. A point is left
// out of its own list, but its duplicates are not. `max_distance` is as in bxw_points.
BXW_API bxw_status bxw_tree_self_nearest(bxw_context *context, const bxw_tree *tree,
                                         bxw_view max_distance, int64_t k, const bxw_found *found,
                                         bxw_error *error);
BXW_API bxw_status bxw_tree_self_within(bxw_context *context, const bxw_tree *tree,
                                        bxw_view max_distance, double radius, const bxw_list *list,
                                        const bxw_found *found, bxw_error *error);

// ---- Overlaps
//
// They list, by name, the faces that have a point in common with the query, as worked out in
// double. Touching counts, and a solid includes its inside. An uneven scale is as for neighbours.

// A box with a NaN or reversed corners meets nothing. Its sides may be infinite.
typedef struct bxw_boxes {
    int64_t count;
    bxw_view lower, upper; // (count, 3) real
    // List the faces whose boxes meet the query in float32, as bxw_overlap of device.h does. That
    // is faster, and no scale is too uneven for it.
    bool face_boxes;
    bxw_selections selections;
} bxw_boxes;

BXW_API bxw_status bxw_tree_overlap_boxes(bxw_context *context, const bxw_tree *tree,
                                          const bxw_boxes *boxes, const bxw_list *list,
                                          const bxw_found *found, bxw_error *error);

// The spheres are as for bxw_tree_within.
BXW_API bxw_status bxw_tree_overlap_spheres(bxw_context *context, const bxw_tree *tree,
                                            const bxw_points *centres, double radius,
                                            const bxw_list *list, const bxw_found *found,
                                            bxw_error *error);

// ---- Tetrahedra

typedef struct bxw_location {
    bxw_view face;               // (count) int32 or int64; -1 if no tetrahedron holds the point
    bxw_view weights;            // (count, 4) real: of its vertices, with a sum of 1; else 0
    bxw_view geometry, instance; // as in bxw_hits
} bxw_location;

// Finds the first tetrahedron, by name, that holds each point inside or on its boundary. The test
// is exact, so no point falls between neighbours. Vertices may come in either orientation, and a
// tetrahedron without volume holds nothing. Other faces are passed over. It takes no max_distance.
BXW_API bxw_status bxw_tree_locate(bxw_context *context, const bxw_tree *tree,
                                   const bxw_points *points, const bxw_location *location,
                                   bxw_error *error);

#ifdef __cplusplus
}
#endif

#endif
