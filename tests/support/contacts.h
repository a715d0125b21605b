// Calls to the queries of collide.h. Unless a function returns a status, the call must succeed.
#ifndef TESTS_CONTACTS_H
#define TESTS_CONTACTS_H

#include "calls.h"
#include "contact_reference.h"

#include <boxwood/collide.h>

// Without `poses`, the encounter has none.
bxw_encounter encounter_of(const bxw_tree *first, const bxw_tree *second, pose *poses, int count,
                           format how);

// ---- Lists

typedef enum pair_kind { CANDIDATES, INTERSECTING, VERTEX_FACE, EDGE_EDGE } pair_kind;

// Cloth reads the trees of the encounter too.
typedef struct pair_query {
    pair_kind kind;
    bxw_encounter encounter;
    double margin;
    bxw_view ends[2];
} pair_query;

// Pairs sort by their numbers in this order. Only cloth has vertices.
typedef struct pair {
    double row, vertices[4], face;
} pair;

typedef struct pair_list {
    pair *pairs;
    int count, room;
} pair_list;

void add_pair(pair_list *list, pair added);
void sort_pairs(pair_list *list);
void assert_same_pairs(pair_list found, pair_list expected);

typedef struct pair_call {
    pair_query asked;
    int rows, capacity; // without capacity, it only counts
    array offsets, faces, vertices;
} pair_call;

pair_call prepare_pairs(pair_query asked, int capacity, format how);
bxw_status issue_pairs(bxw_context *context, const pair_call *prepared);
// These do not wait. The second gives as many pairs as the capacity holds.
double *read_offsets(const pair_call *finished);
pair_list read_pairs(const pair_call *finished);
// Counts, and then lists with room to spare. The two must agree.
pair_list ask_pairs_on(bxw_context *context, pair_query asked, format how);
pair_list ask_pairs(pair_query asked);

// ---- An answer for each pose

typedef struct verdict {
    double distance, faces[2];
    vec points[2];
    double distance_alone; // from a call that asks for nothing else
    double surfaces, solids;
} verdict;

enum { VERDICT_OUTPUTS = 8 };

typedef struct verdict_call {
    bxw_encounter encounter;
    bxw_view max_distance;
    int count;
    array outputs[VERDICT_OUTPUTS];
} verdict_call;

verdict_call prepare_verdicts(bxw_encounter encounter, double max_distance, format how);
bxw_status issue_verdicts(bxw_context *context, const verdict_call *prepared);
verdict *read_verdicts(const verdict_call *finished);
verdict *ask_verdicts(bxw_context *context, bxw_encounter encounter, double max_distance,
                      format how);
// Bit for bit.
void assert_same_verdicts(const verdict *found, const verdict *expected, int count);

#endif
