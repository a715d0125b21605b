// The batch queries on the CPU. This file is compiled once for each instruction set, BXW_CPU_LEVEL.
#include "cpu/cpu.h"
#include "query/points.h"
#include "query/rays.h"

enum { QUERY_GRAIN = 256 };

BXW_SHARED void trace(bxw_layout layout, const bxw_ray_job *job, uint32_t first, uint32_t end) {
    const bxw_tree_view *tree = &job->batch.tree;
    const bool any_hit = job->occluded.data != NULL;
    for (uint32_t ray = first; ray < end; ray++) {
        bxw_ray_walk walk;
        bxw_stack stack;
        int32_t steps = 0;
        for (rays_start(job, ray, &walk); !bxw_ray_done(&walk); steps++) {
            if (walk.faces.pending) {
                bxw_ray_test_face(layout, &walk, tree, any_hit);
            } else {
                bxw_ray_visit_node(layout, &walk, &stack, tree);
            }
        }
        rays_store(layout, job, ray, walk.winner, steps, any_hit);
    }
}

static void ray_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_ray_job *job = argument;
#define TRACE(layout) trace(layout, job, first, end)
    BXW_FOR_LAYOUT(job->batch.layout, TRACE);
    for (uint32_t ray = first; job->batch.winners && ray < end; ray++) {
        rays_finish_step(job, ray);
    }
}

BXW_SHARED void search(bxw_layout layout, const bxw_point_job *job, uint32_t first, uint32_t end) {
    uint32_t hint = BXW_NONE;
    for (uint32_t turn = first; turn < end; turn++) {
        const point_query query = points_query(job, turn);
        const bxw_winner winner =
            bxw_nearest_search(layout, &job->batch.tree, query.position, query.max_distance, hint);
        batch_store_winner(layout, &job->batch, query.row, winner);
        hint = winner.record;
    }
}

static void point_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_point_job *job = argument;
#define SEARCH(layout) search(layout, job, first, end)
    BXW_FOR_LAYOUT(job->batch.layout, SEARCH);
}

static void point_finish_range(const void *job, uint32_t first, uint32_t end) {
    for (uint32_t query = first; query < end; query++) {
        points_finish_step(job, query);
    }
}

static void rays(bxw_pool *pool, const bxw_ray_job *job) {
    bxw_pool_run(pool, ray_range, job, job->batch.count, QUERY_GRAIN);
}

static void points(bxw_pool *pool, const bxw_point_job *job) {
    bxw_pool_run(pool, point_range, job, job->batch.count, QUERY_GRAIN);
    if (job->batch.winners) {
        bxw_pool_run(pool, point_finish_range, job, job->batch.count, BXW_CPU_GRAIN);
    }
}

#define DEFINE_QUERIES(level) const bxw_cpu_queries bxw_cpu_##level = {#level, rays, points}
#define EXPAND_QUERIES(level) DEFINE_QUERIES(level)
EXPAND_QUERIES(BXW_CPU_LEVEL);
