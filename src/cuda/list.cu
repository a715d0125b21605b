// Running sums and the sorting of lists on the GPU.
#include "cuda/gpu.cuh"
#include "query/list.h"
#include "query/scan.h"

namespace {

enum : uint32_t { SCAN_THREADS = 256, SORT_THREADS = 128, FEW_ITEMS = 6 };

struct tiled_scan {
    bxw_scan_job job;
    uint32_t count, tile;
};

struct block_sums {
    int64_t before, all;
};

__device__ __forceinline__ block_sums block_sum(int64_t value) {
    __shared__ int64_t warps[SCAN_THREADS / WARP];
    const int64_t running = warp_running_sum(value);
    __syncthreads();
    if (warp_lane() == WARP - 1) {
        warps[threadIdx.x / WARP] = running;
    }
    __syncthreads();
    block_sums sums = {running - value, 0};
    for (uint32_t warp = 0; warp < SCAN_THREADS / WARP; warp++) {
        sums.before += warp < threadIdx.x / WARP ? warps[warp] : 0;
        sums.all += warps[warp];
    }
    return sums;
}

__device__ __forceinline__ uint64_t tile_index(const tiled_scan &scan, uint32_t step) {
    return (static_cast<uint64_t>(blockIdx.x) * scan.tile) + step + threadIdx.x;
}

__global__ void __launch_bounds__(SCAN_THREADS)
    sum_kernel(const __grid_constant__ tiled_scan scan) {
    int64_t sum = 0;
    for (uint32_t step = 0; step < scan.tile; step += SCAN_THREADS) {
        sum += scan_read(&scan.job, tile_index(scan, step), scan.count);
    }
    sum = block_sum(sum).all;
    if (threadIdx.x == 0) {
        scan.job.sums[blockIdx.x + 1] = sum;
    }
    if (grid_thread() == 0) {
        scan.job.sums[0] = scan.job.carry ? *scan.job.carry : 0;
    }
}

__global__ void __launch_bounds__(SCAN_THREADS)
    scan_kernel(const __grid_constant__ tiled_scan scan) {
    int64_t sum = 0;
    for (uint32_t tile = threadIdx.x; tile <= blockIdx.x; tile += SCAN_THREADS) {
        sum += scan.job.sums[tile];
    }
    sum = block_sum(sum).all;
    for (uint32_t step = 0; step < scan.tile; step += SCAN_THREADS) {
        const uint64_t index = tile_index(scan, step);
        const block_sums sums = block_sum(scan_read(&scan.job, index, scan.count));
        if (index < scan.count) {
            *scan_value(&scan.job, index) = sum + sums.before;
        }
        sum += sums.all;
    }
    if (scan.job.carry && blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) {
        *scan.job.carry = sum;
    }
}

// Each lane counts the items that come before its own two.
__device__ __forceinline__ void sort_by_rank(list_span span) {
    const uint32_t last = span.size - 1;
    const list_item low = list_get(span, bxw_umin(warp_lane(), last));
    const list_item high = list_get(span, bxw_umin(warp_lane() + WARP, last));
    uint32_t low_rank = 0;
    uint32_t high_rank = 0;
    for (uint32_t place = 0; place <= last; place++) {
        const list_item other = list_get(span, place);
        low_rank += list_precedes(&other, &low, span.words);
        high_rank += list_precedes(&other, &high, span.words);
    }
    // The items that pad a list are equal, and already last.
    __syncwarp();
    list_set(span, low_rank, &low);
    list_set(span, high_rank, &high);
}

// Orders each item whose place lacks `bit` with the one whose place differs by `flip`.
__device__ __forceinline__ void order_pairs(list_span span, uint32_t bit, uint32_t flip) {
    for (uint32_t pair = warp_lane();; pair += WARP) {
        const uint32_t lower = pair + (pair & ~(bit - 1));
        const uint32_t upper = lower ^ flip;
        if (lower >= span.size) {
            break;
        }
        if (upper < span.size) {
            const list_item first = list_get(span, lower);
            const list_item second = list_get(span, upper);
            if (list_precedes(&second, &first, span.words)) {
                list_set(span, lower, &second);
                list_set(span, upper, &first);
            }
        }
    }
    __syncwarp();
}

// A bitonic network in which every exchange runs the same way, so the size may be any.
__device__ __forceinline__ void sort_by_network(list_span span) {
    for (uint32_t half = 1; half < span.size; half *= 2) {
        for (uint32_t bit = half; bit; bit /= 2) {
            order_pairs(span, bit, bit == half ? (2 * half) - 1 : bit);
        }
    }
}

// A lane sorts a short list alone, and the warp takes the others in turn. WORDS is 0 for any.
template <uint32_t WORDS>
__global__ void __launch_bounds__(SORT_THREADS)
    sort_kernel(const __grid_constant__ bxw_list_job list) {
    const uint32_t words = WORDS ? WORDS : list.words;
    const list_span own = grid_thread() < list.row_count ? list_span_of(&list, grid_thread(), words)
                                                         : list_span{nullptr, words, 0};
    if (own.size <= FEW_ITEMS) {
        list_sort_few(own);
    }
    for (uint32_t lanes = __ballot_sync(ALL_LANES, own.size > FEW_ITEMS); lanes;
         lanes &= lanes - 1) {
        const uint32_t lane = bxw_lowest_bit(lanes);
        const list_span span = {list.items + warp_get(own.items ? own.items - list.items : 0, lane),
                                words, warp_get(own.size, lane)};
        if (span.size <= 2 * WARP) {
            sort_by_rank(span);
        } else {
            sort_by_network(span);
        }
    }
}

} // namespace

CUDA_KERNEL(scan) {
    const uint32_t tile = blocks_for(blocks_for(count, SCAN_THREADS), SCAN_TILES) * SCAN_THREADS;
    const tiled_scan scan = {*static_cast<const bxw_scan_job *>(argument), count, tile};
    return launch(call, sum_kernel, scan, blocks_for(count, tile), SCAN_THREADS) &&
           launch(call, scan_kernel, scan, blocks_for(count, tile), SCAN_THREADS);
}

CUDA_KERNEL(list_sort) {
    const bxw_list_job *list = static_cast<const bxw_list_job *>(argument);
    void (*const kernels[])(bxw_list_job) = {sort_kernel<0>, sort_kernel<1>, sort_kernel<2>,
                                             sort_kernel<3>};
    return launch(call, kernels[list->words <= 3 ? list->words : 0], *list,
                  blocks_for(count, SORT_THREADS), SORT_THREADS);
}
