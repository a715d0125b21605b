// Closest points, their signs, and winding numbers.
#include "contest.h"
#include "winding.h"

// What a sign needs to know of a query's closest point.
typedef struct footing {
    double distance, point[3];
} footing;

typedef struct point_call {
    rank_search search;
    contest work;
    item_list footings, numbers;
} point_call;

static bool start(point_call *call) {
    call->work = contest_make(&call->search);
    call->footings = (item_list){.item_bytes = sizeof(footing)};
    call->numbers = (item_list){.item_bytes = sizeof(double)};
    return bxw_search_start(&call->search);
}

static bool next_chunk(point_call *call) {
    rank_search *search = &call->search;
    const int64_t count = least(search_chunk(search, 1), search->total);
    bxw_items_reserve(&search->ranks, &call->footings, count);
    bxw_items_reserve(&search->ranks, &call->numbers, count);
    const bool more = bxw_search_next(search, count);
    if (!more) {
        bxw_contest_end(&call->work);
    }
    return more;
}

static const footing *find_footings(point_call *call, const bxw_points *points) {
    const bxw_closest closest = {
        .distance = view_of_member(&call->footings, offsetof(footing, distance), BXW_FLOAT64),
        .point = view_of_member(&call->footings, offsetof(footing, point), BXW_FLOAT64)};
    bxw_contest_measure(&call->work, points, BXW_SIGN_NONE, closest);
    return ranks_ok(&call->search.ranks) ? call->footings.items : NULL;
}

// Whether one process would work out this rank's answers in double.
static bool is_precise(const rank_search *search) {
    return search->tree->kind.origin.present || search->points->positions.type == BXW_FLOAT64;
}

// About the distance that the float32 search resolves there.
static double resolution_at(const rank_search *search, const rank_query *query) {
    return 0x1p-21 * gap_between(query->position, search->tree->kind.origin.position);
}

// As docs/solids.md has it, a point that float32 would put on the surface is first moved out along
// its way from the closest point. Hardly any is that near, so only then are those needed.
static void stand_off(point_call *call, const bxw_points *points, bxw_view distances) {
    rank_search *search = &call->search;
    const footing *footings = NULL;
    for (int64_t row = 0; row < search->queries.count && ranks_ok(&search->ranks); row++) {
        rank_query *query = search_query(search, row);
        const double distance = view_real(distances, row, 0, 0);
        const double resolution = resolution_at(search, query);
        if (!(distance > 0 && distance < resolution)) {
            continue;
        }
        footings = footings ? footings : find_footings(call, points);
        for (int axis = 0; footings && axis < 3; axis++) {
            const double foot = footings[row].point[axis];
            query->position[axis] = fma(query->position[axis] - foot, resolution / distance, foot);
        }
    }
}

static void sign_by_winding(point_call *call, const bxw_points *points, bxw_view distances) {
    rank_search *search = &call->search;
    double *numbers = call->numbers.items;
    if (is_precise(search)) {
        stand_off(call, points, distances);
    }
    bxw_winding_measure(search, true, numbers);
    for (int64_t row = 0; row < search->queries.count && ranks_ok(&search->ranks); row++) {
        if (fabs(numbers[row]) > 0.5) {
            bxw_view_set_real(distances, row, 0, -view_real(distances, row, 0, 0));
        }
    }
}

// How far from its closest point on a face a query's side may be decided. Rounding tilts a thin
// face, which moves the closest point along it.
static double side_reach(const triangle *face, const rank_query *query, const double origin[3]) {
    const double (*corners)[3] = face->corners;
    const region box = bxw_triangle_region(face);
    const double size = 2 * gap_between(box.lower, box.upper);
    const double slack = slack_at(query->position, origin) + slack_of(&box, origin);
    double twice_area = 0; // at least
    for (int x = 0; x < 3; x++) {
        const int y = (x + 1) % 3;
        twice_area = greater(
            twice_area, fabs(((corners[1][x] - corners[0][x]) * (corners[2][y] - corners[0][y])) -
                             ((corners[1][y] - corners[0][y]) * (corners[2][x] - corners[0][x]))));
    }
    return (8 * slack) + lesser(query->limit * slack * size / twice_area, size);
}

// The side depends on all faces that meet at the closest point.
static void gather_sides(point_call *call, const bxw_points *points) {
    rank_search *search = &call->search;
    const double *origin = search->tree->kind.origin.position;
    int64_t *winners = bxw_ranks_allocate(&search->ranks, points->count, sizeof *winners);
    const bxw_closest closest = {
        .face = bxw_host_view(winners, BXW_INT64, 1),
        .point = view_of_member(&call->footings, offsetof(footing, point), BXW_FLOAT64)};
    bxw_contest_measure(&call->work, points, BXW_SIGN_NONE, closest);
    for (int64_t row = 0; row < points->count && ranks_ok(&search->ranks); row++) {
        rank_query *query = search_query(search, row);
        if (winners[row] >= 0) {
            const face_list *entrants = &call->work.entrants;
            const triangle face = faces_triangle(entrants, bxw_faces_find(entrants, winners[row]));
            query->limit = side_reach(&face, query, origin);
            memcpy(query->position, view_at(closest.point, row, 0), sizeof query->position);
        } else {
            query->limit = -1;
        }
    }
    bxw_ranks_release(&search->ranks, winners);
    bxw_contest_gather_within(&call->work);
}

static bool check_closest(rank_search *search, const bxw_closest *closest) {
    rank_group *ranks = &search->ranks;
    const int64_t rows = search->total;
    return RANKS_NEED(ranks, closest) &&
           bxw_view_suits(ranks, "distance", closest->distance, rows, 1, WRITES_REALS) &&
           bxw_view_suits(ranks, "point", closest->point, rows, 3, WRITES_REALS) &&
           bxw_view_suits(ranks, "uv", closest->uv, rows, 2, WRITES_REALS) &&
           bxw_view_suits(ranks, "normal", closest->normal, rows, 3, WRITES_REALS) &&
           bxw_search_check_names(search, rows, closest->face, closest->geometry,
                                  closest->instance);
}

static bxw_closest closest_from(const bxw_closest *closest, int64_t row) {
    return (bxw_closest){.distance = view_from(closest->distance, row),
                         .face = view_from(closest->face, row),
                         .point = view_from(closest->point, row),
                         .uv = view_from(closest->uv, row),
                         .normal = view_from(closest->normal, row),
                         .geometry = view_from(closest->geometry, row),
                         .instance = view_from(closest->instance, row)};
}

// A replica finds its own signs, and a cloud has none.
static void measure_chunk(point_call *call, bxw_sign sign, bxw_closest closest) {
    rank_search *search = &call->search;
    const bxw_points points = bxw_chunk_points(search);
    const bool is_shared =
        !is_replicated(search->tree) && search->tree->kind.shape == BXW_SHAPE_TRIANGLES;
    const bool winds = is_shared && sign == BXW_SIGN_WINDING;
    bxw_contest_gather(&call->work);
    if (is_shared && sign == BXW_SIGN_SIDE) {
        gather_sides(call, &points);
    }
    bxw_contest_measure(&call->work, &points, winds ? BXW_SIGN_NONE : sign, closest);
    if (winds) {
        sign_by_winding(call, &points, closest.distance);
    }
}

bxw_status bxw_mpi_signed_distance(bxw_mpi_tree *tree, const bxw_points *points, bxw_sign sign,
                                   const bxw_closest *closest, bxw_error *error) {
    point_call call;
    rank_group *ranks = &call.search.ranks;
    if (bxw_search_begin(&call.search, tree, __func__, NULL, points) &&
        check_closest(&call.search, closest) &&
        RANKS_REQUIRE(ranks, (unsigned)sign <= BXW_SIGN_NONE,
                      "sign %d is not one of: winding, side, none", (int)sign)) {
        bxw_ranks_same(ranks, "their sign", true, sign);
        for (bool going = start(&call); going && next_chunk(&call);) {
            measure_chunk(&call, sign, closest_from(closest, call.search.first));
        }
    }
    return bxw_search_end(&call.search, error);
}

bxw_status bxw_mpi_closest_point(bxw_mpi_tree *tree, const bxw_points *points,
                                 const bxw_closest *closest, bxw_error *error) {
    return bxw_mpi_signed_distance(tree, points, BXW_SIGN_NONE, closest, error);
}

// Only faces within a few times the resolution can make a point stand off.
static void wind_chunk(point_call *call, bxw_view winding) {
    rank_search *search = &call->search;
    double *numbers = call->numbers.items;
    bxw_points points = bxw_chunk_points(search);
    if (is_replicated(search->tree)) {
        RANKS_DO(&search->ranks, bxw_tree_winding_number, search->tree->context, search->tree->own,
                 &points, winding);
        return;
    }
    for (int64_t row = 0; row < points.count; row++) {
        rank_query *query = search_query(search, row);
        query->limit = numbers[row] = is_precise(search) ? 16 * resolution_at(search, query) : -1;
    }
    points.max_distance = bxw_host_view(numbers, BXW_FLOAT64, 1);
    bxw_contest_gather(&call->work);
    find_footings(call, &points);
    stand_off(call, &points,
              view_of_member(&call->footings, offsetof(footing, distance), BXW_FLOAT64));
    bxw_winding_measure(search, false, numbers);
    for (int64_t row = 0; row < points.count; row++) {
        bxw_view_set_real(winding, row, 0, isnan(numbers[row]) ? NAN : numbers[row]);
    }
}

bxw_status bxw_mpi_winding_number(bxw_mpi_tree *tree, const bxw_points *points, bxw_view winding,
                                  bxw_error *error) {
    point_call call;
    rank_group *ranks = &call.search.ranks;
    if (bxw_search_begin(&call.search, tree, __func__, NULL, points) &&
        RANKS_REQUIRE(ranks, tree->kind.shape == BXW_SHAPE_TRIANGLES,
                      "the tree has no triangles") &&
        bxw_view_suits(ranks, "max_distance", points->max_distance, 0, 1, IS_REFUSED) &&
        bxw_view_suits(ranks, "winding", winding, points->count, 1, WRITES_REALS) && start(&call)) {
        while (next_chunk(&call)) {
            wind_chunk(&call, view_from(winding, call.search.first));
        }
    }
    return bxw_search_end(&call.search, error);
}
