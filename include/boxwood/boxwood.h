// Boxwood: bounding volume hierarchies on the GPU and the CPU.
//
// Every call that can fail returns a status and, if `error` is not NULL, fills it with a message.
// On a CUDA context, work is queued on the context's stream. A query or refit whose arrays are all
// in device memory returns without waiting; a call with a host array is finished when it returns.
#ifndef BOXWOOD_BOXWOOD_H
#define BOXWOOD_BOXWOOD_H

#include "boxwood/detail/platform.h"

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__CUDACC_RTC__)
#define BXW_API __device__ // NVRTC refuses host functions, and nothing there calls these
#elif defined(__GNUC__)
#define BXW_API __attribute__((visibility("default")))
#else
#define BXW_API
#endif

#define BXW_VERSION "0.1.0"

// The most in one tree. A quad counts as two faces, a radius as a vertex, and a tetrahedron adds
// three vertices.
#define BXW_MAX_FACES ((int64_t)1 << 30)
#define BXW_MAX_COMPACT_FACES ((int64_t)500000000)
#define BXW_MAX_VERTICES (((int64_t)1 << 32) - 1)
#define BXW_MAX_GEOMETRIES (1 << 27)
// The most instances between a query and a face; see scene.h.
#define BXW_MAX_NESTING 4
// The largest coordinate. A build refuses a larger one; to a refit or a query it is infinite.
#define BXW_MAX_COORDINATE 1e36

// ---- Errors

typedef enum bxw_status {
    BXW_OK,
    BXW_ERROR_ARGUMENT,  // a missing array, a wrong type, a tree from another device
    BXW_ERROR_GEOMETRY,  // an index out of range, a mesh beyond the limits
    BXW_ERROR_MEMORY,    // an allocation failed
    BXW_ERROR_NO_DEVICE, // the device asked for is not there
    BXW_ERROR_DEVICE,    // CUDA reported a failure
    BXW_ERROR_TREE,      // bxw_tree_validate found damage
    BXW_ERROR_FILE,      // a file cannot be read or written, or is damaged
    BXW_ERROR_STOPPED,   // the context's `stop` hook asked for it
} bxw_status;

typedef struct bxw_error {
    bxw_status status;
    char message[256];
} bxw_error;

// ---- Devices and contexts

typedef enum bxw_device_kind { BXW_DEVICE_CPU, BXW_DEVICE_CUDA } bxw_device_kind;

typedef struct bxw_device {
    bxw_device_kind kind;
    int index; // the CUDA device number; 0 for the CPU
} bxw_device;

typedef struct bxw_device_info {
    char name[128];       // "NVIDIA H100 80GB HBM3", or "CPU (avx2)"
    int processor_count;  // multiprocessors, or the cores that this process may use
    int64_t memory_bytes; // total
} bxw_device_info;

// Counts CUDA devices. With none it sets 0 and fails with the reason: built without CUDA, no
// driver, a driver too old, or no GPU.
BXW_API bxw_status bxw_cuda_device_count(int *count, bxw_error *error);

// Fails, with the reason, for a device that is not there or that this build has no code for.
BXW_API bxw_status bxw_device_describe(bxw_device device, bxw_device_info *info, bxw_error *error);

// `allocate` returns memory aligned to `alignment`, or NULL. `stream` is the context's stream:
// device memory may still be in use by work queued on it when `release` is called. Both functions
// are called from the threads that call the library. Leave both NULL for the default.
typedef struct bxw_allocator {
    void *(*allocate)(void *user, size_t bytes, size_t alignment, void *stream);
    void (*release)(void *user, void *pointer, size_t bytes, void *stream);
    void *user;
} bxw_allocator;

// The caller's threads, such as those of a job system, TBB or OpenMP, in place of the library's
// own. `run` must call part(job, index) once for each index below `count`, and return when all
// have. It may do so on any threads, in any order, or one after another: no part waits for another.
// `count` is at most the context's thread count, and a part needs 128 KiB of stack. Threads that
// share a context call `run` at the same time.
typedef struct bxw_scheduler {
    void (*run)(void *user, void (*part)(void *job, int index), void *job, int count);
    void *user;
} bxw_scheduler;

typedef struct bxw_context_options {
    bxw_device device;              // default: the CPU
    void *stream;                   // a cudaStream_t, which must outlive the context and its trees
    int thread_count;               // CPU threads; 0: all that affinity and a cgroup's quota allow
    bxw_allocator host_allocator;   // handles, scratch, and everything on a CPU context
    bxw_allocator device_allocator; // default: a stream-ordered pool that the context owns
    bxw_scheduler scheduler;        // default: threads that the context starts on first need
} bxw_context_options;

typedef struct bxw_context bxw_context;

BXW_API bxw_context_options bxw_context_defaults(void);

// NULL options mean the defaults. Threads may share a context.
BXW_API bxw_status bxw_context_create(const bxw_context_options *options, bxw_context **context,
                                      bxw_error *error);

// Makes a context that starts as a copy of `context`, and shares its threads and its memory pool.
// That takes one small host allocation, so it can be done for each call, also during a capture.
BXW_API bxw_status bxw_context_share(bxw_context *context, bxw_context **shared, bxw_error *error);

// Returns whether a call should give up. Builds ask between stages, and queries between kernels or,
// on the CPU, every few hundred queries; always in the calling thread. The call then fails with
// BXW_ERROR_STOPPED, and its outputs are partly written. Refits, rebuilds and updates never ask.
typedef bool bxw_stop_hook(void *user);

// No call may use the context meanwhile, or a tree that it built. NULL is the default stream, or no
// hook. The context's trees will be freed in the order of the new stream.
BXW_API void bxw_context_set_stream(bxw_context *context, void *stream);
BXW_API void bxw_context_set_stop_hook(bxw_context *context, bxw_stop_hook *hook, void *user);

// Waits until the work queued on the context's stream is done, or on all streams of its device.
BXW_API bxw_status bxw_context_wait(bxw_context *context, bxw_error *error);
BXW_API bxw_status bxw_context_wait_device(bxw_context *context, bxw_error *error);

// Waits for the device, and frees what the default pool holds unused, and idle pinned buffers.
BXW_API bxw_status bxw_context_trim(bxw_context *context, bxw_error *error);

// Trees keep their context alive, so the two may be destroyed in either order. NULL is allowed.
BXW_API void bxw_context_destroy(bxw_context *context);

// ---- Views of the caller's arrays

typedef enum bxw_type {
    BXW_FLOAT32,
    BXW_FLOAT64,
    BXW_UINT8,
    BXW_INT16,
    BXW_UINT16,
    BXW_INT32,
    BXW_UINT32,
    BXW_INT64,
    BXW_UINT64,
} bxw_type;

typedef enum bxw_memory { BXW_MEMORY_HOST, BXW_MEMORY_DEVICE } bxw_memory;

// Element (row, column) is at data + row * row_stride + column * column_stride. Strides are in
// bytes and may be negative; in an input, 0 repeats one value. The address and the strides must be
// multiples of the element's size. A view with NULL data is absent.
typedef struct bxw_view {
    const void *data; // written through when the view is an output
    int64_t row_stride;
    int64_t column_stride;
    bxw_type type;
    bxw_memory memory; // device memory needs a CUDA context on that device
} bxw_view;

// Views of packed rows of `columns` elements each.
BXW_API bxw_view bxw_host_view(const void *data, bxw_type type, int columns);
BXW_API bxw_view bxw_device_view(const void *data, bxw_type type, int columns);

// ---- Trees

// What a face is, and how many vertices it has. Solids are met at their surface, also from inside.
typedef enum bxw_shape {
    BXW_SHAPE_TRIANGLES,  // 3
    BXW_SHAPE_QUADS,      // 4: (a, b, c, d) is the triangles (a, b, d) and (c, d, b)
    BXW_SHAPE_SPHERES,    // 1, and a radius
    BXW_SHAPE_CAPSULES,   // 2, and a radius: a segment, for distances, if that is 0
    BXW_SHAPE_POINTS,     // 1; no ray hits a point
    BXW_SHAPE_BOXES,      // 2: the lower and the upper corner
    BXW_SHAPE_PROCEDURAL, // 2: a box around what the user's code defines; only for single.h and
                          // device.h
    BXW_SHAPE_TETRAHEDRA, // 4: only for bxw_tree_locate; to single.h and device.h, each is its box
} bxw_shape;

enum {
    BXW_OPAQUE = 1,    // the `accept` hook of single.h is not asked
    BXW_ONE_SIDED = 2, // rays hit only the front, or the outside
};

// Faces of one shape. A face with a NaN or infinite vertex, a negative radius or reversed corners
// is inactive: no query finds it until a refit makes it valid.
typedef struct bxw_geometry {
    bxw_view vertices; // (vertex_count, 3), float32 or float64
    int64_t vertex_count;
    // (face_count, vertices of a face), any integer type; absent: the vertices in order
    bxw_view indices;
    int64_t face_count;
    bxw_shape shape;
    uint32_t flags;
    bxw_view radii; // (face_count) real
} bxw_geometry;

// Quality, builder and layout change speed and size, never an answer.
typedef enum bxw_quality {
    BXW_QUALITY_LOW,    // the fastest build
    BXW_QUALITY_MEDIUM, // the default: the least time for a build and a large batch together
    BXW_QUALITY_HIGH,   // the fastest queries
} bxw_quality;

// LAYERED makes the COMPACT layout, and the other builders make the other layouts.
typedef enum bxw_builder {
    BXW_BUILDER_AUTO,
    BXW_BUILDER_LBVH,
    BXW_BUILDER_PLOC,
    BXW_BUILDER_SAH,
    BXW_BUILDER_LAYERED,
} bxw_builder;

typedef enum bxw_layout {
    BXW_LAYOUT_AUTO,
    BXW_LAYOUT_BINARY,
    BXW_LAYOUT_WIDE4,
    BXW_LAYOUT_WIDE8,
    BXW_LAYOUT_COMPACT,
} bxw_layout;

typedef enum bxw_phase {
    BXW_PHASE_ORDER,     // bounds, keys and sort
    BXW_PHASE_HIERARCHY, // the builder
    BXW_PHASE_IMPROVE,   // what high quality adds
    BXW_PHASE_LAYOUT,
    BXW_PHASE_COUNT,
} bxw_phase;

// The lower-case name ("medium", "lbvh", "wide8", "order"), or NULL past the last value.
BXW_API const char *bxw_quality_name(bxw_quality quality);
BXW_API const char *bxw_builder_name(bxw_builder builder);
BXW_API const char *bxw_layout_name(bxw_layout layout);
BXW_API const char *bxw_phase_name(bxw_phase phase);

typedef enum bxw_pairing { BXW_PAIRING_AUTO, BXW_PAIRING_OFF, BXW_PAIRING_ON } bxw_pairing;

// A number left at 0 takes its default. An option that the builder or layout has no use for is an
// error.
typedef struct bxw_build_options {
    bxw_quality quality; // HIGH also improves the tree of a builder named here, but for LAYERED
    bxw_builder builder; // AUTO: chosen by the quality and the layout
    bxw_layout layout;   // AUTO: chosen by the quality and the builder

    // Not compact. Triangles that share an edge and lie within 31 faces may be ordered, and by sah
    // split, as one. AUTO is on for sah, which it makes faster.
    bxw_pairing pairing;

    int search_radius; // ploc: 1 to 64 neighbours on each side
    int bin_count;     // sah: 2 to 128
    int max_leaf_size; // binary: 1 to 16 faces; wide4 and wide8: 1 to 3
    // Not compact. Faces that fit one leaf stay together unless splitting them costs less than this
    // many times the leaf. Above 0; the default is 1.
    float cost_limit;
    int group_size;    // layered: at most 2 to 8 children a node
    bool fixed_groups; // layered: always that many, in place of ending a group at a jump
    // Compact, for one geometry of triangles: use its arrays in place of a copy. They must be in
    // the device's memory, and stay unchanged until the tree is destroyed, or a refit or rebuild
    // replaces them.
    bool borrow;

    // Bounds to lay the keys over, in place of the mesh's own. Faces outside them cost speed alone.
    bool has_bounds;
    double lower[3], upper[3];

    // Room for rebuilds with up to this many; the default is what the build is given.
    int64_t face_capacity, vertex_capacity;

    // Queue the build and return without waiting. Faults in the geometry are kept for
    // bxw_tree_check, their faces are inactive, and the tree keeps room for its worst case.
    bool deferred;
    // Wait after each phase, to measure it for bxw_tree_info. Not with `deferred`.
    bool timed;
} bxw_build_options;

typedef struct bxw_tree bxw_tree;

BXW_API bxw_build_options bxw_build_defaults(void);

// Builds a tree on the context's device. The tree copies what it needs, so the arrays may be freed
// afterwards. NULL options mean the defaults. On failure *tree is NULL.
BXW_API bxw_status bxw_tree_build(bxw_context *context, const bxw_geometry *geometry,
                                  const bxw_build_options *options, bxw_tree **tree,
                                  bxw_error *error);

// Builds one tree over several geometries. Results name each by its index here.
BXW_API bxw_status bxw_tree_build_joined(bxw_context *context, const bxw_geometry *geometries,
                                         int64_t count, const bxw_build_options *options,
                                         bxw_tree **tree, bxw_error *error);

// Builds trees[i] over geometries[i], much faster than one by one where the meshes are small. Each
// is an ordinary tree, but their memory is freed with the last of them. On failure all are NULL,
// and the message names the mesh. Even if deferred, it waits for the work queued before it.
BXW_API bxw_status bxw_tree_build_many(bxw_context *context, const bxw_geometry *geometries,
                                       int64_t count, const bxw_build_options *options,
                                       bxw_tree **trees, bxw_error *error);

// Moves the vertices and keeps the topology. Their count and type must be those of the build. With
// vertices in the device's memory it neither allocates nor waits. No other call may use the tree
// meanwhile.
BXW_API bxw_status bxw_tree_refit(bxw_context *context, bxw_tree *tree, bxw_view vertices,
                                  int64_t vertex_count, bxw_error *error);

// The same for all the geometries of a tree. It reads their vertices, vertex counts and radii
// alone, and an absent array stays as it is.
BXW_API bxw_status bxw_tree_refit_joined(bxw_context *context, bxw_tree *tree,
                                         const bxw_geometry *geometries, int64_t count,
                                         bxw_error *error);

// Waits, and gives the area of a typical node over that of a typical face, as a multiple of what
// that was after the latest build or rebuild. It stays near 1 while refits keep neighbours
// together. Queries slow down as it grows; at about 2, rebuild. A scene gives that of its worst
// world.
BXW_API bxw_status bxw_tree_degradation(bxw_context *context, const bxw_tree *tree, double *factor,
                                        bxw_error *error);

// Scratch memory for rebuilds. It serves any tree on its device that needs no more than the one it
// was made for, one rebuild at a time.
typedef struct bxw_workspace bxw_workspace;

// Unless it was built with a capacity, the first workspace or rebuild of a tree may allocate, wait
// and move its nodes, to give them room for the worst case. Capture a graph that uses it, or a
// scene that places it, only after that.
BXW_API bxw_status bxw_workspace_create(bxw_context *context, bxw_tree *tree,
                                        bxw_workspace **workspace, bxw_error *error);
BXW_API void bxw_workspace_destroy(bxw_workspace *workspace);

// Builds the tree again in its own memory, with the options, shape, flags and vertex type of its
// build and any counts within its capacity. Faults in the geometry are kept for bxw_tree_check.
// With arrays in the device's memory it does not wait, and given a workspace (which may be NULL) it
// does not allocate. If it fails, the tree is as it was. No other call may use the tree meanwhile.
BXW_API bxw_status bxw_tree_rebuild(bxw_context *context, bxw_tree *tree,
                                    const bxw_geometry *geometry, bxw_workspace *workspace,
                                    bxw_error *error);

BXW_API bxw_status bxw_tree_rebuild_joined(bxw_context *context, bxw_tree *tree,
                                           const bxw_geometry *geometries, int64_t count,
                                           bxw_workspace *workspace, bxw_error *error);

// Waits, and reports a fault in the geometry that a deferred build or a rebuild was given.
BXW_API bxw_status bxw_tree_check(bxw_context *context, const bxw_tree *tree, bxw_error *error);

// Frees the tree in the order of the stream that built it. Work on other streams that uses the
// tree must be ordered before that. NULL is allowed.
BXW_API void bxw_tree_destroy(bxw_tree *tree);

// ---- Inspection. These calls copy the tree to the host and walk it, so they cost more than a
// build.

#define BXW_MAX_LEVELS 129

typedef struct bxw_tree_info {
    bxw_device device;
    bxw_builder builder;
    bxw_layout layout;
    int64_t geometry_count;
    int64_t face_count;     // a quad counts as two
    int64_t inactive_count; // faces, or a scene's instances
    int64_t pair_count;
    // A scene has no geometries, faces, levels or cost of its own, and its bytes leave out its
    // trees.
    int64_t instance_count, world_count;
    int nesting;        // the most instances on the way to a face; 0 unless it is a scene
    int64_t node_count; // inner nodes
    int64_t leaf_count;
    int64_t bytes;      // all that the tree holds on its device, but for:
    int64_t mesh_bytes; // a compact tree's copy of the mesh's arrays
    int depth;          // inner nodes on the longest path from the root
    // The areas of the inner nodes, plus each leaf's area times its faces, over the root's area.
    double sah_cost;
    // Bounds of the active faces; lower > upper when there are none. A scene's may be looser.
    double lower[3], upper[3];

    // With inner nodes and leaves numbered breadth first, level i is from level_offsets[i] to
    // level_offsets[i + 1], and its boxes have level_areas[i] times the root's area.
    int level_count;
    int64_t level_offsets[BXW_MAX_LEVELS + 1];
    double level_areas[BXW_MAX_LEVELS];

    double phase_ms[BXW_PHASE_COUNT]; // of a timed build; otherwise 0
} bxw_tree_info;

BXW_API bxw_status bxw_tree_describe(bxw_context *context, const bxw_tree *tree,
                                     bxw_tree_info *info, bxw_error *error);

// Checks that every face is in the tree once, inside all its ancestors, within the depth limit.
BXW_API bxw_status bxw_tree_validate(bxw_context *context, const bxw_tree *tree, bxw_error *error);

// A tree of any layout, but no scene, as plain host arrays, each optional. All but `faces` have a
// row for each inner node and leaf, breadth first from the root.
typedef struct bxw_tree_arrays {
    int64_t row_capacity, face_capacity; // at least node_count + leaf_count, and face_count
    double (*boxes)[2][3];               // the lower and upper bounds of the active faces below
    int64_t *parents;                    // -1 for the root
    int64_t (*children)[2];              // the first row and the count; 0, 0 for a leaf
    int64_t (*ranges)[2];                // the first place in `faces` and the count, of all below
    // The area of the box around a row and the row before it in its level, over the root's area;
    // 0 for the first. Where it jumps, the order has jumped.
    double *joined_areas;
    int64_t *faces; // in the order of the leaves, depth first, counting through all geometries
} bxw_tree_arrays;

BXW_API bxw_status bxw_tree_export(bxw_context *context, const bxw_tree *tree,
                                   const bxw_tree_arrays *arrays, bxw_error *error);

// ---- Queries
//
// Any context on the tree's device may query it, from any number of threads. An answer is the least
// t or distance and, on a tie, that of the lowest instance index, geometry and face; it has the
// same bits on every device. Real arrays are float32 or float64. The search, with its limits, is in
// float32; around an origin near most faces if the mesh is float64 or was built far from zero.
// Then, and for a float64 query, the winner is computed in double. Every output is optional.
// Arrays may interleave, but no element of an output may be part of another array.

// Which instances of a scene a query sees, at every level of nesting. Each is (count) integer.
typedef struct bxw_selections {
    bxw_view masks;         // those whose mask shares a bit with this; absent: 255
    bxw_view worlds;        // those in this world, and those in all; absent: 0
    bxw_view ignore_groups; // but none of this group; absent: -1, which is no group
} bxw_selections;

// A ray covers origin + t * direction for t_min <= t <= t_max, and never t < 0. The direction need
// not have unit length. A ray with a NaN, an infinite coordinate or a zero direction misses.
typedef struct bxw_rays {
    int64_t count;
    bxw_view origins;         // (count, 3) real
    bxw_view directions;      // (count, 3) real
    bxw_view t_min;           // (count) real; absent: 0
    bxw_view t_max;           // (count) real; absent: infinity
    bxw_view ignore;          // (count) integer: a face that the ray passes through, or -1
    bxw_view ignore_geometry; // (count) integer: that face's; absent: 0
    bxw_view ignore_instance; // (count, nesting) integer: likewise; absent, or -1: any
    bxw_selections selections;
} bxw_rays;

// The hit point is (1 - u - v) * a + u * b + v * c for a triangle (a, b, c). On a quad, u runs from
// a to b and v from a to d; on a capsule, u runs along the axis. A solid's normal points outwards.
// In a scene, points and normals are in the scene's frame, and a mirrored instance keeps its
// outside.
typedef struct bxw_hits {
    bxw_view t;        // (count) real; a miss is infinity
    bxw_view face;     // (count) int32 or int64; a miss is -1
    bxw_view uv;       // (count, 2) real; a miss is 0
    bxw_view normal;   // (count, 3) real: (b - a) x (c - a) at unit length; 0 for a miss or no area
    bxw_view front;    // (count) uint8: 1 if the ray runs against the normal, else 0
    bxw_view steps;    // (count) int32 or int64: nodes and faces visited, which depends on the tree
    bxw_view geometry; // (count) int32 or int64; a miss is -1
    // (count, nesting) int32 or int64: the ids of the instances, outermost first, and then -1. It
    // has one column for a tree that is no scene.
    bxw_view instance;
} bxw_hits;

// Finds the first hit of each ray.
BXW_API bxw_status bxw_tree_raycast(bxw_context *context, const bxw_tree *tree,
                                    const bxw_rays *rays, const bxw_hits *hits, bxw_error *error);

// Writes 1 to `occluded`, (count) uint8, for each ray that bxw_tree_raycast finds a hit for, else
// 0.
BXW_API bxw_status bxw_tree_occluded(bxw_context *context, const bxw_tree *tree,
                                     const bxw_rays *rays, bxw_view occluded, bxw_error *error);

// A point with a NaN or an infinite coordinate finds nothing.
typedef struct bxw_points {
    int64_t count;
    bxw_view positions;    // (count, 3) real
    bxw_view max_distance; // (count) real: faces further than this are not found; absent: infinity
    bxw_selections selections;
} bxw_points;

typedef struct bxw_closest {
    bxw_view distance;           // (count) real; infinity if nothing is found
    bxw_view face;               // (count) int32 or int64; -1 if nothing is found
    bxw_view point;              // (count, 3) real; NaN if nothing is found
    bxw_view uv;                 // (count, 2) real, as in bxw_hits
    bxw_view normal;             // (count, 3) real, as in bxw_hits
    bxw_view geometry, instance; // as in bxw_hits
} bxw_closest;

// Finds the closest point of the surface to each point, in the units of the scene if it is one.
// That needs every active instance of spheres or capsules to have an even scale, to within 0.1%. If
// one has not, every distance is NaN, and a call that waits also fails.
BXW_API bxw_status bxw_tree_closest_point(bxw_context *context, const bxw_tree *tree,
                                          const bxw_points *points, const bxw_closest *closest,
                                          bxw_error *error);

// ---- Results of unknown length
//
// Each query has a list of items, in an order that its call defines. The lists follow each other in
// the item arrays, which the call takes beside this. Without item arrays or `reserve`, it only
// counts. With all arrays in device memory and neither `total` nor `reserve`, it does not wait, and
// a CUDA graph can capture it.
typedef struct bxw_list {
    // (count + 1) int64, optional. The list of query i is from offsets[i] to offsets[i + 1], and
    // the last is the total. They are true whatever the capacity.
    bxw_view offsets;
    // The rows of the item arrays. If the total is greater, the first `capacity` items are written.
    // Rows past the total stay as they are.
    int64_t capacity;
    int64_t *total; // on the host; optional
    // In place of `capacity`. It is called once, after counting, and must set the item views that
    // the call was given to arrays of `total` rows. False fails the call with BXW_ERROR_MEMORY.
    bool (*reserve)(void *user, int64_t total);
    void *user;
} bxw_list;

#ifdef __cplusplus
}
#endif

#endif
