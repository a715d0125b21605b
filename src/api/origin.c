// The origin that a build would pick, from the faces that it would look at.
#include "build/origin.h"

#include "boxwood/part.h"
#include "build/far.h"

enum { DRAWS = BXW_VOTERS * FAR_TRIES };

_Static_assert(BXW_ORIGIN_SAMPLES == ORIGIN_SAMPLES + DRAWS, "the samples, then the draws");

void bxw_origin_ranges(int64_t face_count, int64_t ranges[BXW_ORIGIN_SAMPLES][2]) {
    const int64_t count = face_count > 0 ? face_count : 0;
    const int64_t share = (count / ORIGIN_SAMPLES) + (count % ORIGIN_SAMPLES != 0);
    for (int64_t sample = 0, first = 0; sample < ORIGIN_SAMPLES; sample++) {
        ranges[sample][0] = first;
        ranges[sample][1] = first += share < count - first ? share : count - first;
    }
    for (uint32_t draw = 0; draw < DRAWS; draw++) {
        const int64_t face = ((int64_t)far_fraction(draw) * (count >> 32)) +
                             (int64_t)(far_fraction(draw) * (uint32_t)count >> 32);
        ranges[ORIGIN_SAMPLES + draw][0] = face;
        ranges[ORIGIN_SAMPLES + draw][1] = face + (count > 0);
    }
}

static bool is_far(const double *draws) {
    const bxw_build_job job = {.count = DRAWS,
                               .mesh = {.vertices = bxw_array_packed((void *)draws, BXW_FLOAT64, 3),
                                        .vertex_count = 3 * DRAWS}};
    bxw_report report;
    for (uint32_t voter = 0; voter < BXW_VOTERS; voter++) {
        report.far_votes[voter] = far_vote(&job, voter, true);
    }
    return far_is_elected(&report);
}

bxw_origin bxw_origin_choose(const double *corners, bxw_type type) {
    if (type != BXW_FLOAT64 && !is_far(corners + ((size_t)3 * ORIGIN_CORNERS))) {
        return (bxw_origin){0};
    }
    origin_state state = {0};
    for (uint32_t k = 0; k < 3 * ORIGIN_CORNERS; k++) {
        state.corners[k % 3][k / 3] = corners[k];
    }
    const bxw_build_job job = {.origin_scratch = &state};
    for (uint32_t k = 0; k < 3 * ORIGIN_CORNERS; k++) {
        origin_rank_step(&job, NULL, k);
    }
    return (bxw_origin){true,
                        {origin_coordinate(state.quartiles[0]),
                         origin_coordinate(state.quartiles[1]),
                         origin_coordinate(state.quartiles[2])}};
}
