// A face as an item of a list: the words of its measure, the indices of its instances, and a word
// that orders it in its mesh. Lists are then in the order of answers.
#ifndef BOXWOOD_QUERY_SEARCH_ITEMS_H
#define BOXWOOD_QUERY_SEARCH_ITEMS_H

#include "query/batch.h"
#include "query/list.h"

// A measure is a float in one word or a double in two, or is left out. It must not be negative.
BXW_SHARED uint32_t item_measure_words(bool precise) {
    return precise ? 2 : 1;
}

BXW_SHARED list_item item_of_float(float measure, uint32_t last) {
    const list_item item = {{bxw_float_bits(fabsf(measure)), last, 0, 0, 0, 0, 0, 0}};
    return item;
}

BXW_SHARED list_item item_of_double(double measure, uint32_t last) {
    uint64_t bits;
    measure = fabs(measure);
    memcpy(&bits, &measure, sizeof bits);
    const list_item item = {{(uint32_t)(bits >> 32), (uint32_t)bits, last, 0, 0, 0, 0, 0}};
    return item;
}

BXW_SHARED list_item item_make(const bxw_batch *batch, uint32_t measure_words, double measure,
                               const bxw_trail *trail, uint32_t last) {
    list_item item =
        measure_words == 2 ? item_of_double(measure, 0) : item_of_float((float)measure, 0);
    for (uint32_t level = 0; level < batch->nesting; level++) {
        item.words[measure_words + level] = level < trail->depth ? trail->path[level] : 0;
    }
    item.words[measure_words + batch->nesting] = last;
    return item;
}

BXW_SHARED double item_measure(const uint32_t *words, uint32_t measure_words) {
    if (measure_words < 2) {
        return bxw_bits_float(words[0]);
    }
    const uint64_t bits = (uint64_t)words[0] << 32 | words[1];
    double measure;
    memcpy(&measure, &bits, sizeof measure);
    return measure;
}

// The trail to an item's mesh. `path` is the words after the measure.
BXW_SHARED bxw_trail item_trail(const bxw_batch *batch, const uint32_t *path, uint32_t record) {
    bxw_trail trail = {batch->data, 0, record, 0, {0, 0, 0, 0}};
    batch_follow(&trail, path);
    return trail;
}

#endif
