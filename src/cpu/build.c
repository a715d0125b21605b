// The build and refit steps, as loops on the thread pool.
#include "build/collapse.h"
#include "build/lbvh.h"
#include "cpu/cpu.h"

enum { NODE_GRAIN = BXW_CPU_GRAIN / 16 };

static void run(bxw_call *call, bxw_task *task, const void *job, uint32_t count, uint32_t grain) {
    bxw_pool_run(bxw_cpu_pool(call->context), task, job, count, grain);
}

// Going left to right, a cluster in a left seat waits on a stack for the sibling that comes next.
// Only those whose sibling reaches outside the range need to meet it through an atomic.
static void lbvh_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_binary_job *job = argument;
    lbvh_cluster waiting[BXW_BINARY_MAX_DEPTH];
    size_t waiting_count = 0;
    for (uint32_t place = first; place < end; place++) {
        lbvh_cluster cluster = lbvh_leaf(job, place);
        while (cluster.seat % 2 && waiting_count) {
            lbvh_join(job, &cluster, waiting[--waiting_count].child);
        }
        if (cluster.seat % 2) {
            lbvh_climb(job, &cluster);
        } else {
            waiting[waiting_count++] = cluster;
        }
    }
    while (waiting_count) {
        lbvh_climb(job, &waiting[--waiting_count]);
    }
}

bool bxw_cpu_lbvh(bxw_call *call, const bxw_binary_job *job) {
    lbvh_begin(job);
    run(call, lbvh_range, job, job->count, BXW_CPU_GRAIN);
    return true;
}

BXW_CPU_TASK(binary_refit_step)

bool bxw_cpu_refit_binary(bxw_call *call, const bxw_binary_job *job) {
    run(call, binary_refit_step_range, job, job->count, BXW_CPU_GRAIN);
    return true;
}

// One level of a wide tree.
typedef struct level_job {
    const void *job;
    uint32_t level, first, end;
} level_job;

static inline void collapse_level_step(const level_job *level, uint32_t index) {
    collapse_step(level->job, level->level, level->end, level->first + index);
}

BXW_CPU_TASK(collapse_level_step)
BXW_CPU_TASK(collapse_record_step)

bool bxw_cpu_collapse(bxw_call *call, const bxw_collapse_job *job) {
    collapse_begin(job);
    const uint32_t *sizes = job->mesh.header->level_sizes;
    for (level_job level = {job, 0, 0, 0}; sizes[level.level]; level.level++) {
        level.first = level.end;
        level.end += sizes[level.level];
        run(call, collapse_level_step_range, &level, sizes[level.level], NODE_GRAIN);
    }
    run(call, collapse_record_step_range, job, job->count, BXW_CPU_GRAIN);
    return true;
}

static inline void refit_level_step(const level_job *level, uint32_t index) {
    wide_refit_step(level->job, level->first + index);
}

BXW_CPU_TASK(refit_level_step)
BXW_CPU_TASK(wide_move_step)

bool bxw_cpu_refit_wide(bxw_call *call, const bxw_wide_refit_job *job) {
    run(call, wide_move_step_range, job, job->count, BXW_CPU_GRAIN);
    const uint32_t *sizes = job->mesh.header->level_sizes;
    level_job level = {job, 0, 0, 0};
    while (sizes[level.level]) {
        level.first += sizes[level.level++];
    }
    while (level.level--) {
        level.first -= sizes[level.level];
        run(call, refit_level_step_range, &level, sizes[level.level], NODE_GRAIN);
    }
    return true;
}

BXW_CPU_TASK(mesh_keep_step)

bool bxw_cpu_keep_vertices(bxw_call *call, const bxw_keep_job *job) {
    run(call, mesh_keep_step_range, job, job->mesh.vertex_count, BXW_CPU_GRAIN);
    return true;
}
