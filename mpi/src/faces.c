#include "faces.h"

#include "keys.h"

triangle bxw_face_unpack(const face_kind *kind, const void *corners) {
    const int step = kind_corner_count(kind) == 3 ? 3 : 0;
    triangle face;
    for (int corner = 0; corner < 3; corner++) {
        for (int axis = 0; axis < 3; axis++) {
            const int index = (corner * step) + axis;
            face.corners[corner][axis] = kind->type == BXW_FLOAT32
                                             ? ((const float *)corners)[index]
                                             : ((const double *)corners)[index];
        }
    }
    return face;
}

region bxw_triangle_region(const triangle *face) {
    const double (*corners)[3] = face->corners;
    region box;
    for (int axis = 0; axis < 3; axis++) {
        box.lower[axis] = lesser(lesser(corners[0][axis], corners[1][axis]), corners[2][axis]);
        box.upper[axis] = greater(greater(corners[0][axis], corners[1][axis]), corners[2][axis]);
    }
    return box;
}

bool bxw_faces_reserve(rank_group *ranks, face_list *faces, int64_t capacity) {
    return bxw_items_reserve(ranks, &faces->ids, capacity) &&
           bxw_items_reserve(ranks, &faces->corners, capacity);
}

void bxw_faces_clear(rank_group *ranks, face_list *faces) {
    items_clear(ranks, &faces->ids);
    items_clear(ranks, &faces->corners);
}

void bxw_faces_add(rank_group *ranks, face_list *faces, const packed_face *face) {
    items_add(ranks, &faces->ids, &face->id);
    items_add(ranks, &faces->corners, &face->corners);
}

void bxw_faces_pack(const face_list *faces, int64_t index, packed_face *face) {
    face->id = faces_id(faces, index);
    memcpy(&face->corners, items_at(&faces->corners, index), faces->corners.item_bytes);
}

bool bxw_faces_is_active(const face_list *faces, int64_t index) {
    const triangle face = faces_triangle(faces, index);
    bool active = true;
    for (int k = 0; k < 9; k++) {
        active &= fabs(face.corners[k / 3][k % 3]) <= BXW_MAX_COORDINATE;
    }
    return active;
}

void bxw_faces_filter(face_list *faces, bool (*keeps)(const void *user, int64_t index),
                      const void *user) {
    int64_t *ids = faces->ids.items;
    int64_t count = 0;
    for (int64_t index = 0; index < faces_count(faces); index++) {
        if (keeps(user, index)) {
            ids[count] = ids[index];
            memmove(items_at(&faces->corners, count++), items_at(&faces->corners, index),
                    faces->corners.item_bytes);
        }
    }
    faces->ids.count = faces->corners.count = count;
}

bool bxw_faces_sort(rank_group *ranks, face_list *faces) {
    const item_list corners = faces->corners;
    uint32_t *sources = bxw_keys_sort(ranks, faces->ids.items, corners.count);
    char *sorted = bxw_ranks_allocate(ranks, corners.count, corners.item_bytes);
    if (!sources || !sorted) {
        return false;
    }
    faces->corners.items = sorted;
    faces->corners.capacity = corners.count;
    for (int64_t k = 0; k < corners.count; k++) {
        memcpy(items_at(&faces->corners, k), items_at(&corners, sources[k]), corners.item_bytes);
    }
    bxw_ranks_release(ranks, corners.items);
    bxw_ranks_release(ranks, sources);
    return true;
}

int64_t bxw_faces_find(const face_list *faces, int64_t id) {
    const int64_t count = id < 0 ? 0 : faces_count(faces);
    const int64_t index = bxw_keys_below(faces->ids.items, count, id);
    return index < count && faces_id(faces, index) == id ? index : -1;
}

bxw_tree *bxw_faces_build(rank_group *ranks, bxw_context *context, const face_list *faces,
                          const bxw_build_options *options) {
    const face_kind *kind = faces->kind;
    const bxw_geometry geometry = {.vertices = bxw_host_view(faces->corners.items, kind->type, 3),
                                   .vertex_count = faces_count(faces) * kind_corner_count(kind),
                                   .face_count = faces_count(faces),
                                   .shape = kind->shape,
                                   .flags = kind->flags};
    bxw_tree *tree = NULL;
    return RANKS_CALL(ranks, bxw_tree_build_part, context, &geometry, options, kind->origin, &tree)
               ? tree
               : NULL;
}
