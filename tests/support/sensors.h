// Patterns of rays, and the rays that the header says they make.
#ifndef TESTS_SENSORS_H
#define TESTS_SENSORS_H

#include "model.h"

typedef struct sensor {
    pose pose;
    double mask, world, ignore_group, active;
} sensor;

// Some sensors, ready for bxw_tree_sense.
typedef struct rig {
    bxw_sensors sensors;
    batch rays;
    call outputs;
} rig;

bxw_pattern *new_pattern(bxw_context *context, const bxw_pattern_options *options);
// Active, and with random poses and selections.
sensor *random_sensors(int count, pose_kind kind);
// A custom pattern's arrays must be packed float64 on the host.
rig rig_of(bxw_context *context, const bxw_pattern_options *pattern, sensor *sensors, int count,
           format how);
bxw_status issue_rig(bxw_context *context, const bxw_tree *tree, const rig *prepared);
// Does not wait. A hit also counts as occluded.
answer *read_rig(const rig *finished);

#endif
