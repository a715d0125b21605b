// A file or pipe, read once from start to end, as lines or as bytes.
#ifndef CLI_IO_INPUT_H
#define CLI_IO_INPUT_H

#include "buffer.h"
#include "report.h"

#include <stdint.h>
#include <stdio.h>

typedef struct input_file {
    const char *name;
    FILE *stream;
    byte_buffer window; // followed by a zero byte
    size_t position;    // of the first unread byte in the window
    int64_t line;       // of the line read last; 0 leaves it out of messages
    bool failed;        // a fault has been reported
} input_file;

// "-" is standard input. Skips a UTF-8 byte-order mark. Close the input even if this fails.
bool input_open(input_file *input, const char *path);
void input_close(input_file *input);

// Reports the first fault of an input, after its name and line.
PRINTF_LIKE(2) void input_report(input_file *input, const char *format, ...);
#define INPUT_FAIL(...) (input_report(__VA_ARGS__), false)

// Brings `bytes` unread bytes into the window. False at the end of the file, or on a fault.
bool input_fill(input_file *input, size_t bytes);

// Looks ahead without consuming anything.
bool input_starts_with(input_file *input, const char *prefix);

// The next line without its LF, CRLF or CR. The caller may change it, until the next read.
// NULL at the end of the file, or on a fault.
char *input_line(input_file *input);

// The next bytes, valid until the next read. NULL if there are too few, or on a fault.
static inline const unsigned char *input_bytes(input_file *input, size_t bytes) {
    if (input->window.bytes - input->position < bytes && !input_fill(input, bytes)) {
        return NULL;
    }
    input->position += bytes;
    return (const unsigned char *)input->window.data + input->position - bytes;
}

// Whether the line read last ran to the end of the file. Leaves that line valid.
static inline bool input_at_end(const input_file *input) {
    return input->position == input->window.bytes && feof(input->stream);
}

static inline bool is_blank(char character) {
    return character == ' ' || character == '\t';
}

static inline char *skip_blanks(char *text) {
    while (is_blank(*text)) {
        text++;
    }
    return text;
}

// Cuts the next word off a line. At the end of the line, the word is empty.
static inline char *next_word(char **cursor) {
    char *word = skip_blanks(*cursor);
    char *end = word;
    while (*end && !is_blank(*end)) {
        end++;
    }
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

#endif
