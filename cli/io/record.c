#include "io/record.h"

#include "files/number.h"

#include <math.h>

static void begin_item(record *out, const char *key) {
    if (!out->json) {
        fprintf(out->stream, "%-20s", key);
    } else if (out->depth > 0) {
        fprintf(out->stream, "%s\n%*s", out->has_items ? "," : "", 2 * out->depth, "");
        if (key) {
            fprintf(out->stream, "\"%s\": ", key);
        }
    }
    out->has_items = true;
}

static void put(record *out, const char *key, const char *text, const char *quote) {
    begin_item(out, key);
    if (out->json) {
        fprintf(out->stream, "%s%s%s", quote, text, quote);
    } else {
        fprintf(out->stream, "%s\n", text);
    }
}

static void put_missing(record *out, const char *key) {
    put(out, key, out->json ? "null" : "none", "");
}

void record_open(record *out, const char *key, char bracket) {
    if (out->json) {
        begin_item(out, key);
        fputc(bracket, out->stream);
        out->depth++;
        out->has_items = false;
    }
}

void record_close(record *out, char bracket) {
    if (out->json) {
        out->depth--;
        out->has_items = true;
        fprintf(out->stream, "\n%*s%c%s", 2 * out->depth, "", bracket, out->depth ? "" : "\n");
    }
}

void record_string(record *out, const char *key, const char *value) {
    put(out, key, value, "\"");
}

void record_flag(record *out, const char *key, bool value) {
    put(out, key, value ? "true" : "false", "");
}

void record_number(record *out, const char *key, double value) {
    char text[NUMBER_MAX_BYTES];
    *number_format(text, value) = '\0';
    if (isfinite(value)) {
        put(out, key, text, "");
    } else {
        put_missing(out, key);
    }
}

void record_numbers(record *out, const char *key, const double *values, int count) {
    if (!values) {
        put_missing(out, key);
        return;
    }
    begin_item(out, key);
    fputs(out->json ? "[" : "", out->stream);
    for (int i = 0; i < count; i++) {
        char text[NUMBER_MAX_BYTES];
        *number_format(text, values[i]) = '\0';
        fprintf(out->stream, "%s%s", i ? ", " : "", text);
    }
    fputc(out->json ? ']' : '\n', out->stream);
}

double three_decimals(double value) {
    return round(1e3 * value) / 1e3;
}
