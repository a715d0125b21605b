#ifndef CLI_RANDOM_H
#define CLI_RANDOM_H

#include <stdint.h>

// A number from 0 up to 1 that looks random, and depends on the key alone.
static inline double hash_to_fraction(uint32_t key) {
    for (int round = 0; round < 3; round++) {
        key = (key ^ (key >> 15)) * 0x9E3779B1U;
    }
    return key * 0x1p-32;
}

#endif
