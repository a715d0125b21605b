// Finds the boundary of a mesh by position, without a sort or a table of edges.
//
// Each edge adds its 64-bit hash to two sums if it runs one way, and subtracts it if the other.
// Where neighbours agree they cancel, so only an edge whose sums are both left over can be of the
// boundary. The chance that one of the boundary hides is 2^-62.
#ifndef BOXWOOD_QUERY_SOLID_BOUNDARY_H
#define BOXWOOD_QUERY_SOLID_BOUNDARY_H

#include "query/solid/hash.h"
#include "query/solid/shell.h"

typedef struct boundary_mark {
    shell_edge edge;
    unsigned long long *sums[2];
    uint64_t amount; // 0 for an edge of no length
} boundary_mark;

BXW_SHARED void boundary_marks(const bxw_shell_job *job, bxw_triangle triangle,
                               boundary_mark marks[3]) {
    const bxw_vec corners[3] = {triangle.a, triangle.b, triangle.c};
    const uint64_t hashes[3] = {hash_position(triangle.a), hash_position(triangle.b),
                                hash_position(triangle.c)};
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        const uint64_t from = hashes[k];
        const uint64_t to = hashes[(k + 1) % 3];
        const uint64_t hash = hash_edge(from, to) | 1U;
        const uint64_t amount = from < to ? hash : 0 - hash;
        const boundary_mark mark = {
            {corners[k], corners[(k + 1) % 3]},
            {&job->sums[hash_place((uint32_t)hash, job->fresh.face_count)],
             &job->sums[hash_place((uint32_t)(hash >> 32), job->fresh.face_count)]},
            from != to ? amount : 0};
        marks[k] = mark;
    }
}

// Also takes the bounds.
BXW_SHARED void boundary_sum_step(const bxw_shell_job *job, uint32_t place) {
    bxw_triangle triangle;
    if (shell_triangle(job->data->layout, job->data, job->fresh.first_record + place, &triangle)) {
        boundary_mark marks[3];
        boundary_marks(job, triangle, marks);
        BXW_UNROLL
        for (int k = 0; k < 6; k++) {
            atomic_add64(marks[k / 2].sums[k % 2], marks[k / 2].amount);
        }
        shared_box_merge(&job->shell->bounds, bxw_triangle_box(triangle), NULL, 0);
    }
}

BXW_SHARED void boundary_list_step(const bxw_shell_job *job, uint32_t place) {
    const uint32_t capacity = job->fresh.edge_capacity;
    bxw_triangle triangle;
    if (atomic_peek(&job->shell->edge_count) > capacity ||
        !shell_triangle(job->data->layout, job->data, job->fresh.first_record + place, &triangle)) {
        return;
    }
    boundary_mark marks[3];
    boundary_marks(job, triangle, marks);
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        if (marks[k].amount && *marks[k].sums[0] && *marks[k].sums[1]) {
            const uint32_t index = atomic_add(&job->shell->edge_count, 1);
            if (index < capacity) {
                job->fresh.edges[index] = marks[k].edge;
            }
        }
    }
}

#endif
