// Cuts a batch of rays into tiles, on the device. A tile is a few parts, and a part is a patch of
// the image with a ray for each lane. Rays that are no image are cut into runs.
#ifndef BOXWOOD_CUDA_TILES_CUH
#define BOXWOOD_CUDA_TILES_CUH

#include "cuda/ray_source.cuh"
#include "query/image.h"

constexpr uint32_t PARTS = 4;
constexpr uint32_t ACROSS = 2; // parts side by side

// Rays further apart would make a tile too wide for one beam.
constexpr float MOST_STEP = 1.0F / 64;

constexpr uint32_t WIDTH_BITS = 15;
static_assert(IMAGE_MOST_WIDTH < 1U << WIDTH_BITS, "a width fits below its gap");

// A thread tries one width. The least bid is the best: its gap in steps, above the width.
static __global__ void __launch_bounds__(EACH_THREADS)
    survey_kernel(const __grid_constant__ ray_launch launch) {
    const image_probe probe = image_probe_of(&launch.job);
    if (!(probe.step < MOST_STEP)) {
        return;
    }
    if (grid_thread() == 0) {
        launch.progress->tiled = true;
    }
    const uint32_t width = IMAGE_LEAST_WIDTH + grid_thread();
    const float gap = width <= image_most_width(launch.job.batch.count)
                          ? image_gap(&probe, probe.row + width)
                          : INFINITY;
    if (gap < image_most_gap(&probe)) {
        const uint32_t steps = bxw_float_bits(gap / probe.step) & ~bxw_bits_below(WIDTH_BITS);
        atomicMin(&launch.progress->best_bid, static_cast<int32_t>(steps | width) - INT32_MAX);
    }
}

inline bool launch_survey(bxw_call *call, const ray_launch &rays) {
    return launch(call, survey_kernel, rays,
                  blocks_for(image_most_width(rays.job.batch.count), EACH_THREADS), EACH_THREADS);
}

struct tiling {
    uint32_t ray_count;
    uint32_t width = ACROSS * WARP; // of the image
    uint32_t column_bits = 5;       // of a part

    __device__ __forceinline__ explicit tiling(const ray_launch &launch)
        : ray_count(launch.job.batch.count) {
        if (launch.progress->best_bid) {
            const auto bid = static_cast<uint32_t>(launch.progress->best_bid + INT32_MAX);
            width = bid & bxw_bits_below(WIDTH_BITS);
            // Parts are as near to square as the gap between rows allows.
            const auto squared_columns = static_cast<uint32_t>(2 * WARP * bxw_bits_float(bid));
            column_bits = bxw_umin(bxw_highest_bit(squared_columns | 4U) / 2, 4);
        }
    }

    __device__ __forceinline__ uint32_t columns() const {
        return ACROSS << column_bits;
    }

    __device__ __forceinline__ uint32_t rows() const {
        return PARTS * WARP / ACROSS >> column_bits;
    }

    __device__ __forceinline__ uint32_t tiles_across() const {
        return (width + columns() - 1) / columns();
    }

    __device__ __forceinline__ uint32_t tile_count() const {
        return (ray_count + (width * rows()) - 1) / (width * rows()) * tiles_across();
    }

    struct pixel {
        uint32_t column, row;
    };

    // This lane's place in a tile's first part.
    __device__ __forceinline__ pixel corner_of(uint32_t tile) const {
        return {(tile % tiles_across() * columns()) + (warp_lane() & bxw_bits_below(column_bits)),
                (tile / tiles_across() * rows()) + (warp_lane() >> column_bits)};
    }

    // This lane's ray in a part, or BXW_NONE.
    __device__ __forceinline__ uint32_t ray_at(pixel corner, uint32_t part) const {
        const uint32_t column = corner.column + (part % ACROSS << column_bits);
        const uint32_t ray =
            ((corner.row + (part / ACROSS * WARP >> column_bits)) * width) + column;
        return column < width && ray < ray_count ? ray : BXW_NONE;
    }
};

#endif
