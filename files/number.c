// strtod and printf would take most of the time of a large job. Numbers of everyday size are exact
// in 128-bit integers, as 10^k = 5^k * 2^k; only the others go to the C library.
#include "number.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 uint128;

enum {
    MAX_DIGITS = 19, // that always fit in 64 bits
    MAX_POWER = 27,  // of five that fits in 63 bits
};

static uint64_t power_of_five(int exponent) {
    uint64_t power = 1;
    for (uint64_t square = 5; exponent; exponent >>= 1, square *= square) {
        power *= exponent & 1 ? square : 1;
    }
    return power;
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

// digits * 10^exponent, correctly rounded.
static double scale_exactly(uint64_t digits, int exponent) {
    // One division of two exact doubles rounds correctly (Clinger 1990).
    static const double tens[] = {1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,
                                  1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17};
    if (exponent < 0 && -exponent < (int)(sizeof tens / sizeof *tens) &&
        digits >> DBL_MANT_DIG == 0) {
        return (double)digits / tens[-exponent];
    }
    uint64_t power = power_of_five(abs(exponent));
    if (exponent >= 0 || digits == 0) {
        return ldexp((double)((uint128)digits * power), exponent);
    }
    // The quotient gets 63 or 64 bits. Its last records a remainder, which settles a near tie.
    int shift = 63 + __builtin_clzll(digits) - __builtin_clzll(power);
    uint128 dividend = (uint128)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / power);
    quotient |= (uint128)quotient * power != dividend;
    return ldexp((double)quotient, exponent - shift);
}

static bool parse_with_library(const char *text, double *value) {
    char *end = NULL;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); // The program's may want a decimal comma.
    if (!plain) {
        return false;
    }
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    bool hexadecimal = strpbrk(text, "xX") != NULL;
    bool overflow = isinf(*value) && !strpbrk(text, "iI");
    return end != text && *end == '\0' && !hexadecimal && !overflow;
}

// Appends a run of digits to `*digits`, and returns its length.
static long read_digits(const char **cursor, uint64_t *digits) {
    const char *start = *cursor;
    const char *at = start;
    uint64_t total = *digits;
    for (; is_digit(*at); at++) {
        total = (total * 10) + (uint64_t)(*at - '0');
    }
    *digits = total;
    *cursor = at;
    return at - start;
}

// Steps over a sign, and returns whether it is a minus.
static bool read_sign(const char **cursor) {
    char sign = **cursor;
    *cursor += sign == '-' || sign == '+';
    return sign == '-';
}

bool number_parse(const char *text, double *value) {
    const char *cursor = text;
    bool negative = read_sign(&cursor);
    uint64_t digits = 0;
    long digit_count = read_digits(&cursor, &digits);
    long exponent = 0;
    if (*cursor == '.') {
        cursor++;
        exponent = -read_digits(&cursor, &digits);
        digit_count -= exponent;
    }
    if (*cursor == 'e' || *cursor == 'E') {
        cursor++;
        bool down = read_sign(&cursor);
        uint64_t power = 0;
        long length = read_digits(&cursor, &power);
        if (length == 0 || length > 3) {
            return parse_with_library(text, value);
        }
        exponent += down ? -(long)power : (long)power;
    }
    if (*cursor || digit_count == 0 || digit_count > MAX_DIGITS || labs(exponent) > MAX_POWER) {
        return parse_with_library(text, value);
    }
    double magnitude = exponent ? scale_exactly(digits, (int)exponent) : (double)digits;
    *value = negative ? -magnitude : magnitude;
    return true;
}

// Writes digits / 10^decimals.
static char *format_fixed(char *out, uint64_t digits, int decimals) {
    char text[NUMBER_MAX_BYTES];
    char *start = text + sizeof text;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0) {
            *--start = '.';
        }
        *--start = (char)('0' + (digits % 10));
    }
    size_t length = (size_t)(text + sizeof text - start);
    memcpy(out, start, length);
    return out + length;
}

// For 1e-8 <= value < 1e15. Scales the interval of reals that round to `value` until it holds whole
// numbers of 17 or 18 digits, then drops digits for as long as one of them remains.
static char *format_shortest(char *out, double value) {
    int exponent = 0;
    double fraction = frexp(value, &exponent);
    int decimals = 16 - (int)floor((exponent - 1) * (M_LN2 / M_LN10));
    int shift = DBL_MANT_DIG + 2 - exponent - decimals;
    uint128 quarter_step = power_of_five(decimals);
    uint128 middle = quarter_step * (uint64_t)(fraction * 0x1p55);
    // Below a power of two, doubles lie twice as close.
    uint64_t low = (uint64_t)((middle - (quarter_step * (fraction == 0.5 ? 1 : 2))) >> shift) + 1;
    uint64_t high = (uint64_t)((middle + (2 * quarter_step) - 1) >> shift);
    uint64_t doubled = (uint64_t)(middle >> (shift - 1));
    for (; decimals > 0 && (low + 9) / 10 <= high / 10; decimals--) {
        low = (low + 9) / 10;
        high /= 10;
        doubled /= 10;
    }
    uint64_t nearest = (doubled + 1) / 2;
    return format_fixed(out, nearest < low ? low : nearest, decimals);
}

static char *format_with_library(char *out, double value) {
    int length = 0;
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        length = snprintf(out, NUMBER_MAX_BYTES - 1, "%.*g", precision, value);
        if (strtod(out, NULL) == value) {
            break;
        }
    }
    return out + length;
}

char *number_format(char *out, double value) {
    if (value < 0) {
        *out++ = '-';
        value = -value;
    }
    if (!isfinite(value)) {
        return stpcpy(out, isnan(value) ? "nan" : "inf");
    }
    if (value >= 1e15 || (value > 0 && value < 1e-8)) {
        return format_with_library(out, value);
    }
    uint64_t whole = (uint64_t)value;
    return (double)whole == value ? format_fixed(out, whole, 0) : format_shortest(out, value);
}
