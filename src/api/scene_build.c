// Builds a scene. The host sorts the instances into worlds, the device boxes them, and each world
// gets an ordinary tree over its boxes.
#include <inttypes.h>

#include "api/scene.h"
#include "api/views.h"
#include "build/origin.h"

enum { MAX_ENTRIES = 1 << 28, MAX_OPEN_LEVELS = 2, MAX_HEIGHT = 64 };
enum { TREE_INDEX, ID, MASK, WORLD, GROUP, OPEN_LEVELS, COLUMN_COUNT };

typedef struct planner {
    bxw_call *call;
    const bxw_instances *input;
    uint32_t count;
    bxw_build_options options;
    bxw_array columns[COLUMN_COUNT]; // on the host
    uint32_t world_count, entry_count, traits;
    int nesting, height;
    bool precise, framed;
    bxw_tree *tree;

    // The start of the scene's data, as the host makes it, up to `image_bytes`.
    size_t image_bytes;
    bxw_header *header;
    bxw_instance *instances;
    uint32_t *entries;
    bxw_world *worlds;
} planner;

static int64_t column_of(const planner *work, int column, uint32_t index) {
    if (work->columns[column].data) {
        return bxw_array_integer(&work->columns[column], index, 0);
    }
    const int64_t defaults[] = {index, index, 255, -1, -1, 0};
    return defaults[column];
}

// NULL for a procedural instance.
static const bxw_tree *tree_of(const planner *work, uint32_t index) {
    const int64_t place = column_of(work, TREE_INDEX, index);
    return place < 0 ? NULL : work->input->trees[place];
}

// A binary root has one child, and a scene no one root.
static uint32_t levels_of(const planner *work, uint32_t index) {
    const bxw_tree *tree = tree_of(work, index);
    return tree && !tree->scene && tree->store->plan.layout != BXW_LAYOUT_BINARY
               ? (uint32_t)column_of(work, OPEN_LEVELS, index)
               : 0;
}

static bool fetch_columns(planner *work) {
    const bxw_instances *input = work->input;
    const struct {
        const char *name;
        bxw_view view;
        int64_t least, most;
    } columns[] = {
        {"tree_indices", input->tree_indices, -1, input->tree_count - 1},
        {"ids", input->ids, 0, BXW_MAX_INSTANCES - 1},
        {"masks", input->masks, 0, 255},
        {"worlds", input->worlds, -1, BXW_MAX_WORLDS - 1},
        {"groups", input->groups, -1, INT32_MAX},
        {"open_levels", input->open_levels, 0, MAX_OPEN_LEVELS},
    };
    for (int k = 0; k < COLUMN_COUNT; k++) {
        const bxw_binding binding = {columns[k].name, columns[k].view,   1,
                                     BXW_KIND_INDEX,  BXW_ROLE_OPTIONAL, &work->columns[k]};
        if (!bxw_binding_fetch(work->call, &binding, work->count)) {
            return false;
        }
        for (uint32_t index = 0; index < work->count; index++) {
            const int64_t value = column_of(work, k, index);
            if (value < columns[k].least || value > columns[k].most) {
                return bxw_fail(work->call, BXW_ERROR_GEOMETRY,
                                "instance %" PRIu32 " has %" PRId64
                                " in %s, but the limits are %" PRId64 " and %" PRId64,
                                index, value, columns[k].name, columns[k].least, columns[k].most);
            }
        }
    }
    return true;
}

static bool survey(planner *work) {
    work->nesting = work->height = 1;
    for (int64_t k = 0; k < work->input->tree_count; k++) {
        const bxw_scene *scene = work->input->trees[k]->scene;
        work->height = bxw_imax(work->height, scene ? scene->height + 1 : 1);
    }
    if (work->height > MAX_HEIGHT) {
        return bxw_fail(work->call, BXW_ERROR_GEOMETRY,
                        "scenes would hold each other more than %d deep", MAX_HEIGHT);
    }
    for (uint32_t index = 0; index < work->count; index++) {
        const bxw_tree *tree = tree_of(work, index);
        if (tree && tree->nesting == BXW_MAX_NESTING) {
            return bxw_fail(work->call, BXW_ERROR_GEOMETRY,
                            "instance %" PRIu32 " would make a nesting of %d, but the limit is %d",
                            index, BXW_MAX_NESTING + 1, BXW_MAX_NESTING);
        }
        work->entry_count += 1U << (3 * levels_of(work, index));
        if (work->entry_count > MAX_ENTRIES) {
            return bxw_fail(work->call, BXW_ERROR_GEOMETRY,
                            "with instance %" PRIu32 ", open_levels passes the limit of %d boxes",
                            index, MAX_ENTRIES);
        }
        work->nesting = bxw_imax(work->nesting, tree ? tree->nesting + 1 : 1);
        work->traits |=
            tree ? tree->traits : bxw_tag_traits(bxw_tag_make(0, 0, BXW_SHAPE_PROCEDURAL));
        work->precise |= tree && tree->site->precise;
        work->framed |= tree && tree->site->framed;
        work->world_count =
            bxw_umax(work->world_count, (uint32_t)(column_of(work, WORLD, index) + 1));
    }
    return true;
}

static bool check(planner *work, bxw_plan *plan) {
    bxw_call *call = work->call;
    const bxw_instances *input = work->input;
    bxw_build_options *options = &work->options;
    if (options->builder == BXW_BUILDER_LAYERED ||
        (options->layout && options->layout != BXW_LAYOUT_WIDE8) || options->max_leaf_size ||
        options->cost_limit != 0 || options->pairing == BXW_PAIRING_ON || options->has_bounds ||
        options->face_capacity || options->vertex_capacity || options->deferred || options->timed) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "a scene's layout is wide8, and its options are quality, builder (lbvh, "
                        "ploc or sah), search_radius and bin_count");
    }
    options->layout = BXW_LAYOUT_WIDE8;
    options->pairing = BXW_PAIRING_OFF;
    options->max_leaf_size = 1;
    options->deferred = true;
    bool valid = bxw_plan_make(call, options, plan) &&
                 bxw_check_count(call, "count", input->count, BXW_MAX_INSTANCES) &&
                 bxw_check_count(call, "tree_count", input->tree_count, INT32_MAX) &&
                 (!input->tree_count || bxw_require(call, (const void *)input->trees, "trees"));
    for (int64_t k = 0; k < input->tree_count && valid; k++) {
        valid = input->trees[k]
                    ? bxw_check_device(call, input->trees[k]->store->context, "tree")
                    : bxw_fail(call, BXW_ERROR_ARGUMENT, "trees[%" PRId64 "] is NULL", k);
    }
    work->count = (uint32_t)input->count;
    return valid && fetch_columns(work) && survey(work);
}

// A scene's handles, in one block with its two lists of trees.
typedef struct handles {
    bxw_tree tree;
    bxw_store store;
    bxw_site site;
    bxw_scene scene;
    bxw_tree *lists[];
} handles;

static bool hold_trees(planner *work) {
    bxw_scene *scene = work->tree->scene;
    for (; scene->held_count < work->input->tree_count; scene->held_count++) {
        scene->held[scene->held_count] = bxw_tree_retain(work->input->trees[scene->held_count]);
    }
    scene->sole = work->count == 1 ? tree_of(work, 0) : NULL;
    bool wants_box = false;
    for (uint32_t index = 0; index < work->count; index++) {
        wants_box |= !tree_of(work, index);
    }
    if (wants_box) {
        static const float corners[2][3] = {{-1, -1, -1}, {1, 1, 1}};
        const bxw_geometry box = {.vertices = bxw_host_view(corners, BXW_FLOAT32, 3),
                                  .vertex_count = 2,
                                  .face_count = 1,
                                  .shape = BXW_SHAPE_PROCEDURAL};
        work->call->status = bxw_tree_build(work->call->context, &box, NULL,
                                            &scene->held[scene->held_count++], work->call->error);
    }
    return work->call->status == BXW_OK;
}

static bool make_handle(planner *work, const bxw_plan *plan) {
    const size_t held_room = (size_t)work->input->tree_count + 1;
    bxw_block block;
    if (!bxw_allocate(work->call, &block, BXW_MEMORY_HOST,
                      sizeof(handles) +
                          ((held_room + work->world_count + 1) * sizeof(bxw_tree *)))) {
        return false;
    }
    handles *own = block.pointer;
    bxw_tree *tree = work->tree = &own->tree;
    *tree = (bxw_tree){.store = &own->store, .site = &own->site, .scene = &own->scene};
    *tree->scene = (bxw_scene){.entry_count = work->entry_count,
                               .held = own->lists,
                               .tree_count = (uint32_t)work->input->tree_count,
                               .height = work->height,
                               .worlds = own->lists + held_room};
    *tree->store = (bxw_store){.context = work->call->context,
                               .tree_count = 1,
                               .references = 1,
                               .plan = *plan,
                               .trees = tree,
                               .handles = block,
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    *tree->site =
        (bxw_site){.count = work->count, .precise = work->precise, .framed = work->framed};
    tree->traits = (uint8_t)work->traits;
    tree->nesting = (uint8_t)work->nesting;
    bxw_context_retain(work->call->context);
    return hold_trees(work);
}

// Points the planner's arrays into a block.
static bxw_arena divide_image(planner *work, char *base) {
    bxw_arena arena = {0};
    arena.base = base;
    work->header = ARENA_TAKE(&arena, bxw_header, 1);
    work->instances = ARENA_TAKE(&arena, bxw_instance, work->count);
    work->entries = ARENA_TAKE(&arena, uint32_t, work->entry_count);
    work->worlds = ARENA_TAKE(&arena, bxw_world, work->world_count + 1);
    work->image_bytes = arena.used;
    return arena;
}

// Returns the bytes.
static size_t divide_data(planner *work, char *base) {
    const bxw_context *context = work->call->context;
    bxw_scene *scene = work->tree->scene;
    bxw_arena arena = divide_image(work, base);
    scene->job = (bxw_build_job){.count = work->count, .header = work->header};
    scene->job.mesh.origin = work->framed && base ? &work->header->origin : NULL;
    scene->job.scene.instances = work->instances;
    scene->job.scene.entries = work->entries;
    scene->job.scene.boxes = ARENA_TAKE(&arena, bxw_triangle, work->entry_count);
    scene->job.scene.uneven =
        ARENA_TAKE(&arena, uint32_t, work->traits &BXW_TRAIT_ROUND ? work->world_count + 2 : 0);
    scene->job.origin_scratch = ARENA_TAKE(&arena, origin_state, 1);
    scene->job.team = arena_take(&arena, context->backend->team_parts(context, work->entry_count) *
                                             sizeof(bxw_box));
    scene->small_sites =
        ARENA_TAKE(&arena, bxw_site, bxw_umin(work->world_count + 1, work->entry_count / 2));
    scene->data = (bxw_tree_data){.layout = BXW_LAYOUT_WIDE8,
                                  .world_count = work->world_count,
                                  .worlds = work->worlds,
                                  .instances = work->instances,
                                  .entries = work->entries,
                                  .uneven = scene->job.scene.uneven,
                                  .mesh.origin = scene->job.mesh.origin};
    work->tree->site->data = base;
    return arena.used;
}

static void fill_image(planner *work) {
    const bxw_scene *scene = work->tree->scene;
    memset(work->header, 0, work->image_bytes);
    work->header->data = scene->data;
    for (uint32_t index = 0; index < work->count; index++) {
        const bxw_tree *tree =
            tree_of(work, index) ? tree_of(work, index) : scene->held[scene->held_count - 1];
        work->instances[index] = (bxw_instance){
            .gate = {.tree = bxw_tree_view_of(tree).data,
                     .group = (int32_t)column_of(work, GROUP, index)},
            .id = (uint32_t)column_of(work, ID, index),
            .world = (uint32_t)(column_of(work, WORLD, index) + 1),
            .tree_index = (int32_t)column_of(work, TREE_INDEX, index),
            .open_levels = (uint8_t)column_of(work, OPEN_LEVELS, index),
            .mask = (uint8_t)column_of(work, MASK, index),
            .needs_even = (tree->traits & BXW_TRAIT_ROUND) != 0,
        };
        work->worlds[column_of(work, WORLD, index) + 1].count += 1U << (3 * levels_of(work, index));
    }
    for (uint32_t world = 0, first = 0; world <= work->world_count; world++) {
        work->worlds[world].first = first;
        first += work->worlds[world].count;
        work->worlds[world].count = 0;
    }
    for (uint32_t index = 0; index < work->count; index++) {
        bxw_world *world = &work->worlds[column_of(work, WORLD, index) + 1];
        const uint32_t levels = levels_of(work, index);
        for (uint32_t slots = 0; slots < 1U << (3 * levels); slots++) {
            work->entries[world->first + world->count++] =
                index | levels << BXW_ENTRY_LEVELS | slots << BXW_ENTRY_SLOTS;
        }
    }
}

static bool build_worlds(planner *work, bxw_plan plan) {
    bxw_call *call = work->call;
    bxw_scene *scene = work->tree->scene;
    const size_t slots = work->world_count + 1;
    bxw_geometry *meshes = bxw_scratch(call, BXW_MEMORY_HOST, slots * sizeof *meshes);
    if (!meshes) {
        return false;
    }
    uint32_t count = 0;
    for (const bxw_world *world = work->worlds; world < work->worlds + slots; world++) {
        if (world->count > 1) {
            meshes[count] = (bxw_geometry){
                .vertices = bxw_host_view(scene->job.scene.boxes + world->first, BXW_FLOAT32, 3),
                .vertex_count = 3 * (int64_t)world->count,
                .face_count = world->count};
            meshes[count++].vertices.memory = call->context->options.device.kind == BXW_DEVICE_CPU
                                                  ? BXW_MEMORY_HOST
                                                  : BXW_MEMORY_DEVICE;
        }
    }
    plan.shallow = true;
    bxw_build_trees(call,
                    &(bxw_request){.geometries = meshes,
                                   .tree_count = count,
                                   .geometries_each = 1,
                                   .options = work->options,
                                   .plan = plan},
                    scene->worlds);
    if (call->status != BXW_OK || !count) {
        return call->status == BXW_OK;
    }
    scene->world_tree_count = count;
    count = 0;
    for (bxw_world *world = work->worlds; world < work->worlds + slots; world++) {
        if (world->count > 1) {
            const bxw_tree_data data = bxw_tree_data_of(scene->worlds[count++]);
            world->nodes = data.nodes;
            world->faces = data.faces;
        }
    }
    const bxw_store *store = scene->worlds[0]->store;
    return bxw_copy_now(call, scene->small_sites, store->sites,
                        store->small_count * sizeof(bxw_site)) &&
           bxw_copy_now(call, (void *)scene->data.worlds, work->worlds, slots * sizeof(bxw_world));
}

static bool build(planner *work) {
    bxw_call *call = work->call;
    bxw_plan plan;
    if (!check(work, &plan) || !make_handle(work, &plan)) {
        return false;
    }
    bxw_block *data = &work->tree->store->data;
    if (!bxw_allocate(call, data, BXW_MEMORY_DEVICE, divide_data(work, NULL))) {
        return false;
    }
    divide_data(work, data->pointer);
    char *image = bxw_scratch(call, BXW_MEMORY_HOST, work->image_bytes);
    if (!image) {
        return false;
    }
    divide_image(work, image);
    fill_image(work);
    return bxw_copy_now(call, data->pointer, image, work->image_bytes) &&
           bxw_scene_place(call, work->tree, &work->input->poses, (bxw_view){0}) &&
           build_worlds(work, plan) && call->context->backend->wait(call);
}

bxw_tree *bxw_scene_make(bxw_call *call, const bxw_instances *instances, bxw_build_options options,
                         bool precise) {
    planner work = {.call = call,
                    .input = instances,
                    .options = options,
                    .precise = precise,
                    .framed = precise};
    if (!build(&work)) {
        bxw_tree_destroy(work.tree);
        return NULL;
    }
    return work.tree;
}

bxw_status bxw_scene_build(bxw_context *context, const bxw_instances *instances,
                           const bxw_build_options *options, bxw_tree **scene, bxw_error *error) {
    bxw_call call;
    const bool ready = bxw_call_begin(&call, context, error) &&
                       bxw_require(&call, instances, "instances") &&
                       bxw_require(&call, (const void *)scene, "scene");
    if (scene) {
        *scene = ready ? bxw_scene_make(&call, instances, options ? *options : bxw_build_defaults(),
                                        bxw_poses_are_precise(&instances->poses))
                       : NULL;
    }
    return bxw_call_end(&call);
}
