// Cuts a batch of rays into tiles. If it is an image, row by row, a tile is a patch of that, whose
// rays meet far fewer faces than as many of one row do.
#ifndef BOXWOOD_CPU_LANES_TILES_H
#define BOXWOOD_CPU_LANES_TILES_H

#include "query/rays.h"

enum { TILE_COLUMNS = 8, TILE_ROWS = 4, TILE_RAYS = TILE_COLUMNS * TILE_ROWS };

typedef struct tiling {
    const bxw_ray_job *job;
    float size;                   // of the mesh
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
    return (tile){first, TILE_COLUMNS,
                  ~0U >> (TILE_RAYS - bxw_umin(plan->job->batch.count - first, TILE_RAYS))};
}

// How far apart two rays run, as a share of the mesh.
static float tiling_gap(const tiling *plan, const mesh_ray *ray, uint32_t row) {
    const mesh_ray other = rays_in_mesh(plan->job->batch.bare, plan->job, row);
    return (bxw_length(bxw_subtract(other.origin, ray->origin)) / plan->size) +
           (bxw_length(bxw_subtract(other.direction, ray->direction)) / bxw_length(ray->direction));
}

// After how many rays one comes back beside that of `row`, or 0.
static uint32_t tiling_period(const tiling *plan, uint32_t row) {
    enum { LEAST_ROWS = 16, LEAST_WIDTH = 16, MOST_WIDTH = 16384 };
    const uint32_t most = bxw_umin(plan->job->batch.count / LEAST_ROWS, MOST_WIDTH);
    const mesh_ray ray = rays_in_mesh(plan->job->batch.bare, plan->job, row);
    const float step = tiling_gap(plan, &ray, row + 1);
    float least = 6 * step;
    uint32_t period = 0;
    for (uint32_t width = LEAST_WIDTH; width <= most && step < 0.05F; width++) {
        const float gap = tiling_gap(plan, &ray, row + width);
        if (gap < least) {
            least = gap;
            period = width;
        } else if (period && gap > 6 * step) {
            break;
        }
    }
    return period;
}

// A wrong width costs speed alone.
static tiling tiling_of(const bxw_ray_job *job, float size) {
    const uint32_t count = job->batch.count;
    tiling plan = {job, size, 0, 1, 0};
    // One ray may be at the end of its row.
    for (uint32_t k = 0; k < 2 && count >= 1024 && !plan.width; k++) {
        plan.width = tiling_period(&plan, (count / 3) + (7 * k));
    }
    if (plan.width) {
        plan.across = (plan.width + TILE_COLUMNS - 1) / TILE_COLUMNS;
        plan.patch_count = count / (TILE_ROWS * plan.width) * plan.across;
    }
    return plan;
}

#endif
