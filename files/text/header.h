// Finds the coordinates among the names of a table's columns.
#ifndef FILES_TEXT_HEADER_H
#define FILES_TEXT_HEADER_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_WIDTH = 6 };

typedef struct text_header {
    int columns[MAX_WIDTH]; // of x, y, z, and then of the direction's; -1 if none has that name
    int named_count;        // of those that were found
    int rivals[2];          // columns with an equal claim to one coordinate; the same if none
    int count, filled;      // of its fields, as in text_row
    char separator;
    bool is_comment;
    int64_t line;
} text_header;

// Looks for the first `width` coordinates. Changes the line.
text_header header_parse(char *line, int width);

#endif
