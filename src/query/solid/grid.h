// The cells of a distance grid, as a batch of points that is already in a good order.
#ifndef BOXWOOD_QUERY_SOLID_GRID_H
#define BOXWOOD_QUERY_SOLID_GRID_H

#include "query/output.h"

enum { GRID_BRICK = 4 };

// Some planes of a grid.
typedef struct bxw_grid_job {
    bxw_vec64 origin, spacing;
    int64_t first_plane;
    uint32_t shape[3];
    bxw_array positions;
    uint32_t *order;
    bxw_array distance;
    double band;
} bxw_grid_job;

// Cells are taken along z in beams of 4 x 4, so any 32 in a row lie close together.
BXW_SHARED void grid_cell_step(const bxw_grid_job *job, uint32_t turn) {
    const uint32_t *shape = job->shape;
    const uint32_t slab_i = turn / (shape[1] * shape[2]) / GRID_BRICK * GRID_BRICK;
    const uint32_t width = bxw_umin(GRID_BRICK, shape[0] - slab_i);
    const uint32_t in_slab = turn - (slab_i * shape[1] * shape[2]);
    const uint32_t beam_j = in_slab / (width * shape[2]) / GRID_BRICK * GRID_BRICK;
    const uint32_t height = bxw_umin(GRID_BRICK, shape[1] - beam_j);
    const uint32_t in_beam = in_slab - (beam_j * width * shape[2]);
    const uint32_t i = slab_i + (in_beam % width);
    const uint32_t j = beam_j + (in_beam / width % height);
    const uint32_t k = in_beam / (width * height);
    const uint32_t row = (((i * shape[1]) + j) * shape[2]) + k;
    job->order[turn] = row;
    array_set_vec(&job->positions, row,
                  bxw_vec_make64(job->origin.x + ((double)(job->first_plane + i) * job->spacing.x),
                                 job->origin.y + (j * job->spacing.y),
                                 job->origin.z + (k * job->spacing.z)));
}

BXW_SHARED void grid_clamp_step(const bxw_grid_job *job, uint32_t row) {
    const double distance = bxw_array_real(&job->distance, row, 0);
    if (fabs(distance) > job->band) {
        array_set_real(&job->distance, row, 0, copysign(job->band, distance));
    }
}

#endif
