// Photons bounce in a cylindrical vessel that is lined with sensors. None may leak out of it.
#include "../common/example.h"
#include "photon.h"

#include <boxwood/scene.h>

#include <stdio.h>
#include <stdlib.h>

// In metres. The vessel is as high as it is wide, and the sensors stand clear of it and each other.
static const float VESSEL_RADIUS = 20, SENSOR_RADIUS = 0.17F, CLEARANCE = 0.5F;

typedef struct placement {
    bxw_vec position;
    float quaternion[4];
    int32_t mesh;
} placement;

enum { MESH_SENSOR, MESH_VESSEL, MESH_COUNT };

static bxw_tree *vessel_build(const example *run) {
    enum { CAP_BANDS = 16, BANDS = 4 * CAP_BANDS, SIDES = 128 };
    bxw_vec profile[BANDS + 1];
    for (int i = 0; i <= BANDS; i++) {
        // From -2 to 2, in radii along the bottom, the side and the top.
        float along = (float)i / CAP_BANDS - 2;
        bxw_vec point = {fminf(2 - fabsf(along), 1), 0, fmaxf(fminf(along, 1), -1)};
        profile[i] = bxw_scale(point, VESSEL_RADIUS);
    }
    return lathe_build(run, profile, BANDS + 1, SIDES);
}

// A spiral of golden angles spreads the sensors evenly. A sixth of them are on each cap.
static placement sensor_placement(int index) {
    double angle = index * M_PI * (3 - sqrt(5));
    float cosine = (float)cos(angle), sine = (float)sin(angle);
    float along = 6 * ((float)index + 0.5F) / SENSOR_COUNT - 3;
    float wall = VESSEL_RADIUS - CLEARANCE, span = wall - CLEARANCE;
    if (fabsf(along) < 2) {
        return (placement){
            {wall * cosine, wall * sine, span * along / 2}, {-sine, cosine, 0, 1}, MESH_SENSOR};
    }
    float radius = span * sqrtf(3 - fabsf(along));
    return (placement){
        {radius * cosine, radius * sine, copysignf(wall, along)}, {0, 0, 0, 1}, MESH_SENSOR};
}

static bxw_tree *detector_build(const example *run) {
    bxw_tree *meshes[MESH_COUNT] = {ellipsoid_build(run, SENSOR_RADIUS, 0.7F * SENSOR_RADIUS),
                                    vessel_build(run)};
    placement *placed = allocate((SENSOR_COUNT + 1) * sizeof *placed);
    for (int i = 0; i < SENSOR_COUNT; i++) {
        placed[i] = sensor_placement(i);
    }
    placed[VESSEL] = (placement){.quaternion = {0, 0, 0, 1}, .mesh = MESH_VESSEL};

    int row_words = sizeof *placed / sizeof(float);
    bxw_instances instances = {
        .count = SENSOR_COUNT + 1,
        .trees = (const bxw_tree *const *)meshes,
        .tree_count = MESH_COUNT,
        .tree_indices = bxw_host_view(&placed->mesh, BXW_INT32, row_words),
        .poses.positions = bxw_host_view(&placed->position, BXW_FLOAT32, row_words),
        .poses.quaternions = bxw_host_view(placed->quaternion, BXW_FLOAT32, row_words),
    };
    bxw_build_options options = bxw_build_defaults();
    options.quality = BXW_QUALITY_HIGH;
    bxw_tree *detector = NULL;
    bxw_error error;
    require(bxw_scene_build(run->context, &instances, &options, &detector, &error), &error);
    free(placed);
    for (int i = 0; i < MESH_COUNT; i++) {
        bxw_tree_destroy(meshes[i]); // The scene keeps them alive.
    }
    return detector;
}

static tally follow(const example *run, bxw_tree_view detector) {
    if (!run->on_gpu) {
        return photons_follow(detector, 0, 1, run->size);
    }
    tally total = {0};
    tally *on_device = device_borrow(run, &total, sizeof total);
    ON_GPU(photons_follow_on_gpu(detector, run->size, on_device, run->stream));
    device_return(run, &total, on_device, sizeof total);
    return total;
}

int main(int argc, char **argv) {
    example run =
        example_start(argc, argv, (example_sizes){"PHOTONS", 100000, 100000000, (int64_t)1 << 40});
    bxw_tree *detector = detector_build(&run);
    printf("detector  %d sensors in %lld bytes, without the two meshes\n", SENSOR_COUNT,
           (long long)tree_bytes(&run, detector));

    double start = now_ms();
    tally total = follow(&run, bxw_tree_view_of(detector));
    double ms = now_ms() - start;
    const unsigned long long *fates = total.fates;
    printf("photons   %llu detected, %llu absorbed, %llu leaked\n", fates[DETECTED],
           fates[ABSORBED], fates[LEAKED]);
    printf("time      %.1f ms for %llu flights, %.2f million a second\n", ms, total.flights,
           1e-3 * (double)total.flights / ms);
    if (fates[LEAKED] > 0) {
        fprintf(stderr, "the last to leak was photon %llu\n", total.last_leak);
    }

    bool right =
        fates[LEAKED] == 0 && fates[DETECTED] + fates[ABSORBED] == (unsigned long long)run.size;
    bxw_tree_destroy(detector);
    example_finish(&run);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
