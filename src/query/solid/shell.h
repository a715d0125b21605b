// What winding numbers need beside a tree. It is worked out again after every change, with no
// scratch and no wait.
#ifndef BOXWOOD_QUERY_SOLID_SHELL_H
#define BOXWOOD_QUERY_SOLID_SHELL_H

#include "build/atomic.h"
#include "query/solid/moments.h"

// The records of every layout are in depth-first order, so runs of them are near each other. A
// cluster of level 0 is a run of 8, and one of any other level is 4 of the level below.
enum { CLUSTER_FACE_BITS = 3, CLUSTER_CHILD_BITS = 2, CLUSTER_MAX_LEVELS = 15 };

BXW_SHARED uint32_t cluster_span_bits(uint32_t level) {
    return CLUSTER_FACE_BITS + (CLUSTER_CHILD_BITS * level);
}

// That of the largest cluster that starts at a face other than the first.
BXW_SHARED uint32_t cluster_level_from(uint32_t first) {
    return (bxw_lowest_bit(first) - CLUSTER_FACE_BITS) / CLUSTER_CHILD_BITS;
}

// Its unit of length is its radius, which keeps every term within the range of floats. Areas are
// over 4 pi.
typedef struct BXW_ALIGN16 shell_cluster {
    bxw_vec centre;       // of its area
    float inverse_radius; // 0 if it has no area
    bxw_box box;          // from the centre
    float area;
    float spread;  // at least the sum of |d|^3 over its area
    float inertia; // the sum of d . d
    moments terms;
} shell_cluster;

typedef struct shell_edge {
    bxw_vec from, to;
} shell_edge;

typedef struct bxw_shell {
    // The boundary's edges, and some that cancel each other. None means that the mesh is closed,
    // and more than the capacity that it has clusters in their place. In a scene, none means that
    // no instance adds anything outside its box.
    uint32_t edge_count, edge_capacity;
    uint32_t face_count, first_record;
    bool has_solids;
    bxw_atomic_box bounds;
    shell_edge *edges;
    shell_cluster *clusters;
    uint32_t level_count, level_firsts[CLUSTER_MAX_LEVELS + 1];
} bxw_shell;

BXW_SHARED bool shell_has_clusters(const bxw_shell *shell) {
    return shell->edge_count > shell->edge_capacity;
}

// The cluster of a level that starts at a face.
BXW_SHARED const shell_cluster *shell_cluster_at(const bxw_shell *shell, uint32_t level,
                                                 uint32_t first) {
    return &shell->clusters[shell->level_firsts[level] + (first >> cluster_span_bits(level))];
}

// The face at a place in the order of the leaves, if it is an active triangle.
BXW_SHARED bool shell_triangle(bxw_layout layout, const bxw_tree_data *mesh, uint32_t record,
                               bxw_triangle *triangle) {
    *triangle = bxw_tree_triangle(layout, mesh, record);
    return !isnan(triangle->c.x); // as for a solid
}

typedef struct bxw_shell_job {
    bxw_tree_data *data; // on the device
    bxw_shell *shell;
    bxw_shell fresh;
    unsigned long long *sums; // one for each face; see boundary.h
    uint32_t level;
} bxw_shell_job;

BXW_SHARED void shell_begin_step(const bxw_shell_job *job, uint32_t unused) {
    (void)unused;
    *job->shell = job->fresh;
    job->data->shell = job->shell;
}

BXW_SHARED void shell_instance_step(const bxw_shell_job *job, uint32_t index) {
    if (job->data->instances[index].gate.tree->shell->edge_count &&
        !atomic_peek(&job->shell->edge_count)) {
        atomic_add(&job->shell->edge_count, 1);
    }
}

#endif
