// The frame of a mesh that is float64 or far from zero. Its origin is the nearest point to zero of
// where most faces lie, so a mesh around zero stays where it is, a distant one keeps its detail in
// float32, and a few stray faces change neither. A scene does the same with its instances.
#ifndef BOXWOOD_BUILD_ORIGIN_H
#define BOXWOOD_BUILD_ORIGIN_H

#include "build/place.h"

// A sample is the first active face in its share of the face numbers, so every tree finds the same.
enum { ORIGIN_SAMPLES = 16, ORIGIN_CORNERS = 3 * ORIGIN_SAMPLES };

typedef struct origin_state {
    unsigned long long samples[ORIGIN_SAMPLES]; // the face above its record, or all ones
    double corners[3][ORIGIN_CORNERS];          // by axis; NaN without a sample
    double quartiles[3][2];
} origin_state;

BXW_SHARED origin_state *origin_state_of(const bxw_build_job *job) {
    return (origin_state *)job->origin_scratch;
}

BXW_SHARED bxw_record origin_record(const bxw_build_job *job, uint32_t index) {
    if (!job->refits || !job->records) {
        return bxw_mesh_record(&job->mesh, index);
    }
    bxw_record record = job->records[index];
    bxw_record_move(&record, &job->mesh);
    return record;
}

// NaN if the face or the instance is inactive, or hidden from every query.
BXW_SHARED bxw_vec64 origin_corner(const bxw_build_job *job, uint32_t index, uint32_t corner) {
    const bxw_vec64 nowhere = {NAN, NAN, NAN};
    if (job->scene.instances) {
        return job->scene.instances[index].gate.mask ? place_anchor(&job->scene.instances[index])
                                                     : nowhere;
    }
    const bxw_record record = origin_record(job, index);
    corner = bxw_shape_is_flat(bxw_record_primitive(&record).shape) ? corner : corner % 2;
    return bxw_box_is_empty(bxw_record_box(&record))
               ? nowhere
               : bxw_array_vec64(&job->mesh.vertices, record.corners[corner].vertex);
}

BXW_SHARED void origin_clear_step(const bxw_build_job *job, const void *unused, uint32_t sample) {
    (void)unused;
    origin_state_of(job)->samples[sample] = ~0ULL;
}

BXW_SHARED void origin_sample_step(const bxw_build_job *job, const void *unused, uint32_t index) {
    (void)unused;
    const uint32_t face = job->refits && job->records ? job->faces[index] : index;
    unsigned long long *sample =
        &origin_state_of(job)->samples[face / divide_up(job->count, ORIGIN_SAMPLES)];
    const unsigned long long offer = (unsigned long long)face << 32 | index;
    if (offer < atomic_peek64(sample) && !isnan(origin_corner(job, index, 0).x)) {
        atomic_lower64(sample, offer);
    }
}

BXW_SHARED void origin_corner_step(const bxw_build_job *job, const void *unused, uint32_t corner) {
    (void)unused;
    origin_state *state = origin_state_of(job);
    const unsigned long long sample = state->samples[corner / 3];
    bxw_vec64 position = {NAN, NAN, NAN};
    if (~sample) {
        position = origin_corner(job, (uint32_t)sample, corner % 3);
    }
    state->corners[0][corner] = position.x;
    state->corners[1][corner] = position.y;
    state->corners[2][corner] = position.z;
}

// A corner that finds itself a quarter of the way from either end of an axis stores itself.
BXW_SHARED void origin_rank_step(const bxw_build_job *job, const void *unused, uint32_t index) {
    (void)unused;
    origin_state *state = origin_state_of(job);
    const double *values = state->corners[index / ORIGIN_CORNERS];
    const uint32_t own = index % ORIGIN_CORNERS;
    uint32_t before = 0;
    uint32_t after = 0;
    for (uint32_t other = 0; other < ORIGIN_CORNERS; other++) {
        before += values[other] < values[own] || (values[other] == values[own] && other < own);
        after += values[other] > values[own] || (values[other] == values[own] && other > own);
    }
    const uint32_t quarter = (before + after + 1) / 4;
    if (before + after && (before == quarter || after == quarter)) {
        state->quartiles[index / ORIGIN_CORNERS][before != quarter] = values[own];
    }
}

BXW_SHARED double origin_coordinate(const double quartiles[2]) {
    const double spread = quartiles[1] - quartiles[0];
    return bxw_min64(bxw_max64(quartiles[0] - spread, 0), quartiles[1] + spread);
}

TEAM_FUNCTION void origin_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    if (!job->mesh.origin) {
        return;
    }
    origin_state *state = origin_state_of(job);
    if (team_leads(team)) {
        job->header->origin = bxw_vec_make64(0, 0, 0);
        memset(state->quartiles, 0, sizeof state->quartiles);
    }
    TEAM_DO(team, origin_clear_step, NULL, ORIGIN_SAMPLES);
    TEAM_DO(team, origin_sample_step, NULL, job->count);
    bxw_team few;
    if (team_narrow(team, &few)) {
        TEAM_DO(&few, origin_corner_step, NULL, ORIGIN_CORNERS);
        TEAM_DO(&few, origin_rank_step, NULL, 3 * ORIGIN_CORNERS);
    }
    if (team_leads(team)) {
        job->header->origin = bxw_vec_make64(origin_coordinate(state->quartiles[0]),
                                             origin_coordinate(state->quartiles[1]),
                                             origin_coordinate(state->quartiles[2]));
    }
}

#endif
