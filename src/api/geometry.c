// A caller's mesh: its checks, and its way to the device.
#include <inttypes.h>

#include "api/tree.h"
#include "api/views.h"

static bxw_binding vertices_of(const bxw_geometry *geometry, bxw_mesh *mesh) {
    return (bxw_binding){"vertices",    geometry->vertices, 3,
                         BXW_KIND_REAL, BXW_ROLE_REQUIRED,  &mesh->vertices};
}

static bxw_binding indices_of(const bxw_geometry *geometry, bxw_mesh *mesh) {
    return (bxw_binding){"indices",      geometry->indices, 3,
                         BXW_KIND_INDEX, BXW_ROLE_OPTIONAL, &mesh->indices};
}

bool bxw_check_count(bxw_call *call, const char *name, int64_t count, int64_t limit) {
    if (count < 0) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "%s is %" PRId64 "; it must not be negative",
                        name, count);
    }
    return count <= limit ||
           bxw_fail(call, BXW_ERROR_GEOMETRY, "%s is %" PRId64 ", but the limit is %" PRId64, name,
                    count, limit);
}

bool bxw_geometry_is_foreign(const bxw_context *context, const bxw_geometry *geometry) {
    return bxw_view_is_foreign(context, geometry->vertices) ||
           bxw_view_is_foreign(context, geometry->indices);
}

bool bxw_geometry_check(bxw_call *call, const bxw_plan *plan, const bxw_geometry *geometry) {
    bxw_mesh unused;
    const bxw_binding vertices = vertices_of(geometry, &unused);
    const bxw_binding indices = indices_of(geometry, &unused);
    return bxw_check_count(call, "vertex_count", geometry->vertex_count, BXW_MAX_VERTICES) &&
           bxw_check_count(call, "face_count", geometry->face_count, bxw_face_limit(plan)) &&
           bxw_binding_check(call, &vertices, geometry->vertex_count) &&
           bxw_binding_check(call, &indices, geometry->face_count) &&
           (!plan->borrow || !bxw_geometry_is_foreign(call->context, geometry) ||
            bxw_fail(call, BXW_ERROR_ARGUMENT,
                     "a tree on a GPU can only borrow arrays in device memory"));
}

bool bxw_geometry_check_type(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometry) {
    return !geometry->vertex_count ||
           (geometry->vertices.type == BXW_FLOAT64) == tree->site->precise ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "vertices must be %s, the type of the build",
                    tree->site->precise ? "float64" : "float32");
}

bool bxw_geometry_open(bxw_call *call, const bxw_geometry *geometry, bxw_mesh *mesh) {
    const bxw_binding vertices = vertices_of(geometry, mesh);
    const bxw_binding indices = indices_of(geometry, mesh);
    mesh->vertex_count = (uint32_t)geometry->vertex_count;
    return bxw_binding_open(call, &vertices, 0, geometry->vertex_count) &&
           bxw_binding_open(call, &indices, 0, geometry->face_count);
}

void bxw_geometry_pack(const bxw_context *context, const bxw_geometry *geometry, bxw_mesh *mesh,
                       bxw_arena *staging, char *target) {
    const bxw_binding vertices = vertices_of(geometry, mesh);
    const bxw_binding indices = indices_of(geometry, mesh);
    mesh->vertex_count = (uint32_t)geometry->vertex_count;
    bxw_binding_pack(context, &vertices, geometry->vertex_count, staging, target);
    bxw_binding_pack(context, &indices, geometry->face_count, staging, target);
}
