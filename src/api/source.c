#include "api/source.h"

#include "api/geometry.h"
#include "api/scene.h"
#include "api/views.h"
#include "boxwood/saved.h"
#include "build/gather.h"

bxw_geometry bxw_source_outline(const bxw_tree *tree, uint32_t index) {
    const bxw_part part = bxw_tree_part(tree, index);
    return (bxw_geometry){.vertex_count = part.vertex_count,
                          .face_count = part.face_count,
                          .shape = bxw_tag_shape(part.tag),
                          .flags = bxw_tag_flags(part.tag)};
}

bool bxw_source_snapshot(bxw_call *call, const bxw_tree *tree, bxw_snapshot *snapshot) {
    bxw_report report;
    return bxw_copy_now(call, &report, tree->site->report, sizeof report) &&
           (!~report.index_high || bxw_check_report(call, tree, &report)) &&
           bxw_snapshot_take(call, tree, snapshot);
}

// What a refit took as infinite is made so, since a build would refuse it.
static void put_real(const bxw_array *array, uint32_t row, int column, double value) {
    value = fabs(value) > BXW_MAX_COORDINATE ? value * INFINITY : value;
    if (array->type == BXW_FLOAT32) {
        *(float *)bxw_array_element(array, row, column) = (float)value;
    } else {
        *(double *)bxw_array_element(array, row, column) = value;
    }
}

static void put_vertex(const bxw_array *array, uint32_t row, bxw_vec64 position) {
    put_real(array, row, 0, position.x);
    put_real(array, row, 1, position.y);
    put_real(array, row, 2, position.z);
}

static void put_index(const bxw_array *array, uint32_t row, uint32_t column, uint32_t value) {
    if (bxw_type_bytes(array->type) == sizeof value) {
        *(uint32_t *)bxw_array_element(array, row, (int)column) = value;
    } else {
        *(uint64_t *)bxw_array_element(array, row, (int)column) = value;
    }
}

// Undoes gather_face_step.
static uint32_t corner_row(const bxw_mesh *mesh, const bxw_part *part, uint32_t face,
                           uint32_t corner) {
    const uint32_t first = part->first + (face * bxw_tag_halves(part->tag));
    if (bxw_tag_shape(part->tag) == BXW_SHAPE_TETRAHEDRA) {
        return bxw_tetrahedron_vertex(mesh, (uint32_t)bxw_mesh_index(mesh, first, 0),
                                      (uint32_t)bxw_mesh_index(mesh, first, 2), (int)corner);
    }
    const bool late = bxw_tag_shape(part->tag) == BXW_SHAPE_QUADS && corner >= 2;
    return (uint32_t)bxw_mesh_index(mesh, first + late, (int)(late ? corner - 2 : corner));
}

// A plain tree has its indices only in its records, and in float32 its vertices too.
static void fill_from_records(const bxw_tree_data *tree, uint32_t count, const bxw_array *vertices,
                              const bxw_array *indices) {
    for (uint32_t record = 0; record < count; record++) {
        for (uint32_t k = 0; k < 3; k++) {
            const bxw_corner *corner = &tree->records[record].corners[k];
            if (indices->data) {
                put_index(indices, tree->faces[record], k, corner->vertex);
            }
            if (vertices->data && !tree->mesh.vertices.data && !isnan(corner->position.x)) {
                put_vertex(vertices, corner->vertex, bxw_widen(corner->position));
            }
        }
    }
}

void bxw_source_fill(const bxw_tree *tree, const bxw_snapshot *snapshot, uint32_t index,
                     const bxw_geometry *geometry) {
    const bxw_mesh *mesh = &snapshot->view.mesh;
    const bxw_part part = bxw_tree_part(tree, index);
    const bxw_shape shape = bxw_tag_shape(part.tag);
    const bxw_array vertices = bxw_array_of(geometry->vertices, 0);
    const bxw_array indices = bxw_array_of(geometry->indices, 0);
    const bxw_array radii = bxw_array_of(geometry->radii, 0);
    for (uint32_t row = 0; vertices.data && row < part.vertex_count; row++) {
        put_vertex(&vertices, row,
                   mesh->vertices.data ? bxw_array_vec64(&mesh->vertices, part.first_row + row)
                                       : bxw_vec_make64(NAN, NAN, NAN));
    }
    if (!tree->site->gathered && snapshot->layout != BXW_LAYOUT_COMPACT) {
        fill_from_records(&snapshot->view, part.face_count, &vertices, &indices);
        return;
    }
    for (uint32_t face = 0; face < part.face_count; face++) {
        for (uint32_t k = 0; indices.data && k < gather_corner_count(shape); k++) {
            put_index(&indices, face, k, corner_row(mesh, &part, face, k) - part.first_row);
        }
        if (radii.data && bxw_shape_has_radius(shape)) {
            put_real(&radii, face, 0,
                     bxw_array_real(&mesh->vertices, gather_added_row(&part, face), 0));
        }
    }
}

static bool check_outputs(bxw_call *call, const bxw_geometry *geometry) {
    const bxw_role role = BXW_ROLE_OUTPUT;
    const bxw_binding bindings[] = {{"vertices", geometry->vertices, 3, BXW_KIND_REAL, role, NULL},
                                    {"indices", geometry->indices,
                                     (int)gather_corner_count(geometry->shape), BXW_KIND_INDEX,
                                     role, NULL},
                                    {"radii", geometry->radii, 1, BXW_KIND_REAL, role, NULL}};
    bool valid = true;
    for (size_t k = 0; k < BXW_LENGTH(bindings) && valid; k++) {
        const bxw_binding *binding = &bindings[k];
        valid = (!binding->view.data || binding->view.memory == BXW_MEMORY_HOST ||
                 bxw_fail(call, BXW_ERROR_ARGUMENT, "%s must be in host memory", binding->name)) &&
                bxw_binding_check(call, binding, k ? geometry->face_count : geometry->vertex_count);
    }
    const bxw_type type = geometry->indices.type;
    return valid && (!geometry->indices.data ||
                     (bxw_type_bytes(type) >= 4 &&
                      (type != BXW_INT32 || geometry->vertex_count <= INT32_MAX)) ||
                     bxw_fail(call, BXW_ERROR_ARGUMENT,
                              "indices must have 32 or 64 bits, and reach every vertex"));
}

static void read_geometries(bxw_call *call, const bxw_tree *tree, bxw_geometry *geometries) {
    const uint32_t count = tree->site->geometry_count;
    bool wanted = false;
    for (uint32_t k = 0; k < count && call->status == BXW_OK; k++) {
        bxw_geometry own = bxw_source_outline(tree, k);
        own.vertices = geometries[k].vertices;
        own.indices = geometries[k].indices;
        own.radii = geometries[k].radii;
        geometries[k] = own;
        wanted |=
            check_outputs(call, &own) && (own.vertices.data || own.indices.data || own.radii.data);
    }
    bxw_snapshot snapshot;
    if (wanted && call->status == BXW_OK && bxw_source_snapshot(call, tree, &snapshot)) {
        for (uint32_t k = 0; k < count; k++) {
            bxw_source_fill(tree, &snapshot, k, &geometries[k]);
        }
    }
}

bxw_status bxw_tree_geometries(bxw_context *context, const bxw_tree *tree, bxw_geometry *geometries,
                               bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        bxw_check_not_scene(&call, tree, "it on the trees of bxw_scene_tree") &&
        (!tree->site->geometry_count || bxw_require(&call, geometries, "geometries"))) {
        read_geometries(&call, tree, geometries);
    }
    return bxw_call_end(&call);
}

bxw_tree_outline bxw_tree_outline_of(const bxw_tree *tree) {
    if (!tree) {
        return (bxw_tree_outline){0};
    }
    return (bxw_tree_outline){.device = tree->store->context->options.device,
                              .precise = tree->site->precise,
                              .nesting = tree->nesting,
                              .geometry_count = tree->site->geometry_count,
                              .instance_count = tree->scene ? tree->site->count : 0,
                              .tree_count = tree->scene ? tree->scene->tree_count : 0};
}

bxw_tree *bxw_scene_tree(const bxw_tree *scene, int64_t index) {
    return index >= 0 && index < bxw_tree_outline_of(scene).tree_count
               ? bxw_tree_retain(scene->scene->held[index])
               : NULL;
}
