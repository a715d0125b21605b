// The faces that a packet of points meets, and their way to an answer.
//
// A face is *tried* on each vector of points that reaches it, by an estimate. That tightens the
// points' limits. A trial that is *close* to a limit is kept, and those that still are at the end,
// which are little more than the winners and their ties, take the exact test.
#ifndef BOXWOOD_CPU_LANES_POINT_PACKET_H
#define BOXWOOD_CPU_LANES_POINT_PACKET_H

#include "boxwood/detail/instances.h"
#include "cpu/lanes/estimate.h"
#include "cpu/lanes/lists.h"
#include "cpu/prefetch.h"

enum {
    PACKET_VECTORS = 8,
    PACKET_POINTS = PACKET_VECTORS * LANES,
    MOST_TRIALS = FRAMED_FACES * PACKET_VECTORS,
    MOST_CLOSE = MOST_TRIALS + 128,
    MOST_PAIRS = 256,
};

_Static_assert(MOST_TRIALS <= 256, "a trial is a byte");

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument.
#define EACH_VECTOR(k) _Pragma("GCC unroll 8") for (size_t k = 0; (k) < PACKET_VECTORS; (k)++)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct point_packet {
    lanes_vec points[PACKET_VECTORS];
    lanes limits[PACKET_VECTORS];   // on the squares of the answers; -infinity without a query
    uint32_t valid[PACKET_VECTORS]; // a bit for each lane with a query
    const bxw_tree_data *tree;
    const bxw_matrix *forward; // to the frame that distances are measured in, or NULL
    // The rows of the next packet. Fetched all at once, most would wait for a place in the queue.
    const bxw_point_job *job;
    uint32_t fetched, fetch_end;
    estimate_margins margins;
    uint32_t round; // how often faces were tried

    uint32_t face_count, trial_count;
    uint32_t faces[FRAMED_FACES + LANES]; // their records
    uint8_t trials[MOST_TRIALS + 4];      // a place in `faces` times PACKET_VECTORS, plus a vector

    uint32_t close_count;
    lanes close_squares[MOST_CLOSE];
    uint32_t close_records[MOST_CLOSE];
    uint8_t close_vectors[MOST_CLOSE];

    float queries[PACKET_POINTS][4]; // the position and the greatest distance
    // The measure above the face, so the least is the winner of bxw_winner_offer.
    uint64_t ranks[PACKET_POINTS];
    uint32_t winners[PACKET_POINTS]; // their records
} point_packet;

// Of a point and a record, for the exact test.
typedef struct point_pairs {
    uint8_t points[MOST_PAIRS + (2 * LANES)];
    uint32_t records[MOST_PAIRS + (2 * LANES)];
} point_pairs;

BXW_SHARED void packet_set_query(point_packet *own, size_t index, bxw_vec position,
                                 float max_distance) {
    memcpy(own->queries[index], &position, sizeof position);
    own->queries[index][3] = max_distance;
}

BXW_SHARED void packet_fetch_ahead(point_packet *own, uint32_t count) {
    const uint32_t end = bxw_umin(own->fetched + count, own->fetch_end);
    prefetch_rows(own->job, own->fetched, end);
    own->fetched = end;
}

// `vectors` has a bit for each that the face is to be tried on.
BXW_SHARED void packet_add_face(point_packet *own, uint32_t *face_count, uint32_t *trial_count,
                                uint32_t record, uint32_t vectors) {
    __builtin_prefetch(&own->tree->records[record].corners[1]);
    BXW_UNROLL
    for (uint32_t k = 0; k < PACKET_VECTORS; k += 4) {
        *trial_count += lanes_list_four(own->trials + *trial_count, vectors >> k & 15U,
                                        (*face_count * PACKET_VECTORS) + k);
    }
    own->faces[(*face_count)++] = record;
}

// As bxw_placed_offset.
BXW_SHARED lanes_vec placed_offsets(const bxw_matrix *forward, lanes_vec vertex, lanes_vec point) {
    const lanes_vec offset = lanes_subtract(vertex, point);
    return lanes_vec_make(lanes_dot(lanes_constant_vec(forward->x), offset),
                          lanes_dot(lanes_constant_vec(forward->y), offset),
                          lanes_dot(lanes_constant_vec(forward->z), offset));
}

static void packet_test_pairs(point_packet *own, point_pairs *pairs, size_t count) {
    memset(pairs->points + count, 0, LANES);
    memset(pairs->records + count, 0, sizeof(lanes));
    const bxw_record *records = own->tree->records;
    lanes distances[(MOST_PAIRS / LANES) + 1];
    for (size_t first = 0; first < count; first += LANES) {
        const void *point_rows[LANES];
        const void *record_rows[LANES];
        EACH_LANE(lane) {
            point_rows[lane] = own->queries[pairs->points[first + lane]];
            record_rows[lane] = &records[pairs->records[first + lane]];
        }
        lanes_vec point = lanes_gather_vec(point_rows, 0);
        lanes_triangle face = lanes_gather_triangle(record_rows);
        if (own->forward) {
            face = (lanes_triangle){placed_offsets(own->forward, face.a, point),
                                    placed_offsets(own->forward, face.b, point),
                                    placed_offsets(own->forward, face.c, point)};
            point = (lanes_vec){0};
        }
        distances[first / LANES] = lanes_point_triangle(point, face).measure;
    }
    const uint32_t *faces = own->tree->faces;
    for (size_t pair = 0; pair < count; pair++) {
        const size_t index = pairs->points[pair];
        const uint32_t record = pairs->records[pair];
        const uint64_t rank =
            (uint64_t)bxw_float_bits(((const float *)distances)[pair]) << 32 | faces[record];
        const uint64_t before = own->ranks[index];
        own->winners[index] ^= (own->winners[index] ^ record) & (0U - (rank < before));
        own->ranks[index] = rank < before ? rank : before;
    }
}

// Gives the close trials the exact test.
static void packet_settle(point_packet *own) {
    point_pairs pairs;
    const uint32_t *faces = own->tree->faces;
    for (size_t index = 0, end = own->close_count; index < end;) {
        size_t count = 0;
        for (; index < end && count < MOST_PAIRS; index++) {
            const uint32_t k = own->close_vectors[index];
            const lane_ints record = lanes_of_int(own->close_records[index]);
            const uint32_t close = lanes_not_above(own->close_squares[index], own->limits[k]);
            __builtin_prefetch(&faces[own->close_records[index]]);
            memcpy(pairs.records + count, &record, sizeof record);
            count += lanes_list(pairs.points + count, close & own->valid[k], k * LANES);
        }
        packet_test_pairs(own, &pairs, count);
    }
    own->close_count = 0;
    // This alone tightens the limits where a scene is too large or small for estimates.
    EACH_VECTOR(k) {
        lane_words names;
        lane_words measures;
        lanes_split(own->ranks + (k * LANES), &names, &measures);
        own->limits[k] = lanes_min(estimate_limit(&own->margins, (lanes)measures), own->limits[k]);
    }
}

static void packet_try_faces(point_packet *own) {
    face_frames frames;
    const lanes per_square = lanes_constant(own->margins.per_square);
    const bxw_record *records = own->tree->records;
    memset(own->faces + own->face_count, 0, sizeof(lanes));
    for (size_t first = 0; first < own->face_count; first += LANES) {
        const void *rows[LANES];
        EACH_LANE(lane) {
            rows[lane] = &records[own->faces[first + lane]];
        }
        estimate_frames(&frames, &own->margins, first / LANES, lanes_gather_triangle(rows));
    }
    size_t count = own->close_count;
    for (size_t trial = 0, end = own->trial_count; trial < end; trial++) {
        const size_t face = own->trials[trial] / PACKET_VECTORS;
        const size_t k = own->trials[trial] % PACKET_VECTORS;
        const estimate found = estimate_distances(&frames, face, own->points[k], per_square);
        const lanes limit = own->limits[k];
        own->limits[k] = lanes_min(found.upper, limit);
        own->close_squares[count] = found.lower;
        own->close_records[count] = own->faces[face];
        own->close_vectors[count] = (uint8_t)k;
        count += lanes_not_above(found.lower, limit) != 0;
    }
    own->close_count = (uint32_t)count;
    own->face_count = own->trial_count = 0;
    own->round++;
    if (count > MOST_CLOSE - MOST_TRIALS) {
        packet_settle(own);
    }
}

#endif
