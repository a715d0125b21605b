// Appends the lanes that some bits name, or their places, to a list.
#ifndef BOXWOOD_CPU_LANES_LISTS_H
#define BOXWOOD_CPU_LANES_LISTS_H

#include "cpu/lanes/lanes.h"

// The places of those of four bits that are set, a byte each.
BXW_SHARED uint32_t lanes_places(uint32_t bits) {
    static const uint32_t places[16] = {0,     0,       1,       0x100,    2,     0x200,
                                        0x201, 0x20100, 3,       0x300,    0x301, 0x30100,
                                        0x302, 0x30200, 0x30201, 0x3020100};
    return places[bits];
}

// Writes `first` plus each of those places, and four bytes in all. Returns their count.
BXW_SHARED uint32_t lanes_list_four(uint8_t *list, uint32_t bits, uint32_t first) {
    const uint32_t four = lanes_places(bits) + (first * 0x01010101U);
    memcpy(list, &four, sizeof four);
    return bxw_count_bits(bits);
}

// The same for a bit of each lane.
BXW_SHARED uint32_t lanes_list(uint8_t *list, uint32_t bits, uint32_t first) {
#ifdef __AVX512F__
    const __m512i places = (__m512i)(lanes_index() + (int32_t)first);
    _mm_storeu_epi8(list, _mm512_cvtepi32_epi8(_mm512_maskz_compress_epi32(bits, places)));
    return bxw_count_bits(bits);
#else
    uint32_t count = 0;
    BXW_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane += 4) {
        count += lanes_list_four(list + count, bits >> lane & 15U, first + lane);
    }
    return count;
#endif
}

BXW_SHARED void lanes_put(void *words, lane_ints a) {
    memcpy(words, &a, sizeof a);
}

// Writes the lanes that `bits` names in a row, and up to a vector in all. Returns their count.
BXW_SHARED uint32_t lanes_put_some(void *words, lane_ints a, uint32_t bits) {
#ifdef __AVX512F__
    lanes_put(words, (lane_ints)_mm512_maskz_compress_epi32(bits, (__m512i)a));
#elif defined(__AVX2__)
    const uint32_t low = bits & 15U;
    const uint64_t places = lanes_places(low) | (uint64_t)(lanes_places(bits >> 4) + 0x04040404U)
                                                    << (8 * bxw_count_bits(low));
    const __m256i picks = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)places));
    lanes_put(words, (lane_ints)_mm256_permutevar8x32_epi32((__m256i)a, picks));
#else
    const uint32_t places = lanes_places(bits);
    lanes_put(words, (lane_ints){a[places & 3U], a[places >> 8 & 3U], a[places >> 16 & 3U], a[3]});
#endif
    return bxw_count_bits(bits);
}

#endif
