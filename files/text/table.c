// A table as text, as scanners, spreadsheets and programs write it.
#include "../formats.h"
#include "../number.h"
#include "layout.h"
#include "row.h"

#include <ctype.h>
#include <inttypes.h>

typedef struct text_reader {
    input_file *input;
    text_layout layout;
    char mark;       // the decimal point or comma, once a number has had one
    char *first_row; // from malloc; NULL once it has been read
    // A PTS file states the number of rows before each scan.
    int64_t count_line, stated_count, row_count;
} text_reader;

static bool is_count(const text_row *row) {
    return row->filled == 1 && field_is_whole(row->fields[0]) && *row->fields[0] != '-';
}

static void start_scan(text_reader *reader, const text_row *row) {
    reader->count_line = reader->input->line;
    reader->stated_count = strtoll(row->fields[0], NULL, 10);
    reader->row_count = 0;
}

static bool miscounted(const text_reader *reader, const char *fault) {
    return INPUT_FAIL(reader->input,
                      "%s: line %" PRId64 " states %" PRId64
                      " rows; if that is a title, it must start with #",
                      fault, reader->count_line, reader->stated_count);
}

static bool refuse_field(const text_reader *reader, char *field, int column) {
    if (!*field) {
        return INPUT_FAIL(reader->input, "column %d is empty", column + 1);
    }
    const char *advice = "";
    if (field_kind_of(field) == FIELD_NUMBER) {
        advice = reader->mark == '.' ? " like those before, which have a decimal point"
                                     : " like those before, which have a decimal comma";
    } else if (strpbrk(field, ",;' \t") && strpbrk(field, "0123456789")) {
        advice = "; write numbers as 1234.5, and use one separator";
    }
    return INPUT_FAIL(reader->input, "\"%.40s\" in column %d is not a number%s", field, column + 1,
                      advice);
}

static bool parse_field(text_reader *reader, char *field, int column, double *value) {
    if (reader->mark == '.') {
        return number_parse(field, value) || refuse_field(reader, field, column);
    }
    const char *mark = strpbrk(field, ".,");
    if (!field_parse(field, value) || (mark && reader->mark && *mark != reader->mark)) {
        return refuse_field(reader, field, column);
    }
    if (mark && !reader->mark) {
        reader->mark = *mark;
        if (*mark == ',' && !reader->layout.comma_is_decimal && !field_has_decimal_comma(field)) {
            return INPUT_FAIL(reader->input,
                              "the comma of \"%.40s\" in column %d may mark decimals or thousands; "
                              "write numbers as 1234.5, or separate the columns with semicolons",
                              field, column + 1);
        }
    }
    return true;
}

static bool check_is_query(text_reader *reader, const text_row *row) {
    if (row->has_open_quote) {
        return INPUT_FAIL(reader->input, "a quote is not closed; a cell cannot span lines");
    }
    const char *label = row->fields[0];
    if (isalpha((unsigned char)*label) && is_one_of(label, "total totals sum summe mean average")) {
        return INPUT_FAIL(reader->input, "\"%s\" looks like a summary of the rows; remove it",
                          label);
    }
    return !reader->count_line || ++reader->row_count <= reader->stated_count ||
           miscounted(reader, "there are too many rows");
}

static bool parse_row(text_reader *reader, const text_row *row, double *values) {
    const text_layout *layout = &reader->layout;
    for (int i = 0; i < layout->width; i++) {
        int column = layout->columns[i];
        if (column >= row->count) {
            return INPUT_FAIL(reader->input, "expected %d numbers (%s), but column %d is missing",
                              layout->width, layout_names(layout), column + 1);
        }
        if (!parse_field(reader, row->fields[column], column, &values[i])) {
            return false;
        }
    }
    if (row->count < layout->least_count ||
        (row->filled > layout->most_count &&
         field_kind_of(row->fields[layout->most_count]) == FIELD_NUMBER)) {
        return INPUT_FAIL(reader->input, "found %d columns, but line %" PRId64 " has %d",
                          row->filled, layout->line, layout->least_count);
    }
    return true;
}

static bool read_table(bxw_table *table, double *rows, int64_t *count) {
    text_reader *reader = table->state;
    reader->input = &table->input;
    int64_t capacity = *count;
    bool ok = true;
    for (*count = 0; ok && *count < capacity;) {
        char *line = reader->first_row ? reader->first_row : input_line(reader->input);
        if (!line) {
            return !reader->input->failed && (reader->row_count >= reader->stated_count ||
                                              miscounted(reader, "the file is cut short"));
        }
        text_row row;
        row_split(row_comment(line) ? strchr(line, '\0') : line, reader->layout.separator, &row);
        if (reader->count_line && reader->row_count == reader->stated_count && is_count(&row)) {
            start_scan(reader, &row);
        } else if (row.filled > 0) {
            ok = check_is_query(reader, &row) &&
                 parse_row(reader, &row, rows + ((*count)++ * table->width));
        }
        free(reader->first_row);
        reader->first_row = NULL;
    }
    return ok;
}

// A damaged first row, such as "1.5m,2m,3m" or "NA,NA,NA", must not pass for a title.
static bool is_data(const text_row *row, const text_header *header, int width) {
    int numbers = row_count_kind(row, FIELD_NUMBER);
    int like_numbers = numbers + row_count_kind(row, FIELD_DAMAGED);
    bool fits_header = header->named_count == width && row->count == header->count;
    return numbers >= width || like_numbers > (fits_header ? 0 : row_count_kind(row, FIELD_TEXT));
}

// A comment is a header only if it names every coordinate, and gives way to a line that names two.
static int header_rank(const text_header *header, int width) {
    if (header->is_comment) {
        return header->named_count == width && header->rivals[0] == header->rivals[1];
    }
    return header->named_count < 2 ? header->named_count : 2;
}

static void consider_header(const text_reader *reader, char *line, text_header *best) {
    int width = reader->layout.width;
    char *comment = row_comment(line);
    text_header header = header_parse(comment ? comment : line, width);
    header.is_comment = comment != NULL;
    header.line = reader->input->line;
    int rank = width == BXW_TABLE_MATRIX ? 0 : header_rank(&header, width);
    if (rank > 0 && rank >= header_rank(best, width)) {
        *best = header;
    }
}

// Reads titles, comments and the header, up to the first row of data, which it keeps.
static bool read_preamble(text_reader *reader, text_header *header) {
    input_file *input = reader->input;
    int64_t title_line = 0;
    for (char *line = input_line(input); line; line = input_line(input)) {
        char *copy = strdup(line);
        if (!copy) {
            return false;
        }
        text_row row = {0};
        if (!row_comment(line)) {
            reader->layout.separator = row_separator(line);
            row_split(line, reader->layout.separator, &row);
        }
        if (!reader->count_line && is_count(&row)) {
            start_scan(reader, &row);
        } else if (is_data(&row, header, reader->layout.width)) {
            reader->first_row = copy;
            return true;
        } else {
            consider_header(reader, copy, header);
            title_line = row.filled > 0 ? input->line : title_line;
        }
        free(copy);
    }
    input->line = title_line;
    return !input->failed &&
           (title_line <= header->line ||
            INPUT_FAIL(input, "expected rows of %d numbers (%s), but the file has only text",
                       reader->layout.width, layout_names(&reader->layout)));
}

static void release(void *state) {
    free(((text_reader *)state)->first_row);
}

bool text_open_table(bxw_table *table) {
    text_reader *reader = table->state = malloc(sizeof *reader);
    if (!reader) {
        return false;
    }
    *reader = (text_reader){.input = &table->input, .layout = {.width = table->width}};
    table->read = read_table;
    table->release = release;
    text_header header = {0};
    return read_preamble(reader, &header) &&
           (!reader->first_row || layout_choose(reader->input, reader->first_row, &header,
                                                reader->count_line > 0, &reader->layout));
}
