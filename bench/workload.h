// What the benchmark times, and the library calls behind it.
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "scene.h"

typedef enum query_kind {
    QUERY_FIRST_HIT,
    QUERY_OCCLUDED,
    QUERY_CLOSEST,
    QUERY_KIND_COUNT
} query_kind;

// The steps inside the timed span. A workload always builds and queries, timed or not, since the
// query's answers are what shows that the tree is right.
enum { TIME_BUILD = 1, TIME_REFIT = 2, TIME_QUERY = 4 };

typedef struct workload {
    const char *name;
    unsigned timed;
    query_kind query;
    query_set set;
    bxw_quality quality;
    bxw_builder builder;
    bxw_layout layout;
} workload;

// Ends with a NULL name.
extern const workload workloads[];

bxw_tree *workload_build(const workload *work, bxw_context *context, const array *vertices,
                         const array *faces);

// Makes room for one answer a query: t, distance or the occlusion flag.
array workload_answers(const workload *work, int64_t count, bxw_device_kind device);

// Queues the queries, one for each row of `answers`.
void workload_query(const workload *work, bxw_context *context, const bxw_tree *tree,
                    bxw_view queries, const array *answers);

#endif
