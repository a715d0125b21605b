#include "keys.h"

#include "exchange.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, KEY_BITS = 63 };

static void sort_by_digit(int64_t *const keys[2], uint32_t *const sources[2], int64_t count,
                          int shift) {
    int64_t places[DIGITS + 1] = {0};
    for (int64_t k = 0; k < count; k++) {
        places[(keys[0][k] >> shift & (DIGITS - 1)) + 1]++;
    }
    for (int digit = 0; digit < DIGITS; digit++) {
        places[digit + 1] += places[digit];
    }
    for (int64_t k = 0; k < count; k++) {
        const int64_t place = places[keys[0][k] >> shift & (DIGITS - 1)]++;
        keys[1][place] = keys[0][k];
        sources[1][place] = sources[0][k];
    }
    memcpy(keys[0], keys[1], (size_t)count * sizeof **keys);
    memcpy(sources[0], sources[1], (size_t)count * sizeof **sources);
}

uint32_t *bxw_keys_sort(rank_group *ranks, int64_t *keys, int64_t count) {
    uint32_t *sources = bxw_ranks_allocate(ranks, count, sizeof *sources);
    int64_t differences = 0;
    bool sorted = true;
    for (int64_t k = 0; sources && k < count; k++) {
        sources[k] = (uint32_t)k;
        differences |= keys[k] ^ keys[0];
        sorted &= !k || keys[k - 1] <= keys[k];
    }
    if (sorted) {
        return sources;
    }
    int64_t *spare = bxw_ranks_allocate(ranks, count, sizeof *keys + sizeof *sources);
    for (int shift = 0; spare && shift < KEY_BITS; shift += DIGIT_BITS) {
        if (differences >> shift & (DIGITS - 1)) {
            sort_by_digit((int64_t *[]){keys, spare},
                          (uint32_t *[]){sources, (uint32_t *)(spare + count)}, count, shift);
        }
    }
    bxw_ranks_release(ranks, spare);
    return ranks_ok(ranks) ? sources : NULL;
}

int64_t bxw_keys_below(const int64_t *keys, int64_t count, int64_t key) {
    int64_t below = 0;
    while (count > 0) {
        const int64_t half = (count + 1) / 2;
        below += keys[below + half - 1] < key ? half : 0;
        count -= half;
    }
    return below;
}

// A bit at a time, each is the greatest key that has no more than its place below it.
bool bxw_keys_select(rank_group *ranks, const int64_t *keys, int64_t count, int64_t *places,
                     int place_count) {
    int64_t *found = bxw_ranks_allocate(ranks, place_count, 2 * sizeof *found);
    const int64_t greatest = ranks_total(ranks, found && count ? keys[count - 1] : 0, MPI_MAX);
    bool going = found && !ranks->stopped;
    for (int64_t bit = (int64_t)1 << (KEY_BITS - 1); going && bit; bit >>= 1) {
        if (bit > greatest) {
            continue;
        }
        int64_t *below = found + place_count;
        for (int k = 0; k < place_count; k++) {
            below[k] = bxw_keys_below(keys, count, found[k] | bit);
        }
        going = bxw_ranks_reduce(ranks, below, place_count, MPI_INT64_T, MPI_SUM);
        for (int k = 0; k < place_count; k++) {
            found[k] |= below[k] <= places[k] ? bit : 0;
        }
    }
    if (going) {
        memcpy(places, found, (size_t)place_count * sizeof *found);
    }
    bxw_ranks_release(ranks, found);
    return going;
}

// Equal keys meet on the rank that their hash names.
static void write_key(void *keys, int64_t turn, outbox *out) {
    const int64_t *key = items_at(keys, turn);
    outbox_put(out, (int)(scramble((uint64_t)*key) % (uint64_t)out->ranks->size), key);
}

int64_t bxw_keys_distinct(rank_group *ranks, const item_list *keys, int64_t *repeated) {
    item_list arrivals = {.item_bytes = sizeof(int64_t)};
    bxw_exchange_into(
        ranks, (exchange){sizeof(int64_t), keys->count, write_key, NULL, (void *)keys}, &arrivals);
    int64_t *met = arrivals.items;
    bxw_ranks_release(ranks, bxw_keys_sort(ranks, met, arrivals.count));
    int64_t count = 0;
    *repeated = -1;
    for (int64_t k = 0; k < arrivals.count; k++) {
        const bool again = k && met[k] == met[k - 1];
        *repeated = again ? met[k] : *repeated;
        count += !again;
    }
    items_clear(ranks, &arrivals);
    *repeated = ranks_total(ranks, *repeated, MPI_MAX);
    return ranks_total(ranks, count, MPI_SUM);
}
