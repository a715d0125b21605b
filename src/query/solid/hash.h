// Hashes of positions, and random numbers.
#ifndef BOXWOOD_QUERY_SOLID_HASH_H
#define BOXWOOD_QUERY_SOLID_HASH_H

#include "boxwood/detail/geometry.h"

// The output function of SplitMix64: one to one, and each bit in changes half of those out.
BXW_SHARED uint64_t hash_mix(uint64_t bits) {
    bits += 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return bits ^ bits >> 31;
}

// Both zeros are one position.
BXW_SHARED uint64_t hash_position(bxw_vec position) {
    const uint64_t xy =
        (uint64_t)bxw_float_bits(position.x + 0.0F) << 32 | bxw_float_bits(position.y + 0.0F);
    return hash_mix(hash_mix(xy) ^ bxw_float_bits(position.z + 0.0F));
}

// The same from either end, given the hashes of the two.
BXW_SHARED uint64_t hash_edge(uint64_t from, uint64_t to) {
    return hash_mix(from < to ? hash_mix(from) ^ to : hash_mix(to) ^ from);
}

// A place below `count`.
BXW_SHARED uint64_t hash_place(uint32_t hash, uint64_t count) {
    return hash * count >> 32;
}

#endif
