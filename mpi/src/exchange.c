// A sender writes until it has a round's worth, and offers that. A receiver grants a round's worth
// of its offers, so it is never flooded, even if all write to it alone.
#include "exchange.h"

// Each has an entry for every rank.
enum { LEFT, PLACES, OFFERED, GRANTED, SENDING, ARRIVALS, TABLE_COUNT };

typedef struct post_office {
    rank_group *ranks;
    exchange work;
    MPI_Datatype type;
    outbox out;
    item_list sorted, inbox;
    item_list *arrivals; // NULL if they are read
    int *tables[TABLE_COUNT];
    int64_t turn, unsent;
} post_office;

// Sorts the records by their targets.
static void write_round(post_office *office) {
    rank_group *ranks = office->ranks;
    outbox *out = &office->out;
    const size_t bytes = office->work.record_bytes;
    const int64_t room = ranks_round(ranks, bytes);
    out->records.count = out->targets.count = 0;
    while (office->turn < office->work.count && out->records.count < room && ranks_ok(ranks)) {
        office->work.write(office->work.user, office->turn++, out);
    }
    if (!bxw_items_reserve(ranks, &office->sorted, out->records.count)) {
        return;
    }
    const int *targets = out->targets.items;
    int *left = office->tables[LEFT];
    int *places = office->tables[PLACES];
    for (int64_t k = 0; k < out->records.count; k++) {
        left[targets[k]]++;
    }
    for (int rank = 0, end = 0; rank < ranks->size; rank++) {
        places[rank] = end += left[rank];
    }
    for (int64_t k = out->records.count - 1; k >= 0; k--) {
        memcpy(items_at(&office->sorted, --places[targets[k]]), items_at(&out->records, k), bytes);
    }
    office->unsent = out->records.count;
}

// Each rank starts with its own offer, so that they favour different senders. One without room
// grants nothing.
static void grant(post_office *office) {
    rank_group *ranks = office->ranks;
    const int *offered = office->tables[OFFERED];
    int64_t room = 0;
    for (int rank = 0; rank < ranks->size; rank++) {
        room += offered[rank];
    }
    room = least(room, ranks_round(ranks, office->work.record_bytes));
    office->inbox.count = 0;
    room = bxw_items_reserve(ranks, &office->inbox, room) ? room : 0;
    for (int step = 0; step < ranks->size; step++) {
        const int rank = (ranks->rank + step) % ranks->size;
        const int granted = (int)least(offered[rank], room - office->inbox.count);
        office->tables[GRANTED][rank] = granted;
        office->tables[ARRIVALS][rank] = (int)office->inbox.count;
        office->inbox.count += granted;
    }
}

static bool transpose(const post_office *office, int from, int to) {
    return bxw_ranks_check(office->ranks,
                           MPI_Alltoall(office->tables[from], 1, MPI_INT, office->tables[to], 1,
                                        MPI_INT, office->ranks->communicator));
}

static bool carry_round(post_office *office) {
    rank_group *ranks = office->ranks;
    int *const *tables = office->tables;
    if (!transpose(office, LEFT, OFFERED)) {
        return false;
    }
    grant(office);
    if (!transpose(office, GRANTED, SENDING) ||
        !bxw_ranks_check(ranks,
                         MPI_Alltoallv(office->sorted.items, tables[SENDING], tables[PLACES],
                                       office->type, office->inbox.items, tables[GRANTED],
                                       tables[ARRIVALS], office->type, ranks->communicator))) {
        return false;
    }
    int64_t sent = 0;
    for (int rank = 0; rank < ranks->size; rank++) {
        tables[LEFT][rank] -= tables[SENDING][rank];
        tables[PLACES][rank] += tables[SENDING][rank];
        sent += tables[SENDING][rank];
    }
    office->unsent -= sent;
    if (ranks->traffic) {
        ranks->traffic->sent_bytes +=
            (sent - tables[SENDING][ranks->rank]) * (int64_t)office->work.record_bytes;
        ranks->traffic->round_count++;
    }
    return true;
}

static void run(post_office *office) {
    rank_group *ranks = office->ranks;
    for (;;) {
        while (!office->unsent && office->turn < office->work.count && ranks_ok(ranks)) {
            write_round(office);
        }
        if (!bxw_ranks_any(ranks, office->unsent > 0) || !carry_round(office)) {
            return;
        }
        if (!office->arrivals) {
            office->work.read(office->work.user, &office->inbox);
        }
        for (int64_t k = 0; office->arrivals && k < office->inbox.count; k++) {
            items_add(ranks, office->arrivals, items_at(&office->inbox, k));
        }
    }
}

bool bxw_exchange_into(rank_group *ranks, exchange work, item_list *arrivals) {
    const item_list records = {.item_bytes = work.record_bytes};
    post_office office = {.ranks = ranks,
                          .work = work,
                          .out = {ranks, records, {.item_bytes = sizeof(int)}},
                          .sorted = records,
                          .inbox = records,
                          .arrivals = arrivals};
    if (ranks->stopped || !bxw_ranks_check(ranks, MPI_Type_contiguous((int)work.record_bytes,
                                                                      MPI_BYTE, &office.type))) {
        return false;
    }
    int *tables = bxw_ranks_allocate(ranks, ranks->size, TABLE_COUNT * sizeof *tables);
    for (size_t k = 0; tables && k < TABLE_COUNT; k++) {
        office.tables[k] = tables + (k * (size_t)ranks->size);
    }
    if (bxw_ranks_check(ranks, MPI_Type_commit(&office.type))) {
        run(&office);
    }
    MPI_Type_free(&office.type);
    bxw_ranks_release(ranks, tables);
    items_clear(ranks, &office.out.records);
    items_clear(ranks, &office.out.targets);
    items_clear(ranks, &office.sorted);
    items_clear(ranks, &office.inbox);
    return !ranks->stopped;
}

bool bxw_exchange(rank_group *ranks, exchange work) {
    return bxw_exchange_into(ranks, work, NULL);
}

static void write_to_all(void *list, int64_t turn, outbox *out) {
    for (int rank = 0; rank < out->ranks->size; rank++) {
        outbox_put(out, rank, items_at(list, turn));
    }
}

bool bxw_exchange_all(rank_group *ranks, item_list *list) {
    item_list own = *list;
    *list = (item_list){.item_bytes = own.item_bytes};
    const bool sent = bxw_exchange_into(
        ranks, (exchange){own.item_bytes, own.count, write_to_all, NULL, &own}, list);
    items_clear(ranks, &own);
    return sent;
}
