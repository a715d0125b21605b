// The exchange by itself, whose large records make many bytes in little time.
#include "../../mpi/src/exchange.h"
#include "suite.h"

enum { RECORD_WORDS = 1 << 15, ROUND_RECORDS = 8, RECORD_COUNT = (1 << 13) + 100 };

typedef struct flood {
    int64_t record[RECORD_WORDS];
    int64_t read_count;
} flood;

static void write_record(void *user, int64_t turn, outbox *out) {
    int64_t *record = ((flood *)user)->record;
    record[0] = record[RECORD_WORDS - 1] = turn;
    outbox_put(out, 0, record);
}

static void read_records(void *user, const item_list *records) {
    flood *state = user;
    assert_in_range(records->count, 0, ROUND_RECORDS);
    for (int64_t k = 0; k < records->count; k++) {
        const int64_t *record = items_at(records, k);
        assert_true(record[0] == state->read_count && record[RECORD_WORDS - 1] == record[0]);
        state->read_count++;
    }
}

TEST_ON(ONE_TREE | CPU_ONLY, more_than_2_to_the_31_bytes_arrive_in_order) {
    flood *state = scratch(1, sizeof *state);
    bxw_mpi_traffic traffic = {0};
    rank_group ranks = bxw_ranks_open(MPI_COMM_WORLD);
    ranks.round_bytes = ROUND_RECORDS * sizeof state->record;
    ranks.traffic = &traffic;
    const int64_t total = ranks.size == 2 ? RECORD_COUNT : 100;
    const bool sends = ranks.rank == ranks.size - 1;
    assert_true(bxw_exchange(&ranks, (exchange){sizeof state->record, sends ? total : 0,
                                                write_record, read_records, state}));
    assert_int_equal(state->read_count, ranks.rank ? 0 : total);
    assert_int_equal(traffic.sent_bytes, sends && ranks.rank ? total * sizeof state->record : 0);
    assert_null(ranks.blocks);
}
