// Trees over parts of one mesh, which answer as a tree of the whole would for their faces.
//
// A float64 mesh, or one far from zero, is searched in float32 around an origin that its build
// picks from a few faces. A part would pick another, and round differently. So find the origin of
// the whole from those faces alone, and give it to the build of each part. This is for triangles
// and points.
#ifndef BOXWOOD_PART_H
#define BOXWOOD_PART_H

#include "boxwood/boxwood.h"

#ifdef __cplusplus
extern "C" {
#endif

#define BXW_ORIGIN_SAMPLES 144

typedef struct bxw_origin {
    bool present; // false for a float32 mesh near zero, which is searched in the caller's frame
    double position[3];
} bxw_origin;

// Sample i of a mesh of `face_count` faces is its first active face from ranges[i][0] up to, and
// without, ranges[i][1].
BXW_API void bxw_origin_ranges(int64_t face_count, int64_t ranges[BXW_ORIGIN_SAMPLES][2]);

// `corners` is (BXW_ORIGIN_SAMPLES, 3, 3): three vertices for each sample, or a point three times,
// or NaN if its range has no active face. `type` is that of the mesh's vertices.
BXW_API bxw_origin bxw_origin_choose(const double *corners, bxw_type type);

// As bxw_tree_build, but around this origin, and never deferred. After a refit or a rebuild, and
// when saved or copied, a tree that has an origin picks its own.
BXW_API bxw_status bxw_tree_build_part(bxw_context *context, const bxw_geometry *geometry,
                                       const bxw_build_options *options, bxw_origin origin,
                                       bxw_tree **tree, bxw_error *error);

// Where sample `index` of bxw_tree_sample falls in the area of a mesh, taken in the order of its
// faces: from 0 up to 1. That tells which part has it. Its u and v are the same on any face.
BXW_API double bxw_sample_fraction(uint64_t seed, int64_t index);

#ifdef __cplusplus
}
#endif

#endif
