#include "layout.h"

#include "row.h"

#include <boxwood/files.h>
#include <inttypes.h>
#include <math.h>

enum { SAMPLE_BYTES = 1 << 16 };

// What the first rows have in common.
typedef struct row_survey {
    int row_count;
    // Of the first row:
    int label_count;  // fields of text at its start
    int field_count;  // empty ones included
    int filled_count; // up to its last field that is not empty
    int number_end;   // up to its last number
    bool counts_up;   // it is 0,1,2,...
    // Of all rows. The lead is the first field after the labels.
    int whole_leads, rising_leads, changing_leads;
    bool has_numeric_label, has_fraction, fractions_follow_lead[2];
    double lead;
    bool has_decimal_comma;
} row_survey;

const char *layout_names(const text_layout *layout) {
    if (layout->width == BXW_TABLE_MATRIX) {
        return "a row of the matrix";
    }
    return layout->width == BXW_TABLE_RAYS ? "ox,oy,oz,dx,dy,dz" : "x,y,z";
}

static void survey_first_row(const text_row *row, row_survey *survey) {
    survey->field_count = row->count;
    survey->filled_count = row->filled;
    survey->counts_up = true;
    for (int column = 0; column < row->filled; column++) {
        char *field = row->fields[column];
        field_kind kind = field_kind_of(field);
        survey->label_count += survey->label_count == column && kind == FIELD_TEXT;
        survey->number_end = kind == FIELD_NUMBER ? column + 1 : survey->number_end;
        survey->counts_up &= field_is_whole(field) && strtol(field, NULL, 10) == column;
    }
}

static void survey_row(const text_row *row, row_survey *survey) {
    if (survey->row_count++ == 0) {
        survey_first_row(row, survey);
    }
    for (int column = 0; column < row->filled; column++) {
        char *field = row->fields[column];
        if (field_kind_of(field) != FIELD_NUMBER) {
            continue;
        }
        int place = column - survey->label_count;
        survey->has_numeric_label |= place < 0;
        survey->has_fraction |= !field_is_whole(field);
        survey->has_decimal_comma |= field_has_decimal_comma(field);
        if (place == 1 || place == 2) {
            survey->fractions_follow_lead[place - 1] |= !field_is_whole(field);
        }
    }
    char *field = row_field(row, survey->label_count);
    double lead = NAN;
    survey->whole_leads += field_is_whole(field) && field_parse(field, &lead);
    survey->rising_leads += survey->row_count == 1 || lead > survey->lead;
    survey->changing_leads += survey->row_count > 1 && lead != survey->lead;
    survey->lead = lead;
}

static bool survey_rows(input_file *input, const char *first_row, char separator,
                        row_survey *survey) {
    size_t length = SAMPLE_BYTES;
    const char *next = input_peek(input, &length);
    if (length == SAMPLE_BYTES) {
        while (length > 0 && next[length - 1] != '\n' && next[length - 1] != '\r') {
            length--;
        }
    }
    char *sample = NULL, *rest = NULL;
    if (asprintf(&sample, "%s\n%.*s", first_row, (int)length, next) < 0) {
        return false;
    }
    for (char *line = strtok_r(sample, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        text_row row;
        if (!row_comment(line)) {
            row_split(line, separator, &row);
            if (row.filled > 0) {
                survey_row(&row, survey);
            }
        }
    }
    free(sample);
    return !input->failed;
}

// Whole numbers that rise, or that change beside fractions, may be the points' numbers.
static bool lead_may_be_index(const row_survey *survey) {
    bool is_alone = survey->row_count == 1;
    bool beside_fractions = survey->fractions_follow_lead[0] && survey->fractions_follow_lead[1];
    return survey->whole_leads == survey->row_count &&
           ((!is_alone && survey->rising_leads == survey->row_count) ||
            (beside_fractions && (is_alone || survey->changing_leads > 0)));
}

static bool check_unnamed(input_file *input, const row_survey *survey, const text_layout *layout) {
    int number_count = survey->number_end - survey->label_count;
    if (survey->counts_up && survey->whole_leads == 1 && survey->row_count > 1 &&
        layout->separator != ' ') {
        return INPUT_FAIL(input, "this row may be data, or the numbers of the columns; replace it "
                                 "with their names, or write a header above it");
    }
    if (layout->width == BXW_TABLE_MATRIX) {
        return number_count <= layout->width ||
               INPUT_FAIL(input, "expected 4 columns (a row of the matrix), but found %d",
                          number_count);
    }
    if (layout->separator == ',' && number_count == 2 * layout->width && !survey->has_fraction) {
        return INPUT_FAIL(input,
                          "these may be %d columns, or %d with decimal commas; name the columns in "
                          "a header, or separate them with semicolons",
                          number_count, layout->width);
    }
    if (survey->has_numeric_label) {
        return INPUT_FAIL(input,
                          "this row starts with text where others have a number; if that column "
                          "names the points, write a header such as id,%s",
                          layout_names(layout));
    }
    return number_count <= layout->width || !lead_may_be_index(survey) ||
           INPUT_FAIL(input,
                      "column %d may be a point's number, or its x; name the columns in a header, "
                      "such as id,%s",
                      survey->label_count + 1, layout_names(layout));
}

// Takes the first columns after the labels. Any that the header names must agree with that.
static bool choose_by_position(input_file *input, const row_survey *survey,
                               const text_header *header, text_layout *layout) {
    for (int i = 0; i < layout->width; i++) {
        layout->columns[i] = survey->label_count + i;
        if (header && header->columns[i] >= 0 && header->columns[i] != layout->columns[i]) {
            input->line = header->line;
            return INPUT_FAIL(input, "this header names only %d of the columns %s",
                              header->named_count, layout_names(layout));
        }
    }
    return true;
}

static bool choose_by_name(input_file *input, const row_survey *survey, const text_header *header,
                           text_layout *layout) {
    if (header->rivals[0] != header->rivals[1]) {
        input->line = header->line;
        return INPUT_FAIL(input, "columns %d and %d name the same axis; name the right ones %s",
                          header->rivals[0] + 1, header->rivals[1] + 1, layout_names(layout));
    }
    layout->most_count = header->count > layout->most_count ? header->count : layout->most_count;
    if (header->named_count < layout->width) {
        return choose_by_position(input, survey, header, layout);
    }
    memcpy(layout->columns, header->columns, sizeof layout->columns);
    return true;
}

// Whether the header has a name for each column. A name may have a blank in it, so with blanks as
// the separator, spare names are not allowed.
static bool header_fits(const text_header *header, const row_survey *survey) {
    bool may_have_more = header->separator != ' ' && !header->is_comment;
    return header->count >= survey->number_end &&
           (may_have_more || header->filled <= survey->field_count);
}

bool layout_choose(input_file *input, const char *first_row, const text_header *header,
                   bool is_counted, text_layout *layout) {
    row_survey survey = {0};
    if (!survey_rows(input, first_row, layout->separator, &survey)) {
        return false;
    }
    layout->line = input->line;
    layout->least_count = survey.number_end;
    layout->most_count = survey.field_count;
    layout->comma_is_decimal = layout->separator == ';' || survey.has_decimal_comma;
    if (header->named_count > 0 && header_fits(header, &survey)) {
        return choose_by_name(input, &survey, header, layout);
    }
    // A line that does not fit the rows is a title, unless it is written like them.
    if (header->named_count > 1 && !header->is_comment && header->separator == layout->separator) {
        return INPUT_FAIL(input,
                          "found %d columns, but the header in line %" PRId64
                          " names %d; a title must start with #",
                          survey.filled_count, header->line, header->filled);
    }
    return (is_counted || check_unnamed(input, &survey, layout)) &&
           choose_by_position(input, &survey, NULL, layout);
}
