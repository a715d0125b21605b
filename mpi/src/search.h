// Sends a chunk of queries to the ranks that can answer them, and takes their replies. Every query
// of the API is one or more such searches.
#ifndef BOXWOOD_MPI_SEARCH_H
#define BOXWOOD_MPI_SEARCH_H

#include "top.h"
#include "views.h"

// It is cut off after the id, unless the search wants corners.
typedef struct rank_reply {
    int32_t row;
    int32_t place; // among the replies of one rank to that query
    double measure;
    packed_face face;
} rank_reply;

#define BARE_REPLY_BYTES (offsetof(rank_reply, face) + sizeof(int64_t))

typedef struct rank_search {
    rank_group ranks; // of this rank alone, while it searches a replica
    bxw_mpi_tree *tree;
    const bxw_rays *rays; // the caller's: one of these
    const bxw_points *points;
    bxw_type type; // of the positions that neighbours are measured from
    int64_t k;     // the most faces that a rank finds for a query, unless it lists them
    int64_t total; // of this rank's queries
    int64_t first; // of the chunk
    item_list queries, routes;
    bool is_repeat; // the queries have been counted in the traffic
} rank_search;

// What a rank finds for some queries: for each a list, or k faces, of which -1 is none.
typedef struct findings {
    bxw_list list;
    int64_t *faces;
    double *measures;
} findings;

typedef enum reply_form {
    REPLY_NUMBER, // a measure alone, if it is not 0
    REPLY_IDS,
    REPLY_CORNERS,
} reply_form;

enum { MOST_TURNS = 3, ASK_ALL = -1 };

typedef struct search_kind {
    bool is_ray;
    // How many ranks a query visits one by one, nearest first, before it goes to all others that
    // are within its limit by then. With ASK_ALL it goes to every rank, unless its limit is
    // negative.
    int turns;
    bool lists; // `find` is first called to count, without faces
    reply_form form;
    // On the rank that is asked.
    void (*find)(rank_search *search, const item_list *queries, const findings *found);
    // On the rank that asks. It may lower the query's limit.
    void (*take)(void *user, rank_query *query, const rank_reply *reply);
} search_kind;

// ---- Collective

// Checks the queries, and that all ranks are in the call of this name. End it even if this fails.
bool bxw_search_begin(rank_search *search, bxw_mpi_tree *tree, const char *name,
                      const bxw_rays *rays, const bxw_points *points);
// Follows the call's own checks. With a replica, each rank goes on alone until the end.
bool bxw_search_start(rank_search *search);
bxw_status bxw_search_end(rank_search *search, bxw_error *error);

// Reads up to `count` more of the caller's queries. False if no rank has any left.
bool bxw_search_next(rank_search *search, int64_t count);

// Not for a replica.
bool bxw_search_run(rank_search *search, const search_kind *kind, void *user);

// ---- On this rank

static inline rank_query *search_query(const rank_search *search, int64_t row) {
    return items_at(&search->queries, row);
}

// A round's worth of queries, and of this many replies to each.
static inline int64_t search_chunk(const rank_search *search, int64_t replies) {
    return ranks_round(&search->ranks, sizeof(rank_query) + ((size_t)replies * BARE_REPLY_BYTES));
}

// Checks an output of ids, and those that say no more than whether a face was found.
bool bxw_search_check_names(rank_search *search, int64_t rows, bxw_view face, bxw_view geometry,
                            bxw_view instance);

// Turns the indices among `faces` that the library has written into ids.
void bxw_search_name(const rank_search *search, const face_list *faces, bxw_view face,
                     int64_t rows);

// Queries that have arrived, as the library takes them. Rays ignore no face.
bxw_rays bxw_search_rays(const item_list *queries);
bxw_points bxw_search_points(const item_list *queries);

// The `find` of the faces within each query's limit.
void bxw_find_within(rank_search *search, const item_list *queries, const findings *found);

#endif
