// Shares out a batch of points among blocks of one warp, so that a slow warp holds up no other.
//
// In a large ordered batch, the first warps are scouts: they take a few points from all over, and
// leave the answers as seeds for the points between. A seed is a better start than a guess, and
// costs less. No warp waits for one, and no answer depends on which it finds.
#ifndef BOXWOOD_CUDA_SCOUTS_CUH
#define BOXWOOD_CUDA_SCOUTS_CUH

#include "cuda/scratch.cuh"

// On each multiprocessor. Only those of sm_80, sm_90 and sm_10x hold 32 blocks.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ / 100 == 9 ||                 \
    __CUDA_ARCH__ / 100 == 10
enum : uint32_t { WARP_BLOCKS = 32 };
#else
enum : uint32_t { WARP_BLOCKS = 16 };
#endif

enum : uint32_t {
    SCOUT_STRIDE = 16, // every query of this many is a scout
    SCOUT_SEEDS = 16,  // that a warp chooses from
};

// A record, or BXW_NONE, and a point on it.
struct BXW_ALIGN16 point_seed {
    bxw_vec point;
    uint32_t record;
};

struct warp_shares {
    uint32_t count;
    uint32_t width; // queries in a warp
    uint32_t scout_count, scout_warps;
    point_seed *seeds; // one for each lane of those warps

    __device__ __forceinline__ bool is_scout() const {
        return blockIdx.x < scout_warps;
    }

    // This lane's, or BXW_NONE.
    __device__ __forceinline__ uint32_t turn() const {
        const uint32_t index = ((blockIdx.x - scout_warps) * width) + warp_lane();
        const uint32_t scouts_before = seeds ? (index / (SCOUT_STRIDE - 1)) + 1 : 0;
        const uint32_t turn = is_scout() ? grid_thread() * SCOUT_STRIDE : index + scouts_before;
        return warp_lane() < width && turn < count ? turn : BXW_NONE;
    }

    // The first lanes each get one of those around the warp's queries, if it is there yet.
    __device__ __forceinline__ point_seed seed() const {
        const uint32_t middle =
            (((blockIdx.x - scout_warps) * WARP) + (WARP / 2)) / (SCOUT_STRIDE - 1);
        const uint32_t scout = middle + 1 + warp_lane() - (SCOUT_SEEDS / 2);
        point_seed seed = {{0, 0, 0}, BXW_NONE};
        if (!is_scout() && warp_lane() < SCOUT_SEEDS && scout < scout_count) {
            const uint4 words = __ldcg(reinterpret_cast<const uint4 *>(seeds + scout));
            memcpy(&seed, &words, sizeof seed);
        }
        return seed;
    }

    // For scouts alone.
    __device__ __forceinline__ void leave(point_seed seed) const {
        seeds[grid_thread()] = seed;
    }
};

// The lane, among the first `count`, whose seed is nearest to this lane's point and has another
// record than `tried`; or BXW_NONE. The seeds are left in `room`.
static __device__ __forceinline__ uint32_t nearest_seed(point_seed room[WARP], point_seed own,
                                                        uint32_t count, bxw_vec point,
                                                        uint32_t tried) {
    room[warp_lane()] = own;
    __syncwarp();
    uint32_t least = BXW_NONE;
    for (uint32_t first = 0; first < count; first += SCOUT_SEEDS) {
        BXW_UNROLL
        for (uint32_t k = 0; k < SCOUT_SEEDS; k++) {
            const point_seed seed = room[first + k];
            const bxw_vec gap = bxw_subtract(seed.point, point);
            const uint32_t key = (bxw_float_bits(bxw_dot(gap, gap)) & ~(WARP - 1)) + first + k;
            least = seed.record != tried ? bxw_umin(least, key) : least;
        }
    }
    return least == BXW_NONE ? BXW_NONE : least % WARP;
}

template <typename Job> struct shared_job {
    Job job;
    warp_shares shares;
};

// A small batch gets narrow warps, which keep more of the GPU busy. Scouts pay only if they are
// done before most other warps start.
template <typename Job>
bool launch_warps(bxw_call *call, void (*kernel)(shared_job<Job>), const Job *job, uint32_t count,
                  bool seeded) {
    const uint32_t resident = gpu_of(call->context)->multiprocessor_count * WARP_BLOCKS;
    warp_shares shares = {count, bxw_umin(blocks_for(count, resident), WARP), 0, 0, nullptr};
    if (seeded && count >= 2 * resident * WARP) {
        shares.scout_count = blocks_for(count, SCOUT_STRIDE);
        shares.scout_warps = blocks_for(shares.scout_count, WARP);
    }
    const size_t bytes = sizeof(point_seed) * shares.scout_warps * WARP;
    return with_scratch(call, bytes, bytes, 255, [&](void *memory) {
        shares.seeds = static_cast<point_seed *>(memory);
        return launch(call, kernel, shared_job<Job>{*job, shares},
                      shares.scout_warps + blocks_for(count - shares.scout_count, shares.width),
                      WARP);
    });
}

#endif
