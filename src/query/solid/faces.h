// The faces of a mesh, one by one and as the caller gave them.
#ifndef BOXWOOD_QUERY_SOLID_FACES_H
#define BOXWOOD_QUERY_SOLID_FACES_H

#include "query/batch.h"

typedef struct mesh_faces {
    const bxw_tree_data *data;
    uint32_t first_record, count;
} mesh_faces;

typedef struct mesh_face {
    bool active;
    uint32_t primitive;
    bxw_triangle64 corners;
} mesh_face;

// `place` is in the order of the leaves.
BXW_SHARED mesh_face faces_at(const mesh_faces *faces, uint32_t place) {
    const bxw_trail trail = {faces->data, 0, faces->first_record + place, 0, {0, 0, 0, 0}};
    mesh_face face = {!isnan(bxw_trail_primitive(&trail).corners.a.x),
                      bxw_tree_face(faces->data->layout, faces->data, trail.record),
                      {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}};
    if (face.active) {
        face.corners = batch_primitive64(&trail).corners;
    }
    return face;
}

BXW_SHARED double faces_twice_area(bxw_triangle64 face) {
    return bxw_length64(
        bxw_cross64(bxw_subtract64(face.b, face.a), bxw_subtract64(face.c, face.a)));
}

#endif
