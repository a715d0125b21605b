#include "report.h"

#include <stdarg.h>
#include <stdio.h>

void report(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("boxwood: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
