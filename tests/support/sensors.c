#include "sensors.h"

#include "random.h"

static void destroy_pattern(void *pattern) {
    bxw_pattern_destroy(pattern);
}

bxw_pattern *new_pattern(bxw_context *context, const bxw_pattern_options *options) {
    bxw_pattern *pattern = NULL;
    assert_ok(bxw_pattern_create(context, options, &pattern, &last_error));
    return defer(destroy_pattern, pattern);
}

sensor *random_sensors(int count, pose_kind kind) {
    sensor *sensors = scratch(count, sizeof *sensors);
    for (int i = 0; i < count; i++) {
        sensors[i] =
            (sensor){random_pose(kind, 1), i % 3 ? 255 : 15, i % 2, random_below(4) - 1, 1};
    }
    return sensors;
}

static double spaced(const bxw_pattern_options *pattern, int axis, int index, int gaps) {
    return pattern->lower[axis] +
           (pattern->upper[axis] - pattern->lower[axis]) * (gaps ? (double)index / gaps : 0.5);
}

static query pattern_ray(const bxw_pattern_options *pattern, int index) {
    const int row = index / pattern->width, column = index % pattern->width;
    const double y = spaced(pattern, 1, row, pattern->height - 1);
    query made = ray(xyz(0, 0, 0), xyz(0, 0, -1));
    if (pattern->kind == BXW_PATTERN_PINHOLE) {
        made.direction = xyz((column + 0.5 - pattern->centre[0]) / pattern->focal[0],
                             (row + 0.5 - pattern->centre[1]) / pattern->focal[1], 1);
    } else if (pattern->kind == BXW_PATTERN_LIDAR) {
        const double azimuth = spaced(pattern, 0, column, pattern->width);
        made.direction = xyz(cos(y) * cos(azimuth), cos(y) * sin(azimuth), sin(y));
    } else if (pattern->kind == BXW_PATTERN_GRID) {
        made.origin = xyz(spaced(pattern, 0, column, pattern->width - 1), y, 0);
    } else {
        made.origin =
            pattern->origins.data ? ((const vec *)pattern->origins.data)[index] : made.origin;
        made.direction = ((const vec *)pattern->directions.data)[index];
    }
    made.direction = scale(
        made.direction, 1 / (pattern->z_depth ? fabs(made.direction.z) : length(made.direction)));
    return made;
}

rig rig_of(bxw_context *context, const bxw_pattern_options *pattern, sensor *sensors, int count,
           format how) {
    const int each = pattern->width * pattern->height;
    const bxw_type integer = integer_type(how);
    rig made = {
        .rays = batch_with_room(RAYS, count * each),
        .sensors = {.count = count,
                    .pattern = new_pattern(context, pattern),
                    .poses = {.matrices = FIELD_VIEW(sensors, count, pose, 12, how.real, how)},
                    .selections = {FIELD_VIEW(sensors, count, mask, 1, BXW_UINT8, how),
                                   FIELD_VIEW(sensors, count, world, 1, integer, how),
                                   FIELD_VIEW(sensors, count, ignore_group, 1, integer, how)},
                    .active = FIELD_VIEW(sensors, count, active, 1, BXW_UINT8, how)}};
    for (int i = 0; i < made.rays.count; i++) {
        const sensor *from = &sensors[i / each];
        query *asked = &made.rays.queries[i];
        *asked = pattern_ray(pattern, i % each);
        asked->origin = map_point(from->pose, asked->origin);
        asked->direction = map_direction(from->pose, asked->direction);
        asked->mask = from->mask;
        asked->world = from->world;
        asked->ignore_group = from->ignore_group;
    }
    how.omitted |= 1U << OUTPUT_OCCLUDED;
    made.outputs = prepare_call(&made.rays, how);
    return made;
}

bxw_status issue_rig(bxw_context *context, const bxw_tree *tree, const rig *prepared) {
    const bxw_hits hits = hits_of(&prepared->outputs);
    return bxw_tree_sense(context, tree, &prepared->sensors, &hits, &last_error);
}

answer *read_rig(const rig *finished) {
    answer *found = read_answers(&finished->outputs);
    for (int i = 0; i < finished->rays.count; i++) {
        found[i].occluded = found[i].face >= 0;
    }
    return found;
}
