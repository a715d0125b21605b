// Runs a query whose results have unknown length: counts, sums, and then fills and sorts the lists.
// Rows go in chunks and items in windows, so scratch is bounded. query/list.h is the kernels' side.
#ifndef BOXWOOD_API_LIST_H
#define BOXWOOD_API_LIST_H

#include "api/views.h"
#include "query/list.h"

// An output with a row for each item. The view is the caller's own, since `reserve` sets it.
typedef struct bxw_item_binding {
    const char *name;
    const bxw_view *view;
    int columns;
    bxw_kind kind;
    bxw_array *array;
} bxw_item_binding;

static inline bxw_binding bxw_item_binding_now(const bxw_item_binding *output, bxw_role role) {
    return (bxw_binding){output->name, *output->view, output->columns,
                         output->kind, role,          output->array};
}

typedef struct bxw_listing {
    const bxw_list *list;
    int64_t count;  // of rows
    uint32_t words; // of an item

    const bxw_binding *inputs; // with a row for each row
    size_t input_count;
    const bxw_item_binding *outputs;
    size_t output_count;

    void *job;
    bxw_list_job *list_job; // a member of the job
    bxw_kernel search;      // for each row of a chunk
    bxw_kernel finish;      // for each place of a window
    // Optional. Runs when a chunk's inputs are open, and may take scratch that lasts as long.
    bool (*prepare)(bxw_call *call, void *job);
} bxw_listing;

// Checks the list and the arrays too. Scratch that the call already has stays.
bool bxw_listing_run(bxw_call *call, const bxw_listing *listing);

#endif
