#include "api/batch.h"

#include "api/geometry.h"
#include "api/scene.h"

// A batch runs in chunks of about this many rows, which bounds its scratch.
enum { CHUNK_ROWS = 1 << 24 };
// Fewer points than this, or fewer faces, gain less from an ordering than it costs.
enum { ORDER_MIN_POINTS = 1 << 15, ORDER_MIN_CPU_POINTS = 1 << 10, ORDER_MIN_FACES = 1 << 8 };

void bxw_query_bind(bxw_query *query, const bxw_binding *bindings, size_t count) {
    memcpy(query->bindings + query->binding_count, bindings, count * sizeof *bindings);
    query->binding_count += count;
}

void bxw_query_bind_outputs(bxw_query *query, const bxw_item_binding *outputs, size_t count,
                            bxw_role role) {
    for (size_t k = 0; k < count; k++) {
        query->bindings[query->binding_count++] = bxw_item_binding_now(&outputs[k], role);
    }
}

void bxw_query_bind_selections(bxw_query *query, const bxw_selections *selections) {
    bxw_batch *batch = query->batch;
    const bxw_binding bindings[] = {
        {"masks", selections->masks, 1, BXW_KIND_INDEX, BXW_ROLE_OPTIONAL, &batch->masks},
        {"worlds", selections->worlds, 1, BXW_KIND_INDEX, BXW_ROLE_OPTIONAL, &batch->worlds},
        {"ignore_groups", selections->ignore_groups, 1, BXW_KIND_INDEX, BXW_ROLE_OPTIONAL,
         &batch->ignore_groups},
    };
    bxw_query_bind(query, bindings, BXW_LENGTH(bindings));
}

int bxw_query_levels(const bxw_query *query) {
    return bxw_imax(query->tree->nesting, 1);
}

bool bxw_query_is_precise(const bxw_query *query) {
    return query->tree->site->framed || query->precise_input;
}

bool bxw_query_waits(const bxw_context *context, const bxw_query *query) {
    bool waits = context->options.device.kind == BXW_DEVICE_CPU;
    for (size_t k = 0; k < query->binding_count; k++) {
        waits |= bxw_view_is_foreign(context, query->bindings[k].view);
    }
    return waits;
}

static int64_t rows_of(const bxw_query *query, const bxw_binding *binding, int64_t count) {
    return bxw_role_writes(binding->role) ? count * query->rows_each : count;
}

static bool check_shapes(bxw_call *call, const bxw_query *query) {
    const uint32_t traits = query->tree->traits;
    if (query->locates) {
        return traits & BXW_TRAIT_TETRAHEDRA ||
               bxw_fail(call, BXW_ERROR_ARGUMENT, "the tree has no tetrahedra");
    }
    return !(traits & BXW_TRAIT_PROCEDURAL) ||
           bxw_fail(
               call, BXW_ERROR_ARGUMENT,
               traits & BXW_TRAIT_TETRAHEDRA
                   ? "the tree has tetrahedra, which are only for bxw_tree_locate"
                   : "the tree has procedural faces, which need the hooks of device.h or single.h");
}

static bool check(bxw_call *call, const bxw_query *query) {
    bool valid = bxw_check_count(call, "count", query->count, INT64_MAX / query->rows_each);
    for (size_t k = 0; k < query->binding_count && valid; k++) {
        const bxw_binding *binding = &query->bindings[k];
        valid = bxw_binding_check(call, binding, rows_of(query, binding, query->count));
    }
    return valid;
}

static bool allocate_winners(bxw_call *call, const bxw_query *query) {
    bxw_batch *batch = query->batch;
    batch->detailed = query->wants_detail || batch->uv.data || batch->normal.data ||
                      (batch->precise && batch->measure.data);
    const bool second_pass = batch->detailed || batch->geometry.data || batch->instance.data ||
                             (batch->face.data && !batch_names_early(batch));
    const size_t words = second_pass ? (size_t)batch->count * batch_winner_words(batch) : 0;
    batch->winners = bxw_scratch(call, BXW_MEMORY_DEVICE, words * sizeof(uint32_t));
    return call->status == BXW_OK;
}

static bool run_chunk(bxw_call *call, const bxw_query *query, int64_t first, int64_t count) {
    bool going = true;
    for (size_t k = 0; k < query->binding_count && going; k++) {
        const bxw_binding *binding = &query->bindings[k];
        going = bxw_binding_open(call, binding, rows_of(query, binding, first),
                                 rows_of(query, binding, count));
    }
    query->batch->count = (uint32_t)(count * query->rows_each);
    query->batch->first = first;
    going = going && (query->lacks_winners || allocate_winners(call, query)) &&
            query->search(call, query);
    for (size_t k = 0; k < query->binding_count && going; k++) {
        const bxw_binding *binding = &query->bindings[k];
        going = bxw_binding_close(call, binding, rows_of(query, binding, first),
                                  rows_of(query, binding, count));
    }
    bxw_call_rewind(call, 0);
    return going && (!bxw_query_waits(call->context, query) || call->context->backend->wait(call));
}

static bool choose_search(bxw_call *call, const bxw_query *query) {
    const bxw_tree *tree = query->tree;
    const bool triangles = !(tree->traits & query->obstacles);
    bxw_batch *batch = query->batch;
    batch->bare = triangles && !tree->scene && !query->needs_scene;
    batch->meshes =
        triangles && !(tree->traits & BXW_TRAIT_NOT_WIDE8) ? BXW_WIDE8_TRIANGLES : BXW_ANY_MESH;
    batch->tree = bxw_tree_data_of(tree);
    batch->data = bxw_tree_view_of(tree).data;
    const bxw_tree *sole = tree->scene ? tree->scene->sole : tree;
    if (!batch->bare && sole && !sole->scene && batch->meshes == BXW_WIDE8_TRIANGLES) {
        batch->sole = bxw_tree_data_of(sole);
    }
    batch->nesting = tree->nesting;
    batch->face_count = tree->site->count;
    batch->precise = bxw_query_is_precise(query);
    return check_shapes(call, query);
}

bool bxw_query_run(bxw_call *call, const bxw_query *query) {
    const int64_t chunk = query->rows_each < CHUNK_ROWS ? CHUNK_ROWS / query->rows_each : 1;
    call->stoppable = true;
    bool going = choose_search(call, query) && check(call, query);
    for (int64_t first = 0; going && first < query->count; first += chunk) {
        going = run_chunk(call, query, first,
                          query->count - first < chunk ? query->count - first : chunk);
    }
    return going;
}

bool bxw_query_list(bxw_call *call, const bxw_query *query, bxw_listing listing) {
    listing.count = query->count;
    listing.inputs = query->bindings;
    listing.input_count = query->binding_count;
    listing.job = query->batch;
    return choose_search(call, query) && bxw_listing_run(call, &listing);
}

const uint32_t *bxw_query_order(bxw_call *call, const bxw_tree *tree, bxw_array positions,
                                uint32_t count) {
    const bool on_cpu = call->context->options.device.kind == BXW_DEVICE_CPU;
    return count >= (on_cpu ? ORDER_MIN_CPU_POINTS : ORDER_MIN_POINTS) &&
                   (tree->scene || tree->site->count >= ORDER_MIN_FACES)
               ? bxw_order_points(call, positions, count, bxw_tree_data_of(tree).mesh.origin)
               : NULL;
}
