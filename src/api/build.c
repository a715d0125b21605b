// Builds trees, one or many at a time.
#include <inttypes.h>

#include "api/geometry.h"
#include "api/saved/hierarchy.h"
#include "boxwood/part.h"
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
    uint32_t count, each; // trees, and geometries in each
    bxw_build_options options;
    bxw_plan plan;
    const bxw_hierarchy *hierarchy;
    bool saved, far; // as in the request
    const bxw_origin *origin;
    int64_t *allowance;
    bxw_store *store;
    bxw_tree *trees;
    bxw_site *sites; // those of the small meshes first
    uint32_t small_count;
    bxw_part *parts;
    size_t part_count;
    int mark;            // the call's scratch before the build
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

static const bxw_geometry *geometries_of(const builder *work, uint32_t index) {
    return work->each ? work->geometries + ((size_t)index * work->each) : NULL;
}

static int64_t capacity_of(int64_t capacity, int64_t count) {
    return capacity ? capacity : count;
}

static void ration_room(const builder *work, const bxw_totals *totals, bxw_site *site) {
    const int64_t spare =
        (site->face_capacity - totals->primitives) + (site->vertex_capacity - totals->rows);
    if (spare <= *work->allowance) {
        *work->allowance -= spare;
        return;
    }
    work->store->face_room = site->face_capacity;
    work->store->vertex_room = site->vertex_capacity;
    site->face_capacity = (uint32_t)totals->primitives;
    site->vertex_capacity = (uint32_t)totals->rows;
}

// All but the addresses. With a face capacity, any face may come to be a quad or have a radius.
static bool make_site(const builder *work, uint32_t index, bxw_site *site, uint32_t *traits) {
    bxw_call *call = work->call;
    const bxw_build_options *options = &work->options;
    const bxw_geometry *geometries = geometries_of(work, index);
    const bxw_totals totals = bxw_geometry_totals(geometries, work->each, NULL);
    const bool plain = bxw_geometry_is_plain(geometries, work->each);
    const int64_t halves = totals.traits & BXW_TRAIT_QUADS ? 2 : 1;
    if (!check_capacity(call, "face_capacity", options->face_capacity, totals.faces,
                        bxw_face_limit(&work->plan) / halves)) {
        return false;
    }
    const int64_t added =
        capacity_of(options->face_capacity * totals.added_rows, totals.rows - totals.vertices);
    if (!check_capacity(call, "vertex_capacity", options->vertex_capacity, totals.vertices,
                        BXW_MAX_VERTICES - added)) {
        return false;
    }
    const uint32_t capacity =
        (uint32_t)capacity_of(options->face_capacity * halves, totals.primitives);
    const int64_t rows = capacity_of(options->vertex_capacity, totals.vertices) + added;
    *site = (bxw_site){
        .count = (uint32_t)totals.primitives,
        .face_capacity = capacity,
        .vertex_capacity = (uint32_t)(rows < BXW_MAX_VERTICES ? rows : BXW_MAX_VERTICES),
        .geometry_count = work->each,
        .flags = plain ? (uint8_t)geometries->flags : 0,
        .gathered = !plain,
        .precise = totals.precise,
        .framed = totals.precise || work->far,
    };
    if (work->allowance) {
        ration_room(work, &totals, site);
    }
    site->parts = (uint16_t)call->context->backend->team_parts(call->context, site->face_capacity);
    *traits = totals.traits | (work->plan.layout == BXW_LAYOUT_WIDE8 ? 0 : BXW_TRAIT_NOT_WIDE8);
    return true;
}

// Returns the faces of the plain meshes, or -1.
static int64_t check_meshes(builder *work) {
    int64_t total = 0;
    for (uint32_t k = 0; k < work->count; k++) {
        const bxw_geometry *geometries = geometries_of(work, k);
        if (!bxw_geometries_check(work->call, &work->plan, geometries, work->each)) {
            work->culprit = k;
            return -1;
        }
        const bool plain = bxw_geometry_is_plain(geometries, work->each);
        total += plain ? geometries->face_count : 0;
        work->part_count += plain ? 0 : work->each;
    }
    return total;
}

static void divide_handles(builder *work, bxw_arena *arena) {
    work->store = ARENA_TAKE(arena, bxw_store, 1);
    work->trees = ARENA_TAKE(arena, bxw_tree, work->count);
    work->sites = ARENA_TAKE(arena, bxw_site, work->count);
    work->parts = ARENA_TAKE(arena, bxw_part, work->part_count);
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
                               .trees = work->trees,
                               .sites = work->sites,
                               .face_capacity = work->options.face_capacity,
                               .vertex_capacity = work->options.vertex_capacity,
                               .handles = block,
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    bxw_context_retain(call->context);
    for (uint32_t k = 0; k < work->count; k++) {
        work->trees[k] = (bxw_tree){.store = work->store, .timed = work->options.timed};
    }
    return true;
}

static bool make_sites(builder *work, int64_t total) {
    for (uint32_t k = 0, first_large = work->count; k < work->count; k++) {
        bxw_site site;
        uint32_t traits = 0;
        if (!make_site(work, k, &site, &traits)) {
            work->culprit = k;
            return false;
        }
        const bool small = work->count > 1 && !site.gathered &&
                           (site.count <= SMALL_FACES || site.count <= total / SHARES);
        bxw_tree *tree = &work->trees[k];
        tree->site = &work->sites[small ? work->small_count++ : --first_large];
        *tree->site = site;
        tree->traits = (uint8_t)traits;
        if (site.gathered && work->each) {
            tree->parts = work->parts;
            work->parts += work->each;
        }
    }
    work->store->small_count = work->small_count;
    return true;
}

// A wide tree needs about half of its worst case, so one that is not meant for rebuilds gives the
// rest back.
static bool shrinks(const builder *work) {
    return work->count == 1 && bxw_layout_is_wide(work->plan.layout) && !work->options.deferred &&
           (!work->options.face_capacity || work->store->face_room);
}

// Whether a site needs just what the one before it does, as the meshes of one call often do.
static bool same_size(const bxw_site *sites, uint32_t index) {
    const bxw_site *own = &sites[index];
    const bxw_site *before = index ? own - 1 : NULL;
    return before && own->count == before->count && own->face_capacity == before->face_capacity &&
           own->vertex_capacity == before->vertex_capacity && own->precise == before->precise &&
           own->framed == before->framed && own->gathered == before->gathered;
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
    size_t bytes = 0;
    for (uint32_t k = 0; k < work->count; k++) {
        bytes = same_size(work->sites, k) ? bytes : site_divide_tree(&work->sites[k], &job);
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

static void place_small(builder *work, bxw_arena *arena, bxw_port *port) {
    for (uint32_t k = 0; k < work->count; k++) {
        if (is_small(work, k)) {
            bxw_geometry_place(work->call->context, &work->geometries[k],
                               &work->trees[k].site->mesh, arena, port);
        }
    }
}

// Their host arrays go to the device together.
static bool open_small(builder *work) {
    bxw_arena arena = {0};
    place_small(work, &arena, NULL);
    if (!arena.used) {
        return true;
    }
    arena = (bxw_arena){.base = bxw_scratch(work->call, BXW_MEMORY_DEVICE, arena.used)};
    bxw_port *port = bxw_cuda_bus.open(work->call, false);
    place_small(work, &arena, port);
    return port && bxw_cuda_bus.close(port);
}

static bool build_small(builder *work, double *phase_ms) {
    bxw_call *call = work->call;
    bxw_build_job job = {.plan = work->plan};
    bxw_arena arena = {0};
    ARENA_TAKE(&arena, bxw_site, work->small_count);
    bool framed = false;
    size_t bytes = 0;
    for (uint32_t k = 0; k < work->small_count; k++) {
        bytes = same_size(work->sites, k) ? bytes : site_divide_scratch(&work->sites[k], 1, &job);
        work->offsets[k] = arena.used;
        arena.used += bytes;
        framed |= work->sites[k].framed;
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
           bxw_run_builds(call, many, framed, phase_ms);
}

static bool build_large(builder *work, uint32_t index, double *phase_ms) {
    bxw_call *call = work->call;
    bxw_site *site = work->trees[index].site;
    site->scratch =
        bxw_scratch(call, BXW_MEMORY_DEVICE, bxw_scratch_bytes(call->context, &work->plan, site));
    const bxw_geometry *geometries = geometries_of(work, index);
    const double *origin = work->origin && site->framed ? work->origin->position : NULL;
    return site->scratch &&
           (site->gathered ? bxw_geometries_gather(call, &work->trees[index], geometries, false)
                           : bxw_geometry_open(call, geometries, &site->mesh)) &&
           (work->hierarchy ? bxw_hierarchy_restore(call, &work->plan, site, work->hierarchy)
                            : bxw_run_build(call, &work->plan, site, origin, phase_ms));
}

static bool run_builds(builder *work) {
    double *phase_ms = work->options.timed ? work->store->phase_ms : NULL;
    bool going = !work->small_count || build_small(work, phase_ms);
    for (uint32_t k = 0; k < work->count && going; k++) {
        bxw_call_rewind(work->call, work->mark);
        going = is_small(work, k) || build_large(work, k, phase_ms);
    }
    bxw_call_rewind(work->call, work->mark);
    return going;
}

// Gives an origin to each float32 mesh that is far from zero, and returns whether there was one.
// The hooks of procedural faces may count on the caller's frame.
static bool frame_far_meshes(builder *work, const bxw_report *reports) {
    bool found = false;
    for (uint32_t k = 0; k < work->count && !work->saved && !work->origin; k++) {
        const bxw_tree *tree = &work->trees[k];
        const bool hooked =
            (tree->traits & (BXW_TRAIT_PROCEDURAL | BXW_TRAIT_TETRAHEDRA)) == BXW_TRAIT_PROCEDURAL;
        if (!tree->site->framed && !hooked && far_is_elected(&reports[tree->site - work->sites])) {
            tree->site->framed = found = true;
        }
    }
    return found;
}

static void release_data(builder *work) {
    bxw_store *store = work->store;
    bxw_call_rewind(work->call, work->mark);
    bxw_release(store->context, store->nodes);
    bxw_release(store->context, store->data);
    store->nodes = store->data = (bxw_block){0};
    store->node_capacity = 0;
    for (uint32_t k = 0; k < work->count; k++) {
        work->sites[k].data = work->sites[k].scratch = NULL;
    }
}

// Waits for the builds, and reports their faults. Only now is it known which meshes are far, so
// with one of those all are built again.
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
    if (frame_far_meshes(work, reports)) {
        release_data(work);
        return allocate_data(work) && run_builds(work) && settle(work);
    }
    return !shrinks(work) || bxw_tree_move_nodes(call, work->trees, reports->node_count);
}

int64_t bxw_build_trees(bxw_call *call, const bxw_request *request, bxw_tree **trees) {
    builder work = {.call = call,
                    .geometries = request->geometries,
                    .count = request->tree_count,
                    .each = request->geometries_each,
                    .options = request->options,
                    .plan = request->plan,
                    .hierarchy = request->hierarchy,
                    .saved = request->saved,
                    .far = request->far,
                    .origin = request->origin,
                    .allowance = request->allowance,
                    .mark = call->block_count,
                    .culprit = -1};
    const int64_t total = check_meshes(&work);
    if (total < 0 || !work.count || !make_handles(&work)) {
        return work.culprit;
    }
    call->stoppable = true;
    const bool built = make_sites(&work, total) && allocate_data(&work) && run_builds(&work) &&
                       (work.options.deferred || settle(&work));
    for (uint32_t k = 0; k < work.count; k++) {
        if (built) {
            trees[k] = &work.trees[k];
        } else {
            bxw_tree_destroy(&work.trees[k]);
        }
    }
    return work.culprit;
}

static int64_t build(bxw_call *call, bxw_request request, const bxw_build_options *options,
                     bxw_tree **trees) {
    request.options = options ? *options : bxw_build_defaults();
    return bxw_plan_make(call, &request.options, &request.plan)
               ? bxw_build_trees(call, &request, trees)
               : -1;
}

bxw_status bxw_tree_build_joined(bxw_context *context, const bxw_geometry *geometries,
                                 int64_t count, const bxw_build_options *options, bxw_tree **tree,
                                 bxw_error *error) {
    bxw_call call;
    if (tree) {
        *tree = NULL;
    }
    if (bxw_call_begin(&call, context, error) &&
        bxw_check_count(&call, "count", count, BXW_MAX_GEOMETRIES) &&
        (!count || bxw_require(&call, geometries, "geometry")) &&
        bxw_require(&call, (const void *)tree, "tree")) {
        build(&call,
              (bxw_request){
                  .geometries = geometries, .tree_count = 1, .geometries_each = (uint32_t)count},
              options, tree);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_build(bxw_context *context, const bxw_geometry *geometry,
                          const bxw_build_options *options, bxw_tree **tree, bxw_error *error) {
    return bxw_tree_build_joined(context, geometry, 1, options, tree, error);
}

static bool check_part(bxw_call *call, const bxw_build_options *options, const bxw_origin *origin) {
    const double *at = origin->position;
    // A mesh's own origin lies within three times its coordinates.
    const bool in_range = bxw_in_range64(bxw_scale64(bxw_vec_make64(at[0], at[1], at[2]), 0.25));
    return (in_range || bxw_fail(call, BXW_ERROR_ARGUMENT, "the origin is NaN or too far")) &&
           (!options || !options->deferred ||
            bxw_fail(call, BXW_ERROR_ARGUMENT, "the build of a part cannot be deferred"));
}

bxw_status bxw_tree_build_part(bxw_context *context, const bxw_geometry *geometry,
                               const bxw_build_options *options, bxw_origin origin, bxw_tree **tree,
                               bxw_error *error) {
    bxw_call call;
    if (tree) {
        *tree = NULL;
    }
    origin = origin.present ? origin : (bxw_origin){0};
    if (bxw_call_begin(&call, context, error) && bxw_require(&call, geometry, "geometry") &&
        bxw_require(&call, (const void *)tree, "tree") && check_part(&call, options, &origin)) {
        build(&call,
              (bxw_request){.geometries = geometry,
                            .tree_count = 1,
                            .geometries_each = 1,
                            .far = origin.present,
                            .origin = &origin},
              options, tree);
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
        const int64_t culprit = build(&call,
                                      (bxw_request){.geometries = geometries,
                                                    .tree_count = (uint32_t)count,
                                                    .geometries_each = 1},
                                      options, trees);
        if (culprit >= 0) {
            bxw_blame(&call, "mesh", culprit);
        }
    }
    return bxw_call_end(&call);
}
