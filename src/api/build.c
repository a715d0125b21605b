// Builds trees, one or many at a time.
#include <inttypes.h>
#include <stdio.h>

#include "api/tree.h"
#include "build/site.h"

enum {
    // A mesh is built beside others, by one part of the team, if it has no more faces than this or
    // than one such share of all. Any other gets the whole team.
    SMALL_FACES = 4096,
    SHARES = 128,
};

typedef struct builder {
    bxw_call *call;
    const bxw_geometry *geometries;
    uint32_t count;
    bxw_build_options options;
    bxw_plan plan;
    bxw_store *store;
    bxw_tree *trees;
    bxw_site *sites; // those of the small meshes first
    uint32_t small_count;
    size_t *offsets;     // of each site in a block that is being laid out
    bxw_report *reports; // on the device

    int64_t culprit; // the mesh that a failure is about, or -1
} builder;

static bool check_capacity(bxw_call *call, const char *name, int64_t capacity, int64_t count,
                           int64_t limit) {
    return !capacity || (capacity >= count && capacity <= limit) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "%s is %" PRId64 "; it must be from the mesh's %" PRId64 " to %" PRId64, name,
                    capacity, count, limit);
}

static bool check_meshes(builder *work) {
    bxw_call *call = work->call;
    for (work->culprit = 0; work->culprit < work->count; work->culprit++) {
        const bxw_geometry *geometry = &work->geometries[work->culprit];
        if (!bxw_geometry_check(call, &work->plan, geometry) ||
            !check_capacity(call, "face_capacity", work->options.face_capacity,
                            geometry->face_count, bxw_face_limit(&work->plan)) ||
            !check_capacity(call, "vertex_capacity", work->options.vertex_capacity,
                            geometry->vertex_count, BXW_MAX_VERTICES)) {
            return false;
        }
    }
    work->culprit = -1;
    return true;
}

static uint32_t capacity_of(int64_t capacity, int64_t count) {
    return (uint32_t)(capacity ? capacity : count);
}

static void divide_handles(builder *work, bxw_arena *arena) {
    work->store = ARENA_TAKE(arena, bxw_store, 1);
    work->trees = ARENA_TAKE(arena, bxw_tree, work->count);
    work->sites = ARENA_TAKE(arena, bxw_site, work->count);
    work->offsets = ARENA_TAKE(arena, size_t, work->count);
}

static bool make_handles(builder *work) {
    bxw_call *call = work->call;
    bxw_block block;
    bxw_arena arena = {0};
    divide_handles(work, &arena);
    if (!bxw_allocate(call, &block, BXW_MEMORY_HOST, arena.used)) {
        return false;
    }
    divide_handles(work, &(bxw_arena){.base = block.pointer});
    *work->store = (bxw_store){.context = call->context,
                               .tree_count = work->count,
                               .references = work->count,
                               .plan = work->plan,
                               .handles = block};
    bxw_context_retain(call->context);
    int64_t total = 0;
    for (uint32_t k = 0; k < work->count; k++) {
        total += work->geometries[k].face_count;
    }
    for (uint32_t k = 0, first_large = work->count; k < work->count; k++) {
        const bxw_geometry *geometry = &work->geometries[k];
        const int64_t faces = geometry->face_count;
        const bool small = work->count > 1 && (faces <= SMALL_FACES || faces <= total / SHARES);
        const uint32_t capacity = capacity_of(work->options.face_capacity, faces);
        bxw_site *site = &work->sites[small ? work->small_count++ : --first_large];
        *site = (bxw_site){
            .count = (uint32_t)faces,
            .face_capacity = capacity,
            .vertex_capacity = capacity_of(work->options.vertex_capacity, geometry->vertex_count),
            .parts = (uint16_t)call->context->backend->team_parts(call->context, capacity),
            .precise = geometry->vertices.type == BXW_FLOAT64,
        };
        work->trees[k] = (bxw_tree){work->store, site, work->options.timed};
    }
    return true;
}

// A wide tree needs about half of its worst case, so one that is not meant for rebuilds gives the
// rest back.
static bool shrinks(const builder *work) {
    return work->count == 1 && bxw_layout_is_wide(work->plan.layout) && !work->options.deferred &&
           !work->options.face_capacity;
}

static bool allocate_data(builder *work) {
    bxw_call *call = work->call;
    if (shrinks(work) &&
        !bxw_tree_move_nodes(call, work->trees,
                             site_node_limit(&work->plan, work->sites->face_capacity))) {
        return false;
    }
    bxw_build_job job = {.plan = work->plan};
    bxw_arena arena = {0};
    ARENA_TAKE(&arena, bxw_report, work->count);
    for (uint32_t k = 0; k < work->count; k++) {
        const size_t bytes = site_divide_tree(&work->sites[k], &job);
        work->offsets[k] = arena.used;
        arena.used += bytes;
    }
    if (!bxw_allocate(call, &work->store->data, BXW_MEMORY_DEVICE, arena.used)) {
        return false;
    }
    work->reports = work->store->data.pointer;
    for (uint32_t k = 0; k < work->count; k++) {
        work->sites[k].report = &work->reports[k];
        work->sites[k].data = (char *)work->reports + work->offsets[k];
    }
    return true;
}

static bool is_small(const builder *work, uint32_t index) {
    return work->trees[index].site < work->sites + work->small_count;
}

static void pack_small(builder *work, bxw_arena *staging, char *target) {
    for (uint32_t k = 0; k < work->count; k++) {
        if (is_small(work, k)) {
            bxw_geometry_pack(work->call->context, &work->geometries[k], &work->trees[k].site->mesh,
                              staging, target);
        }
    }
}

// Their host arrays go to the device in one copy.
static bool open_small(builder *work) {
    bxw_call *call = work->call;
    bxw_arena staging = {0};
    pack_small(work, &staging, NULL);
    if (!staging.used) {
        return true;
    }
    char *target = bxw_scratch(call, BXW_MEMORY_DEVICE, staging.used);
    staging = (bxw_arena){.base = bxw_scratch(call, BXW_MEMORY_HOST, staging.used)};
    if (!target || !staging.base) {
        return false;
    }
    pack_small(work, &staging, target);
    return bxw_copy_now(call, target, staging.base, staging.used);
}

static bool build_small(builder *work, double *phase_ms) {
    bxw_call *call = work->call;
    bxw_build_job job = {.plan = work->plan};
    bxw_arena arena = {0};
    ARENA_TAKE(&arena, bxw_site, work->small_count);
    bool precise = false;
    for (uint32_t k = 0; k < work->small_count; k++) {
        work->offsets[k] = arena.used;
        arena.used += site_divide_scratch(&work->sites[k], 1, &job);
        precise |= work->sites[k].precise;
    }
    char *scratch = bxw_scratch(call, BXW_MEMORY_DEVICE, arena.used);
    if (!scratch || !open_small(work)) {
        return false;
    }
    for (uint32_t k = 0; k < work->small_count; k++) {
        work->sites[k].scratch = scratch + work->offsets[k];
    }
    const bxw_many_job many = {work->plan, (const bxw_site *)scratch, work->small_count, 0};
    return bxw_copy_now(call, scratch, work->sites, work->small_count * sizeof(bxw_site)) &&
           bxw_run_builds(call, many, precise, phase_ms);
}

static bool build_large(builder *work, uint32_t index, double *phase_ms) {
    bxw_call *call = work->call;
    bxw_site *site = work->trees[index].site;
    site->scratch =
        bxw_scratch(call, BXW_MEMORY_DEVICE, bxw_scratch_bytes(call->context, &work->plan, site));
    return site->scratch && bxw_geometry_open(call, &work->geometries[index], &site->mesh) &&
           bxw_run_build(call, &work->plan, site, phase_ms);
}

static bool run_builds(builder *work) {
    double *phase_ms = work->options.timed ? work->store->phase_ms : NULL;
    bool going = !work->small_count || build_small(work, phase_ms);
    for (uint32_t k = 0; k < work->count && going; k++) {
        bxw_call_rewind(work->call, 0);
        going = is_small(work, k) || build_large(work, k, phase_ms);
    }
    bxw_call_rewind(work->call, 0);
    return going;
}

// Waits for the builds, and reports their faults.
static bool settle(builder *work) {
    bxw_call *call = work->call;
    const size_t bytes = work->count * sizeof(bxw_report);
    bxw_report *reports = bxw_scratch(call, BXW_MEMORY_HOST, bytes);
    if (!reports || !bxw_copy_now(call, reports, work->reports, bytes)) {
        return false;
    }
    for (uint32_t k = 0; k < work->count; k++) {
        if (!bxw_check_report(call, &work->trees[k], &reports[work->trees[k].site - work->sites])) {
            work->culprit = k;
            return false;
        }
    }
    return !shrinks(work) || bxw_tree_move_nodes(call, work->trees, reports->node_count);
}

// Returns the mesh that a failure is about, or -1.
static int64_t build(bxw_call *call, const bxw_geometry *geometries, uint32_t count,
                     const bxw_build_options *options, bxw_tree **trees) {
    builder work = {.call = call, .geometries = geometries, .count = count, .culprit = -1};
    work.options = options ? *options : bxw_build_defaults();
    if (!bxw_plan_make(call, &work.options, &work.plan) || !check_meshes(&work) || !count ||
        !make_handles(&work)) {
        return work.culprit;
    }
    const bool built =
        allocate_data(&work) && run_builds(&work) && (work.options.deferred || settle(&work));
    for (uint32_t k = 0; k < count; k++) {
        if (built) {
            trees[k] = &work.trees[k];
        } else {
            bxw_tree_destroy(&work.trees[k]);
        }
    }
    return work.culprit;
}

bxw_status bxw_tree_build(bxw_context *context, const bxw_geometry *geometry,
                          const bxw_build_options *options, bxw_tree **tree, bxw_error *error) {
    bxw_call call;
    if (tree) {
        *tree = NULL;
    }
    if (bxw_call_begin(&call, context, error) && bxw_require(&call, geometry, "geometry") &&
        bxw_require(&call, (const void *)tree, "tree")) {
        build(&call, geometry, 1, options, tree);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_build_many(bxw_context *context, const bxw_geometry *geometries, int64_t count,
                               const bxw_build_options *options, bxw_tree **trees,
                               bxw_error *error) {
    bxw_call call;
    for (int64_t k = 0; trees && k < count && count <= BXW_MAX_FACES; k++) {
        trees[k] = NULL;
    }
    if (bxw_call_begin(&call, context, error) &&
        bxw_check_count(&call, "count", count, BXW_MAX_FACES) &&
        (!count || (bxw_require(&call, geometries, "geometries") &&
                    bxw_require(&call, (const void *)trees, "trees")))) {
        const int64_t culprit = build(&call, geometries, (uint32_t)count, options, trees);
        if (culprit >= 0 && error) {
            const bxw_error cause = *error;
            (void)snprintf(error->message, sizeof error->message, "mesh %" PRId64 ": %.220s",
                           culprit, cause.message);
        }
    }
    return bxw_call_end(&call);
}
