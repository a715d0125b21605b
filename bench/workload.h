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
enum { TIME_BUILD = 1, TIME_REFIT = 2, TIME_REBUILD = 4, TIME_QUERY = 8 };

typedef struct workload {
    const char *name;
    unsigned timed;
    query_kind query;
    query_set set;
    bxw_build_options options;
} workload;

// Ends with a NULL name.
extern const workload workloads[];

bxw_geometry geometry_of(const array *vertices, const array *faces);

bxw_tree *build_or_die(bxw_context *context, bxw_geometry geometry,
                       const bxw_build_options *options);

// A scene of `count` instances of `mesh`. Each pose is a 3 x 4 matrix of floats on the host.
bxw_tree *place_or_die(bxw_context *context, const bxw_tree *mesh, const void *poses, int count,
                       int32_t open_levels);

// Each row is an origin, then a direction.
bxw_rays rays_from_rows(bxw_view rows, int64_t count);

// Makes room for one answer a query: t, distance or the occlusion flag.
array workload_answers(const workload *work, int64_t count, bxw_device_kind device);

// Queues the queries, one for each row of `answers`.
void workload_query(const workload *work, bxw_context *context, const bxw_tree *tree,
                    bxw_view queries, const array *answers);

#endif
