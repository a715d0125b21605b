// Keys that are not negative: sorted on a rank, and ranked and counted over all.
#ifndef BOXWOOD_MPI_KEYS_H
#define BOXWOOD_MPI_KEYS_H

#include "ranks.h"

// Sorts up to 2^32 keys. Returns where each came from, or NULL if this rank has failed.
uint32_t *bxw_keys_sort(rank_group *ranks, int64_t *keys, int64_t count);

// How many of the sorted keys are below `key`.
int64_t bxw_keys_below(const int64_t *keys, int64_t count, int64_t key);

// Spreads keys, or the bits of coordinates, evenly.
static inline uint64_t scramble(uint64_t bits) {
    for (int turn = 0; turn < 3; turn++) {
        bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15ULL;
    }
    return bits ^ bits >> 32;
}

// ---- Collective

// Replaces each of `places` by the key that would be there if the sorted keys of all ranks were
// merged. All ranks give the same places.
bool bxw_keys_select(rank_group *ranks, const int64_t *keys, int64_t count, int64_t *places,
                     int place_count);

// Counts the different keys of all ranks. `repeated` gets one that is there twice, or -1.
int64_t bxw_keys_distinct(rank_group *ranks, const item_list *keys, int64_t *repeated);

#endif
