// Decides how a table is written, from its header and its first rows. It never guesses: where two
// readings are likely, it fails with both.
#ifndef FILES_TEXT_LAYOUT_H
#define FILES_TEXT_LAYOUT_H

#include "../input.h"
#include "header.h"

typedef struct text_layout {
    int width;
    char separator;
    int columns[MAX_WIDTH];      // of the coordinates
    int least_count, most_count; // of a row's fields; text at its end may come and go
    int64_t line;                // that set those
    bool comma_is_decimal;       // it does not separate thousands
} text_layout;

// `first_row` is the line read last, which must not lie in the input's window. `is_counted` says
// that the file is a scanner's PTS, whose rows start with the position. Set the width and the
// separator first.
bool layout_choose(input_file *input, const char *first_row, const text_header *header,
                   bool is_counted, text_layout *layout);

// The usual names of the columns, such as "x,y,z".
const char *layout_names(const text_layout *layout);

#endif
