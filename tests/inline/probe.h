// What a user of device.h might write. One source is compiled in each way that the header supports,
// with the compiler's default floating-point flags.
#ifndef TESTS_PROBE_H
#define TESTS_PROBE_H

#include <boxwood/single.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PROBE_NAME_COUNT = 64 };

typedef enum probe_task { PROBE_RAY, PROBE_POINT, PROBE_REGION } probe_task;

typedef struct probe {
    probe_task task;
    bxw_ray ray;
    bxw_point point;
    bxw_region region;
    bool rejects_odd_faces;
    int bounce_count; // after the first hit, each to the side that the ray came from
    uint32_t seed;    // for their directions
    bool leaves;      // the last bounce goes through the face
    int name_limit;   // the visitor ends the query at this many

    bxw_answer answer; // the last
    bool occluded;
    int inside_hit_count;
    int name_count;
    bxw_name names[PROBE_NAME_COUNT];
} probe;

BXW_SHARED bool probe_accept(void *user, const bxw_candidate *candidate) {
    return !((const probe *)user)->rejects_odd_faces || candidate->name.face % 2 == 0;
}

// A procedural face is the ball that fills its box, which is a cube.
BXW_SHARED float probe_measure(void *user, const bxw_candidate *candidate) {
    const bxw_vec offset = bxw_subtract(candidate->position, bxw_box_centre(candidate->box));
    const bxw_vec direction = candidate->direction;
    const float radius = bxw_box_size(candidate->box).x / 2;
    if (((const probe *)user)->task == PROBE_POINT) {
        return fabsf(bxw_length(offset) - radius);
    }
    const float rate = bxw_dot(direction, direction), middle = -bxw_dot(offset, direction) / rate;
    const float gap = bxw_length(bxw_add_scaled(offset, direction, middle));
    const float half = sqrtf((radius - gap) * (radius + gap) / rate);
    const float t = middle - half >= candidate->t_min ? middle - half : middle + half;
    return t >= candidate->t_min && t <= candidate->t_max ? t : INFINITY;
}

BXW_SHARED bool probe_visit(void *user, const bxw_name *name) {
    probe *self = (probe *)user;
    self->names[self->name_count++ % PROBE_NAME_COUNT] = *name;
    return self->name_count < self->name_limit;
}

// The probes are in the memory of the tree's device, and finished on return.
typedef void probe_runner(bxw_tree_view view, probe *probes, int count);
#ifndef __CUDACC_RTC__
probe_runner run_probes_in_c, run_probes_with_fma, run_probes_in_cpp, run_probes_in_kernel;
#endif

#ifdef __cplusplus
}
#endif

#endif
