// What a surface encloses: winding numbers, signed distances and grids of them. Also samples of a
// surface, and a report of its defects.
//
// A point is inside where its winding number is above 0.5 or below -0.5. That is right for closed,
// open, self-overlapping, unwelded and inside-out meshes. The number is exact for a closed mesh,
// and within 0.01 for an open one, where alone it may depend on the tree and the device. A sphere,
// capsule or box adds 1 inside it. A scene adds up its instances, each measured in its own frame.
#ifndef BOXWOOD_SOLID_H
#define BOXWOOD_SOLID_H

#include "boxwood/boxwood.h"

#ifdef __cplusplus
extern "C" {
#endif

// Makes the data that winding numbers need, about 30 bytes a face, and waits. Refits, rebuilds and
// updates then keep it current. The first query that needs it does the same by itself, so call this
// only before you capture a CUDA graph that queries or changes the tree.
BXW_API bxw_status bxw_tree_prepare_winding(bxw_context *context, const bxw_tree *tree,
                                            bxw_error *error);

// Writes `winding`, (count) real; NaN for a point with a NaN or an infinite coordinate. Like
// bxw_tree_contains, it takes no max_distance.
BXW_API bxw_status bxw_tree_winding_number(bxw_context *context, const bxw_tree *tree,
                                           const bxw_points *points, bxw_view winding,
                                           bxw_error *error);

// Writes 1 to `inside`, (count) uint8, for each point that is inside, else 0. A point on the
// surface may get either.
BXW_API bxw_status bxw_tree_contains(bxw_context *context, const bxw_tree *tree,
                                     const bxw_points *points, bxw_view inside, bxw_error *error);

typedef enum bxw_sign {
    BXW_SIGN_WINDING, // negative inside, also if nothing is within max_distance
    // Negative behind the surface at the closest point, by the angle-weighted normal of the faces
    // that meet there. For sheets, such as panels and terrain.
    BXW_SIGN_SIDE,
    BXW_SIGN_NONE,
} bxw_sign;

// As bxw_tree_closest_point, with a sign on the distance.
BXW_API bxw_status bxw_tree_signed_distance(bxw_context *context, const bxw_tree *tree,
                                            const bxw_points *points, bxw_sign sign,
                                            const bxw_closest *closest, bxw_error *error);

// ---- Grids

#define BXW_MAX_GRID_PLANE (1 << 28) // shape[1] * shape[2]

// Cell (i, j, k) is at origin + (i, j, k) * spacing, and has row (i * shape[1] + j) * shape[2] + k.
typedef struct bxw_grid {
    double origin[3], spacing[3];
    int64_t shape[3];
    bxw_sign sign;
    double band;               // if above 0, distances are clamped to it, which is much faster
    bxw_selections selections; // one row, for all cells
} bxw_grid;

// Writes `distance`, (cells) real. The cells' positions are rounded to float32, unless the output
// or the tree is float64.
BXW_API bxw_status bxw_tree_distance_grid(bxw_context *context, const bxw_tree *tree,
                                          const bxw_grid *grid, bxw_view distance,
                                          bxw_error *error);

// ---- Samples and defects, of a tree of triangles and quads that is no scene

// Each is optional, and as in bxw_closest. If the mesh has no area, nothing is found.
typedef struct bxw_samples {
    int64_t count;
    uint64_t seed; // sample i depends on the mesh, the seed and i alone
    bxw_view point, face, uv, normal, geometry;
} bxw_samples;

// Draws points of the surface, evenly by area.
BXW_API bxw_status bxw_tree_sample(bxw_context *context, const bxw_tree *tree,
                                   const bxw_samples *samples, bxw_error *error);

// Faces are neighbours if they share an edge by position, whatever their indices.
enum {
    BXW_DEFECT_OPEN = 1,      // it has an edge that no other face has
    BXW_DEFECT_FLIPPED = 2,   // it shares an edge that more faces run along one way than the other
    BXW_DEFECT_BRANCHED = 4,  // it has an edge that more than two faces have
    BXW_DEFECT_ZERO_AREA = 8, // its corners are on one line
};

// A quad counts as two faces. Without open edges and flipped faces, a mesh is closed.
typedef struct bxw_mesh_report {
    int64_t edge_count, open_edge_count, branched_edge_count;
    int64_t flipped_face_count, zero_area_face_count;
} bxw_mesh_report;

// Waits. `defects` is optional: (face_count of bxw_tree_info) uint8, counting through all
// geometries.
BXW_API bxw_status bxw_tree_report(bxw_context *context, const bxw_tree *tree,
                                   bxw_mesh_report *report, bxw_view defects, bxw_error *error);

#ifdef __cplusplus
}
#endif

#endif
