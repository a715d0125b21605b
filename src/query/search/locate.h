// The tetrahedron that holds each of a batch of points.
#ifndef BOXWOOD_QUERY_SEARCH_LOCATE_H
#define BOXWOOD_QUERY_SEARCH_LOCATE_H

#include "query/collide/orient.h"
#include "query/search/waiting.h"

typedef struct tetrahedron {
    bxw_vec64 a, b, c, d;
} tetrahedron;

BXW_SHARED tetrahedron tetrahedron_of(const bxw_mesh *mesh, const bxw_record *record) {
    bxw_vec64 corners[4];
    BXW_UNROLL
    for (int k = 0; k < 4; k++) {
        const uint32_t vertex =
            bxw_tetrahedron_vertex(mesh, record->corners[0].vertex, record->corners[2].vertex, k);
        corners[k] = orient_input(bxw_array_vec64(&mesh->vertices, vertex));
    }
    const tetrahedron made = {corners[0], corners[1], corners[2], corners[3]};
    return made;
}

// Brings the next vertex to the front, which reverses the orientation.
BXW_SHARED tetrahedron tetrahedron_turn(tetrahedron t) {
    const tetrahedron turned = {t.b, t.c, t.d, t.a};
    return turned;
}

// The point makes a volume with each side, and those add up to the tetrahedron's. It is held if
// they have one sign, but for zeros.
BXW_SHARED bool tetrahedron_holds(tetrahedron t, bxw_vec64 point) {
    uint32_t signs = 0;
    KEEP_ROLLED
    for (int k = 0; k < 4 && signs != 3; k++, t = tetrahedron_turn(t)) {
        const int sign = orient(t.b, t.c, t.d, point) * (k % 2 ? -1 : 1);
        signs |= (sign > 0) | (sign < 0) << 1;
    }
    return signs == 1 || signs == 2;
}

// Of a point that it holds. They are equal if it is too thin for any volume to show in double.
BXW_SHARED void tetrahedron_weights(tetrahedron t, bxw_vec64 point, double weights[4]) {
    double sum = 0;
    BXW_UNROLL
    for (int k = 0; k < 4; k++) {
        const bxw_vec64 normal =
            bxw_cross64(bxw_subtract64(t.c, point), bxw_subtract64(t.d, point));
        weights[k] = fabs(bxw_dot64(normal, bxw_subtract64(t.b, point)));
        sum += weights[k];
        t = tetrahedron_turn(t);
    }
    BXW_UNROLL
    for (int k = 0; k < 4; k++) {
        weights[k] = sum > 0 ? weights[k] / sum : 0.25;
    }
}

// The query in the caller's frame of a trail's mesh.
BXW_SHARED bxw_vec64 locate_point(const bxw_search_job *job, uint32_t row, const bxw_trail *trail) {
    return orient_input(batch_placement64(job->batch.data, trail,
                                          bxw_array_vec64(&job->positions, row),
                                          bxw_vec_make64(0, 0, 0))
                            .position);
}

BXW_SHARED void locate_try(const bxw_search_job *job, uint32_t row, const bxw_trail *here,
                           const bxw_record *record, bxw_trail *best) {
    if (bxw_record_primitive(record).shape == BXW_SHAPE_TETRAHEDRA &&
        tetrahedron_holds(tetrahedron_of(&here->mesh->mesh, record),
                          locate_point(job, row, here))) {
        bxw_trail_offer(best, here);
    }
}

BXW_SHARED void locate_store(const bxw_search_job *job, uint32_t row, const bxw_trail *best) {
    double weights[4] = {0, 0, 0, 0};
    if (best->record != BXW_NONE && job->weights.data) {
        const bxw_record record = bxw_tree_record(best->mesh->layout, best->mesh, best->record);
        tetrahedron_weights(tetrahedron_of(&best->mesh->mesh, &record),
                            locate_point(job, row, best), weights);
    }
    batch_store_name(&job->batch, row, bxw_trail_name(job->batch.data, best));
    BXW_UNROLL
    for (int k = 0; k < 4; k++) {
        array_set_real(&job->weights, row, k, weights[k]);
    }
}

BXW_SHARED void locate_step(const bxw_search_job *job, uint32_t turn) {
    const uint32_t row = search_row(job, turn);
    const bxw_vec position = bxw_array_position(&job->positions, row, job->batch.tree.mesh.origin);
    bxw_trail best = bxw_no_trail();
    bxw_overlap_walk walk;
    bxw_overlap_start(&walk, job->batch.data, bxw_box_or_empty(position, position),
                      batch_selection(&job->batch, row));
    while (bxw_overlap_next(&walk)) {
        locate_try(job, row, &walk.scene.trail, &walk.record, &best);
    }
    locate_store(job, row, &best);
}

// One wide8 mesh.
BXW_SHARED void locate_bare_step(const bxw_search_job *job, uint32_t turn) {
    const bxw_tree_data *tree = &job->batch.tree;
    const uint32_t row = search_row(job, turn);
    const bxw_vec position = bxw_array_position(&job->positions, row, tree->mesh.origin);
    const bxw_box box = bxw_overlap_clip(tree, bxw_box_or_empty(position, position));
    const bxw_frame frame = bxw_overlap_frame(tree, box);
    bxw_trail best = bxw_no_trail();
    bxw_stack stack;
    uint32_t waiting[SEARCH_WAITING];
    bxw_nearest_walk walk = {bxw_box_is_empty(box) ? BXW_NONE : 0, 0, {0, 0, 0}};
    while (search_goes_on(&walk)) {
        const uint32_t count =
            waiting_gather(SURE_OF_NONE, &frame, box, &walk, &stack, NULL, waiting);
        for (uint32_t k = 0; k < count; k++) {
            const bxw_record record = bxw_tree_record(BXW_LAYOUT_WIDE8, tree, waiting[k]);
            const bxw_trail here = {tree, 0, waiting[k], 0, {0, 0, 0, 0}};
            locate_try(job, row, &here, &record, &best);
        }
    }
    locate_store(job, row, &best);
}

#endif
