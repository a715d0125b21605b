// Carries records between ranks, in rounds of bounded size. All traffic goes through this.
#ifndef BOXWOOD_MPI_EXCHANGE_H
#define BOXWOOD_MPI_EXCHANGE_H

#include "ranks.h"

typedef struct outbox {
    rank_group *ranks;
    item_list records, targets;
} outbox;

static inline void outbox_put(outbox *out, int target, const void *record) {
    items_add(out->ranks, &out->records, record);
    items_add(out->ranks, &out->targets, &target);
}

typedef struct exchange {
    size_t record_bytes;
    int64_t count; // of this rank's turns to write
    // Puts up to 2^30 records. It is not called once this rank has failed.
    void (*write)(void *user, int64_t turn, outbox *out);
    // Takes a round's records, each sender's in the order written. All ranks are called together,
    // also those that have none or have failed, so it may itself exchange.
    void (*read)(void *user, const item_list *records);
    void *user;
} exchange;

// Collective, and false on all ranks if any has failed.
bool bxw_exchange(rank_group *ranks, exchange work);

// The same, but the records are added to a list in place of being read.
bool bxw_exchange_into(rank_group *ranks, exchange work, item_list *arrivals);

// Replaces a list by those of all ranks, in an order that differs between them.
bool bxw_exchange_all(rank_group *ranks, item_list *list);

#endif
