// The queries on the CPU. This file is compiled once for each instruction set, BXW_CPU_LEVEL.
#include "boxwood/device.h"
#include "cpu/cpu.h"
#include "query/points.h"
#include "query/rays.h"

enum { QUERY_GRAIN = 256 };

BXW_SHARED void trace_bare(bxw_layout layout, const bxw_ray_job *job, uint32_t first,
                           uint32_t end) {
    const bxw_tree_data *tree = &job->batch.tree;
    const bool any_hit = job->occluded.data != NULL;
    for (uint32_t ray = first; ray < end; ray++) {
        bxw_ray_walk walk;
        bxw_stack stack;
        int32_t steps = 0;
        for (rays_start_bare(job, ray, &walk); !bxw_ray_done(&walk); steps++) {
            if (walk.faces.pending) {
                bxw_ray_test_face(layout, &walk, tree, any_hit);
            } else {
                bxw_ray_visit_node(layout, &walk, &stack, tree, 1);
            }
        }
        rays_store_bare(layout, job, ray, walk.winner, steps, any_hit);
    }
}

BXW_SHARED void trace(bxw_meshes meshes, const bxw_ray_job *job, uint32_t first, uint32_t end) {
    for (uint32_t row = first; row < end; row++) {
        const bxw_ray ray = rays_read(job, row);
        int32_t steps = 0;
        const bxw_trail trail = bxw_cast(meshes, job->batch.data, ray.origin, &ray, bxw_no_hooks(),
                                         job->occluded.data != NULL, &steps);
        rays_store(job, row, &trail, steps);
    }
}

static void bare_ray_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_ray_job *job = argument;
#define TRACE(layout) trace_bare(layout, job, first, end)
    BXW_FOR_LAYOUT(job->batch.tree.layout, TRACE);
}

static void ray_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_ray_job *job = argument;
    if (job->batch.meshes == BXW_ANY_MESH) {
        trace(BXW_ANY_MESH, job, first, end);
    } else {
        trace(BXW_WIDE8_TRIANGLES, job, first, end);
    }
}

BXW_SHARED void search_bare(bxw_layout layout, const bxw_point_job *job, uint32_t first,
                            uint32_t end) {
    uint32_t hint = BXW_NONE;
    for (uint32_t turn = first; turn < end; turn++) {
        const point_query query = points_query(job, turn);
        const bxw_winner winner =
            bxw_nearest_search(layout, &job->batch.tree, query.position, query.max_distance, hint);
        batch_store_winner(layout, &job->batch, query.row, winner);
        hint = winner.record;
    }
}

static void bare_point_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_point_job *job = argument;
#define SEARCH(layout) search_bare(layout, job, first, end)
    BXW_FOR_LAYOUT(job->batch.tree.layout, SEARCH);
}

static void point_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_point_job *job = argument;
    bxw_trail hint = bxw_no_trail();
    for (uint32_t turn = first; turn < end; turn++) {
        hint = job->batch.meshes == BXW_ANY_MESH
                   ? points_search(BXW_ANY_MESH, job, turn, &hint)
                   : points_search(BXW_WIDE8_TRIANGLES, job, turn, &hint);
    }
}

#define DEFINE_RANGE(name, step)                                                                   \
    static void name(const void *job, uint32_t first, uint32_t end) {                              \
        for (uint32_t index = first; index < end; index++) {                                       \
            step(job, index);                                                                      \
        }                                                                                          \
    }

DEFINE_RANGE(sensor_range, rays_sensor_step)
DEFINE_RANGE(ray_finish_range, rays_finish_step)
DEFINE_RANGE(point_finish_range, points_finish_step)

static void rays(bxw_pool *pool, const bxw_ray_job *job) {
    const bxw_batch *batch = &job->batch;
    bxw_pool_run(pool, sensor_range, job, job->pattern ? batch->count / job->pattern_size : 0,
                 BXW_CPU_GRAIN);
    bxw_pool_run(pool, batch->bare ? bare_ray_range : ray_range, job, batch->count, QUERY_GRAIN);
    bxw_pool_run(pool, ray_finish_range, job, batch->winners ? batch->count : 0, BXW_CPU_GRAIN);
}

static void points(bxw_pool *pool, const bxw_point_job *job) {
    const bxw_batch *batch = &job->batch;
    bxw_pool_run(pool, batch->bare ? bare_point_range : point_range, job, batch->count,
                 QUERY_GRAIN);
    bxw_pool_run(pool, point_finish_range, job, batch->winners ? batch->count : 0, BXW_CPU_GRAIN);
}

static bxw_answer raycast(bxw_tree_view view, const bxw_ray *ray, bxw_hooks hooks) {
    return bxw_raycast(view, ray, hooks);
}

static bool occluded(bxw_tree_view view, const bxw_ray *ray, bxw_hooks hooks) {
    return bxw_occluded(view, ray, hooks);
}

static bxw_answer closest_point(bxw_tree_view view, const bxw_point *point, bxw_hooks hooks) {
    return bxw_closest_point(view, point, hooks);
}

static void overlap(bxw_tree_view view, const bxw_region *region, bxw_visitor *visit, void *user) {
    bxw_overlap(view, region, visit, user);
}

#define DEFINE_QUERIES(level)                                                                      \
    const bxw_cpu_queries bxw_cpu_##level = {#level,   rays,          points, raycast,             \
                                             occluded, closest_point, overlap}
#define EXPAND_QUERIES(level) DEFINE_QUERIES(level)
EXPAND_QUERIES(BXW_CPU_LEVEL);
