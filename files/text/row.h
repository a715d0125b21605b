// One line of a table as text, and what its fields look like.
#ifndef FILES_TEXT_ROW_H
#define FILES_TEXT_ROW_H

#include <stdbool.h>

enum { MAX_FIELDS = 256 }; // any more are passed over

typedef struct text_row {
    char *fields[MAX_FIELDS];
    int count;  // empty fields included
    int filled; // up to the last that is not empty
    bool has_open_quote;
} text_row;

typedef enum field_kind {
    FIELD_EMPTY,
    FIELD_TEXT,    // a name, a note, a date
    FIELD_DAMAGED, // meant as a number: "1.5m", "1,234.5", "NA"
    FIELD_NUMBER,  // with a decimal point or comma
} field_kind;

// The text of a line that is a comment, or NULL.
char *row_comment(char *line);

// The separator that makes the most numbers of a line. ' ' stands for any run of blanks.
char row_separator(const char *line);

// Cuts a line into fields, without their outer blanks and quotes, and without a comment at its end.
void row_split(char *line, char separator, text_row *row);

// Empty past the row's end.
char *row_field(const text_row *row, int column);

int row_count_kind(const text_row *row, field_kind kind);

field_kind field_kind_of(char *field);

// Reads a number with a decimal point or comma.
bool field_parse(char *field, double *value);

// Digits alone, after any minus.
bool field_is_whole(const char *field);

// Whether a number's comma cannot be one that separates thousands, as that of 1,234 can.
bool field_has_decimal_comma(const char *field);

#endif
