#include "inspect/trial.h"

#include "random.h"

#include <math.h>
#include <stdlib.h>

enum { DRAWS_PER_QUERY = 3, TIMED_RUNS = 3 };

// A GPU needs a large batch to fill it. A CPU's takes some tens of milliseconds.
static const struct {
    int width;
    int64_t most, per_core;
} KINDS[] = {
    [TRIAL_RAYS] = {6, 1 << 21, 1 << 15},
    [TRIAL_POINTS] = {3, 1 << 20, 1 << 11},
};

static double draw(int64_t query, int index) {
    return hash_to_fraction((uint32_t)((DRAWS_PER_QUERY * query) + index + 1));
}

static void store(const trial *batch, int64_t query, int column, double value) {
    int64_t index = (query * KINDS[batch->kind].width) + column;
    if (batch->type == BXW_FLOAT32) {
        ((float *)batch->queries)[index] = (float)value;
    } else {
        ((double *)batch->queries)[index] = value;
    }
}

// The origin is just off a centroid, so that the ray does not hit its own triangle.
static void make_ray(const trial *batch, int64_t ray, const triangle_mesh *mesh, double diagonal) {
    const uint32_t *corners =
        mesh->indices + (3 * (int64_t)(draw(ray, 0) * (double)mesh->triangle_count));
    double z = (2 * draw(ray, 1)) - 1;
    double radius = sqrt(1 - (z * z));
    double angle = 2 * M_PI * draw(ray, 2);
    double direction[3] = {radius * cos(angle), radius * sin(angle), z};
    for (int axis = 0; axis < 3; axis++) {
        double origin = 1e-4 * diagonal * direction[axis];
        for (int k = 0; k < 3; k++) {
            origin += mesh_coordinate(mesh, corners[k], axis) / 3;
        }
        store(batch, ray, axis, origin);
        store(batch, ray, 3 + axis, direction[axis]);
    }
}

static void make_queries(const trial *batch, const triangle_mesh *mesh, const bxw_tree_info *tree) {
    double size[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = tree->upper[axis] - tree->lower[axis];
    }
    double diagonal = hypot(hypot(size[0], size[1]), size[2]);
    for (int64_t i = 0; i < batch->count; i++) {
        if (batch->kind == TRIAL_RAYS) {
            make_ray(batch, i, mesh, diagonal);
            continue;
        }
        for (int axis = 0; axis < 3; axis++) {
            store(batch, i, axis, tree->lower[axis] + (size[axis] * ((1.2 * draw(i, axis)) - 0.1)));
        }
    }
}

static bool answer(const trial *batch, const mesh_scene *scene, float *answers) {
    bxw_view rows = bxw_host_view(batch->queries, batch->type, KINDS[batch->kind].width);
    bxw_view output = bxw_host_view(answers, BXW_FLOAT32, 1);
    bxw_error error;
    if (batch->kind == TRIAL_POINTS) {
        bxw_points points = {.count = batch->count, .positions = rows};
        bxw_closest closest = {.distance = output};
        return succeeded(
            bxw_tree_closest_point(scene->context, scene->tree, &points, &closest, &error), &error);
    }
    bxw_rays rays = {.count = batch->count, .origins = rows, .directions = rows};
    rays.directions.data = (const char *)rows.data + (3 * rows.column_stride);
    bxw_hits hits = {.t = output};
    return succeeded(bxw_tree_raycast(scene->context, scene->tree, &rays, &hits, &error), &error);
}

bool trial_create(trial *batch, trial_kind kind, const mesh_scene *scene,
                  const bxw_tree_info *tree) {
    *batch = (trial){.kind = kind, .count = KINDS[kind].most, .type = scene->mesh.vertex_type};
    bxw_device_info device;
    bxw_error error;
    if (!succeeded(bxw_device_describe(scene->device, &device, &error), &error)) {
        return false;
    }
    int64_t cpu_count = KINDS[kind].per_core * device.processor_count;
    if (scene->device.kind == BXW_DEVICE_CPU && cpu_count < batch->count) {
        batch->count = cpu_count;
    }
    size_t count = (size_t)batch->count;
    batch->queries = allocate(count * (size_t)KINDS[kind].width,
                              batch->type == BXW_FLOAT32 ? sizeof(float) : sizeof(double));
    batch->answers = allocate(count, sizeof(float));
    batch->expected = allocate(count, sizeof(float));
    if (!batch->queries || !batch->answers || !batch->expected) {
        return false;
    }
    make_queries(batch, &scene->mesh, tree);
    return answer(batch, scene, batch->expected);
}

void trial_free(trial *batch) {
    free(batch->queries);
    free(batch->answers);
    free(batch->expected);
}

// The fastest run counts: a GPU's first also loads the layout's kernel, and any one of a CPU's can
// lose a core to another program.
bool trial_time(const trial *batch, const mesh_scene *scene, double *rate) {
    *rate = 0;
    for (int run = 0; run < TIMED_RUNS; run++) {
        memset(batch->answers, 0xff, (size_t)batch->count * sizeof(float));
        double start = now();
        if (!answer(batch, scene, batch->answers)) {
            return false;
        }
        *rate = fmax(*rate, (double)batch->count / (now() - start));
    }
    return true;
}

bool trial_agrees(const trial *batch) {
    return memcmp(batch->answers, batch->expected, (size_t)batch->count * sizeof(float)) == 0;
}

int64_t trial_found_count(const trial *batch) {
    int64_t count = 0;
    for (int64_t i = 0; i < batch->count; i++) {
        count += isfinite(batch->expected[i]) != 0;
    }
    return count;
}
