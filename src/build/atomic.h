// Memory that the threads of one build step share.
#ifndef BOXWOOD_BUILD_ATOMIC_H
#define BOXWOOD_BUILD_ATOMIC_H

#include "build/job.h"

BXW_SHARED uint32_t atomic_peek(const uint32_t *word) {
    return BXW_DEVICE_OR_HOST(*word, __atomic_load_n(word, __ATOMIC_RELAXED));
}

BXW_SHARED unsigned long long atomic_peek64(const unsigned long long *word) {
    return BXW_DEVICE_OR_HOST(__ldcg(word), __atomic_load_n(word, __ATOMIC_RELAXED));
}

BXW_SHARED uint32_t atomic_add(uint32_t *word, uint32_t value) {
    return BXW_DEVICE_OR_HOST(atomicAdd(word, value),
                              __atomic_fetch_add(word, value, __ATOMIC_RELAXED));
}

#ifdef __CUDA_ARCH__
#define ATOMIC_LOWER(type, word, value) atomicMin(word, value)
#else
#define ATOMIC_LOWER(type, word, value)                                                            \
    type seen = __atomic_load_n(word, __ATOMIC_RELAXED);                                           \
    while ((value) < seen && !__atomic_compare_exchange_n(word, &seen, value, true,                \
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {   \
    }
#endif

BXW_SHARED void atomic_lower(uint32_t *word, uint32_t value) {
    ATOMIC_LOWER(uint32_t, word, value);
}

BXW_SHARED void atomic_lower64(unsigned long long *word, unsigned long long value) {
    ATOMIC_LOWER(unsigned long long, word, value);
}

BXW_SHARED void atomic_add64(unsigned long long *word, unsigned long long value) {
    (void)BXW_DEVICE_OR_HOST(atomicAdd(word, value),
                             __atomic_fetch_add(word, value, __ATOMIC_RELAXED));
}

BXW_SHARED uint32_t float_ordinal(float value) {
    const uint32_t bits = bxw_float_bits(value);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

BXW_SHARED float ordinal_float(uint32_t ordinal) {
    return bxw_bits_float(ordinal >> 31 ? ordinal & 0x7fffffffU : ~ordinal);
}

BXW_SHARED bxw_shared_box shared_box_make(bxw_box box) {
    const bxw_shared_box bounds = {{float_ordinal(box.lower.x), float_ordinal(box.lower.y),
                                    float_ordinal(box.lower.z), float_ordinal(-box.upper.x),
                                    float_ordinal(-box.upper.y), float_ordinal(-box.upper.z)}};
    return bounds;
}

BXW_SHARED bxw_box shared_box_read(bxw_shared_box bounds) {
    const uint32_t *words = bounds.words;
    return bxw_box_make(
        bxw_vec_make(ordinal_float(words[0]), ordinal_float(words[1]), ordinal_float(words[2])),
        bxw_vec_make(-ordinal_float(words[3]), -ordinal_float(words[4]), -ordinal_float(words[5])));
}

// If all the lanes of a warp that are here have the same box to grow, the first takes the others'
// shares and they get false. Thousands of atomics on one word would each wait their turn.
BXW_SHARED bool shared_box_pool(const bxw_shared_box *bounds, bxw_shared_box *share,
                                uint32_t *count) {
#if defined(__NVCC__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    const uint32_t lanes = __activemask();
    int same = 0;
    __match_all_sync(lanes, (unsigned long long)bounds, &same);
    if (same) {
        BXW_UNROLL
        for (int k = 0; k < 6; k++) {
            share->words[k] = __reduce_min_sync(lanes, share->words[k]);
        }
        *count = __reduce_add_sync(lanes, *count);
    }
    return !same || threadIdx.x % 32 == bxw_lowest_bit(lanes);
#else
    return bounds && share && count;
#endif
}

// Adds a box to `bounds`, and `count` to `total` unless that is NULL. It looks first, because most
// boxes change nothing and a load is cheaper than an atomic.
BXW_SHARED void shared_box_merge(bxw_shared_box *bounds, bxw_box box, uint32_t *total,
                                 uint32_t count) {
    bxw_shared_box other = shared_box_make(box);
    if (!shared_box_pool(bounds, &other, &count)) {
        return;
    }
    if (total) {
        atomic_add(total, count);
    }
    bxw_shared_box seen;
    BXW_UNROLL
    for (int k = 0; k < 6; k++) {
        seen.words[k] =
            BXW_DEVICE_OR_HOST(__ldcg(&bounds->words[k]), atomic_peek(&bounds->words[k]));
    }
    BXW_UNROLL
    for (int k = 0; k < 6; k++) {
        if (other.words[k] < seen.words[k]) {
            atomic_lower(&bounds->words[k], other.words[k]);
        }
    }
}

// Two threads meet at a word by flipping its lowest bit, which leaves it ready for the next
// meeting. The second to come gets true, and sees what the first wrote before through load_fresh.
BXW_SHARED bool atomic_meet(uint32_t *word) {
#ifdef __CUDA_ARCH__
    __threadfence();
    const bool second = atomicXor(word, 1U) & 1U;
    if (second) {
        __threadfence();
    }
    return second;
#else
    return __atomic_fetch_xor(word, 1U, __ATOMIC_ACQ_REL) & 1U;
#endif
}

// Copies whole 16-byte words that other threads of the running kernel may have written.
BXW_SHARED void load_fresh(void *target, const void *source, size_t bytes) {
#ifdef __CUDA_ARCH__
    BXW_UNROLL
    for (size_t word = 0; word < bytes / 16; word++) {
        const uint4 value = __ldcg((const uint4 *)source + word);
        memcpy((char *)target + (16 * word), &value, 16);
    }
#else
    memcpy(target, source, bytes);
#endif
}

#endif
