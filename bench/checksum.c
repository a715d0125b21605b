#include "checksum.h"

#include "support.h"

#include <math.h>
#include <stdio.h>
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

// The mean distance of `sdf` is that of `far`. The share of points inside is Warp's, which only
// approximates the winding number of an open mesh, so those have none here.
static const struct query_record {
    const char *scene_name;
    double inside, eighth_distance, pairs_a_face;
} query_records[] = {
    {"bunny", 0.15239, 0.0121027, 6.25633}, {"pine", NAN, 4.67757, 26.57},
    {"sponza", NAN, 0.18139, 7.87864},      {"gearbox", NAN, 0.114783, 9.42894},
    {"dragon", NAN, 0.000942055, 7.16051},  {"dragon-3x2x2", NAN, 0.00184407, 7.16051},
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
            sum += found ? fabsf(answer) : 0;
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

static double negative_share(const array *answers) {
    double count = 0;
    for (int64_t i = 0; i < answers->row_count; i++) {
        count += answer_at(answers, i) < 0;
    }
    return count / (double)answers->row_count;
}

double pairs_a_face(const array *offsets) {
    const int64_t face_count = offsets->row_count - 1;
    return (double)((const int64_t *)offsets->host)[face_count] / (double)face_count;
}

static bool is_near(const char *name, const char *scene_name, double actual, double recorded) {
    if (fabs(actual - recorded) <= FOUR_DIGITS * recorded) {
        return true;
    }
    fprintf(stderr, "FAILED %s on %s: the checksum is %g, but the peers had %g\n", name, scene_name,
            actual, recorded);
    return false;
}

static bool matches_record(const char *name, const struct query_record *record,
                           const array *output) {
    const char *scene_name = record->scene_name;
    checksum far;
    if (strcmp(name, "sdf") == 0 &&
        checksum_recorded(&(workload){.set = SET_FAR}, scene_name, &far)) {
        array_download(output);
        return is_near(name, scene_name, checksum_of(output, 0, 1, 1).mean, far.mean) &&
               (isnan(record->inside) ||
                is_near(name, scene_name, negative_share(output), record->inside));
    }
    if (strcmp(name, "knn8") == 0) {
        array_download(output);
        return is_near(name, scene_name, checksum_of(output, 7, 1, 8).mean,
                       record->eighth_distance);
    }
    if (strcmp(name, "selfpairs") == 0 || strcmp(name, "selfpairs-list") == 0) {
        array_download(output);
        return is_near(name, scene_name, pairs_a_face(output), record->pairs_a_face);
    }
    return true;
}

bool query_matches_peers(const char *name, const char *scene_name, const array *output) {
    for (size_t i = 0; i < COUNT_OF(query_records); i++) {
        if (strcmp(query_records[i].scene_name, scene_name) == 0) {
            return matches_record(name, &query_records[i], output);
        }
    }
    return true;
}
