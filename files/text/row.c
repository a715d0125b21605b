#include "row.h"

#include "../input.h"
#include "../number.h"

#include <ctype.h>

static const char DIGITS[] = "0123456789";

// These start like a comment, but skipping one would shift every later row of the result.
static bool is_spreadsheet_error(const char *text) {
    static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NUM!", "#NAME?",  "#NV",     "#WERT!"};
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        if (strncmp(text, errors[i], strlen(errors[i])) == 0) {
            return true;
        }
    }
    return false;
}

char *row_comment(char *line) {
    line = skip_blanks(line);
    bool is_comment = (*line == '#' && !is_spreadsheet_error(line)) || *line == '%' ||
                      (line[0] == '/' && line[1] == '/');
    return is_comment ? line + strspn(line, "#%/") : NULL;
}

// A comment follows a number. Elsewhere the sign is part of a name, as in "Point #1".
static void cut_comment(char *line) {
    for (char *sign = strchr(line, '#'); sign; sign = strchr(sign + 1, '#')) {
        const char *before = sign;
        while (before > line && is_blank(before[-1])) {
            before--;
        }
        if (before > line && isdigit((unsigned char)before[-1]) && !is_spreadsheet_error(sign)) {
            *sign = '\0';
            return;
        }
    }
}

// Ends the text from `start` to `end` without its outer blanks and quotes.
static char *trim(char *start, char *end) {
    while (end > start && is_blank(end[-1])) {
        end--;
    }
    if (*start == '"' && end - start >= 2 && end[-1] == '"') {
        start = skip_blanks(start + 1);
        for (end--; end > start && is_blank(end[-1]);) {
            end--;
        }
    }
    *end = '\0';
    return start;
}

static char *find_end(char *field, char separator, text_row *row) {
    // A doubled quote closes the text and opens it again.
    while (*field == '"') {
        char *closing = strchr(field + 1, '"');
        row->has_open_quote |= !closing;
        field = closing ? closing + 1 : field + 1;
    }
    int other = separator == ' ' ? '\t' : separator;
    while (*field && *field != separator && *field != other) {
        field++;
    }
    return field;
}

void row_split(char *line, char separator, text_row *row) {
    cut_comment(line);
    row->count = row->filled = 0;
    row->has_open_quote = false;
    for (bool more = true; more && row->count < MAX_FIELDS;) {
        while (*line == ' ' || (*line == '\t' && separator != '\t')) {
            line++;
        }
        char *end = find_end(line, separator, row);
        more = *end != '\0';
        char *field = row->fields[row->count++] = trim(line, end);
        row->filled = *field ? row->count : row->filled;
        line = end + more;
    }
    row->count = separator == ' ' ? row->filled : row->count;
}

char row_separator(const char *line) {
    char best = ' ';
    int best_score = -1;
    for (const char *separator = ";\t|, "; *separator; separator++) {
        if (*separator != ' ' && !strchr(line, *separator)) {
            continue;
        }
        char copy[4096];
        text_row row;
        snprintf(copy, sizeof copy, "%s", line);
        row_split(copy, *separator, &row);
        int score =
            (MAX_FIELDS * row_count_kind(&row, FIELD_NUMBER)) + row_count_kind(&row, FIELD_DAMAGED);
        if (score > best_score) {
            best = *separator;
            best_score = score;
        }
    }
    return best;
}

char *row_field(const text_row *row, int column) {
    return column < row->count ? row->fields[column] : "";
}

int row_count_kind(const text_row *row, field_kind kind) {
    int count = 0;
    for (int column = 0; column < row->filled; column++) {
        count += field_kind_of(row->fields[column]) == kind;
    }
    return count;
}

bool field_parse(char *field, double *value) {
    char *comma = strchr(field, ',');
    if (!comma) {
        return number_parse(field, value);
    }
    *comma = '.';
    bool ok = isdigit((unsigned char)comma[1]) && number_parse(field, value);
    *comma = ',';
    return ok;
}

field_kind field_kind_of(char *field) {
    double value = 0;
    if (!*field) {
        return FIELD_EMPTY;
    }
    if (field_parse(field, &value)) {
        return FIELD_NUMBER;
    }
    if (is_spreadsheet_error(field) || is_one_of(field, "NA N/A NULL None")) {
        return FIELD_DAMAGED;
    }
    const char *digit = field;
    while (*digit && !isalnum((unsigned char)*digit)) {
        digit++;
    }
    const char *after = digit + strspn(digit, DIGITS);
    bool is_date = *after && strchr("-/:", *after) && isalnum((unsigned char)after[1]);
    return after > digit && !is_date ? FIELD_DAMAGED : FIELD_TEXT;
}

bool field_is_whole(const char *field) {
    field += *field == '-';
    return *field && !field[strspn(field, DIGITS)];
}

bool field_has_decimal_comma(const char *field) {
    field += *field == '-' || *field == '+';
    size_t before = strspn(field, DIGITS);
    const char *after = field + before + 1;
    return field[before] == ',' &&
           (before == 0 || before > 3 || *field == '0' || strspn(after, DIGITS) != 3 || after[3]);
}
