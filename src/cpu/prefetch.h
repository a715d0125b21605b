// Fetches the rows of points ahead of their turns.
#ifndef BOXWOOD_CPU_PREFETCH_H
#define BOXWOOD_CPU_PREFETCH_H

#include "query/points.h"

// Rows in order are far apart in the caller's arrays.
BXW_SHARED void prefetch_rows(const bxw_point_job *job, uint32_t first, uint32_t end) {
    for (uint32_t turn = first; job->order && turn < end; turn++) {
        __builtin_prefetch(bxw_array_element(&job->positions, job->order[turn], 0));
        __builtin_prefetch(bxw_array_element(&job->positions, job->order[turn], 2));
        if (job->batch.measure.data) {
            __builtin_prefetch(bxw_array_element(&job->batch.measure, job->order[turn], 0));
        }
    }
}

#endif
