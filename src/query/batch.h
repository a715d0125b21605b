// What all batch queries share.
#ifndef BOXWOOD_QUERY_BATCH_H
#define BOXWOOD_QUERY_BATCH_H

#include "boxwood/detail/nodes.h"
#include "query/output.h"

// use(constant), for the constant that equals `layout`.
#define BXW_FOR_LAYOUT(layout, use)                                                                \
    ((layout) == BXW_LAYOUT_BINARY  ? use(BXW_LAYOUT_BINARY)                                       \
     : (layout) == BXW_LAYOUT_WIDE4 ? use(BXW_LAYOUT_WIDE4)                                        \
     : (layout) == BXW_LAYOUT_WIDE8 ? use(BXW_LAYOUT_WIDE8)                                        \
                                    : use(BXW_LAYOUT_COMPACT))

// A batch is searched in float32. If more is wanted than the search knows, a second pass works it
// out for the winners, which keeps the search small.
typedef struct bxw_batch {
    uint32_t count;
    bxw_layout layout;
    bxw_tree_view tree;
    bool precise;      // the mesh or the query is float64
    uint32_t *winners; // their records; NULL if there is no second pass

    bxw_array measure, face, uv, normal;

} bxw_batch;

BXW_SHARED void batch_store_winner(bxw_layout layout, const bxw_batch *batch, uint32_t query,
                                   bxw_winner winner) {
    const bool found = winner.record != BXW_NONE;
    if (batch->winners) {
        batch->winners[query] = winner.record;
    }
    if (!batch->precise) {
        array_set_real(&batch->measure, query, 0, found ? winner.measure : INFINITY);
    }
    if (batch->face.data) {
        array_set_integer(&batch->face, query,
                          found ? (int32_t)bxw_tree_face(layout, &batch->tree, winner.record) : -1);
    }
}

// In the caller's frame, as the caller gave it.
BXW_SHARED bxw_triangle64 batch_triangle64(const bxw_batch *batch, uint32_t record) {
    const bxw_record stored = bxw_tree_record(batch->layout, &batch->tree, record);
    const bxw_mesh *mesh = &batch->tree.mesh;
    bxw_vec64 vertices[3];
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        const bxw_corner corner = stored.corners[k];
        vertices[k] = mesh->origin ? bxw_array_vec64(&mesh->vertices, corner.vertex)
                                   : bxw_widen(corner.position);
    }
    const bxw_triangle64 triangle = {vertices[0], vertices[1], vertices[2]};
    return triangle;
}

// What the second pass finds.
typedef struct batch_detail {
    bxw_contact64 contact;
    bxw_vec64 normal;
} batch_detail;

BXW_SHARED batch_detail batch_miss(void) {
    const batch_detail detail = {{INFINITY, 0, 0}, {0, 0, 0}};
    return detail;
}

BXW_SHARED batch_detail batch_widen(bxw_contact contact, bxw_triangle triangle) {
    const batch_detail detail = {{contact.measure, contact.u, contact.v},
                                 bxw_widen(bxw_triangle_normal(triangle))};
    return detail;
}

BXW_SHARED void batch_store_detail(const bxw_batch *batch, uint32_t query, batch_detail detail) {
    if (batch->precise) {
        array_set_real(&batch->measure, query, 0, detail.contact.measure);
    }
    array_set_real(&batch->uv, query, 0, detail.contact.u);
    array_set_real(&batch->uv, query, 1, detail.contact.v);
    array_set_vec(&batch->normal, query, detail.normal);
}

#endif
