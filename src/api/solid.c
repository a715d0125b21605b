#include "api/solid.h"

#include "api/scene.h"
#include "boxwood/solid.h"

// Beyond this many edges, clusters are faster.
enum { MAX_EDGES = 512 };

// For a mesh of `count` faces.
static bxw_shell plan_shell(uint32_t count) {
    bxw_shell shell = {.edge_capacity = bxw_umin((count / 2) + 32, MAX_EDGES),
                       .face_count = count,
                       .bounds = bxw_atomic_box_make(bxw_box_empty())};
    for (uint32_t size = BXW_NONE; size > 1; shell.level_count++) {
        const uint32_t bits = cluster_span_bits(shell.level_count);
        size = (count + bxw_bits_below(bits)) >> bits;
        shell.level_firsts[shell.level_count + 1] = shell.level_firsts[shell.level_count] + size;
    }
    return shell;
}

// Returns the bytes of the data.
static size_t divide(const bxw_tree *tree, void *data, bxw_shell_job *job) {
    const uint32_t capacity = tree->site->face_capacity;
    const bxw_shell fullest = plan_shell(capacity);
    const uint32_t cluster_count = fullest.level_firsts[fullest.level_count];
    bxw_arena arena = {data, 0};
    *job = (bxw_shell_job){.data = (bxw_tree_data *)bxw_tree_view_of(tree).data,
                           .shell = ARENA_TAKE(&arena, bxw_shell, 1)};
    if (!tree->scene) {
        job->fresh = plan_shell(tree->site->count);
        job->fresh.first_record = bxw_tree_first_record(tree);
        job->fresh.has_solids = tree->traits & BXW_TRAIT_SOLIDS;
        job->fresh.edges = ARENA_TAKE(&arena, shell_edge, fullest.edge_capacity);
        job->fresh.clusters = ARENA_TAKE(&arena, shell_cluster, cluster_count);
        job->sums = ARENA_TAKE(&arena, unsigned long long, capacity);
    }
    return arena.used;
}

static bool fill(bxw_call *call, const bxw_tree *tree, const bxw_shell_handle *handle) {
    const uint32_t count = tree->site->count;
    bxw_shell_job job;
    divide(tree, handle->data.pointer, &job);
    if (tree->scene) {
        // The boxes of an opened instance need not hold its inside.
        job.fresh.edge_count = tree->scene->entry_count != count;
        return BXW_RUN(call, shell_begin, &job, 1) && BXW_RUN(call, shell_instance, &job, count);
    }
    bool going = bxw_clear(call, job.sums, 0, count * sizeof *job.sums) &&
                 BXW_RUN(call, shell_begin, &job, 1) && BXW_RUN(call, boundary_sum, &job, count) &&
                 BXW_RUN(call, boundary_list, &job, count);
    for (const uint32_t *firsts = job.fresh.level_firsts;
         going && job.level < job.fresh.level_count; job.level++) {
        going = BXW_RUN(call, cluster, &job, firsts[job.level + 1] - firsts[job.level]);
    }
    return going;
}

// Waits, so that any stream may use the shell as soon as the tree has it.
static bool make(bxw_call *call, bxw_tree *tree) {
    bxw_store *store = tree->store;
    bxw_shell_job job;
    bxw_shell_handle draft = {.next = store->shells};
    if (!bxw_tree_allocate(call, tree, &draft.own, BXW_MEMORY_HOST, sizeof draft) ||
        !bxw_tree_allocate(call, tree, &draft.data, BXW_MEMORY_DEVICE, divide(tree, NULL, &job)) ||
        !fill(call, tree, &draft) || !call->context->backend->wait(call)) {
        bxw_release(store->context, draft.data);
        bxw_release(store->context, draft.own);
        return false;
    }
    store->shells = draft.own.pointer;
    *store->shells = draft;
    __atomic_store_n(&tree->shell, store->shells, __ATOMIC_RELEASE);
    return true;
}

// Unless the caller has `asked` for it, a shell is not made where a graph would leave it stale.
static bool prepare(bxw_call *call, const bxw_tree *tree, bool asked) {
    if (bxw_shell_of(tree)) {
        return true;
    }
    if (call->context->backend->is_capturing(call->context) || (tree->captured && !asked)) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "winding numbers need bxw_tree_prepare_winding before a CUDA graph that "
                        "queries or changes the tree is captured");
    }
    bool going = true;
    for (uint32_t k = 0; tree->scene && k < tree->scene->held_count && going; k++) {
        going = !tree->scene->held[k] || prepare(call, tree->scene->held[k], asked);
    }
    pthread_mutex_lock(&tree->store->lock);
    going = going && (bxw_shell_of(tree) || make(call, (bxw_tree *)tree));
    pthread_mutex_unlock(&tree->store->lock);
    return going;
}

bool bxw_solid_prepare(bxw_call *call, const bxw_tree *tree) {
    return prepare(call, tree, false);
}

bool bxw_solid_renew(bxw_call *call, bxw_tree *tree) {
    return !tree->shell || make(call, tree);
}

bool bxw_solid_refresh(bxw_call *call, bxw_tree *tree) {
    if (tree->shell) {
        tree->shell->changed = true;
        return fill(call, tree, tree->shell);
    }
    tree->captured |= call->context->backend->is_capturing(call->context);
    return true;
}

bxw_status bxw_tree_prepare_winding(bxw_context *context, const bxw_tree *tree, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error)) {
        prepare(&call, tree, true);
    }
    return bxw_call_end(&call);
}
