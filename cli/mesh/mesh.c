#include "mesh/mesh.h"

#include <math.h>

bxw_geometry mesh_geometry(const triangle_mesh *mesh) {
    return (bxw_geometry){
        .vertices = bxw_host_view(mesh->vertices, mesh->vertex_type, 3),
        .vertex_count = mesh->vertex_count,
        .indices = bxw_host_view(mesh->indices, BXW_UINT32, 3),
        .face_count = mesh->triangle_count,
    };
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
            vertices[(3 * vertex) + axis] = keep[vertex] ? (float)value : NAN;
        }
    }
    free(mesh->vertices);
    mesh->vertices = vertices;
    mesh->vertex_type = BXW_FLOAT32;
    return true;
}

bool mesh_transform(triangle_mesh *mesh, const transform *map) {
    double *vertices = allocate((size_t)mesh->vertex_count, sizeof(double[3]));
    if (!vertices) {
        return false;
    }
    for (int64_t i = 0; i < 3 * mesh->vertex_count; i++) {
        vertices[i] = mesh_coordinate(mesh, i / 3, (int)(i % 3));
    }
    transform_apply(map, vertices, mesh->vertex_count);
    free(mesh->vertices);
    mesh->vertices = vertices;
    mesh->vertex_type = BXW_FLOAT64;
    return true;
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
