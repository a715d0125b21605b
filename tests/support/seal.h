// Repairs a saved tree's checksum, so that damage reaches the checks behind it.
#ifndef TESTS_SEAL_H
#define TESTS_SEAL_H

#include <stdint.h>
#include <string.h>

// By the formula in docs/saved-trees.md. The size is at least one word.
static inline void reseal(unsigned char *saved, size_t size) {
    uint64_t sum = 0, word = 0;
    for (size_t at = 0; at + sizeof word < size; at += sizeof word) {
        memcpy(&word, saved + at, sizeof word);
        sum = ((sum ^ word) << 29 | (sum ^ word) >> 35) * 0x9e3779b97f4a7c15U;
    }
    memcpy(saved + size - sizeof sum, &sum, sizeof sum);
}

#endif
