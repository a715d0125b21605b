// What a tree and its build need of memory, and where each array lies.
#include "api/tree.h"
#include "build/stages.h"

size_t bxw_node_bytes(bxw_layout layout) {
    static const size_t bytes[] = {
        [BXW_LAYOUT_BINARY] = sizeof(bxw_binary_node),
        [BXW_LAYOUT_WIDE4] = sizeof(bxw_wide4_node),
        [BXW_LAYOUT_WIDE8] = sizeof(bxw_wide8_node),
        [BXW_LAYOUT_COMPACT] = sizeof(bxw_compact_node),
    };
    return bytes[layout];
}

size_t bxw_node_limit(const bxw_tree *tree) {
    const bxw_plan *plan = &tree->job->plan;
    if (plan->layout == BXW_LAYOUT_BINARY) {
        return bxw_umax(tree->face_capacity, 1);
    }
    return plan->layout == BXW_LAYOUT_COMPACT ? layered_node_limit(plan, tree->face_capacity)
                                              : collapse_node_limit(plan, tree->face_capacity);
}

static void divide_mesh(bxw_tree *tree, bxw_arena *arena) {
    bxw_build_job *job = tree->job;
    const bool compact = job->plan.layout == BXW_LAYOUT_COMPACT;
    const bool precise = tree->vertex_type == BXW_FLOAT64;
    const size_t start = arena->used;
    if (!job->plan.borrow && (compact || precise)) {
        const size_t vertex_bytes = precise ? sizeof(bxw_vec64) : sizeof(bxw_vec);
        job->kept_vertices = arena_take(arena, vertex_bytes * tree->vertex_capacity);
        job->kept_indices = ARENA_TAKE(arena, uint32_t, compact ? 3ULL * tree->face_capacity : 0);
    }
    job->mesh.origin = precise && job->header ? &job->header->origin : NULL;
    tree->mesh_bytes = compact ? arena->used - start : 0;
}

void bxw_divide_tree(bxw_tree *tree, bxw_arena *arena) {
    bxw_build_job *job = tree->job;
    const bxw_layout layout = job->plan.layout;
    const size_t count = tree->face_capacity;
    const size_t start = arena->used;
    job->header = ARENA_TAKE(arena, bxw_header, 1);
    if (!tree->node_block.pointer) {
        tree->node_capacity = bxw_node_limit(tree);
        job->nodes = arena_take(arena, tree->node_capacity * bxw_node_bytes(layout));
    }
    if (layout == BXW_LAYOUT_COMPACT || tree->vertex_type == BXW_FLOAT64) {
        const uint32_t parts =
            tree->context->backend->team_parts(tree->context, tree->face_capacity);
        tree->refit_team = arena_take(arena, parts * sizeof(bxw_box));
    }
    if (layout != BXW_LAYOUT_COMPACT) {
        job->records = ARENA_TAKE(arena, bxw_record, count);
        job->faces = ARENA_TAKE(arena, uint32_t, count);
    }
    if (layout == BXW_LAYOUT_BINARY) {
        job->binary = job->nodes;
        job->items = job->faces;
        job->joints = ARENA_TAKE(arena, uint32_t, count);
        job->seats = ARENA_TAKE(arena, uint32_t, 2 * count);
    }
    divide_mesh(tree, arena);
    tree->data_bytes = arena->used - start - tree->mesh_bytes;
}

// The most that any stage of the plan divides.
static size_t stage_bytes(const bxw_plan *plan, uint32_t count) {
    bxw_arena arenas[5] = {0};
    order_divide(&(order_state){0}, &arenas[0], count);
    if (plan->builder == BXW_BUILDER_SAH) {
        sah_divide(&arenas[1], count);
    } else if (plan->builder == BXW_BUILDER_LAYERED) {
        layered_divide(&(layered_state){0}, &arenas[1], count);
    } else if (plan->builder == BXW_BUILDER_PLOC && plan->radius > PLOC_KEPT) {
        ploc_round_divide(&arenas[1], count);
    } else if (plan->builder == BXW_BUILDER_PLOC) {
        ploc_climb_divide(&arenas[1], count);
    }
    reinsert_divide(&arenas[2], plan->improve ? count : 0);
    budget_divide(&arenas[3], plan->improve ? count : 0);
    flatten_divide(&arenas[4], count);
    size_t most = 0;
    for (size_t k = 0; k < BXW_LENGTH(arenas); k++) {
        most = arenas[k].used > most ? arenas[k].used : most;
    }
    return most;
}

void bxw_divide_scratch(const bxw_context *context, const bxw_tree *tree, uint32_t count,
                        bxw_build_job *job, bxw_arena *arena) {
    const bxw_layout layout = job->plan.layout;
    const size_t parts = context->backend->team_parts(context, count);
    job->team = ARENA_TAKE(arena, uint32_t, parts *BXW_TEAM_WORDS);
    job->flags = ARENA_TAKE(arena, uint32_t, BXW_FLAG_COUNT);
    if (layout != BXW_LAYOUT_BINARY) {
        job->items = ARENA_TAKE(arena, uint32_t, count);
    }
    if (bxw_layout_is_wide(layout)) {
        job->joints = ARENA_TAKE(arena, uint32_t, count);
        job->binary = ARENA_TAKE(arena, bxw_binary_node, bxw_umax(count, 1));
        job->seats = ARENA_TAKE(arena, uint32_t, job->plan.improve ? 2ULL * count : 0);
    }
    // The records are written last, so until then their memory is free.
    const size_t bytes = stage_bytes(&job->plan, count);
    const bool fits = tree && job->plan.layout != BXW_LAYOUT_COMPACT &&
                      bytes <= tree->face_capacity * sizeof(bxw_record);
    job->stage = fits ? (char *)job->records : arena_take(arena, bytes);
}

bool bxw_move_nodes(bxw_call *call, bxw_tree *tree, size_t capacity) {
    const size_t node_bytes = bxw_node_bytes(tree->job->plan.layout);
    const size_t kept = capacity < tree->node_capacity ? capacity : tree->node_capacity;
    // The tree's own context frees the block, so it must allocate it.
    bxw_call home;
    bxw_call_init(&home, call->error);
    home.context = tree->context;
    bxw_block block;
    if (!bxw_allocate(&home, &block, BXW_MEMORY_DEVICE, capacity * node_bytes) ||
        (tree->context != call->context && !tree->context->backend->wait(&home))) {
        call->status = home.status;
        bxw_release(tree->context, block);
        return false;
    }
    if (!bxw_copy_now(call, block.pointer, tree->job->nodes, kept * node_bytes)) {
        bxw_release(tree->context, block);
        return false;
    }
    bxw_release(tree->context, tree->node_block);
    tree->node_block = block;
    tree->node_capacity = capacity;
    tree->job->nodes = block.pointer;
    return true;
}
