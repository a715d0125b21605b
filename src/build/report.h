// What a build leaves for others to read: its faults, and the tree as queries see it.
#ifndef BOXWOOD_BUILD_REPORT_H
#define BOXWOOD_BUILD_REPORT_H

#include "build/atomic.h"

BXW_SHARED void report_begin(const bxw_build_job *job) {
    const bxw_report none = {~0ULL, ~0ULL, ~0ULL, 0, {0}};
    *job->report = none;
}

BXW_SHARED void report_index(const bxw_build_job *job, uint32_t face, uint64_t index) {
    const unsigned long long high = (unsigned long long)face << 32;
    atomic_lower64(&job->report->index_high, high | index >> 32);
    atomic_lower64(&job->report->index_low, high | (uint32_t)index);
}

BXW_SHARED void report_vertex(const bxw_build_job *job, uint32_t face, uint32_t vertex) {
    const bxw_vec64 position = bxw_array_vec64(&job->mesh.vertices, vertex);
    const bool finite = bxw_dot64(position, bxw_vec_make64(0, 0, 0)) == 0;
    if (finite && !bxw_in_range64(position)) {
        atomic_lower64(&job->report->too_large, (unsigned long long)face << 32 | vertex);
    }
}

// Records why a face is inactive, if that is a fault. NaN and infinity are not.
BXW_SHARED void report_inactive(const bxw_build_job *job, uint32_t face) {
    for (int k = 0; k < 3; k++) {
        const uint64_t index = (uint64_t)bxw_mesh_index(&job->mesh, face, k);
        if (index >= job->mesh.vertex_count) {
            // Gathering has reported the caller's own index.
            if (!job->tags) {
                report_index(job, face, index);
            }
            return;
        }
        report_vertex(job, face, (uint32_t)index);
    }
}

// The mesh as a tree keeps it.
BXW_SHARED bxw_mesh report_kept_mesh(const bxw_build_job *job) {
    bxw_mesh mesh = job->mesh;
    if (!job->plan.borrow) {
        mesh.vertices =
            bxw_array_packed(job->kept_vertices, job->precise ? BXW_FLOAT64 : BXW_FLOAT32, 3);
        mesh.indices = bxw_array_packed(job->kept_indices, BXW_UINT32, 3);
    }
    return mesh;
}

BXW_SHARED bxw_tree_data report_tree_data(const bxw_build_job *job) {
    bxw_tree_data data;
    memset(&data, 0, sizeof data);
    data.nodes = job->nodes;
    data.records = job->records;
    data.faces = job->faces;
    data.grid = &job->header->grid;
    data.layout = job->plan.layout;
    data.geometry_count = job->geometry_count;
    data.firsts = job->firsts;
    data.tag = job->tag;
    data.mesh = report_kept_mesh(job);
    return data;
}

#endif
