// A caller's mesh, and a face of it as a tree holds it.
#ifndef BOXWOOD_DETAIL_MESH_H
#define BOXWOOD_DETAIL_MESH_H

#include "boxwood/box.h"
#include "boxwood/detail/array.h"

// Any geometry but one of triangles is first gathered into this form, with three indices and a tag
// for each primitive. A radius is a vertex, whose x it is. A tetrahedron is a box, whose corners
// are two added vertices; its third index is its own first, and the vertex after the corners holds
// the other three as integers.
typedef struct bxw_mesh {
    bxw_array vertices, indices;
    const uint32_t *tags; // NULL unless it was gathered
    uint32_t vertex_count;
    const bxw_vec64 *origin; // of the tree's frame; NULL unless the mesh is float64 or far
} bxw_mesh;

BXW_SHARED uint32_t bxw_tag_make(uint32_t geometry, uint32_t flags, bxw_shape shape) {
    return geometry << 5 | flags << 3 | (uint32_t)shape;
}

BXW_SHARED uint32_t bxw_tag_geometry(uint32_t tag) {
    return tag >> 5;
}

BXW_SHARED uint32_t bxw_tag_flags(uint32_t tag) {
    return tag >> 3 & 3U;
}

BXW_SHARED bxw_shape bxw_tag_shape(uint32_t tag) {
    return (bxw_shape)(tag & 7U);
}

// A quad is two primitives; any other face is one.
BXW_SHARED uint32_t bxw_tag_halves(uint32_t tag) {
    return bxw_tag_shape(tag) == BXW_SHAPE_QUADS ? 2 : 1;
}

typedef struct bxw_corner {
    bxw_vec position; // NaN in all three corners of an inactive face
    uint32_t vertex;  // BXW_NONE in all three if an index was out of range
} bxw_corner;

typedef struct BXW_ALIGN16 bxw_record {
    bxw_corner corners[3];
} bxw_record;

BXW_SHARED bxw_triangle bxw_record_triangle(const bxw_record *record) {
    const bxw_triangle triangle = {record->corners[0].position, record->corners[1].position,
                                   record->corners[2].position};
    return triangle;
}

// A solid's third corner has its shape in a NaN for x, and its radius for y.
#define BXW_SOLID_MARK 0xffc12300U

// Either half of a quad is a triangle.
BXW_SHARED bxw_primitive bxw_record_primitive(const bxw_record *record) {
    const uint32_t shape = bxw_float_bits(record->corners[2].position.x) ^ BXW_SOLID_MARK;
    const bxw_primitive primitive = {shape < 8 ? (bxw_shape)shape : BXW_SHAPE_TRIANGLES,
                                     bxw_record_triangle(record), record->corners[2].position.y};
    return primitive;
}

// Whether the vertex is in range.
BXW_SHARED bool bxw_corner_move(bxw_corner *corner, const bxw_mesh *mesh) {
    if (!mesh->origin) {
        corner->position = bxw_array_vec(&mesh->vertices, corner->vertex);
        return bxw_in_range(corner->position);
    }
    const bxw_vec64 position = bxw_array_vec64(&mesh->vertices, corner->vertex);
    corner->position = bxw_narrow(bxw_subtract64(position, *mesh->origin));
    return bxw_in_range64(position);
}

// Gives the record the positions of its vertices, or makes it inactive.
BXW_SHARED void bxw_record_place(bxw_record *record, const bxw_mesh *mesh, bxw_shape shape) {
    bxw_corner *corners = record->corners;
    bool active = corners[0].vertex != BXW_NONE;
    float radius = 0;
    if (active) {
        BXW_UNROLL
        for (int k = 0; k < 3; k++) {
            active &= bxw_corner_move(&corners[k], mesh);
        }
        if (bxw_shape_has_radius(shape)) {
            radius = (float)bxw_array_real(&mesh->vertices, corners[2].vertex, 0);
        }
        active &= bxw_shape_is_box(shape) ? bxw_at_most(corners[0].position, corners[1].position)
                                          : radius >= 0;
        active &= !(radius > 0) ||
                  bxw_max(bxw_magnitude(corners[0].position), bxw_magnitude(corners[1].position)) +
                          radius <=
                      (float)BXW_MAX_COORDINATE;
    }
    if (!active) {
        BXW_UNROLL
        for (int k = 0; k < 3; k++) {
            corners[k].position = bxw_vec_make(NAN, NAN, NAN);
        }
    }
    if (!bxw_shape_is_flat(shape)) {
        corners[2].position =
            bxw_vec_make(bxw_bits_float(BXW_SOLID_MARK | (uint32_t)shape), active ? radius : 0, 0);
    }
}

BXW_SHARED void bxw_record_move(bxw_record *record, const bxw_mesh *mesh) {
    if (mesh->tags) {
        bxw_record_place(record, mesh, bxw_record_primitive(record).shape);
    } else {
        bxw_record_place(record, mesh, BXW_SHAPE_TRIANGLES);
    }
}

BXW_SHARED int64_t bxw_mesh_index(const bxw_mesh *mesh, uint32_t face, int corner) {
    return mesh->indices.data ? bxw_array_integer(&mesh->indices, face, corner)
                              : (3 * (int64_t)face) + corner;
}

enum { BXW_TETRAHEDRON_ROWS = 3 };

// `lower` and `own` are its first and third index.
BXW_SHARED uint32_t bxw_tetrahedron_vertex(const bxw_mesh *mesh, uint32_t lower, uint32_t own,
                                           int corner) {
    if (corner) {
        memcpy(&own, bxw_array_element(&mesh->vertices, lower + 2, corner - 1), sizeof own);
    }
    return own;
}

BXW_SHARED bxw_record bxw_mesh_record(const bxw_mesh *mesh, uint32_t face) {
    bxw_record record;
    // Left unset, the positions would hold nine registers all through a caller's loop.
    memset(&record, 0, sizeof record);
    bool valid = true;
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        const int64_t index = bxw_mesh_index(mesh, face, k);
        valid &= (uint64_t)index < mesh->vertex_count;
        record.corners[k].vertex = (uint32_t)index;
    }
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        record.corners[k].vertex = valid ? record.corners[k].vertex : BXW_NONE;
    }
    bxw_record_place(&record, mesh,
                     mesh->tags ? bxw_tag_shape(mesh->tags[face]) : BXW_SHAPE_TRIANGLES);
    return record;
}

BXW_SHARED bxw_box bxw_record_box(const bxw_record *record) {
    const bxw_primitive face = bxw_record_primitive(record);
    if (bxw_shape_is_flat(face.shape)) {
        return bxw_triangle_box(face.corners);
    }
    const bxw_box box =
        bxw_box_extend(bxw_box_extend(bxw_box_empty(), face.corners.a), face.corners.b);
    // The second term makes up for the rounding of the sums.
    const float reach = bxw_max(bxw_magnitude(box.lower), bxw_magnitude(box.upper)) + face.radius;
    return face.radius > 0 ? bxw_box_enlarge(box, fmaf(reach, 0x1p-22F, face.radius)) : box;
}

BXW_SHARED bxw_box bxw_mesh_box(const bxw_mesh *mesh, uint32_t face) {
    const bxw_record record = bxw_mesh_record(mesh, face);
    return bxw_record_box(&record);
}

#endif
