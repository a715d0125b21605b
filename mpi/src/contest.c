#include "contest.h"

#include <float.h>

// ---- The rank that is asked

int64_t *bxw_rays_ignore(rank_group *ranks, bxw_rays *rays, const item_list *queries,
                         const face_list *faces) {
    int64_t *indices = bxw_ranks_allocate(ranks, queries->count, sizeof *indices);
    for (int64_t k = 0; indices && k < queries->count; k++) {
        indices[k] = bxw_faces_find(faces, ((const rank_query *)items_at(queries, k))->ignore);
        rays->ignore = indices[k] < 0 ? rays->ignore : bxw_host_view(indices, BXW_INT64, 1);
    }
    return indices;
}

static void find_first_hits(rank_search *search, const item_list *queries, const findings *found) {
    const bxw_mpi_tree *tree = search->tree;
    bxw_rays rays = bxw_search_rays(queries);
    const bxw_hits hits = {.face = bxw_host_view(found->faces, BXW_INT64, 1)};
    int64_t *ignored = bxw_rays_ignore(&search->ranks, &rays, queries, &tree->faces);
    RANKS_DO(&search->ranks, bxw_tree_raycast, tree->context, tree->own, &rays, &hits);
    bxw_ranks_release(&search->ranks, ignored);
}

static void find_closest(rank_search *search, const item_list *queries, const findings *found) {
    const bxw_points points = bxw_search_points(queries);
    const bxw_closest closest = {.distance = bxw_host_view(found->measures, BXW_FLOAT64, 1),
                                 .face = bxw_host_view(found->faces, BXW_INT64, 1)};
    RANKS_DO(&search->ranks, bxw_tree_closest_point, search->tree->context, search->tree->own,
             &points, &closest);
}

// ---- The rank that asks

bxw_rays bxw_chunk_rays(const rank_search *search) {
    const bxw_rays *all = search->rays;
    return (bxw_rays){.count = search->queries.count,
                      .origins = view_from(all->origins, search->first),
                      .directions = view_from(all->directions, search->first),
                      .t_min = view_from(all->t_min, search->first),
                      .t_max = view_from(all->t_max, search->first)};
}

bxw_points bxw_chunk_points(const rank_search *search) {
    return (bxw_points){.count = search->queries.count,
                        .positions = view_from(search->points->positions, search->first),
                        .max_distance = view_from(search->points->max_distance, search->first)};
}

void bxw_contest_end(contest *work) {
    bxw_tree_destroy(work->built);
    work->built = NULL;
}

static bool is_last_of_its_id(const void *entrants, int64_t index) {
    return index + 1 == faces_count(entrants) ||
           faces_id(entrants, index) != faces_id(entrants, index + 1);
}

static void sort_entrants(contest *work) {
    if (bxw_faces_sort(&work->search->ranks, &work->entrants)) {
        bxw_faces_filter(&work->entrants, is_last_of_its_id, &work->entrants);
    }
}

static const face_list *faces_of(const contest *work) {
    return is_replicated(work->search->tree) ? &work->search->tree->faces : &work->entrants;
}

static const bxw_tree *tree_of(contest *work) {
    const bxw_mpi_tree *tree = work->search->tree;
    if (!is_replicated(tree) && !work->built) {
        sort_entrants(work);
        work->built = bxw_faces_build(&work->search->ranks, tree->context, &work->entrants, NULL);
    }
    return is_replicated(tree) ? tree->own : work->built;
}

void bxw_contest_raycast(contest *work, bxw_hits hits) {
    rank_search *search = work->search;
    const bxw_tree *tree = tree_of(work);
    bxw_rays rays = bxw_chunk_rays(search);
    int64_t *ignored = bxw_rays_ignore(&search->ranks, &rays, &search->queries, faces_of(work));
    RANKS_DO(&search->ranks, bxw_tree_raycast, search->tree->context, tree, &rays, &hits);
    bxw_ranks_release(&search->ranks, ignored);
    bxw_search_name(search, faces_of(work), hits.face, rays.count);
}

void bxw_contest_measure(contest *work, const bxw_points *points, bxw_sign sign,
                         bxw_closest closest) {
    const bxw_tree *tree = tree_of(work);
    RANKS_DO(&work->search->ranks, bxw_tree_signed_distance, work->search->tree->context, tree,
             points, sign, &closest);
    bxw_search_name(work->search, faces_of(work), closest.face, points->count);
}

static bool is_marked(const void *marks, int64_t index) {
    return ((const bool *)marks)[index];
}

static void drop_losers(contest *work) {
    rank_search *search = work->search;
    rank_group *ranks = &search->ranks;
    int64_t *winners = bxw_ranks_allocate(ranks, search->queries.count, sizeof *winners);
    const bxw_view face = bxw_host_view(winners, BXW_INT64, 1);
    if (search->rays) {
        bxw_contest_raycast(work, (bxw_hits){.face = face});
    } else {
        const bxw_points points = bxw_search_points(&search->queries);
        bxw_contest_measure(work, &points, BXW_SIGN_NONE, (bxw_closest){.face = face});
    }
    bxw_contest_end(work);
    bool *marks = bxw_ranks_allocate(ranks, faces_count(&work->entrants), sizeof *marks);
    for (int64_t row = 0; marks && row < search->queries.count; row++) {
        if (winners[row] >= 0) {
            marks[bxw_faces_find(&work->entrants, winners[row])] = true;
        }
    }
    if (marks) {
        bxw_faces_filter(&work->entrants, is_marked, marks);
    }
    bxw_ranks_release(ranks, marks);
    bxw_ranks_release(ranks, winners);
}

// A query may get a face from every rank, so entrants are thinned whenever they have doubled.
static void enter(void *user, rank_query *query, const rank_reply *reply) {
    (void)query;
    contest *work = user;
    bxw_faces_add(&work->search->ranks, &work->entrants, &reply->face);
    if (faces_count(&work->entrants) >= work->room && ranks_ok(&work->search->ranks)) {
        (work->keeps_all ? sort_entrants : drop_losers)(work);
        work->room = 2 * (faces_count(&work->entrants) + work->search->queries.count);
    }
}

static double slack_between(const contest *work, const rank_query *query, const triangle *face) {
    const double *origin = work->search->tree->kind.origin.position;
    const region box = bxw_triangle_region(face);
    return slack_at(query->position, origin) + slack_of(&box, origin);
}

// The search's own measure is not known here, but it is no greater than this new limit.
static void take_closest(void *user, rank_query *query, const rank_reply *reply) {
    const contest *work = user;
    const triangle face = bxw_face_unpack(work->entrants.kind, &reply->face.corners);
    query->limit = lesser(reply->measure + slack_between(work, query, &face), query->limit);
    enter(user, query, reply);
}

// At a graze, t is as uncertain as the face is long, so only its furthest corner bounds it.
static void take_hit(void *user, rank_query *query, const rank_reply *reply) {
    const contest *work = user;
    const triangle face = bxw_face_unpack(work->entrants.kind, &reply->face.corners);
    double squares[3] = {0};
    double step = 0;
    for (int axis = 0; axis < 3; axis++) {
        for (int corner = 0; corner < 3; corner++) {
            const double gap = face.corners[corner][axis] - query->position[axis];
            squares[corner] += gap * gap;
        }
        step += query->direction[axis] * query->direction[axis];
    }
    const double furthest = sqrt(greater(greater(squares[0], squares[1]), squares[2]));
    const double t = (furthest + (2 * slack_between(work, query, &face))) / sqrt(step);
    query->limit = lesser(t + FLT_MIN, query->limit);
    enter(user, query, reply);
}

void bxw_contest_gather(contest *work) {
    static const search_kind HITS = {true,          MOST_TURNS,      false,
                                     REPLY_CORNERS, find_first_hits, take_hit};
    static const search_kind CLOSEST = {false, 1, false, REPLY_CORNERS, find_closest, take_closest};
    rank_search *search = work->search;
    bxw_contest_end(work);
    work->entrants.ids.count = work->entrants.corners.count = 0;
    work->room = 2 * search->queries.count;
    work->keeps_all = false;
    if (!is_replicated(search->tree)) {
        bxw_search_run(search, search->rays ? &HITS : &CLOSEST, work);
    }
}

void bxw_contest_gather_within(contest *work) {
    static const search_kind WITHIN = {false, 0, true, REPLY_CORNERS, bxw_find_within, enter};
    bxw_contest_end(work);
    work->keeps_all = true;
    bxw_search_run(work->search, &WITHIN, work);
}
