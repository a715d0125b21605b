// Everything that the stages of one tree's build or refit work on.
#ifndef BOXWOOD_BUILD_JOB_H
#define BOXWOOD_BUILD_JOB_H

#include "boxwood/detail/instances.h"
#include "poses.h"

// The options, with every default filled in.
typedef struct bxw_plan {
    bxw_builder builder;
    bxw_layout layout;
    uint32_t radius, bin_count, leaf_size, group_size;
    float cost_limit;
    bool improve, pairs, fixed_groups, borrow, has_bounds;
    bool shallow; // within the depth limit of a scene
    bxw_vec64 lower, upper;
} bxw_plan;

// Compact links must also reach the inner nodes, of which there can be as many as faces.
BXW_SHARED int64_t bxw_face_limit(const bxw_plan *plan) {
    return plan->layout == BXW_LAYOUT_COMPACT ? BXW_MAX_COMPACT_FACES : BXW_MAX_FACES;
}

BXW_SHARED size_t bxw_node_bytes(bxw_layout layout) {
    if (layout == BXW_LAYOUT_BINARY || layout == BXW_LAYOUT_COMPACT) {
        return layout == BXW_LAYOUT_BINARY ? sizeof(bxw_binary_node) : sizeof(bxw_compact_node);
    }
    return layout == BXW_LAYOUT_WIDE4 ? sizeof(bxw_wide4_node) : sizeof(bxw_wide8_node);
}

enum { BXW_VOTERS = 8 };

// What the host reads after a build.
typedef struct bxw_report {
    // The lowest face with each kind of fault, in the high word; all ones if there is none.
    unsigned long long index_high, index_low; // the low words spell the index that is out of range
    unsigned long long too_large;             // the low word is the vertex
    unsigned long long node_count;            // of a wide tree
    int8_t far_votes[BXW_VOTERS];             // see far.h
} bxw_report;

// Sums of logarithms; see mean.h.
typedef struct bxw_mean {
    unsigned long long sum, count;
} bxw_mean;

typedef struct bxw_sizes {
    bxw_mean nodes, faces;
} bxw_sizes;

// What the device finds out during a build, and keeps.
typedef struct bxw_header {
    bxw_tree_data data; // what a bxw_tree_view points at
    bxw_compact_grid grid;
    bxw_vec64 origin;
    bxw_sizes built_sizes;
    uint32_t pair_count;

    bool crowded;  // the order took more than one round
    bool measured; // by the first refit
    // Builders scale lengths by this, which keeps areas within the range of floats at any scale.
    float length_factor;
    // Wide nodes follow each other level by level from the root, and compact ones run back layer by
    // layer from the leaves. A 0 ends the list.
    uint32_t level_sizes[BXW_WIDE_MAX_DEPTH + 2];
} bxw_header;

// Where one geometry lies among a tree's gathered primitives and vertices.
typedef struct bxw_part {
    uint32_t tag, first, first_row, face_count, vertex_count;
} bxw_part;

enum { BXW_TEAM_WORDS = 256, BXW_FLAG_COUNT = 128, BXW_MAX_BINS = 128 };

typedef struct bxw_build_job {
    bxw_plan plan;
    uint32_t count;
    bool refits;  // the mesh may then lack its indices, which the records hold
    bool precise; // the tree's vertices are float64
    bxw_mesh mesh;
    bxw_array points; // if given, the items to order in place of faces

    struct {
        bxw_part part;
        bxw_array vertices, indices, radii;
    } input; // the geometry to gather
    struct {
        bxw_instance *instances;
        const uint32_t *entries;
        bxw_triangle *boxes; // of each entry
        uint32_t *uneven;    // as in bxw_tree_data
        bxw_pose_arrays poses;
        bxw_array masks;
    } scene;

    // The tree.
    uint32_t geometry_count, tag; // see bxw_tree_data
    uint32_t *tags, *firsts;
    bxw_header *header;
    bxw_report *report;
    void *nodes;
    bxw_record *records;
    uint32_t *faces;
    void *kept_vertices; // packed, in the mesh's type
    uint32_t *kept_indices;
    void *origin_scratch; // part of a tree with an origin, so that a refit allocates nothing

    // The binary tree that every builder but the layered one makes. In the binary layout these are
    // the tree's own.
    uint32_t *items; // the face at each place
    // joints[i] >> 1 is the level at which places i - 1 and i part: the lower, the nearer the root.
    // The lowest bit is for atomic_meet. Order and joints together define a binary tree.
    uint32_t *joints;
    bxw_binary_node *binary;
    // Parent links, if needed: the seat of each node, then of each place. A child's seat is twice
    // its parent, plus 0 or 1.
    uint32_t *seats;

    // With pairs: each reference's first face, and from each face to its partner, or 0.
    uint32_t *references;
    int8_t *partners;

    // Scratch.
    uint32_t *team;  // BXW_TEAM_WORDS for each part of the team
    uint32_t *flags; // BXW_FLAG_COUNT
    char *stage;     // which each stage divides as it likes
} bxw_build_job;

// See site.h.
typedef struct bxw_site {
    bxw_mesh mesh; // the caller's: during a build, or for as long as the tree borrows it
    char *data, *scratch;
    void *nodes; // NULL if they are part of the data
    bxw_report *report;
    uint32_t count, face_capacity, vertex_capacity;
    uint32_t geometry_count;
    uint8_t flags; // of a plain tree
    bool gathered;
    uint16_t parts; // of the team that refits it
    bool precise;   // the vertices are float64
    bool framed;    // it has an origin: it is precise, or was far from zero at its build
} bxw_site;

// Small meshes, to be built side by side. The sites are in device memory.
typedef struct bxw_many_job {
    bxw_plan plan;
    const bxw_site *sites;
    uint32_t count;
    uint32_t stages; // a bit each
} bxw_many_job;

// Divides memory into arrays. With a NULL base it only counts the bytes.
typedef struct bxw_arena {
    char *base;
    size_t used;
} bxw_arena;

BXW_SHARED void *arena_take(bxw_arena *arena, size_t bytes) {
    const size_t cache_line = 128;
    void *taken = arena->base && bytes ? arena->base + arena->used : NULL;
    arena->used += (bytes + cache_line - 1) / cache_line * cache_line;
    return taken;
}

#define ARENA_TAKE(arena, type, count) ((type *)arena_take(arena, sizeof(type) * (size_t)(count)))

// The stages in the order that they run: X(name, GPU threads an item, whether it waits for its
// team). Many small trees can take these side by side.
#define BXW_MANY_STAGES(X)                                                                         \
    X(origin, 1, true)                                                                             \
    X(pair, 1, true)                                                                               \
    X(order, 1, true)                                                                              \
    X(sah, 1, true)                                                                                \
    X(unpair, 1, true)                                                                             \
    X(lbvh, 1, false)                                                                              \
    X(ploc, 1, false)                                                                              \
    X(ploc_rounds, 1, true)                                                                        \
    X(layered, 1, true)                                                                            \
    X(reinsert, 1, true)                                                                           \
    X(budget, 1, false)                                                                            \
    X(flatten, 1, true)                                                                            \
    X(lbvh_layout, 1, false)                                                                       \
    X(collapse, 2, true)                                                                           \
    X(records, 1, false)                                                                           \
    X(keep, 1, false)                                                                              \
    X(move, 1, false)                                                                              \
    X(refit_wide, 1, true)

#define BXW_STAGES(X)                                                                              \
    BXW_MANY_STAGES(X)                                                                             \
    X(gather_begin, 1, false)                                                                      \
    X(gather, 1, false)                                                                            \
    X(gather_boxes, 1, false)                                                                      \
    X(relocate, 1, false)                                                                          \
    X(refit_binary, 1, false)                                                                      \
    X(refit_compact, 1, true)                                                                      \
    X(first_area, 1, true)                                                                         \
    X(area, 1, true)                                                                               \
    X(pose, 1, false)                                                                              \
    X(place, 1, true)

#define BXW_STAGE_ENUM(name, threads, waits) BXW_STAGE_##name,
typedef enum bxw_stage { BXW_STAGES(BXW_STAGE_ENUM) } bxw_stage;

#endif
