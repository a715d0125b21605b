// Finds out whether a batch of rays is an image, row by row. The rays of a patch of
// an image meet far fewer faces than as many of one row do. A wrong finding costs speed alone.
#ifndef BOXWOOD_QUERY_IMAGE_H
#define BOXWOOD_QUERY_IMAGE_H

#include "query/rays.h"

enum { IMAGE_LEAST_ROWS = 16, IMAGE_LEAST_WIDTH = 16, IMAGE_MOST_WIDTH = 16384 };

// A ray that others are compared with.
typedef struct image_probe {
    const bxw_ray_job *job;
    float size; // of the tree
    uint32_t row;
    bxw_ray ray;
    float step; // to its neighbour in the batch
} image_probe;

// Of a wide8 mesh.
BXW_SHARED float image_mesh_size(const bxw_tree_data *mesh) {
    return bxw_widest_cell(((const bxw_wide8_node *)mesh->nodes)->grid) * (float)BXW_WIDE_CELLS;
}

// Of a scene, or of a wide8 mesh.
BXW_SHARED float image_size(const bxw_batch *batch) {
    return batch->tree.worlds ? bxw_magnitude(bxw_box_size(batch->data->bounds))
                              : image_mesh_size(&batch->tree);
}

// How far another ray runs from the probe's, as a share of the tree.
BXW_SHARED float image_gap(const image_probe *probe, uint32_t row) {
    const bxw_ray other = rays_read(probe->job, row);
    if (other.selection.world != probe->ray.selection.world) {
        return INFINITY;
    }
    const bxw_vec shift = bxw_subtract(other.origin, probe->ray.origin);
    const bxw_vec turn = bxw_subtract(other.direction, probe->ray.direction);
    return bxw_length(bxw_scale(shift, 1 / probe->size)) +
           bxw_length(bxw_scale(turn, 1 / bxw_magnitude(probe->ray.direction)));
}

// The batch has at least three rays.
BXW_SHARED image_probe image_probe_of(const bxw_ray_job *job) {
    const uint32_t row = job->batch.count / 3;
    image_probe probe = {job, image_size(&job->batch), row, rays_read(job, row), 0};
    // The ray may be at either end of its row.
    probe.step = bxw_min(image_gap(&probe, row - 1), image_gap(&probe, row + 1));
    return probe;
}

BXW_SHARED uint32_t image_most_width(uint32_t count) {
    return bxw_umin(count / IMAGE_LEAST_ROWS, IMAGE_MOST_WIDTH);
}

// The image's width is the one with the least gap, among those whose gap is below this.
BXW_SHARED float image_most_gap(const image_probe *probe) {
    return 8 * probe->step;
}

#endif
