// A command's result. A regular file is replaced only when all of it has been written.
#ifndef CLI_IO_OUTPUT_H
#define CLI_IO_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

// Binary formats are written in the host's byte order, which their headers name.
#define HOST_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

enum { MAX_OPEN_OUTPUTS = 3 };

typedef struct output_file {
    const char *name;
    FILE *stream;
    bool is_file;          // a regular one, whose stream can also seek and read
    char *temporary;       // its path; NULL when writing in place
    char target[PATH_MAX]; // what the temporary file becomes
} output_file;

// NULL and "-" are standard output. Refuses a file that is among `inputs`, a list that ends with
// NULL.
bool output_open(output_file *output, const char *path, char *const *inputs);

// In either case.
bool output_has_suffix(const output_file *output, const char *suffix);

bool output_write(output_file *output, const void *data, size_t bytes);

// Fails for a pipe or a device.
bool output_require_file(const output_file *output);

// As fseeko.
bool output_seek(output_file *output, off_t offset, int origin);

// After this, only renaming can fail. Outputs that belong together are all flushed before any is
// closed.
bool output_flush(output_file *output);

// Reports errno as the reason why the output cannot be written, and is false.
bool output_fail(const output_file *output);

// Keeps the result if `complete`, else discards it. Returns whether it was kept.
bool output_close(output_file *output, bool complete);

#endif
