// What query time is lost on scenes that defeat keys laid evenly over the bounds.
#include "../support.h"
#include "study.h"

#include <stdio.h>
#include <string.h>

// In units of the mesh's longest side.
static const float OUTLIER_DISTANCE = 1e6F, SPARSE_SIDE = 1e4F, ADDED_FACE_SIDE = 0.01F;

typedef enum variant { PLAIN, OUTLIER, CLUSTER, FLAT_IN_CUBE, FLAT, VARIANT_COUNT } variant;

static const struct {
    const char *name;
    variant baseline;
    int added_count; // faces
    float z_scale;
} variants[VARIANT_COUNT] = {
    [PLAIN] = {"plain", PLAIN, 0, 1},
    [OUTLIER] = {"outlier", PLAIN, 1, 1},
    [CLUSTER] = {"cluster", PLAIN, 10000, 1},
    [FLAT_IN_CUBE] = {"flat-in-cube", FLAT_IN_CUBE, 2, 0x1p-8F},
    [FLAT] = {"flat", FLAT_IN_CUBE, 0, 0x1p-8F},
};

// Where an added face lies from the mesh's centre, in units of the longest side.
static float added_offset(variant kind, int face, int axis) {
    if (kind == CLUSTER) {
        return SPARSE_SIDE * ((float)random_share(3 * face + axis) - 0.5F);
    }
    return kind == OUTLIER ? OUTLIER_DISTANCE : (float)face - 0.5F;
}

// A host copy with room for more rows. Rays keep their directions: only column 2 is scaled.
static array scaled_copy(const array *from, int added_rows, float z_scale, bxw_device_kind device) {
    array copy =
        array_create(from->row_count + added_rows, from->column_count, BXW_FLOAT32, device);
    float *values = copy.host;
    memcpy(values, from->host, array_bytes(from));
    for (int64_t row = 0; row < from->row_count; row++) {
        values[row * from->column_count + 2] *= z_scale;
    }
    return copy;
}

static array variant_vertices(const scene *input, variant kind) {
    int added_count = variants[kind].added_count;
    array vertices =
        scaled_copy(&input->vertices, 3 * added_count, variants[kind].z_scale, input->device);
    bxw_box bounds = input->bounds;
    bounds.lower.z *= variants[kind].z_scale;
    bounds.upper.z *= variants[kind].z_scale;
    bxw_vec centre = bxw_box_centre(bounds);
    float longest = bxw_magnitude(bxw_box_size(bounds));
    float (*added)[3] = (float (*)[3])vertices.host + input->vertices.row_count;
    for (int corner = 0; corner < 3 * added_count; corner++) {
        for (int axis = 0; axis < 3; axis++) {
            float offset = added_offset(kind, corner / 3, axis);
            float spread = corner % 3 == axis ? ADDED_FACE_SIDE * offset : 0;
            added[corner][axis] = bxw_component(centre, axis) + longest * (offset - spread);
        }
    }
    return vertices;
}

// Shuffled, since a file's own order would stand in for keys that cannot tell its faces apart.
static array variant_faces(const scene *input, variant kind) {
    int64_t own_count = input->faces.row_count;
    array faces = array_create(own_count + variants[kind].added_count, 3, BXW_INT32, input->device);
    const int32_t *own = input->faces.host;
    int32_t (*shuffled)[3] = faces.host;
    for (int64_t face = 0; face < faces.row_count; face++) {
        int64_t place = (int64_t)(random_share(face) * (double)(face + 1));
        for (int k = 0; k < 3; k++) {
            int64_t added = input->vertices.row_count + 3 * (face - own_count) + k;
            shuffled[face][k] = shuffled[place][k];
            shuffled[place][k] = face < own_count ? own[3 * face + k] : (int32_t)added;
        }
    }
    return faces;
}

// Only the plain variant keeps the scene's name, and with it the recorded checksums.
static scene make_variant(const scene *input, variant kind) {
    scene made = {.device = input->device};
    snprintf(made.name, sizeof made.name, "%s", kind == PLAIN ? input->name : variants[kind].name);
    made.vertices = variant_vertices(input, kind);
    made.faces = variant_faces(input, kind);
    made.sets[SET_BOUNCE] =
        scaled_copy(&input->sets[SET_BOUNCE], 0, variants[kind].z_scale, made.device);
    made.sets[SET_NEAR] =
        scaled_copy(&input->sets[SET_NEAR], 0, variants[kind].z_scale, made.device);
    array_upload(&made.vertices);
    array_upload(&made.faces);
    array_upload(&made.sets[SET_BOUNCE]);
    array_upload(&made.sets[SET_NEAR]);
    return made;
}

static bool run_keys(const bench *self, const scene *input) {
    enum { QUALITY_COUNT = BXW_QUALITY_HIGH + 1 };
    double bounce_ms[QUALITY_COUNT][VARIANT_COUNT] = {0},
           near_ms[QUALITY_COUNT][VARIANT_COUNT] = {0};
    bool passed = true;
    for (variant kind = PLAIN; kind < VARIANT_COUNT; kind++) {
        scene made = make_variant(input, kind);
        variant baseline = variants[kind].baseline;
        for (int quality = 0; quality < QUALITY_COUNT; quality++) {
            bxw_build_options own = {.quality = (bxw_quality)quality};
            char name[32];
            snprintf(name, sizeof name, "%s/%s", variants[kind].name,
                     bxw_quality_name(own.quality));
            double *bounce = bounce_ms[quality], *near = near_ms[quality];
            bounce[kind] = study_time(
                self, &made, (workload){name, TIME_QUERY, QUERY_FIRST_HIT, SET_BOUNCE, own});
            near[kind] =
                study_time(self, &made, (workload){name, TIME_QUERY, QUERY_CLOSEST, SET_NEAR, own});
            double figures[] = {bounce[kind], bounce[kind] / bounce[baseline], near[kind],
                                near[kind] / near[baseline]};
            passed &= study_print(self, input->name, name, figures, COUNT_OF(figures));
        }
        scene_destroy(&made);
    }
    return passed;
}

const study KEYS_STUDY = {
    .name = "keys",
    .columns = "bounce\tbounce_ratio\tnear\tnear_ratio",
    .run_on_scene = run_keys,
};
