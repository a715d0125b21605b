#include "input.h"

#include "number.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// The fuzzer reads less at a time, so that its small files cross the window's end.
#ifndef READ_BYTES
#define READ_BYTES (1 << 18)
#endif

enum { NAME_BYTES = 90 }; // of a long path's end, which leaves room in a message for the cause

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

bool input_open(input_file *input, const char *path) {
    *input = (input_file){
        .name = path ? path : "standard input",
        .stream = path ? fopen(path, "rbe") : stdin,
        .size = -1,
    };
    if (!input->stream) {
        return INPUT_FAIL(input, "%s", strerror(errno));
    }
    struct stat file;
    if (fstat(fileno(input->stream), &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0) {
        input->size = file.st_size - ftello(input->stream);
    }
    if (input_starts_with(input, BYTE_ORDER_MARK)) {
        input->position += strlen(BYTE_ORDER_MARK);
    }
    return !input->failed;
}

void input_close(input_file *input) {
    if (input->stream && input->stream != stdin) {
        fclose(input->stream);
    }
    free(input->window.data);
}

void input_report(input_file *input, const char *format, ...) {
    if (input->failed) {
        return;
    }
    input->failed = true;
    input->error.status = BXW_ERROR_FILE;
    char *message = input->error.message;
    size_t room = sizeof input->error.message, length = strlen(input->name);
    const char *name = input->name + (length > NAME_BYTES ? length - NAME_BYTES : 0);
    int used = snprintf(message, room, "%s%s: ", name > input->name ? "..." : "", name);
    if (input->line > 0) {
        used += snprintf(message + used, room - (size_t)used, "line %" PRId64 ": ", input->line);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, room - (size_t)used, format, arguments);
    va_end(arguments);
    // A terminal would obey control characters that are quoted from the file.
    for (; *message; message++) {
        if ((unsigned char)*message < ' ' && *message != '\t') {
            *message = '?';
        }
    }
}

bxw_status input_status(input_file *input, bool ok, bxw_error *error) {
    if (!ok && !input->failed) {
        input_report(input, "out of memory");
        input->error.status = BXW_ERROR_MEMORY;
    }
    if (error) {
        *error = input->error;
    }
    return input->error.status;
}

bool input_fill(input_file *input, size_t bytes) {
    byte_buffer *window = &input->window;
    size_t unread = window->bytes - input->position;
    if (unread >= bytes || input->failed || feof(input->stream)) {
        return unread >= bytes;
    }
    // Reading at least as much again keeps the search for the end of a long line linear.
    size_t wanted = (2 * bytes) + READ_BYTES;
    if (!buffer_reserve(window, wanted + 1)) {
        return input_status(input, false, NULL) == BXW_OK;
    }
    char *data = window->data;
    memmove(data, data + input->position, unread);
    input->position = 0;
    window->bytes = unread + fread(data + unread, 1, wanted - unread, input->stream);
    input->fetched += (int64_t)(window->bytes - unread);
    data[window->bytes] = '\0';
    if (ferror(input->stream)) {
        return INPUT_FAIL(input, "%s", strerror(errno));
    }
    return window->bytes >= bytes;
}

bool input_seek(input_file *input, int64_t offset) {
    if (fseeko(input->stream, offset - input->fetched, SEEK_CUR) != 0) {
        return INPUT_FAIL(input, "%s", strerror(errno));
    }
    input->fetched = offset;
    input->window.bytes = input->position = 0;
    return true;
}

static char *unread_text(const input_file *input) {
    return (char *)input->window.data + input->position;
}

bool input_starts_with(input_file *input, const char *prefix) {
    size_t length = strlen(prefix);
    return input_fill(input, length) && strncasecmp(unread_text(input), prefix, length) == 0;
}

const char *input_peek(input_file *input, size_t *bytes) {
    if (!input_fill(input, *bytes)) {
        *bytes = input->failed ? 0 : input->window.bytes - input->position;
    }
    return *bytes ? unread_text(input) : "";
}

bool input_has_suffix(const input_file *input, const char *suffix) {
    const char *dot = strrchr(input->name, '.');
    return dot && is_word(dot + 1, suffix);
}

char *input_line(input_file *input) {
    // The window must hold the line and two bytes more, for a CRLF, unless the file ends first.
    size_t length = 0;
    bool more = true;
    do {
        more = input_fill(input, length + 2);
        if (input->failed) {
            return NULL;
        }
        length += strcspn(unread_text(input) + length, "\r\n");
    } while (more && input->position + length + 2 > input->window.bytes);

    char *line = unread_text(input);
    size_t unread = input->window.bytes - input->position;
    if (unread == 0) {
        return NULL;
    }
    input->line++;
    if (length < unread && line[length] == '\0') {
        input_report(input, "this is binary data, where text is expected");
        return NULL;
    }
    bool crlf = line[length] == '\r' && line[length + 1] == '\n';
    input->position += length + (length < unread) + crlf;
    line[length] = '\0';
    return line;
}

char *input_filled_line(input_file *input, char comment) {
    for (char *line = input_line(input); line; line = input_line(input)) {
        char *end = comment ? strchr(line, comment) : NULL;
        if (end) {
            *end = '\0';
        }
        if (*skip_blanks(line)) {
            return line;
        }
    }
    return NULL;
}

bool input_number(input_file *input, char **line, double *value) {
    const char *word = next_word(line);
    if (!*word) {
        return INPUT_FAIL(input, "%s",
                          input_at_end(input) ? "the file is cut short" : "a number is missing");
    }
    return number_parse(word, value) || INPUT_FAIL(input, "\"%.40s\" is not a number", word);
}

bool input_expect_end(input_file *input) {
    input->line = 0;
    for (const unsigned char *byte = input_bytes(input, 1); byte; byte = input_bytes(input, 1)) {
        if (*byte > ' ') {
            return INPUT_FAIL(input, "the file holds more than its header declares");
        }
    }
    return !input->failed;
}

bool is_one_of(const char *word, const char *list) {
    size_t length = strlen(word);
    while (*list) {
        size_t item = strcspn(list, " ");
        if (item == length && strncasecmp(list, word, length) == 0) {
            return true;
        }
        list += item + (list[item] == ' ');
    }
    return false;
}
