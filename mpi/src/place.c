// Gives every rank all faces, or an even share of them along a Morton curve.
#include "exchange.h"
#include "keys.h"
#include "tree.h"

#include <boxwood/saved.h>

enum {
    HASH_BITS = 63 - CURVE_BITS,
    // A float64 face, its copy in the tree, and the build at its peak. Four times that must fit.
    REPLICA_BYTES = 4 * 320,
};

typedef struct removal {
    bxw_mpi_tree *tree;
    int *targets; // of each face; NULL for all ranks
    face_list arrived;
} removal;

static void write_face(void *user, int64_t turn, outbox *out) {
    const removal *work = user;
    packed_face face = {0};
    bxw_faces_pack(&work->tree->faces, turn, &face);
    for (int rank = 0; rank < (work->targets ? 1 : out->ranks->size); rank++) {
        outbox_put(out, work->targets ? work->targets[turn] : rank, &face);
    }
}

static void read_faces(void *user, const item_list *records) {
    removal *work = user;
    for (int64_t k = 0; k < records->count; k++) {
        bxw_faces_add(&work->tree->ranks, &work->arrived, items_at(records, k));
    }
}

// Below its cell, a key has a hash that parts the faces of one cell.
static int64_t key_of(const bxw_mpi_tree *tree, int64_t index) {
    const region box = faces_region(&tree->faces, index);
    const uint64_t hash = scramble((uint64_t)faces_id(&tree->faces, index));
    return (int64_t)(bxw_curve_cell(&tree->curve, &box) << HASH_BITS | hash >> (64 - HASH_BITS));
}

// Sets the targets, and returns how many faces this rank will get.
static int64_t cut_curve(removal *work) {
    rank_group *ranks = &work->tree->ranks;
    const int64_t count = faces_count(&work->tree->faces);
    int64_t *keys = bxw_ranks_allocate(ranks, count, sizeof *keys);
    for (int64_t k = 0; keys && k < count; k++) {
        keys[k] = key_of(work->tree, k);
    }
    uint32_t *sources = bxw_keys_sort(ranks, keys, count);
    int64_t *cuts = bxw_ranks_allocate(ranks, ranks->size, 2 * sizeof *cuts);
    work->targets = bxw_ranks_allocate(ranks, count, sizeof *work->targets);
    for (int rank = 0; cuts && rank < ranks->size; rank++) {
        cuts[rank] = work->tree->info.face_count * rank / ranks->size;
    }
    if (!ranks_agree(ranks) || !keys || !cuts ||
        !bxw_keys_select(ranks, keys, count, cuts, ranks->size)) {
        return 0;
    }
    int64_t *shares = cuts + ranks->size;
    for (int64_t k = 0, rank = 0; k < count; k++) {
        while (rank + 1 < ranks->size && cuts[rank + 1] <= keys[k]) {
            rank++;
        }
        work->targets[sources[k]] = (int)rank;
        shares[rank]++;
    }
    bxw_ranks_reduce(ranks, shares, ranks->size, MPI_INT64_T, MPI_SUM);
    const int64_t share = shares[ranks->rank];
    bxw_ranks_release(ranks, cuts);
    bxw_ranks_release(ranks, sources);
    bxw_ranks_release(ranks, keys);
    return share;
}

// All ranks of a machine share its memory, and may share a GPU.
static bool fits_everywhere(bxw_mpi_tree *tree) {
    rank_group *ranks = &tree->ranks;
    MPI_Comm machine = MPI_COMM_NULL;
    int sharers = 1;
    if (bxw_ranks_check(ranks, MPI_Comm_split_type(ranks->communicator, MPI_COMM_TYPE_SHARED, 0,
                                                   MPI_INFO_NULL, &machine))) {
        MPI_Comm_size(machine, &sharers);
        MPI_Comm_free(&machine);
    }
    const face_list none = faces_make(&tree->kind);
    bxw_tree *probe = bxw_faces_build(ranks, tree->context, &none, NULL);
    const bxw_device device = probe ? bxw_tree_outline_of(probe).device : (bxw_device){0};
    bxw_tree_destroy(probe);
    bxw_device_info host;
    bxw_device_info own;
    int device_count = 1;
    const bool known =
        RANKS_CALL(ranks, bxw_device_describe, (bxw_device){BXW_DEVICE_CPU, 0}, &host) &&
        RANKS_CALL(ranks, bxw_device_describe, device, &own) &&
        (device.kind == BXW_DEVICE_CPU || RANKS_CALL(ranks, bxw_cuda_device_count, &device_count));
    const int64_t room = known ? least(host.memory_bytes / sharers,
                                       own.memory_bytes / (((sharers - 1) / device_count) + 1))
                               : 0;
    return !bxw_ranks_any(ranks,
                          tree->info.face_count > least(room / REPLICA_BYTES, BXW_MAX_FACES));
}

bool bxw_place_faces(bxw_mpi_tree *tree) {
    rank_group *ranks = &tree->ranks;
    bxw_mpi_info *info = &tree->info;
    if (info->placement == BXW_MPI_AUTO) {
        info->placement = fits_everywhere(tree) ? BXW_MPI_REPLICATE : BXW_MPI_CURVE;
    }
    if (info->placement == BXW_MPI_AS_GIVEN) {
        return true;
    }
    removal work = {.tree = tree, .arrived = faces_make(&tree->kind)};
    const int64_t share = is_replicated(tree) ? info->face_count : cut_curve(&work);
    if (share > BXW_MAX_FACES) {
        bxw_ranks_fail(ranks, BXW_ERROR_GEOMETRY, "a rank would have more than 2^30 faces");
    }
    bxw_faces_reserve(ranks, &work.arrived, share);
    bxw_exchange(ranks, (exchange){kind_packed_bytes(&tree->kind), faces_count(&tree->faces),
                                   write_face, read_faces, &work});
    bxw_ranks_release(ranks, work.targets);
    bxw_faces_clear(ranks, &tree->faces);
    tree->faces = work.arrived;
    bxw_faces_sort(ranks, &tree->faces);
    return ranks_agree(ranks);
}
