#include "polygons.h"

#include "triangulate.h"

void polygons_free(polygon_mesh *polygons) {
    free(polygons->vertices.data);
    free(polygons->corners.data);
    free(polygons->face_sizes.data);
}

static bool split_faces(const polygon_mesh *polygons, bxw_file_mesh *mesh) {
    mesh->indices = malloc(((size_t)mesh->triangle_count + 1) * sizeof(uint32_t[3]));
    mesh->faces = malloc(((size_t)mesh->triangle_count + 1) * sizeof(uint32_t));
    const uint32_t *sizes = polygons->face_sizes.data;
    const uint32_t *corners = polygons->corners.data;
    byte_buffer scratch = {0};
    size_t triangle = 0, first_corner = 0;
    bool ok = mesh->indices && mesh->faces;
    for (int64_t face = 0; ok && face < mesh->face_count; face++) {
        if (sizes[face] >= 3) {
            ok = triangulate(polygons->vertices.data, corners + first_corner, sizes[face],
                             mesh->indices + (3 * triangle), &scratch);
        }
        for (uint32_t corner = 2; corner < sizes[face]; corner++) {
            mesh->faces[triangle++] = (uint32_t)face;
        }
        first_corner += sizes[face];
    }
    free(scratch.data);
    return ok;
}

static void narrow_in_place(byte_buffer *values) {
    const double *wide = values->data;
    size_t count = values->bytes / sizeof *wide;
    for (size_t i = 0; i < count; i++) {
        float narrow = (float)wide[i];
        memcpy((char *)values->data + (i * sizeof narrow), &narrow, sizeof narrow);
    }
    values->bytes = count * sizeof(float);
}

bool polygons_to_triangles(polygon_mesh *polygons, bxw_file_mesh *mesh) {
    *mesh = (bxw_file_mesh){
        .vertex_type = polygons->is_float32 ? BXW_FLOAT32 : BXW_FLOAT64,
        .vertex_count = polygons_vertex_count(polygons),
        .face_count = polygons_face_count(polygons),
    };
    const uint32_t *sizes = polygons->face_sizes.data;
    bool only_triangles = true;
    for (int64_t face = 0; face < mesh->face_count; face++) {
        mesh->triangle_count += sizes[face] >= 3 ? sizes[face] - 2 : 0;
        only_triangles = only_triangles && sizes[face] == 3;
    }
    if (only_triangles) {
        mesh->indices = buffer_take(&polygons->corners);
    } else if (!split_faces(polygons, mesh)) {
        return false;
    }
    if (polygons->is_float32) {
        narrow_in_place(&polygons->vertices);
    }
    mesh->vertices = buffer_take(&polygons->vertices);
    return true;
}
