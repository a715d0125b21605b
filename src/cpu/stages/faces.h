// Reads a mesh's faces with one load a corner. Any face that is out of the ordinary, by its shape,
// its arrays or its values, goes through the functions of detail/mesh.h.
#ifndef BOXWOOD_CPU_STAGES_FACES_H
#define BOXWOOD_CPU_STAGES_FACES_H

#include "build/job.h"
#include "cpu/stages/boxes.h"

enum { FACES_AHEAD = 32 };

typedef double f64x4 __attribute__((vector_size(32)));

typedef struct face_reader {
    const bxw_mesh *mesh;
    const char *vertices, *indices; // the second is NULL unless a face is three 32-bit words
    int64_t vertex_stride, index_stride;
    // A load takes four numbers, so the last vertex is not among these.
    uint32_t ordinary_vertices;
    bool precise, packed;
    f64x4 origin;
} face_reader;

// A bxw_record.
typedef struct vrecord {
    f32x4 corners[3];
} vrecord;

#define FACE_ORDINARY_REACH ((float)BXW_MAX_COORDINATE / 4)

BXW_SHARED face_reader face_reader_make(const bxw_mesh *mesh) {
    enum { SHORTEST_PAGE = 4096 };
    const bxw_array *vertices = &mesh->vertices;
    const bxw_array *indices = &mesh->indices;
    const bxw_vec64 origin = mesh->origin ? *mesh->origin : bxw_vec_make64(0, 0, 0);
    const bxw_type type = mesh->origin ? BXW_FLOAT64 : BXW_FLOAT32;
    const bool ordinary = !mesh->tags && mesh->vertex_count && vertices->type == type &&
                          vertices->column_stride == bxw_type_bytes(type) &&
                          vertices->row_stride > 0 && vertices->row_stride < SHORTEST_PAGE &&
                          bxw_magnitude64(origin) <= FACE_ORDINARY_REACH;
    const bool words = bxw_type_bytes(indices->type) == 4 && indices->column_stride == 4;
    return (face_reader){mesh,
                         vertices->data,
                         words ? indices->data : NULL,
                         vertices->row_stride,
                         indices->row_stride,
                         ordinary ? bxw_umin(mesh->vertex_count - 1, INT32_MAX) : 0,
                         mesh->origin != NULL,
                         false,
                         {origin.x, origin.y, origin.z, 0}};
}

BXW_SHARED bool face_mesh_is_packed(const bxw_mesh *mesh) {
    const face_reader reader = face_reader_make(mesh);
    return !reader.precise && reader.vertex_stride == sizeof(bxw_vec) && reader.indices &&
           reader.index_stride == sizeof(uint32_t[3]);
}

BXW_SHARED face_reader face_reader_packed(const bxw_mesh *mesh) {
    face_reader reader = face_reader_make(mesh);
    reader.packed = true;
    reader.precise = false;
    reader.vertex_stride = sizeof(bxw_vec);
    reader.index_stride = sizeof(uint32_t[3]);
    return reader;
}

// loop(reader, ...), with a copy of the loop for packed arrays of 32-bit numbers.
#define WITH_READER(loop, mesh, ...)                                                               \
    (face_mesh_is_packed(mesh) ? loop(face_reader_packed(mesh), __VA_ARGS__)                       \
                               : loop(face_reader_make(mesh), __VA_ARGS__))

BXW_SHARED f32x4 face_corner(const face_reader *reader, uint64_t vertex) {
    const char *row = reader->vertices + ((int64_t)vertex * reader->vertex_stride);
    if (!reader->precise) {
        return with_word(load4(row), (uint32_t)vertex);
    }
    f64x4 position;
    memcpy(&position, row, sizeof position);
    return with_word(__builtin_convertvector(position - reader->origin, f32x4), (uint32_t)vertex);
}

// Whether the face is ordinary; only then are the record and the box set.
BXW_SHARED bool face_place(const face_reader *reader, const uint64_t vertices[3], vrecord *record,
                           vbox *box) {
    const uint64_t limit = reader->ordinary_vertices;
    if (vertices[0] >= limit || vertices[1] >= limit || vertices[2] >= limit) {
        return false;
    }
    const f32x4 a = record->corners[0] = face_corner(reader, vertices[0]);
    const f32x4 b = record->corners[1] = face_corner(reader, vertices[1]);
    const f32x4 c = record->corners[2] = face_corner(reader, vertices[2]);
    *box = (vbox){min4(min4(a, b), c), max4(max4(a, b), c)};
    const i32x4 size = {INT32_MAX, INT32_MAX, INT32_MAX, 0};
    const f32x4 reach =
        (f32x4)((i32x4)a & size) + (f32x4)((i32x4)b & size) + (f32x4)((i32x4)c & size);
    return signs4(reach <= FACE_ORDINARY_REACH) == 15;
}

BXW_SHARED void face_store(bxw_record *target, const vrecord *record) {
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        memcpy(&target->corners[k], &record->corners[k], sizeof(f32x4));
    }
}

__attribute__((noinline)) static vbox face_read_any(const bxw_mesh *mesh, uint32_t face,
                                                    bxw_record *target) {
    const bxw_record record = bxw_mesh_record(mesh, face);
    if (target) {
        *target = record;
    }
    return vbox_make(bxw_record_box(&record));
}

__attribute__((noinline)) static vbox face_move_any(const bxw_mesh *mesh, bxw_record *record) {
    bxw_record_move(record, mesh);
    return vbox_make(bxw_record_box(record));
}

BXW_SHARED void face_vertices(const face_reader *reader, uint32_t face, uint64_t vertices[3]) {
    if (reader->packed || reader->indices) {
        const uint32_t *row = (const uint32_t *)(reader->indices + (face * reader->index_stride));
        vertices[0] = row[0];
        vertices[1] = row[1];
        vertices[2] = row[2];
        return;
    }
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        vertices[k] = (uint64_t)bxw_mesh_index(reader->mesh, face, k);
    }
}

// Returns the face's box, and stores its record unless `target` is NULL.
BXW_SHARED vbox face_read(const face_reader *reader, uint32_t face, bxw_record *target) {
    uint64_t vertices[3];
    vrecord record;
    vbox box;
    face_vertices(reader, face, vertices);
    if (__builtin_expect(!face_place(reader, vertices, &record, &box), false)) {
        return face_read_any(reader->mesh, face, target);
    }
    if (target) {
        face_store(target, &record);
    }
    return box;
}

// Gives a record its new positions, and returns its box.
BXW_SHARED vbox face_move(const face_reader *reader, bxw_record *target) {
    const bxw_corner *corners = target->corners;
    const uint64_t vertices[3] = {corners[0].vertex, corners[1].vertex, corners[2].vertex};
    vrecord record;
    vbox box;
    if (__builtin_expect(!face_place(reader, vertices, &record, &box), false)) {
        return face_move_any(reader->mesh, target);
    }
    face_store(target, &record);
    return box;
}

// The box of an item of the order; see pairs_item_box.
BXW_SHARED vbox face_item_box(const bxw_build_job *job, const face_reader *reader, uint32_t item) {
    if (!job->references) {
        return face_read(reader, item, NULL);
    }
    const uint32_t face = job->references[item];
    return vbox_union(face_read(reader, face, NULL),
                      face_read(reader, face + job->partners[face], NULL));
}

BXW_SHARED void face_prefetch_indices(const face_reader *reader, uint32_t face) {
    const char *indices = reader->packed ? reader->indices : reader->mesh->indices.data;
    if (reader->packed || indices) {
        __builtin_prefetch(indices + (face * reader->index_stride));
    }
}

// For a loop that has come to faces[place], of those before `end`: asks the cache for indices far
// enough ahead.
BXW_SHARED void face_prefetch(const face_reader *reader, const uint32_t *faces, uint32_t place,
                              uint32_t end) {
    if (place + FACES_AHEAD < end) {
        face_prefetch_indices(reader, faces[place + FACES_AHEAD]);
        if (reader->packed) {
            uint64_t vertices[3];
            face_vertices(reader, faces[place + (FACES_AHEAD / 2)], vertices);
            __builtin_prefetch(reader->vertices + (vertices[0] * sizeof(bxw_vec)));
            __builtin_prefetch(reader->vertices + (vertices[2] * sizeof(bxw_vec)));
        }
    }
}

BXW_SHARED void records_loop(face_reader reader, const uint32_t *faces, bxw_record *records,
                             uint32_t first, uint32_t end) {
    for (uint32_t record = first; record < end; record++) {
        face_prefetch(&reader, faces, record, end);
        face_read(&reader, faces[record], &records[record]);
    }
}

static void records_range(const bxw_build_job *job, const void *unused, uint32_t first,
                          uint32_t end) {
    (void)unused;
    WITH_READER(records_loop, &job->mesh, job->faces, job->records, first, end);
}

#endif
