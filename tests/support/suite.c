#include "suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

suite_state suite;
bxw_error last_error;

static char current_case[128];

void note_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

const char *noted_case(void) {
    return current_case;
}

void check_status(bxw_status status, bxw_status expected, const char *words, const char *file,
                  int line) {
    const bxw_error error = last_error;
    last_error = (bxw_error){0};
    const bool explained = error.status == status && *error.message && strstr(error.message, words);
    if (status != expected || (status != BXW_OK && !explained)) {
        print_error("status %d \"%s\", expected %d \"%s\"\n", status, error.message, expected,
                    words);
        _fail(file, line);
    }
}

void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (!(value == expected || fabs(value - expected) <= tolerance)) {
        print_error("%.17g is not within %g of %.17g\n", value, tolerance, expected);
        _fail(file, line);
    }
}

static struct deferred {
    void (*release)(void *);
    void *object;
} deferred[1 << 14];
static size_t deferred_count;

void *defer(void (*release)(void *), void *object) {
    assert_non_null(object);
    assert_true(deferred_count < COUNT_OF(deferred));
    deferred[deferred_count++] = (struct deferred){release, object};
    return object;
}

void *scratch(size_t count, size_t size) {
    return defer(free, calloc(count ? count : 1, size));
}

size_t lifetime_mark(void) {
    return deferred_count;
}

void release_to(size_t mark) {
    while (deferred_count > mark) {
        const struct deferred last = deferred[--deferred_count];
        last.release(last.object);
    }
}
