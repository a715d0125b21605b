#include "distance/summary.h"

#include "allocate.h"
#include "io/record.h"

#include <math.h>
#include <stdlib.h>

// A size's bin is its exponent and the first nine bits of its fraction. Bins are then in order, and
// a bin's middle is within 2^-10 of all that it holds.
enum { DROPPED_BITS = 52 - 9, BIN_COUNT = 1 << (63 - DROPPED_BITS) };

typedef union double_bits {
    double value;
    uint64_t bits;
} double_bits;

bool summary_create(distance_summary *summary) {
    *summary = (distance_summary){
        .lowest = INFINITY,
        .highest = -INFINITY,
        .bins = allocate(BIN_COUNT, sizeof(int64_t)),
    };
    return summary->bins != NULL;
}

void summary_free(distance_summary *summary) {
    free(summary->bins);
}

void summary_add(distance_summary *summary, double distance) {
    if (isnan(distance)) {
        summary->invalid_count++;
    } else if (isinf(distance)) {
        summary->beyond_count++;
    } else {
        summary->measured_count++;
        summary->sum += distance;
        summary->square_sum += distance * distance;
        summary->lowest = fmin(summary->lowest, distance);
        summary->highest = fmax(summary->highest, distance);
        summary->bins[(double_bits){fabs(distance)}.bits >> DROPPED_BITS]++;
    }
}

static double greatest_size(const distance_summary *summary) {
    return fmax(-summary->lowest, summary->highest);
}

double summary_percentile(const distance_summary *summary, int percent) {
    int64_t rank = ((summary->measured_count * percent) + 99) / 100;
    uint64_t bin = 0;
    for (int64_t seen = summary->bins[0]; seen < rank;) {
        seen += summary->bins[++bin];
    }
    double middle = (double_bits){.bits = ((2 * bin) + 1) << (DROPPED_BITS - 1)}.value;
    return bin == 0 ? 0 : fmin(middle, greatest_size(summary));
}

static void put_rounded(record *out, const char *key, double value, int digits) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, value);
    record_string(out, key, text);
}

void summary_print(const distance_summary *summary, bool is_signed, FILE *stream) {
    enum { DIGITS = 7, PERCENTILE_DIGITS = 4 };
    static const int percents[] = {50, 90, 95, 99};
    record out = {.stream = stream};
    double count = (double)summary->measured_count;
    record_number(&out, "points", count + (double)(summary->beyond_count + summary->invalid_count));
    record_number(&out, "beyond_limit", (double)summary->beyond_count);
    record_number(&out, "invalid", (double)summary->invalid_count);
    if (count == 0) {
        return;
    }
    put_rounded(&out, "mean", summary->sum / count, DIGITS);
    if (is_signed) {
        put_rounded(&out, "lowest", summary->lowest, DIGITS);
        put_rounded(&out, "highest", summary->highest, DIGITS);
    }
    put_rounded(&out, "rms", sqrt(summary->square_sum / count), DIGITS);
    for (size_t i = 0; i < COUNT_OF(percents); i++) {
        char key[32];
        snprintf(key, sizeof key, "percentile_%d", percents[i]);
        put_rounded(&out, key, summary_percentile(summary, percents[i]), PERCENTILE_DIGITS);
    }
    put_rounded(&out, "maximum", fabs(greatest_size(summary)), DIGITS);
}
