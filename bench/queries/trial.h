// A timed and checked query, for all the queries that workload.h lacks. Each is one function, which
// asks for its inputs and outputs as it goes; they are made in its first run, which is not timed.
#ifndef BENCH_QUERIES_TRIAL_H
#define BENCH_QUERIES_TRIAL_H

#include "../peers/peer.h"

typedef enum subject { OF_MESH, OF_VERTICES, OF_TETRAHEDRA, SUBJECT_COUNT } subject;

// Where a copy of the mesh goes, turned at random.
typedef enum placement { SCATTERED, APART, NEAR, TOUCHING, PLACEMENT_COUNT } placement;

typedef struct trial trial;

typedef struct query {
    const char *name;
    bxw_status (*call)(trial *self);
    subject subject;
    // How far two trees may disagree: in any answer, and in what share of them by more.
    double tolerance, doubtful;
    placement placement;
    int pose_count;
} query;

// Ends with a NULL name.
extern const query queries[];

// What the queries of one scene share. Trees are built on first need.
typedef struct stage {
    const scene *input;
    const options *settings;
    bxw_context *context;
    peer *peer; // the caller's, or NULL
    float diagonal;
    float edge; // the median length
    bxw_tree *trees[SUBJECT_COUNT], *checking_trees[SUBJECT_COUNT];
} stage;

enum { MOST_OUTPUTS = 3 };

struct trial {
    const query *asked;
    const stage *stage;
    bxw_context *context;
    const bxw_tree *tree;
    bxw_error *error;
    array made; // see trial_input
    array outputs[MOST_OUTPUTS];
    int output_count; // that this run has asked for
    int64_t total;    // of a list, once it is counted
};

stage stage_create(const scene *input, const options *settings, bxw_context *context);
void stage_destroy(stage *self);

void stage_prepare(stage *self, subject kind);

typedef struct timing {
    double ms;      // NaN if the answers are wrong
    double peer_ms; // 0 for none
} timing;

timing trial_time(stage *self, const query *asked);

// The one input that `make` fills in on the host, for a query that the scene's own do not serve.
bxw_view trial_input(trial *self, array (*make)(const trial *self));
// The next output; absent if it has no rows.
bxw_view trial_output(trial *self, int64_t row_count, int column_count, bxw_type type);
// A list with just enough capacity. Its offsets must be the first output.
bxw_list trial_list(trial *self, int64_t row_count);

#endif
