// Builds a tree over a square, casts a ray at it and finds a closest point.
#include <boxwood/boxwood.h>

#include <stdio.h>

static bxw_status query(bxw_context *context, const bxw_tree *tree, bxw_error *error) {
    const float origin[3] = {1.5F, 0.5F, 3};
    const float direction[3] = {0, 0, -1};
    float t = 0;
    int32_t face = 0;
    bxw_rays rays = {
        .count = 1,
        .origins = bxw_host_view(origin, BXW_FLOAT32, 3),
        .directions = bxw_host_view(direction, BXW_FLOAT32, 3),
    };
    bxw_hits hits = {
        .t = bxw_host_view(&t, BXW_FLOAT32, 1),
        .face = bxw_host_view(&face, BXW_INT32, 1),
    };
    if (bxw_tree_raycast(context, tree, &rays, &hits, error) != BXW_OK) {
        return error->status;
    }
    printf("the ray hits face %d at t = %g\n", face, t);

    const float position[3] = {5, 1, 4};
    float distance = 0;
    float point[3] = {0};
    bxw_points points = {.count = 1, .positions = bxw_host_view(position, BXW_FLOAT32, 3)};
    bxw_closest closest = {
        .distance = bxw_host_view(&distance, BXW_FLOAT32, 1),
        .point = bxw_host_view(point, BXW_FLOAT32, 3),
    };
    if (bxw_tree_closest_point(context, tree, &points, &closest, error) != BXW_OK) {
        return error->status;
    }
    printf("the closest point is (%g, %g, %g), at distance %g\n", point[0], point[1], point[2],
           distance);
    return BXW_OK;
}

int main(void) {
    const float vertices[4][3] = {{0, 0, 0}, {2, 0, 0}, {2, 2, 0}, {0, 2, 0}};
    const uint32_t indices[2][3] = {{0, 1, 2}, {0, 2, 3}};
    bxw_geometry geometry = {
        .vertices = bxw_host_view(vertices, BXW_FLOAT32, 3),
        .vertex_count = 4,
        .indices = bxw_host_view(indices, BXW_UINT32, 3),
        .face_count = 2,
    };
    bxw_context_options options = bxw_context_defaults();
    options.device.kind = BXW_DEVICE_CPU; // BXW_DEVICE_CUDA runs the same calls on the GPU.

    bxw_context *context = NULL;
    bxw_tree *tree = NULL;
    bxw_error error;
    bool ok = bxw_context_create(&options, &context, &error) == BXW_OK &&
              bxw_tree_build(context, &geometry, NULL, &tree, &error) == BXW_OK &&
              query(context, tree, &error) == BXW_OK;
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
    }
    bxw_tree_destroy(tree);
    bxw_context_destroy(context);
    return ok ? 0 : 1;
}
