// Named values, as aligned lines or as JSON. No key or string needs escaping.
#ifndef CLI_IO_RECORD_H
#define CLI_IO_RECORD_H

#include <stdbool.h>
#include <stdio.h>

// Set the first two members and zero the rest.
typedef struct record {
    FILE *stream;
    bool json;
    int depth;      // of open brackets
    bool has_items; // the innermost of them
} record;

// In JSON, these open and close an object or a list; as lines, they write nothing. The key is NULL
// for the outermost object and for the items of a list.
void record_open(record *out, const char *key, char bracket);
void record_close(record *out, char bracket);

void record_string(record *out, const char *key, const char *value);
void record_flag(record *out, const char *key, bool value);

// With every digit. A value that is not finite is missing.
void record_number(record *out, const char *key, double value);

// A list of finite numbers, missing if `values` is NULL.
void record_numbers(record *out, const char *key, const double *values, int count);

// Rounds a time or a cost to the digits that mean something.
double three_decimals(double value);

#endif
