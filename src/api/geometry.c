// A caller's geometry: its checks, and its way to the device.
#include "api/geometry.h"

#include <inttypes.h>

#include "api/views.h"
#include "build/gather.h"

enum { BINDING_COUNT = 3 };

static void bind(const bxw_geometry *geometry, bxw_array *vertices, bxw_array *indices,
                 bxw_array *radii, bxw_binding bindings[BINDING_COUNT]) {
    const bxw_role role =
        bxw_shape_has_radius(geometry->shape) ? BXW_ROLE_REQUIRED : BXW_ROLE_OPTIONAL;
    bindings[0] = (bxw_binding){"vertices",    geometry->vertices, 3,
                                BXW_KIND_REAL, BXW_ROLE_REQUIRED,  vertices};
    bindings[1] =
        (bxw_binding){"indices",      geometry->indices, (int)gather_corner_count(geometry->shape),
                      BXW_KIND_INDEX, BXW_ROLE_OPTIONAL, indices};
    bindings[2] = (bxw_binding){"radii", geometry->radii, 1, BXW_KIND_REAL, role, radii};
}

bool bxw_geometry_is_foreign(const bxw_context *context, const bxw_geometry *geometry) {
    return bxw_view_is_foreign(context, geometry->vertices) ||
           bxw_view_is_foreign(context, geometry->indices) ||
           bxw_view_is_foreign(context, geometry->radii);
}

static bool check_kind(bxw_call *call, const bxw_geometry *geometry) {
    if ((unsigned)geometry->shape > BXW_SHAPE_TETRAHEDRA) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "shape %d is not one of: triangles, quads, spheres, capsules, points, "
                        "boxes, procedural, tetrahedra",
                        (int)geometry->shape);
    }
    if (geometry->flags & ~(uint32_t)(BXW_OPAQUE | BXW_ONE_SIDED)) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "flags is %" PRIu32 "; it may hold BXW_OPAQUE and BXW_ONE_SIDED",
                        geometry->flags);
    }
    return !geometry->radii.data || bxw_shape_has_radius(geometry->shape) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "radii are for spheres and capsules");
}

bool bxw_geometry_check(bxw_call *call, const bxw_plan *plan, const bxw_geometry *geometry,
                        bool refits) {
    bxw_binding bindings[BINDING_COUNT];
    bind(geometry, NULL, NULL, NULL, bindings);
    bool valid = check_kind(call, geometry) &&
                 bxw_check_count(call, "vertex_count", geometry->vertex_count, BXW_MAX_VERTICES) &&
                 bxw_check_count(call, "face_count", geometry->face_count, bxw_face_limit(plan));
    for (int k = 0; k < BINDING_COUNT && valid; k++) {
        valid = (!bindings[k].view.data && (refits || bindings[k].role == BXW_ROLE_OPTIONAL)) ||
                bxw_binding_check(call, &bindings[k],
                                  k ? geometry->face_count : geometry->vertex_count);
    }
    return valid && (!plan->borrow || !bxw_geometry_is_foreign(call->context, geometry) ||
                     bxw_fail(call, BXW_ERROR_ARGUMENT,
                              "a tree on a GPU can only borrow arrays in device memory"));
}

uint32_t bxw_tag_traits(uint32_t tag) {
    const bxw_shape shape = bxw_tag_shape(tag);
    const bool procedural = shape == BXW_SHAPE_PROCEDURAL;
    return (bxw_shape_is_flat(shape) ? 0 : BXW_TRAIT_SOLIDS) |
           (shape == BXW_SHAPE_QUADS ? BXW_TRAIT_QUADS : 0) |
           (bxw_tag_flags(tag) & BXW_ONE_SIDED ? BXW_TRAIT_ONE_SIDED : 0) |
           (procedural ? BXW_TRAIT_PROCEDURAL : 0) |
           (shape == BXW_SHAPE_TETRAHEDRA ? BXW_TRAIT_TETRAHEDRA | BXW_TRAIT_PROCEDURAL : 0) |
           (procedural || bxw_shape_has_radius(shape) ? BXW_TRAIT_ROUND : 0);
}

bool bxw_geometry_is_plain(const bxw_geometry *geometries, int64_t count) {
    return count == 1 && geometries->shape == BXW_SHAPE_TRIANGLES;
}

bxw_totals bxw_geometry_totals(const bxw_geometry *geometries, int64_t count, bxw_part *parts) {
    bxw_totals totals = {0};
    for (int64_t k = 0; k < count; k++) {
        const bxw_geometry *geometry = &geometries[k];
        const uint32_t tag = bxw_tag_make((uint32_t)k, geometry->flags, geometry->shape);
        if (parts) {
            parts[k] = (bxw_part){tag, (uint32_t)totals.primitives, (uint32_t)totals.rows,
                                  (uint32_t)geometry->face_count, (uint32_t)geometry->vertex_count};
        }
        totals.faces += geometry->face_count;
        totals.vertices += geometry->vertex_count;
        totals.primitives += geometry->face_count * bxw_tag_halves(tag);
        totals.rows +=
            geometry->vertex_count + (geometry->face_count * gather_added_rows(geometry->shape));
        totals.added_rows = bxw_umax(totals.added_rows, gather_added_rows(geometry->shape));
        totals.traits |= bxw_tag_traits(tag);
        totals.precise |= geometry->vertices.type == BXW_FLOAT64;
    }
    return totals;
}

bool bxw_geometries_check(bxw_call *call, const bxw_plan *plan, const bxw_geometry *geometries,
                          int64_t count) {
    for (int64_t k = 0; k < count; k++) {
        if (!bxw_geometry_check(call, plan, &geometries[k], false)) {
            return count > 1 && bxw_blame(call, "geometry", k);
        }
    }
    if (bxw_geometry_is_plain(geometries, count)) {
        return true;
    }
    const bxw_totals totals = bxw_geometry_totals(geometries, count, NULL);
    return (!plan->borrow ||
            bxw_fail(call, BXW_ERROR_ARGUMENT, "borrow is for one geometry of triangles")) &&
           bxw_check_count(call, "the count of all faces", totals.primitives,
                           bxw_face_limit(plan)) &&
           bxw_check_count(call, "the count of all vertices and radii", totals.rows,
                           BXW_MAX_VERTICES);
}

bool bxw_geometries_check_count(bxw_call *call, const bxw_tree *tree,
                                const bxw_geometry *geometries, int64_t count, const char *joined) {
    return (count == tree->site->geometry_count ||
            bxw_fail(call, BXW_ERROR_ARGUMENT,
                     "the tree has %" PRIu32 " geometries, not %" PRId64 "; give them all to %s",
                     tree->site->geometry_count, count, joined)) &&
           (!count || bxw_require(call, geometries, "geometry"));
}

// A gathered float64 tree widens any float32 that it is given.
bool bxw_geometry_check_type(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometry) {
    const bxw_site *site = tree->site;
    return !geometry->vertex_count || !geometry->vertices.data ||
           (geometry->vertices.type == BXW_FLOAT64) == site->precise ||
           (site->gathered && site->precise) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "vertices must be %s, the type of the build",
                    site->precise ? "float64" : "float32");
}

bool bxw_geometry_open(bxw_call *call, const bxw_geometry *geometry, bxw_mesh *mesh) {
    bxw_binding bindings[BINDING_COUNT];
    bind(geometry, &mesh->vertices, &mesh->indices, NULL, bindings);
    mesh->vertex_count = (uint32_t)geometry->vertex_count;
    return bxw_binding_open(call, &bindings[0], 0, geometry->vertex_count) &&
           bxw_binding_open(call, &bindings[1], 0, geometry->face_count);
}

static void place(const bxw_context *context, const bxw_geometry *geometry,
                  bxw_binding bindings[BINDING_COUNT], bxw_arena *arena, bxw_port *port) {
    for (int k = 0; k < BINDING_COUNT; k++) {
        const int64_t rows = k ? geometry->face_count : geometry->vertex_count;
        bxw_binding_place(context, &bindings[k], 0, rows, arena);
        bxw_binding_send(context, port, &bindings[k], 0, rows);
    }
}

void bxw_geometry_place(const bxw_context *context, const bxw_geometry *geometry, bxw_mesh *mesh,
                        bxw_arena *arena, bxw_port *port) {
    mesh->vertex_count = (uint32_t)geometry->vertex_count;
    if (!bxw_geometry_is_foreign(context, geometry)) {
        mesh->vertices = bxw_array_of(geometry->vertices, 0);
        mesh->indices = bxw_array_of(geometry->indices, 0);
        return;
    }
    bxw_binding bindings[BINDING_COUNT];
    bxw_array radii = {0};
    bind(geometry, &mesh->vertices, &mesh->indices, &radii, bindings);
    place(context, geometry, bindings, arena, port);
}

bxw_geometry bxw_geometry_moved(const bxw_tree *tree, const bxw_geometry *geometries,
                                int64_t index) {
    const bxw_geometry *given = &geometries[index];
    bxw_geometry geometry = {
        .vertices = given->vertices, .vertex_count = given->vertex_count, .radii = given->radii};
    if (tree->parts) {
        geometry.shape = bxw_tag_shape(tree->parts[index].tag);
        geometry.face_count = tree->parts[index].face_count;
    }
    return geometry;
}

// Points the job at one geometry.
static void place_input(const bxw_context *context, const bxw_tree *tree,
                        const bxw_geometry *geometries, uint32_t index, bxw_build_job *job,
                        bxw_arena *arena, bxw_port *port) {
    const bxw_geometry geometry =
        job->refits ? bxw_geometry_moved(tree, geometries, index) : geometries[index];
    bxw_binding bindings[BINDING_COUNT];
    bind(&geometry, &job->input.vertices, &job->input.indices, &job->input.radii, bindings);
    place(context, &geometry, bindings, arena, port);
}

// Returns the scratch that holds the host arrays of all geometries, if there are any.
static char *send_inputs(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometries,
                         bxw_build_job *job) {
    bxw_arena arena = {0};
    for (uint32_t k = 0; k < tree->site->geometry_count; k++) {
        place_input(call->context, tree, geometries, k, job, &arena, NULL);
    }
    arena = (bxw_arena){.base = bxw_scratch(call, BXW_MEMORY_DEVICE, arena.used)};
    bxw_port *port = arena.base ? bxw_cuda_bus.open(call, false) : NULL;
    for (uint32_t k = 0; port && k < tree->site->geometry_count; k++) {
        place_input(call->context, tree, geometries, k, job, &arena, port);
    }
    return port && bxw_cuda_bus.close(port) ? arena.base : NULL;
}

// All host arrays are sent before anything is written, so a failed allocation changes nothing.
bool bxw_geometries_gather(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometries,
                           bool refits) {
    const bxw_backend *backend = call->context->backend;
    bxw_site *site = tree->site;
    bxw_build_job job = bxw_site_job(&tree->store->plan, site);
    job.refits = refits;
    bxw_arena inputs = {.base = send_inputs(call, tree, geometries, &job)};
    bool going = call->status == BXW_OK;
    if (going && !refits) {
        const bxw_totals totals =
            bxw_geometry_totals(geometries, site->geometry_count, tree->parts);
        site->count = (uint32_t)totals.primitives;
        site->mesh.vertex_count = (uint32_t)totals.rows;
        job.count = 1;
        going = backend->stage(call, BXW_STAGE_gather_begin, &job);
    }
    for (uint32_t k = 0; k < site->geometry_count && going; k++) {
        place_input(call->context, tree, geometries, k, &job, &inputs, NULL);
        job.input.part = tree->parts[k];
        job.count = bxw_umax(job.input.part.face_count,
                             bxw_umin(job.input.part.vertex_count, BXW_MAX_FACES));
        going = backend->stage(call, BXW_STAGE_gather, &job) &&
                (bxw_tag_shape(job.input.part.tag) != BXW_SHAPE_TETRAHEDRA ||
                 backend->stage(call, BXW_STAGE_gather_boxes, &job));
    }
    return going;
}
