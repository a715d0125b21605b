#ifndef TESTS_PROBE_STEP_H
#define TESTS_PROBE_STEP_H

#include <boxwood/device.h>

#include "probe.h"

BXW_SHARED float probe_random(probe *self) {
    self->seed = self->seed * 1664525U + 1013904223U;
    return (float)(self->seed >> 8) * 0x1p-23F - 1;
}

BXW_SHARED void probe_trace(bxw_tree_view view, probe *self, bxw_hooks hooks) {
    bxw_ray ray = self->ray;
    self->occluded = bxw_occluded(view, &ray, hooks);
    for (int bounce = 1;; bounce++) {
        self->answer = bxw_raycast(view, &ray, hooks);
        self->inside_hit_count += self->answer.found && !self->answer.front;
        if (!self->answer.found || bounce > self->bounce_count) {
            return;
        }
        const float x = probe_random(self), y = probe_random(self), z = probe_random(self);
        const bxw_vec any = bxw_vec_make(x, y, z);
        const bool through = self->leaves && bounce == self->bounce_count;
        const bool outwards = self->answer.front != through;
        const bool turn = (bxw_dot(any, self->answer.normal) > 0) != outwards;
        ray = bxw_ray_leaving(view, &ray, &self->answer, bxw_scale(any, turn ? -1.0F : 1.0F));
    }
}

BXW_SHARED void probe_step(bxw_tree_view view, probe *self) {
    const bxw_hooks hooks = {probe_accept, probe_measure, self};
    if (self->task == PROBE_RAY) {
        probe_trace(view, self, hooks);
    } else if (self->task == PROBE_POINT) {
        self->answer = bxw_closest_point(view, &self->point, hooks);
    } else {
        bxw_overlap(view, &self->region, probe_visit, self);
    }
}

#endif
