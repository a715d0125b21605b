// The loops of build/order.h that every order takes.
#ifndef BOXWOOD_CPU_STAGES_ORDER_H
#define BOXWOOD_CPU_STAGES_ORDER_H

#include "build/order.h"
#include "cpu/stages/faces.h"

BXW_SHARED bxw_box order_point_loop(bxw_array points, const bxw_vec64 *origin,
                                    const order_state *state, uint32_t first, uint32_t end) {
    const bxw_build_job job = {.points = points, .mesh.origin = origin};
    vbox bounds = vbox_empty();
    for (uint32_t item = first; item < end && points.data; item++) {
        bounds = vbox_union(bounds, vbox_make(order_centre_step(&job, state, item)));
    }
    return vbox_plain(bounds);
}

BXW_SHARED bxw_box order_face_loop(face_reader reader, const bxw_build_job *job, bxw_vec *centres,
                                   uint32_t first, uint32_t end) {
    vbox bounds = vbox_empty();
    for (uint32_t item = first; item < end; item++) {
        const f32x4 centre = vbox_centre(face_item_box(job, &reader, item));
        memcpy(&centres[item], &centre, sizeof *centres);
        bounds = vbox_union(bounds, (vbox){centre, centre});
    }
    return vbox_plain(bounds);
}

static bxw_box order_centre_range(const bxw_build_job *job, const void *shared, uint32_t first,
                                  uint32_t end) {
    const order_state state = *(const order_state *)shared;
    if (job->points.data) {
        return order_point_loop(job->points, job->mesh.origin, &state, first, end);
    }
    return WITH_READER(order_face_loop, &job->mesh, job, state.centres, first, end);
}

static void order_key_range(const bxw_build_job *job, const void *shared, uint32_t first,
                            uint32_t end) {
    const order_state state = *(const order_state *)shared;
    const morton_grid *grid = &state.grid;
    uint32_t *items = job->items;
    u32x8 greatest = {0};
    size_t item = first;
    // A load takes four floats, so the last centre is left to the step.
    for (; item + 8 < end; item += 8) {
        f32x8 centres[4];
        load_rows(&state.centres[item], sizeof(bxw_vec), centres);
        u32x8 fractions[3];
        BXW_UNROLL
        for (int k = 0; k < 3; k++) {
            const f32x8 offsets = centres[grid->axes[k]] - bxw_component(grid->lower, k);
            const float size = bxw_component(grid->size, k);
            EACH_OF(8, l) {
                fractions[k][l] = morton_fraction(offsets[l], size);
            }
        }
        u32x8 keys;
        EACH_OF(8, l) {
            keys[l] = morton_mix(grid, fractions[0][l], fractions[1][l], fractions[2][l]);
        }
        EACH_OF(8, l) {
            keys[l] = order_key(rows_vec(centres, l), keys[l]);
            greatest[l] = bxw_umax(greatest[l], keys[l]);
        }
        const u32x8 own = LANE_NUMBERS + (uint32_t)item;
        memcpy(&state.keys[item], &keys, sizeof keys);
        memcpy(&items[item], &own, sizeof own);
    }
    // The step also reports why an item is inactive.
    for (item = greatest8(greatest) == BXW_NONE ? first : item; item < end; item++) {
        order_key_step(job, shared, (uint32_t)item);
    }
}

// The step is needed only where there may be a crowd, or has been one.
static void order_joint_range(const bxw_build_job *shared_job, const void *shared, uint32_t first,
                              uint32_t end) {
    const bxw_build_job job = *shared_job;
    const order_state state = *(const order_state *)shared;
    uint32_t crowded = state.round;
    for (size_t place = bxw_umax(first, ORDER_CROWD); place < end; place++) {
        crowded |= state.keys[place] == state.keys[place - ORDER_CROWD];
    }
    if (crowded) {
        for (uint32_t place = first; place < end; place++) {
            order_joint_step(&job, &state, place);
        }
    } else if (job.joints) {
        for (size_t place = bxw_umax(first, 1); place < end; place++) {
            const uint32_t level = order_key_level(0, state.keys[place] ^ state.keys[place - 1]);
            job.joints[place] = order_joint(&job, (uint32_t)place, level);
        }
    }
}

#endif
