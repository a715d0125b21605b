// A command's result. A regular file is replaced only when all of it has been written.
#ifndef CLI_IO_OUTPUT_H
#define CLI_IO_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef struct output_file {
    const char *name;
    FILE *stream;
    char target[PATH_MAX]; // what the temporary file becomes; empty when writing in place
} output_file;

// NULL and "-" are standard output. Refuses a file that is among `inputs`, a list that ends with
// NULL. One output may be open at a time.
bool output_open(output_file *output, const char *path, char *const *inputs);

bool output_write(output_file *output, const void *data, size_t bytes);

// Keeps the result if `complete`, else discards it. Returns whether it was kept.
bool output_close(output_file *output, bool complete);

#endif
