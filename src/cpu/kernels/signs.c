// Winding numbers and signs on the CPU.
#include "query/solid/signs.h"
#include "cpu/lanes/tasks.h"
#include "cpu/prefetch.h"

BXW_SHARED void sign_bare_step(const bxw_sign_job *job, uint32_t turn) {
    const bxw_tree_data *mesh = &job->points.batch.tree;
#define SIGN(layout) signs_in_mesh(layout, job, turn)
    if (BXW_FOR_LAYOUT(mesh->layout, SIGN) >= 0) {
        const point_query query = points_query(&job->points, turn);
        signs_store(job, query.row,
                    winding_in_mesh(mesh->layout, mesh, query.position, false, signs_need(job),
                                    false, true));
    }
}

static void sign_bare_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_sign_job *job = argument;
    prefetch_rows(&job->points, first, end);
    for (uint32_t turn = first; turn < end; turn++) {
        sign_bare_step(job, turn);
    }
}

// For a closed mesh and points in order. The point before is mostly nearer than the leader.
static void sign_chain_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_sign_job job = *(const bxw_sign_job *)argument;
    prefetch_rows(&job.points, first, end);
    bxw_vec before = {NAN, NAN, NAN};
    float number = NAN;
    for (uint32_t turn = first; turn < end; turn++) {
        const point_query query = points_query(&job.points, turn);
        if (!bxw_in_range(query.position)) {
            signs_store(&job, query.row, NAN);
            continue;
        }
        if (!signs_sees(&job, query, before, INFINITY)) {
            const bxw_tree_data *mesh = &((const bxw_sign_job *)argument)->points.batch.tree;
            const uint32_t group = turn / SIGN_GROUP;
            number = signs_follows(&job, turn, query)
                         ? (float)job.leaders[group]
                         : winding_exact_part(mesh->layout, mesh, query.position, false);
        }
        signs_store(&job, query.row, number);
        before = query.position;
    }
}

CPU_KERNEL(sign_bare) {
    const bxw_sign_job *job = argument;
    const bool open = job->points.batch.tree.shell->edge_count != 0;
    if (open && count > 1) {
        bxw_pool_run(pool, CPU_NAME(wind_in_lanes), job, count,
                     long_grain(pool, count, MOST_WOUND));
    } else {
        bxw_pool_run(pool, !open && job->leaders ? sign_chain_range : sign_bare_range, job, count,
                     QUERY_GRAIN);
    }
}

CPU_EACH(sign_reach, BXW_CPU_GRAIN)
CPU_EACH(sign_stand_off, BXW_CPU_GRAIN)
CPU_EACH(sign_leader, QUERY_GRAIN)
CPU_EACH(sign_anywhere, QUERY_GRAIN)
CPU_EACH(sign_side, QUERY_GRAIN)
