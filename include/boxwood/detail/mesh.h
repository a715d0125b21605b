// A caller's mesh, and a face of it as a tree holds it.
#ifndef BOXWOOD_DETAIL_MESH_H
#define BOXWOOD_DETAIL_MESH_H

#include "boxwood/detail/array.h"
#include "boxwood/detail/box.h"

typedef struct bxw_mesh {
    bxw_array vertices, indices;
    uint32_t vertex_count;
    const bxw_vec64 *origin; // of the tree's frame; NULL unless the vertices are float64
} bxw_mesh;

typedef struct bxw_corner {
    bxw_vec position; // NaN in all three corners of an inactive face
    uint32_t vertex;  // BXW_NONE in all three if an index was out of range
} bxw_corner;

typedef struct BXW_ALIGN16 bxw_record {
    bxw_corner corners[3];
} bxw_record;

BXW_SHARED bxw_triangle bxw_record_triangle(const bxw_record *record) {
    const bxw_triangle triangle = {record->corners[0].position, record->corners[1].position,
                                   record->corners[2].position};
    return triangle;
}

// Gives the record the positions of its vertices, or makes it inactive.
BXW_SHARED void bxw_record_move(bxw_record *record, const bxw_mesh *mesh) {
    bool active = record->corners[0].vertex != BXW_NONE;
    if (active) {
        BXW_UNROLL
        for (int k = 0; k < 3; k++) {
            bxw_corner *corner = &record->corners[k];
            if (!mesh->origin) {
                corner->position = bxw_array_vec(&mesh->vertices, corner->vertex);
                active &= bxw_in_range(corner->position);
            } else {
                const bxw_vec64 position = bxw_array_vec64(&mesh->vertices, corner->vertex);
                corner->position = bxw_narrow(bxw_subtract64(position, *mesh->origin));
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

BXW_SHARED int64_t bxw_mesh_index(const bxw_mesh *mesh, uint32_t face, int corner) {
    return mesh->indices.data ? bxw_array_integer(&mesh->indices, face, corner)
                              : (3 * (int64_t)face) + corner;
}

BXW_SHARED bxw_record bxw_mesh_record(const bxw_mesh *mesh, uint32_t face) {
    bxw_record record;
    bool valid = true;
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        const int64_t index = bxw_mesh_index(mesh, face, k);
        valid &= (uint64_t)index < mesh->vertex_count;
        record.corners[k].vertex = (uint32_t)index;
    }
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        record.corners[k].vertex = valid ? record.corners[k].vertex : BXW_NONE;
    }
    bxw_record_move(&record, mesh);
    return record;
}

BXW_SHARED bxw_box bxw_record_box(const bxw_record *record) {
    return bxw_triangle_box(bxw_record_triangle(record));
}

#endif
