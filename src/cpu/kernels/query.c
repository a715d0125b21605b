// Rays and closest points on the CPU, and the table of one instruction set.
#include "boxwood/device.h"
#include "cpu/lanes/tasks.h"
#include "query/points.h"
#include "query/rays.h"

BXW_SHARED void trace_mesh(bool bare, bxw_layout layout, const bxw_ray_job *job, uint32_t first,
                           uint32_t end) {
    const bxw_tree_data *tree = rays_mesh(bare, job);
    const bool any_hit = job->occluded.data != NULL;
    for (uint32_t ray = first; ray < end; ray++) {
        bxw_ray_walk walk;
        bxw_stack stack;
        int32_t steps = 0;
        for (rays_start_in_mesh(bare, job, ray, &walk); !bxw_ray_done(&walk); steps++) {
            if (walk.faces.pending) {
                bxw_ray_test_face(layout, &walk, tree, any_hit);
            } else {
                bxw_ray_visit_node(layout, &walk, &stack, tree, 1);
            }
        }
        rays_store_in_mesh(bare, layout, job, ray, walk.winner, steps, any_hit);
    }
}

// The searches of any tree are large, so batches and single queries share one copy of each.
__attribute__((noinline)) static bxw_trail cast_any(const bxw_tree_data *tree, bxw_vec origin,
                                                    const bxw_ray *ray, bxw_hooks hooks,
                                                    bool any_hit, int32_t *steps) {
    return bxw_cast(BXW_ANY_MESH, tree, origin, ray, hooks, any_hit, steps);
}

__attribute__((noinline)) static bxw_trail search_any(const bxw_tree_data *tree,
                                                      const bxw_point *point, bxw_vec position,
                                                      bxw_hooks hooks, const bxw_trail *hint) {
    return bxw_closest_search(BXW_ANY_MESH, tree, position, point->max_distance, point->selection,
                              hooks, hint);
}

static void bare_ray_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_ray_job *job = argument;
#define TRACE(layout) trace_mesh(true, layout, job, first, end)
    BXW_FOR_LAYOUT(job->batch.tree.layout, TRACE);
}

static void sole_ray_range(const void *job, uint32_t first, uint32_t end) {
    trace_mesh(false, BXW_LAYOUT_WIDE8, job, first, end);
}

static void ray_range(const void *argument, uint32_t first, uint32_t end) {
    const bxw_ray_job *job = argument;
    const bxw_tree_data *tree = job->batch.data;
    const bool any_hit = job->occluded.data != NULL;
    for (uint32_t row = first; row < end; row++) {
        const bxw_ray ray = rays_read(job, row);
        int32_t steps = 0;
        const bxw_trail trail =
            job->batch.meshes == BXW_ANY_MESH
                ? cast_any(tree, ray.origin, &ray, bxw_no_hooks(), any_hit, &steps)
                : bxw_cast(BXW_WIDE8_TRIANGLES, tree, ray.origin, &ray, bxw_no_hooks(), any_hit,
                           &steps);
        rays_store(job, row, &trail, steps);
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

void CPU_NAME(search_singly)(const void *argument, uint32_t first, uint32_t end) {
    const bxw_point_job *job = argument;
    bxw_trail hint = bxw_no_trail();
    for (uint32_t turn = first; turn < end; turn++) {
        if (job->batch.meshes == BXW_WIDE8_TRIANGLES) {
            hint = points_search(BXW_WIDE8_TRIANGLES, job, turn, &hint);
            continue;
        }
        const point_query query = points_query(job, turn);
        const bxw_point point = {.max_distance = query.max_distance,
                                 .selection = batch_selection(&job->batch, query.row)};
        hint = search_any(job->batch.data, &point, query.position, bxw_no_hooks(), &hint);
        points_store(job, query.row, &hint);
    }
}

CPU_RANGE(rays_sensor)
CPU_RANGE(rays_finish)
CPU_RANGE(points_finish)

// Fewer queries would leave most lanes idle.
enum { LEAST_FOR_LANES = 8 };

CPU_KERNEL(rays) {
    const bxw_ray_job *job = argument;
    const bxw_batch *batch = &job->batch;
    bxw_pool_run(pool, rays_sensor_range, job, job->pattern ? count / job->pattern_size : 0,
                 BXW_CPU_GRAIN);
    if (rays_mesh(batch->bare, job)->layout == BXW_LAYOUT_WIDE8 && count >= LEAST_FOR_LANES &&
        !job->steps.data) {
        CPU_NAME(trace_in_lanes)(pool, job);
    } else if (batch->bare) {
        bxw_pool_run(pool, bare_ray_range, job, count, QUERY_GRAIN);
    } else {
        bxw_pool_run(pool, batch->sole.nodes ? sole_ray_range : ray_range, job, count, QUERY_GRAIN);
    }
    bxw_pool_run(pool, rays_finish_range, job, batch->winners ? count : 0, BXW_CPU_GRAIN);
}

// Packets pay where neighbouring points share much of their walks.
static bxw_task *point_task(const bxw_point_job *job) {
    enum { MOST_FACES_A_POINT = 64, POINTS_AN_INSTANCE = 256, POINTS_A_SCENE = 4096 };
    const bxw_batch *batch = &job->batch;
    const uint32_t faces = batch->face_count;
    if (batch->bare) {
        const bool dense =
            faces < ORDER_MIN_FACES || (job->order && batch->count >= faces / MOST_FACES_A_POINT);
        return batch_is_bare_wide8(batch) && batch->count >= LEAST_FOR_LANES && dense
                   ? CPU_NAME(search_in_lanes)
                   : bare_point_range;
    }
    const bool plain =
        batch->meshes == BXW_WIDE8_TRIANGLES && batch->nesting == 1 && !batch->tree.uneven;
    return plain && job->order && batch->count >= POINTS_A_SCENE &&
                   batch->count / POINTS_AN_INSTANCE >= faces
               ? CPU_NAME(search_scene_in_lanes)
               : CPU_NAME(search_singly);
}

CPU_KERNEL(points) {
    const bxw_point_job *job = argument;
    const bxw_batch *batch = &job->batch;
    // A task's first search has no hint.
    bxw_pool_run(pool, point_task(job), job, count, long_grain(pool, count, 8 * QUERY_GRAIN));
    bxw_pool_run(pool, points_finish_range, job, batch->winners ? count : 0, BXW_CPU_GRAIN);
}

static bxw_answer raycast(bxw_tree_view view, const bxw_ray *ray, bxw_hooks hooks) {
    const bxw_vec origin = bxw_tree_position(view.data, ray->anchor, ray->origin);
    const bxw_trail trail = cast_any(view.data, origin, ray, hooks, false, NULL);
    return bxw_ray_answer(view.data, origin, ray, &trail);
}

static bool occluded(bxw_tree_view view, const bxw_ray *ray, bxw_hooks hooks) {
    const bxw_vec origin = bxw_tree_position(view.data, ray->anchor, ray->origin);
    return cast_any(view.data, origin, ray, hooks, true, NULL).record != BXW_NONE;
}

static bxw_answer closest_point(bxw_tree_view view, const bxw_point *point, bxw_hooks hooks) {
    const bxw_vec position = bxw_tree_position(view.data, point->anchor, point->position);
    const bxw_trail trail = search_any(view.data, point, position, hooks, NULL);
    return bxw_point_answer(view.data, position, point, &trail);
}

static void overlap(bxw_tree_view view, const bxw_region *region, bxw_visitor *visit, void *user) {
    bxw_overlap(view, region, visit, user);
}

#define LIST_KERNEL(name) CPU_NAME(name),
#define DEFINE_QUERIES(level)                                                                      \
    const bxw_cpu_queries bxw_cpu_##level = {                                                      \
        #level, {BXW_KERNELS(LIST_KERNEL)}, CPU_NAME(stage), raycast, occluded, closest_point,     \
        overlap}
#define EXPAND_QUERIES(level) DEFINE_QUERIES(level)
EXPAND_QUERIES(BXW_CPU_LEVEL);
