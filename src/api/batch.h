// Runs a batch query: checks its arrays, picks its search, and takes it through in chunks.
#ifndef BOXWOOD_API_BATCH_H
#define BOXWOOD_API_BATCH_H

#include "api/list.h"
#include "api/tree.h"
#include "query/batch.h"

enum { BXW_MAX_BINDINGS = 24 };

typedef struct bxw_query {
    const bxw_tree *tree;
    int64_t count;
    int64_t rows_each; // of the outputs, for each of `count`
    bxw_binding bindings[BXW_MAX_BINDINGS];
    size_t binding_count;
    bool precise_input;
    bool wants_detail;  // beyond the batch's own outputs
    uint32_t obstacles; // the traits that rule out the searches for two-sided triangles
    bool needs_scene;   // a bare search cannot read the input
    bool lacks_winners; // the search writes all outputs itself
    bool keeps_order;   // the search takes the queries as they come
    bool locates;       // in tetrahedra, which no other query takes
    bxw_batch *batch;   // the first member of the job that `search` runs
    bool (*search)(bxw_call *call, const struct bxw_query *query);
} bxw_query;

void bxw_query_bind(bxw_query *query, const bxw_binding *bindings, size_t count);
void bxw_query_bind_outputs(bxw_query *query, const bxw_item_binding *outputs, size_t count,
                            bxw_role role);
void bxw_query_bind_selections(bxw_query *query, const bxw_selections *selections);
// The columns of `instance`.
int bxw_query_levels(const bxw_query *query);
// Whether the tree has an origin, or the query is float64.
bool bxw_query_is_precise(const bxw_query *query);
// Whether it has to wait for the device anyway.
bool bxw_query_waits(const bxw_context *context, const bxw_query *query);
bool bxw_query_run(bxw_call *call, const bxw_query *query);
// In place of that, for results of unknown length. The query gives the listing its count and its
// inputs, and needs no `search`.
bool bxw_query_list(bxw_call *call, const bxw_query *query, bxw_listing listing);

// The rows of `positions` in Morton order, in scratch, or NULL where that would not pay.
const uint32_t *bxw_query_order(bxw_call *call, const bxw_tree *tree, bxw_array positions,
                                uint32_t count);

#endif
