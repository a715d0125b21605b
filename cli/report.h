// Messages on standard error. Whatever finds a fault reports it; its callers only pass on `false`.
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <stdbool.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

// Prints one line that starts with the program's name.
PRINTF_LIKE(1) void report(const char *format, ...);

// Reports, and is false.
#define FAIL(...) (report(__VA_ARGS__), false)

#endif
