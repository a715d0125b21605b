#include "embree_query.h"

#include "../checksum.h"
#include "../support.h"
#include "point_triangle.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

enum { RAY_BLOCK = 256, POINT_BLOCK = 16, PROBE_STRIDE = 509, SAMPLE_MS = 40 };
// Embree's rays are not all watertight, and a sample is small.
static const double TOLERANCE = 0.01;

// A sample is every `stride`-th block of neighbouring queries, so it keeps their coherence.
typedef struct batch {
    RTCScene tree;
    const cell *ours;
    int thread_count;
    int packet; // rays in one call
    int64_t block, stride, first_block;
    atomic_int_fast64_t next_block;
    array answers; // float32, in the form of answer_at
} batch;

static const float *query_at(const batch *self, int64_t index) {
    const array *set = &self->ours->input->sets[self->ours->work->set];
    return (const float *)set->host + index * set->column_count;
}

// Embree leaves tfar alone on a miss, and makes it negative for an occluded ray.
static void store(const batch *self, int64_t index, float value) {
    ((float *)self->answers.host)[index] = value < 0 ? 0 : value;
}

static void trace_ray(const batch *self, int64_t index) {
    const float *row = query_at(self, index);
    struct RTCRayHit query;
    query.ray = (struct RTCRay){.org_x = row[0],
                                .org_y = row[1],
                                .org_z = row[2],
                                .dir_x = row[3],
                                .dir_y = row[4],
                                .dir_z = row[5],
                                .tfar = INFINITY,
                                .mask = ~0U};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    if (self->ours->work->query == QUERY_OCCLUDED) {
        rtcOccluded1(self->tree, &query.ray, NULL);
    } else {
        rtcIntersect1(self->tree, &query, NULL);
    }
    store(self, index, query.ray.tfar);
}

#define DEFINE_TRACE_PACKET(size)                                                                  \
    static void trace_packet##size(const batch *self, int64_t first) {                             \
        struct RTCRayHit##size query;                                                              \
        query.ray = (struct RTCRay##size){0};                                                      \
        _Alignas(64) int active[size];                                                             \
        for (int lane = 0; lane < (size); lane++) {                                                \
            const float *row = query_at(self, first + lane);                                       \
            query.ray.org_x[lane] = row[0];                                                        \
            query.ray.org_y[lane] = row[1];                                                        \
            query.ray.org_z[lane] = row[2];                                                        \
            query.ray.dir_x[lane] = row[3];                                                        \
            query.ray.dir_y[lane] = row[4];                                                        \
            query.ray.dir_z[lane] = row[5];                                                        \
            query.ray.tfar[lane] = INFINITY;                                                       \
            query.ray.mask[lane] = ~0U;                                                            \
            query.hit.geomID[lane] = RTC_INVALID_GEOMETRY_ID;                                      \
            active[lane] = -1;                                                                     \
        }                                                                                          \
        if (self->ours->work->query == QUERY_OCCLUDED) {                                           \
            struct RTCOccludedArguments arguments;                                                 \
            rtcInitOccludedArguments(&arguments);                                                  \
            arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;                                         \
            rtcOccluded##size(active, self->tree, &query.ray, &arguments);                         \
        } else {                                                                                   \
            struct RTCIntersectArguments arguments;                                                \
            rtcInitIntersectArguments(&arguments);                                                 \
            arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;                                         \
            rtcIntersect##size(active, self->tree, &query, &arguments);                            \
        }                                                                                          \
        for (int lane = 0; lane < (size); lane++) {                                                \
            store(self, first + lane, query.ray.tfar[lane]);                                       \
        }                                                                                          \
    }

// The fastest is that of the vector width.
DEFINE_TRACE_PACKET(8)
DEFINE_TRACE_PACKET(16)

static bool shrink_to_triangle(struct RTCPointQueryFunctionArguments *arguments) {
    const scene *input = arguments->userPtr;
    const int32_t *face = (const int32_t *)input->faces.host + (size_t)3 * arguments->primID;
    const vector *vertices = input->vertices.host;
    struct RTCPointQuery *query = arguments->query;
    float distance =
        point_triangle_distance((vector){query->x, query->y, query->z}, vertices[face[0]],
                                vertices[face[1]], vertices[face[2]]);
    bool closer = distance < query->radius;
    if (closer) {
        query->radius = distance;
    }
    return closer;
}

static void find_closest(const batch *self, int64_t index) {
    const float *row = query_at(self, index);
    struct RTCPointQuery query = {.x = row[0], .y = row[1], .z = row[2], .radius = INFINITY};
    struct RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(self->tree, &query, &context, shrink_to_triangle, (void *)self->ours->input);
    store(self, index, query.radius);
}

static int64_t block_count(const batch *self) {
    return self->answers.row_count / self->block;
}

static void *answer_blocks(void *state) {
    batch *self = state;
#ifdef __SSE2__
    // Embree's manual asks for these, for speed.
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
    for (;;) {
        int64_t block = atomic_fetch_add(&self->next_block, self->stride);
        if (block >= block_count(self)) {
            return NULL;
        }
        for (int64_t i = block * self->block; i < (block + 1) * self->block; i += self->packet) {
            if (self->ours->work->query == QUERY_CLOSEST) {
                find_closest(self, i);
            } else if (self->packet > 1) {
                (self->packet == 8 ? trace_packet8 : trace_packet16)(self, i);
            } else {
                trace_ray(self, i);
            }
        }
    }
}

// Each run takes other blocks, so that none finds its part of the tree in the cache.
static void choose_sample(void *state) {
    batch *self = state;
    self->first_block = (self->first_block + 1) % self->stride;
    self->next_block = self->first_block;
}

static void answer_sample(void *state) {
    batch *self = state;
    pthread_t *threads = allocate((size_t)self->thread_count * sizeof *threads);
    for (int i = 0; i < self->thread_count; i++) {
        if (pthread_create(&threads[i], NULL, answer_blocks, self) != 0) {
            die("cannot start a thread");
        }
    }
    for (int i = 0; i < self->thread_count; i++) {
        pthread_join(threads[i], NULL);
    }
    free(threads);
}

static void check_sample(const batch *self) {
    int64_t first = self->first_block * self->block, period = self->stride * self->block;
    checksum theirs = checksum_of(&self->answers, first, self->block, period);
    checksum ours = checksum_of(&self->ours->answers, first, self->block, period);
    if (!checksums_agree(theirs, ours, TOLERANCE)) {
        die("%s on %s: Embree found %.5f with mean %g, and Boxwood %.5f with %g",
            self->ours->work->name, self->ours->input->name, theirs.found, theirs.mean, ours.found,
            ours.mean);
    }
}

static double whole_batch_ms(batch *self, int64_t stride) {
    self->stride = stride;
    return median_ms(choose_sample, answer_sample, self) * (double)stride;
}

// A probe sizes the sample. An odd stride keeps it from following the scan's columns.
static double sampled_ms(batch *self) {
    double estimate = whole_batch_ms(self, PROBE_STRIDE);
    array_poison(&self->answers);
    double ms = whole_batch_ms(self, (int64_t)fmin(estimate / SAMPLE_MS, PROBE_STRIDE) | 1);
    check_sample(self);
    return ms;
}

double embree_query_ms(RTCScene tree, const cell *ours, int thread_count) {
    bool rays = ours->work->query != QUERY_CLOSEST;
    batch self = {.tree = tree,
                  .ours = ours,
                  .thread_count = thread_count,
                  .packet = 1,
                  .block = rays ? RAY_BLOCK : POINT_BLOCK,
                  .answers = array_create(ours->answers.row_count, 1, BXW_FLOAT32, BXW_DEVICE_CPU)};
    double ms = sampled_ms(&self);
    for (self.packet = 8; rays && self.packet <= 16; self.packet *= 2) {
        ms = fmin(ms, sampled_ms(&self));
    }
    array_destroy(&self.answers);
    return ms;
}
