// The signs of many neighbouring points in an open mesh. Their box is halved until each part has
// few, and most signs then come from rough sums. The others take the walk.
#ifndef BOXWOOD_CPU_LANES_WINDING_BOXES_H
#define BOXWOOD_CPU_LANES_WINDING_BOXES_H

#include "cpu/lanes/winding/sift.h"
#include "cpu/lanes/winding/walk.h"

// Fewer points gain nothing from a field of their own.
enum { LEAST_FOR_FIELD = 80, MOST_HALVINGS = 16 };

typedef struct side_task {
    side_sources whole; // the top cluster
    const bxw_sign_job *job;
    pending *rest; // the end of the points that are left in doubt, which go to the front
} side_task;

BXW_SHARED bxw_box box_of(const pending *points, uint32_t count) {
    bxw_box box = bxw_box_empty();
    for (uint32_t index = 0; index < count; index++) {
        box = bxw_box_extend(box, points[index].position);
    }
    return box;
}

// Stores the signs that a group's sums leave in no doubt. Returns how many points finer sums may
// settle, which it moves to the front of `points`.
static uint32_t settle_signs(side_task *task, const side_group *group, pending *points,
                             uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t index = 0; index < count; index++) {
        const float number = group->sums[index / LANES].number[index % LANES];
        const float error = group->sums[index / LANES].error[index % LANES];
        const float room = fabsf(fabsf(number) - 0.5F) - CLEAR_OF_HALF;
        if (room > error && room < INFINITY) {
            signs_store(task->job, points[index].row, number);
        } else if (room > 0 && error < INFINITY) {
            points[kept++] = points[index];
        } else {
            *task->rest++ = points[index];
        }
    }
    return kept;
}

// The error of a field is fixed, so finer sums start from the top.
__attribute__((noinline)) static void settle_group(side_task *task, const side_sources *sources,
                                                   const pending *given, uint32_t count) {
    pending points[SIDE_POINTS];
    memcpy(points, given, count * sizeof *points);
    side_group group = {.tolerance = winding_first_tolerance(WINDING_SIDE)};
    for (int pass = 0; pass < 3 && count; pass++, group.tolerance /= 8) {
        group.vectors = (count + LANES - 1) / LANES;
        group.box = box_of(points, count);
        for (uint32_t k = 0; k < group.vectors; k++) {
            group.points[k] = load_points(points, k * LANES, count).position;
        }
        if (!sum_roughly(&group, &task->job->points.batch.tree, pass ? &task->whole : sources)) {
            break;
        }
        count = settle_signs(task, &group, points, count);
    }
    memcpy(task->rest, points, count * sizeof *points);
    task->rest += count;
}

// Parts the points at the middle of their box's longest side, and returns the count before it.
static uint32_t halve(pending *points, uint32_t count, bxw_box box) {
    const bxw_vec size = bxw_subtract(box.upper, box.lower);
    const int y_or_z = size.y >= size.z ? 1 : 2;
    const int axis = size.x >= bxw_component(size, y_or_z) ? 0 : y_or_z;
    const float middle = bxw_component(bxw_box_centre(box), axis);
    uint32_t before = 0;
    for (uint32_t index = 0; index < count; index++) {
        const pending point = points[index];
        points[index] = points[before];
        points[before] = point;
        before += bxw_component(point.position, axis) < middle;
    }
    return before;
}

static void settle_box(side_task *task, const side_sources *outer, pending *points, uint32_t count,
                       int depth) {
    if (count <= SIDE_POINTS) {
        settle_group(task, outer, points, count);
        return;
    }
    const bxw_box box = box_of(points, count);
    const side_sources sources = count >= LEAST_FOR_FIELD
                                     ? narrow_sources(outer, &task->job->points.batch.tree, box,
                                                      winding_first_tolerance(WINDING_SIDE))
                                     : *outer;
    uint32_t before = depth < MOST_HALVINGS ? halve(points, count, box) : 0;
    before = before ? before : count / 2;
    settle_box(task, &sources, points, before, depth + 1);
    settle_box(task, &sources, points + before, count - before, depth + 1);
}

static void finish_by_groups(const bxw_sign_job *job, pending *points, uint32_t count) {
    enum { LIST_ROOM = 4096 };
    const bxw_shell *shell = job->points.batch.tree.shell;
    uint32_t clusters[LIST_ROOM];
    uint32_t faces[LIST_ROOM];
    clusters[0] = shell->level_firsts[shell->level_count - 1];
    side_task task = {{.clusters = {clusters, clusters + 1, clusters + LIST_ROOM},
                       .faces = {faces, faces, faces + LIST_ROOM}},
                      job,
                      points};
    settle_box(&task, &task.whole, points, count, 0);
    finish_by_clusters(job, points, (uint32_t)(task.rest - points));
}

#endif
