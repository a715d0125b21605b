#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double PROGRESS_SECONDS = 0.1; // between updates

static int progress_width; // of the line on the terminal; 0 if there is none
static double progress_time;

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (1e-9 * (double)time.tv_nsec);
}

void progress_show(double share, int64_t count, const char *noun) {
    if ((progress_width > 0 && now() < progress_time + PROGRESS_SECONDS) ||
        !isatty(STDERR_FILENO)) {
        return;
    }
    progress_time = now();
    progress_width =
        isnan(share) ? fprintf(stderr, "\r%" PRId64 " %s", count, noun)
                     : fprintf(stderr, "\r%3d%%  %" PRId64 " %s", (int)(100 * share), count, noun);
}

void progress_clear(void) {
    if (progress_width > 0) {
        fprintf(stderr, "\r%*s\r", progress_width, "");
    }
    progress_width = 0;
}

void report(const char *format, ...) {
    progress_clear();
    va_list arguments;
    va_start(arguments, format);
    fputs("boxwood: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
