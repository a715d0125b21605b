#include "example.h"

#include <stdlib.h>

bxw_tree *mesh_build(const example *run, const bxw_vec *vertices, int vertex_count,
                     const int32_t *indices, int face_count) {
    bxw_geometry geometry = {
        .vertices = bxw_host_view(vertices, BXW_FLOAT32, 3),
        .vertex_count = vertex_count,
        .indices = bxw_host_view(indices, BXW_INT32, 3),
        .face_count = face_count,
    };
    bxw_build_options options = bxw_build_defaults();
    options.quality = BXW_QUALITY_HIGH;
    bxw_tree *tree = NULL;
    bxw_error error;
    require(bxw_tree_build(run->context, &geometry, &options, &tree, &error), &error);
    return tree;
}

// The first and the last ring are one vertex each.
static int32_t lathe_vertex(int ring, int side, int ring_count, int side_count) {
    return ring * side_count + (ring == 0 || ring == ring_count - 1 ? 0 : side % side_count);
}

bxw_tree *lathe_build(const example *run, const bxw_vec *profile, int profile_count,
                      int side_count) {
    int vertex_count = profile_count * side_count, face_count = 0;
    bxw_vec *vertices = allocate(vertex_count * sizeof *vertices);
    int32_t (*faces)[3] = allocate(2 * sizeof *faces * vertex_count);
    for (int i = 0; i < vertex_count; i++) {
        int ring = i / side_count, side = i % side_count;
        float angle = 2 * (float)M_PI * (float)side / (float)side_count, radius = profile[ring].x;
        vertices[i] = bxw_vec_make(radius * cosf(angle), radius * sinf(angle), profile[ring].z);
        if (ring == 0) {
            continue;
        }
        int32_t a = lathe_vertex(ring - 1, side, profile_count, side_count);
        int32_t b = lathe_vertex(ring - 1, side + 1, profile_count, side_count);
        int32_t c = lathe_vertex(ring, side + 1, profile_count, side_count);
        int32_t d = lathe_vertex(ring, side, profile_count, side_count);
        if (a != b) {
            memcpy(faces[face_count++], (int32_t[]){a, b, c}, sizeof *faces);
        }
        if (c != d) {
            memcpy(faces[face_count++], (int32_t[]){a, c, d}, sizeof *faces);
        }
    }
    bxw_tree *tree = mesh_build(run, vertices, vertex_count, faces[0], face_count);
    free(vertices);
    free(faces);
    return tree;
}

bxw_tree *ellipsoid_build(const example *run, float radius, float half_height) {
    enum { BANDS = 16 };
    bxw_vec profile[BANDS + 1];
    for (int i = 0; i <= BANDS; i++) {
        double angle = M_PI * i / BANDS;
        profile[i] = bxw_vec_make(radius * (float)sin(angle), 0, -half_height * (float)cos(angle));
    }
    return lathe_build(run, profile, BANDS + 1, 2 * BANDS);
}

int64_t tree_bytes(const example *run, const bxw_tree *tree) {
    bxw_tree_info info;
    bxw_error error;
    require(bxw_tree_describe(run->context, tree, &info, &error), &error);
    return info.bytes;
}
