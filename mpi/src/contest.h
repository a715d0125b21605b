// Decides between the faces that the ranks have found.
//
// Each rank replies with the corners of its own winner. The rank that asked builds a tree of those,
// around the origin of the whole, and queries that. It holds the true winner, so the library itself
// breaks ties and works out every output, as it would in one process.
#ifndef BOXWOOD_MPI_CONTEST_H
#define BOXWOOD_MPI_CONTEST_H

#include "search.h"

typedef struct contest {
    rank_search *search;
    face_list entrants;
    bxw_tree *built;
    int64_t room;   // for entrants, before they are thinned
    bool keeps_all; // also the faces that win no query
} contest;

static inline contest contest_make(rank_search *search) {
    return (contest){.search = search, .entrants = faces_make(&search->tree->kind)};
}

// Collective. Gathers the faces that may win the chunk's queries, in place of the last chunk's.
void bxw_contest_gather(contest *work);

// Collective. Adds the faces within each query's limit.
void bxw_contest_gather_within(contest *work);

// These answer the caller's queries of the chunk, to rows from 0.
void bxw_contest_raycast(contest *work, bxw_hits hits);
void bxw_contest_measure(contest *work, const bxw_points *points, bxw_sign sign,
                         bxw_closest closest);

void bxw_contest_end(contest *work);

// The caller's queries of the chunk. Rays ignore no face.
bxw_rays bxw_chunk_rays(const rank_search *search);
bxw_points bxw_chunk_points(const rank_search *search);

// Gives rays the indices among `faces` of the ids that their queries ignore. Release the result.
int64_t *bxw_rays_ignore(rank_group *ranks, bxw_rays *rays, const item_list *queries,
                         const face_list *faces);

#endif
