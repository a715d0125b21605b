// Rows of numbers, in the format that the output's suffix names: NPY, PLY, or else CSV.
#ifndef CLI_IO_TABLE_H
#define CLI_IO_TABLE_H

#include "io/output.h"

#include <stdint.h>

typedef enum table_format { FORMAT_CSV, FORMAT_NPY, FORMAT_PLY } table_format;

typedef struct table_writer {
    output_file *output;
    table_format format;
    const char *names; // of the columns, with commas between them
    int width;
    int64_t row_count;
} table_writer;

table_format table_format_of(const output_file *output);

// Writes the header. That of a binary format is written again at the end, with the count, so those
// need a regular file. PLY is refused unless the first columns are x,y,z.
bool table_begin(table_writer *table, output_file *output, const char *names);

bool table_write(table_writer *table, const double *rows, int64_t count);

bool table_finish(table_writer *table);

#endif
