#include "mesh/mesh.h"

#include "mesh/triangulate.h"

#include <math.h>
#include <stdlib.h>

void polygon_mesh_free(polygon_mesh *polygons) {
    free(polygons->vertices.data);
    free(polygons->corners.data);
    free(polygons->face_sizes.data);
}

void mesh_free(triangle_mesh *mesh) {
    free(mesh->vertices);
    free(mesh->indices);
    free(mesh->faces);
}

bxw_geometry mesh_geometry(const triangle_mesh *mesh) {
    return (bxw_geometry){
        .vertices = bxw_host_view(mesh->vertices, mesh->vertex_type, 3),
        .vertex_count = mesh->vertex_count,
        .indices = bxw_host_view(mesh->indices, BXW_UINT32, 3),
        .face_count = mesh->triangle_count,
    };
}

static void *take_data(byte_buffer *buffer) {
    void *data = buffer->data;
    *buffer = (byte_buffer){0};
    return data;
}

static bool split_faces(triangle_mesh *mesh, const polygon_mesh *polygons) {
    mesh->indices = allocate((size_t)mesh->triangle_count, sizeof(uint32_t[3]));
    mesh->faces = allocate((size_t)mesh->triangle_count, sizeof(uint32_t));
    const uint32_t *sizes = polygons->face_sizes.data;
    const uint32_t *corners = polygons->corners.data;
    byte_buffer scratch = {0};
    size_t triangle = 0;
    bool ok = mesh->indices && mesh->faces;
    for (int64_t face = 0; ok && face < mesh->face_count; face++) {
        if (sizes[face] >= 3) {
            ok = triangulate(mesh->vertices, corners, sizes[face], mesh->indices + (3 * triangle),
                             &scratch);
        }
        for (uint32_t corner = 2; corner < sizes[face]; corner++) {
            mesh->faces[triangle++] = (uint32_t)face;
        }
        corners += sizes[face];
    }
    free(scratch.data);
    return ok;
}

double mesh_coordinate(const triangle_mesh *mesh, int64_t vertex, int axis) {
    int64_t index = (3 * vertex) + axis;
    return mesh->vertex_type == BXW_FLOAT32 ? ((const float *)mesh->vertices)[index]
                                            : ((const double *)mesh->vertices)[index];
}

// Replaces each vertex by (vertex - origin) / unit in float32, or by NaN if `keep` says no.
static bool convert_to_float32(triangle_mesh *mesh, const double origin[3], double unit,
                               const bool *keep) {
    float *vertices = allocate((size_t)mesh->vertex_count, sizeof(float[3]));
    if (!vertices) {
        return false;
    }
    for (int64_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (int axis = 0; axis < 3; axis++) {
            double value = (mesh_coordinate(mesh, vertex, axis) - origin[axis]) / unit;
            vertices[(3 * vertex) + axis] = !keep || keep[vertex] ? (float)value : NAN;
        }
    }
    free(mesh->vertices);
    mesh->vertices = vertices;
    mesh->vertex_type = BXW_FLOAT32;
    return true;
}

bool mesh_from_polygons(triangle_mesh *mesh, polygon_mesh *polygons) {
    *mesh = (triangle_mesh){
        .vertex_type = BXW_FLOAT64,
        .vertex_count = (int64_t)(polygons->vertices.bytes / sizeof(double[3])),
        .face_count = (int64_t)(polygons->face_sizes.bytes / sizeof(uint32_t)),
    };
    mesh->vertices = take_data(&polygons->vertices);
    const uint32_t *sizes = polygons->face_sizes.data;
    bool only_triangles = true;
    for (int64_t face = 0; face < mesh->face_count; face++) {
        mesh->triangle_count += sizes[face] >= 3 ? sizes[face] - 2 : 0;
        only_triangles = only_triangles && sizes[face] == 3;
    }
    if (only_triangles) {
        mesh->indices = take_data(&polygons->corners);
    } else if (!split_faces(mesh, polygons)) {
        return false;
    }
    return !polygons->is_float32 || convert_to_float32(mesh, (double[3]){0}, 1, NULL);
}

static void mark_visible_vertices(const triangle_mesh *mesh, bool *visible) {
    for (int64_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        const uint32_t *corners = mesh->indices + (3 * triangle);
        bool finite = true;
        for (int i = 0; i < 9; i++) {
            finite = finite && isfinite(mesh_coordinate(mesh, corners[i / 3], i % 3));
        }
        for (int i = 0; finite && i < 3; i++) {
            visible[corners[i]] = true;
        }
    }
}

bool mesh_normalize(triangle_mesh *mesh) {
    bool *visible = allocate((size_t)mesh->vertex_count, sizeof(bool));
    if (!visible) {
        return false;
    }
    mark_visible_vertices(mesh, visible);
    double centre[3];
    double radius = 0;
    for (int axis = 0; axis < 3; axis++) {
        double lower = INFINITY;
        double upper = -INFINITY;
        for (int64_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            if (visible[vertex]) {
                lower = fmin(lower, mesh_coordinate(mesh, vertex, axis));
                upper = fmax(upper, mesh_coordinate(mesh, vertex, axis));
            }
        }
        centre[axis] = (lower / 2) + (upper / 2);
        radius = hypot(radius, (upper / 2) - (lower / 2));
    }
    bool ok = convert_to_float32(mesh, centre, radius > 0 ? radius : 1, visible);
    free(visible);
    return ok;
}
