// The team's sort. Keys are first spread by their top byte, with a share of them for each thread.
// A thread then takes each bucket through its other bytes, from the lowest, while it is in the
// cache. Every key moves once for each byte, between two arrays, so all end in the first.
#include "build/team.h"
#include "cpu/cpu.h"

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    KEY_DIGITS = 4,
    FEW_KEYS = 40,         // are sorted by insertion
    CACHED_KEYS = 1 << 15, // the most in a bucket; a larger one is spread again
};

typedef struct sort_side {
    uint32_t *keys, *items;
} sort_side;

// Keys that agree in all but their lowest `digits`. The lowest bit of that says which side has
// them.
typedef struct sort_range {
    sort_side sides[2];
    uint32_t count, digits;
} sort_range;

static void count_digits(const uint32_t *keys, size_t count, uint32_t shift,
                         uint32_t counts[DIGITS]) {
    // Keys in a row often share a digit, and would wait for each other at one counter.
    uint32_t others[DIGITS] = {0};
    memset(counts, 0, sizeof others);
    for (size_t k = 0; k < count / 2; k++) {
        counts[(uint8_t)(keys[2 * k] >> shift)]++;
        others[(uint8_t)(keys[(2 * k) + 1] >> shift)]++;
    }
    if (count % 2) {
        counts[(uint8_t)(keys[count - 1] >> shift)]++;
    }
    for (int digit = 0; digit < DIGITS; digit++) {
        counts[digit] += others[digit];
    }
}

BXW_SHARED void scatter(sort_side from, sort_side to, size_t first, size_t end, uint32_t shift,
                        uint32_t places[DIGITS]) {
    BXW_UNROLL
    for (size_t index = first; index < end; index++) {
        const uint32_t key = from.keys[index];
        const uint32_t item = from.items[index];
        const uint32_t place = places[(uint8_t)(key >> shift)]++;
        to.keys[place] = key;
        to.items[place] = item;
    }
}

static void sort_few(sort_range range) {
    const sort_side from = range.sides[range.digits % 2];
    const sort_side to = range.sides[0];
    for (uint32_t next = 0; next < range.count; next++) {
        const uint32_t key = from.keys[next];
        const uint32_t item = from.items[next];
        uint32_t place = next;
        for (; place && to.keys[place - 1] > key; place--) {
            to.keys[place] = to.keys[place - 1];
            to.items[place] = to.items[place - 1];
        }
        to.keys[place] = key;
        to.items[place] = item;
    }
}

static void sort_bucket(sort_range range) {
    if (range.count <= FEW_KEYS) {
        sort_few(range);
        return;
    }
    uint32_t places[KEY_DIGITS][DIGITS] = {0};
    const uint32_t *keys = range.sides[range.digits % 2].keys;
    for (size_t index = 0; index < range.count; index++) {
        BXW_UNROLL
        for (uint32_t digit = 0; digit < KEY_DIGITS - 1; digit++) {
            places[digit][(uint8_t)(keys[index] >> (DIGIT_BITS * digit))]++;
        }
    }
    if (range.digits == KEY_DIGITS) {
        count_digits(keys, range.count, DIGIT_BITS * (KEY_DIGITS - 1), places[KEY_DIGITS - 1]);
    }
    BXW_UNROLL
    for (uint32_t digit = 0; digit < KEY_DIGITS; digit++) {
        if (digit < range.digits) {
            const uint32_t from = (range.digits - digit) % 2;
            bxw_scan_from(0, places[digit], DIGITS);
            scatter(range.sides[from], range.sides[!from], 0, range.count, DIGIT_BITS * digit,
                    places[digit]);
        }
    }
}

typedef struct sort_pass {
    sort_range range;
    uint32_t share, largest;    // the most keys in a thread's share, and in a bucket
    uint32_t (*places)[DIGITS]; // for each share: first its digit counts, then where they go
    uint32_t starts[DIGITS + 1];
} sort_pass;

static void count_share(const void *argument, uint32_t first, uint32_t end) {
    const sort_pass *pass = argument;
    const uint32_t digits = pass->range.digits;
    count_digits(pass->range.sides[digits % 2].keys + first, end - first, DIGIT_BITS * (digits - 1),
                 pass->places[first / pass->share]);
}

static void scatter_share(const void *argument, uint32_t first, uint32_t end) {
    const sort_pass *pass = argument;
    const sort_range range = pass->range;
    scatter(range.sides[range.digits % 2], range.sides[!(range.digits % 2)], first, end,
            DIGIT_BITS * (range.digits - 1), pass->places[first / pass->share]);
}

static sort_range bucket_of(const sort_pass *pass, uint32_t digit) {
    const uint32_t first = pass->starts[digit];
    const sort_side *sides = pass->range.sides;
    return (sort_range){{{sides[0].keys + first, sides[0].items + first},
                         {sides[1].keys + first, sides[1].items + first}},
                        pass->starts[digit + 1] - first,
                        pass->range.digits - 1};
}

static void bucket_task(const void *argument, uint32_t first, uint32_t end) {
    const sort_pass *pass = argument;
    for (uint32_t digit = first; digit < end; digit++) {
        if (bucket_of(pass, digit).count <= pass->largest) {
            sort_bucket(bucket_of(pass, digit));
        }
    }
}

static void spread(const bxw_team *team, sort_range range, uint32_t largest) {
    sort_pass pass = {range,
                      bxw_team_share(team, range.count),
                      largest,
                      (uint32_t (*)[DIGITS])team->job->team,
                      {0}};
    const uint32_t shares = divide_up(range.count, pass.share);
    bxw_pool_run(team->pool, count_share, &pass, range.count, pass.share);
    for (uint32_t k = 0; k < shares; k++) {
        for (int digit = 0; digit < DIGITS; digit++) {
            const uint32_t count = pass.places[k][digit];
            pass.places[k][digit] = pass.starts[digit];
            pass.starts[digit] += count;
        }
    }
    bxw_scan_from(0, pass.starts, DIGITS + 1);
    for (uint32_t k = 0; k < shares; k++) {
        for (int digit = 0; digit < DIGITS; digit++) {
            pass.places[k][digit] += pass.starts[digit];
        }
    }
    bxw_pool_run(team->pool, scatter_share, &pass, range.count, pass.share);
    if (range.digits == 1) {
        return;
    }
    bxw_pool_run(team->pool, bucket_task, &pass, DIGITS, 1);
    for (uint32_t digit = 0; digit < DIGITS; digit++) {
        if (bucket_of(&pass, digit).count > largest) {
            spread(team, bucket_of(&pass, digit), largest);
        }
    }
}

void bxw_team_sort(const bxw_team *team, uint32_t *const keys[2], uint32_t *const items[2],
                   uint32_t count) {
    const sort_range all = {{{keys[0], items[0]}, {keys[1], items[1]}}, count, KEY_DIGITS};
    // A bucket that would keep one thread busy for long is spread again too.
    const uint32_t threads = (uint32_t)team->pool->thread_count;
    const uint32_t largest =
        bxw_umax(threads > 1 ? count / threads : CACHED_KEYS, 2 * BXW_CPU_GRAIN);
    if (count > largest) {
        spread(team, all, bxw_umin(largest, threads * CACHED_KEYS));
    } else {
        sort_bucket(all);
    }
}
