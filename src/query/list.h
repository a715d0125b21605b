// The lists of a batch, as kernels see them. api/list.h runs the kernels.
//
// A search runs once to count, and again for each window of the items that are wanted:
//
//     list_sink sink = list_open(list, row, words);
//     if (list_is_wanted(&sink)) { ... list_put(&sink, &item) for all it finds, in any order ... }
//     list_close(list, row, &sink);
//
// Each list is then sorted, and a last kernel turns each item into the caller's outputs.
#ifndef BOXWOOD_QUERY_LIST_H
#define BOXWOOD_QUERY_LIST_H

#include "boxwood/detail/array.h"

enum { LIST_MAX_WORDS = 8 };

// Items compare word by word, and no two of a list may be equal.
typedef struct list_item {
    uint32_t words[LIST_MAX_WORDS];
} list_item;

// It comes after every other.
BXW_SHARED list_item list_no_item(void) {
    list_item none;
    memset(&none, 0xff, sizeof none);
    return none;
}

typedef struct bxw_list_job {
    int64_t first_row; // of this chunk, in the whole batch; kernels count rows from there
    uint32_t row_count;
    uint32_t words;    // of an item
    bxw_array offsets; // absent if every list has `length` items
    uint32_t length;

    uint32_t *items; // those of the window; NULL while counting
    int64_t first_item;
    uint32_t item_count;
    const uint32_t *before; // the item before the window
} bxw_list_job;

BXW_SHARED int64_t *list_offset(const bxw_list_job *list, uint32_t row) {
    return (int64_t *)bxw_array_element(&list->offsets, row, 0);
}

// Where a row starts, from the start of the window.
BXW_SHARED int64_t list_start(const bxw_list_job *list, uint32_t row) {
    return list->offsets.data ? *list_offset(list, row) - list->first_item
                              : (int64_t)row * list->length;
}

BXW_SHARED uint32_t list_clamp(const bxw_list_job *list, int64_t place) {
    const int64_t within = place < list->item_count ? place : list->item_count;
    return place < 0 ? 0 : (uint32_t)within;
}

// ---- Items in a row in memory

typedef struct list_span {
    uint32_t *items;
    uint32_t words, size;
} list_span;

// The part of a row's list that is in the window.
BXW_SHARED list_span list_span_of(const bxw_list_job *list, uint32_t row, uint32_t words) {
    const uint32_t first = list_clamp(list, list_start(list, row));
    const list_span span = {list->items + ((size_t)first * words), words,
                            list_clamp(list, list_start(list, row + 1)) - first};
    return span;
}

BXW_SHARED list_item list_read(const uint32_t *items, uint32_t words, uint32_t place) {
    list_item item;
    BXW_UNROLL
    for (uint32_t k = 0; k < LIST_MAX_WORDS; k++) {
        item.words[k] = k < words ? items[((size_t)place * words) + k] : 0;
    }
    return item;
}

BXW_SHARED list_item list_get(list_span span, uint32_t place) {
    return list_read(span.items, span.words, place);
}

BXW_SHARED void list_set(list_span span, uint32_t place, const list_item *item) {
    BXW_UNROLL
    for (uint32_t k = 0; k < LIST_MAX_WORDS; k++) {
        if (k < span.words) {
            span.items[((size_t)place * span.words) + k] = item->words[k];
        }
    }
}

BXW_SHARED uint64_t list_pair(const list_item *item, uint32_t words, uint32_t k) {
    return (uint64_t)item->words[k] << 32 | (k + 1 < words ? item->words[k + 1] : 0);
}

// With an early return, nvcc would index the items at run time, and keep them in memory.
BXW_SHARED bool list_precedes(const list_item *a, const list_item *b, uint32_t words) {
    bool precedes = false;
    BXW_UNROLL
    for (uint32_t end = LIST_MAX_WORDS; end; end -= 2) {
        if (end - 2 < words) {
            const uint64_t own = list_pair(a, words, end - 2);
            const uint64_t other = list_pair(b, words, end - 2);
            precedes = (own < other) | ((own == other) & precedes);
        }
    }
    return precedes;
}

// Puts an item at `place` of a heap whose greatest is first, or as far below as it belongs.
BXW_SHARED void list_sift(list_span heap, uint32_t place, const list_item *item) {
    for (uint32_t child = (2 * place) + 1; child < heap.size; child = (2 * place) + 1) {
        const list_item left = list_get(heap, child);
        const list_item right = list_get(heap, bxw_umin(child + 1, heap.size - 1));
        child += list_precedes(&left, &right, heap.words);
        const list_item greater = list_get(heap, child);
        if (!list_precedes(item, &greater, heap.words)) {
            break;
        }
        list_set(heap, place, &greater);
        place = child;
    }
    list_set(heap, place, item);
}

BXW_SHARED void list_make_heap(list_span span) {
    for (uint32_t place = span.size / 2; place--;) {
        const list_item item = list_get(span, place);
        list_sift(span, place, &item);
    }
}

// Adds an item to those before `place`, which are in order.
BXW_SHARED void list_insert(list_span span, uint32_t place, const list_item *item) {
    for (; place; place--) {
        const list_item before = list_get(span, place - 1);
        if (!list_precedes(item, &before, span.words)) {
            break;
        }
        list_set(span, place, &before);
    }
    list_set(span, place, item);
}

BXW_SHARED void list_sort_few(list_span span) {
    for (uint32_t next = 1; next < span.size; next++) {
        const list_item item = list_get(span, next);
        list_insert(span, next, &item);
    }
}

// ---- A search's side

// Counts items, or keeps the least that it has room for. They become a heap only once one has to
// go.
typedef struct list_sink {
    list_span kept; // its size is the room
    const uint32_t *before;
    int64_t count;
    bool is_heap;
} list_sink;

BXW_SHARED list_sink list_counter(uint32_t words) {
    const list_sink sink = {{NULL, words, 0}, NULL, 0, false};
    return sink;
}

// `words` is the list's, and best a constant.
BXW_SHARED list_sink list_open(const bxw_list_job *list, uint32_t row, uint32_t words) {
    list_sink sink = list_counter(words);
    if (list->items) {
        sink.kept = list_span_of(list, row, words);
        sink.before = list_start(list, row) < 0 ? list->before : NULL;
    }
    return sink;
}

// If so, the search may add to `count` itself.
BXW_SHARED bool list_only_counts(const list_sink *sink) {
    return !sink->kept.items;
}

// False if no part of the row's list is in the window.
BXW_SHARED bool list_is_wanted(const list_sink *sink) {
    return list_only_counts(sink) || sink->kept.size;
}

BXW_SHARED bool list_is_full(const list_sink *sink) {
    return sink->count >= sink->kept.size;
}

// Only for a full sink.
BXW_SHARED list_item list_greatest(list_sink *sink) {
    if (!sink->is_heap) {
        list_make_heap(sink->kept);
        sink->is_heap = true;
    }
    return list_get(sink->kept, 0);
}

BXW_SHARED void list_put(list_sink *sink, const list_item *item) {
    const uint32_t words = sink->kept.words;
    if (sink->before) {
        const list_item before = list_read(sink->before, words, 0);
        if (!list_precedes(&before, item, words)) {
            return;
        }
    }
    if (!list_is_full(sink)) {
        list_set(sink->kept, (uint32_t)sink->count, item);
    } else if (sink->kept.size) {
        const list_item greatest = list_greatest(sink);
        if (list_precedes(item, &greatest, words)) {
            list_sift(sink->kept, 0, item);
        }
    }
    sink->count++;
}

// Room that is left over, which only lists of a fixed length have, gets items of BXW_NONE.
BXW_SHARED void list_close(const bxw_list_job *list, uint32_t row, const list_sink *sink) {
    if (list_only_counts(sink)) {
        *list_offset(list, row) = sink->count;
    }
    const list_item none = list_no_item();
    for (int64_t place = sink->count; place < sink->kept.size; place++) {
        list_set(sink->kept, (uint32_t)place, &none);
    }
}

// ---- The last kernel's side. A place in the window is also a row of the item arrays.

// False for a place that no row of this chunk has filled.
BXW_SHARED bool list_holds(const bxw_list_job *list, uint32_t place) {
    return place >= list_start(list, 0) && place < list_start(list, list->row_count);
}

BXW_SHARED const uint32_t *list_words_at(const bxw_list_job *list, uint32_t place) {
    return list->items + ((size_t)place * list->words);
}

BXW_SHARED list_item list_item_at(const bxw_list_job *list, uint32_t place) {
    return list_read(list->items, list->words, place);
}

// The row whose list has this place.
BXW_SHARED uint32_t list_row_at(const bxw_list_job *list, uint32_t place) {
    uint32_t row = 0;
    for (uint32_t count = list->row_count; count > 1; count -= count / 2) {
        row += list_start(list, row + (count / 2)) <= place ? count / 2 : 0;
    }
    return row;
}

#endif
