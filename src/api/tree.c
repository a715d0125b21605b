// The life of a tree after its build: checks, refit and destruction.
#include "api/tree.h"

#include <inttypes.h>

#include "api/views.h"
#include "build/binary.h"
#include "build/wide.h"

const char *bxw_builder_name(bxw_builder builder) {
    static const char *const names[] = {"auto", "lbvh"};
    return (size_t)builder < BXW_LENGTH(names) ? names[builder] : NULL;
}

const char *bxw_layout_name(bxw_layout layout) {
    static const char *const names[] = {"auto", "binary", "wide8"};
    return (size_t)layout < BXW_LENGTH(names) ? names[layout] : NULL;
}

static const char *device_name(bxw_device device) {
    return device.kind == BXW_DEVICE_CPU ? "cpu" : "cuda";
}

bool bxw_tree_call_begin(bxw_call *call, bxw_context *context, const bxw_tree *tree,
                         bxw_error *error) {
    if (!bxw_call_begin(call, context, error) || !bxw_require(call, tree, "tree")) {
        return false;
    }
    const bxw_device home = tree->context->options.device;
    const bxw_device here = context->options.device;
    return (home.kind == here.kind && home.index == here.index) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "the tree is on device %s:%d, but the context is on %s:%d", device_name(home),
                    home.index, device_name(here), here.index);
}

bool bxw_tree_read_header(bxw_call *call, const bxw_tree *tree, bxw_header *header) {
    if (!bxw_copy_now(call, header, tree->header, sizeof *header)) {
        return false;
    }
    const bxw_faults faults = header->faults;
    if (~faults.index_high) {
        const int64_t index = (int64_t)(faults.index_high << 32 | (uint32_t)faults.index_low);
        return bxw_fail(call, BXW_ERROR_GEOMETRY,
                        "face %llu uses vertex %" PRId64 ", but the mesh has %" PRIu32 " vertices",
                        faults.index_high >> 32, index, tree->vertex_count);
    }
    if (~faults.too_large) {
        return bxw_fail(call, BXW_ERROR_GEOMETRY,
                        "face %llu uses vertex %" PRIu32
                        ", which is beyond the coordinate limit of %g",
                        faults.too_large >> 32, (uint32_t)faults.too_large, BXW_MAX_COORDINATE);
    }
    return true;
}

bxw_status bxw_tree_check(bxw_context *context, const bxw_tree *tree, bxw_error *error) {
    bxw_call call;
    bxw_header header;
    if (bxw_tree_call_begin(&call, context, tree, error)) {
        bxw_tree_read_header(&call, tree, &header);
    }
    return bxw_call_end(&call);
}

static bool refit_nodes(bxw_call *call, bxw_tree *tree, bxw_mesh mesh) {
    const bxw_backend *backend = call->context->backend;
    if (tree->layout == BXW_LAYOUT_BINARY) {
        const bxw_binary_job job = {tree->face_count, mesh,          tree->faces, tree->nodes,
                                    tree->joints,     tree->records, tree->seats};
        return backend->refit_binary(call, &job);
    }
    bxw_wide_refit_job job = {tree->face_count, mesh, tree->records, tree->nodes, NULL};
    const bxw_part boxes = BXW_PART(job.boxes, tree->node_capacity);
    return bxw_allocate_parts(call, NULL, BXW_MEMORY_DEVICE, &boxes, 1) &&
           backend->refit_wide(call, &job);
}

static bool refit(bxw_call *call, bxw_tree *tree, bxw_view vertices, int64_t vertex_count) {
    if (vertex_count != tree->vertex_count) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "a refit needs the %" PRIu32 " vertices of the build, not %" PRId64,
                        tree->vertex_count, vertex_count);
    }
    bxw_keep_job keep = {{.vertex_count = tree->vertex_count, .header = tree->header},
                         tree->vertices};
    const bxw_binding binding = {"vertices",    vertices,          3,
                                 BXW_KIND_REAL, BXW_ROLE_REQUIRED, &keep.mesh.vertices};
    if (!bxw_binding_check(call, &binding, vertex_count)) {
        return false;
    }
    if (vertex_count && vertices.type != tree->vertex_type) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "vertices must be %s, the type of the build",
                        tree->vertex_type == BXW_FLOAT32 ? "float32" : "float64");
    }
    const bxw_backend *backend = call->context->backend;
    return bxw_binding_open(call, &binding, 0, vertex_count) &&
           refit_nodes(call, tree, keep.mesh) &&
           (!keep.vertices || backend->keep_vertices(call, &keep)) &&
           (!bxw_view_is_foreign(call->context, vertices) || backend->wait(call));
}

bxw_status bxw_tree_refit(bxw_context *context, bxw_tree *tree, bxw_view vertices,
                          int64_t vertex_count, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error)) {
        refit(&call, tree, vertices, vertex_count);
    }
    return bxw_call_end(&call);
}

void bxw_tree_destroy(bxw_tree *tree) {
    if (!tree) {
        return;
    }
    bxw_context *context = tree->context;
    bxw_call call;
    bxw_call_begin(&call, context, NULL);
    bxw_release(context, tree->node_block);
    bxw_release(context, tree->data_block);
    bxw_release(context, tree->handle_block);
    bxw_call_end(&call);
    bxw_context_destroy(context);
}
