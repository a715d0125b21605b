// Lists of pairs on the CPU.
#include "query/collide/touching.h"

#include "cpu/kernel.h"
#include "query/collide/corners.h"

BXW_SHARED void search_range(touch_kind kind, const bxw_touch_job *job, uint32_t first,
                             uint32_t end) {
    for (uint32_t turn = first; turn < end; turn++) {
        touching_search(kind, job, turn);
    }
}

// The other kinds spend their time on the faces, so they share one copy of the search.
static void touching_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_touch_job *job = argument;
    if (job->kind == TOUCH_RECORDS) {
        search_range(TOUCH_RECORDS, job, first, end);
    } else {
        search_range(job->kind, job, first, end);
    }
}

CPU_KERNEL(touching) {
    (void)count;
    bxw_pool_run(pool, touching_range, argument, ((const bxw_touch_job *)argument)->turn_count,
                 QUERY_GRAIN);
}

CPU_EACH(touching_clear, BXW_CPU_GRAIN)
CPU_EACH(touching_finish, BXW_CPU_GRAIN)
CPU_EACH(swept_box, BXW_CPU_GRAIN)
CPU_EACH(corners_enter, BXW_CPU_GRAIN)
CPU_EACH(corners_own, BXW_CPU_GRAIN)
CPU_EACH(corners_join, BXW_CPU_GRAIN)
CPU_EACH(corners_list, BXW_CPU_GRAIN)
