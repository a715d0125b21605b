// First hits and occlusion.
#include "contest.h"

static bool check_hits(rank_search *search, const bxw_hits *hits) {
    rank_group *ranks = &search->ranks;
    const int64_t rows = search->total;
    return RANKS_NEED(ranks, hits) && bxw_view_suits(ranks, "t", hits->t, rows, 1, WRITES_REALS) &&
           bxw_view_suits(ranks, "uv", hits->uv, rows, 2, WRITES_REALS) &&
           bxw_view_suits(ranks, "normal", hits->normal, rows, 3, WRITES_REALS) &&
           bxw_view_suits(ranks, "front", hits->front, rows, 1, WRITES_FLAGS) &&
           bxw_view_suits(ranks, "steps", hits->steps, rows, 1, IS_REFUSED) &&
           bxw_search_check_names(search, rows, hits->face, hits->geometry, hits->instance);
}

static bxw_hits hits_from(const bxw_hits *hits, int64_t row) {
    return (bxw_hits){.t = view_from(hits->t, row),
                      .face = view_from(hits->face, row),
                      .uv = view_from(hits->uv, row),
                      .normal = view_from(hits->normal, row),
                      .front = view_from(hits->front, row),
                      .geometry = view_from(hits->geometry, row),
                      .instance = view_from(hits->instance, row)};
}

bxw_status bxw_mpi_raycast(bxw_mpi_tree *tree, const bxw_rays *rays, const bxw_hits *hits,
                           bxw_error *error) {
    rank_search search;
    if (bxw_search_begin(&search, tree, __func__, rays, NULL) && check_hits(&search, hits) &&
        bxw_search_start(&search)) {
        contest work = contest_make(&search);
        while (bxw_search_next(&search, search_chunk(&search, 1))) {
            bxw_contest_gather(&work);
            bxw_contest_raycast(&work, hits_from(hits, search.first));
        }
        bxw_contest_end(&work);
    }
    return bxw_search_end(&search, error);
}

static void test_own(rank_search *search, const item_list *queries, bxw_view flags) {
    const bxw_mpi_tree *tree = search->tree;
    bxw_rays rays = bxw_search_rays(queries);
    int64_t *ignored = bxw_rays_ignore(&search->ranks, &rays, queries, &tree->faces);
    RANKS_DO(&search->ranks, bxw_tree_occluded, tree->context, tree->own, &rays, flags);
    bxw_ranks_release(&search->ranks, ignored);
}

static void find_any_hits(rank_search *search, const item_list *queries, const findings *found) {
    uint8_t *flags = (uint8_t *)found->faces;
    test_own(search, queries, bxw_host_view(flags, BXW_UINT8, 1));
    for (int64_t k = 0; k < queries->count; k++) {
        found->measures[k] = flags[k];
    }
}

// A negative limit ends the ray's journey.
static void take_any_hit(void *flags, rank_query *query, const rank_reply *reply) {
    *(uint8_t *)view_at(*(const bxw_view *)flags, reply->row, 0) = 1;
    query->limit = -1;
}

bxw_status bxw_mpi_occluded(bxw_mpi_tree *tree, const bxw_rays *rays, bxw_view occluded,
                            bxw_error *error) {
    static const search_kind ANY = {true,         MOST_TURNS,    false,
                                    REPLY_NUMBER, find_any_hits, take_any_hit};
    rank_search search;
    if (bxw_search_begin(&search, tree, __func__, rays, NULL) &&
        bxw_view_suits(&search.ranks, "occluded", occluded, search.total, 1, WRITES_FLAGS) &&
        bxw_search_start(&search)) {
        while (bxw_search_next(&search, occluded.data ? search_chunk(&search, 1) : 0)) {
            bxw_view flags = view_from(occluded, search.first);
            for (int64_t row = 0; row < search.queries.count; row++) {
                *(uint8_t *)view_at(flags, row, 0) = 0;
            }
            if (is_replicated(tree)) {
                test_own(&search, &search.queries, flags);
            } else {
                bxw_search_run(&search, &ANY, &flags);
            }
        }
    }
    return bxw_search_end(&search, error);
}
