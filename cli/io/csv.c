#include "io/csv.h"

#include "io/number.h"

#include <ctype.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

typedef struct csv_row {
    char *fields[CSV_MAX_COLUMNS];
    int count; // up to the last field that is not empty; may be more than `fields` holds
} csv_row;

// These start like a comment, but skipping one would shift every later row of the result.
static bool is_spreadsheet_error(const char *text) {
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        if (strncmp(text, errors[i], strlen(errors[i])) == 0) {
            return true;
        }
    }
    return false;
}

static void remove_comment(char *line) {
    char *comment = skip_blanks(line);
    if (strncmp(comment, "//", 2) != 0) {
        comment = strchr(comment, '#');
    }
    if (comment && !is_spreadsheet_error(comment)) {
        *comment = '\0';
    }
}

// Commas go before blanks, so that "1,5 2,5 3,5" is refused rather than read as six numbers.
static char find_separator(const char *line) {
    for (const char *separator = ";,\t"; *separator; separator++) {
        if (strchr(line, *separator)) {
            return *separator;
        }
    }
    return ' ';
}

// Ends the text from `start` to `end` without its outer blanks and quotes.
static char *trim(char *start, char *end) {
    while (end > start && is_blank(end[-1])) {
        end--;
    }
    if (end - start >= 2 && *start == '"' && end[-1] == '"') {
        start++;
        end--;
    }
    *end = '\0';
    return start;
}

static csv_row split(char *line, char separator) {
    csv_row row = {0};
    const char stops[] = {separator, separator == ' ' ? '\t' : '\0', '\0'};
    for (int column = 0; *line; column++) {
        while (*line == ' ' || (*line == '\t' && separator != '\t')) {
            line++;
        }
        char *closing_quote = *line == '"' ? strchr(line + 1, '"') : NULL;
        char *end = closing_quote ? closing_quote : line;
        end += strcspn(end, stops);
        char *next = *end ? end + 1 : end;
        char *field = trim(line, end);
        if (column < CSV_MAX_COLUMNS) {
            row.fields[column] = field;
        }
        row.count = *field ? column + 1 : row.count;
        line = next;
    }
    return row;
}

// A damaged first row of data, such as "1.5m,2m,3m" or "NA,NA,NA", must not pass for a header.
static bool is_header(const csv_row *row) {
    for (int column = 0; column < row->count && column < CSV_MAX_COLUMNS; column++) {
        const char *name = row->fields[column];
        double value = 0;
        bool other_script = (unsigned char)*name >= 0x80 && !strpbrk(name, DIGITS);
        if (!(isalpha((unsigned char)*name) || other_script) || number_parse(name, &value) ||
            (column == 1 && strcmp(name, row->fields[0]) == 0)) {
            return false;
        }
    }
    return true;
}

// The axis in a name such as "X", "dir_y" or "z (m)", or 0.
static int axis_in_name(const char *name) {
    int first = tolower((unsigned char)name[0]);
    int last = tolower((unsigned char)name[strlen(name) - 1]);
    if (strchr("xyz", first) && !isalpha((unsigned char)name[1])) {
        return first;
    }
    return strchr("xyz", last) ? last : 0;
}

// Columns are taken by position, so a header that says otherwise is a fault.
static bool check_header(csv_reader *reader, const csv_row *row) {
    if (row->count != reader->column_count) {
        return INPUT_FAIL(
            reader->input,
            "expected %d columns (%s), but this header has %d; a title must start with #",
            reader->column_count, reader->columns, row->count);
    }
    for (int column = 0; column < row->count; column++) {
        const char *name = row->fields[column];
        int axis = axis_in_name(name);
        bool direction_first =
            row->count > 3 && column == 0 && tolower((unsigned char)*name) == 'd';
        if (axis && (axis != 'x' + (column % 3) || direction_first)) {
            return INPUT_FAIL(reader->input,
                              "column %d is named \"%.40s\", but the order must be %s", column + 1,
                              name, reader->columns);
        }
    }
    reader->has_header = true;
    return true;
}

static bool parse_row(csv_reader *reader, const csv_row *row, double *values) {
    for (int column = 0; column < row->count && column < reader->column_count; column++) {
        const char *field = row->fields[column];
        if (!*field) {
            return INPUT_FAIL(reader->input, "column %d is empty", column + 1);
        }
        if (!number_parse(field, &values[column])) {
            bool stray_comma = strpbrk(field, ", \t") && strpbrk(field, DIGITS);
            return INPUT_FAIL(
                reader->input, "\"%.40s\" in column %d is not a number%s", field, column + 1,
                stray_comma ? "; write numbers as 1234.5, and use one separator" : "");
        }
    }
    return row->count == reader->column_count ||
           INPUT_FAIL(reader->input, "expected %d columns (%s), but found %d", reader->column_count,
                      reader->columns, row->count);
}

bool csv_read(csv_reader *reader, double *values, int64_t capacity, int64_t *row_count) {
    *row_count = 0;
    while (*row_count < capacity) {
        char *line = input_line(reader->input);
        if (!line) {
            break;
        }
        remove_comment(line);
        char separator = reader->separator;
        if (!separator) {
            separator = find_separator(line);
        }
        csv_row row = split(line, separator);
        if (row.count == 0) {
            continue;
        }
        if (!reader->separator && !reader->has_header && is_header(&row)) {
            if (!check_header(reader, &row)) {
                return false;
            }
            continue;
        }
        if (!parse_row(reader, &row, values + (*row_count * reader->column_count))) {
            return false;
        }
        reader->separator = separator;
        ++*row_count;
    }
    return !reader->input->failed;
}

bool csv_write(output_file *output, const double *values, int64_t row_count, int column_count) {
    char text[1 << 16];
    const char *full = text + sizeof text - ((size_t)column_count * NUMBER_MAX_BYTES);
    for (int64_t row = 0; row < row_count;) {
        char *end = text;
        for (; row < row_count && end <= full; row++) {
            for (int column = 0; column < column_count; column++) {
                end = number_format(end, *values++);
                *end++ = column + 1 < column_count ? ',' : '\n';
            }
        }
        if (!output_write(output, text, (size_t)(end - text))) {
            return false;
        }
    }
    return true;
}
