// Reads a mesh's faces. Most meshes are packed float32 triangles, and a GPU gets a copy of the code
// for those, in which no branch on a type keeps the loads of a face from going out together.
#ifndef BOXWOOD_BUILD_FACES_H
#define BOXWOOD_BUILD_FACES_H

#include "boxwood/detail/mesh.h"

BXW_SHARED bool faces_are_rows_of_words(const bxw_array *array) {
    return array->column_stride == 4 && array->row_stride == 12;
}

BXW_SHARED bool faces_have_plain_vertices(const bxw_mesh *mesh) {
    return BXW_DEVICE_OR_HOST(true, false) && !mesh->tags && !mesh->origin &&
           mesh->vertices.type == BXW_FLOAT32 && faces_are_rows_of_words(&mesh->vertices);
}

// The same mesh, with all that faces_have_plain_vertices has found as constants.
BXW_SHARED bxw_mesh faces_plain(const bxw_mesh *mesh) {
    const bxw_mesh plain = {bxw_array_packed(mesh->vertices.data, BXW_FLOAT32, 3), mesh->indices,
                            NULL, mesh->vertex_count, NULL};
    return plain;
}

BXW_SHARED bxw_record faces_record(const bxw_mesh *mesh, uint32_t face) {
    if (!faces_have_plain_vertices(mesh)) {
        return bxw_mesh_record(mesh, face);
    }
    bxw_mesh plain = faces_plain(mesh);
    if (mesh->indices.type == BXW_INT32 && mesh->indices.data &&
        faces_are_rows_of_words(&mesh->indices)) {
        plain.indices = bxw_array_packed(mesh->indices.data, BXW_INT32, 3);
        return bxw_mesh_record(&plain, face);
    }
    return bxw_mesh_record(&plain, face);
}

BXW_SHARED bxw_box faces_box(const bxw_mesh *mesh, uint32_t face) {
    const bxw_record record = faces_record(mesh, face);
    return bxw_record_box(&record);
}

BXW_SHARED void faces_move(bxw_record *record, const bxw_mesh *mesh) {
    if (faces_have_plain_vertices(mesh)) {
        const bxw_mesh plain = faces_plain(mesh);
        bxw_record_move(record, &plain);
    } else {
        bxw_record_move(record, mesh);
    }
}

#endif
