#include "io/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { READ_BYTES = 1 << 18 };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

bool input_open(input_file *input, const char *path) {
    bool standard = strcmp(path, "-") == 0;
    *input = (input_file){
        .name = standard ? "standard input" : path,
        .stream = standard ? stdin : fopen(path, "rb"),
    };
    if (!input->stream) {
        return INPUT_FAIL(input, "%s", strerror(errno));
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
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (input->line > 0) {
        report("%s: line %" PRId64 ": %s", input->name, input->line, cause);
    } else {
        report("%s: %s", input->name, cause);
    }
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
        input->failed = true;
        return false;
    }
    char *data = window->data;
    memmove(data, data + input->position, unread);
    input->position = 0;
    window->bytes = unread + fread(data + unread, 1, wanted - unread, input->stream);
    data[window->bytes] = '\0';
    if (ferror(input->stream)) {
        return INPUT_FAIL(input, "%s", strerror(errno));
    }
    return window->bytes >= bytes;
}

static char *unread_text(const input_file *input) {
    return (char *)input->window.data + input->position;
}

bool input_starts_with(input_file *input, const char *prefix) {
    size_t length = strlen(prefix);
    return input_fill(input, length) && memcmp(unread_text(input), prefix, length) == 0;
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
        input_report(input, "this is binary data or UTF-16, where UTF-8 text is expected");
        return NULL;
    }
    bool crlf = line[length] == '\r' && line[length + 1] == '\n';
    input->position += length + (length < unread) + crlf;
    line[length] = '\0';
    return line;
}
