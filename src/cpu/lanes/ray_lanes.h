// The rays of a batch, a vector at a time.
#ifndef BOXWOOD_CPU_LANES_RAY_LANES_H
#define BOXWOOD_CPU_LANES_RAY_LANES_H

#include "cpu/lanes/lanes.h"
#include "cpu/lanes/tiles.h"

// As bxw_ray_walk.
typedef struct ray_lanes {
    lanes_line line;
    lanes_vec inverse;
    lanes depth_per_t, t_min, best;
    lane_ints ignored, record, octant;
    lane_ints valid;
} ray_lanes;

typedef struct ray_inputs {
    lanes_vec origin, direction;
    lanes t_min, t_max;
    lane_ints ignored, valid;
} ray_inputs;

// Of an array that is absent or float32.
BXW_SHARED lanes rays_column(const bxw_array *array, tile own, uint32_t first, int column) {
    lanes values = lanes_constant((float)array->constant);
    if (array->data) {
        EACH_LANE(lane) {
            values[lane] = *(const float *)bxw_array_element(
                array,
                (int64_t)tile_row(own, first + (lane / TILE_COLUMNS * TILE_COLUMNS)) +
                    (lane % TILE_COLUMNS),
                column);
        }
    }
    return values;
}

BXW_SHARED lanes_vec rays_columns(const bxw_array *array, tile own, uint32_t first) {
    return lanes_vec_make(rays_column(array, own, first, 0), rays_column(array, own, first, 1),
                          rays_column(array, own, first, 2));
}

// Whether the rays can be read by columns.
BXW_SHARED bool rays_are_plain(const bxw_ray_job *job) {
    return job->batch.bare && !job->batch.precise && !job->ignore.data &&
           job->origins.type == BXW_FLOAT32 && job->directions.type == BXW_FLOAT32 &&
           (!job->t_min.data || job->t_min.type == BXW_FLOAT32) &&
           (!job->t_max.data || job->t_max.type == BXW_FLOAT32);
}

BXW_SHARED ray_inputs rays_read_plain(const bxw_ray_job *job, tile own, uint32_t first) {
    ray_inputs in = {rays_columns(&job->origins, own, first),
                     rays_columns(&job->directions, own, first),
                     rays_column(&job->t_min, own, first, 0),
                     rays_column(&job->t_max, own, first, 0),
                     lanes_of_int(BXW_NONE),
                     {0}};
    in.valid = lanes_in_range(in.origin) & lanes_in_range(in.direction) &
               (lanes_magnitude(in.direction) >= FLT_MIN) & (in.t_min <= in.t_max) &
               (in.t_max >= 0);
    return in;
}

static void rays_read_each(const bxw_ray_job *job, tile own, uint32_t first, ray_inputs *in) {
    memset(in, 0, sizeof *in);
    EACH_BIT(lane, own.present >> first & bxw_bits_below(LANES)) {
        const mesh_ray ray = rays_in_mesh(job->batch.bare, job, tile_row(own, first + lane));
        in->origin.x[lane] = ray.origin.x;
        in->origin.y[lane] = ray.origin.y;
        in->origin.z[lane] = ray.origin.z;
        in->direction.x[lane] = ray.direction.x;
        in->direction.y[lane] = ray.direction.y;
        in->direction.z[lane] = ray.direction.z;
        in->t_min[lane] = ray.t_min;
        in->t_max[lane] = ray.t_max;
        in->ignored[lane] = (int32_t)ray.ignored;
        in->valid[lane] = -(int32_t)ray.valid;
    }
}

// As bxw_inverse_slope.
BXW_SHARED lanes rays_inverse_slope(lanes slope, lanes unit) {
    return unit /
           lanes_copysign(lanes_max(lanes_fabs(slope), lanes_constant(BXW_LEAST_SLOPE)), slope);
}

// As bxw_ray_limit and bxw_ray_aim.
BXW_SHARED void rays_aim(ray_lanes *rays, const ray_inputs *in) {
    const lanes_line line = rays->line = lanes_line_make(in->origin, in->direction);
    const lanes unit = lanes_copysign(lanes_constant(BXW_DEPTH_UNIT), line.t_per_depth);
    const lanes_vec inverse = rays->inverse =
        lanes_axis_last(lanes_vec_make(rays_inverse_slope(line.slope_x, unit),
                                       rays_inverse_slope(line.slope_y, unit), unit),
                        line.axis);
    rays->octant = ((inverse.x < 0) & 1) | ((inverse.y < 0) & 2) | ((inverse.z < 0) & 4);
    rays->depth_per_t = lanes_magnitude(in->direction);
    rays->t_min = lanes_max(in->t_min, lanes_constant(0));
    rays->best = lanes_min(in->t_max, lanes_constant(FLT_MAX));
    rays->record = lanes_of_int(BXW_NONE);
    rays->ignored = in->ignored;
    rays->valid = in->valid;
}

// The rays of a tile from `first` on.
BXW_SHARED void rays_load(ray_lanes *rays, const bxw_ray_job *job, tile own, uint32_t first) {
    if (own.present == ~0U && rays_are_plain(job)) {
        const ray_inputs in = rays_read_plain(job, own, first);
        rays_aim(rays, &in);
    } else {
        ray_inputs in;
        rays_read_each(job, own, first, &in);
        rays_aim(rays, &in);
    }
}

BXW_SHARED void rays_put(const bxw_ray_job *job, uint32_t row, bxw_winner winner) {
    rays_store_in_mesh(job->batch.bare, BXW_LAYOUT_WIDE8, job, row, winner, 0,
                       job->occluded.data != NULL);
}

// The same for a whole tile. What is mostly asked for, t alone in float32, takes one store a ray.
BXW_SHARED void rays_put_some(const bxw_ray_job *job, const ray_lanes *rays, tile own,
                              uint32_t some) {
    const bxw_batch *batch = &job->batch;
    const bxw_array measure = batch->measure;
    if (some == ~0U && rays_are_plain(job) && measure.data && measure.type == BXW_FLOAT32 &&
        !batch->winners && !batch->face.data) {
        for (uint32_t first = 0; first < TILE_RAYS; first += LANES, rays++) {
            const lanes t = lanes_select(rays->record >= 0, rays->best + 0.0F,
                                         lanes_constant((float)batch->miss));
            EACH_LANE(lane) {
                *(float *)bxw_array_element(&measure, tile_row(own, first + lane), 0) = t[lane];
            }
        }
        return;
    }
    EACH_BIT(index, some) {
        const ray_lanes *holder = &rays[index / LANES];
        rays_put(
            job, tile_row(own, index),
            (bxw_winner){holder->best[index % LANES], (uint32_t)holder->record[index % LANES]});
    }
}

#endif
