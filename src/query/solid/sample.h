// Random points of a surface. Faces get integer weights in the caller's order, so that a sample
// does not depend on the tree or the device.
#ifndef BOXWOOD_QUERY_SOLID_SAMPLE_H
#define BOXWOOD_QUERY_SOLID_SAMPLE_H

#include "build/atomic.h"
#include "query/solid/faces.h"
#include "query/solid/hash.h"

typedef struct bxw_sample_job {
    bxw_batch batch;
    bxw_array point;
    mesh_faces faces;
    uint64_t seed;
    int64_t first;               // sample of this chunk
    unsigned long long *largest; // the bits of the largest area, inverted
    int64_t *weights;            // of each primitive; then their running sums, and the total
    uint32_t *places;            // of each primitive
} bxw_sample_job;

BXW_SHARED void sample_measure_step(const bxw_sample_job *job, uint32_t place) {
    const double area = faces_twice_area(faces_at(&job->faces, place).corners);
    unsigned long long bits;
    memcpy(&bits, &area, sizeof bits);
    if (~bits < atomic_peek64(job->largest)) {
        atomic_lower64(job->largest, ~bits);
    }
}

BXW_SHARED void sample_weigh_step(const bxw_sample_job *job, uint32_t place) {
    const mesh_face face = faces_at(&job->faces, place);
    const unsigned long long bits = ~*job->largest;
    double largest;
    memcpy(&largest, &bits, sizeof largest);
    job->weights[face.primitive] =
        bits ? (int64_t)(faces_twice_area(face.corners) / largest * (0x1p62 / job->faces.count))
             : 0;
    job->places[face.primitive] = place;
}

// From 0 up to 1.
BXW_SHARED double sample_random(const bxw_sample_job *job, uint32_t row, uint32_t draw) {
    const uint64_t counter = (3 * (uint64_t)(job->first + row)) + draw;
    return (double)(hash_mix(hash_mix(job->seed) ^ hash_mix(counter)) >> 11) * 0x1p-53;
}

// The primitive whose share of the running sums holds `target`.
BXW_SHARED uint32_t sample_find(const bxw_sample_job *job, int64_t target) {
    uint32_t low = 0;
    for (uint32_t high = job->faces.count; high - low > 1;) {
        const uint32_t middle = low + ((high - low) / 2);
        *(job->weights[middle] <= target ? &low : &high) = middle;
    }
    return low;
}

BXW_SHARED void sample_draw_step(const bxw_sample_job *job, uint32_t row) {
    const int64_t total = job->weights[job->faces.count];
    const int64_t target = (int64_t)(sample_random(job, row, 0) * (double)total);
    job->batch.winners[row] =
        total ? job->faces.first_record +
                    job->places[sample_find(job, target < total ? target : total - 1)]
              : BXW_NONE;
    const bxw_trail trail = batch_name_winner(&job->batch, row);
    bxw_surface64 surface = batch_miss(&job->batch);
    if (total) {
        const bxw_triangle64 face = batch_primitive64(&trail).corners;
        const double u = sample_random(job, row, 1);
        const double v = sample_random(job, row, 2);
        surface.contact.u = u + v > 1 ? 1 - u : u;
        surface.contact.v = u + v > 1 ? 1 - v : v;
        surface.point = bxw_triangle_point64(face, surface.contact.u, surface.contact.v);
        surface.normal = bxw_triangle_normal64(face);
        batch_face_contact64(&trail, &surface.contact);
    }
    batch_store_surface(&job->batch, row, surface);
    array_set_vec(&job->point, row, surface.point);
}

#endif
