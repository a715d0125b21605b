// Tables of numbers as text, read and written a chunk of rows at a time.
#ifndef CLI_IO_CSV_H
#define CLI_IO_CSV_H

#include "io/input.h"
#include "io/output.h"

enum { CSV_MAX_COLUMNS = 6 };

// Set the first three members and zero the rest.
typedef struct csv_reader {
    input_file *input;
    int column_count;
    const char *columns; // their usual names, such as "x,y,z"
    char separator;      // that of the first row of numbers; ' ' stands for any run of blanks
    bool has_header;
} csv_reader;

// Reads up to `capacity` rows into `values`. Fewer than that means the end of the file.
bool csv_read(csv_reader *reader, double *values, int64_t capacity, int64_t *row_count);

bool csv_write(output_file *output, const double *values, int64_t row_count, int column_count);

#endif
