#include "ranks.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_ROUND_BYTES = 16 << 20 };

// It lies just before the memory that it heads.
typedef struct rank_block {
    _Alignas(16) struct rank_block *next;
    size_t bytes;
} rank_block;

rank_group bxw_ranks_open(MPI_Comm communicator) {
    rank_group ranks = {.communicator = communicator, .round_bytes = DEFAULT_ROUND_BYTES};
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    ranks.stopped = !RANKS_REQUIRE(&ranks, started && !ended, "MPI is not running") ||
                    !RANKS_REQUIRE(&ranks, communicator != MPI_COMM_NULL,
                                   "the communicator is MPI_COMM_NULL") ||
                    !bxw_ranks_check(&ranks, MPI_Comm_rank(communicator, &ranks.rank)) ||
                    !bxw_ranks_check(&ranks, MPI_Comm_size(communicator, &ranks.size));
    return ranks;
}

void bxw_ranks_close(rank_group *ranks) {
    while (ranks->blocks) {
        bxw_ranks_release(ranks, ranks->blocks + 1);
    }
}

bxw_status bxw_ranks_finish(rank_group *ranks, bxw_error *error) {
    ranks_agree(ranks);
    if (error) {
        *error = ranks->error;
    }
    return ranks->error.status;
}

void bxw_ranks_fail(rank_group *ranks, bxw_status status, const char *format, ...) {
    if (ranks_ok(ranks)) {
        va_list arguments;
        va_start(arguments, format);
        ranks->error.status = status;
        vsnprintf(ranks->error.message, sizeof ranks->error.message, format, arguments);
        va_end(arguments);
    }
}

void *bxw_ranks_allocate(rank_group *ranks, int64_t count, size_t item_bytes) {
    const bxw_allocator from = ranks->allocator;
    const size_t bytes = sizeof(rank_block) + ((size_t)count * item_bytes);
    rank_block *block = NULL;
    if (ranks_ok(ranks) && (size_t)count < SIZE_MAX / 2 / item_bytes) {
        block = from.allocate ? from.allocate(from.user, bytes, _Alignof(rank_block), NULL)
                              : calloc(1, bytes);
    }
    if (!block) {
        bxw_ranks_fail(ranks, BXW_ERROR_MEMORY,
                       "out of memory: cannot allocate %" PRId64 " times %zu bytes", count,
                       item_bytes);
        return NULL;
    }
    if (from.allocate) {
        memset(block, 0, bytes);
    }
    *block = (rank_block){ranks->blocks, bytes};
    ranks->blocks = block;
    return block + 1;
}

static rank_block *unlink_block(rank_group *ranks, void *pointer) {
    rank_block *block = (rank_block *)pointer - 1;
    rank_block **link = &ranks->blocks;
    while (*link != block) {
        link = &(*link)->next;
    }
    *link = block->next;
    return block;
}

void bxw_ranks_hand_over(rank_group *ranks, void *pointer, rank_group *heir) {
    if (pointer) {
        rank_block *block = unlink_block(ranks, pointer);
        block->next = heir->blocks;
        heir->blocks = block;
    }
}

void bxw_ranks_release(rank_group *ranks, void *pointer) {
    if (!pointer) {
        return;
    }
    rank_block *block = unlink_block(ranks, pointer);
    if (ranks->allocator.release) {
        ranks->allocator.release(ranks->allocator.user, block, block->bytes, NULL);
    } else {
        free(block);
    }
}

bool bxw_items_reserve(rank_group *ranks, item_list *list, int64_t capacity) {
    if (list->items && capacity <= list->capacity) {
        return ranks_ok(ranks);
    }
    void *items = bxw_ranks_allocate(ranks, capacity, list->item_bytes);
    if (items) {
        if (list->items) {
            memcpy(items, list->items, (size_t)list->count * list->item_bytes);
        }
        bxw_ranks_release(ranks, list->items);
        list->items = items;
        list->capacity = capacity;
    }
    return items != NULL;
}

bool bxw_ranks_check(rank_group *ranks, int code) {
    if (code != MPI_SUCCESS) {
        char text[MPI_MAX_ERROR_STRING] = "";
        int length = 0;
        MPI_Error_string(code, text, &length);
        bxw_ranks_fail(ranks, BXW_ERROR_DEVICE, "MPI failed: %s", text);
        ranks->stopped = true;
    }
    return code == MPI_SUCCESS;
}

// The lowest rank that has failed tells the others why.
static void stop(rank_group *ranks, int culprit) {
    bxw_error error = ranks->error;
    ranks->stopped = true;
    if (bxw_ranks_check(ranks,
                        MPI_Bcast(&error, sizeof error, MPI_BYTE, culprit, ranks->communicator))) {
        ranks->error.status = BXW_OK;
        bxw_ranks_fail(ranks, error.status, ranks->size > 1 ? "%s (rank %d)" : "%s", error.message,
                       culprit);
    }
}

bool bxw_ranks_any(rank_group *ranks, bool vote) {
    int state[2] = {ranks_ok(ranks) ? ranks->size : ranks->rank, !vote};
    if (!ranks->stopped &&
        bxw_ranks_check(
            ranks, MPI_Allreduce(MPI_IN_PLACE, state, 2, MPI_INT, MPI_MIN, ranks->communicator)) &&
        state[0] < ranks->size) {
        stop(ranks, state[0]);
    }
    return !ranks->stopped && !state[1];
}

bool bxw_ranks_reduce(rank_group *ranks, void *values, int count, MPI_Datatype type, MPI_Op how) {
    return ranks_agree(ranks) &&
           bxw_ranks_check(
               ranks, MPI_Allreduce(MPI_IN_PLACE, values, count, type, how, ranks->communicator));
}

int64_t bxw_ranks_same(rank_group *ranks, const char *name, bool has_value, int64_t value) {
    int64_t most[2] = {has_value ? value : INT64_MIN, has_value ? ~value : INT64_MIN};
    const bool found =
        bxw_ranks_reduce(ranks, most, 2, MPI_INT64_T, MPI_MAX) && most[0] >= ~most[1];
    if (found && !RANKS_REQUIRE(ranks, most[0] == ~most[1], "the ranks differ in %s", name)) {
        ranks->stopped = true;
    }
    return found && !ranks->stopped ? most[0] : 0;
}
