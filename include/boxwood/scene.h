// Scenes of instances, and sensors. A scene is a bxw_tree, and every query of boxwood.h works on
// it.
#ifndef BOXWOOD_SCENE_H
#define BOXWOOD_SCENE_H

#include "boxwood/boxwood.h"

#ifdef __cplusplus
extern "C" {
#endif

#define BXW_MAX_INSTANCES (1 << 24) // in one scene; ids are below it too
#define BXW_MAX_WORLDS (1 << 20)

// Maps from local frames to their parent's: matrices, or else positions and what else is given.
typedef struct bxw_poses {
    // (count, 12) real: three rows of four, each ending in its translation. A row-major 4 x 4
    // matrix starts with these.
    bxw_view matrices;
    bxw_view positions;   // (count, 3) real
    bxw_view quaternions; // (count, 4) real: x, y, z, w, of any length but 0
    bool scalar_first;    // they are w, x, y, z
    bxw_view scales;      // (count, 3) real: applied before the rotation
} bxw_poses;

// An instance whose pose is singular, not finite or beyond BXW_MAX_COORDINATE is inactive: it is
// counted, and no query finds it until an update makes it valid.
typedef struct bxw_instances {
    int64_t count;
    const bxw_tree *const *trees; // meshes, or scenes up to BXW_MAX_NESTING deep
    int64_t tree_count;
    // The views of integers are (count), and optional.
    // Which of `trees` each places; absent: instance i places tree i. With -1 the instance is
    // procedural: one BXW_SHAPE_PROCEDURAL face, in the box from -1 to 1.
    bxw_view tree_indices;
    bxw_poses poses;
    bxw_view ids;    // what results call it; absent: its index
    bxw_view masks;  // 0 to 255: a query sees it if their masks share a bit; absent: 255
    bxw_view worlds; // the one world that it is in, or -1 for all; absent: -1
    bxw_view groups; // for queries to ignore it by, or -1; absent: -1
    // 0 to 2: enter a mesh this many levels below its root, through up to 8 or 64 tighter boxes.
    // Each is entered on its own, which costs more than it saves on the meshes that were measured.
    // Absent: 0.
    bxw_view open_levels;
} bxw_instances;

// Builds a scene, and waits. It keeps its trees alive, and holds no copy of them. Of the options,
// which may be NULL, it takes the quality, a builder other than layered, and that builder's own.
BXW_API bxw_status bxw_scene_build(bxw_context *context, const bxw_instances *instances,
                                   const bxw_build_options *options, bxw_tree **scene,
                                   bxw_error *error);

// Gives every instance a new pose, or if `poses` is NULL keeps it, and refits the scene. `masks`
// may be absent, and only their low 8 bits count. Float64 poses need a scene that was built with
// float64 poses or meshes. With arrays in the device's memory it neither allocates nor waits. No
// other call may use the scene meanwhile.
//
// After a tree is refitted, rebuilt or updated, update each scene that places it, innermost first.
BXW_API bxw_status bxw_scene_update(bxw_context *context, bxw_tree *scene, const bxw_poses *poses,
                                    bxw_view masks, int64_t count, bxw_error *error);

// ---- Sensors: one pattern of rays, cast from many poses

#define BXW_MAX_PATTERN_RAYS (1 << 26)

// Ray row * width + column of each kind, in the sensor's frame:
typedef enum bxw_pattern_kind {
    // From 0 along ((column + 0.5 - centre[0]) / focal[0], (row + 0.5 - centre[1]) / focal[1], 1):
    // x is right, y is down, and z is ahead.
    BXW_PATTERN_PINHOLE,
    // From 0, at an azimuth about z from x, and an elevation towards z, in radians. Rows run from
    // lower[1] to upper[1], and columns from lower[0] to one step short of upper[0].
    BXW_PATTERN_LIDAR,
    // Along -z from a grid at z = 0, whose corners are (lower[0], lower[1]) and (upper[0],
    // upper[1]).
    BXW_PATTERN_GRID,
    BXW_PATTERN_CUSTOM,
} bxw_pattern_kind;

typedef struct bxw_pattern_options {
    bxw_pattern_kind kind;
    int width, height;
    bool z_depth;               // measure from the ray's origin along z, and not along the ray
    double focal[2], centre[2]; // in pixels
    double lower[2], upper[2];  // a single row, or a grid's single column, is midway
    bxw_view origins;           // custom: (width * height, 3) real; absent: 0
    bxw_view directions;        // custom: likewise, of any length but 0
} bxw_pattern_options;

typedef struct bxw_pattern bxw_pattern;

BXW_API bxw_status bxw_pattern_create(bxw_context *context, const bxw_pattern_options *options,
                                      bxw_pattern **pattern, bxw_error *error);
BXW_API void bxw_pattern_destroy(bxw_pattern *pattern);

typedef struct bxw_sensors {
    int64_t count;
    const bxw_pattern *pattern;
    bxw_poses poses; // a scale stretches the unit of range with it
    bxw_selections selections;
    bxw_view active; // (count) integer: where it is 0, a sensor's outputs stay as they are
    double min_range, max_range; // of the range or the depth; a max_range of 0 is no limit
    bool has_miss_value;         // to write for t in place of infinity
    double miss_value;
} bxw_sensors;

// Casts each sensor's rays. Ray r of sensor s has row s * width * height + r, and its t is the
// range or the depth.
BXW_API bxw_status bxw_tree_sense(bxw_context *context, const bxw_tree *tree,
                                  const bxw_sensors *sensors, const bxw_hits *hits,
                                  bxw_error *error);

#ifdef __cplusplus
}
#endif

#endif
