#include "api/batch.h"

#include "api/geometry.h"
#include "api/scene.h"
#include "query/points.h"

// A batch runs in chunks of about this many rows, which bounds its scratch.
enum { CHUNK_ROWS = 1 << 24 };
// Nothing overlaps with the first copy and the last, so a chunk has at most this much in host
// arrays. Queries that are put in order gain from being many.
enum { ROOM_BYTES = 24 << 20, ORDERED_ROOM_BYTES = 128 << 20 };
// Fewer points than this gain less from an ordering than it costs.
enum { ORDER_MIN_POINTS = 1 << 15, ORDER_MIN_CPU_POINTS = 1 << 10 };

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

// A batch, cut into chunks. With host arrays, a chunk's search overlaps with the copies of the next
// one's inputs and of the last one's outputs, so three take turns in the device's memory.
typedef struct chunks {
    bxw_call *call;
    const bxw_query *query;
    int64_t size, count;
    bxw_port *port;
    char *rooms;
    size_t room_bytes;
} chunks;

enum { CHUNK_ROOMS = 3 };

typedef void binding_copy(const bxw_context *context, bxw_port *port, const bxw_binding *binding,
                          int64_t first, int64_t rows);

static int64_t size_of(const chunks *all, int64_t index) {
    const int64_t left = all->query->count - (index * all->size);
    return left < all->size ? left : all->size;
}

// Points the job's arrays at a chunk, if there is one, and returns the bytes of its room.
static size_t place_chunk(const chunks *all, int64_t index, binding_copy *copy) {
    const bxw_query *query = all->query;
    const size_t room = (size_t)(index % CHUNK_ROOMS);
    const bool exists = index >= 0 && index < all->count;
    bxw_arena arena = {.base = all->rooms && exists ? all->rooms + (room * all->room_bytes) : NULL};
    for (size_t k = 0; k < query->binding_count && exists; k++) {
        const bxw_binding *binding = &query->bindings[k];
        const int64_t first = rows_of(query, binding, index * all->size);
        const int64_t rows = rows_of(query, binding, size_of(all, index));
        bxw_binding_place(all->call->context, binding, first, rows, &arena);
        if (copy) {
            copy(all->call->context, all->port, binding, first, rows);
        }
    }
    return arena.used;
}

// The job's arrays must point at the chunk.
static bool search_chunk(const chunks *all, int64_t index) {
    bxw_call *call = all->call;
    const bxw_query *query = all->query;
    const int mark = call->block_count;
    query->batch->count = (uint32_t)(size_of(all, index) * query->rows_each);
    query->batch->first = index * all->size;
    const bool going =
        (query->lacks_winners || allocate_winners(call, query)) && query->search(call, query);
    bxw_call_rewind(call, mark);
    return going;
}

static bool stream_chunks(chunks *all) {
    bxw_call *call = all->call;
    const size_t rooms = all->count < CHUNK_ROOMS ? (size_t)all->count : CHUNK_ROOMS;
    all->rooms = bxw_scratch(call, BXW_MEMORY_DEVICE, rooms * all->room_bytes);
    all->port = bxw_cuda_bus.open(call, all->count > 1);
    if (!all->port) {
        return false;
    }
    for (int64_t index = -1; index <= all->count && call->status == BXW_OK; index++) {
        bxw_cuda_bus.join(all->port);
        if (place_chunk(all, index, NULL) && call->status == BXW_OK) {
            search_chunk(all, index);
        }
        place_chunk(all, index - 1, bxw_binding_receive);
        place_chunk(all, index + 1, bxw_binding_send);
    }
    return bxw_cuda_bus.close(all->port);
}

static chunks cut(bxw_call *call, const bxw_query *query) {
    const size_t most = query->keeps_order ? ROOM_BYTES : ORDERED_ROOM_BYTES;
    chunks all = {.call = call, .query = query};
    all.size = query->rows_each < CHUNK_ROWS ? CHUNK_ROWS / query->rows_each : 1;
    for (;; all.size /= 2) {
        all.count = (query->count / all.size) + (query->count % all.size != 0);
        all.room_bytes = place_chunk(&all, 0, NULL);
        if (all.room_bytes <= most || all.size == 1) {
            return all;
        }
    }
}

static bool run_chunks(bxw_call *call, const bxw_query *query) {
    chunks all = cut(call, query);
    if (all.room_bytes) {
        return stream_chunks(&all);
    }
    bool going = true;
    for (int64_t index = 0; going && index < all.count; index++) {
        going = search_chunk(&all, index);
        place_chunk(&all, index + 1, NULL);
    }
    return going;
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
    call->stoppable = true;
    return choose_search(call, query) && check(call, query) && run_chunks(call, query);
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
