// All hits, neighbours, overlaps and tetrahedra on the CPU.
#include "cpu/lanes/tasks.h"
#include "query/search/boxes.h"
#include "query/search/hits.h"
#include "query/search/locate.h"
#include "query/search/near.h"

CPU_RANGE(hits)

CPU_KERNEL(hits) {
    const bool bare = hits_take_bare_search(argument);
    bxw_pool_run(pool, bare ? CPU_NAME(list_hits_in_lanes) : hits_range, argument, count,
                 long_grain(pool, count, bare ? 32 * QUERY_GRAIN : QUERY_GRAIN));
}

BXW_SHARED void hits_finish_step(const bxw_ray_job *job, uint32_t place) {
    hits_finish(hits_want_surfaces(job), job, place);
}

CPU_EACH(hits_finish, BXW_CPU_GRAIN)

BXW_SHARED void bare_near_step(const bxw_search_job *job, uint32_t turn) {
    if (near_is_in_double(job)) {
        near_search_bare(true, job, turn);
    } else {
        near_search_bare(false, job, turn);
    }
}

CPU_RANGE(bare_near)
CPU_RANGE(near)

CPU_KERNEL(near) {
    const bxw_search_job *job = argument;
    bxw_pool_run(pool, batch_is_bare_wide8(&job->batch) ? bare_near_range : near_range, job, count,
                 QUERY_GRAIN);
}

BXW_SHARED void bare_boxes_step(const bxw_search_job *job, uint32_t turn) {
    boxes_search_bare(job->face_boxes, job, turn);
}

CPU_RANGE(bare_boxes)
CPU_RANGE(boxes)

CPU_KERNEL(boxes) {
    const bxw_search_job *job = argument;
    bxw_pool_run(pool, batch_is_bare_wide8(&job->batch) ? bare_boxes_range : boxes_range, job,
                 count, QUERY_GRAIN);
}

CPU_EACH(own_points, BXW_CPU_GRAIN)
CPU_EACH(found, BXW_CPU_GRAIN)
CPU_EACH(locate, QUERY_GRAIN)
