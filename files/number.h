// Decimal text to and from doubles, with no error in either direction.
#ifndef FILES_NUMBER_H
#define FILES_NUMBER_H

#include <stdbool.h>

// The most that number_format writes, with room for one more character.
enum { NUMBER_MAX_BYTES = 32 };

// True if all of `text` is one decimal number that a double can hold, or "inf" or "nan".
bool number_parse(const char *text, double *value);

// Writes the fewest digits that read back as `value`, and returns their end, unterminated.
char *number_format(char *out, double value);

#endif
