// The frame of a collective call: its memory, its error, and what the ranks agree on.
//
// A rank that fails goes on through the same collectives as the others, and only skips its own
// work. The next collective tells all. From then on the call has stopped, and none communicates.
#ifndef BOXWOOD_MPI_RANKS_H
#define BOXWOOD_MPI_RANKS_H

#include <boxwood/mpi.h>
#include <string.h>

typedef struct rank_group {
    MPI_Comm communicator;
    int rank, size;
    int64_t round_bytes;
    bxw_allocator allocator;
    bxw_mpi_traffic *traffic; // optional
    struct rank_block *blocks;
    bxw_error error; // the first
    bool stopped;
} rank_group;

// With the default round and allocator.
rank_group bxw_ranks_open(MPI_Comm communicator);
// Releases every block that is left.
void bxw_ranks_close(rank_group *ranks);
// Agrees on the outcome, and passes it to the caller.
bxw_status bxw_ranks_finish(rank_group *ranks, bxw_error *error);

// ---- On this rank

static inline bool ranks_ok(const rank_group *ranks) {
    return ranks->error.status == BXW_OK;
}

__attribute__((format(printf, 3, 4))) void bxw_ranks_fail(rank_group *ranks, bxw_status status,
                                                          const char *format, ...);
// Is `condition`. If that is false, the call fails with this message about an argument.
#define RANKS_REQUIRE(ranks, condition, ...)                                                       \
    ((condition) || (bxw_ranks_fail(ranks, BXW_ERROR_ARGUMENT, __VA_ARGS__), false))
#define RANKS_NEED(ranks, pointer) RANKS_REQUIRE(ranks, pointer, #pointer " is NULL")
// Calls a function of the library that ends in an error, unless this rank has failed.
#define RANKS_CALL(ranks, function, ...)                                                           \
    (ranks_ok(ranks) && function(__VA_ARGS__, &(ranks)->error) == BXW_OK)
#define RANKS_DO(...) ((void)RANKS_CALL(__VA_ARGS__))

// Zeroed memory, until it is released or the group is closed. NULL if this rank has failed.
void *bxw_ranks_allocate(rank_group *ranks, int64_t count, size_t item_bytes);
void bxw_ranks_release(rank_group *ranks, void *pointer);
// Lets it outlive the call, in a group with the same allocator.
void bxw_ranks_hand_over(rank_group *ranks, void *pointer, rank_group *heir);

// Items that grow at the end. Set `item_bytes` and zero the rest.
typedef struct item_list {
    size_t item_bytes;
    void *items;
    int64_t count, capacity;
} item_list;

bool bxw_items_reserve(rank_group *ranks, item_list *list, int64_t capacity);

static inline void *items_at(const item_list *list, int64_t index) {
    return (char *)list->items + ((size_t)index * list->item_bytes);
}

static inline void items_add(rank_group *ranks, item_list *list, const void *item) {
    if (list->count < list->capacity || bxw_items_reserve(ranks, list, (2 * list->count) + 16)) {
        memcpy(items_at(list, list->count++), item, list->item_bytes);
    }
}

static inline void items_clear(rank_group *ranks, item_list *list) {
    bxw_ranks_release(ranks, list->items);
    *list = (item_list){.item_bytes = list->item_bytes};
}

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

// How many items of this size make a round; at least one.
static inline int64_t ranks_round(const rank_group *ranks, size_t item_bytes) {
    return ((ranks->round_bytes - 1) / (int64_t)item_bytes) + 1;
}

// ---- Collective. Each is false, on all ranks, once any has failed.

// Whether a call of MPI succeeded. If not, the call stops on this rank.
bool bxw_ranks_check(rank_group *ranks, int code);

// Whether `vote` holds on any rank.
bool bxw_ranks_any(rank_group *ranks, bool vote);

static inline bool ranks_agree(rank_group *ranks) {
    return bxw_ranks_any(ranks, true) && ranks_ok(ranks);
}

// In place.
bool bxw_ranks_reduce(rank_group *ranks, void *values, int count, MPI_Datatype type, MPI_Op how);

static inline int64_t ranks_total(rank_group *ranks, int64_t value, MPI_Op how) {
    return bxw_ranks_reduce(ranks, &value, 1, MPI_INT64_T, how) ? value : 0;
}

// The value of the ranks that have one, or 0. Fails if they differ.
int64_t bxw_ranks_same(rank_group *ranks, const char *name, bool has_value, int64_t value);

#endif
