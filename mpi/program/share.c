// Each rank reads a run of the vertices and a run of the faces, and fetches its faces' corners from
// the ranks that have them.
#include "exchange.h"
#include "shard.h"

typedef struct corner_request {
    uint32_t corner, vertex;
    int32_t asker;
} corner_request;

typedef struct corner_reply {
    int64_t corner;
    double position[3];
} corner_reply;

typedef struct corner_fetch {
    rank_group *ranks;
    const bxw_file_share *share;
    const item_list *requests;
    double (*positions)[3];
} corner_fetch;

static void write_reply(void *user, int64_t turn, outbox *out) {
    const corner_fetch *work = user;
    const bxw_file_share *share = work->share;
    const corner_request *request = items_at(work->requests, turn);
    int64_t first = bxw_share_start(share->file_vertex_count, share->index, share->count);
    corner_reply reply = {.corner = request->corner};
    memcpy(reply.position, share->vertices + (3 * (request->vertex - first)),
           sizeof reply.position);
    outbox_put(out, request->asker, &reply);
}

static void read_replies(void *user, const item_list *replies) {
    for (int64_t k = 0; k < replies->count; k++) {
        const corner_reply *reply = items_at(replies, k);
        memcpy(((corner_fetch *)user)->positions[reply->corner], reply->position,
               sizeof reply->position);
    }
}

// The owner is the last rank whose run starts at or before the vertex.
static void write_request(void *user, int64_t corner, outbox *out) {
    const bxw_file_share *share = ((corner_fetch *)user)->share;
    int64_t vertex = share->corners[corner];
    outbox_put(out, (int)((((vertex + 1) * share->count) - 1) / share->file_vertex_count),
               &(corner_request){(uint32_t)corner, (uint32_t)vertex, share->index});
}

static void read_requests(void *user, const item_list *requests) {
    corner_fetch *work = user;
    work->requests = requests;
    bxw_exchange(work->ranks, (exchange){sizeof(corner_reply), requests->count, write_reply,
                                         read_replies, work});
}

static void make_mesh(rank_group *ranks, bxw_file_share *share, triangle_mesh *mesh) {
    corner_fetch work = {ranks, share, NULL,
                         malloc(((size_t)share->corner_count + 1) * sizeof(double[3]))};
    if (share->corner_count > BXW_MAX_VERTICES) {
        bxw_ranks_fail(ranks, BXW_ERROR_GEOMETRY, "the mesh is too large for so few ranks");
    } else if (!work.positions) {
        bxw_ranks_fail(ranks, BXW_ERROR_MEMORY, "out of memory");
    }
    if (!bxw_exchange(ranks, (exchange){sizeof(corner_request), share->corner_count, write_request,
                                        read_requests, &work})) {
        free(work.positions);
    } else if (!bxw_file_share_mesh(share, (double *)work.positions, mesh)) {
        bxw_ranks_fail(ranks, BXW_ERROR_MEMORY, "out of memory");
    }
}

// Seeking fails if the faces differ in length. Only a fault that scanning finds too is the file's.
bool share_read(rank_group *ranks, const char *path, triangle_mesh *mesh, int64_t *first_face) {
    bxw_file_share share = {.index = ranks->rank, .count = ranks->size};
    bxw_status status = bxw_file_read_share(path, &share, NULL);
    bool is_shared = !bxw_ranks_any(ranks, !share.is_shared);
    if (is_shared && bxw_ranks_any(ranks, status != BXW_OK)) {
        bxw_file_share_free(&share);
        share = (bxw_file_share){.index = ranks->rank, .count = ranks->size, .scans = true};
        RANKS_DO(ranks, bxw_file_read_share, path, &share);
    }
    if (is_shared) {
        bxw_ranks_same(ranks, "the file that they see", true, share.file_vertex_count);
        *first_face = share.first_face;
        make_mesh(ranks, &share, mesh);
    }
    bxw_file_share_free(&share);
    return is_shared;
}
