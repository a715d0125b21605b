// As in the library, a winding number is the signed crossings of a ray along an axis, plus a term
// for each edge of the boundary. The crossings add up exactly over the ranks that the ray meets,
// and a point that rounding decides gets the library's answer, since the ray is the library's.
//
// A long boundary makes that slow. Signs then come from the sum of the ranks' own winding numbers,
// and only points that their errors leave in doubt take the exact way.
#include "winding.h"

#include "boundary.h"

#define RANK_ERROR 0.01 // of one tree's winding number

// A point's way out of the mesh's bounds, in the frame of the search.
typedef struct way_out {
    float start[3];
    int axis;
    float sign;
} way_out;

// The shortest.
static way_out way_from(const bxw_mpi_tree *tree, const double position[3]) {
    way_out way = {.axis = 2, .sign = 1};
    float lower[3];
    float upper[3];
    to_frame(tree, position, way.start);
    to_frame(tree, tree->bounds.lower, lower);
    to_frame(tree, tree->bounds.upper, upper);
    float shortest = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const float up = upper[axis] - way.start[axis];
        const float down = way.start[axis] - lower[axis];
        if (up < shortest || down < shortest) {
            shortest = up <= down ? up : down;
            way.axis = axis;
            way.sign = up <= down ? 1 : -1;
        }
    }
    return way;
}

// A vertex in the frame where the way is +z. Products of two of these are exact.
typedef struct seen_vertex {
    double x, y, z;
} seen_vertex;

static seen_vertex see(const way_out *way, const float vertex[3]) {
    const int x = way->axis == 0 ? 2 : 0;
    const int y = way->axis == 1 ? 2 : 1;
    return (seen_vertex){vertex[x] - way->start[x], vertex[y] - way->start[y],
                         (vertex[way->axis] - way->start[way->axis]) * way->sign};
}

// -1 if that frame is mirrored.
static double handedness(const way_out *way) {
    return way->axis == 2 ? way->sign : -way->sign;
}

static double twice_area(seen_vertex from, seen_vertex to) {
    return (from.x * to.y) - (from.y * to.x);
}

// Its z becomes its length less its z. The ray passes a vertex on it as bxw_tree_all_hits has it:
// an infinitely small step towards +x, and a far smaller one towards +y.
static seen_vertex from_the_top(seen_vertex vertex) {
    const double across = (vertex.x * vertex.x) + (vertex.y * vertex.y);
    const double length = sqrt(across + (vertex.z * vertex.z));
    if (across == 0 && vertex.z > 0) {
        return (seen_vertex){-1, 0, 0};
    }
    vertex.z = vertex.z > 0 ? across / (length + vertex.z) : length - vertex.z;
    return vertex;
}

// Each edge's is the solid angle of the strip from it along -z, which jumps just where the
// crossings do.
static double edge_terms(const bxw_mpi_tree *tree, const double position[3]) {
    const way_out way = way_from(tree, position);
    const boundary_edge *edges = tree->boundary.edges.items;
    double sum = 0;
    for (int64_t k = 0; k < tree->boundary.edges.count; k++) {
        const seen_vertex from = see(&way, edges[k].from);
        const seen_vertex to = see(&way, edges[k].to);
        double side = twice_area(from, to);
        side = side != 0 ? side : from.y - to.y;
        side = side != 0 ? side : to.x - from.x;
        const seen_vertex a = from_the_top(from);
        const seen_vertex b = from_the_top(to);
        const double angle = atan2(fabs(twice_area(a, b)), (a.x * b.x) + (a.y * b.y) + (a.z * b.z));
        sum -= angle * (double)(edges[k].count * ((side > 0) - (side < 0)));
    }
    return sum / (2 * M_PI) * handedness(&way);
}

// ---- The rank that is asked

static void find_crossings(rank_search *search, const item_list *queries, const findings *found) {
    bxw_mpi_tree *tree = search->tree;
    if (tree->kind.flags & BXW_ONE_SIDED && !tree->two_sided) {
        face_kind kind = tree->kind;
        kind.flags = 0;
        const face_list faces = {&kind, tree->faces.ids, tree->faces.corners};
        tree->two_sided = bxw_faces_build(&search->ranks, tree->context, &faces, NULL);
    }
    const bxw_rays rays = bxw_search_rays(queries);
    const bxw_hits hits = {.face = bxw_host_view(found->faces, BXW_INT64, 1)};
    RANKS_DO(&search->ranks, bxw_tree_all_hits, tree->context,
             tree->two_sided ? tree->two_sided : tree->own, &rays, &found->list, &hits);
}

static void find_edge_terms(rank_search *search, const item_list *queries, const findings *found) {
    for (int64_t k = 0; k < queries->count; k++) {
        const rank_query *query = items_at(queries, k);
        found->measures[k] = edge_terms(search->tree, query->position);
    }
}

static void find_own_numbers(rank_search *search, const item_list *queries, const findings *found) {
    bxw_points points = bxw_search_points(queries);
    points.max_distance = (bxw_view){0};
    RANKS_DO(&search->ranks, bxw_tree_winding_number, search->tree->context, search->tree->own,
             &points, bxw_host_view(found->measures, BXW_FLOAT64, 1));
}

// ---- The rank that asks

typedef struct tally {
    const bxw_mpi_tree *tree;
    double *numbers;
} tally;

static void take_term(void *user, rank_query *query, const rank_reply *reply) {
    ((tally *)user)->numbers[query->row] += reply->measure;
}

// The ray is inside the face as it sees it, so no two of these areas have opposite signs.
static void take_crossing(void *user, rank_query *query, const rank_reply *reply) {
    const tally *work = user;
    const way_out way = way_from(work->tree, query->position);
    const triangle face = bxw_face_unpack(&work->tree->kind, &reply->face.corners);
    seen_vertex seen[3];
    for (int corner = 0; corner < 3; corner++) {
        float vertex[3];
        to_frame(work->tree, face.corners[corner], vertex);
        seen[corner] = see(&way, vertex);
    }
    const double area =
        twice_area(seen[0], seen[1]) + twice_area(seen[1], seen[2]) + twice_area(seen[2], seen[0]);
    work->numbers[query->row] += copysign(1, area) * handedness(&way);
}

// Makes a query its way out. One that is invalid goes nowhere, and its number is NaN.
static double aim(const bxw_mpi_tree *tree, rank_query *query) {
    const way_out way = way_from(tree, query->position);
    bool valid = true;
    for (int axis = 0; axis < 3; axis++) {
        query->direction[axis] = axis == way.axis ? way.sign : 0;
        valid &= fabsf(way.start[axis]) <= (float)BXW_MAX_COORDINATE;
    }
    query->limit = valid ? INFINITY : -1;
    return valid ? 0 : NAN;
}

void bxw_winding_measure(rank_search *search, bool for_sign, double *numbers) {
    static const search_kind OWN = {false,        ASK_ALL,          false,
                                    REPLY_NUMBER, find_own_numbers, take_term};
    static const search_kind EDGES = {false,        ASK_ALL,         false,
                                      REPLY_NUMBER, find_edge_terms, take_term};
    static const search_kind CROSSINGS = {true,         0, true, REPLY_CORNERS, find_crossings,
                                          take_crossing};
    const bxw_mpi_tree *tree = search->tree;
    if (!ranks_agree(&search->ranks) || !bxw_boundary_find(search)) {
        return;
    }
    tally work = {tree, numbers};
    const bool is_short = tree->boundary.is_short;
    for (int64_t row = 0; row < search->queries.count; row++) {
        rank_query *query = search_query(search, row);
        numbers[row] = aim(tree, query);
        numbers[row] +=
            is_short && tree->boundary.edges.count ? edge_terms(tree, query->position) : 0;
    }
    const double doubt = RANK_ERROR * search->ranks.size;
    if (!is_short && for_sign && doubt < 0.5) {
        bxw_search_run(search, &OWN, &work);
        for (int64_t row = 0; row < search->queries.count; row++) {
            if (fabs(fabs(numbers[row]) - 0.5) <= doubt) {
                numbers[row] = 0;
            } else {
                search_query(search, row)->limit = -1;
            }
        }
    }
    if (!is_short) {
        bxw_search_run(search, &EDGES, &work);
    }
    bxw_search_run(search, &CROSSINGS, &work);
}
