// Statistics of any number of distances, in a fixed amount of memory.
#ifndef CLI_DISTANCE_SUMMARY_H
#define CLI_DISTANCE_SUMMARY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct distance_summary {
    int64_t measured_count, beyond_count, invalid_count;
    // Of the measured distances:
    double sum, square_sum, lowest, highest;
    int64_t *bins; // how many have each size
} distance_summary;

// Free the summary even if this fails.
bool summary_create(distance_summary *summary);
void summary_free(distance_summary *summary);

// An infinite distance is beyond the limit, and NaN is that of an invalid point.
void summary_add(distance_summary *summary, double distance);

// The least size that `percent` of the measured distances do not exceed, to within 0.1%. It is 0
// if there are none.
double summary_percentile(const distance_summary *summary, int percent);

void summary_print(const distance_summary *summary, bool is_signed, FILE *stream);

#endif
