#include "checksum.h"

#include "support.h"

#include <math.h>
#include <string.h>

// The GPU peers of README.md all gave these to four digits.
static const struct {
    query_set set;
    const char *scene_name;
    checksum value;
} records[] = {
    {SET_SCAN, "bunny", {1.00000, 0.311638}},
    {SET_SCAN, "pine", {0.91315, 36.567}},
    {SET_SCAN, "sponza", {0.94554, 7.10828}},
    {SET_SCAN, "gearbox", {0.54591, 1.29483}},
    {SET_SCAN, "dragon", {1.00000, 0.0227148}},
    {SET_SCAN, "dragon-3x2x2", {0.59692, 0.0797788}},
    {SET_BOUNCE, "bunny", {0.58155, 0.224694}},
    {SET_BOUNCE, "pine", {0.90667, 9.18139}},
    {SET_BOUNCE, "sponza", {0.98359, 1.46593}},
    {SET_BOUNCE, "gearbox", {0.92793, 0.326634}},
    {SET_BOUNCE, "dragon", {0.67281, 0.0194686}},
    {SET_BOUNCE, "dragon-3x2x2", {0.76148, 0.0297626}},
    {SET_FAR, "bunny", {1.00000, 0.167179}},
    {SET_FAR, "pine", {1.00000, 71.9092}},
    {SET_FAR, "sponza", {1.00000, 1.14109}},
    {SET_FAR, "gearbox", {1.00000, 3.36844}},
    {SET_FAR, "dragon", {1.00000, 0.0223696}},
    {SET_FAR, "dragon-3x2x2", {1.00000, 0.0261158}},
    {SET_NEAR, "bunny", {1.00000, 0.00384433}},
    {SET_NEAR, "pine", {1.00000, 1.05084}},
    {SET_NEAR, "sponza", {1.00000, 0.0779646}},
    {SET_NEAR, "gearbox", {1.00000, 0.0497046}},
    {SET_NEAR, "dragon", {1.00000, 0.000630175}},
    {SET_NEAR, "dragon-3x2x2", {1.00000, 0.00163806}},
};

float answer_at(const array *answers, int64_t index) {
    if (answers->type == BXW_FLOAT32) {
        return ((const float *)answers->host)[index];
    }
    static const float by_flag[] = {INFINITY, 0};
    uint8_t flag = ((const uint8_t *)answers->host)[index];
    return flag < COUNT_OF(by_flag) ? by_flag[flag] : NAN;
}

checksum checksum_of(const array *answers, int64_t first, int64_t run, int64_t period) {
    double count = 0, found_count = 0, sum = 0;
    for (int64_t start = first; start < answers->row_count; start += period) {
        for (int64_t i = start; i < start + run && i < answers->row_count; i++) {
            float answer = answer_at(answers, i);
            bool found = answer != INFINITY;
            count += 1;
            found_count += found;
            sum += found ? answer : 0;
        }
    }
    return (checksum){found_count / count, sum / fmax(found_count, 1)};
}

bool checksums_agree(checksum a, checksum b, double tolerance) {
    return fabs(a.found - b.found) <= tolerance * b.found &&
           fabs(a.mean - b.mean) <= tolerance * b.mean;
}

bool checksum_recorded(const workload *work, const char *scene_name, checksum *recorded) {
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        if (records[i].set == work->set && strcmp(records[i].scene_name, scene_name) == 0) {
            *recorded = records[i].value;
            if (work->query == QUERY_OCCLUDED) {
                recorded->mean = 0;
            }
            return true;
        }
    }
    return false;
}
