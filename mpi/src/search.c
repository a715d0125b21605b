#include "search.h"

#include "exchange.h"
#include "keys.h"

#include <inttypes.h>

#define POINT_BYTES offsetof(rank_query, direction)
#define MEMBER(queries, name) view_of_member(queries, offsetof(rank_query, name), BXW_FLOAT64)

typedef struct query_route {
    int32_t visited[MOST_TURNS];
    uint8_t visit_count;
    bool is_forwarded;
} query_route;

// ---- The call

static bool check_selections(rank_group *ranks, const bxw_selections *selections) {
    return RANKS_REQUIRE(ranks,
                         !selections->masks.data && !selections->worlds.data &&
                             !selections->ignore_groups.data,
                         "selections must be absent for a tree over ranks");
}

static bool check_vectors(rank_group *ranks, const char *name, bxw_view view, int64_t count) {
    return RANKS_REQUIRE(ranks, count >= 0, "count is %" PRId64 "; it must not be negative",
                         count) &&
           RANKS_REQUIRE(ranks, view.data || !count, "%s is NULL", name) &&
           bxw_view_suits(ranks, name, view, count, 3, READS_REALS);
}

static bool check_rays(rank_group *ranks, const bxw_rays *rays) {
    const int64_t count = rays->count;
    return check_vectors(ranks, "origins", rays->origins, count) &&
           check_vectors(ranks, "directions", rays->directions, count) &&
           bxw_view_suits(ranks, "t_min", rays->t_min, count, 1, READS_REALS) &&
           bxw_view_suits(ranks, "t_max", rays->t_max, count, 1, READS_REALS) &&
           bxw_view_suits(ranks, "ignore", rays->ignore, count, 1, READS_INTEGERS) &&
           bxw_view_suits(ranks, "ignore_geometry", rays->ignore_geometry, count, 1, IS_REFUSED) &&
           bxw_view_suits(ranks, "ignore_instance", rays->ignore_instance, count, 1, IS_REFUSED) &&
           check_selections(ranks, &rays->selections);
}

static bool check_points(rank_group *ranks, const bxw_points *points) {
    return check_vectors(ranks, "positions", points->positions, points->count) &&
           bxw_view_suits(ranks, "max_distance", points->max_distance, points->count, 1,
                          READS_REALS) &&
           check_selections(ranks, &points->selections);
}

bool bxw_search_check_names(rank_search *search, int64_t rows, bxw_view face, bxw_view geometry,
                            bxw_view instance) {
    rank_group *ranks = &search->ranks;
    const int64_t greatest = search->tree->greatest_id;
    return bxw_view_suits(ranks, "face", face, rows, 1, WRITES_IDS) &&
           RANKS_REQUIRE(ranks, !face.data || face.type == BXW_INT64 || greatest <= INT32_MAX,
                         "face must be int64, as ids go up to %" PRId64, greatest) &&
           bxw_view_suits(ranks, "geometry", geometry, rows, 1, WRITES_IDS) &&
           bxw_view_suits(ranks, "instance", instance, rows, 1, WRITES_IDS);
}

void bxw_search_name(const rank_search *search, const face_list *faces, bxw_view face,
                     int64_t rows) {
    for (int64_t row = 0; face.data && ranks_ok(&search->ranks) && row < rows; row++) {
        bxw_view_set_id(face, row, faces_id(faces, bxw_view_integer(face, row, 0, -1)));
    }
}

bool bxw_search_begin(rank_search *search, bxw_mpi_tree *tree, const char *name,
                      const bxw_rays *rays, const bxw_points *points) {
    *search = (rank_search){.tree = tree,
                            .rays = rays,
                            .points = points,
                            .type = BXW_FLOAT64,
                            .k = 1,
                            .queries.item_bytes = sizeof(rank_query),
                            .routes.item_bytes = sizeof(query_route)};
    rank_group *ranks = &search->ranks;
    if (!RANKS_NEED(ranks, tree)) {
        ranks->stopped = true;
        return false;
    }
    *ranks = tree->ranks;
    ranks->blocks = NULL;
    uint64_t call = 0;
    for (; *name; name++) {
        call = scramble(call + (unsigned char)*name);
    }
    bxw_ranks_same(ranks, "the call that they make", true, (int64_t)(call >> 1));
    if (!RANKS_REQUIRE(ranks, rays || points, "the queries are NULL")) {
        return false;
    }
    search->total = rays ? rays->count : points->count;
    return ranks_ok(ranks) && (rays ? check_rays(ranks, rays) : check_points(ranks, points));
}

bool bxw_search_start(rank_search *search) {
    rank_group *ranks = &search->ranks;
    if (!ranks_agree(ranks)) {
        return false;
    }
    ranks->traffic->query_count += search->total;
    if (is_replicated(search->tree)) {
        ranks->communicator = MPI_COMM_SELF;
        ranks->rank = 0;
        ranks->size = 1;
    }
    return true;
}

bxw_status bxw_search_end(rank_search *search, bxw_error *error) {
    rank_group *ranks = &search->ranks;
    bxw_ranks_close(ranks);
    if (search->tree && ranks->communicator != search->tree->ranks.communicator) {
        const bxw_error own = ranks->error;
        *ranks = search->tree->ranks;
        ranks->error = own;
    }
    return bxw_ranks_finish(ranks, error);
}

static rank_query read_query(const rank_search *search, int64_t row) {
    const bxw_rays *rays = search->rays;
    rank_query query = {.row = (int32_t)(row - search->first), .asker = search->ranks.rank};
    query.limit = view_real(rays ? rays->t_max : search->points->max_distance, row, 0, INFINITY);
    for (int axis = 0; axis < 3; axis++) {
        query.position[axis] =
            view_real(rays ? rays->origins : search->points->positions, row, axis, 0);
        query.direction[axis] = rays ? view_real(rays->directions, row, axis, 0) : 0;
    }
    query.t_min = rays ? view_real(rays->t_min, row, 0, 0) : 0;
    query.ignore = rays ? bxw_view_integer(rays->ignore, row, 0, -1) : -1;
    return query;
}

bool bxw_search_next(rank_search *search, int64_t count) {
    rank_group *ranks = &search->ranks;
    search->first += search->queries.count;
    search->queries.count = search->routes.count = 0;
    count = least(count, search->total - search->first);
    if (bxw_items_reserve(ranks, &search->queries, count) &&
        bxw_items_reserve(ranks, &search->routes, count)) {
        search->queries.count = search->routes.count = count;
        for (int64_t row = 0; row < count; row++) {
            *search_query(search, row) = read_query(search, search->first + row);
            ((query_route *)search->routes.items)[row].is_forwarded = search->is_repeat;
        }
    }
    return bxw_ranks_any(ranks, count > 0);
}

bxw_rays bxw_search_rays(const item_list *queries) {
    return (bxw_rays){.count = queries->count,
                      .origins = MEMBER(queries, position),
                      .directions = MEMBER(queries, direction),
                      .t_min = MEMBER(queries, t_min),
                      .t_max = MEMBER(queries, limit)};
}

bxw_points bxw_search_points(const item_list *queries) {
    return (bxw_points){.count = queries->count,
                        .positions = MEMBER(queries, position),
                        .max_distance = MEMBER(queries, limit)};
}

// ---- One search

typedef struct search_run {
    rank_search *search;
    const search_kind *kind;
    void *user;

    // As it asks.
    int turn;
    bool *marks;
    int *listed;

    // As it is asked. It answers a slice of the queries at a time, whose replies fill a round.
    const item_list *asked;
    int64_t *offsets; // of each query's findings
    int64_t slice_first, slice_end;
    findings found;
} search_run;

static size_t reply_bytes(const search_run *run) {
    return run->kind->form == REPLY_CORNERS
               ? offsetof(rank_reply, face) + kind_packed_bytes(&run->search->tree->kind)
               : BARE_REPLY_BYTES;
}

static void release_findings(search_run *run) {
    bxw_ranks_release(&run->search->ranks, run->found.faces);
    bxw_ranks_release(&run->search->ranks, run->found.measures);
    run->found = (findings){0};
}

static bool find_slice(search_run *run, int64_t first) {
    rank_group *ranks = &run->search->ranks;
    const int64_t *offsets = run->offsets + first;
    const int64_t room = ranks_round(ranks, reply_bytes(run));
    const int64_t count =
        1 + bxw_keys_below(offsets + 2, run->asked->count - first - 1, *offsets + room + 1);
    const int64_t total = offsets[count] - *offsets;
    release_findings(run);
    run->found = (findings){.list.capacity = total,
                            .faces = bxw_ranks_allocate(ranks, total + 1, sizeof(int64_t)),
                            .measures = bxw_ranks_allocate(ranks, total, sizeof(double))};
    run->slice_first = first;
    run->slice_end = first + count;
    if (total && ranks_ok(ranks)) {
        const item_list slice = {run->asked->item_bytes, items_at(run->asked, first), count, count};
        run->kind->find(run->search, &slice, &run->found);
    }
    return ranks_ok(ranks);
}

static void write_replies(void *user, int64_t index, outbox *out) {
    search_run *run = user;
    if (index == run->slice_end && !find_slice(run, index)) {
        return;
    }
    const rank_query *query = items_at(run->asked, index);
    const face_list *faces = &run->search->tree->faces;
    const reply_form form = run->kind->form;
    const int64_t first = run->offsets[index] - run->offsets[run->slice_first];
    rank_reply reply = {.row = query->row};
    for (; reply.place < run->offsets[index + 1] - run->offsets[index]; reply.place++) {
        const int64_t face = run->found.faces[first + reply.place];
        reply.measure = run->found.measures[first + reply.place];
        if (form == REPLY_NUMBER ? reply.measure == 0 : face < 0) {
            return;
        }
        if (form == REPLY_CORNERS) {
            bxw_faces_pack(faces, face, &reply.face);
        } else if (form == REPLY_IDS) {
            reply.face.id = faces_id(faces, face);
        }
        outbox_put(out, query->asker, &reply);
    }
}

static void read_replies(void *user, const item_list *replies) {
    const search_run *run = user;
    for (int64_t k = 0; k < replies->count && ranks_ok(&run->search->ranks); k++) {
        const rank_reply *reply = items_at(replies, k);
        run->kind->take(run->user, search_query(run->search, reply->row), reply);
    }
}

static void answer_queries(void *user, const item_list *queries) {
    search_run *run = user;
    rank_search *search = run->search;
    run->asked = queries;
    run->slice_end = 0;
    run->offsets = bxw_ranks_allocate(&search->ranks, queries->count + 1, sizeof *run->offsets);
    if (run->offsets && run->kind->lists) {
        run->kind->find(search, queries,
                        &(findings){.list.offsets = bxw_host_view(run->offsets, BXW_INT64, 1)});
    }
    for (int64_t k = 0; run->offsets && !run->kind->lists && k <= queries->count; k++) {
        run->offsets[k] = k * search->k;
    }
    bxw_exchange(&search->ranks,
                 (exchange){reply_bytes(run), queries->count, write_replies, read_replies, run});
    release_findings(run);
    bxw_ranks_release(&search->ranks, run->offsets);
}

// Lists the ranks that a query goes to in this turn.
static int route_query(const search_run *run, const rank_query *query, query_route *route) {
    const bxw_mpi_tree *tree = run->search->tree;
    if (run->kind->turns == ASK_ALL) {
        const int count = query->limit < 0 ? 0 : run->search->ranks.size;
        for (int rank = 0; rank < count; rank++) {
            run->listed[rank] = rank;
        }
        return count;
    }
    route->visit_count = run->turn ? route->visit_count : 0;
    if (route->visit_count < run->turn) {
        return 0;
    }
    for (int k = 0; k < route->visit_count; k++) {
        run->marks[route->visited[k]] = true;
    }
    const bool nearest = run->turn < run->kind->turns;
    const int count =
        bxw_top_route(tree, query, run->kind->is_ray, nearest, run->marks, run->listed);
    for (int k = 0; k < route->visit_count + count; k++) {
        run->marks[k < count ? run->listed[k] : route->visited[k - count]] = false;
    }
    if (nearest && count) {
        route->visited[route->visit_count++] = run->listed[0];
    }
    return count;
}

static void write_query(void *user, int64_t row, outbox *out) {
    const search_run *run = user;
    const rank_query *query = search_query(run->search, row);
    query_route *route = items_at(&run->search->routes, row);
    bxw_mpi_traffic *traffic = out->ranks->traffic;
    const int count = route_query(run, query, route);
    traffic->visit_count += count;
    for (int k = 0; k < count; k++) {
        const bool leaves = run->listed[k] != query->asker;
        traffic->forwarded_count += leaves && !route->is_forwarded;
        route->is_forwarded |= leaves;
        outbox_put(out, run->listed[k], query);
    }
}

bool bxw_search_run(rank_search *search, const search_kind *kind, void *user) {
    rank_group *ranks = &search->ranks;
    search_run run = {.search = search,
                      .kind = kind,
                      .user = user,
                      .marks = bxw_ranks_allocate(ranks, ranks->size, sizeof(bool)),
                      .listed = bxw_ranks_allocate(ranks, ranks->size, sizeof(int))};
    const int last_turn = kind->turns == ASK_ALL ? 0 : kind->turns;
    for (; run.turn <= last_turn; run.turn++) {
        bxw_exchange(ranks, (exchange){kind->is_ray ? sizeof(rank_query) : POINT_BYTES,
                                       search->queries.count, write_query, answer_queries, &run});
    }
    bxw_ranks_release(ranks, run.marks);
    bxw_ranks_release(ranks, run.listed);
    return !ranks->stopped;
}
