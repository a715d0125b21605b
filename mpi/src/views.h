// The caller's arrays.
#ifndef BOXWOOD_MPI_VIEWS_H
#define BOXWOOD_MPI_VIEWS_H

#include "ranks.h"

typedef enum view_use {
    READS_REALS,
    READS_INTEGERS,
    WRITES_REALS,
    WRITES_IDS,
    WRITES_FLAGS,
    IS_REFUSED,
} view_use;

// An absent view passes.
bool bxw_view_suits(rank_group *ranks, const char *name, bxw_view view, int64_t rows, int columns,
                    view_use use);

static inline void *view_at(bxw_view view, int64_t row, int column) {
    return (char *)view.data + (row * view.row_stride) + (column * view.column_stride);
}

// The same from a later row on.
static inline bxw_view view_from(bxw_view view, int64_t row) {
    view.data = view.data ? view_at(view, row, 0) : NULL;
    return view;
}

// A member of each struct of a list.
static inline bxw_view view_of_member(const item_list *list, size_t offset, bxw_type type) {
    bxw_view view = bxw_host_view(list->items ? (char *)list->items + offset : NULL, type, 1);
    view.row_stride = (int64_t)list->item_bytes;
    return view;
}

static inline double view_real(bxw_view view, int64_t row, int column, double absent) {
    if (!view.data) {
        return absent;
    }
    const void *element = view_at(view, row, column);
    return view.type == BXW_FLOAT32 ? *(const float *)element : *(const double *)element;
}

// A uint64 of 2^63 or more comes back negative.
int64_t bxw_view_integer(bxw_view view, int64_t row, int column, int64_t absent);

// These pass over an absent view. Like the library, they write no negative zero.
void bxw_view_set_real(bxw_view view, int64_t row, int column, double value);
void bxw_view_set_id(bxw_view view, int64_t row, int64_t id);

#endif
