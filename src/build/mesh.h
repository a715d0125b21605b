// From the caller's mesh to the tree's records.
#ifndef BOXWOOD_BUILD_MESH_H
#define BOXWOOD_BUILD_MESH_H

#include "array.h"
#include "boxwood/detail/nodes.h"
#include "build/atomic.h"

// The lowest face with each kind of fault, in the high word; all ones if there is none.
typedef struct bxw_faults {
    unsigned long long index_high, index_low; // the low words spell the index that is out of range
    unsigned long long too_large;             // the low word is the vertex
} bxw_faults;

// What the device finds out during a build, and keeps.
typedef struct bxw_header {
    bxw_faults faults;
    uint32_t level_sizes[BXW_WIDE_MAX_DEPTH + 1]; // wide nodes follow each other level by level
    bxw_vec64 origin;                             // of the tree's frame, for a float64 mesh
} bxw_header;

typedef struct bxw_mesh {
    bxw_array vertices, indices;
    uint32_t vertex_count;
    bxw_header *header;
} bxw_mesh;

// Gives the record the positions of its vertices, or makes it inactive.
BXW_SHARED void record_move(bxw_record *record, const bxw_mesh *mesh) {
    bool active = record->corners[0].vertex != BXW_NONE;
    if (active) {
        BXW_UNROLL
        for (int k = 0; k < 3; k++) {
            bxw_corner *corner = &record->corners[k];
            if (mesh->vertices.type == BXW_FLOAT32) {
                corner->position = array_vec(&mesh->vertices, corner->vertex);
                active &= bxw_in_range(corner->position);
            } else {
                const bxw_vec64 position = array_vec64(&mesh->vertices, corner->vertex);
                corner->position = bxw_narrow(bxw_subtract64(position, mesh->header->origin));
                active &= bxw_in_range64(position);
            }
        }
    }
    if (!active) {
        BXW_UNROLL
        for (int k = 0; k < 3; k++) {
            record->corners[k].position = bxw_vec_make(NAN, NAN, NAN);
        }
    }
}

BXW_SHARED int64_t mesh_index(const bxw_mesh *mesh, uint32_t face, int corner) {
    return mesh->indices.data ? array_integer(&mesh->indices, face, corner)
                              : (3 * (int64_t)face) + corner;
}

BXW_SHARED bxw_record mesh_record(const bxw_mesh *mesh, uint32_t face) {
    bxw_record record;
    bool valid = true;
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        const int64_t index = mesh_index(mesh, face, k);
        valid &= (uint64_t)index < mesh->vertex_count;
        record.corners[k].vertex = (uint32_t)index;
    }
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        record.corners[k].vertex = valid ? record.corners[k].vertex : BXW_NONE;
    }
    record_move(&record, mesh);
    return record;
}

BXW_SHARED bxw_box record_box(const bxw_record *record) {
    return bxw_triangle_box(bxw_record_triangle(record));
}

// Records why a face is inactive, if that is a fault. NaN and infinity are not.
BXW_SHARED void mesh_report(const bxw_mesh *mesh, uint32_t face) {
    bxw_faults *faults = &mesh->header->faults;
    const unsigned long long high = (unsigned long long)face << 32;
    for (int k = 0; k < 3; k++) {
        const uint64_t index = (uint64_t)mesh_index(mesh, face, k);
        if (index >= mesh->vertex_count) {
            atomic_lower64(&faults->index_high, high | index >> 32);
            atomic_lower64(&faults->index_low, high | (uint32_t)index);
            return;
        }
        const bxw_vec64 position = array_vec64(&mesh->vertices, (int64_t)index);
        const bool finite = bxw_dot64(position, bxw_vec_make64(0, 0, 0)) == 0;
        if (finite && !bxw_in_range64(position)) {
            atomic_lower64(&faults->too_large, high | index);
        }
    }
}

// Returns the moved record's box.
BXW_SHARED bxw_box mesh_move_record(const bxw_mesh *mesh, bxw_record *stored) {
    bxw_record record = *stored;
    record_move(&record, mesh);
    *stored = record;
    return record_box(&record);
}

// A float64 mesh keeps its vertices as given, for computing winners in double.
typedef struct bxw_keep_job {
    bxw_mesh mesh;
    bxw_vec64 *vertices;
} bxw_keep_job;

BXW_SHARED void mesh_keep_step(const bxw_keep_job *job, uint32_t vertex) {
    job->vertices[vertex] = array_vec64(&job->mesh.vertices, vertex);
}

#endif
