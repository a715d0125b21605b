// Faces with their ids, each with corners of its own.
#ifndef BOXWOOD_MPI_FACES_H
#define BOXWOOD_MPI_FACES_H

#include "ranks.h"
#include "space.h"

#include <boxwood/part.h>

// What all faces of a tree have in common.
typedef struct face_kind {
    bxw_shape shape;
    uint32_t flags;
    bxw_type type;
    bxw_origin origin;
} face_kind;

// On its way to another rank. It is cut off after the corners that it has.
typedef struct packed_face {
    int64_t id;
    union {
        float narrow[9];
        double wide[9];
    } corners;
} packed_face;

typedef struct face_list {
    const face_kind *kind;
    item_list ids, corners;
} face_list;

static inline int kind_corner_count(const face_kind *kind) {
    return kind->shape == BXW_SHAPE_POINTS ? 1 : 3;
}

static inline size_t kind_corner_bytes(const face_kind *kind) {
    return (size_t)kind_corner_count(kind) * 3 *
           (kind->type == BXW_FLOAT32 ? sizeof(float) : sizeof(double));
}

static inline size_t kind_packed_bytes(const face_kind *kind) {
    return sizeof(int64_t) + ((kind_corner_bytes(kind) + 7) / 8 * 8);
}

// A point is there three times.
typedef struct triangle {
    double corners[3][3];
} triangle;

triangle bxw_face_unpack(const face_kind *kind, const void *corners);
region bxw_triangle_region(const triangle *face);

static inline face_list faces_make(const face_kind *kind) {
    return (face_list){
        kind, {.item_bytes = sizeof(int64_t)}, {.item_bytes = kind_corner_bytes(kind)}};
}

static inline int64_t faces_count(const face_list *faces) {
    return faces->corners.count;
}

// -1 stays -1.
static inline int64_t faces_id(const face_list *faces, int64_t index) {
    return index < 0 ? -1 : ((const int64_t *)faces->ids.items)[index];
}

static inline triangle faces_triangle(const face_list *faces, int64_t index) {
    return bxw_face_unpack(faces->kind, items_at(&faces->corners, index));
}

static inline region faces_region(const face_list *faces, int64_t index) {
    const triangle face = faces_triangle(faces, index);
    return bxw_triangle_region(&face);
}

bool bxw_faces_reserve(rank_group *ranks, face_list *faces, int64_t capacity);
void bxw_faces_clear(rank_group *ranks, face_list *faces);
void bxw_faces_add(rank_group *ranks, face_list *faces, const packed_face *face);
void bxw_faces_pack(const face_list *faces, int64_t index, packed_face *face);
bool bxw_faces_is_active(const face_list *faces, int64_t index);

// Leaves the faces for which `keeps` holds, in order.
void bxw_faces_filter(face_list *faces, bool (*keeps)(const void *user, int64_t index),
                      const void *user);

// By id, so that a tree breaks ties as one of all faces would.
bool bxw_faces_sort(rank_group *ranks, face_list *faces);

// The index of an id among sorted faces, or -1.
int64_t bxw_faces_find(const face_list *faces, int64_t id);

// NULL if this rank has failed.
bxw_tree *bxw_faces_build(rank_group *ranks, bxw_context *context, const face_list *faces,
                          const bxw_build_options *options);

#endif
