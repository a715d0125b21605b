// Messages on standard error. Whatever finds a fault reports it; its callers only pass on `false`.
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <boxwood/boxwood.h>
#include <string.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

// Prints one line that starts with the program's name.
PRINTF_LIKE(1) void report(const char *format, ...);

// If standard error is a terminal, shows how far long work has come, on a line that the next
// message replaces. `share` is NaN if the total is unknown.
void progress_show(double share, int64_t count, const char *noun);
void progress_clear(void);

// Seconds on a clock that never goes back.
double now(void);

// Reports, and is false.
#define FAIL(...) (report(__VA_ARGS__), false)

// Reports the error of a library call that failed. Returns whether it succeeded.
static inline bool succeeded(bxw_status status, const bxw_error *error) {
    return status == BXW_OK || FAIL("%s", error->message);
}

// An operand as the readers take it, and as messages name it.
static inline const char *input_path(const char *operand) {
    return strcmp(operand, "-") == 0 ? NULL : operand;
}

static inline const char *input_name(const char *operand) {
    return input_path(operand) ? operand : "standard input";
}

#endif
