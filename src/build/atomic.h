// Memory that the threads of one build step share.
#ifndef BOXWOOD_BUILD_ATOMIC_H
#define BOXWOOD_BUILD_ATOMIC_H

#include "build/job.h"

// On a GPU this may miss what another block has just written.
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

BXW_SHARED void atomic_lower(uint32_t *word, uint32_t value) {
    BXW_ATOMIC_LOWER(uint32_t, word, value);
}

BXW_SHARED void atomic_lower64(unsigned long long *word, unsigned long long value) {
    BXW_ATOMIC_LOWER(unsigned long long, word, value);
}

BXW_SHARED void atomic_add64(unsigned long long *word, unsigned long long value) {
    (void)BXW_DEVICE_OR_HOST(atomicAdd(word, value),
                             __atomic_fetch_add(word, value, __ATOMIC_RELAXED));
}

// Stores `value` if the word is BXW_NONE. Returns what it then holds.
BXW_SHARED uint32_t atomic_claim(uint32_t *word, uint32_t value) {
#ifdef __CUDA_ARCH__
    const uint32_t seen = atomicCAS(word, BXW_NONE, value);
#else
    uint32_t seen = BXW_NONE;
    __atomic_compare_exchange_n(word, &seen, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#endif
    return seen == BXW_NONE ? value : seen;
}

// If all the lanes of a warp that are here have the same box to grow, the first takes the others'
// shares and they get false. Thousands of atomics on one word would each wait their turn.
BXW_SHARED bool shared_box_pool(const bxw_atomic_box *bounds, bxw_atomic_box *share,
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

// Adds a box to `bounds`, and `count` to `total` unless that is NULL.
BXW_SHARED void shared_box_merge(bxw_atomic_box *bounds, bxw_box box, uint32_t *total,
                                 uint32_t count) {
    bxw_atomic_box other = bxw_atomic_box_make(box);
    if (!shared_box_pool(bounds, &other, &count)) {
        return;
    }
    if (total) {
        atomic_add(total, count);
    }
    bxw_atomic_box_merge(bounds, other);
}

// Sets `old` by an atomic operation that publishes the thread's writes, and sees those that others
// have so published. On a GPU it is quicker than one between two __threadfence.
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#define ATOMIC_IN_ORDER(old, operation, type, word, value)                                         \
    asm volatile("atom.acq_rel.gpu." #operation "." #type " %0, [%1], %2;"                         \
                 : "=r"(old)                                                                       \
                 : "l"(word), "r"(value)                                                           \
                 : "memory")
#elif defined(__CUDA_ARCH__)
#define ATOMIC_IN_ORDER(old, operation, type, word, value)                                         \
    (__threadfence(), (old) = __atomic_fetch_##operation(word, value, __ATOMIC_ACQ_REL))
#else
#define ATOMIC_IN_ORDER(old, operation, type, word, value)                                         \
    ((old) = __atomic_fetch_##operation(word, value, __ATOMIC_ACQ_REL))
#endif

// Two threads meet at a word by flipping its lowest bit, which leaves it ready for the next
// meeting. The second to come gets true, and sees what the first wrote before through load_fresh.
BXW_SHARED bool atomic_meet(uint32_t *word) {
    uint32_t old;
    ATOMIC_IN_ORDER(old, xor, b32, word, 1U);
    return old & 1U;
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
