// Each edge adds its hash to two sums of its rank if it runs one way, and subtracts it if the
// other. Only an edge whose sums are both left over can be unmatched there. Those meet, by
// position, on the rank that their hash names.
#include "boundary.h"

#include "exchange.h"
#include "keys.h"

#include <stdlib.h>

// Every query sums all the edges of a boundary that is no longer than this.
enum { SHORT_BOUNDARY = 512 };

typedef struct edge_use {
    double ends[2][3]; // in the order of their hashes
    uint64_t hash;
    int64_t face;
    int64_t way; // 1 or -1
} edge_use;

typedef struct edge_finder {
    rank_group *ranks;
    const bxw_mpi_tree *tree;
    uint64_t *sums; // one for each face
    item_list uses, edges, flipped_faces;
} edge_finder;

// False for a face with two corners in one place, whose edges cancel by themselves.
static bool uses_of(const face_list *faces, int64_t index, edge_use uses[3]) {
    triangle face = faces_triangle(faces, index);
    uint64_t hashes[3] = {0};
    for (int k = 0; k < 9; k++) {
        uint64_t bits = 0;
        face.corners[k / 3][k % 3] += 0.0; // Both zeros are one position.
        memcpy(&bits, &face.corners[k / 3][k % 3], sizeof bits);
        hashes[k / 3] = scramble(hashes[k / 3] + bits + 1);
    }
    for (int from = 0; from < 3; from++) {
        const int to = (from + 1) % 3;
        const int lower = hashes[from] < hashes[to] ? from : to;
        const int upper = from + to - lower;
        uses[from].hash = scramble(scramble(hashes[lower]) + hashes[upper]) | 1U;
        uses[from].face = faces_id(faces, index);
        uses[from].way = lower == from ? 1 : -1;
        memcpy(uses[from].ends[0], face.corners[lower], sizeof face.corners[0]);
        memcpy(uses[from].ends[1], face.corners[upper], sizeof face.corners[0]);
    }
    return hashes[0] != hashes[1] && hashes[1] != hashes[2] && hashes[2] != hashes[0];
}

static uint64_t *sum_of(const edge_finder *work, const edge_use *use, int which) {
    const uint64_t fraction = (uint32_t)(use->hash >> (32 * which));
    return &work->sums[fraction * (uint64_t)faces_count(&work->tree->faces) >> 32];
}

static void write_uses(void *user, int64_t index, outbox *out) {
    const edge_finder *work = user;
    edge_use uses[3];
    const bool has_edges = uses_of(&work->tree->faces, index, uses);
    for (const edge_use *use = uses; has_edges && use < uses + 3; use++) {
        if (*sum_of(work, use, 0) && *sum_of(work, use, 1)) {
            outbox_put(out, (int)((use->hash >> 1) % (uint64_t)out->ranks->size), use);
        }
    }
}

static int by_ends(const void *a, const void *b) {
    return memcmp(a, b, offsetof(edge_use, hash));
}

// Returns the count of open edges.
static int64_t match_uses(edge_finder *work) {
    edge_use *uses = work->uses.items;
    int64_t open_count = 0;
    if (uses) {
        qsort(uses, (size_t)work->uses.count, sizeof *uses, by_ends);
    }
    for (int64_t first = 0, end = 0; uses && first < work->uses.count; first = end) {
        boundary_edge edge = {0};
        for (; end < work->uses.count && !by_ends(&uses[first], &uses[end]); end++) {
            edge.count += uses[end].way;
        }
        open_count += end - first == 1;
        for (int64_t k = first; edge.count && end - first > 1 && k < end; k++) {
            items_add(work->ranks, &work->flipped_faces, &uses[k].face);
        }
        if (edge.count) {
            to_frame(work->tree, uses[first].ends[0], edge.from);
            to_frame(work->tree, uses[first].ends[1], edge.to);
            items_add(work->ranks, &work->edges, &edge);
        }
    }
    return open_count;
}

bool bxw_boundary_find(rank_search *search) {
    bxw_mpi_tree *tree = search->tree;
    rank_group *ranks = &search->ranks;
    if (tree->boundary.is_known) {
        return true;
    }
    const int64_t count = faces_count(&tree->faces);
    edge_finder work = {ranks,
                        tree,
                        bxw_ranks_allocate(ranks, count, sizeof *work.sums),
                        {.item_bytes = sizeof(edge_use)},
                        {.item_bytes = sizeof(boundary_edge)},
                        {.item_bytes = sizeof(int64_t)}};
    for (int64_t index = 0; work.sums && index < count; index++) {
        edge_use uses[3];
        const bool has_edges = uses_of(&tree->faces, index, uses);
        for (int k = 0; has_edges && k < 6; k++) {
            *sum_of(&work, &uses[k / 2], k % 2) += uses[k / 2].hash * (uint64_t)uses[k / 2].way;
        }
    }
    bxw_exchange_into(ranks, (exchange){sizeof(edge_use), count, write_uses, NULL, &work},
                      &work.uses);
    bxw_ranks_release(ranks, work.sums);
    const int64_t open_count = ranks_total(ranks, match_uses(&work), MPI_SUM);
    items_clear(ranks, &work.uses);
    int64_t repeated = 0;
    const int64_t flipped_count = bxw_keys_distinct(ranks, &work.flipped_faces, &repeated);
    const bool is_short = ranks_total(ranks, work.edges.count, MPI_SUM) <= SHORT_BOUNDARY;
    if (is_short) {
        bxw_exchange_all(ranks, &work.edges);
    }
    if (ranks_agree(ranks)) {
        bxw_ranks_hand_over(ranks, work.edges.items, &tree->ranks);
        tree->boundary =
            (mesh_boundary){true, is_short, work.edges, {-1, open_count, -1, flipped_count, -1}};
    }
    return tree->boundary.is_known;
}

bxw_status bxw_mpi_report(bxw_mpi_tree *tree, bxw_mesh_report *report, bxw_error *error) {
    rank_search search;
    rank_group *ranks = &search.ranks;
    bxw_mesh_report whole;
    if (!bxw_search_begin(&search, tree, __func__, NULL, &(bxw_points){0}) ||
        !RANKS_NEED(ranks, report) ||
        !RANKS_REQUIRE(ranks, tree->kind.shape == BXW_SHAPE_TRIANGLES,
                       "the tree has no triangles") ||
        !bxw_search_start(&search)) {
        return bxw_search_end(&search, error);
    }
    if (!is_replicated(tree) && bxw_boundary_find(&search)) {
        *report = tree->boundary.report;
    } else if (RANKS_CALL(ranks, bxw_tree_report, tree->context, tree->own, &whole,
                          (bxw_view){0})) {
        *report = (bxw_mesh_report){-1, whole.open_edge_count, -1, whole.flipped_face_count, -1};
    }
    return bxw_search_end(&search, error);
}
