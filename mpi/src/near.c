// The k nearest faces, and those within a radius. The library orders them by the very distance that
// it reports, so the ranks' lists merge by that and the id.
#include "keys.h"
#include "search.h"

#include <inttypes.h>
#include <stdlib.h>

// ---- The rank that is asked

// Float32 positions are measured in float32, and so must be given as such. Release the copy.
static bxw_points typed_points(rank_search *search, const item_list *queries, float **copy) {
    bxw_points points = bxw_search_points(queries);
    *copy = search->type == BXW_FLOAT32
                ? bxw_ranks_allocate(&search->ranks, queries->count, sizeof(float[3]))
                : NULL;
    for (int64_t k = 0; *copy && k < 3 * queries->count; k++) {
        (*copy)[k] = (float)view_real(points.positions, k / 3, (int)(k % 3), 0);
    }
    points.positions = *copy ? bxw_host_view(*copy, BXW_FLOAT32, 3) : points.positions;
    return points;
}

static bxw_found found_in(const findings *found) {
    return (bxw_found){.face = bxw_host_view(found->faces, BXW_INT64, 1),
                       .distance = bxw_host_view(found->measures, BXW_FLOAT64, 1)};
}

static void find_nearest(rank_search *search, const item_list *queries, const findings *found) {
    float *copy = NULL;
    const bxw_points points = typed_points(search, queries, &copy);
    const bxw_found items = found_in(found);
    RANKS_DO(&search->ranks, bxw_tree_nearest, search->tree->context, search->tree->own, &points,
             search->k, &items);
    bxw_ranks_release(&search->ranks, copy);
}

void bxw_find_within(rank_search *search, const item_list *queries, const findings *found) {
    float *copy = NULL;
    const bxw_points points = typed_points(search, queries, &copy);
    const bxw_found items = found_in(found);
    RANKS_DO(&search->ranks, bxw_tree_within, search->tree->context, search->tree->own, &points,
             INFINITY, &found->list, &items);
    bxw_ranks_release(&search->ranks, copy);
}

static void count_within(rank_search *search, const item_list *queries, const findings *found) {
    int64_t *offsets = found->faces;
    bxw_find_within(search, queries,
                    &(findings){.list.offsets = bxw_host_view(offsets, BXW_INT64, 1)});
    for (int64_t k = 0; k < queries->count; k++) {
        found->measures[k] = (double)(offsets[k + 1] - offsets[k]);
    }
}

// ---- The rank that asks

typedef struct neighbour {
    double distance;
    int64_t id, row;
} neighbour;

typedef struct merger {
    rank_search *search;
    int64_t most; // that a query keeps
    item_list neighbours;
} merger;

static int by_distance(const void *a, const void *b) {
    const neighbour *first = a;
    const neighbour *second = b;
    if (first->distance != second->distance) {
        return first->distance < second->distance ? -1 : 1;
    }
    return (first->id > second->id) - (first->id < second->id);
}

// Most lists come from one rank, and are in order.
static void sort_list(neighbour *list, int64_t count) {
    for (int64_t k = 1; k < count; k++) {
        if (by_distance(&list[k - 1], &list[k]) > 0) {
            qsort(list, (size_t)count, sizeof *list, by_distance);
            return;
        }
    }
}

// Puts the neighbours in the order of the output, and drops those that a query has too many.
static void merge(merger *work) {
    rank_group *ranks = &work->search->ranks;
    const int64_t rows = work->search->queries.count;
    neighbour *all = work->neighbours.items;
    int64_t *ends = bxw_ranks_allocate(ranks, rows + 1, sizeof *ends);
    neighbour *by_row = bxw_ranks_allocate(ranks, work->neighbours.count, sizeof *by_row);
    if (!by_row) {
        work->neighbours.count = 0;
        return;
    }
    for (int64_t k = 0; k < work->neighbours.count; k++) {
        ends[all[k].row + 1]++;
    }
    for (int64_t row = 0; row < rows; row++) {
        ends[row + 1] += ends[row];
    }
    for (int64_t k = 0; k < work->neighbours.count; k++) {
        by_row[ends[all[k].row]++] = all[k];
    }
    work->neighbours.count = 0;
    for (int64_t row = 0, first = 0; row < rows; first = ends[row++]) {
        sort_list(by_row + first, ends[row] - first);
        for (int64_t k = 0; k < least(ends[row] - first, work->most); k++) {
            all[work->neighbours.count++] = by_row[first + k];
        }
    }
    bxw_ranks_release(ranks, by_row);
    bxw_ranks_release(ranks, ends);
}

static void take_neighbour(void *user, rank_query *query, const rank_reply *reply) {
    merger *work = user;
    items_add(&work->search->ranks, &work->neighbours,
              &(neighbour){reply->measure, reply->face.id, query->row});
}

// No face beyond a rank's kth is needed. Even so a query may get k from every rank.
static void take_nearest(void *user, rank_query *query, const rank_reply *reply) {
    merger *work = user;
    if (work->neighbours.count >= 2 * work->most * work->search->queries.count) {
        merge(work);
    }
    take_neighbour(user, query, reply);
    query->limit =
        reply->place + 1 == work->most ? lesser(reply->measure, query->limit) : query->limit;
}

static void store(const bxw_found *found, int64_t row, const neighbour *item) {
    bxw_view_set_id(found->face, row, item ? item->id : -1);
    bxw_view_set_real(found->distance, row, 0, item ? item->distance : INFINITY);
    bxw_view_set_id(found->geometry, row, item ? 0 : -1);
    bxw_view_set_id(found->instance, row, -1);
}

static bool check_found(rank_search *search, const bxw_found *found, int64_t rows) {
    return bxw_view_suits(&search->ranks, "distance", found->distance, rows, 1, WRITES_REALS) &&
           bxw_search_check_names(search, rows, found->face, found->geometry, found->instance);
}

static bool start(rank_search *search) {
    search->type = (bxw_type)bxw_ranks_same(&search->ranks, "the type of their positions",
                                            search->total > 0, search->points->positions.type);
    return bxw_search_start(search);
}

static void nearest(rank_search *search, int64_t k, const bxw_found *found) {
    static const search_kind NEAREST = {false, 1, false, REPLY_IDS, find_nearest, take_nearest};
    const bxw_mpi_tree *tree = search->tree;
    const bxw_mpi_info *info = &tree->info;
    if (is_replicated(tree)) {
        RANKS_DO(&search->ranks, bxw_tree_nearest, tree->context, tree->own, search->points, k,
                 found);
        bxw_search_name(search, &tree->faces, found->face, search->total * k);
        return;
    }
    merger work = {search, least(k, info->face_count + 1), {.item_bytes = sizeof(neighbour)}};
    search->k = least(k, info->own_face_count + 1);
    while (bxw_search_next(search, search_chunk(search, work.most))) {
        work.neighbours.count = 0;
        bxw_search_run(search, &NEAREST, &work);
        merge(&work);
        const neighbour *items = work.neighbours.items;
        for (int64_t row = 0, next = 0; row < search->queries.count; row++) {
            for (int64_t place = 0; place < k; place++) {
                const bool exists = next < work.neighbours.count && items[next].row == row;
                store(found, ((search->first + row) * k) + place, exists ? &items[next++] : NULL);
            }
        }
    }
}

bxw_status bxw_mpi_nearest(bxw_mpi_tree *tree, const bxw_points *points, int64_t k,
                           const bxw_found *found, bxw_error *error) {
    rank_search search;
    rank_group *ranks = &search.ranks;
    if (bxw_search_begin(&search, tree, __func__, NULL, points) && RANKS_NEED(ranks, found) &&
        RANKS_REQUIRE(ranks, k >= 1 && k <= BXW_MAX_NEIGHBOURS,
                      "k is %" PRId64 "; it must be from 1 to %d", k, BXW_MAX_NEIGHBOURS) &&
        RANKS_REQUIRE(ranks, search.total <= INT64_MAX / k, "count times k is too large") &&
        check_found(&search, found, search.total * k) && bxw_ranks_same(ranks, "k", true, k) &&
        start(&search)) {
        nearest(&search, k, found);
    }
    return bxw_search_end(&search, error);
}

// ---- Lists are counted first, so that each chunk can be cut to a round's worth of items.

static bool next_within(rank_search *search, int64_t count, double radius) {
    const bool more = bxw_search_next(search, count);
    for (int64_t row = 0; row < search->queries.count; row++) {
        rank_query *query = search_query(search, row);
        query->limit = lesser(radius, query->limit);
    }
    return more;
}

static void take_count(void *counts, rank_query *query, const rank_reply *reply) {
    ((int64_t *)counts)[query->row] += (int64_t)reply->measure;
}

static int64_t *count_lists(rank_search *search, double radius, const bxw_list *list) {
    static const search_kind COUNT = {false, 0, false, REPLY_NUMBER, count_within, take_count};
    int64_t *offsets = bxw_ranks_allocate(&search->ranks, search->total + 1, sizeof *offsets);
    while (next_within(search, search_chunk(search, 1), radius)) {
        bxw_search_run(search, &COUNT, offsets + search->first + 1);
    }
    if (!ranks_ok(&search->ranks)) {
        return NULL;
    }
    for (int64_t row = 0; row <= search->total; row++) {
        offsets[row] += row ? offsets[row - 1] : 0;
        bxw_view_set_id(list->offsets, row, offsets[row]);
    }
    if (list->total) {
        *list->total = offsets[search->total];
    }
    return offsets;
}

// Returns how many items are wanted.
static int64_t make_room(rank_search *search, const bxw_list *list, const bxw_found *found,
                         int64_t total) {
    if (list->reserve && !list->reserve(list->user, total)) {
        bxw_ranks_fail(&search->ranks, BXW_ERROR_MEMORY,
                       "reserve found no room for %" PRId64 " items", total);
    }
    const int64_t rows = list->reserve ? total : least(list->capacity, total);
    return found && check_found(search, found, rows) &&
                   (found->face.data || found->distance.data || found->geometry.data ||
                    found->instance.data)
               ? rows
               : 0;
}

static void within(rank_search *search, double radius, const bxw_list *list,
                   const bxw_found *found) {
    static const search_kind WITHIN = {false, 0, true, REPLY_IDS, bxw_find_within, take_neighbour};
    const int64_t *offsets = count_lists(search, radius, list);
    if (!offsets) {
        return;
    }
    const int64_t wanted = make_room(search, list, found, offsets[search->total]);
    const int64_t room = ranks_round(&search->ranks, sizeof(neighbour));
    merger work = {search, INT64_MAX, {.item_bytes = sizeof(neighbour)}};
    search->total = bxw_keys_below(offsets, search->total, wanted);
    search->first = search->queries.count = 0;
    search->is_repeat = true;
    for (int64_t first = 0;; first += search->queries.count) {
        const int64_t fitting =
            bxw_keys_below(offsets + first + 1, search->total - first, offsets[first] + room + 1);
        if (!next_within(search, least(fitting ? fitting : 1, search_chunk(search, 1)), radius)) {
            return;
        }
        work.neighbours.count = 0;
        bxw_search_run(search, &WITHIN, &work);
        merge(&work);
        for (int64_t k = 0; k < least(work.neighbours.count, wanted - offsets[first]); k++) {
            store(found, offsets[first] + k, items_at(&work.neighbours, k));
        }
    }
}

static void within_replica(rank_search *search, double radius, const bxw_list *list,
                           const bxw_found *found) {
    const bxw_mpi_tree *tree = search->tree;
    int64_t total = 0;
    bxw_list own = *list;
    own.total = list->total ? list->total : &total;
    if (RANKS_CALL(&search->ranks, bxw_tree_within, tree->context, tree->own, search->points,
                   radius, &own, found) &&
        found) {
        const int64_t rows = list->reserve ? *own.total : least(list->capacity, *own.total);
        check_found(search, found, rows);
        bxw_search_name(search, &tree->faces, found->face, rows);
    }
}

bxw_status bxw_mpi_within(bxw_mpi_tree *tree, const bxw_points *points, double radius,
                          const bxw_list *list, const bxw_found *found, bxw_error *error) {
    rank_search search;
    rank_group *ranks = &search.ranks;
    if (bxw_search_begin(&search, tree, __func__, NULL, points) && RANKS_NEED(ranks, list) &&
        RANKS_REQUIRE(ranks, radius >= 0, "radius is %g; it must be 0 or more", radius) &&
        RANKS_REQUIRE(ranks, list->reserve || list->capacity >= 0, "capacity is negative") &&
        RANKS_REQUIRE(ranks, !list->offsets.data || list->offsets.type == BXW_INT64,
                      "offsets must be int64") &&
        bxw_view_suits(ranks, "offsets", list->offsets, search.total + 1, 1, WRITES_IDS) &&
        start(&search)) {
        (is_replicated(tree) ? within_replica : within)(&search, radius, list, found);
    }
    return bxw_search_end(&search, error);
}
