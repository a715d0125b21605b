#include "orders.h"

#include "engine.h"
#include "shard.h"

typedef enum order_kind { OPEN_TABLE, OPEN_MESH, ANSWER, REPORT, WIND, OCCLUDE, END } order_kind;

typedef struct order {
    order_kind kind;
    char path[PATH_MAX]; // empty for one that only rank 0 can read
    question asked;
    int64_t first, count; // of a chunk
    device_request device;
    bxw_mpi_options tree;
    bool samples;
} order;

// What rank 0 brings to an order. The others bring no queries.
typedef struct order_arrays {
    const char *operand;
    query_chunk chunk;
    bxw_points points;
    bxw_rays rays;
    bxw_view output;
    bxw_mesh_report report;
} order_arrays;

// A process runs one command.
static struct {
    bxw_table *table; // this rank's way into it, if all can seek there
    char table_path[PATH_MAX];
    query_chunk rows; // this rank's of a chunk
    mesh_shard shard;
} own;

static void open_table(rank_group *ranks, const order *given) {
    memcpy(own.table_path, given->path, sizeof own.table_path);
    if (!chunk_create(&own.rows, given->asked.kind, (CHUNK_ROWS / (size_t)ranks->size) + 1)) {
        bxw_ranks_fail(ranks, BXW_ERROR_MEMORY, "out of memory");
    }
    if (*given->path) {
        bxw_table_open(own.table_path, given->asked.kind, &own.table, NULL);
    }
    if (bxw_ranks_any(ranks, !own.table || bxw_table_seekable_rows(own.table) != given->count)) {
        bxw_table_close(own.table);
        own.table = NULL;
    }
}

// Moves `width` elements a row between rank 0's chunk and each rank's share of it.
static void move_rows(rank_group *ranks, const order *given, bool gathers, void *all, void *share,
                      int width) {
    int *counts = bxw_ranks_allocate(ranks, ranks->size, 2 * sizeof *counts);
    if (!ranks_agree(ranks) || !counts) {
        return;
    }
    int *starts = counts + ranks->size;
    for (int rank = 0; rank < ranks->size; rank++) {
        starts[rank] = width * (int)bxw_share_start(given->count, rank, ranks->size);
        counts[rank] =
            (width * (int)bxw_share_start(given->count, rank + 1, ranks->size)) - starts[rank];
    }
    if (gathers) {
        MPI_Gatherv(share, counts[ranks->rank], MPI_UINT64_T, all, counts, starts, MPI_UINT64_T, 0,
                    MPI_COMM_WORLD);
    } else {
        MPI_Scatterv(all, counts, starts, MPI_UINT64_T, share, counts[ranks->rank], MPI_UINT64_T, 0,
                     MPI_COMM_WORLD);
    }
}

static void answer(rank_group *ranks, const order *given, const query_chunk *chunk) {
    const question *asked = &given->asked;
    query_chunk *rows = &own.rows;
    int64_t first = bxw_share_start(given->count, ranks->rank, ranks->size);
    rows->count = bxw_share_start(given->count, ranks->rank + 1, ranks->size) - first;
    if (!own.table) {
        move_rows(ranks, given, false, chunk->queries, rows->queries, (int)asked->kind);
    } else if (RANKS_CALL(ranks, bxw_table_seek, own.table, given->first + first)) {
        RANKS_DO(ranks, bxw_table_read, own.table, rows->queries, rows->count, &rows->count);
    }
    if (!ranks_agree(ranks)) {
        return;
    }
    posed_question call = question_pose(asked, rows);
    bxw_mpi_tree *tree = own.shard.tree;
    ranks->stopped = (asked->kind == BXW_TABLE_RAYS
                          ? bxw_mpi_raycast(tree, &call.rays, &call.hits, &ranks->error)
                          : bxw_mpi_signed_distance(tree, &call.points, asked->sign, &call.closest,
                                                    &ranks->error)) != BXW_OK;
    for (int64_t row = 0; row < rows->count; row++) {
        rows->triangles[row] = shard_file_face(&own.shard, rows->triangles[row]);
    }
    move_rows(ranks, given, true, chunk->queries, rows->queries, (int)asked->kind);
    move_rows(ranks, given, true, chunk->answers, rows->answers, answer_width(asked->kind));
    move_rows(ranks, given, true, chunk->triangles, rows->triangles, 1);
}

static bxw_status carry_out(order *given, order_arrays *arrays, bxw_error *error) {
    MPI_Bcast(given, sizeof *given, MPI_BYTE, 0, MPI_COMM_WORLD);
    rank_group ranks = bxw_ranks_open(MPI_COMM_WORLD);
    switch (given->kind) {
    case REPORT:
        return bxw_mpi_report(own.shard.tree, &arrays->report, error);
    case WIND:
        return bxw_mpi_winding_number(own.shard.tree, &arrays->points, arrays->output, error);
    case OCCLUDE:
        return bxw_mpi_occluded(own.shard.tree, &arrays->rays, arrays->output, error);
    case OPEN_TABLE:
        open_table(&ranks, given);
        break;
    case OPEN_MESH:
        shard_open(&ranks, &own.shard,
                   &(shard_request){*given->path ? given->path : NULL, arrays->operand,
                                    given->device, given->tree, given->samples});
        break;
    case ANSWER:
        answer(&ranks, given, &arrays->chunk);
        break;
    default:
        bxw_mpi_tree_destroy(own.shard.tree);
        bxw_table_close(own.table);
        chunk_free(&own.rows);
    }
    bxw_ranks_close(&ranks);
    return bxw_ranks_finish(&ranks, error);
}

void orders_follow(void) {
    for (order given = {0}; given.kind != END;) {
        carry_out(&given, &(order_arrays){0}, NULL);
    }
}

void orders_end(void) {
    carry_out(&(order){.kind = END}, &(order_arrays){0}, NULL);
}

// ---- On rank 0

// A message is empty if the fault has been reported where it was found.
static bool order_all(order given, order_arrays *arrays) {
    bxw_error error;
    return carry_out(&given, arrays, &error) == BXW_OK ||
           (*error.message && FAIL("%s", error.message));
}

static void name_path(order *given, const char *path) {
    if (path && strlen(path) < sizeof given->path) {
        memcpy(given->path, path, strlen(path) + 1);
    }
}

bxw_status engine_open_table(const char *path, bxw_table_kind kind, bxw_table **table,
                             bxw_error *error) {
    if (bxw_table_open(path, kind, table, error) != BXW_OK) {
        return error->status;
    }
    order given = {
        .kind = OPEN_TABLE, .asked.kind = kind, .count = bxw_table_seekable_rows(*table)};
    name_path(&given, given.count >= 0 ? path : NULL);
    return carry_out(&given, &(order_arrays){0}, error);
}

// If the ranks read their own rows, this table only keeps count, for the progress.
void engine_read(bxw_table *table, query_chunk *chunk, bxw_error *error) {
    if (own.table) {
        chunk->count = least(bxw_table_seekable_rows(table) - chunk->first, CHUNK_ROWS);
        bxw_table_seek(table, chunk->first + chunk->count, error);
    } else {
        bxw_table_read(table, chunk->queries, CHUNK_ROWS, &chunk->count, error);
    }
}

bool engine_open(mesh_scene *scene, const command_options *options) {
    *scene = (mesh_scene){0};
    order given = {.kind = OPEN_MESH,
                   .device = options->device,
                   .tree = {(bxw_mpi_placement)options->placement, .build = options->build},
                   .samples = options->wants_signed && options->sign == SIGN_AUTO};
    name_path(&given, input_path(options->operands[0]));
    return order_all(given, &(order_arrays){.operand = options->operands[0]});
}

bxw_status engine_answer(const mesh_scene *scene, const question *asked, const query_chunk *chunk,
                         bxw_error *error) {
    (void)scene;
    order given = {.kind = ANSWER, .asked = *asked, .first = chunk->first, .count = chunk->count};
    return carry_out(&given, &(order_arrays){.chunk = *chunk}, error);
}

bool engine_report(const mesh_scene *scene, bxw_mesh_report *defects) {
    (void)scene;
    order_arrays arrays = {0};
    bool ok = order_all((order){.kind = REPORT}, &arrays);
    *defects = arrays.report;
    return ok;
}

bool engine_sample(const mesh_scene *scene, double (*points)[3], double (*normals)[3]) {
    (void)scene;
    memcpy(points, own.shard.samples.points, sizeof own.shard.samples.points);
    memcpy(normals, own.shard.samples.normals, sizeof own.shard.samples.normals);
    return true;
}

bool engine_wind(const mesh_scene *scene, const bxw_points *points, bxw_view windings) {
    (void)scene;
    return order_all((order){.kind = WIND}, &(order_arrays){.points = *points, .output = windings});
}

bool engine_occlude(const mesh_scene *scene, const bxw_rays *rays, bxw_view occluded) {
    (void)scene;
    return order_all((order){.kind = OCCLUDE}, &(order_arrays){.rays = *rays, .output = occluded});
}
