// A tree's handle: its device, its arrays, its faults and its end.
#include "api/tree.h"

#include <inttypes.h>

#include "api/scene.h"
#include "api/solid.h"
#include "build/site.h"

static const char *device_name(bxw_device device) {
    return device.kind == BXW_DEVICE_CPU ? "cpu" : "cuda";
}

bool bxw_check_device(bxw_call *call, const bxw_context *home, const char *name) {
    const bxw_device there = home->options.device;
    const bxw_device here = call->context->options.device;
    return (there.kind == here.kind && there.index == here.index) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "the %s is on device %s:%d, but the context is on %s:%d", name,
                    device_name(there), there.index, device_name(here), here.index);
}

bool bxw_tree_call_begin(bxw_call *call, bxw_context *context, const bxw_tree *tree,
                         bxw_error *error) {
    return bxw_call_begin(call, context, error) && bxw_require(call, tree, "tree") &&
           bxw_check_device(call, tree->store->context, "tree");
}

bool bxw_check_even(bxw_call *call, uint32_t uneven) {
    return uneven == BXW_NONE ||
           bxw_fail(call, BXW_ERROR_GEOMETRY,
                    "instance %" PRIu32 " scales spheres, capsules or procedural faces "
                    "unevenly, so its world has no distances",
                    uneven);
}

bool bxw_check_not_scene(bxw_call *call, const bxw_tree *tree, const char *instead) {
    return !tree->scene ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "the tree is a scene; use %s", instead);
}

bxw_build_job bxw_site_job(const bxw_plan *plan, const bxw_site *site) {
    bxw_build_job job = {.plan = *plan};
    site_divide_tree(site, &job);
    return job;
}

bxw_build_job bxw_tree_job(const bxw_tree *tree) {
    bxw_build_job job = bxw_site_job(&tree->store->plan, tree->site);
    job.mesh = report_kept_mesh(&job);
    return job;
}

bxw_tree_data bxw_tree_data_of(const bxw_tree *tree) {
    bxw_tree_data data;
    if (tree->scene) {
        data = tree->scene->data;
    } else {
        const bxw_build_job job = bxw_site_job(&tree->store->plan, tree->site);
        data = report_tree_data(&job);
    }
    const bxw_shell_handle *shell = bxw_shell_of(tree);
    data.shell = shell ? shell->data.pointer : NULL;
    return data;
}

uint32_t bxw_tree_first_record(const bxw_tree *tree) {
    const bxw_plan *plan = &tree->store->plan;
    return plan->layout == BXW_LAYOUT_COMPACT ? layered_first_leaf(plan, tree->site->count) : 0;
}

bool bxw_tree_allocate(bxw_call *call, const bxw_tree *tree, bxw_block *block, bxw_memory memory,
                       size_t bytes) {
    bxw_context *caller = call->context;
    call->context = tree->store->context;
    const bool allocated = bxw_allocate(call, block, memory, bytes) &&
                           (caller == call->context || caller->backend->wait(call));
    call->context = caller;
    return allocated;
}

size_t bxw_tree_node_capacity(const bxw_tree *tree) {
    return tree->site->nodes ? tree->store->node_capacity
                             : site_node_limit(&tree->store->plan, tree->site->face_capacity);
}

bool bxw_tree_move_nodes(bxw_call *call, bxw_tree *tree, size_t capacity) {
    bxw_store *store = tree->store;
    const size_t node_bytes = bxw_node_bytes(store->plan.layout);
    const size_t kept = capacity < store->node_capacity ? capacity : store->node_capacity;
    const bxw_backend *backend = call->context->backend;
    bxw_block block;
    const bool allocated =
        bxw_tree_allocate(call, tree, &block, BXW_MEMORY_DEVICE, capacity * node_bytes);
    bxw_build_job job = {.plan = store->plan,
                         .count = (uint32_t)kept,
                         .header = (bxw_header *)bxw_tree_view_of(tree).data,
                         .nodes = block.pointer,
                         .stage = store->nodes.pointer};
    if (!allocated ||
        (kept && !(backend->stage(call, BXW_STAGE_relocate, &job) && backend->wait(call)))) {
        bxw_release(store->context, block);
        return false;
    }
    bxw_release(store->context, store->nodes);
    store->nodes = block;
    store->node_capacity = capacity;
    tree->site->nodes = block.pointer;
    return true;
}

bxw_part bxw_tree_part(const bxw_tree *tree, uint32_t index) {
    const bxw_site *site = tree->site;
    return tree->parts ? tree->parts[index]
                       : (bxw_part){.tag = bxw_tag_make(0, site->flags, BXW_SHAPE_TRIANGLES),
                                    .face_count = site->count,
                                    .vertex_count = site->mesh.vertex_count};
}

// The geometry that holds a primitive.
static bxw_part part_of(const bxw_tree *tree, uint32_t primitive) {
    bxw_part part = {.vertex_count = tree->site->mesh.vertex_count};
    for (uint32_t k = 0;
         tree->parts && k < tree->site->geometry_count && tree->parts[k].first <= primitive; k++) {
        part = tree->parts[k];
    }
    return part;
}

bool bxw_check_report(bxw_call *call, const bxw_tree *tree, const bxw_report *report) {
    const bool has_index = ~report->index_high != 0;
    if (!has_index && !~report->too_large) {
        return true;
    }
    const uint32_t primitive =
        (uint32_t)((has_index ? report->index_high : report->too_large) >> 32);
    const bxw_part part = part_of(tree, primitive);
    const uint32_t face = (primitive - part.first) / bxw_tag_halves(part.tag);
    const uint32_t vertex = (uint32_t)report->too_large - part.first_row;
    if (has_index) {
        bxw_fail(call, BXW_ERROR_GEOMETRY,
                 "face %" PRIu32 " uses vertex %" PRId64 ", but the mesh has %" PRIu32 " vertices",
                 face, (int64_t)(report->index_high << 32 | (uint32_t)report->index_low),
                 part.vertex_count);
    } else if (vertex < part.vertex_count) {
        bxw_fail(call, BXW_ERROR_GEOMETRY,
                 "face %" PRIu32 " uses vertex %" PRIu32
                 ", which is beyond the coordinate limit of %g",
                 face, vertex, BXW_MAX_COORDINATE);
    } else {
        bxw_fail(call, BXW_ERROR_GEOMETRY,
                 "face %" PRIu32 " has a radius beyond the coordinate limit of %g", face,
                 BXW_MAX_COORDINATE);
    }
    return tree->site->geometry_count > 1 &&
           bxw_blame(call, "geometry", bxw_tag_geometry(part.tag));
}

bxw_status bxw_tree_check(bxw_context *context, const bxw_tree *tree, bxw_error *error) {
    bxw_call call;
    bxw_report report;
    if (bxw_tree_call_begin(&call, context, tree, error) && context->backend->wait(&call) &&
        !tree->scene && bxw_copy_now(&call, &report, tree->site->report, sizeof report)) {
        bxw_check_report(&call, tree, &report);
    }
    return bxw_call_end(&call);
}

bxw_tree *bxw_tree_retain(const bxw_tree *tree) {
    __atomic_fetch_add(&tree->store->references, 1, __ATOMIC_RELAXED);
    return (bxw_tree *)tree;
}

void bxw_tree_destroy(bxw_tree *tree) {
    if (!tree || __atomic_sub_fetch(&tree->store->references, 1, __ATOMIC_ACQ_REL)) {
        return;
    }
    const bxw_scene *scene = tree->scene;
    for (uint32_t k = 0; scene && k < scene->held_count + scene->world_tree_count; k++) {
        bxw_tree_destroy(k < scene->held_count ? scene->held[k]
                                               : scene->worlds[k - scene->held_count]);
    }
    bxw_store *store = tree->store;
    for (const bxw_shell_handle *shell = store->shells; shell;) {
        const bxw_block blocks[] = {shell->parts, shell->data, shell->own};
        shell = shell->next;
        bxw_context_retain(store->context);
        bxw_release_with_context(store->context, blocks, BXW_LENGTH(blocks));
    }
    for (uint32_t k = 0; k < store->tree_count; k++) {
        bxw_release(store->context, store->trees[k].labels);
    }
    pthread_mutex_destroy(&store->lock);
    const bxw_block blocks[] = {store->nodes, store->grown, store->data, store->handles};
    bxw_release_with_context(store->context, blocks, BXW_LENGTH(blocks));
}
