// Rays and points in one form, so that a test can state a promise once for both.
#ifndef TESTS_BATCH_H
#define TESTS_BATCH_H

#include "mesh.h"

#include <boxwood/boxwood.h>

typedef enum query_kind { RAYS, POINTS, QUERY_KIND_COUNT } query_kind;

extern const char *const query_kind_names[QUERY_KIND_COUNT];

typedef struct query {
    vec origin;
    double limit; // t_max or max_distance
    vec direction;
    double t_min, ignore, ignore_geometry, ignore_instances[BXW_MAX_NESTING];
    double mask, world, ignore_group;
} query;

typedef struct batch {
    query *queries;
    int count;
    query_kind kind;
} batch;

// Outputs that the query lacks, or that were not asked for, are 0.
typedef struct answer {
    double value; // t or distance
    double face, u, v;
    vec normal, point;
    double front, occluded;
    double geometry, instances[BXW_MAX_NESTING];
    double steps; // last, because it alone may depend on the tree
} answer;

// Both round to float32.
query ray(vec origin, vec direction);
query point(vec position);

// One of the queries of random_batch.
query random_query(triangle face);
batch batch_with_room(query_kind kind, int count);
// Queries at the scale of randomly chosen faces, from on them to far away. Many aim at edges and
// vertices, or run along an axis.
batch random_batch(query_kind kind, const mesh *shape, int count);
// Multiplies the origins, then adds, in double precision.
void transform_batch(batch *queries, double factor, vec offset);

bool is_miss(const answer *found);
// Prints a query and its answer with enough digits to reproduce them.
void print_answer(const batch *queries, int index, const answer *found);
// Fails unless every output but `steps` has the same bits.
void assert_same_answers(const batch *queries, const answer *found, const answer *expected);

#endif
