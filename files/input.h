// A file or pipe, read once from start to end, as lines or as bytes.
#ifndef FILES_INPUT_H
#define FILES_INPUT_H

#include "buffer.h"

#include <boxwood/boxwood.h>
#include <stdio.h>
#include <strings.h>

typedef struct input_file {
    const char *name;
    FILE *stream;
    byte_buffer window; // followed by a zero byte
    size_t position;    // of the first unread byte in the window
    int64_t line;       // of the line read last; 0 leaves it out of messages
    int64_t size;       // -1 unless it is a regular file
    int64_t fetched;    // bytes that have come into the window
    bool failed;
    bxw_error error; // the first fault
} input_file;

// NULL is standard input. Skips a UTF-8 byte-order mark. Close the input even if this fails.
bool input_open(input_file *input, const char *path);
void input_close(input_file *input);

// Keeps the first fault of an input, after its name and line.
__attribute__((format(printf, 2, 3))) void input_report(input_file *input, const char *format, ...);
#define INPUT_FAIL(...) (input_report(__VA_ARGS__), false)

// Turns the outcome of a reader into that of a call.
bxw_status input_status(input_file *input, bool ok, bxw_error *error);

// The bytes that have been consumed.
static inline int64_t input_offset(const input_file *input) {
    return input->fetched - (int64_t)(input->window.bytes - input->position);
}

// False if the rest of the file is known to be too short for `count` items of `item_bytes` each.
static inline bool input_may_hold(const input_file *input, int64_t count, size_t item_bytes) {
    return input->size < 0 || item_bytes == 0 ||
           count <= (input->size - input_offset(input)) / (int64_t)item_bytes;
}

// Brings `bytes` unread bytes into the window. False at the end of the file, or on a fault.
bool input_fill(input_file *input, size_t bytes);

// Goes to an offset of a regular file.
bool input_seek(input_file *input, int64_t offset);

// Looks ahead, in either case, without consuming anything.
bool input_starts_with(input_file *input, const char *prefix);

// The unread bytes, which are not consumed. `*bytes` is lowered if the file has fewer.
const char *input_peek(input_file *input, size_t *bytes);

// Whether the name ends in a dot and `suffix`, in either case.
bool input_has_suffix(const input_file *input, const char *suffix);

// The next line without its LF, CRLF or CR. The caller may change it, until the next read.
// NULL at the end of the file, or on a fault.
char *input_line(input_file *input);

// The next line that is not blank. If `comment` is not 0, a line ends at that character.
char *input_filled_line(input_file *input, char comment);

// Cuts a number off a line, or reports what is there instead.
bool input_number(input_file *input, char **line, double *value);

// Fails unless only blanks and padding are left: more is most likely rows that were not counted.
bool input_expect_end(input_file *input);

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

static inline bool is_word(const char *word, const char *name) {
    return strcasecmp(word, name) == 0;
}

// Whether `word` is in a list such as "a b c", in either case.
bool is_one_of(const char *word, const char *list);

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
