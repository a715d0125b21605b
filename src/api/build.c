// Builds a tree: order, hierarchy, layout.
#include <inttypes.h>

#include "api/tree.h"
#include "api/views.h"
#include "build/binary.h"
#include "build/collapse.h"

bxw_build_options bxw_build_defaults(void) {
    return (bxw_build_options){.quality = BXW_QUALITY_MEDIUM};
}

static bool choose(bxw_call *call, bxw_build_options *options) {
    if (options->quality != BXW_QUALITY_LOW && options->quality != BXW_QUALITY_MEDIUM) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "quality %d is not one of: low, medium",
                        (int)options->quality);
    }
    if (!bxw_builder_name(options->builder)) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "builder %d is not one of: auto, lbvh",
                        (int)options->builder);
    }
    if (!bxw_layout_name(options->layout)) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "layout %d is not one of: auto, binary, wide8",
                        (int)options->layout);
    }
    if (options->builder == BXW_BUILDER_AUTO) {
        options->builder = BXW_BUILDER_LBVH;
    }
    if (options->layout == BXW_LAYOUT_AUTO) {
        options->layout =
            options->quality == BXW_QUALITY_LOW ? BXW_LAYOUT_BINARY : BXW_LAYOUT_WIDE8;
    }
    return true;
}

static bool check_count(bxw_call *call, const char *name, int64_t count, int64_t limit) {
    if (count < 0) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "%s is %" PRId64 "; it must not be negative",
                        name, count);
    }
    return count <= limit ||
           bxw_fail(call, BXW_ERROR_GEOMETRY, "%s is %" PRId64 ", but the limit is %" PRId64, name,
                    count, limit);
}

static bool open_mesh(bxw_call *call, const bxw_geometry *geometry, bxw_mesh *mesh) {
    const bxw_binding vertices = {"vertices",    geometry->vertices, 3,
                                  BXW_KIND_REAL, BXW_ROLE_REQUIRED,  &mesh->vertices};
    const bxw_binding indices = {"indices",      geometry->indices, 3,
                                 BXW_KIND_INDEX, BXW_ROLE_OPTIONAL, &mesh->indices};
    mesh->vertex_count = (uint32_t)geometry->vertex_count;
    return check_count(call, "vertex_count", geometry->vertex_count, BXW_MAX_VERTICES) &&
           check_count(call, "face_count", geometry->face_count, BXW_MAX_FACES) &&
           bxw_binding_check(call, &vertices, geometry->vertex_count) &&
           bxw_binding_check(call, &indices, geometry->face_count) &&
           bxw_binding_open(call, &vertices, 0, geometry->vertex_count) &&
           bxw_binding_open(call, &indices, 0, geometry->face_count);
}

bool bxw_order(bxw_call *call, bxw_order_job *job) {
    const bxw_backend *backend = call->context->backend;
    const bxw_part parts[] = {
        BXW_PART(job->centres, job->count),
        BXW_PART(job->keys[0], job->count),
        BXW_PART(job->keys[1], job->count),
        BXW_PART(job->spare_items, job->count),
        BXW_PART(job->runs, (job->count / ORDER_MIN_RUN) + 1),
        BXW_PART(job->settled, ORDER_ROUNDS),
        {(void *)&job->team, backend->order_team_bytes(call->context)},
    };
    bxw_block block;
    const bool done =
        bxw_allocate_parts(call, &block, BXW_MEMORY_DEVICE, parts, BXW_LENGTH(parts)) &&
        backend->order(call, job);
    bxw_release(call->context, block);
    return done;
}

static size_t binary_node_count(const bxw_tree *tree) {
    return tree->face_count ? tree->face_count : 1;
}

static bool allocate_nodes(bxw_call *call, bxw_tree *tree, size_t count) {
    const bool done = bxw_allocate(call, &tree->node_block, BXW_MEMORY_DEVICE,
                                   count * bxw_node_bytes(tree->layout));
    tree->nodes = tree->node_block.pointer;
    tree->node_capacity = count;
    return done;
}

static bool allocate_data(bxw_call *call, bxw_tree *tree) {
    const size_t binary_count = tree->layout == BXW_LAYOUT_BINARY ? tree->face_count : 0;
    const bxw_part parts[] = {
        BXW_PART(tree->header, 1),
        BXW_PART(tree->records, tree->face_count),
        BXW_PART(tree->faces, tree->face_count),
        BXW_PART(tree->joints, binary_count),
        BXW_PART(tree->seats, 2 * binary_count),
        BXW_PART(tree->vertices, tree->vertex_type == BXW_FLOAT64 ? tree->vertex_count : 0),
    };
    return bxw_allocate_parts(call, &tree->data_block, BXW_MEMORY_DEVICE, parts, BXW_LENGTH(parts));
}

static bool order_faces(bxw_call *call, bxw_mesh mesh, uint32_t count, uint32_t *faces,
                        uint32_t *joints) {
    bxw_order_job job = {.count = count, .mesh = mesh};
    job.items = faces;
    job.joints = joints;
    return bxw_order(call, &job);
}

static bool build_binary(bxw_call *call, bxw_tree *tree, bxw_mesh mesh) {
    if (!order_faces(call, mesh, tree->face_count, tree->faces, tree->joints) ||
        !allocate_nodes(call, tree, binary_node_count(tree))) {
        return false;
    }
    const bxw_binary_job job = {tree->face_count, mesh,          tree->faces, tree->nodes,
                                tree->joints,     tree->records, tree->seats};
    return call->context->backend->lbvh(call, &job);
}

static bool build_wide(bxw_call *call, bxw_tree *tree, bxw_mesh mesh) {
    const bxw_backend *backend = call->context->backend;
    const uint32_t count = tree->face_count;
    bxw_binary_job binary = {.count = count, .mesh = mesh};
    uint32_t *faces = NULL;
    const bxw_part order_parts[] = {BXW_PART(faces, count), BXW_PART(binary.joints, count)};
    const bxw_part node_part = BXW_PART(binary.nodes, binary_node_count(tree));
    // The nodes come after the ordering, so that they can reuse its scratch.
    if (!bxw_allocate_parts(call, NULL, BXW_MEMORY_DEVICE, order_parts, BXW_LENGTH(order_parts)) ||
        !order_faces(call, mesh, count, faces, binary.joints) ||
        !bxw_allocate_parts(call, NULL, BXW_MEMORY_DEVICE, &node_part, 1)) {
        return false;
    }
    binary.faces = faces;
    if (!backend->lbvh(call, &binary) || !allocate_nodes(call, tree, collapse_node_limit(count))) {
        return false;
    }
    const bxw_collapse_job collapse = {count,       mesh,        binary.nodes, faces,
                                       tree->nodes, tree->faces, tree->records};
    return backend->collapse(call, &collapse);
}

// Waits for the build, reports its faults, and gives back the nodes that a wide tree did not need.
static bool settle(bxw_call *call, bxw_tree *tree) {
    bxw_header header;
    if (!bxw_tree_read_header(call, tree, &header)) {
        return false;
    }
    if (tree->layout == BXW_LAYOUT_BINARY) {
        return true;
    }
    size_t count = 0;
    for (int level = 0; level < BXW_WIDE_MAX_DEPTH; level++) {
        count += header.level_sizes[level];
    }
    const bxw_block roomy = tree->node_block;
    const bool done = allocate_nodes(call, tree, count) &&
                      bxw_copy_now(call, tree->nodes, roomy.pointer, count * sizeof(bxw_wide_node));
    bxw_release(call->context, roomy);
    return done;
}

static bool build(bxw_call *call, const bxw_geometry *geometry, bxw_build_options options,
                  bxw_tree **result) {
    bxw_mesh mesh = {0};
    bxw_block handle;
    if (!choose(call, &options) || !open_mesh(call, geometry, &mesh) ||
        !bxw_allocate(call, &handle, BXW_MEMORY_HOST, sizeof(bxw_tree))) {
        return false;
    }
    bxw_tree *tree = *result = handle.pointer;
    *tree = (bxw_tree){
        .context = call->context,
        .builder = options.builder,
        .layout = options.layout,
        .face_count = (uint32_t)geometry->face_count,
        .vertex_count = mesh.vertex_count,
        .vertex_type = mesh.vertices.type,
        .handle_block = handle,
    };
    bxw_context_retain(call->context);
    if (!allocate_data(call, tree)) {
        return false;
    }
    mesh.header = tree->header;
    const bxw_keep_job keep = {mesh, tree->vertices};
    if (!(tree->layout == BXW_LAYOUT_BINARY ? build_binary : build_wide)(call, tree, mesh) ||
        (keep.vertices && !call->context->backend->keep_vertices(call, &keep))) {
        return false;
    }
    bxw_call_rewind(call, 0);
    return options.deferred || settle(call, tree);
}

bxw_status bxw_tree_build(bxw_context *context, const bxw_geometry *geometry,
                          const bxw_build_options *options, bxw_tree **tree, bxw_error *error) {
    bxw_call call;
    bxw_tree *built = NULL;
    if (bxw_call_begin(&call, context, error) && bxw_require(&call, geometry, "geometry") &&
        bxw_require(&call, (const void *)tree, "tree") &&
        !build(&call, geometry, options ? *options : bxw_build_defaults(), &built)) {
        bxw_tree_destroy(built);
        built = NULL;
    }
    if (tree) {
        *tree = built;
    }
    return bxw_call_end(&call);
}
