// Cuts a batch of rays into tiles: patches if it is an image, and otherwise runs.
#ifndef BOXWOOD_CPU_LANES_TILES_H
#define BOXWOOD_CPU_LANES_TILES_H

#include "query/image.h"

enum { TILE_COLUMNS = 8, TILE_ROWS = 4, TILE_RAYS = TILE_COLUMNS * TILE_ROWS };

typedef struct tiling {
    const bxw_ray_job *job;
    uint32_t width;               // of the image
    uint32_t across, patch_count; // tiles in a row of patches, and in all; the rest are runs
} tiling;

typedef struct tile {
    uint32_t first, width;
    uint32_t present; // a bit for each ray
} tile;

BXW_SHARED uint32_t tile_row(tile own, uint32_t index) {
    return own.first + (index / TILE_COLUMNS * own.width) + (index % TILE_COLUMNS);
}

// Of up to a tile of the rows before `end`.
BXW_SHARED tile tile_of_run(uint32_t first, uint32_t end) {
    return (tile){first, TILE_COLUMNS, ~0U >> (TILE_RAYS - bxw_umin(end - first, TILE_RAYS))};
}

BXW_SHARED uint32_t tiling_patched_rays(const tiling *plan) {
    return plan->patch_count / plan->across * TILE_ROWS * plan->width;
}

BXW_SHARED uint32_t tiling_count(const tiling *plan) {
    const uint32_t rest = plan->job->batch.count - tiling_patched_rays(plan);
    return plan->patch_count + ((rest + TILE_RAYS - 1) / TILE_RAYS);
}

BXW_SHARED tile tiling_at(const tiling *plan, uint32_t index) {
    if (index < plan->patch_count) {
        const uint32_t column = index % plan->across * TILE_COLUMNS;
        return (tile){(index / plan->across * TILE_ROWS * plan->width) + column, plan->width,
                      bxw_bits_below(bxw_umin(plan->width - column, TILE_COLUMNS)) * 0x01010101U};
    }
    const uint32_t first = tiling_patched_rays(plan) + ((index - plan->patch_count) * TILE_RAYS);
    return tile_of_run(first, plan->job->batch.count);
}

// 0 if the batch is no image. The search ends at the first width that is better than its
// neighbours.
static uint32_t tiling_width(const image_probe *probe) {
    const uint32_t most = probe->step < 0.05F ? image_most_width(probe->job->batch.count) : 0;
    float least = image_most_gap(probe);
    uint32_t best = 0;
    for (uint32_t width = IMAGE_LEAST_WIDTH; width <= most; width++) {
        const float gap = image_gap(probe, probe->row + width);
        if (gap < least) {
            least = gap;
            best = width;
        } else if (best && gap > image_most_gap(probe)) {
            break;
        }
    }
    return best;
}

static tiling tiling_of(const bxw_ray_job *job) {
    const uint32_t count = job->batch.count;
    tiling plan = {job, 0, 1, 0};
    if (count >= 1024) {
        const image_probe probe = image_probe_of(job);
        plan.width = tiling_width(&probe);
    }
    if (plan.width) {
        plan.across = (plan.width + TILE_COLUMNS - 1) / TILE_COLUMNS;
        plan.patch_count = count / (TILE_ROWS * plan.width) * plan.across;
    }
    return plan;
}

#endif
