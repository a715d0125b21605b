// A warp sorts some hundreds of neighbours in shared memory. Their squared distances are spread
// evenly enough that a count into buckets leaves each with a few others to be compared with.
#ifndef BOXWOOD_CUDA_BUCKET_SORT_CUH
#define BOXWOOD_CUDA_BUCKET_SORT_CUH

#include "cuda/packet.cuh"

// An item that is fetched whole.
template <bool precise> struct __attribute__((aligned(precise ? 4 : 8))) few_key {
    static constexpr uint32_t WORDS = precise ? 3 : 2;
    uint32_t words[WORDS];

    static __device__ __forceinline__ few_key of(const list_item &item) {
        few_key key;
        BXW_UNROLL
        for (uint32_t k = 0; k < WORDS; k++) {
            key.words[k] = item.words[k];
        }
        return key;
    }

    __device__ __forceinline__ list_item item() const {
        return list_read(words, WORDS, 0);
    }

    __device__ __forceinline__ bool operator<(const few_key &other) const {
        const list_item mine = item();
        const list_item theirs = other.item();
        return list_precedes(&mine, &theirs, WORDS);
    }
};

// A bucket never falls as the measure grows, even where a step overflows.
template <bool precise, uint32_t BUCKETS> struct bucket_scale {
    float shrink, least, factor;

    static __device__ __forceinline__ float measure(const few_key<precise> &key) {
        return static_cast<float>(item_measure(key.words, item_measure_words(precise)));
    }

    __device__ __forceinline__ bucket_scale(const few_key<precise> *keys, uint32_t count) {
        float low = INFINITY;
        float high = 0;
        for (uint32_t place = warp_lane(); place < count; place += WARP) {
            low = bxw_min(measure(keys[place]), low);
            high = bxw_max(measure(keys[place]), high);
        }
        high = warp_greatest(high);
        shrink = bxw_rough_divide(1, high);
        least = squared(warp_least(low));
        factor = bxw_rough_divide(1, squared(high) - least);
    }

    __device__ __forceinline__ float squared(float value) const {
        return (value * shrink) * (value * shrink);
    }

    __device__ __forceinline__ uint32_t of(const few_key<precise> &key) const {
        return static_cast<uint32_t>(__saturatef((squared(measure(key)) - least) * factor) *
                                     (BUCKETS - 1));
    }
};

template <bool precise, uint32_t CAPACITY> struct bucket_room {
    using key = few_key<precise>;
    static constexpr uint32_t BUCKETS = CAPACITY / 2;
    key keys[CAPACITY], bucketed[CAPACITY];
    uint32_t ends[BUCKETS];

    __device__ __forceinline__ void fill_buckets(const bucket_scale<precise, BUCKETS> &scale,
                                                 uint32_t count) {
        for (uint32_t bucket = warp_lane(); bucket < BUCKETS; bucket += WARP) {
            ends[bucket] = 0;
        }
        __syncwarp();
        for (uint32_t place = warp_lane(); place < count; place += WARP) {
            atomicAdd(&ends[scale.of(keys[place])], 1U);
        }
        __syncwarp();
        for (uint32_t first = 0, before = 0; first < BUCKETS; first += WARP) {
            const uint32_t size = ends[first + warp_lane()];
            const uint32_t end = before + warp_running_sum(size);
            ends[first + warp_lane()] = end - size;
            before = warp_get(end, WARP - 1);
        }
        __syncwarp();
        for (uint32_t place = warp_lane(); place < count; place += WARP) {
            bucketed[atomicAdd(&ends[scale.of(keys[place])], 1U)] = keys[place];
        }
        __syncwarp();
    }

    // Puts the least `wanted` of the first `count` keys first, in order. No two may be equal.
    __device__ __forceinline__ void sort(uint32_t count, uint32_t wanted) {
        const bucket_scale<precise, BUCKETS> scale(keys, count);
        fill_buckets(scale, count);
        const uint32_t end = wanted < count ? ends[scale.of(bucketed[wanted - 1])] : count;
        for (uint32_t place = warp_lane(); place < end; place += WARP) {
            const key own = bucketed[place];
            const uint32_t bucket = scale.of(own);
            uint32_t rank = bucket ? ends[bucket - 1] : 0;
#pragma unroll 1
            for (uint32_t other = rank, last = ends[bucket]; other < last; other++) {
                rank += bucketed[other] < own;
            }
            keys[rank] = own;
        }
        __syncwarp();
    }
};

#endif
