// Compares the command line's number parser and printer with the C library's.
#include "files/number.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int failures;

static void expect(bool condition, const char *behaviour, const char *text) {
    if (!condition && failures++ < 20) {
        fprintf(stderr, "expected \"%s\" %s\n", text, behaviour);
    }
}

static void parses_like_strtod(const char *text) {
    double value = 0;
    expect(number_parse(text, &value) && value == strtod(text, NULL), "to parse exactly", text);
}

static int significant_digits(const char *text) {
    text += strspn(text, "-0.");
    int count = 0;
    int last_nonzero = 0;
    for (; *text && *text != 'e'; text++) {
        count += *text != '.';
        last_nonzero = *text > '0' ? count : last_nonzero;
    }
    return last_nonzero;
}

static void round_trips_in_fewest_digits(double value) {
    char text[NUMBER_MAX_BYTES];
    *number_format(text, value) = '\0';
    expect(strtod(text, NULL) == value, "to round-trip", text);
    parses_like_strtod(text);
    int digits = significant_digits(text);
    char shorter[512];
    snprintf(shorter, sizeof shorter, "%.*g", digits - 1, value);
    expect(digits <= 1 || strtod(shorter, NULL) != value, "to be shortest", text);
}

static void prints_as(double value, const char *expected) {
    char text[NUMBER_MAX_BYTES];
    *number_format(text, value) = '\0';
    expect(strcmp(text, expected) == 0, "to be printed", expected);
}

static void check_random_numbers(void) {
    uint64_t state = 1;
    for (int i = 0; i < 100000; i++) {
        state = (state * 6364136223846793005U) + 1442695040888963407U;
        double value = ldexp((double)(int64_t)state, (i % 160) - 143);
        round_trips_in_fewest_digits(value);
        round_trips_in_fewest_digits((float)value);
        char text[64];
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", i % 21, value);
        parses_like_strtod(text);
        round_trips_in_fewest_digits(strtod(text, NULL));
    }
}

int main(void) {
    check_random_numbers();
    for (int exponent = -1000; exponent <= 1000; exponent++) {
        double power = ldexp(1, exponent);
        round_trips_in_fewest_digits(power);
        round_trips_in_fewest_digits(nextafter(power, 0));
    }
    // The first two are ties between doubles, and the third is just past one.
    const char *hard[] = {"9007199254740993",
                          "4503599627370496.5",
                          "4503599627370496.501",
                          "+.5",
                          "5.",
                          "1E+3",
                          "0e-5",
                          "1e-400",
                          "-Infinity",
                          NULL};
    for (const char **text = hard; *text; text++) {
        parses_like_strtod(*text);
    }
    const char *bad[] = {"",      "-",   ".",    "e5",    "1e", "1e+",
                         "1.2.3", "1,5", "0x10", "1e999", "2m", NULL};
    for (const char **text = bad; *text; text++) {
        double value = 0;
        expect(!number_parse(*text, &value), "to be refused", *text);
    }
    prints_as(0.1, "0.1");
    prints_as(-1, "-1");
    prints_as(-0.0, "0");
    prints_as(5000000.0625, "5000000.0625");
    prints_as(0.1 + 0.2, "0.30000000000000004");
    prints_as(1e-20, "1e-20");
    prints_as(INFINITY, "inf");
    prints_as(-NAN, "nan");
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
