// The winding numbers of an open mesh, with a point in each lane.
#include "cpu/lanes/tasks.h"
#include "cpu/lanes/winding/boxes.h"
#include "cpu/lanes/winding/edges.h"
#include "cpu/prefetch.h"

void CPU_NAME(wind_in_lanes)(const void *argument, uint32_t first, uint32_t end) {
    enum { AHEAD = 32 };
    const bxw_sign_job *job = argument;
    pending points[MOST_WOUND];
    uint32_t count = 0;
    for (uint32_t turn = first; turn < end; turn++) {
        prefetch_rows(&job->points, turn + AHEAD, bxw_umin(turn + AHEAD + 1, end));
        const point_query query = points_query(&job->points, turn);
        if (bxw_in_range(query.position)) {
            points[count++] =
                (pending){query.position, winding_first_tolerance(signs_need(job)), query.row};
        } else {
            signs_store(job, query.row, NAN);
        }
    }
    if (shell_has_clusters(job->points.batch.tree.shell)) {
        // Where points are sparse, a group's box holds too many faces.
        const bxw_batch *batch = &job->points.batch;
        const bool grouped = job->points.order && signs_need(job) == WINDING_SIDE &&
                             batch->count >= batch->face_count / 2;
        (grouped ? finish_by_groups : finish_by_clusters)(job, points, count);
    } else {
        finish_by_edges(job, points, job->leaders ? follow_leaders(job, points, count) : count);
    }
}
