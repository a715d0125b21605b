// The life of a photon, for a CUDA kernel and a C loop alike.
#ifndef EXAMPLES_PHOTONS_PHOTON_H
#define EXAMPLES_PHOTONS_PHOTON_H

#include <boxwood/device.h>

// The sensors are the instances from 0, and the vessel follows them.
enum { SENSOR_COUNT = 29000, VESSEL = SENSOR_COUNT };

#define SOURCE_RADIUS 15.0F
#define DETECTED_SHARE 0.3F // of the photons that reach a sensor
#define ABSORBED_SHARE 0.1F // of those that reach the vessel

typedef enum fate { DETECTED, ABSORBED, LEAKED, FLYING } fate;

typedef struct photon {
    bxw_ray ray;
    uint64_t random;
} photon;

typedef struct tally {
    unsigned long long fates[FLYING], flights;
    unsigned long long last_leak; // the highest number of a photon that leaked
} tally;

// From 0 up to 1, by SplitMix64 (Steele, Lea and Flood, 2014).
BXW_SHARED float random_share(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return 0x1p-24F * (float)(uint32_t)(bits >> 40);
}

// Without sines, which differ by device, so that a photon takes the same path on each.
BXW_SHARED bxw_vec random_in_ball(uint64_t *state) {
    for (;;) {
        const float x = 2 * random_share(state) - 1;
        const float y = 2 * random_share(state) - 1;
        const float z = 2 * random_share(state) - 1;
        const bxw_vec point = bxw_vec_make(x, y, z);
        const float square = bxw_dot(point, point);
        if (square > 0 && square < 1) {
            return point;
        }
    }
}

BXW_SHARED photon photon_make(int64_t number) {
    uint64_t random = (uint64_t)number;
    const bxw_vec origin = bxw_scale(random_in_ball(&random), SOURCE_RADIUS);
    const bxw_vec direction = random_in_ball(&random);
    const photon made = {bxw_ray_make(origin, direction), random};
    return made;
}

// Flies to the next surface, and ends there or scatters.
BXW_SHARED fate photon_fly(bxw_tree_view detector, photon *self) {
    const bxw_answer hit = bxw_raycast(detector, &self->ray, bxw_no_hooks());
    const bool on_sensor = hit.name.instances[0] != VESSEL;
    if (!hit.found || (hit.front && !on_sensor)) {
        return LEAKED;
    }
    if (random_share(&self->random) < (on_sensor ? DETECTED_SHARE : ABSORBED_SHARE)) {
        return on_sensor ? DETECTED : ABSORBED;
    }
    // Any direction out of a sensor or into the vessel, however grazing. `front` cannot tell which:
    // at a sensor's outline, a ray meets a front and a back face at the same t.
    const bxw_vec back = bxw_scale(hit.normal, on_sensor ? 1.0F : -1.0F);
    const bxw_vec any = random_in_ball(&self->random);
    const float rise = bxw_dot(any, back);
    const bxw_vec direction = rise == 0 ? back : bxw_scale(any, copysignf(1, rise));
    self->ray = bxw_ray_leaving(detector, &self->ray, &hit, direction);
    return FLYING;
}

// Follows photons first, first + stride and so on, below `count`. It is one loop over flights, so
// that a GPU thread starts its next photon without waiting for the longest path in its warp.
BXW_SHARED tally photons_follow(bxw_tree_view detector, int64_t first, int64_t stride,
                                int64_t count) {
    tally sum = {{0, 0, 0}, 0, 0};
    photon current = photon_make(first);
    for (int64_t number = first; number < count; sum.flights++) {
        const fate outcome = photon_fly(detector, &current);
        if (outcome != FLYING) {
            sum.fates[outcome]++;
            sum.last_leak = outcome == LEAKED ? (unsigned long long)number : sum.last_leak;
            number += stride;
            current = photon_make(number);
        }
    }
    return sum;
}

#ifdef EXAMPLE_CUDA
#include <cuda_runtime_api.h>

// Adds to `total`, which is in device memory.
#ifdef __cplusplus
extern "C"
#endif
    cudaError_t photons_follow_on_gpu(bxw_tree_view detector, int64_t count, tally *total,
                                      cudaStream_t stream);
#endif

#endif
